//! Places in files, for messages.

use std::fmt;
use std::path::Path;

use super::text;

/// Where something was read. It prints as `file:line`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    pub file: String,
    pub line: Option<usize>,
}

impl Origin {
    pub(super) fn at(file: &str, line: usize) -> Self {
        Self {
            file: file.to_owned(),
            line: Some(line),
        }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file.replace(char::is_control, "\u{fffd}"))?;
        self.line.map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}

pub(super) fn name_of(path: &Path) -> String {
    if text::is_stdin(path) {
        "<stdin>".to_owned()
    } else {
        path.display().to_string()
    }
}

/// `origin`, moved on to the first line where the word `key` stands outside a comment.
///
/// It stays where it is if there is none, or if the input cannot be read a second time.
pub fn line_of(origin: &Origin, key: &str) -> Origin {
    let path = Path::new(&origin.file);
    // Opening a pipe again would block.
    let text = path.is_file().then(|| text::load(path).ok()).flatten();
    let found = text.and_then(|text| {
        (1..)
            .zip(text.lines())
            .skip(origin.line.unwrap_or(1).saturating_sub(1))
            .find_map(|(number, line)| has_word(line, key).then_some(number))
    });
    Origin {
        file: origin.file.clone(),
        line: found.or(origin.line),
    }
}

fn has_word(line: &str, word: &str) -> bool {
    let in_word = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
    let code = line.split_once(" #").map_or(line, |(code, _)| code);
    !code.starts_with('#')
        && code.match_indices(word).any(|(at, _)| {
            !code[..at].ends_with(in_word) && !code[at + word.len()..].starts_with(in_word)
        })
}
