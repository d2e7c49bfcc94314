//! Which files a path stands for.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use itertools::Itertools;
use walkdir::WalkDir;

use super::{Cause, Error, Fault, origin, text};

/// The path itself, or the `.yaml`, `.yml` and `.json` files directly in a folder, sorted.
pub fn files(path: &Path) -> Result<Vec<PathBuf>, Error> {
    list(path, 1)
}

/// As [`files`], with those of every folder below.
pub fn files_recursive(path: &Path) -> Result<Vec<PathBuf>, Error> {
    list(path, usize::MAX)
}

fn list(path: &Path, depth: usize) -> Result<Vec<PathBuf>, Error> {
    let refuse = |cause| Fault::from(cause).in_file(&origin::name_of(path));
    let metadata = || fs::metadata(path).map_err(|error| refuse(Cause::Unreadable(error)));
    if text::is_stdin(path) || !metadata()?.is_dir() {
        return Ok(vec![path.to_owned()]);
    }

    let walk = WalkDir::new(path).min_depth(1).max_depth(depth);
    let entries = (walk.sort_by_file_name().into_iter()).filter_entry(|it| !is_hidden(it.path()));
    let mut found = Vec::new();
    for entry in entries {
        let entry = entry.map_err(|error| refuse(Cause::Unreadable(error.into())))?;
        if has_known_extension(entry.path()) && !entry.path().is_dir() {
            found.push(entry.into_path());
        }
    }
    if found.is_empty() {
        return Err(refuse(Cause::EmptyFolder));
    }
    Ok(found)
}

pub fn has_known_extension(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    matches!(extension.to_str(), Some("yaml" | "yml" | "json"))
}

/// All that is directly in a folder, sorted.
pub fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder)?.map_ok(|entry| entry.path());
    paths.process_results(|paths| paths.sorted().collect())
}

/// macOS leaves `._name.yaml`, and a mounted ConfigMap or Secret has every file again in `..data`.
pub fn is_hidden(path: &Path) -> bool {
    (path.file_name()).is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}
