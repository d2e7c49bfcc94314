//! The `when` of a health check: an expression in CEL, or in the shorthand that is translated to it.

mod compile;
mod cost;
mod library;
mod shorthand;
#[cfg(test)]
mod tests;

use std::{
    cell::LazyCell,
    collections::{BTreeMap, BTreeSet},
    ops::Deref,
    sync::Arc,
};

use cel::{ExecutionError, IdedExpr};
use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;
use serde_with::SerializeDisplay;

pub use self::shorthand::path;
use self::{compile::compile, library::Borrowed};
use super::Kind;
use crate::api::{FieldPath, Object, json, text};

/// The variables of a rule's expressions. `conditions` maps each type to its condition.
const VARIABLES: [&str; 7] = [
    "apiVersion",
    "kind",
    "metadata",
    "spec",
    "status",
    "conditions",
    "self",
];

/// A compiled test on one object. Two are equal if their texts are.
#[derive(Clone, Debug, Default, derive_more::Display, SerializeDisplay, Deserialize)]
#[display("{text}")]
#[serde(try_from = "String")]
pub struct Expression {
    text: String,
    tree: Arc<IdedExpr>,
    variables: BTreeMap<String, Fields>,
    /// The fields that it names, such as `status.a.b` for `self.status.a.?b`. CEL's are followed up
    /// to the first index or loop.
    pub paths: Vec<FieldPath>,
    /// Those of them that it tests with `has`.
    pub tested: Vec<FieldPath>,
    /// Whether it asks if a field is there, so that an absent one is an answer too.
    pub tests_presence: bool,
    /// In the shorthand, the variable `_N` is the list of the values at the Nth path.
    pub is_shorthand: bool,
}

/// How much of a variable an expression reads.
#[derive(Clone, Debug, Default)]
struct Fields {
    all: bool,
    named: BTreeSet<String>,
}

/// Why an expression does not compile.
#[derive(Debug, thiserror::Error)]
#[error("{}{}", position.map(|(line, column)| format!("at {line}:{column} of the expression: ")).unwrap_or_default(), text::printable(problem))]
pub struct CompileError {
    problem: String,
    /// The line and the column in the expression, from 1.
    position: Option<(usize, usize)>,
}

impl CompileError {
    fn new(problem: impl Into<String>) -> Self {
        Self {
            problem: problem.into(),
            position: None,
        }
    }

    /// The line of `source` that is at fault.
    pub fn line_in<'a>(&self, source: &'a str) -> &'a str {
        let line = self.position.map_or(1, |(line, _)| line);
        let lines = source.lines().take(line.max(1));
        let before = lines.filter(|line| !line.trim().is_empty());
        before.last().unwrap_or_default()
    }
}

impl Expression {
    /// Compiles a rule's `when`. Text that is valid as shorthand keeps the meaning that it has there.
    pub fn of_rule(text: &str) -> Result<Self, CompileError> {
        if let Some((source, paths)) = shorthand::translate(text) {
            return Ok(Self {
                text: text.trim().to_owned(),
                paths,
                is_shorthand: true,
                ..compile(&source, None)?
            });
        }
        compile(text, Some(&VARIABLES)).map_err(|mut error| {
            let mut words = text.split_whitespace();
            if words.any(|word| ["and", "or", "not"].contains(&word)) {
                error.problem += "; CEL writes and, or and not as &&, || and !";
            }
            error
        })
    }

    /// Compiles one of Flux's, where every top-level field of the object is a variable.
    pub fn of_flux(text: &str) -> Result<Self, CompileError> {
        compile(text, None)
    }

    /// The expression as it was written, on one line.
    pub fn quoted(&self) -> String {
        self.text.split_whitespace().join(" ")
    }

    /// Whether it is true of an object.
    ///
    /// # Errors
    /// With the cause, if the evaluation fails, costs too much or gives no boolean.
    pub fn holds(&self, kind: &Kind, object: &Object) -> Result<bool, String> {
        let whole = LazyCell::new(|| object.to_json());
        let mut scope = library::ROOT.new_inner_scope();
        for (name, fields) in &self.variables {
            let value = match self.is_shorthand {
                true => self.shorthand_variable(kind, object, name),
                false => variable(object, &whole, name, fields),
            };
            if let Some(value) = value {
                scope.add_variable_as_val(name, value);
            }
        }
        match cost::bounded(|| scope.resolve(&self.tree)) {
            None => Err(format!("it costs more than the limit of {}", cost::LIMIT)),
            Some(Ok(cel::Value::Bool(holds))) => Ok(holds),
            Some(Ok(_)) => Err("it gives neither true nor false".to_owned()),
            Some(Err(
                ExecutionError::NoSuchKey(name) | ExecutionError::UndeclaredReference(name),
            )) => Err(format!("there is no field {}", text::shorten(&name, 200))),
            Some(Err(error)) => Err(text::shorten(&error.to_string(), 200).into_owned()),
        }
    }

    fn shorthand_variable<'a>(
        &self,
        kind: &'a Kind,
        object: &'a Object,
        name: &str,
    ) -> Option<Borrowed<'a>> {
        let index: usize = name.strip_prefix('_')?.parse().ok()?;
        let mut values = kind.values_at(object, self.paths.get(index)?);
        if values.is_empty() {
            values.push(&Value::Null);
        }
        Some(library::list(values))
    }

    /// The fields of the status that it names.
    pub fn status_paths(&self) -> impl Iterator<Item = &FieldPath> {
        let paths = self.paths.iter();
        paths.filter(|path| path.below("status").or(path.below("conditions")).is_some())
    }

    /// Whether the answer depends on what a controller has written.
    pub fn reads_status(&self) -> bool {
        self.variables.contains_key("self") || self.status_paths().next().is_some()
    }
}

/// One variable, with only the fields that the expression names: most of a spec is never read.
fn variable<'a>(
    object: &'a Object,
    whole: &'a impl Deref<Target = Value>,
    name: &str,
    fields: &Fields,
) -> Option<Borrowed<'a>> {
    let is_read = |(name, _): &(&str, &Value)| fields.all || fields.named.contains(*name);
    let part = |value: &'a Value| match value {
        Value::Null => library::map([]),
        Value::Object(all) => {
            library::map(all.iter().map(|(name, it)| (&**name, it)).filter(is_read))
        }
        other => library::to_cel(other),
    };
    Some(match name {
        "metadata" => part(object.metadata()),
        "spec" => part(object.spec()),
        "status" => part(object.status()),
        "conditions" => {
            let conditions = json::items(&object.status()["conditions"]).iter();
            let by_type = conditions.filter_map(|c| Some((c["type"].as_str()?, c)));
            library::map(by_type.filter(is_read))
        }
        "self" => part(whole),
        _ => part(whole.get(name)?),
    })
}

impl PartialEq for Expression {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl TryFrom<String> for Expression {
    type Error = CompileError;

    fn try_from(text: String) -> Result<Self, CompileError> {
        Self::of_rule(&text)
    }
}
