//! Everything that the engine needs to know of one kind.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{Check, Operation, Role, Roles, Rule, Shape, Verdict, conventions};
use crate::{
    api::{
        FieldPath, KindSchema, Object, Resource, Schema, json,
        path::{self, Step},
    },
    rules::script::{self, ArgoScript, Script},
};

/// A kind as the hub serves it, with the rule in force for it.
#[derive(Debug)]
pub struct Kind {
    pub resource: Resource,
    pub schema: KindSchema,
    pub rule: Rule,
    /// `rule.fields`, as a tree below `status`.
    pub fields: FieldRules,
    /// The user's Karmada scripts for this kind.
    pub script: Option<Script>,
    /// The user's Argo CD health script for this kind, or why it cannot be loaded.
    pub argo_script: Option<Result<ArgoScript, script::Error>>,
    /// `--show-values`: a difference gives values that could be secret too.
    pub shows_values: bool,
}

/// The operations for one field and all that is below it.
#[derive(Debug, Default)]
pub struct FieldRules {
    pub operation: Option<Operation>,
    pub while_lost: Option<Value>,
    pub fields: BTreeMap<String, FieldRules>,
    items: Option<Box<FieldRules>>,
}

impl Kind {
    pub fn has_status(&self) -> bool {
        self.schema.status.is_some()
    }

    pub fn has_script(&self) -> bool {
        self.script.is_some() || self.argo_script.is_some()
    }

    /// Whether a copy's verdict may change as time passes, with no change to the copy.
    pub fn is_timed(&self) -> bool {
        self.script.iter().any(Script::health_may_read_clock)
            || (self.argo_script.iter().flatten()).any(ArgoScript::may_read_clock)
    }

    /// Whether a script makes the hub's status. Its result may then differ on every run.
    pub fn is_scripted(&self) -> bool {
        self.script.as_ref().is_some_and(Script::aggregates)
    }

    /// Whether checks or a script tell a copy's health, so that it needs no required condition.
    pub fn defines_health(&self) -> bool {
        (self.rule.health.is_some() && !self.uses_conventions())
            || self.script.as_ref().is_some_and(Script::judges)
            || self.argo_script.is_some()
    }

    /// Whether a check or a script may overrule what a copy's conditions say.
    pub fn has_checks(&self) -> bool {
        self.rule.health.is_some() || self.defines_health()
    }

    /// Whether what the rule does not name is read by the conventions.
    pub fn uses_conventions(&self) -> bool {
        self.rule.conventions.unwrap_or(self.rule.health.is_none())
    }

    /// Whether a copy with no status is Healthy: the rule says so, or the status has no fields.
    pub fn status_is_optional(&self) -> bool {
        let schema = self.status_schema();
        let is_empty = schema.properties.is_empty() && conventions::fields::says_nothing(schema);
        (self.rule.optional_status).unwrap_or(is_empty && !self.has_checks())
    }

    /// The first check that holds, or that cannot be evaluated: a later one may rely on it.
    pub fn deciding_check(&self, copy: &Object) -> Option<(&Check, Result<(), String>)> {
        let checks = self.rule.health.as_deref()?;
        let is_outdated = |check: &Check| {
            let about = check.as_of.iter().flat_map(|it| self.values_at(copy, it));
            (about.filter_map(json::time)).any(|at| copy.last_writes().0 > Some(at))
        };
        let mut current = checks.iter().filter(|it| !is_outdated(it));
        let reached = current.find_map(|check| {
            let holds = check.when.as_ref().map(|when| when.holds(self, copy));
            match holds {
                None | Some(Ok(true)) => Some((check, Ok(()))),
                Some(Ok(false)) => None,
                Some(Err(cause)) => Some((check, Err(cause))),
            }
        });
        // Absent fields read as zero, which must not be all that makes a copy Healthy.
        let is_shorthand = |check: &Check| check.when.as_ref().is_none_or(|it| it.is_shorthand);
        match &reached {
            Some((check, Ok(()))) if check.verdict == Verdict::Healthy && is_shorthand(check) => {}
            None if !self.uses_conventions() => {}
            _ => return reached,
        }
        let mut absent = None;
        for check in checks {
            let Some(when) = &check.when else { continue };
            for path in when.status_paths() {
                if when.tests_presence || has(copy, path) {
                    return reached;
                }
                absent.get_or_insert_with(|| (check, Err(format!("there is no field {path}"))));
            }
        }
        absent.or(reached)
    }

    /// Refuses a kind whose script does not compile. A script is loaded only once its kind is selected.
    pub fn check_script(&self) -> Result<(), script::Error> {
        match &self.argo_script {
            Some(Err(error)) => Err(error.clone()),
            _ => Ok(()),
        }
    }

    /// Whether the status has anywhere to put a condition.
    pub fn has_conditions(&self) -> bool {
        self.shape() != Shape::Plain || self.status_schema().conditions().is_some()
    }

    /// An object's values at a path, or else the rule's default for it. `conditions.Ready` is the
    /// item of `status.conditions` of that type.
    pub fn values_at<'a>(&'a self, object: &'a Object, path: &FieldPath) -> Vec<&'a Value> {
        if let Some([Step::Field(type_), rest @ ..]) = path.below("conditions") {
            return (json::items(&object.status()["conditions"]).iter())
                .filter(|condition| condition["type"] == *type_)
                .flat_map(|condition| path::values_at(condition, rest))
                .collect();
        }
        let mut values = object.values_at(path);
        if values.is_empty() {
            values.extend(self.rule.spec_defaults.iter().filter_map(|it| it.get(path)));
        }
        values
    }

    pub fn shape(&self) -> Shape {
        self.rule.shape.unwrap_or_default()
    }

    pub fn status_schema(&self) -> &Schema {
        self.schema.status.as_ref().unwrap_or(Schema::anything())
    }

    /// The roles in `status.conditions`.
    pub fn top_roles(&self) -> Roles<'_> {
        static NONE: BTreeMap<String, Role> = BTreeMap::new();
        // On routes and policies the rule speaks of the entries.
        match self.shape().entry_fields() {
            Some(_) => self.roles(&NONE),
            None => self.roles(&self.rule.conditions),
        }
    }

    /// The roles in a parent's or an ancestor's conditions.
    pub fn entry_roles(&self) -> Roles<'_> {
        self.roles(&self.rule.conditions)
    }

    /// The roles in a listener's conditions.
    pub fn listener_roles(&self) -> Roles<'_> {
        self.roles(&self.rule.listener_conditions)
    }

    fn roles<'a>(&self, declared: &'a BTreeMap<String, Role>) -> Roles<'a> {
        Roles {
            declared,
            is_gateway_api: self.shape() != Shape::Plain,
            by_convention: self.uses_conventions(),
        }
    }
}

/// Controllers leave out the conditions that do not apply, so any condition stands for all.
fn has(copy: &Object, path: &FieldPath) -> bool {
    match path.below("conditions") {
        _ if path.steps().len() == 1 => true,
        Some(_) => !json::is_zero(&copy.status()["conditions"]),
        None => !copy.values_at(path).is_empty(),
    }
}

static NO_RULES: FieldRules = FieldRules {
    operation: None,
    while_lost: None,
    fields: BTreeMap::new(),
    items: None,
};

impl FieldRules {
    pub(super) fn of(rule: &Rule) -> Self {
        let mut fields = Self::default();
        for (path, operation) in &rule.fields {
            if let Some(steps) = path.below("status") {
                let field = steps.iter().fold(&mut fields, Self::descend);
                field.operation = Some(operation.clone());
                field.while_lost = rule.while_lost.get(path).cloned();
            }
        }
        fields
    }

    pub fn field(&self, name: &str) -> &Self {
        self.fields.get(name).unwrap_or(&NO_RULES)
    }

    pub fn item(&self) -> &Self {
        self.items.as_deref().unwrap_or(&NO_RULES)
    }

    fn descend(&mut self, step: &Step) -> &mut Self {
        match step {
            Step::Field(name) => self.fields.entry(name.clone()).or_default(),
            Step::Items => self.items.get_or_insert_default(),
        }
    }
}
