//! Bytes to text.

use super::ContentError;

/// Decodes UTF-8, or the encoding that a byte order mark names, and makes every line end in `\n`.
pub fn decode(bytes: &[u8]) -> Result<String, ContentError> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed || text.contains('\0') {
        return Err(ContentError::NotText);
    }
    // Files that were joined with `cat` have marks in the middle too.
    Ok(text
        .replace("\r\n", "\n")
        .replace('\r', "\n")
        .replace("\n\u{feff}", "\n"))
}
