//! Reads what a process has printed.

use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

/// What a process has written to a file so far.
pub fn read_log(log: &Path) -> String {
    read_log_from(log, 0)
}

/// What it has written after the first `offset` bytes.
pub fn read_log_from(log: &Path, offset: u64) -> String {
    let mut bytes = Vec::new();
    // A log that cannot be read has nothing to tell.
    let _ = std::fs::File::open(log).and_then(|mut file| {
        file.seek(SeekFrom::Start(offset))?;
        file.read_to_end(&mut bytes)
    });
    String::from_utf8_lossy(&bytes).into_owned()
}

/// The last lines of a log, for an error message.
pub fn log_tail(log: &Path) -> String {
    last_lines(&read_log(log), 15)
}

pub(crate) fn last_lines(text: &str, count: usize) -> String {
    let lines: Vec<_> = text.lines().collect();
    lines[lines.len().saturating_sub(count)..].join("\n")
}
