//! Files and folders on disk.

use std::io::Read;
use std::path::{Path, PathBuf};

use super::text::decode;
use super::{ContentError, Error, MAX_BYTES};

/// Reads a file's text.
pub fn read(path: &Path) -> Result<String, Error> {
    decode(&read_bytes(path)?).map_err(Error::at(path))
}

/// Reads a file as it is.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(Error::at(path))?;
    if bytes.len() > MAX_BYTES {
        return Err(Error::at(path)(ContentError::TooLarge));
    }
    Ok(bytes)
}

/// Whether a folder's file is worth reading, by its name.
pub fn is_manifest(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["yaml", "yml", "json"]
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
}

/// `path` itself if it is a file, else the YAML and JSON files below it, sorted.
pub fn manifests_under(path: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut files = files_under(path)?;
    files.retain(|file| file == path || is_manifest(file));
    Ok(files)
}

/// `path` itself if it is a file, else the files below it that are not hidden, sorted.
pub fn files_under(path: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut files = Vec::new();
    let walk = walkdir::WalkDir::new(path)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter();
    let hidden = |entry: &walkdir::DirEntry| entry.file_name().as_encoded_bytes().starts_with(b".");
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || !hidden(entry)) {
        let entry = entry.map_err(|error| Error {
            path: error.path().unwrap_or(path).to_owned(),
            fault: error
                .into_io_error()
                .unwrap_or_else(|| std::io::Error::other("it links to itself"))
                .into(),
        })?;
        if !entry.file_type().is_dir() {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}
