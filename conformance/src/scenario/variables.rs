//! `${name}` in scenarios and their files.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use crate::input::MAX_BYTES;
use crate::suggest;

/// Takes the place of a variable whose value is not known yet.
pub(super) const UNSET: &str = "statusagg-unset";

/// Values by name.
pub type Variables = BTreeMap<String, String>;

/// A text whose variables cannot be filled in.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct Error {
    pub line: usize,
    pub message: String,
}

/// Whether `name` can name a variable.
pub fn is_name(name: &str) -> bool {
    !name.is_empty()
        && name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))
}

/// Replaces each `${name}` with its value. `$${` gives `${`, and comment lines stay as they are.
pub fn substitute(text: &str, variables: &Variables) -> Result<String, Error> {
    substitute_with(text, |name| {
        variables.get(name).map(String::as_str).ok_or_else(|| {
            let unknown = suggest::unknown("variable", name, variables.keys().map(String::as_str));
            format!("{unknown} Or give it with --set {name}=VALUE, or write $${{{name}}} for the text itself")
        })
    })
}

/// The names of the variables that `text` uses, up to its first fault.
pub(super) fn names_in(text: &str) -> BTreeSet<String> {
    let names = RefCell::new(BTreeSet::new());
    let _ = substitute_with(text, |name| {
        names.borrow_mut().insert(name.to_owned());
        Ok("")
    });
    names.into_inner()
}

pub(super) fn substitute_with<'a>(
    text: &str,
    value_of: impl Fn(&str) -> Result<&'a str, String>,
) -> Result<String, Error> {
    let mut result = String::with_capacity(text.len());
    for (index, line) in text.split_inclusive('\n').enumerate() {
        if line.trim_start().starts_with('#') {
            result.push_str(line);
        } else {
            substitute_line(line, &value_of, &mut result).map_err(|message| Error {
                line: index + 1,
                message,
            })?;
        }
    }
    Ok(result)
}

fn substitute_line<'a>(
    mut line: &str,
    value_of: &impl Fn(&str) -> Result<&'a str, String>,
    result: &mut String,
) -> Result<(), String> {
    while let Some((before, after)) = line.split_once("${") {
        result.push_str(before);
        line = if before.ends_with('$') {
            result.push('{');
            after
        } else {
            let (name, rest) = after
                .split_once('}')
                .filter(|(name, _)| is_name(name))
                .ok_or(
                    "`${` starts a variable, as in ${namespace}; write $${ for the text itself",
                )?;
            result.push_str(value_of(name)?);
            rest
        };
        if result.len() > MAX_BYTES {
            return Err(format!(
                "its variables expand to more than {} MiB",
                MAX_BYTES >> 20
            ));
        }
    }
    result.push_str(line);
    Ok(())
}
