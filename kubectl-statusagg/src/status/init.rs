//! Init: a valid, pending status for an object that has none.

use itertools::Itertools;
use serde_json::{Value, json};

use super::{Related, fit};
use crate::{
    api::{Condition, Object, Reference, Timestamp, condition, json},
    rules::{Kind, Shape},
};

/// The user's choices for `init`.
#[derive(Clone, Debug)]
pub struct Options {
    /// Write the smallest valid status, whatever the kind.
    pub minimal: bool,
    /// More placeholders, for a kind without entries.
    pub conditions: Vec<String>,
    /// For entries whose Gateway's controller cannot be looked up.
    pub controller_name: String,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("status{0} is required and has no default, and init invents no value")]
    NoDefault(String),
    #[error("its status has no place for a condition of type {0}")]
    NoPlaceFor(String),
}

/// The status to write, or `None` where the object has one that should stay as it is.
pub fn status(
    kind: &Kind,
    object: &Object,
    related: &Related,
    options: &Options,
    now: Timestamp,
) -> Result<Option<Value>, Error> {
    if !json::is_blank(object.status()) {
        return Ok(without_superseded(kind.shape(), object));
    }
    let schema = kind.status_schema();
    let placeholder = |type_: &str| Condition::placeholder(type_).to_json(&Value::Null, now);
    let mut status = fit::smallest(schema).map_err(Error::NoDefault)?;
    if !status.is_object() {
        return Err(Error::NoDefault(String::new()));
    }

    let mut types: Vec<&String> = options.conditions.iter().collect();
    if let Some((list, field)) = kind.shape().entry_fields() {
        let entry = |(reference, spelled): (Reference, Value)| {
            let gateway = related.gateway_of(&reference).ok().flatten();
            let controller = gateway.and_then(|it| related.controller_of(it).ok()?);
            let controller = controller.unwrap_or(&options.controller_name);
            let conditions: Value = kind.entry_roles().always_shown().map(placeholder).collect();
            json!({field: spelled, "controllerName": controller, "conditions": conditions})
        };
        let mut references = references(kind, object, related);
        references.retain(|_| !options.minimal);
        status[list] = references.into_iter().map(entry).collect();
    } else if !options.minimal {
        types.extend(kind.rule.init_conditions.iter().flatten());
    }

    let mut conditions = Vec::new();
    for type_ in types.into_iter().sorted().dedup() {
        let (list, placeholder) = (schema.conditions(), Condition::placeholder(type_));
        let fitted = list.and_then(|it| fit::condition(it.item(), &placeholder, &Value::Null, now));
        conditions.push(fitted.ok_or_else(|| Error::NoPlaceFor(type_.clone()))?);
    }
    if !conditions.is_empty() {
        status["conditions"] = conditions.into();
    }
    let status = fit::fit(schema, &status).unwrap_or(status);
    Ok(Some(status).filter(|status| status != object.status()))
}

fn references(kind: &Kind, object: &Object, related: &Related) -> Vec<(Reference, Value)> {
    if kind.shape() == Shape::Policy {
        let gateways = related.gateways_of(object).into_iter();
        return gateways.map(|it| (it.clone(), it.to_json())).collect();
    }
    let read = |it: &Value| Some((Reference::read(it, object.namespace())?, it.clone()));
    let spelled = json::items(&object.spec()["parentRefs"]);
    let parents = spelled.iter().filter_map(read);
    parents.unique_by(|(parent, _)| parent.clone()).collect()
}

/// Whether a controller's entry for `real` makes a placeholder for `pending` obsolete.
pub(super) fn supersedes(shape: Shape, real: &Reference, pending: &Reference) -> bool {
    // Controllers differ on whether an ancestor names the listener.
    real == pending || (shape == Shape::Policy && real.same_object(pending))
}

/// The status less our placeholders that a real entry has superseded, if there are any.
fn without_superseded(shape: Shape, object: &Object) -> Option<Value> {
    let (list, field) = shape.entry_fields()?;
    let entries = json::items(&object.status()[list]);
    let reference = |entry: &Value| Reference::read(&entry[field], object.namespace());
    let real = entries.iter().filter(|it| !condition::was_initialized(it));
    let real = Vec::from_iter(real.filter_map(reference));
    let is_superseded = |entry: &Value| {
        condition::was_initialized(entry)
            && reference(entry).is_some_and(|ours| real.iter().any(|r| supersedes(shape, r, &ours)))
    };
    let mut status = object.status().clone();
    let rest = status.get_mut(list)?.as_array_mut()?;
    rest.retain(|entry| !is_superseded(entry));
    (rest.len() < entries.len()).then_some(status)
}
