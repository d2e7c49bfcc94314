//! The form of each variable's value, which needs no CRD to check.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;

use crate::matcher::Readiness;
use crate::matcher::history::FieldPair;
use crate::scenario::{Binding, CR, Template};
use crate::{api, input};

/// A variable, and what is wrong with its value.
pub type Mistake<'a> = (&'a str, String);

/// Checks the form of the values that built-in scenarios take, which are pasted into their YAML.
pub fn check<'a>(templates: &[&Template], binding: &'a Binding) -> Result<(), Mistake<'a>> {
    let built_in = templates.iter().filter(|it| it.title.is_built_in());
    let taken: BTreeSet<_> = built_in.flat_map(|it| it.variables()).collect();
    for (name, value) in binding.set.iter().filter(|(name, _)| taken.contains(*name)) {
        let expect = |holds: bool, what| match holds {
            true => Ok(()),
            false => Err(format!("`{value}` is not {what}")),
        };
        let checked = match name.as_str() {
            CR => expect(Path::new(value).is_file(), "a file"),
            "edit" => expect(
                patch(value).is_some(),
                r#"a merge patch, such as {"spec": {"size": 2}}"#,
            ),
            "ready" | "reflects" | "dependency" if value.contains(['"', '\\']) => {
                Err(format!("write `{value}` without quotes and backslashes"))
            }
            "ready" => value.parse::<Readiness>().map(drop),
            "reflects" => FieldPair::try_from(value.clone()).map(drop),
            "dependency" => api::split_reference(value)
                .map(drop)
                .map_err(|it| it.to_string()),
            "observedGeneration" => expect(value == "required", "the word `required`"),
            "settle" => expect(
                humantime::parse_duration(value).is_ok(),
                "a length of time, such as 10s",
            ),
            port if port.to_lowercase().ends_with("port") => {
                expect(value.parse::<std::num::NonZeroU16>().is_ok(), "a port")
            }
            _ => Ok(()),
        };
        checked.map_err(|problem| (name.as_str(), problem))?;
    }
    Ok(())
}

pub fn patch(text: &str) -> Option<Value> {
    let [patch] = <[Value; 1]>::try_from(input::documents(text).ok()?).ok()?;
    patch.is_object().then_some(patch)
}
