//! Bytes to text.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::Fault;

/// Decodes UTF-8 or UTF-16, with or without a byte order mark, and makes every line end in `\n`.
pub fn decode(bytes: &[u8]) -> Result<String, Fault> {
    // YAML starts with an ASCII character, so a zero byte gives UTF-16 away.
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or(match bytes {
        [0, _, ..] => (UTF_16BE, 0),
        [_, 0, ..] => (UTF_16LE, 0),
        _ => (UTF_8, 0),
    });
    let text = encoding
        .decode_without_bom_handling_and_without_replacement(&bytes[mark..])
        .ok_or(Fault::NotText)?;
    // Files that were joined with `cat` have marks in the middle too.
    Ok(text
        .replace("\r\n", "\n")
        .replace('\r', "\n")
        .replace("\n\u{feff}", "\n"))
}
