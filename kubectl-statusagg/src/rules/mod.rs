//! What differs between kinds, as data: the built-in rules, and the user's on top of them.

pub mod builtin;
mod document;
mod kind;
mod lint;
mod predicate;
mod validate;

use std::collections::BTreeMap;

pub use document::*;
pub use kind::{FieldRules, Kind, Roles};
pub use predicate::Predicate;
use serde_json::Value;

use self::validate::validate;
use crate::{
    model::{GroupKind, KindSchema, Resource, Schema, json, text},
    script::{self, Script},
};

/// The rules that the user added.
#[derive(Debug, Default)]
pub struct Rules {
    added: BTreeMap<GroupKind, Rule>,
    scripts: Vec<Script>,
}

/// Why a document is not a usable rule.
#[derive(Debug, thiserror::Error)]
#[error("{problem}")]
pub struct Error {
    problem: String,
    /// The word in the document that is at fault, by which its line can be found.
    pub word: String,
}

impl Error {
    fn new(word: impl ToString, problem: impl Into<String>) -> Self {
        Self {
            word: word.to_string(),
            problem: problem.into(),
        }
    }
}

impl From<script::Error> for Error {
    fn from(error: script::Error) -> Self {
        let word = match &error {
            script::Error::Failed(failure) => failure.operation.key(),
            script::Error::Unnamed | script::Error::Invalid { .. } => "kind",
        };
        Self::new(word, error.to_string())
    }
}

impl Rules {
    /// Adds one document. A later rule for a kind overrides an earlier one, field by field.
    pub fn add(&mut self, document: &Value) -> Result<(), Error> {
        let (version, kind) = (
            json::text(&document["apiVersion"]),
            json::text(&document["kind"]),
        );
        if kind == script::KIND {
            self.scripts.push(Script::parse(document)?);
            return Ok(());
        }
        if (version, kind) != (API_VERSION, KIND) {
            let problem = format!(
                "expected a {KIND} of {API_VERSION} or a {}, found {kind} of {version}",
                script::KIND
            );
            return Err(Error::new("kind", problem));
        }
        let rule = serde_path_to_error::deserialize::<_, StatusRule>(document)
            .map_err(explain)?
            .spec;
        let target = GroupKind::new(&rule.target.group, &rule.target.kind);
        let rule = self
            .added
            .get(&target)
            .cloned()
            .unwrap_or_default()
            .overlaid(&rule);
        validate(
            &builtin::rule(&target)
                .cloned()
                .unwrap_or_default()
                .overlaid(&rule),
        )?;
        self.added.insert(target, rule);
        Ok(())
    }

    /// How the user's rule pairs copies of this kind, if by labels.
    pub fn label_match(&self, kind: &GroupKind) -> Option<&LabelMatch> {
        self.added.get(kind)?.match_.as_ref()
    }

    /// The shape that the user's rule gives this kind.
    pub fn shape(&self, kind: &GroupKind) -> Option<Shape> {
        self.added.get(kind)?.shape
    }

    /// A kind with the rule in force for it.
    pub fn kind(&self, resource: Resource, schema: KindSchema) -> Kind {
        let GroupKind { group, kind } = resource.kind.clone();
        let base = builtin::rule(&resource.kind).cloned().unwrap_or_else(|| {
            let is_policy = schema.status.as_ref().is_some_and(Schema::is_policy_status);
            let found = if is_policy {
                Shape::Policy
            } else {
                Shape::Plain
            };
            let rule = builtin::rule_of_shape(self.shape(&resource.kind).unwrap_or(found));
            Rule {
                target: Target { group, kind },
                ..rule
            }
        });
        let rule = match self.added.get(&resource.kind) {
            Some(added) => base.overlaid(added),
            None => base,
        };
        let script = self.script(&resource);
        Kind::new(resource, schema, rule, script)
    }

    /// The scripts for the hub's version of a kind, or else for any. A later one overrides.
    fn script(&self, resource: &Resource) -> Option<Script> {
        let of_kind = (self.scripts.iter()).filter(|s| resource.kind.is(s.group(), s.kind()));
        let (exact, others): (Vec<_>, Vec<_>) = of_kind
            .cloned()
            .partition(|script| script.version() == resource.version);
        let scripts = if exact.is_empty() { others } else { exact };
        scripts.into_iter().reduce(Script::overlaid)
    }
}

/// Turns serde's "unknown field `x`, expected one of `a`, `b`" into the path and the nearest name.
fn explain(error: serde_path_to_error::Error<serde_json::Error>) -> Error {
    let (path, message) = (error.path().to_string(), error.inner().to_string());
    let mut quoted = message.split('`').skip(1).step_by(2);
    match (message.split_once(", expected"), quoted.next()) {
        (Some((unknown, _)), Some(word)) if unknown.starts_with("unknown ") => Error::new(
            word,
            format!("{path}: {unknown}{}", text::did_you_mean(word, quoted)),
        ),
        _ => {
            let last = error.path().iter().next_back().map(ToString::to_string);
            Error::new(last.unwrap_or_default(), format!("{path}: {message}"))
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn added(spec: Value) -> Result<Rules, String> {
        let mut rules = Rules::default();
        let document =
            json!({"apiVersion": API_VERSION, "kind": "StatusRule", "metadata": {}, "spec": spec});
        rules.add(&document).map_err(|error| error.to_string())?;
        Ok(rules)
    }

    #[test]
    fn a_users_rule_keeps_what_the_built_in_one_says_of_the_rest() {
        let (route, schema) = builtin::known_kinds()
            .find(|(known, _)| known.kind.kind == "HTTPRoute")
            .unwrap();
        let target = json!({"group": "gateway.networking.k8s.io", "kind": "HTTPRoute"});
        let rules = added(json!({"target": target, "conditions": {"Cached": "required"}})).unwrap();
        let kind = rules.kind(route, schema);
        assert_eq!(kind.shape(), Shape::Route);
        let shown: Vec<_> = kind.entry_roles().always_shown().collect();
        assert_eq!(shown, ["Accepted", "Cached", "ResolvedRefs"]);
        assert_eq!(kind.entry_roles().of("Programmed"), Some(Role::Optional));
    }

    #[test]
    fn every_built_in_rule_loads_unchanged_as_a_users() {
        for (resource, schema) in builtin::known_kinds() {
            let built_in = Rules::default().kind(resource.clone(), schema.clone()).rule;
            let rules = added(serde_json::to_value(&built_in).unwrap()).unwrap();
            assert_eq!(rules.kind(resource, schema).rule, built_in);
        }
    }

    #[test]
    fn a_rule_that_cannot_work_is_refused_with_the_cause() {
        for (field, value, problem) in [
            (
                "ignorSpec",
                json!([]),
                r#"unknown field `ignorSpec`; did you mean "ignoreSpec"?"#,
            ),
            (
                "fields",
                json!({"status.n": "summ"}),
                r#"`summ`; did you mean "sum"?"#,
            ),
            (
                "fields",
                json!({"spec.n": "sum"}),
                "spec.n does not name a field under status",
            ),
            (
                "fields",
                json!({"status.a[].n": "sum"}),
                "a list that needs a keyedBy rule",
            ),
            (
                "fields",
                json!({"status.conditions": "drop"}),
                "is merged by statusagg itself",
            ),
            (
                "ignoreSpec",
                json!(["replicas"]),
                "replicas does not name a field under spec",
            ),
            (
                "fields",
                json!({"status.ready": "replicas"}),
                "so the rule needs `replicas: spec.FIELD`",
            ),
            (
                "whileLost",
                json!({"status.phase": "Pending"}),
                "needs an operation under fields",
            ),
            (
                "health",
                json!([{"verdict": "Failing", "reason": "not ready"}]),
                "is not one word such as NotReady",
            ),
            (
                "health",
                json!([{"verdict": "Failing", "message": "only {ready}"}]),
                r#""ready" is not a path under spec, status, metadata or conditions"#,
            ),
        ] {
            let error = added(json!({"target": {"kind": "Db"}, field: value})).unwrap_err();
            assert!(error.ends_with(problem), "{error}");
        }
    }
}
