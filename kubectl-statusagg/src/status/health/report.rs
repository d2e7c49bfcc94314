//! The lists of conditions in a status: where each is, who wrote it, and what it means.

use serde_json::Value;

use super::{HEALTHY_CONDITION, entries, freshness};
use crate::{
    api::{Condition, Object, Reference, json},
    rules::{Kind, Meaning, Roles, Shape},
    status::NotCurrent,
};

/// A part of a status that has its own list of conditions.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Top,
    /// A route's parent or a policy's ancestor.
    Entry(Reference),
    Listener(String),
}

impl Place {
    /// Those that an object's spec calls for, in its order.
    pub fn all_in(shape: Shape, object: &Object) -> Vec<Self> {
        let mut places = vec![Self::Top];
        match shape {
            Shape::Route => {
                places.extend(Reference::parents_of(object).into_iter().map(Self::Entry));
            }
            Shape::Gateway => {
                let listeners = json::items(&object.spec()["listeners"]).iter();
                places.extend(listeners.filter_map(Self::of_listener));
            }
            Shape::Plain | Shape::Policy => {}
        }
        places
    }

    /// The entries or listeners of an object's status that say what they are about, each with its
    /// list's name and its index there.
    pub fn items_of(
        shape: Shape,
        object: &Object,
    ) -> impl Iterator<Item = (Self, &'static str, usize, &Value)> {
        let (list, field) = shape.entry_fields().unwrap_or(("listeners", ""));
        let items = json::items(&object.status()[list]).iter().enumerate();
        items.filter_map(move |(index, item)| {
            let place = match shape {
                Shape::Plain => return None,
                Shape::Gateway => Self::of_listener(item)?,
                _ => Self::Entry(Reference::read(&item[field], object.namespace())?),
            };
            Some((place, list, index, item))
        })
    }

    fn of_listener(listener: &Value) -> Option<Self> {
        Some(Self::Listener(listener["name"].as_str()?.to_owned()))
    }

    pub fn roles<'a>(&self, kind: &'a Kind) -> Roles<'a> {
        match self {
            Self::Top => kind.top_roles(),
            Self::Entry(_) => kind.entry_roles(),
            Self::Listener(_) => kind.listener_roles(),
        }
    }
}

/// What one controller on one member says of one place.
#[derive(Clone, Debug, PartialEq)]
pub struct ControllerReport {
    pub place: Place,
    /// Empty outside entries.
    pub controller: String,
    /// If they are not current, these are kept to be shown and do not count.
    pub conditions: Vec<Condition>,
    /// What each of the conditions means for health.
    pub meanings: Vec<Meaning>,
    /// The indexes of the conditions, sorted by their types.
    by_type: Vec<usize>,
    pub not_current: Option<NotCurrent>,
}

impl ControllerReport {
    fn new(kind: &Kind, copy: &Object, place: Place, holder: &Value) -> Self {
        let mut conditions = Condition::all_in(holder);
        // Where a member is itself a hub, this is its verdict and not one more condition.
        conditions.retain(|condition| condition.type_ != HEALTHY_CONDITION);
        for condition in &mut conditions {
            if let Some(meant) = kind.rule.read_as.get(&condition.type_) {
                condition.type_.clone_from(&meant.type_);
                condition.reason.clone_from(&meant.reason);
                condition.status = meant.status;
            }
        }
        let (roles, generation) = (place.roles(kind), freshness::generation(kind, copy));
        if conditions.iter().any(|it| it.is_stale(generation)) && freshness::fails_now(kind, copy) {
            conditions.retain(|it| !it.is_stale(generation));
        }
        let is_stale = || freshness::stale_condition(roles, &conditions, generation).is_some();
        let not_current = match &conditions[..] {
            [] => None,
            all if all.iter().all(Condition::is_placeholder) => Some(NotCurrent::Placeholder),
            _ => is_stale().then_some(NotCurrent::Stale),
        };
        Self {
            place,
            controller: json::text(&holder["controllerName"]).to_owned(),
            not_current,
            conditions,
            meanings: Vec::new(),
            by_type: Vec::new(),
        }
    }

    /// The conditions that count.
    pub fn current(&self) -> &[Condition] {
        match self.not_current {
            None => &self.conditions,
            Some(_) => &[],
        }
    }

    /// The conditions that count, each with its meaning.
    pub fn said(&self) -> impl Iterator<Item = (&Condition, Meaning)> {
        self.current().iter().zip(self.meanings.iter().copied())
    }

    /// The same, of one type.
    pub fn said_of(&self, type_: &str) -> impl Iterator<Item = (&Condition, Meaning)> {
        let type_at = |at: &usize| self.conditions[*at].type_.as_str();
        let sorted = &self.by_type[..self.current().len()];
        let rest = &sorted[sorted.partition_point(|at| type_at(at) < type_)..];
        let of_type = rest[..rest.partition_point(|at| type_at(at) == type_)].iter();
        of_type.map(|at| (&self.conditions[*at], self.meanings[*at]))
    }

    pub fn is_entry(&self) -> bool {
        matches!(self.place, Place::Entry(_))
    }

    pub fn is_placeholder(&self) -> bool {
        self.not_current == Some(NotCurrent::Placeholder)
    }
}

/// The parts of a copy's status that count as reports on the spec of `spec`.
pub fn reports(kind: &Kind, spec: &Object, copy: &Object) -> Vec<ControllerReport> {
    let mut reports = vec![ControllerReport::new(kind, copy, Place::Top, copy.status())];
    for (mut place, .., item) in Place::items_of(kind.shape(), copy) {
        // A copy that is matched by owner or label may be in another namespace.
        if let Place::Entry(reference) = &mut place
            && reference.key.namespace == copy.namespace()
        {
            spec.namespace().clone_into(&mut reference.key.namespace);
        }
        reports.push(ControllerReport::new(kind, copy, place, item));
    }
    entries::settle(kind, spec, &mut reports);
    for report in &mut reports {
        let conditions = &report.conditions;
        report.meanings = report.place.roles(kind).meanings(conditions);
        report.by_type = Vec::from_iter(0..conditions.len());
        report.by_type.sort_by_key(|at| &conditions[*at].type_);
    }
    reports
}
