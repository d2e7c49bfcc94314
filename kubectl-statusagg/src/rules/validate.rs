//! Refusing a rule that is well formed and still cannot work.

use super::{Check, Error, Operation, Rule, Shape, Verdict, expression};
use crate::api::{FieldPath, condition, path::Step};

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
