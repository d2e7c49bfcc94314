//! Colour, which only ever repeats what the words say.

use anstyle::Style;

use super::text;

/// Whether to colour. Text goes through here on its way out, which also makes it printable.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Paint {
    #[default]
    Plain,
    Colour,
}

impl Paint {
    pub fn apply(self, style: Style, words: &str) -> String {
        let words = text::printable(words);
        match self {
            Self::Colour if !words.is_empty() => format!("{style}{words}{style:#}"),
            _ => words,
        }
    }
}
