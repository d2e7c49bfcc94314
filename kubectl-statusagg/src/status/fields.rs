//! Which fields of a status the field rules apply to.

use serde_json::{Map, Value};

use super::fit;
use crate::rules::{Kind, Shape};

/// The fields of a copy's status that the field rules apply to, as the hub's schema would store them.
pub(super) fn fields_of(kind: &Kind, status: &Value) -> Value {
    let merged_apart = merged_apart(kind);
    let fields = status.as_object().into_iter().flatten();
    let fields =
        fields.filter(|(name, _)| *name == "listeners" || !merged_apart.contains(&name.as_str()));
    let fitted = fields.filter_map(|(name, value)| {
        let schema = kind.status_schema().field(name)?;
        Some((name.clone(), fit::fit(schema, value)?))
    });
    fitted.collect::<Map<_, _>>().into()
}

/// The top-level fields that the field rules do not apply to.
pub(super) fn merged_apart(kind: &Kind) -> Vec<&'static str> {
    let mut names = vec!["observedGeneration"];
    names.extend(kind.status_schema().conditions().map(|_| "conditions"));
    names.extend(kind.shape().entry_fields().map(|(list, _)| list));
    names.extend((kind.shape() == Shape::Gateway).then_some("listeners"));
    names
}
