//! Refusing a rule that is well formed and still cannot work.

use super::{Check, Error, Operation, Rule, Shape, expression};
use crate::api::{FieldPath, condition, path::Step};

/// What a ConfigMap and a ServiceAccount have in place of a spec.
const CONTENT: [&str; 3] = ["binaryData", "data", "imagePullSecrets"];

pub(super) fn validate(rule: &Rule) -> Result<(), Error> {
    let outside = |path: &FieldPath, root: &str| match path.below(root) {
        Some([Step::Field(_), ..]) => Ok(()),
        _ => Err(Error::new(
            path,
            format!("{path} does not name a field under {root}"),
        )),
    };
    let is_content = |path: &&FieldPath| CONTENT.iter().any(|root| path.below(root).is_some());
    let spec_paths = (rule.ignore_spec.iter())
        .chain(rule.ignore_items.keys())
        .chain(&rule.defaulted_by_members)
        .chain(&rule.replicas)
        .chain(rule.spec_defaults.iter().flat_map(|d| d.keys()));
    spec_paths
        .filter(|path| !is_content(path))
        .try_for_each(|path| outside(path, "spec"))?;
    rule.health.iter().flatten().try_for_each(validate_check)?;
    if let Some(path) = (rule.while_lost.keys()).find(|path| !rule.fields.contains_key(path)) {
        let problem = format!("{path} is under whileLost, and needs an operation under fields");
        return Err(Error::new(path, problem));
    }
    rule.fields.keys().try_for_each(|path| {
        outside(path, "status")?;
        validate_field(rule, path)
    })
}

fn validate_check(check: &Check) -> Result<(), Error> {
    if let Some(reason) = (check.reason.as_ref()).filter(|r| !condition::is_valid_reason(r)) {
        let problem = format!("the reason {reason:?} is not one word such as NotReady");
        return Err(Error::new(reason, problem));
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
        return Err(Error::new(
            path,
            format!("{path} is merged by statusagg itself"),
        ));
    }
    if steps.last() == Some(&Step::Items) {
        return Err(Error::new(
            path,
            format!("{path} names items; name the list, or a field in them"),
        ));
    }
    if rule.fields[path] == Operation::Replicas && rule.replicas.is_none() {
        let problem = format!("{path} counts replicas, so the rule needs `replicas: spec.FIELD`");
        return Err(Error::new(path, problem));
    }
    let is_keyed = |end: usize| {
        (end == 2 && is("listeners") && rule.shape == Some(Shape::Gateway))
            || rule.fields.iter().any(|(list, operation)| {
                list.steps() == &steps[..end] && matches!(operation, Operation::KeyedBy(_))
            })
    };
    if (0..steps.len()).any(|at| steps[at] == Step::Items && !is_keyed(at)) {
        return Err(Error::new(
            path,
            format!("{path} is in a list that needs a keyedBy rule"),
        ));
    }
    Ok(())
}
