//! Parts of the user's rules that are valid, and still cannot work on the selected kinds.

use super::{Error, Kind, Operation, Rule, Rules, expression::Expression};
use crate::api::{FieldPath, GroupKind, Schema, path::Step, text};

impl Rules {
    /// A warning for each part that does nothing. One file may hold the rules of many fleets, so a
    /// rule for another kind is a mistake only if it nearly names one that has no rule.
    ///
    /// # Errors
    /// If a check reads a field that the kind cannot have, since its verdicts would be wrong.
    pub fn lint(
        &self,
        selected: &[&Kind],
        is_served: impl Fn(&GroupKind) -> bool,
    ) -> Result<Vec<String>, Error> {
        let mut warnings = Vec::new();
        for kind in selected {
            let name = &kind.resource.kind;
            let Some(rule) = self.added.get(name) else {
                let meant = self.added.iter().filter(|(target, rule)| {
                    !rule.target.has_wildcard()
                        && !is_served(target)
                        && text::is_near(&target.kind, &name.kind)
                });
                warnings.extend(meant.map(|(target, _)| {
                    format!("the rule for {target} is not used; did you mean {name}?")
                }));
                continue;
            };
            check_paths(rule, kind)?;
            for (path, operation) in &rule.fields {
                let why = field_warning(kind, path, operation);
                let say = |why| format!("the rule for {name} does nothing for {path}: {why}");
                warnings.extend(why.map(say));
            }
        }
        Ok(warnings)
    }
}

fn check_paths(rule: &Rule, kind: &Kind) -> Result<(), Error> {
    let name = &kind.resource.kind;
    let checks = rule.health.iter().flatten().flat_map(|check| &check.when);
    for when in checks.chain(&rule.stale) {
        for path in when.paths.iter().filter(|it| !is_guarded(kind, when, it)) {
            let refuse = |why| format!("the rule for {name} cannot read {path}: {why}");
            schema_at(kind, path).map_err(|why| Error::new(path, refuse(why)))?;
        }
    }
    Ok(())
}

/// One rule serves several versions of a CRD by testing with `has` for a field that some of them lack.
fn is_guarded(kind: &Kind, when: &Expression, path: &FieldPath) -> bool {
    when.tested.iter().any(|tested| {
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
