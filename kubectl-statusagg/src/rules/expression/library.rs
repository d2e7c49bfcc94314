//! The functions that an expression can call, and its values, which come from JSON.

use std::{
    collections::HashMap,
    sync::{Arc, LazyLock},
};

use cel::{
    Context, DeclarationError, Env, ExecutionError,
    common::{
        types::{CelBool, CelDouble, CelInt, CelList, CelMap, CelNull, CelString, DYN_TYPE},
        value::Val,
    },
    objects::Key,
};
use serde_json::Value;

use super::{cost, shorthand};
use crate::api::{Quantity, json};

/// A value that borrows its text from the object.
pub type Borrowed<'a> = Box<dyn Val + 'a>;

type List = Arc<Vec<cel::Value>>;

/// One call of these can build a text of any size before its cost is counted.
const WITHHELD: [&str; 3] = ["format", "join", "replace"];

/// What a call of `matches` is compiled to, since the crate's own has no bound.
pub const MATCHES: &str = "@matches";

#[rustfmt::skip]
const OURS: [&str; 7] = [
    "quantity", "same", "sets.contains", "sets.equivalent", "sets.intersects", "_isSet", "_order",
];

static STANDARD: LazyLock<Arc<Env>> =
    LazyLock::new(|| Arc::new(standard().expect("no function is declared twice")));

/// Every function, and no variable.
pub static ROOT: LazyLock<Context<'static, 'static>> =
    LazyLock::new(|| with_ours().expect("no function is declared twice"));

fn standard() -> Result<Env, DeclarationError> {
    let mut all = Env::stdlib();
    all.add_extension(cel::extensions::strings)?;
    all.add_overload(cost::CHARGE, cost::CHARGE, vec![DYN_TYPE], cost::charge)?;
    Ok(all)
}

fn with_ours() -> Result<Context<'static, 'static>, DeclarationError> {
    let mut root = Context::with_env(STANDARD.clone());
    root.add_function("quantity", quantity)?;
    root.add_function("same", |left: cel::Value, right: cel::Value| {
        json::same(&to_json(&left), &to_json(&right), true)
    })?;
    root.add_function(MATCHES, |text: Arc<String>, pattern: Arc<String>| {
        cost::matches(&text, &pattern)
    })?;
    root.add_function("_isSet", |of: cel::Value| !json::is_zero(&to_json(&of)))?;
    root.add_function("_order", |left: cel::Value, right: cel::Value| {
        shorthand::order(&to_json(&left), &to_json(&right))
    })?;
    root.add_function("sets.contains", |all: List, some: List| {
        shared(&some, &all).map(|count| count == some.len())
    })?;
    root.add_function("sets.intersects", |left: List, right: List| {
        shared(&left, &right).map(|count| count > 0)
    })?;
    root.add_function("sets.equivalent", |left: List, right: List| {
        let is_within = |some: &List, all| shared(some, all).map(|count| count == some.len());
        Ok::<_, ExecutionError>(is_within(&left, &right)? && is_within(&right, &left)?)
    })?;
    Ok(root)
}

pub fn has_function(name: &str) -> bool {
    // The crate tells that it has a function only by refusing another of that name.
    let is_standard = || {
        let mut probe = Context::with_env(STANDARD.clone());
        probe.add_function(name, || true).is_err()
    };
    OURS.contains(&name) || (!WITHHELD.contains(&name) && is_standard())
}

/// How many items of `some` are in `all`.
fn shared(some: &List, all: &List) -> Result<usize, ExecutionError> {
    cost::spend(some.len() * all.len())?;
    Ok(some.iter().filter(|item| all.contains(item)).count())
}

/// `quantity("1Ki")` is 1024.0.
fn quantity(of: cel::Value) -> Result<f64, ExecutionError> {
    let text = json::spelled(&to_json(&of));
    let number = text.parse().map(Quantity::to_f64);
    number.map_err(|error| ExecutionError::function_error("quantity", error))
}

/// Whole numbers are `int`, as in Kubernetes, so that they can be added to a literal.
pub fn to_cel(value: &Value) -> Borrowed<'_> {
    match value {
        Value::Null => Box::new(CelNull),
        Value::Bool(flag) => Box::new(CelBool::from(*flag)),
        Value::Number(number) => match number.as_i64() {
            Some(whole) => Box::new(CelInt::from(whole)),
            None => Box::new(CelDouble::from(number.as_f64().unwrap_or_default())),
        },
        Value::String(text) => Box::new(CelString::from(text.as_str())),
        Value::Array(items) => list(items),
        Value::Object(fields) => map(fields.iter().map(|(name, value)| (name.as_str(), value))),
    }
}

pub fn list<'a>(items: impl IntoIterator<Item = &'a Value>) -> Borrowed<'a> {
    Box::new(CelList::from(Vec::from_iter(items.into_iter().map(to_cel))))
}

/// A field that is null is absent, as it is to an API server.
pub fn map<'a>(fields: impl IntoIterator<Item = (&'a str, &'a Value)>) -> Borrowed<'a> {
    let present = fields.into_iter().filter(|(_, value)| !value.is_null());
    let fields = present.map(|(name, value)| (name.into(), to_cel(value)));
    Box::new(CelMap::from(HashMap::from_iter(fields)))
}

/// Null for what JSON has no form of.
pub fn to_json(value: &cel::Value) -> Value {
    match value {
        cel::Value::Bool(flag) => (*flag).into(),
        cel::Value::Int(number) => (*number).into(),
        cel::Value::Float(number) => (*number).into(),
        cel::Value::String(text) => text.as_str().into(),
        cel::Value::List(items) => items.iter().map(to_json).collect(),
        cel::Value::Map(fields) => (fields.map.iter())
            .filter_map(|(key, value)| match key {
                Key::String(name) => Some((name.as_str(), to_json(value))),
                _ => None,
            })
            .collect(),
        _ => Value::Null,
    }
}
