//! Rules that are well formed and still cannot work: on any kind, or on the selected ones.

use super::{Check, Error, Expression, Kind, Operation, Rule, Rules, Shape, Verdict, expression};
use crate::api::{FieldPath, GroupKind, Schema, condition, path::Step, text};

pub(super) fn validate(rule: &Rule) -> Result<(), Error> {
    let outside = |path: &FieldPath, root: &str| match path.below(root) {
        Some([Step::Field(_), ..]) => Ok(()),
        _ => refuse(path, &format!("does not name a field under {root}")),
    };
    (rule.replicas.iter()).try_for_each(|path| outside(path, "spec"))?;
    let mut compared = (rule.ignore_spec.iter())
        .chain(rule.ignore_items.keys())
        .chain(&rule.defaulted_by_members)
        .chain(rule.spec_defaults.iter().flat_map(|d| d.keys()));
    if let Some(path) = compared.find(|path| !is_compared(path)) {
        let why = r#"is not compared; name a field such as spec.zone, or one such as metadata.labels["example.com/zone"]"#;
        return refuse(path, why);
    }
    rule.health.iter().flatten().try_for_each(validate_check)?;
    if let Some(path) = (rule.while_lost.keys()).find(|path| !rule.fields.contains_key(path)) {
        let why = "is under whileLost, and needs an operation under fields";
        return refuse(path, why);
    }
    rule.fields.keys().try_for_each(|path| {
        outside(path, "status")?;
        validate_field(rule, path)
    })
}

fn refuse(path: &FieldPath, why: &str) -> Result<(), Error> {
    Err(Error::new(path, format!("{path} {why}")))
}

fn is_compared(path: &FieldPath) -> bool {
    match (path.below("metadata"), path.steps()) {
        (Some([Step::Field(name)] | [Step::Field(name), Step::Field(_)]), _) => {
            ["labels", "annotations", "creationTimestamp"].contains(&name.as_str())
        }
        (None, [Step::Field(top), ..]) => top != "status" && !top.contains('/'),
        _ => false,
    }
}

fn validate_check(check: &Check) -> Result<(), Error> {
    if let Some(reason) = (check.reason.as_ref()).filter(|r| !condition::is_valid_reason(r)) {
        let problem = format!("the reason {reason:?} is not one word such as NotReady");
        return Err(Error::new(reason, problem));
    }
    if check.grace.is_some() && check.verdict != Verdict::Failing {
        let problem = "grace is the time before a check is Failing, so it needs that verdict";
        return Err(Error::new("grace", problem));
    }
    for field in check.message_parts().filter_map(|(_, field)| field) {
        if expression::path(field).is_none() {
            let problem =
                format!("{field:?} is not a path under spec, status, metadata or conditions");
            return Err(Error::new(field, problem));
        }
    }
    Ok(())
}

/// Refuses a field rule that would silently do nothing.
fn validate_field(rule: &Rule, path: &FieldPath) -> Result<(), Error> {
    let steps = path.steps();
    let is = |name: &str| matches!(&steps[1], Step::Field(field) if field == name);
    let entries = rule.shape.and_then(Shape::entry_fields);
    if is("conditions") || is("observedGeneration") || entries.is_some_and(|(list, _)| is(list)) {
        return refuse(path, "is merged by statusagg itself");
    }
    if steps.last() == Some(&Step::Items) {
        return refuse(path, "names items; name the list, or a field in them");
    }
    if rule.fields[path] == Operation::Replicas && rule.replicas.is_none() {
        let why = "counts replicas, so the rule needs `replicas: spec.FIELD`";
        return refuse(path, why);
    }
    let is_keyed = |end: usize| {
        (end == 2 && is("listeners") && rule.shape == Some(Shape::Gateway))
            || rule.fields.iter().any(|(list, operation)| {
                list.steps() == &steps[..end] && matches!(operation, Operation::KeyedBy(_))
            })
    };
    if (0..steps.len()).any(|at| steps[at] == Step::Items && !is_keyed(at)) {
        return refuse(path, "is in a list that needs a keyedBy rule");
    }
    Ok(())
}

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
