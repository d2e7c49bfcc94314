//! From a file's bytes to its text.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

use super::{Cause, Fault};

pub(super) const MAX_FILE_MIB: usize = 128;
const MAX_FILE_BYTES: usize = MAX_FILE_MIB << 20;
const BYTE_ORDER_MARK: char = '\u{feff}';

pub(super) fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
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
    source
        .take(MAX_FILE_BYTES as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(Cause::Unreadable)?;
    if bytes.len() > MAX_FILE_BYTES {
        return Err(Cause::TooLarge.into());
    }
    decode(bytes)
}

fn decode(bytes: Vec<u8>) -> Result<String, Fault> {
    match bytes.as_slice() {
        [0x1f, 0x8b, ..] | [b'P', b'K', 3, 4, ..] | [0x28, 0xb5, 0x2f, 0xfd, ..] => {
            Err(Cause::SomethingElse("a compressed file; unpack it first").into())
        }
        [0xff, 0xfe, 0, 0, ..] | [0, 0, ..] | [_, 0, 0, 0, ..] => {
            Err(Cause::Encoding("UTF-8 or UTF-16").into())
        }
        [0xff, 0xfe, ..] | [_, 0, ..] => utf16(&bytes, UTF_16LE),
        [0xfe, 0xff, ..] | [0, _, ..] => utf16(&bytes, UTF_16BE),
        _ => utf8(bytes),
    }
}

fn utf8(bytes: Vec<u8>) -> Result<String, Fault> {
    let line_at =
        |bytes: &[u8], offset| 1 + bytes.iter().take(offset).filter(|&&b| b == b'\n').count();
    if bytes.contains(&0) {
        let what = "binary, or text in two encodings, as PowerShell's `>>` can leave";
        return Err(Cause::SomethingElse(what).into());
    }
    String::from_utf8(bytes).map_err(|error| {
        let cause = match error.utf8_error().error_len() {
            None => Cause::CutShort("it ends in the middle of a character"),
            Some(_) => Cause::Encoding("UTF-8 or UTF-16"),
        };
        cause.at(line_at(error.as_bytes(), error.utf8_error().valid_up_to()))
    })
}

fn utf16(bytes: &[u8], encoding: &'static Encoding) -> Result<String, Fault> {
    if bytes.len() % 2 == 1 {
        return Err(Cause::CutShort("it ends in the middle of a UTF-16 character").into());
    }
    let text = encoding.decode_without_bom_handling_and_without_replacement(bytes);
    text.map(Cow::into_owned)
        .ok_or_else(|| Cause::Encoding("valid UTF-16").into())
}

/// Files that were joined with `cat` have a mark at the start of later lines too.
pub(super) fn without_byte_order_marks(text: &str) -> Cow<'_, str> {
    let text = text.trim_start_matches(BYTE_ORDER_MARK);
    if text.contains("\n\u{feff}") {
        text.replace("\n\u{feff}", "\n").into()
    } else {
        text.into()
    }
}
