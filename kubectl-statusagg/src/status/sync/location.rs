//! Where in an object a comparison is.

use std::fmt;

use serde_json::Value;

use crate::api::{FieldPath, Schema, path::Step};

/// A field or an item, with the way to it. The default is the object itself.
#[derive(Clone, Copy, Default)]
pub struct Location<'a> {
    pub parent: Option<&'a Location<'a>>,
    /// The field's name, or for an item its list's.
    pub name: &'a str,
    pub item: Option<Item<'a>>,
    /// A CRD's schema of the value here, if there is one.
    pub schema: Option<&'a Schema>,
    /// The desired state leaves this to a default.
    pub is_defaulted: bool,
    /// This is a map that has one owner as a whole.
    pub is_atomic: bool,
}

#[derive(Clone, Copy)]
pub struct Item<'a> {
    pub index: usize,
    /// As the copy has it.
    pub value: &'a Value,
    /// The fields that tell it from the others, if its index does not. With none, all of them do.
    pub keys: Option<&'a [String]>,
}

impl<'a> Location<'a> {
    /// This location, and each that it is in, up to a top-level field.
    pub fn ancestors(&'a self) -> impl Iterator<Item = &'a Self> {
        std::iter::successors(Some(self), |at| at.parent).filter(|at| at.parent.is_some())
    }

    pub fn is_in_metadata(&self) -> bool {
        (self.ancestors().last()).is_some_and(|top| top.name == "metadata")
    }

    pub fn is(&self, path: &FieldPath) -> bool {
        let mut ancestors = self.ancestors();
        let all = path.steps().iter().rev().all(|step| {
            ancestors.next().is_some_and(|at| match step {
                Step::Field(name) => at.item.is_none() && at.name == name,
                Step::Items => at.item.is_some(),
            })
        });
        all && ancestors.next().is_none()
    }
}

/// As a rule spells it, but for the indexes.
impl fmt::Display for Location<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(parent) = self.parent else {
            return Ok(());
        };
        let field = FieldPath::of_fields(&[self.name]).to_string();
        match self.item {
            Some(item) => write!(f, "{parent}[{}]", item.index),
            None if parent.parent.is_none() || field.starts_with('[') => {
                write!(f, "{parent}{field}")
            }
            None => write!(f, "{parent}.{field}"),
        }
    }
}
