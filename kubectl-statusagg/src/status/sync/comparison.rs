//! Where a copy first differs from the desired state, given what clusters do to a manifest.

use std::{borrow::Cow, cell::OnceCell, collections::BTreeSet};

use itertools::Itertools;
use k8s_openapi::jiff::SignedDuration;
use serde_json::{Value, json};

use super::{
    Desired, Difference,
    authors::Authors,
    derived,
    difference::Values,
    location::{Item, Location},
};
use crate::{
    api::{Object, Quantity, Schema, json},
    rules::{
        Kind,
        defaults::{self, Defaults, Trait},
    },
};

/// One copy against its desired state. Each method takes the desired value first.
pub struct Comparison<'a> {
    kind: &'a Kind,
    source: &'static str,
    desired: &'a Object,
    copy: &'a Object,
    /// The desired state has been on a server, and has what that cluster allocated.
    is_stored: bool,
    defaults: Defaults,
    /// Only read when the copy has a field too many or too few.
    authors: OnceCell<Option<Authors>>,
}

impl<'a> Comparison<'a> {
    pub fn new(kind: &'a Kind, desired: &'a Desired, copy: &'a Object) -> Option<Self> {
        let object = desired.object()?;
        Some(Self {
            kind,
            source: desired.source(),
            desired: object,
            copy,
            is_stored: matches!(desired, Desired::Hub(_)) || object.metadata()["uid"].is_string(),
            defaults: Defaults::of(&kind.resource.kind),
            authors: OnceCell::new(),
        })
    }

    /// The spec goes before the metadata, as a new image says more than the label that came with it.
    pub fn first_difference(&self, wanted: &Value, found: &Value) -> Option<Difference> {
        let top = Location::default();
        let rest = names(wanted, found).filter(|it| *it != "metadata");
        (rest.chain(["metadata"])).find_map(|name| self.field(&top, name, wanted, found))
    }

    fn authors(&self) -> Option<&Authors> {
        let read = || Authors::of(self.copy, self.desired);
        self.authors.get_or_init(read).as_ref()
    }

    fn child<'v>(&'v self, parent: &'v Location<'v>, name: &'v str) -> Location<'v> {
        let schema = match (parent.parent, name) {
            _ if self.defaults.is_built_in => None,
            (None, "spec") => self.kind.schema.spec.as_ref(),
            (None, _) => self.kind.schema.others.get(name).map(Box::as_ref),
            _ => parent.schema.and_then(|schema| schema.field(name)),
        };
        Location {
            parent: Some(parent),
            name,
            item: None,
            schema,
            is_defaulted: parent.is_defaulted,
            is_atomic: schema.is_some_and(Schema::is_atomic_map)
                || self.defaults.is(name, Trait::Atomic),
        }
    }

    fn field(
        &self,
        parent: &Location<'_>,
        name: &str,
        ours: &Value,
        theirs: &Value,
    ) -> Option<Difference> {
        let (wanted, found) = (&ours[name], &theirs[name]);
        if wanted == found {
            return None;
        }
        let at = &mut self.child(parent, name);
        // A server stores a null entry as an empty one.
        let is_empty_entry =
            self.is_entry(at) && ours.get(name).is_some() && wanted.is_null() && found == "";
        if is_empty_entry || self.is_clusters_own(at, wanted, found) {
            return None;
        }
        let (is_unwanted, is_absent) = (self.is_unset(at, wanted), self.is_unset(at, found));
        // A controller that turns `false` into `true` has changed what was asked for.
        at.is_defaulted |= is_unwanted && *wanted != false;
        match (is_unwanted, is_absent) {
            (true, true) => None,
            (false, false) => self.value(at, wanted, found),
            (true, false) => {
                let default = self.default(at, ours).or_else(|| hollow(found));
                self.value(at, default.as_deref().unwrap_or(wanted), found)
            }
            (false, true) if self.was_dropped(at, wanted) => None,
            (false, true) => {
                let default = self.default(at, theirs).or_else(|| hollow(wanted));
                self.value(at, wanted, default.as_deref().unwrap_or(found))
            }
        }
    }

    fn value(&self, at: &Location<'_>, wanted: &Value, found: &Value) -> Option<Difference> {
        match (wanted, found) {
            _ if wanted == found => None,
            (Value::Object(_), Value::Object(_)) => {
                names(wanted, found).find_map(|name| self.field(at, name, wanted, found))
            }
            (Value::Array(ours), Value::Array(theirs)) => self.list(at, ours, theirs),
            _ if self.is_same_scalar(at, wanted, found) => None,
            _ => self.difference(at, wanted, found),
        }
    }

    /// Pairs the items by their keys if they have any, and else by their places.
    fn list(&self, at: &Location<'_>, wanted: &[Value], found: &[Value]) -> Option<Difference> {
        let keys = (at.schema.and_then(|it| it.list_keys())).or(self.defaults.keys(at.name));
        let item = |index, value| Location {
            parent: Some(at),
            item: Some(Item { index, value, keys }),
            schema: at.schema.map(|it| it.item()),
            is_atomic: at.schema.is_some_and(|it| it.item().is_atomic_map()),
            ..*at
        };
        let is_pair = |index: usize, other: usize| {
            let (ours, theirs, at) = (&wanted[index], &found[other], item(other, &found[other]));
            let agrees = |key: &String| {
                let at = self.child(&at, key);
                let [ours, theirs] =
                    [ours, theirs].map(|holder| match self.is_unset(&at, &holder[key]) {
                        true => self.default(&at, holder).unwrap_or_default(),
                        false => Cow::Borrowed(&holder[key]),
                    });
                self.is_same_scalar(&at, &ours, &theirs)
            };
            match keys {
                None => index == other,
                Some([]) => self.value(&at, ours, theirs).is_none(),
                Some(keys) => keys.iter().all(agrees),
            }
        };
        let mut unpaired: BTreeSet<usize> = (0..found.len()).collect();
        let mut pairs = Vec::from_iter((0..wanted.len()).map(|index| {
            let other = unpaired.iter().copied().find(|it| is_pair(index, *it))?;
            unpaired.take(&other)
        }));
        // An item whose key was changed is most likely the one in its place.
        for (index, pair) in pairs.iter_mut().enumerate() {
            *pair = pair.or_else(|| unpaired.take(&index));
        }
        // Init containers run in order, and a variable can refer only to those before it.
        let refers = |it: &Value| json::text(&it["value"]).contains("$(");
        let is_ordered =
            at.name == "initContainers" || (at.name == "env" && wanted.iter().any(refers));
        for (index, pair) in pairs.iter().enumerate() {
            let theirs = pair.map_or(&Value::Null, |other| &found[other]);
            let difference = match is_ordered && !pairs[..=index].is_sorted() {
                true => self.difference(&item(index, theirs), &wanted[index], theirs),
                false => self.value(&item(index, theirs), &wanted[index], theirs),
            };
            if difference.is_some() {
                return difference;
            }
        }
        unpaired.into_iter().find_map(|index| {
            let mut at = item(index, &found[index]);
            at.is_defaulted = true;
            self.difference(&at, &Value::Null, &found[index])
        })
    }

    /// Whether this is one of the user's own keys, such as a label, and not a field of a type.
    fn is_entry(&self, at: &Location<'_>) -> bool {
        let holder = at.parent.filter(|holder| holder.item.is_none());
        holder.is_some_and(|holder| self.defaults.is(holder.name, Trait::Map))
    }

    fn is_within(&self, at: &Location<'_>, wanted: Trait) -> bool {
        at.ancestors()
            .any(|it| self.defaults.is(it.name, wanted) && !self.is_entry(it))
    }

    fn is_clusters_own(&self, at: &Location<'_>, wanted: &Value, found: &Value) -> bool {
        if self.is_entry(at) {
            // Argo CD may track what it delivers by this label, and then overwrites it.
            let is_argos = || match self.authors() {
                Some(authors) => authors.includes(|name| name.starts_with("argocd")),
                None => wanted.is_null(),
            };
            return at.is_in_metadata()
                && (defaults::is_bookkeeping(at.name)
                    || (at.name == "app.kubernetes.io/instance" && is_argos()));
        }
        let is = |wanted| self.defaults.is(at.name, wanted);
        // A headless Service's address is asked for, and not allocated.
        let is_allocated = is(Trait::Allocated) && wanted != "None" && found != "None";
        is(Trait::Ignored)
            || (is_allocated && self.is_stored)
            || ((is_allocated || is(Trait::Admitted))
                && self.is_unset(at, wanted)
                && self.authors().is_none())
    }

    /// Whether a server takes a value for no value.
    fn is_unset(&self, at: &Location<'_>, value: &Value) -> bool {
        let is = |wanted| self.defaults.is(at.name, wanted);
        match value {
            Value::Null => true,
            _ if self.is_entry(at) || self.is_within(at, Trait::Kept) => false,
            Value::Object(fields) => fields.is_empty() && is(Trait::Map),
            _ if !self.defaults.is_built_in || !json::is_zero(value) => false,
            Value::String(_) | Value::Array(_) => true,
            Value::Bool(_) | Value::Number(_) => is(Trait::Omitted),
        }
    }

    fn was_dropped(&self, at: &Location<'_>, zero: &Value) -> bool {
        let is_zero = json::is_blank(zero) || (!zero.is_object() && json::is_zero(zero));
        let may_be_dropped = is_zero && !self.is_entry(at) && !self.is_within(at, Trait::Kept);
        let authors = may_be_dropped.then(|| self.authors()).flatten();
        authors.is_some_and(|it| {
            it.was_dropped_on_arrival(at)
                || (!self.defaults.is_built_in && it.was_dropped_later(at, zero))
        })
    }

    fn default<'v>(&'v self, at: &Location<'v>, holder: &'v Value) -> Option<Cow<'v, Value>> {
        let (parent, name) = (at.parent.map_or("", |it| it.name), at.name);
        let mut of_rule = self.kind.rule.spec_defaults.iter().flatten();
        let declared = (at.schema.and_then(|schema| schema.default.as_ref()))
            .or_else(|| of_rule.find_map(|(path, value)| at.is(path).then_some(value)));
        if declared.is_some() || self.is_entry(at) {
            return declared.map(Cow::Borrowed);
        }
        let kind = Some(&self.kind.resource.kind.kind).filter(|_| self.defaults.is_built_in);
        if let Some(value) = kind.and_then(|kind| derived::default(kind, parent, name, holder)) {
            return Some(Cow::Owned(value));
        }
        let Some(fixed) = self.defaults.value(parent, name) else {
            let is_map = name == "metadata" || self.defaults.is(name, Trait::Map);
            return is_map.then(|| Cow::Owned(json!({})));
        };
        let sibling = json::text(fixed).strip_prefix('=');
        Some(Cow::Borrowed(sibling.map_or(fixed, |name| &holder[name])))
    }

    /// Whether a field is the user's own text, of which a server changes no letter.
    fn is_text(&self, at: &Location<'_>) -> bool {
        let is_pods = |it: &Location<'_>| ["env", "command", "args"].contains(&it.name);
        (self.is_entry(at) || at.ancestors().any(is_pods)) && !self.is_quantity(at)
    }

    fn is_quantity(&self, at: &Location<'_>) -> bool {
        match at.schema {
            Some(schema) if schema.is_int_or_string => true,
            Some(schema) if schema.type_.is_some() => false,
            _ => self.is_within(at, Trait::Quantity),
        }
    }

    fn is_same_scalar(&self, at: &Location<'_>, wanted: &Value, found: &Value) -> bool {
        let is_spelt = |number: &Value, text: &Value| {
            number.as_number().is_some_and(|it| *text == it.to_string())
        };
        let duration = |value: &Value| value.as_str()?.parse::<SignedDuration>().ok();
        let is_controllers_default = || {
            (wanted == "" || wanted == 0)
                && !self.is_within(at, Trait::Kept)
                && self.authors().is_some_and(|it| it.is_a_controllers(at))
        };
        json::order(wanted, found).is_eq()
            || is_spelt(wanted, found)
            || is_spelt(found, wanted)
            || (self.is_quantity(at) && Quantity::same(wanted, found))
            || (!self.defaults.is_built_in
                && !self.is_text(at)
                && (duration(wanted).is_some_and(|it| Some(it) == duration(found))
                    || is_controllers_default()))
    }

    /// With no record, anything may be left over from an earlier manifest.
    fn is_asked_for(&self, at: &Location<'_>) -> bool {
        let is_allowed = self.kind.rule.allow_extra_spec == Some(true) && !at.is_in_metadata();
        let is_incidental = at.is_in_metadata()
            || self.is_within(at, Trait::Admitted)
            || self.is_within(at, Trait::Allocated);
        let may_have_asked = |it: &Authors| it.asked_for(at) || !(it.has_applier || is_incidental);
        !is_allowed && self.authors().is_none_or(may_have_asked)
    }

    fn difference(&self, at: &Location<'_>, wanted: &Value, found: &Value) -> Option<Difference> {
        if at.is_defaulted && !self.is_asked_for(at) {
            return None;
        }
        let is_harmless = |value: &Value| match value {
            Value::String(text) => {
                at.name == "image" || (self.is_quantity(at) && text.parse::<Quantity>().is_ok())
            }
            other => !other.is_object() && !other.is_array(),
        };
        let is_harmless = self.defaults.is_built_in
            && !self.is_text(at)
            && is_harmless(wanted)
            && is_harmless(found);
        let values = match self.kind.resource.kind.is_secret() {
            true => Values::Secret,
            false if is_harmless || self.kind.shows_values => Values::of(wanted, found),
            false => Values::Hidden,
        };
        Some(Difference::in_field(at.to_string(), values, self.source))
    }
}

/// An empty map, if fields of `value` are null or ignored, so that it may be there for those alone.
fn hollow<'v>(value: &Value) -> Option<Cow<'v, Value>> {
    let mut fields = value.as_object()?.values();
    (fields.any(|it| it.is_null() || hollow(it).is_some())).then(|| Cow::Owned(json!({})))
}

/// The names of the fields of both maps, in order. Each map has its own in order already.
fn names<'v>(wanted: &'v Value, found: &'v Value) -> impl Iterator<Item = &'v str> {
    let of = |map| json::fields(map).map(|(name, _)| name.as_str());
    of(wanted).merge(of(found)).dedup()
}
