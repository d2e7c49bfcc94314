//! How a status is read where no rule speaks: by the words that controllers commonly use.
//!
//! Each condition and each field is a sign with a [`Meaning`] of its own. A copy has the worst.

pub mod conditions;
pub mod fields;
mod words;

use std::{collections::BTreeMap, sync::LazyLock};

use serde::Deserialize;

use self::words::Class;
use super::{Role, Verdict, builtin};
use crate::api::FieldPath;

/// What one condition or field says of health, least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Meaning {
    /// It is about something that is not in use, so it has no vote beside one that is.
    Unused,
    Neutral,
    /// Enough for Healthy, if nothing speaks against it.
    Evidence,
    /// It may be bad news, or the work is not done.
    Doubt,
    Failure,
}

impl Meaning {
    /// The best verdict that a copy with this sign can have.
    pub fn verdict(self) -> Verdict {
        match self {
            Self::Unused | Self::Neutral | Self::Evidence => Verdict::Healthy,
            Self::Doubt => Verdict::Unknown,
            Self::Failure => Verdict::Failing,
        }
    }
}

static VOCABULARY: LazyLock<Vocabulary> =
    LazyLock::new(|| builtin::parse(include_str!("vocabulary.yaml")));

/// `vocabulary.yaml`, where each list is explained.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Vocabulary {
    types: BTreeMap<Role, Vec<String>>,
    words: BTreeMap<Class, Vec<String>>,
    finished_reasons: Vec<String>,
    finite_kinds: Vec<String>,
    fields: FieldNames,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct FieldNames {
    state: Vec<String>,
    ignored: Vec<String>,
    records: Vec<String>,
    settled: Vec<String>,
    error: Vec<String>,
    no_error: Vec<String>,
    decisive: Vec<String>,
    wanted: Vec<FieldPath>,
    ready: Vec<String>,
    updated: Vec<String>,
    outstanding: Vec<String>,
    pairs: Vec<[FieldPath; 2]>,
}

/// The role that a type has on any kind whose rule does not name it.
pub fn common_role(type_: &str) -> Option<Role> {
    let mut roles = VOCABULARY.types.iter();
    let (role, _) = roles.find(|(_, types)| types.iter().any(|known| known == type_))?;
    Some(*role)
}

/// The common types that have one of these roles.
pub fn common_types(roles: &[Role]) -> Vec<&'static str> {
    let types = roles.iter().filter_map(|role| VOCABULARY.types.get(role));
    types.flatten().map(String::as_str).collect()
}
