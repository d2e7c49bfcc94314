//! How an object says that it is ready.

use std::str::FromStr;

use serde_json::Value;

use super::result::{brief, plain, reason_and_message};
use super::{FieldPath, Mismatch, freshness};
use crate::api::{items, text};

/// `Ready`, `Degraded=False`, `status.phase=Running` or `status.readyReplicas=spec.replicas`.
#[derive(Debug, Clone)]
pub enum Readiness {
    Condition { name: String, status: &'static str },
    Value(FieldPath, String),
    Fields(FieldPath, FieldPath),
}

impl FromStr for Readiness {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        let (subject, value) = written.split_once('=').unzip();
        let (subject, value) = (subject.unwrap_or(written).trim(), value.map(str::trim));
        let is_path = |text: &str| text.starts_with("status.") || text.starts_with("spec.");
        let is_type = !subject.is_empty() && !is_path(subject) && !subject.contains([' ', '"']);
        let condition = |status| {
            let name = subject.to_owned();
            Ok(Self::Condition { name, status })
        };
        match value {
            Some(other) if is_path(subject) && is_path(other) => {
                Ok(Self::Fields(subject.parse()?, other.parse()?))
            }
            Some(value) if is_path(subject) && !value.is_empty() && !value.starts_with('=') => {
                Ok(Self::Value(subject.parse()?, value.to_owned()))
            }
            None | Some("True" | "true") if is_type => condition("True"),
            Some("False" | "false") if is_type => condition("False"),
            _ => Err(format!(
                "`{written}` is neither a condition, such as Ready, nor a field and its value, such as status.phase=Running"
            )),
        }
    }
}

impl Readiness {
    /// The fields that it reads.
    pub fn paths(&self) -> Vec<FieldPath> {
        match self {
            Self::Condition { .. } => Vec::from_iter("status.conditions".parse()),
            Self::Value(path, _) => vec![path.clone()],
            Self::Fields(path, other) => vec![path.clone(), other.clone()],
        }
    }

    /// Why the object is not ready at its present generation.
    pub fn unmet(&self, object: &Value) -> Option<Mismatch> {
        let (claims, Mismatch { path, problem }) = self.read(object);
        let problem = if claims {
            let dated = self.condition(object).unwrap_or(&object["status"]);
            freshness::behind(dated, object["metadata"]["generation"].as_i64())?
        } else {
            problem
        };
        Some(Mismatch { path, problem })
    }

    /// How the object says that it is ready. A stale claim counts, as a reader would believe it.
    pub fn claim(&self, object: &Value) -> Option<Mismatch> {
        let (claims, found) = self.read(object);
        claims.then_some(found)
    }

    /// Whether the object says that it is not ready. A missing condition says nothing.
    pub fn is_denied(&self, object: &Value) -> bool {
        let is_silent = matches!(self, Self::Condition { .. }) && self.condition(object).is_none();
        !is_silent && self.claim(object).is_none()
    }

    fn condition<'a>(&self, object: &'a Value) -> Option<&'a Value> {
        let Self::Condition { name, .. } = self else {
            return None;
        };
        let mut conditions = items(&object["status"]["conditions"]).iter();
        conditions.find(|condition| condition["type"] == *name)
    }

    /// Whether the object claims to be ready, and what a test that wants the opposite would report.
    fn read(&self, object: &Value) -> (bool, Mismatch) {
        let shown = |path: &FieldPath| brief(path.find_masked(object).as_ref());
        let (path, claims, expected, found) = match (self, self.condition(object)) {
            (Self::Condition { name, status }, Some(condition)) => (
                format!("status.conditions[{name}].status"),
                condition["status"] == *status,
                format!("{status:?}"),
                brief(condition.get("status")) + &reason_and_message(condition),
            ),
            (Self::Condition { name, .. }, None) => {
                let others = items(&object["status"]["conditions"]).iter();
                let others: Vec<_> = others.map(|other| text(&other["type"])).collect();
                let path = format!("status.conditions[{name}]");
                let problem = format!("no such item in [{}]", others.join(", "));
                return (false, Mismatch { path, problem });
            }
            (Self::Value(path, value), _) => (
                path.to_string(),
                path.find(object).is_some_and(|it| plain(it) == *value),
                value.clone(),
                shown(path),
            ),
            (Self::Fields(path, other), _) => (
                path.to_string(),
                path.find(object).is_some() && path.find(object) == other.find(object),
                format!("{other}, which is {}", shown(other)),
                shown(path),
            ),
        };
        let problem = if claims {
            format!("it is still {found}")
        } else {
            format!("expected {expected}, found {found}")
        };
        (claims, Mismatch { path, problem })
    }
}
