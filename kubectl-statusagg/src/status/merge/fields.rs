//! Every field that is not a condition or an entry: what the members would have it be.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde_json::Value;

use super::{Merge, conditions::ready_of, operations};
use crate::{
    api::{Schema, json},
    rules::{FieldRules, Kind, Meaning, Operation, Shape, conventions},
    status::{fit, sync::replicas},
};

/// The top-level fields that the field rules do not apply to.
pub fn merged_apart(kind: &Kind) -> Vec<&'static str> {
    let mut names = vec!["observedGeneration"];
    names.extend(kind.status_schema().conditions().map(|_| "conditions"));
    names.extend(kind.shape().entry_fields().map(|(list, _)| list));
    names.extend((kind.shape() == Shape::Gateway).then_some("listeners"));
    names
}

/// What we would do with a field, if it were ours. Where there is none, ours goes and theirs stays.
#[derive(Clone, Debug)]
pub enum DesiredValue {
    Set(Value),
    /// The members differ, so no value is true of the fleet.
    Remove,
    /// The server looks after it.
    Keep,
    /// A map, field by field. It goes if nothing is left in it, unless the flag keeps it.
    Fields(DesiredValues, bool),
}

pub type DesiredValues = BTreeMap<String, DesiredValue>;

impl DesiredValue {
    /// The value, where nobody else has a say.
    pub fn value(&self) -> Option<Value> {
        match self {
            Self::Set(value) => Some(value.clone()),
            Self::Remove | Self::Keep => None,
            Self::Fields(desired, keep_empty) => {
                let fields = values(desired);
                (*keep_empty || !fields.is_empty()).then(|| fields.into())
            }
        }
    }
}

/// The fields that are wished to have a value.
pub fn values(desired: &DesiredValues) -> serde_json::Map<String, Value> {
    let value = |(name, wanted): (&String, &DesiredValue)| Some((name.clone(), wanted.value()?));
    desired.iter().filter_map(value).collect()
}

/// All that is known of one field.
pub struct Sources<'a> {
    /// One for each Current member, least healthy first; `None` where it omits the field.
    pub current: Vec<Option<&'a Value>>,
    /// From every copy that was read, current or not.
    pub every_copy: Vec<&'a Value>,
    pub on_hub: &'a Value,
    pub schema: &'a Schema,
    pub rules: &'a FieldRules,
}

impl<'a> Sources<'a> {
    fn present(&self) -> impl Iterator<Item = &'a Value> {
        self.current.iter().flatten().copied()
    }

    /// `None` for a field that the schema lacks.
    fn field(&self, name: &str) -> Option<Self> {
        let of = |map: &'a Value| json::present(&map[name]);
        Some(Self {
            current: self.current.iter().map(|map| map.and_then(of)).collect(),
            every_copy: self.every_copy.iter().copied().filter_map(of).collect(),
            on_hub: &self.on_hub[name],
            schema: self.schema.field(name)?,
            rules: self.rules.field(name),
        })
    }

    fn is_map(&self) -> bool {
        let has_parts = self.present().next().is_some() || !self.rules.fields.is_empty();
        has_parts && self.present().all(Value::is_object) && !self.schema.is_atomic_map()
    }

    /// A value for a field that the schema requires and the members do not settle.
    fn stand_in(&self) -> Option<Value> {
        let is_omitted_counter = match &self.rules.operation {
            // Also with no member left: what a silent member had ready is not ready.
            Some(operation) if operation.adds_up() => true,
            Some(Operation::Min | Operation::Max) => !self.current.is_empty(),
            _ => false,
        };
        let on_hub =
            json::present(self.on_hub).filter(|old| !(is_omitted_counter && old.is_number()));
        let known = self.present().next().or(on_hub).cloned();
        known.or_else(|| fit::smallest(self.schema).ok())
    }
}

impl Merge<'_> {
    /// The desired values for a map's fields, but for those in `except`.
    /// Required fields are filled in if the map `must_exist` or has anything else in it.
    pub(super) fn merge_fields(
        &mut self,
        map: &Sources<'_>,
        except: &[&str],
        must_exist: bool,
    ) -> DesiredValues {
        let said = map.present().flat_map(json::fields).map(|(name, _)| name);
        let declared = map.rules.fields.keys().chain(&map.schema.required);
        let names = BTreeSet::from_iter(said.chain(declared)).into_iter();
        let names = names.filter(|name| !except.contains(&name.as_str()));
        let fields = Vec::from_iter(names.filter_map(|name| Some((name, map.field(name)?))));

        let mut desired = DesiredValues::new();
        for (name, field) in &fields {
            let wanted = self.merge_field(name, field, must_exist && map.schema.requires(name));
            desired.extend(wanted.map(|wanted| ((*name).clone(), wanted)));
        }
        if must_exist || desired.values().any(|wanted| wanted.value().is_some()) {
            for (name, field) in fields.iter().filter(|(name, _)| map.schema.requires(name)) {
                if desired.get(*name).and_then(DesiredValue::value).is_none() {
                    let stand_in = field.stand_in().map(DesiredValue::Set);
                    desired.extend(stand_in.map(|value| ((*name).clone(), value)));
                }
            }
        }
        desired
    }

    fn merge_field(
        &mut self,
        name: &str,
        field: &Sources<'_>,
        required: bool,
    ) -> Option<DesiredValue> {
        let (is_lost, members) = (self.is_lost, &self.assessment.members);
        // With no condition to say so, a lost member shows by what is missing.
        let shows_loss = is_lost && !self.kind.has_conditions() && !required;
        let mut values = field.current.clone();
        values.extend(field.rules.while_lost.iter().filter(|_| is_lost).map(Some));
        let anyone_has_it = values.iter().any(Option::is_some);
        let merged = match &field.rules.operation {
            Some(Operation::Drop) => return None,
            Some(Operation::Keep) => return Some(DesiredValue::Keep),
            Some(Operation::Addresses) => self.addresses(field),
            Some(Operation::Desired) => self.desired(field),
            Some(Operation::Summary) => ready_of(members).map(|ready| ready.message.into()),
            None if let Some(meaning) = self.least_healthy_sign(name, field) => {
                // Good news from the others would speak for a member that is lost.
                let is_true_of_all = !is_lost || meaning >= Meaning::Doubt;
                let value = field.current.first().copied().flatten();
                value.filter(|_| is_true_of_all).cloned()
            }
            None if field.is_map() && (anyone_has_it || !required) => {
                let desired = self.merge_fields(field, &[], required);
                let all_empty = (field.current.iter()).all(|map| map.is_some_and(json::is_blank));
                let keep_empty = required || (anyone_has_it && all_empty);
                return Some(DesiredValue::Fields(desired, keep_empty));
            }
            None if !anyone_has_it => return None,
            None if shows_loss => None,
            None => operations::agreed(&field.current),
            Some(_) if !anyone_has_it => None,
            Some(Operation::KeyedBy(keys)) => Some(self.keyed(keys, field).into()),
            Some(Operation::Replicas) => self.replicas(&values),
            Some(worst @ Operation::Worst(ranked)) => {
                let must_show_loss = shows_loss && field.rules.while_lost.is_none();
                let value = operations::apply(worst, &values, is_lost);
                value.filter(|value| !must_show_loss || Some(value) != ranked.last())
            }
            Some(operation) => operations::apply(operation, &values, is_lost),
        };
        let fitted = merged.and_then(|value| self.fitted(name, field.schema, value));
        Some(fitted.map_or(DesiredValue::Remove, DesiredValue::Set))
    }

    /// What the least healthy member's value means, if this is a phase or another field that tells
    /// of health. Such a field comes from that member.
    fn least_healthy_sign(&self, name: &str, field: &Sources<'_>) -> Option<Meaning> {
        let kind = self.kind;
        if kind.shape() != Shape::Plain {
            return None;
        }
        let meaning = |value| conventions::fields::meaning(kind, name, value);
        let worst = meaning(field.present().next()?)?;
        // Of words that tell nothing, one member's is no truer of the fleet than another's.
        let is_telling =
            worst > Meaning::Neutral || meaning(field.present().last()?) > Some(Meaning::Neutral);
        is_telling.then_some(worst)
    }

    fn fitted(&mut self, name: &str, schema: &Schema, value: Value) -> Option<Value> {
        let (length, room) = (json::items(&value).len(), fit::room(schema, 0));
        if length > room {
            self.cuts.push((name.to_owned(), length - room));
        }
        fit::complete(schema, fit::fit(schema, &value)?)
    }

    /// kstatus and Flux read a count above the spec's as in progress for ever, so duplicates are
    /// not added up.
    fn replicas(&self, counts: &[Option<&Value>]) -> Option<Value> {
        let count = match self.adds_up_replicas() {
            true => operations::apply(&Operation::Sum, counts, self.is_lost),
            false => operations::apply(&Operation::LeastHealthy, counts, self.is_lost),
        };
        Some(count.unwrap_or_else(|| 0.into()))
    }

    /// Whether the hub shows the sum of the Current members' counters, and not the worst member's.
    fn adds_up_replicas(&self) -> bool {
        let (kind, assessment) = (self.kind, self.assessment);
        let Some(wanted) = replicas::count(kind, self.hub).filter(|_| !assessment.is_divided)
        else {
            return true;
        };
        let current = (assessment.members.iter()).filter(|it| it.not_current.is_none());
        let mut counts =
            (current.flat_map(|it| &it.copies)).filter_map(|it| it.copy.replicas(kind));
        // A sum that reaches the hub's count without a lost member would hide it.
        let hides_nobody = !self.is_lost || counts.clone().fold(0, i64::saturating_add) < wanted;
        hides_nobody && counts.any(|count| count != wanted)
    }

    /// A total that fell with a lost member would make the rest look complete. Such a member wants
    /// what the hub remembers, and at least one.
    fn desired(&self, field: &Sources<'_>) -> Option<Value> {
        let sum = operations::apply(&Operation::Sum, &field.current, false);
        if !self.is_lost {
            return sum.filter(|_| field.present().next().is_some());
        }
        let lost = self.assessment.members.iter().filter(|it| it.is_lost());
        let at_least = sum?.as_i64()?.saturating_add(lost.count().try_into().ok()?);
        let remembered = field.on_hub.as_i64().unwrap_or_default();
        Some(at_least.max(remembered).into())
    }

    /// DNS is published from these, so a lagging copy counts and an unreachable one is remembered.
    fn addresses(&self, field: &Sources<'_>) -> Option<Value> {
        let remembered = match self.assessment.unreachable().next() {
            Some(_) => json::items(field.on_hub),
            None => &[],
        };
        let read = field.every_copy.iter().flat_map(|list| json::items(list));
        let mut all = operations::sorted(read.chain(remembered));
        // Past the cap, the cut falls on new addresses and not on remembered ones.
        all.sort_by_key(|address| !remembered.contains(address));
        let kept = all.len().min(fit::room(field.schema, 0));
        all[..kept].sort_by(json::order);
        (!all.is_empty() || !field.every_copy.is_empty()).then(|| all.into())
    }

    /// Merges each item over the members that have it. Items keep their places on the hub.
    fn keyed<'v>(&mut self, keys: &[String], list: &Sources<'v>) -> Vec<Value> {
        let key_of = |item: &Value| -> Value { keys.iter().map(|key| item[key].clone()).collect() };
        let by_key = |lists: &mut dyn Iterator<Item = &'v Value>| {
            let mut items: HashMap<Value, Vec<&Value>> = HashMap::new();
            for item in lists.flat_map(json::items) {
                items.entry(key_of(item)).or_default().push(item);
            }
            items
        };
        let current = by_key(&mut list.present());
        let every_copy = by_key(&mut list.every_copy.iter().copied());
        // Reversed, so that of two items with one key the first is kept.
        let on_hub = json::items(list.on_hub).iter().enumerate().rev();
        let on_hub: HashMap<Value, (usize, &Value)> =
            on_hub.map(|(at, old)| (key_of(old), (at, old))).collect();
        let mut item_keys = operations::sorted(current.keys());
        item_keys.sort_by_cached_key(|key| on_hub.get(key).map_or(usize::MAX, |(at, _)| *at));

        let merge_item = |key: &Value| {
            let item = Sources {
                current: current[key].iter().copied().map(Some).collect(),
                every_copy: every_copy.get(key).cloned().unwrap_or_default(),
                on_hub: on_hub.get(key).map_or(&Value::Null, |(_, old)| old),
                schema: list.schema.item(),
                rules: list.rules.item(),
            };
            let mut merged = values(&self.merge_fields(&item, &[], true));
            let named = keys.iter().cloned().zip(json::items(key).iter().cloned());
            merged.extend(named.filter(|(_, value)| !value.is_null()));
            Value::from(merged)
        };
        item_keys.iter().map(merge_item).collect()
    }
}
