//! What a test of a value is given, and what it gives back.

use serde_json::Value;

use super::{FieldReference, Mismatch, Related};
use crate::api::text;
use crate::redact::{self, Place};

/// What is known of the object that a value is part of.
#[derive(Debug, Clone, Copy, Default)]
pub struct Context<'a> {
    /// The object as a whole, and the others that `$field` names.
    pub root: Option<&'a Value>,
    pub related: Option<&'a Related>,
    pub generation: Option<i64>,
    pub namespace: Option<&'a str>,
    /// Set where a match is what must not happen: being stale must not hide a condition there.
    pub takes_stale: bool,
    pub place: Place,
}

impl<'a> Context<'a> {
    pub fn entering(self, value: &'a Value) -> Self {
        match value.get("metadata") {
            Some(metadata) => Self {
                generation: metadata["generation"].as_i64(),
                namespace: metadata["namespace"].as_str(),
                ..self
            },
            None => self,
        }
    }

    pub fn field(self, reference: &FieldReference) -> Option<&'a Value> {
        reference.find(self.root, self.related?)
    }

    pub fn inside(self, field: &str) -> Self {
        Self {
            place: self.place.field(field),
            ..self
        }
    }

    /// A value or a pattern that stands here, for a message.
    pub fn show(self, value: Option<&Value>) -> String {
        brief(value.map(|value| self.place.mask(value)).as_ref())
    }

    pub fn negated(self) -> Self {
        Self {
            takes_stale: true,
            ..self
        }
    }
}

/// A failed match.
#[derive(Debug)]
pub struct NoMatch {
    pub mismatches: Vec<Mismatch>,
    /// The value, with each part that did match written as the pattern has it, ready for a diff.
    pub seen: Option<Value>,
}

impl NoMatch {
    /// The mismatches, as seen from the value's parent.
    pub fn below(&self, segment: &str) -> impl Iterator<Item = Mismatch> {
        self.mismatches.iter().map(move |mismatch| Mismatch {
            path: format!("{segment}{}", mismatch.path),
            ..mismatch.clone()
        })
    }

    pub fn unless_empty(mismatches: Vec<Mismatch>, seen: Value) -> MatchResult {
        if mismatches.is_empty() {
            Ok(())
        } else {
            Err(Self {
                mismatches,
                seen: Some(seen),
            })
        }
    }

    pub fn of(problem: String, actual: Option<&Value>) -> Self {
        Self {
            mismatches: vec![Mismatch {
                path: String::new(),
                problem,
            }],
            seen: actual.cloned(),
        }
    }
}

pub type MatchResult = Result<(), NoMatch>;

/// A string without its quotes, anything else as JSON.
pub fn plain(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned)
}

/// What a condition gives as its cause, in brackets after a space. Empty if it gives none.
pub fn reason_and_message(condition: &Value) -> String {
    let message = condition.get("message").filter(|it| !text(it).is_empty());
    match (text(&condition["reason"]), message) {
        ("", None) => String::new(),
        (reason, None) => format!(" ({reason})"),
        ("", _) => format!(" ({})", brief(message)),
        (reason, _) => format!(" ({reason}: {})", brief(message)),
    }
}

/// A value as JSON, cut to what fits in a message.
pub fn brief(value: Option<&Value>) -> String {
    // A secret that was cut in two could not be found later.
    let mut text = value.map_or_else(
        || "nothing".to_owned(),
        |value| redact::scrub(&value.to_string()),
    );
    if let Some((cut, _)) = text.char_indices().nth(200) {
        text.replace_range(cut.., "...");
    }
    text
}
