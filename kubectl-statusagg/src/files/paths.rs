//! Which files a path stands for.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{Cause, Error, Fault, origin};

/// The path itself, or the `.yaml`, `.yml` and `.json` files directly in a folder, sorted.
pub fn files(path: &Path) -> Result<Vec<PathBuf>, Error> {
    list(path, 1)
}

/// As [`files`], with those of every folder below.
pub fn files_recursive(path: &Path) -> Result<Vec<PathBuf>, Error> {
    list(path, usize::MAX)
}

fn list(path: &Path, depth: usize) -> Result<Vec<PathBuf>, Error> {
    let refuse = |path: &Path, cause| Fault::from(cause).in_file(&origin::name_of(path));
    let metadata = || fs::metadata(path).map_err(|error| refuse(path, Cause::Unreadable(error)));
    if origin::is_stdin(path) || !metadata()?.is_dir() {
        return Ok(vec![path.to_owned()]);
    }

    let walk = WalkDir::new(path).min_depth(1).max_depth(depth);
    // macOS leaves `._name.yaml`, and a mounted ConfigMap has every file again in `..data`.
    let entries = (walk.sort_by_file_name().into_iter())
        .filter_entry(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut found = Vec::new();
    for entry in entries {
        let entry = entry.map_err(|error| refuse(path, Cause::Unreadable(error.into())))?;
        if has_known_extension(entry.path()) && !entry.path().is_dir() {
            found.push(entry.into_path());
        }
    }
    if found.is_empty() {
        return Err(refuse(path, Cause::EmptyFolder));
    }
    Ok(found)
}

pub fn has_known_extension(path: &Path) -> bool {
    path.extension().is_some_and(|extension| {
        ["yaml", "yml", "json"]
            .iter()
            .any(|known| extension.eq_ignore_ascii_case(known))
    })
}
