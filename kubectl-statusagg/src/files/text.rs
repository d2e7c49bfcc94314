//! From a file's bytes to its text.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use super::{Cause, Error, Fault, error::MAX_FILE_MIB, lookalike, origin};

const MAX_FILE_BYTES: usize = MAX_FILE_MIB << 20;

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
