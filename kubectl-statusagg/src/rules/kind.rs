//! Everything that the engine needs to know of one kind.

use std::collections::BTreeMap;

use super::{Operation, Role, Rule, Shape, builtin};
use crate::model::{GATEWAY_API, KindSchema, Resource, Schema, path::Step};

/// A kind as the hub serves it, with the rule in force for it.
#[derive(Debug)]
pub struct Kind {
    pub resource: Resource,
    pub schema: KindSchema,
    pub rule: Rule,
    /// `rule.fields`, as a tree below `status`.
    pub fields: FieldRules,
}

/// The operations for one field and all that is below it.
#[derive(Debug, Default)]
pub struct FieldRules {
    pub operation: Option<Operation>,
    pub fields: BTreeMap<String, FieldRules>,
    items: Option<Box<FieldRules>>,
}

/// The roles of the types in one list of conditions.
#[derive(Clone, Copy, Debug)]
pub struct Roles<'a> {
    declared: &'a BTreeMap<String, Role>,
    /// On the Gateway API's shapes only the summary types are required.
    only_declared_required: bool,
}

impl Kind {
    pub(super) fn new(resource: Resource, schema: KindSchema, rule: Rule) -> Self {
        let mut fields = FieldRules::default();
        for (path, operation) in &rule.fields {
            if let Some(steps) = path.below("status") {
                steps
                    .iter()
                    .fold(&mut fields, FieldRules::descend)
                    .operation = Some(operation.clone());
            }
        }
        Self {
            resource,
            schema,
            rule,
            fields,
        }
    }

    pub fn shape(&self) -> Shape {
        self.rule.shape.unwrap_or_default()
    }

    pub fn status_schema(&self) -> &Schema {
        self.schema.status.as_ref().unwrap_or(Schema::anything())
    }

    /// Whether this kind is among those selected when no type is given.
    pub fn is_default(&self) -> bool {
        let kind = &self.resource.kind;
        self.resource.has_status_subresource
            && (kind.group == GATEWAY_API
                || self.shape() == Shape::Policy
                || kind.is("gateway.envoyproxy.io", "Backend")
                || kind.is("operator.tigera.io", "Installation"))
    }

    /// The roles in `status.conditions`.
    pub fn top_roles(&self) -> Roles<'_> {
        static NONE: BTreeMap<String, Role> = BTreeMap::new();
        // On routes and policies the rule speaks of the entries.
        self.roles(if self.shape().entry_fields().is_some() {
            &NONE
        } else {
            &self.rule.conditions
        })
    }

    /// The roles in a parent's or an ancestor's conditions.
    pub fn entry_roles(&self) -> Roles<'_> {
        self.roles(&self.rule.conditions)
    }

    /// The roles in a listener's conditions.
    pub fn listener_roles(&self) -> Roles<'_> {
        self.roles(&self.rule.listener_conditions)
    }

    fn roles<'a>(&self, declared: &'a BTreeMap<String, Role>) -> Roles<'a> {
        Roles {
            declared,
            only_declared_required: self.shape() != Shape::Plain,
        }
    }
}

impl<'a> Roles<'a> {
    pub fn of(self, type_: &str) -> Option<Role> {
        self.declared
            .get(type_)
            .copied()
            .or_else(|| match builtin::common_role(type_) {
                Some(Role::Required) if self.only_declared_required => Some(Role::Optional),
                role => role,
            })
    }

    /// The types that are shown whether or not a member has them.
    pub fn always_shown(self) -> impl Iterator<Item = &'a str> {
        let required = self
            .declared
            .iter()
            .filter(|(_, role)| **role == Role::Required);
        required.map(|(type_, _)| type_.as_str())
    }
}

static NO_RULES: FieldRules = FieldRules {
    operation: None,
    fields: BTreeMap::new(),
    items: None,
};

impl FieldRules {
    pub fn field(&self, name: &str) -> &Self {
        self.fields.get(name).unwrap_or(&NO_RULES)
    }

    pub fn item(&self) -> &Self {
        self.items.as_deref().unwrap_or(&NO_RULES)
    }

    fn descend(&mut self, step: &Step) -> &mut Self {
        match step {
            Step::Field(name) => self.fields.entry(name.clone()).or_default(),
            Step::Items => self.items.get_or_insert_default(),
        }
    }
}
