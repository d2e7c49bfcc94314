//! Parts of the user's rules that are valid, and still do nothing because of a mistake.

use std::collections::BTreeSet;

use super::{Kind, Operation, Rule, Rules, expression::Expression};
use crate::api::{FieldPath, GroupKind, Schema, path::Step, text};

impl Rules {
    /// A warning for each, given the kinds that were selected. One file may hold the rules of many
    /// fleets, so a rule for another kind is a mistake only if it nearly names one that has no rule.
    pub fn lint(&self, selected: &[&Kind], is_served: impl Fn(&GroupKind) -> bool) -> Vec<String> {
        let mut warnings = Vec::new();
        for kind in selected {
            let name = &kind.resource.kind;
            match self.added.get(name) {
                Some(rule) => warnings.extend(schema_warnings(rule, kind)),
                None => {
                    let is_meant = |target: &&GroupKind| {
                        !target.group.contains('*')
                            && !target.kind.contains('*')
                            && !is_served(target)
                            && text::is_near(&target.kind, &name.kind)
                    };
                    warnings.extend(self.added.keys().filter(is_meant).map(|target| {
                        format!("the rule for {target} is not used; did you mean {name}?")
                    }));
                }
            }
        }
        warnings
    }
}

fn schema_warnings(rule: &Rule, kind: &Kind) -> impl Iterator<Item = String> {
    let name = &kind.resource.kind;
    let merged = rule.fields.iter().filter_map(move |(path, operation)| {
        let why = field_warning(kind, path, operation)?;
        Some(format!(
            "the rule for {name} does nothing for {path}: {why}"
        ))
    });
    let checks = rule.health.iter().flatten();
    let read = checks.flat_map(|check| &check.when).flat_map(|when| {
        let unguarded = (when.paths().iter()).filter(|path| !is_guarded(kind, when, path));
        unguarded.filter_map(move |path| {
            let why = schema_at(kind, path).err()?;
            Some(format!("the rule for {name} cannot read {path}: {why}"))
        })
    });
    merged.chain(BTreeSet::from_iter(read))
}

/// One rule serves several versions of a CRD by testing with `has` for a field that some of them lack.
fn is_guarded(kind: &Kind, when: &Expression, path: &FieldPath) -> bool {
    when.tested().iter().any(|tested| {
        path.steps().starts_with(tested.steps())
            && matches!(schema_at(kind, tested), Err(NoField::Absent(_)))
    })
}

fn field_warning(kind: &Kind, path: &FieldPath, operation: &Operation) -> Option<String> {
    let type_ = match schema_at(kind, path) {
        Ok(schema) => schema.type_.as_deref()?,
        Err(why) => return Some(why.to_string()),
    };
    (operation.adds_up() && !["integer", "number"].contains(&type_))
        .then(|| format!("a {type_} cannot be added up"))
}

/// Why a kind cannot have a field.
#[derive(Debug, thiserror::Error)]
enum NoField {
    #[error("the schema has no {0:?}")]
    Absent(String),
    #[error("the schema has no {name:?}{hint}")]
    Misspelt { name: String, hint: String },
    #[error("a list has no {0:?}; write [] after the list's name for its items")]
    InList(String),
}

fn schema_at<'a>(kind: &'a Kind, path: &FieldPath) -> Result<&'a Schema, NoField> {
    let status = kind.status_schema();
    let (root, steps) = if let Some(steps) = path.below("status") {
        (status, steps)
    } else if let (Some(spec), Some(steps)) = (&kind.schema.spec, path.below("spec")) {
        (spec, steps)
    } else if let Some([_type, steps @ ..]) = path.below("conditions") {
        (field(status, "conditions")?.item(), steps)
    } else {
        return Ok(Schema::anything());
    };
    steps.iter().try_fold(root, |schema, step| match step {
        Step::Field(name) => field(schema, name),
        Step::Items => Ok(schema.item()),
    })
}

fn field<'a>(schema: &'a Schema, name: &str) -> Result<&'a Schema, NoField> {
    schema.field(name).ok_or_else(|| {
        let known = schema.properties.keys();
        let hint = text::did_you_mean(name, known.filter(|known| text::is_near(name, known)));
        let name = name.to_owned();
        match schema.type_.as_deref() {
            Some("array") => NoField::InList(name),
            _ if hint.is_empty() => NoField::Absent(name),
            _ => NoField::Misspelt { name, hint },
        }
    })
}
