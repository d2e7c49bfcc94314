//! Parts of the user's rules that are valid, and still do nothing because of a mistake.

use super::{Kind, Operation, Rules};
use crate::model::{FieldPath, GroupKind, Schema, path::Step, text};

impl Rules {
    /// A warning for each, given the kinds that were selected. One file may hold the rules of many
    /// fleets, so a rule for another kind is a mistake only if it nearly names one that has no rule.
    pub fn lint(&self, selected: &[&Kind], is_served: impl Fn(&GroupKind) -> bool) -> Vec<String> {
        let mut warnings = Vec::new();
        for kind in selected {
            let name = &kind.resource.kind;
            match self.added.get(name) {
                Some(rule) => {
                    warnings.extend(rule.fields.iter().filter_map(|(path, operation)| {
                        let why = field_warning(kind.schema.status.as_ref()?, path, operation)?;
                        Some(format!(
                            "the rule for {name} does nothing for {path}: {why}"
                        ))
                    }))
                }
                None => {
                    let is_meant = |target: &&GroupKind| {
                        !target.group.contains('*')
                            && !target.kind.contains('*')
                            && !is_served(target)
                            && text::is_near(&target.kind, &name.kind)
                    };
                    warnings.extend(self.added.keys().filter(is_meant).map(|target| {
                        format!("the rule for {target} is not used; did you mean {name}?")
                    }));
                }
            }
        }
        warnings
    }
}

fn field_warning(status: &Schema, path: &FieldPath, operation: &Operation) -> Option<String> {
    let mut schema = status;
    for step in path.below("status")? {
        schema = match step {
            Step::Field(name) => match schema.field(name) {
                Some(field) => field,
                None => {
                    let hint = text::did_you_mean(name, schema.properties.keys());
                    return Some(format!("the schema has no {name:?}{hint}"));
                }
            },
            _ => schema.item(),
        };
    }
    let type_ = schema.type_.as_deref()?;
    (operation.adds_up() && !["integer", "number"].contains(&type_))
        .then(|| format!("a {type_} cannot be added up"))
}
