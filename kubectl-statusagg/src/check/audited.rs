//! The object under audit, with its status split into the parts that hold conditions.

use serde_json::Value;

use super::{Related, Rule};
use crate::{
    api::{Condition, Object, Reference, Truth, json},
    rules::{Kind, Shape},
    status::Place,
};

/// One object, and what the rules may consult.
pub struct Audited<'a> {
    pub kind: &'a Kind,
    pub object: &'a Object,
    pub related: &'a Related,
    pub parts: Vec<Part<'a>>,
}

/// The status itself, an entry or a listener.
pub struct Part<'a> {
    pub place: Place,
    pub path: String,
    pub json: &'a Value,
    pub conditions: Vec<Condition>,
    /// The merge wrote it, so it speaks for many controllers and for other clusters' objects.
    pub is_ours: bool,
    /// All that it dates is about another spec of its object.
    is_stale: bool,
}

impl<'a> Audited<'a> {
    /// `rule`, on the kinds that the Gateway API's rules cover.
    pub fn if_gateway_api(&self, rule: &'static Rule) -> Option<&'static Rule> {
        (self.kind.shape() != Shape::Plain).then_some(rule)
    }

    /// The route's parents or the policy's ancestors.
    pub fn entries(&self) -> impl Iterator<Item = (&Reference, &Part<'a>)> {
        let parts = self.parts.iter();
        parts.filter_map(|part| Some((part.reference()?, part)))
    }

    /// Why an entry should be gone, if it should.
    pub fn obsolete(&self, part: &Part<'_>) -> Option<String> {
        let reference = part.reference()?;
        let is_policy = self.kind.shape() == Shape::Policy;
        if !is_policy && !parents_of(self.object, &self.parts).contains(reference) {
            return Some(format!("{reference} is not in spec.parentRefs"));
        }
        let mut real = self.entries().filter(|(_, other)| !other.is_placeholder());
        if part.is_placeholder() {
            real.any(|(other, _)| other == reference || (is_policy && other.same_object(reference)))
                .then(|| format!("a controller has reported on {reference}, and its placeholder is still there"))
        } else {
            let has_moved_on = |it: &Part<'_>| it.controller() == part.controller() && !it.is_stale;
            (is_policy && part.is_stale && real.any(|(_, other)| has_moved_on(other)))
                .then(|| format!("its controller no longer updates the entry for {reference}"))
        }
    }
}

/// A route's parents. Default Gateways take a route that does not name them, and show only in `parts`.
pub fn parents_of(route: &Object, parts: &[Part<'_>]) -> Vec<Reference> {
    let mut parents = Reference::parents_of(route);
    if Reference::uses_default_gateways(route) {
        parents.extend(parts.iter().filter_map(Part::reference).cloned());
    }
    parents
}

/// Whether the schema leaves no room for another parent or ancestor.
pub fn is_full(kind: &Kind, object: &Object) -> bool {
    kind.shape().entry_fields().is_some_and(|(list, _)| {
        let cap = kind.status_schema().field_or_any(list).max_items;
        cap.is_some_and(|cap| json::items(&object.status()[list]).len() >= cap)
    })
}

impl<'a> Part<'a> {
    /// The top level comes first. An item that does not say what it is about is left to GW-1.
    pub fn all_of(shape: Shape, object: &'a Object, our_name: &str) -> Vec<Self> {
        let part = |place, path, json: &'a Value| {
            let conditions = Condition::all_in(json);
            let is_ours =
                json["controllerName"] == our_name || conditions.iter().any(Condition::is_merged);
            let dated = || (conditions.iter()).filter(|it| it.observed_generation.is_some());
            let is_stale =
                dated().count() > 0 && dated().all(|it| it.is_stale(object.generation()));
            Self {
                place,
                path,
                json,
                conditions,
                is_ours,
                is_stale,
            }
        };
        let mut parts = vec![part(Place::Top, "status".to_owned(), object.status())];
        for (place, list, index, item) in Place::items_of(shape, object) {
            parts.push(part(place, format!("status.{list}[{index}]"), item));
        }
        parts
    }

    /// Whether a controller on this cluster wrote it, about the present spec.
    pub fn is_first_hand(&self) -> bool {
        !self.is_ours && !self.is_placeholder() && !self.is_stale
    }

    /// Whether a controller on this cluster has accepted the present spec there.
    pub fn is_accepted(&self) -> bool {
        self.is_first_hand() && self.says("Accepted", Truth::True)
    }

    pub fn reference(&self) -> Option<&Reference> {
        match &self.place {
            Place::Entry(reference) => Some(reference),
            _ => None,
        }
    }

    pub fn controller(&self) -> &'a str {
        json::text(&self.json["controllerName"])
    }

    pub fn condition(&self, type_: &str) -> Option<&Condition> {
        self.conditions.iter().find(|it| it.type_ == type_)
    }

    pub fn says(&self, type_: &str, status: Truth) -> bool {
        self.condition(type_).is_some_and(|it| it.status == status)
    }

    pub fn conditions_path(&self) -> String {
        format!("{}.conditions", self.path)
    }

    /// The path of the first condition of a type.
    pub fn path_of(&self, type_: &str) -> String {
        let mut items = json::items(&self.json["conditions"]).iter();
        match items.position(|item| item["type"] == type_) {
            Some(index) => format!("{}.conditions[{index}]", self.path),
            None => self.conditions_path(),
        }
    }

    /// ` for Gateway shop/public`, to follow a condition's name.
    pub fn about(&self) -> String {
        about(&self.place)
    }

    pub fn is_placeholder(&self) -> bool {
        !self.conditions.is_empty() && self.conditions.iter().all(Condition::is_placeholder)
    }
}

/// ` for listener http`, or nothing for the top level.
pub fn about(place: &Place) -> String {
    match place {
        Place::Top => String::new(),
        Place::Entry(reference) => format!(" for {reference}"),
        Place::Listener(name) => format!(" for listener {name}"),
    }
}
