//! Places in files, for messages, and finding the line of a word or an expression.

use std::{fmt, path::Path};

use super::text;

/// Where something was read. It prints as `file:line`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    pub file: String,
    pub line: Option<usize>,
}

impl Origin {
    pub(super) fn at(file: &str, line: impl Into<Option<usize>>) -> Self {
        Self {
            file: file.to_owned(),
            line: line.into(),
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
    match text::is_stdin(path) {
        true => "<stdin>".to_owned(),
        false => path.display().to_string(),
    }
}

/// `origin`, moved on to the first line where the word `key` stands outside a comment.
///
/// It stays where it is if there is none, or if the input cannot be read a second time.
pub fn line_of(origin: &Origin, key: &str) -> Origin {
    moved(origin, |line| usize::from(has_word(line, key)))
}

/// `origin`, moved on to the line that has the longest start of `text`, which is one line of an
/// expression or a script. YAML may have folded several of the file's lines into that one.
pub(super) fn line_with(origin: &Origin, text: &str) -> Origin {
    let text = text.trim();
    let ends: Vec<usize> = (text.char_indices().take(200))
        .map(|(at, c)| at + c.len_utf8())
        .collect();
    // A few characters are found anywhere.
    let least = ends.len().min(8);
    moved(origin, |line| {
        let length = ends.partition_point(|end| line.contains(&text[..*end]));
        if length < least { 0 } else { length }
    })
}

/// The first line from `origin` on that has the highest score above zero.
fn moved(origin: &Origin, score: impl Fn(&str) -> usize) -> Origin {
    let path = Path::new(&origin.file);
    // Opening a pipe again would block.
    let text = path.is_file().then(|| text::load(path).ok()).flatten();
    let (mut found, mut best) = (origin.line, 0);
    let lines = (1..).zip(text.as_deref().unwrap_or_default().lines());
    for (number, line) in lines.filter(|(number, _)| Some(*number) >= origin.line) {
        let score = score(line);
        if score > best {
            (found, best) = (Some(number), score);
        }
    }
    Origin::at(&origin.file, found)
}

fn has_word(line: &str, word: &str) -> bool {
    let in_word = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
    let code = line.split_once(" #").map_or(line, |(code, _)| code);
    !code.starts_with('#')
        && code.match_indices(word).any(|(at, _)| {
            !code[..at].ends_with(in_word) && !code[at + word.len()..].starts_with(in_word)
        })
}
