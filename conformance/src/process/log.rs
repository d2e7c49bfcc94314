//! Reads what a process has printed.

use std::path::Path;

/// What a process has written to a file so far.
pub fn read_log(log: &Path) -> String {
    String::from_utf8_lossy(&std::fs::read(log).unwrap_or_default()).into_owned()
}

/// The last lines of a log, for an error message.
pub fn log_tail(log: &Path) -> String {
    last_lines(&read_log(log), 15)
}

pub(crate) fn last_lines(text: &str, count: usize) -> String {
    let lines: Vec<_> = text.lines().collect();
    lines[lines.len().saturating_sub(count)..].join("\n")
}
