//! Which files a path stands for, and the text in each.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
};

use itertools::Itertools;
use walkdir::WalkDir;

use super::{Cause, Error, Fault, error::MAX_FILE_MIB, lookalike, origin};

const MAX_FILE_BYTES: usize = MAX_FILE_MIB << 20;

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
    if is_stdin(path) || !metadata()?.is_dir() {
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

/// What `parse` makes of a file's text. A fault of either step gets the file's name.
pub(super) fn parse_file<T>(
    path: &Path,
    parse: impl FnOnce(&str) -> Result<T, Fault>,
) -> Result<T, Error> {
    let parsed = load(path).and_then(|text| parse(&text));
    parsed.map_err(|fault| fault.in_file(&origin::name_of(path)))
}

pub(super) fn load(path: &Path) -> Result<String, Fault> {
    if is_stdin(path) {
        return read(io::stdin().lock(), 0);
    }
    let file = File::open(path).map_err(Cause::Unreadable)?;
    let size = file.metadata().map_err(Cause::Unreadable)?.len();
    match usize::try_from(size) {
        Ok(size @ ..=MAX_FILE_BYTES) => read(file, size),
        _ => Err(Cause::TooLarge.into()),
    }
}

/// A pipe has no size to ask for, so the limit also holds while reading.
pub(super) fn read(source: impl Read, size_hint: usize) -> Result<String, Fault> {
    let mut bytes = Vec::with_capacity(size_hint);
    let mut source = source.take(MAX_FILE_BYTES as u64 + 1);
    source.read_to_end(&mut bytes).map_err(Cause::Unreadable)?;
    if bytes.len() > MAX_FILE_BYTES {
        return Err(Cause::TooLarge.into());
    }
    // A byte order mark makes this read UTF-16 instead.
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed || text.contains('\0') {
        return Err(lookalike::not_text(&text));
    }
    // Files that were joined with `cat` have a mark at the start of later lines too.
    Ok(text.replace("\n\u{feff}", "\n"))
}

pub(super) fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}
