//! What differs between kinds, as data: the built-in rules, and the user's on top of them.

pub mod builtin;
pub mod conventions;
pub mod defaults;
mod document;
mod expression;
mod flux;
mod grace;
mod kind;
pub mod library;
mod roles;
pub mod script;
mod validate;

use std::collections::BTreeMap;

pub use conventions::Meaning;
pub use document::*;
pub use expression::Expression;
pub use grace::{Fault, Grace};
use itertools::Itertools;
pub use kind::{FieldRules, Kind};
pub use roles::Roles;
use serde_json::Value;

use self::script::{ArgoSource, Script};
use self::{expression::CompileError, validate::validate};
use crate::api::{GATEWAY_API, GroupKind, KindSchema, Resource, Schema, json, text};

/// The rules that the user added.
#[derive(Debug, Default)]
pub struct Rules {
    /// By target, which may have wildcards.
    added: BTreeMap<GroupKind, Rule>,
    scripts: Vec<Script>,
    pub argo_scripts: Vec<ArgoSource>,
    /// See [`Kind::shows_values`].
    pub shows_values: bool,
}

/// Why a document is not a usable rule.
#[derive(Debug, thiserror::Error)]
#[error("{problem}")]
pub struct Error {
    problem: String,
    /// The word in the document that is at fault, by which its line can be found.
    pub word: String,
    /// The line of an expression or a script that is at fault, which stands at or after `word`.
    pub text: String,
}

impl Error {
    fn new(word: impl ToString, problem: impl Into<String>) -> Self {
        Self {
            word: word.to_string(),
            text: String::new(),
            problem: problem.into(),
        }
    }

    fn in_expression(path: &str, source: &str, error: &CompileError) -> Self {
        let word = path.rsplit('.').next().unwrap_or(path);
        Self {
            text: error.line_in(source).to_owned(),
            ..Self::new(word, format!("{path}: {error}"))
        }
    }
}

impl From<script::Error> for Error {
    fn from(error: script::Error) -> Self {
        let word = match &error {
            script::Error::Failed(failure) => failure.operation.key(),
            _ => "kind",
        };
        Self::new(word, error.to_string())
    }
}

impl Rules {
    /// Adds one document. A later rule for a kind overrides an earlier one, field by field.
    pub fn add(&mut self, document: &Value) -> Result<(), Error> {
        let [version, kind] = ["apiVersion", "kind"].map(|it| json::text(&document[it]));
        if kind == script::KIND {
            self.scripts.push(Script::parse(document)?);
            return Ok(());
        }
        if version.contains(flux::GROUPS) {
            return (flux::rules(document)?.iter()).try_for_each(|rule| self.add_rule(rule));
        }
        if (version, kind) != (API_VERSION, KIND) {
            let problem = format!(
                "expected a {KIND} of {API_VERSION}, a {}, Argo CD's ConfigMap or Flux's Kustomization or HelmRelease, found {kind} of {version}",
                script::KIND
            );
            return Err(Error::new("kind", problem));
        }
        // Through serde, an expression's error would lose its position.
        for (index, check) in json::items(&document["spec"]["health"]).iter().enumerate() {
            if let Some(when) = check["when"].as_str() {
                let path = format!("spec.health[{index}].when");
                Expression::of_rule(when).map_err(|it| Error::in_expression(&path, when, &it))?;
            }
        }
        let rule: StatusRule = serde_path_to_error::deserialize(document).map_err(explain)?;
        self.add_rule(&rule.spec)
    }

    fn add_rule(&mut self, rule: &Rule) -> Result<(), Error> {
        let target = GroupKind::new(&rule.target.group, &rule.target.kind);
        let earlier = self.added.remove(&target).unwrap_or_default();
        self.added.insert(target.clone(), earlier.overlaid(rule));
        let built_in = library::rule(&target).unwrap_or_default();
        validate(&self.matching(&target).fold(built_in, Rule::overlaid))
    }

    /// The user's rules for a kind, the most exact last.
    fn matching(&self, kind: &GroupKind) -> std::vec::IntoIter<&Rule> {
        let rules = self.added.values().filter(|rule| rule.target.matches(kind));
        rules.sorted_by_key(|rule| rule.target.exactness())
    }

    /// Whether the user's rules let some fields of this kind differ.
    pub fn ignores_fields(&self, kind: &GroupKind) -> bool {
        self.matching(kind)
            .any(|rule| !rule.ignore_spec.is_empty() || !rule.ignore_items.is_empty())
    }

    /// How the user's rule pairs copies of this kind, if by labels.
    pub fn label_match(&self, kind: &GroupKind) -> Option<&LabelMatch> {
        (self.matching(kind).rev()).find_map(|rule| rule.match_.as_ref())
    }

    /// The shape of a kind that has no built-in rule of its own.
    fn shape_by(&self, kind: &GroupKind, schema: &KindSchema) -> Shape {
        let is_policy = schema.status.as_ref().is_some_and(Schema::is_policy_status);
        match self.matching(kind).rev().find_map(|rule| rule.shape) {
            Some(by_the_user) => by_the_user,
            None if is_policy => Shape::Policy,
            None => Shape::Plain,
        }
    }

    /// Whether a kind is among those selected when no type is given. No rule or script is loaded.
    pub fn is_default(&self, resource: &Resource, schema: &KindSchema) -> bool {
        let kind = &resource.kind;
        resource.has_status_subresource
            && (kind.group == GATEWAY_API
                || self.shape_by(kind, schema) == Shape::Policy
                || kind.is("gateway.envoyproxy.io", "Backend")
                || kind.is("operator.tigera.io", "Installation"))
    }

    /// A kind with the rule in force for it.
    pub fn kind(&self, resource: Resource, schema: KindSchema) -> Kind {
        let GroupKind { group, kind } = resource.kind.clone();
        let base = match library::rule(&resource.kind) {
            Some(own) if !own.target.has_wildcard() => own,
            of_its_group => {
                let rule = builtin::rule_of_shape(self.shape_by(&resource.kind, &schema));
                of_its_group.iter().fold(rule, Rule::overlaid)
            }
        };
        let rule = Rule {
            target: Target { group, kind },
            ..self.matching(&resource.kind).fold(base, Rule::overlaid)
        };
        let script = self.script(&resource);
        // A check that the user wrote for a kind goes before a script out of a whole folder.
        let has_own_check = self.matching(&resource.kind).any(|it| it.health.is_some())
            || script.as_ref().is_some_and(Script::judges);
        let argo_script = script::source_for(&self.argo_scripts, &resource.kind)
            .filter(|_| !has_own_check)
            .map(|source| (source.load)());
        Kind {
            resource,
            schema,
            fields: FieldRules::of(&rule),
            rule,
            script,
            argo_script,
            shows_values: self.shows_values,
        }
    }

    /// The scripts for the hub's version of a kind, or else for any. A later one overrides.
    fn script(&self, resource: &Resource) -> Option<Script> {
        let of_kind = self.scripts.iter().filter(|it| it.kind == resource.kind);
        let best = of_kind.max_set_by_key(|it| it.version == resource.version);
        best.into_iter().cloned().reduce(Script::overlaid)
    }
}

/// Turns serde's "unknown field `x`, expected one of `a`, `b`" into the path and the nearest name.
fn explain(error: serde_path_to_error::Error<serde_json::Error>) -> Error {
    let (path, message) = (error.path().to_string(), error.inner().to_string());
    let mut quoted = message.split('`').skip(1).step_by(2);
    match (message.split_once(", expected"), quoted.next()) {
        (Some((unknown, _)), Some(word)) if unknown.starts_with("unknown ") => {
            // The nearest value may be the opposite one, as Healthy is for Degraded.
            let is_slip = quoted.clone().any(|known| text::is_near(word, known));
            let why = match is_slip || unknown.starts_with("unknown field") {
                true => format!("{unknown}{}", text::did_you_mean(word, quoted)),
                false => message.clone(),
            };
            Error::new(word, format!("{path}: {why}"))
        }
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
                "health",
                json!([{"verdict": "Degraded"}]),
                "expected one of `Healthy`, `Unknown`, `Failing`",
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
                json!(["metadata.labels.example.com/zone"]),
                r#"or one such as metadata.labels["example.com/zone"]"#,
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
