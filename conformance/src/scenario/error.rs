//! What is wrong with a scenario, and where.

use std::fmt::Display;

use super::origin::Origin;
use super::{Source, variables};
use crate::input::{self, Segment};
use crate::suggest;

/// A scenario that cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{file}{}: {message}", line.map(|line| format!(":{line}")).unwrap_or_default())]
pub struct Error {
    file: String,
    line: Option<usize>,
    message: String,
}

impl Error {
    pub(crate) fn in_file(file: &Source, message: impl Display) -> Self {
        Self {
            file: file.to_string(),
            line: None,
            message: message.to_string(),
        }
    }

    /// Whether both come from one mistake in what the user gave, which many scenarios meet.
    pub fn has_cause_of(&self, other: &Self) -> bool {
        let is_shared = |error: &Self| error.line.is_none() || error.file.starts_with("(built in)");
        self.message == other.message
            && ((self.file == other.file && self.line == other.line)
                || (is_shared(self) && is_shared(other) && self.message.contains("--set")))
    }

    pub(super) fn of_variable(file: &Source, error: variables::Error) -> Self {
        Self {
            line: Some(error.line),
            ..Self::in_file(file, error.message)
        }
    }
}

impl From<input::Error> for Error {
    fn from(error: input::Error) -> Self {
        Self::in_file(&Source::Disk(error.path), error.fault)
    }
}

/// What is wrong with one field of a document.
#[derive(Debug)]
pub struct FieldError {
    path: Vec<Segment>,
    message: String,
}

impl FieldError {
    pub fn at(keys: &[&str], message: impl Display) -> Self {
        Self::at_path(keys.iter().copied().map(Segment::key).collect(), message)
    }

    pub fn at_path(path: Vec<Segment>, message: impl Display) -> Self {
        let message = message.to_string();
        Self { path, message }
    }

    pub fn locate(self, file: &Source, origin: &Origin) -> Error {
        let line = origin.line_of(&self.path);
        let (step, within) = step_of(&self.path).unzip();
        let within = within.unwrap_or(&self.path);
        let keys = within.iter().map(|segment| match segment {
            Segment::Key(key) => format!(".{key}"),
            Segment::Index(index) => format!("[{index}]"),
        });
        let field = keys.collect::<String>().trim_start_matches('.').to_owned();
        let parts = step.into_iter().chain([field, self.message]);
        Error {
            line,
            ..Error::in_file(
                file,
                parts
                    .filter(|part| !part.is_empty())
                    .collect::<Vec<_>>()
                    .join(": "),
            )
        }
    }
}

/// The step that `path` leads into, as a message names it, and the rest of the path.
fn step_of(path: &[Segment]) -> Option<(String, &[Segment])> {
    use Segment::{Index, Key};
    match path {
        [_, Key(steps), Index(step), within @ ..] if steps == "steps" => {
            Some((format!("step {}", step + 1), within))
        }
        [_, _, Index(case), Key(steps), Index(step), within @ ..] if steps == "steps" => {
            Some((format!("case {}, step {}", case + 1, step + 1), within))
        }
        _ => None,
    }
}

impl From<serde_path_to_error::Error<serde_json::Error>> for FieldError {
    fn from(error: serde_path_to_error::Error<serde_json::Error>) -> Self {
        let segments = error.path().iter().filter_map(|segment| match segment {
            serde_path_to_error::Segment::Seq { index } => Some(Segment::Index(*index)),
            serde_path_to_error::Segment::Map { key } => Some(Segment::Key(key.clone())),
            _ => None,
        });
        let path: Vec<_> = segments.collect();
        let names_a_step = matches!(step_of(&path), Some((_, [_])));
        Self {
            message: reword(&error.inner().to_string(), names_a_step),
            path,
        }
    }
}

/// serde lists every valid name, and calls a map by the name of its Rust type.
fn reword(message: &str, names_a_step: bool) -> String {
    let mut parts = message.split('`');
    let what = match parts.next() {
        Some("unknown field ") if names_a_step => "step",
        Some("unknown field ") => "field",
        Some("unknown variant ") => "value",
        _ => {
            let message = message
                .replace("a sequence", "a list")
                .replace("sequence", "list");
            return message
                .split_once("expected struct ")
                .map_or(message.clone(), |(found, _)| {
                    format!("{found}expected a map")
                });
        }
    };
    let mut quoted = parts.step_by(2);
    let name = quoted.next().unwrap_or_default();
    let unknown = suggest::unknown(what, name, quoted.clone());
    if what == "value" || quoted.any(|known| suggest::is_near(name, known)) {
        unknown
    } else {
        format!("{unknown} If it belongs to the key above it, indent it")
    }
}
