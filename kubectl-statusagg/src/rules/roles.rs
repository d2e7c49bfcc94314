//! What the conditions in one list mean: by the rule, or else by convention.

use std::collections::BTreeMap;

use super::{Meaning, Role, Verdict, conventions};
use crate::api::{Condition, Truth};

/// The roles of the types in one list of conditions.
#[derive(Clone, Copy, Debug)]
pub struct Roles<'a> {
    pub(super) declared: &'a BTreeMap<String, Role>,
    /// On the Gateway API's shapes only the summary types are required.
    pub(super) is_gateway_api: bool,
    pub(super) by_convention: bool,
}

impl<'a> Roles<'a> {
    /// The role by which a type is merged.
    pub fn of(self, type_: &str) -> Option<Role> {
        let by_words = || conventions::conditions::role(type_).filter(|_| self.by_convention);
        let role = self.named(type_).or_else(by_words);
        role.filter(|role| *role != Role::Info)
    }

    /// The role of a type that the rule or the vocabulary names as a whole.
    pub fn named(self, type_: &str) -> Option<Role> {
        let common = || match conventions::common_role(type_)? {
            Role::Required if self.is_gateway_api => Some(Role::Optional),
            Role::Goal if self.is_gateway_api => None,
            role => Some(role),
        };
        self.declared.get(type_).copied().or_else(common)
    }

    pub fn is_declared(self, type_: &str) -> bool {
        self.declared.contains_key(type_)
    }

    /// The types that are shown whether or not a member has them.
    pub fn always_shown(self) -> impl Iterator<Item = &'a str> {
        let types = self.declared.iter();
        types.filter_map(|(type_, role)| (*role == Role::Required).then_some(type_.as_str()))
    }

    /// What `condition` means for health, as one of the list `all`.
    pub fn meaning(self, condition: &Condition, all: &[Condition]) -> Meaning {
        let named = self.named(&condition.type_);
        // The Gateway API defines what its own types mean, whatever the reason.
        let is_defined =
            self.is_declared(&condition.type_) || (self.is_gateway_api && named.is_some());
        if self.by_convention && !is_defined {
            return conventions::conditions::meaning(condition, all);
        }
        match (named, condition.status) {
            (Some(Role::Required | Role::Goal), Truth::True) => Meaning::Evidence,
            (Some(Role::Required | Role::Optional), Truth::False)
            | (Some(Role::Fault), Truth::True) => Meaning::Failure,
            (Some(Role::Required | Role::Goal), _) | (Some(Role::Progress), Truth::True) => {
                Meaning::Doubt
            }
            (Some(Role::Optional), Truth::Unknown) if self.by_convention => Meaning::Doubt,
            _ => Meaning::Neutral,
        }
    }

    /// The meaning of each condition of a list.
    pub fn meanings(self, all: &[Condition]) -> Vec<Meaning> {
        // No other type bears on the meaning of the rest.
        let is_ready = |it: &&Condition| it.type_ == "Ready" && self.by_convention;
        let ready = Vec::from_iter(all.iter().filter(is_ready).cloned());
        all.iter().map(|it| self.meaning(it, &ready)).collect()
    }

    /// The worst that a list says of health.
    pub fn verdict(self, all: &[Condition]) -> Verdict {
        let worst = self.meanings(all).into_iter().max();
        worst.map_or(Verdict::Healthy, Meaning::verdict)
    }
}
