//! The colour of each outcome.

use anstyle::{AnsiColor, Style};

use super::Mark;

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
