//! Which files a path stands for.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::{Cause, Error, Fault, origin, text};

/// The path itself, or the `.yaml`, `.yml` and `.json` files directly in a folder, sorted.
pub fn files(path: &Path) -> Result<Vec<PathBuf>, Error> {
    list(path, false)
}

/// As [`files`], with those of every folder below.
pub fn files_recursive(path: &Path) -> Result<Vec<PathBuf>, Error> {
    list(path, true)
}

fn list(path: &Path, recursive: bool) -> Result<Vec<PathBuf>, Error> {
    let refuse = |path: &Path, cause| Fault::from(cause).in_file(&origin::name_of(path));
    let unreadable = |path: &Path, error: io::Error| refuse(path, Cause::Unreadable(error));
    if text::is_stdin(path)
        || !fs::metadata(path)
            .map_err(|e| unreadable(path, e))?
            .is_dir()
    {
        return Ok(vec![path.to_owned()]);
    }

    let mut found = Vec::new();
    let mut folders = vec![path.to_owned()];
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(&folder).map_err(|e| unreadable(&folder, e))? {
            let entry = entry.map_err(|e| unreadable(&folder, e))?;
            let path = entry.path();
            // macOS leaves `._name.yaml`, and a mounted ConfigMap has every file again in `..data`.
            if entry.file_name().as_encoded_bytes().starts_with(b".") {
                continue;
            }
            if !path.is_dir() {
                found.extend(has_known_extension(&path).then_some(path));
            } else if recursive && !path.is_symlink() {
                folders.push(path);
            }
        }
    }
    if found.is_empty() {
        return Err(refuse(path, Cause::EmptyFolder));
    }
    found.sort();
    Ok(found)
}

fn has_known_extension(path: &Path) -> bool {
    path.extension().is_some_and(|extension| {
        ["yaml", "yml", "json"]
            .iter()
            .any(|known| extension.eq_ignore_ascii_case(known))
    })
}
