//! The `when` of a health check: an expression in CEL, or in the shorthand that is translated to it.

mod cost;
mod library;
mod program;
mod shorthand;
#[cfg(test)]
mod tests;

use std::{fmt, sync::Arc};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::program::{Fields, Program};
pub use self::shorthand::path;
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
#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Expression(Arc<Compiled>);

struct Compiled {
    text: String,
    program: Program,
    /// For the shorthand: the variable `_N` is the list of the values at the Nth path.
    paths: Vec<FieldPath>,
}

/// Why an expression does not compile.
#[derive(Debug, PartialEq)]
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
        let mut lines = source.lines().take(line.max(1));
        let before = lines.by_ref().filter(|line| !line.trim().is_empty());
        before.last().unwrap_or_default()
    }
}

impl fmt::Display for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((line, column)) = self.position {
            write!(f, "at {line}:{column} of the expression: ")?;
        }
        f.write_str(&text::printable(&self.problem))
    }
}

impl std::error::Error for CompileError {}

impl Expression {
    /// Compiles a rule's `when`. Text that is valid as shorthand keeps the meaning that it has there.
    pub fn of_rule(text: &str) -> Result<Self, CompileError> {
        if let Some((source, paths)) = shorthand::translate(text) {
            return Ok(Self::new(text, Program::compile(&source, None)?, paths));
        }
        match Program::compile(text, Some(&VARIABLES)) {
            Ok(program) => Ok(Self::new(text, program, Vec::new())),
            Err(mut error) => {
                let mut words = text.split_whitespace();
                if words.any(|word| ["and", "or", "not"].contains(&word)) {
                    error.problem += "; CEL writes and, or and not as &&, || and !";
                }
                Err(error)
            }
        }
    }

    /// Compiles one of Flux's, where every top-level field of the object is a variable.
    pub fn of_flux(text: &str) -> Result<Self, CompileError> {
        Ok(Self::new(text, Program::compile(text, None)?, Vec::new()))
    }

    fn new(text: &str, program: Program, paths: Vec<FieldPath>) -> Self {
        Self(Arc::new(Compiled {
            text: text.trim().to_owned(),
            program,
            paths,
        }))
    }

    /// The expression as it was written, on one line.
    pub fn quoted(&self) -> String {
        self.0.text.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// Whether it is true of an object.
    ///
    /// # Errors
    /// With the cause, if the evaluation fails, costs too much or gives no boolean.
    pub fn holds(&self, kind: &Kind, object: &Object) -> Result<bool, String> {
        let Compiled { program, paths, .. } = &*self.0;
        if paths.is_empty() {
            return program.holds(|name, fields| variable(object, name, fields));
        }
        program.holds(|name, _| {
            let path = paths.get(name.strip_prefix('_')?.parse::<usize>().ok()?)?;
            let mut values = kind.values_at(object, path);
            if values.is_empty() {
                values.push(&Value::Null);
            }
            Some(Vec::from_iter(values.into_iter().map(library::to_cel)).into())
        })
    }

    /// The fields that it names. CEL's are followed up to the first index or loop.
    pub fn paths(&self) -> &[FieldPath] {
        match self.is_shorthand() {
            true => &self.0.paths,
            false => &self.0.program.paths,
        }
    }

    /// The fields that it tests with `has`.
    pub fn tested(&self) -> &[FieldPath] {
        &self.0.program.tested
    }

    pub fn is_shorthand(&self) -> bool {
        !self.0.paths.is_empty()
    }

    /// Whether it asks if a field is there, so that an absent one is an answer too.
    pub fn tests_presence(&self) -> bool {
        !self.tested().is_empty() || self.0.program.calls_is_set
    }

    /// The fields of the status that it names.
    pub fn status_paths(&self) -> impl Iterator<Item = &FieldPath> {
        let paths = self.paths().iter();
        paths.filter(|path| path.below("status").or(path.below("conditions")).is_some())
    }

    /// Whether the answer depends on what a controller has written.
    pub fn reads_status(&self) -> bool {
        self.0.program.reads("self") || self.status_paths().next().is_some()
    }
}

/// One variable, with only the fields that the expression names: most of a spec is never read.
fn variable(object: &Object, name: &str, fields: &Fields) -> Option<cel::Value> {
    let part = |value: &Value| match value {
        Value::Null => library::map([]),
        Value::Object(all) => {
            let named = all.iter().map(|(name, value)| (name.as_str(), value));
            library::map(named.filter(|(name, _)| fields.includes(name)))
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
            library::map(by_type.filter(|(type_, _)| fields.includes(type_)))
        }
        "self" => part(&object.to_json()),
        _ => part(object.to_json().get(name)?),
    })
}

impl PartialEq for Expression {
    fn eq(&self, other: &Self) -> bool {
        self.0.text == other.0.text
    }
}

impl fmt::Debug for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.text.fmt(f)
    }
}

impl TryFrom<String> for Expression {
    type Error = CompileError;

    fn try_from(text: String) -> Result<Self, CompileError> {
        Self::of_rule(&text)
    }
}

impl From<Expression> for String {
    fn from(expression: Expression) -> Self {
        expression.0.text.clone()
    }
}
