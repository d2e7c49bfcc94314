//! Colour, which only ever repeats what the words say.

use anstyle::{AnsiColor, Style};

use super::Mark;
use crate::model::text;

/// Whether to colour. Text goes through here on its way out, which also makes it printable.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Paint {
    #[default]
    Plain,
    Colour,
}

impl Paint {
    pub(super) fn apply(self, style: Style, words: &str) -> String {
        let words = text::printable(words);
        match self {
            Self::Colour if !words.is_empty() => format!("{style}{words}{style:#}"),
            _ => words,
        }
    }
}

impl Mark {
    pub(super) fn style(self) -> Style {
        match self {
            Self::Healthy => AnsiColor::Green.on_default(),
            Self::Excused => Style::new().dimmed(),
            Self::Failing | Self::OutOfSyncFailing => AnsiColor::Red.on_default().bold(),
            _ => AnsiColor::Yellow.on_default(),
        }
    }
}
