//! What one member has of a release, whichever tool delivered it.

use std::rc::Rc;

use derive_more::Display;
use itertools::Itertools;
use serde_json::json;

use crate::{
    api::{GroupKind, Key, Object},
    status::{Desired, Verdict},
};

/// Git's own shortest abbreviation.
const SHORT_COMMIT: usize = 7;

#[derive(Clone, Debug, PartialEq)]
pub enum State {
    Found(Rc<Record>),
    Absent,
    /// With the cause.
    Unread(String),
}

impl State {
    pub fn record(&self) -> Option<&Record> {
        match self {
            Self::Found(record) => Some(record),
            Self::Absent | Self::Unread(_) => None,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    /// What was last applied.
    pub revision: Option<Revision>,
    /// What the tool is trying to apply.
    pub attempted: Option<Revision>,
    /// The tool's own complaint.
    pub trouble: Option<Trouble>,
    /// The tool has applied everything, and only waits for it to become healthy.
    pub awaits_health: bool,
    /// Their manifests, or only their names.
    pub objects: Vec<Object>,
    /// Tells whether it has to be unpacked again.
    pub stamp: String,
}

/// A verdict, with its reason and message.
pub type Trouble = (Verdict, String, String);

pub fn doubt(reason: &str, message: impl ToString) -> Option<Trouble> {
    Some((Verdict::Unknown, reason.to_owned(), message.to_string()))
}

/// A version of a chart or an app, or a Git revision.
#[derive(Clone, Debug, Display, PartialEq, Eq, PartialOrd, Ord)]
#[display("{label}")]
pub struct Revision {
    pub label: String,
    /// Each way to ask for it. Versions come in the order of their weight.
    pub names: Vec<String>,
}

/// Whether this is the kind of the object that stands for a release.
pub fn is_record(kind: &GroupKind) -> bool {
    kind.is("statusagg.io", "Release")
}

/// An object of which a record has only the name.
pub fn named(group: &str, version: &str, kind: &str, key: &Key) -> Object {
    let slash = if group.is_empty() { "" } else { "/" };
    let api_version = format!("{group}{slash}{version}");
    let metadata = json!({"namespace": key.namespace, "name": key.name, "annotations": {Desired::NAME_ONLY: "true"}});
    Object::new(json!({"apiVersion": api_version, "kind": kind, "metadata": metadata}))
}

fn is_commit(text: &str) -> bool {
    text.len() >= 40 && text.bytes().all(|it| it.is_ascii_hexdigit())
}

impl Record {
    pub fn unknown(reason: &str, message: impl ToString) -> Self {
        Self {
            trouble: doubt(reason, message),
            ..Self::default()
        }
    }

    /// For a name that is not enough to tell which release is meant.
    pub fn ambiguous(namespaces: &[&str]) -> Self {
        let namespaces = namespaces.join(", ");
        let message = format!("is in the namespaces {namespaces}; choose one with -n");
        Self::unknown("Ambiguous", message)
    }
}

impl Revision {
    /// From `2.3.0`, a commit, or Flux's `main@sha1:COMMIT` and `main/COMMIT`.
    pub fn parse(text: &str) -> Option<Self> {
        let (reference, commit) = match text.rsplit_once([':', '/']) {
            Some((start, end)) if is_commit(end) && text.contains(':') => {
                (start.rsplit_once('@').unwrap_or_default().0, end)
            }
            Some((start, end)) if is_commit(end) => (start, end),
            _ if is_commit(text) => ("", text),
            _ => (text, ""),
        };
        let parts = [reference, commit.get(..SHORT_COMMIT).unwrap_or_default()];
        let names = [reference, commit, text].map(str::to_owned);
        (!text.is_empty()).then(|| Self {
            label: parts.iter().filter(|it| !it.is_empty()).join("@"),
            names: names.into_iter().filter(|it| !it.is_empty()).collect(),
        })
    }

    pub fn answers_to(&self, wanted: &str) -> bool {
        let is_it = |name: &String| {
            name.trim_start_matches('v') == wanted.trim_start_matches('v')
                || (is_commit(name) && wanted.len() >= SHORT_COMMIT && name.starts_with(wanted))
        };
        self.label == wanted || self.names.iter().any(is_it)
    }

    /// Empty where nothing tells which of two revisions is the later.
    pub fn versions(&self) -> Vec<semver::Version> {
        let names = self.names.iter().map(|it| it.trim_start_matches('v'));
        names.filter_map(|it| it.parse().ok()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const COMMIT: &str = "0a1b2c3d4e5f60718293a4b5c6d7e8f901234567";

    #[test]
    fn each_tools_spelling_of_a_revision_is_read() {
        for (text, label) in [
            ("2.3.0", "2.3.0"),
            ("COMMIT", "0a1b2c3"),
            ("sha256:COMMIT", "0a1b2c3"),
            ("release/1@sha1:COMMIT", "release/1@0a1b2c3"),
            ("main/COMMIT", "main@0a1b2c3"),
        ] {
            let revision = Revision::parse(&text.replace("COMMIT", COMMIT)).unwrap();
            assert_eq!(revision.label, label);
        }
    }

    #[test]
    fn only_a_commit_may_be_cut_short() {
        let revision = Revision::parse(&format!("v2.3.10@sha1:{COMMIT}")).unwrap();
        let asked = [
            "2.3.10", "v2.3.10", "0a1b2c3", COMMIT, "2.3.1", "0a1b", "sha1", "",
        ];
        assert_eq!(
            asked.map(|it| revision.answers_to(it)),
            [true, true, true, true, false, false, false, false]
        );
    }
}
