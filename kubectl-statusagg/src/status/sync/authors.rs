//! Who set a field of a copy: the applier or a person, a controller, or nobody, as a webhook does.

use serde_json::{Value, json};

use super::location::Location;
use crate::{
    api::{
        Object, json,
        record::{LAST_APPLIED, Manager},
    },
    rules::defaults,
};

/// A copy's field managers, and the applier's record.
pub struct Authors {
    /// The applier and people, less an applier that has `last_applied` for its record.
    askers: Vec<Manager>,
    controllers: Vec<Manager>,
    last_applied: Option<Value>,
    /// It is known who delivered the object. An empty manifest leaves no trace.
    pub has_applier: bool,
    was_updated: bool,
}

impl Authors {
    /// `None` where the copy has no usable managedFields.
    pub fn of(copy: &Object, desired: &Object) -> Option<Self> {
        let record = copy.record()?;
        let (mut managers, last_applied) = (record.managers(), record.last_applied());
        // A Secret that was applied as text is stored as data.
        for fields in managers.iter_mut().map(|manager| &mut manager.fields) {
            if let Some(keys) = fields.get("f:stringData").cloned() {
                json_patch::merge(fields, &json!({"f:data": keys}));
            }
        }
        let desired = super::content(desired, true);
        let share = |manager: &Manager| count_owned(&manager.fields, &desired);
        let most = managers.iter().map(share).max()?;
        // A tool that both applies and patches has an entry for each, under one name.
        let is_applier = |it: &&Manager| share(it) == most && (most > 0 || it.operation == "Apply");
        let appliers = Vec::from_iter(managers.iter().filter(is_applier).map(|it| it.name.clone()));
        let (mut askers, controllers): (Vec<_>, Vec<_>) = managers.into_iter().partition(|it| {
            appliers.contains(&it.name)
                || defaults::is_applier(&it.name)
                || defaults::is_person(&it.name)
        });
        let has_applier = most > 0
            || last_applied.is_some()
            || askers.iter().any(|it| defaults::is_applier(&it.name));
        // An Update manager owns the server's defaults too, so its manifest is the better record.
        let annotation = format!("f:{LAST_APPLIED}");
        askers.retain(|it| {
            let wrote_it = it.fields["f:metadata"]["f:annotations"][&annotation].is_object();
            !(last_applied.is_some()
                && wrote_it
                && it.operation == "Update"
                && defaults::is_applier(&it.name))
        });
        Some(Self {
            askers,
            controllers,
            last_applied,
            has_applier,
            was_updated: copy.generation() != Some(1),
        })
    }

    /// Whether the applier or a person asked for what the copy has here.
    pub fn asked_for(&self, at: &Location<'_>) -> bool {
        self.recorded(at).is_some() || self.askers.iter().any(|it| owned(&it.fields, at).is_some())
    }

    pub fn is_a_controllers(&self, at: &Location<'_>) -> bool {
        (self.controllers.iter()).any(|it| owned(&it.fields, at).is_some())
    }

    /// Whether a field that the copy lacks did arrive, and the server or a webhook dropped it.
    pub fn was_dropped_on_arrival(&self, at: &Location<'_>) -> bool {
        (self.askers.iter()).any(|it| matches!(owned(&it.fields, at), Some(Owned::Field(_))))
    }

    /// Whether a controller dropped `zero` when it wrote the object back. That ends the applier's
    /// ownership, so without its manifest it is enough that a controller has written the object.
    pub fn was_dropped_later(&self, at: &Location<'_>, zero: &Value) -> bool {
        match self.last_applied {
            Some(_) => self.recorded(at) == Some(zero),
            None => self.was_updated && self.controllers.iter().any(|it| it.operation == "Update"),
        }
    }

    pub fn includes(&self, is_wanted: impl Fn(&str) -> bool) -> bool {
        (self.askers.iter().chain(&self.controllers)).any(|it| is_wanted(&it.name))
    }

    /// What the last applied manifest has here.
    fn recorded(&self, at: &Location<'_>) -> Option<&Value> {
        let Some(parent) = at.parent else {
            return self.last_applied.as_ref();
        };
        let holder = self.recorded(parent)?;
        let Some(item) = at.item else {
            return json::present(&holder[at.name]);
        };
        let agrees = |it: &Value, key: &String| it[key].is_null() || it[key] == item.value[key];
        match item.keys {
            Some([]) | None => holder.get(item.index),
            Some(keys) => {
                (json::items(holder).iter()).find(|it| keys.iter().all(|key| agrees(it, key)))
            }
        }
    }
}

enum Owned<'a> {
    /// With its node of `fieldsV1`.
    Field(&'a Value),
    /// It is inside an atomic list or map of the manager's.
    Within,
}

fn owned<'a>(fields: &'a Value, at: &Location<'_>) -> Option<Owned<'a>> {
    let Some(parent) = at.parent else {
        return Some(Owned::Field(fields));
    };
    let Owned::Field(node) = owned(fields, parent)? else {
        return Some(Owned::Within);
    };
    match at.item {
        // A map with no children may also have been written empty, and filled by a webhook.
        _ if json::is_blank(node) => {
            (at.item.is_some() || parent.is_atomic).then_some(Owned::Within)
        }
        Some(item) => item_node(node, item.value).map(Owned::Field),
        None => node.get(format!("f:{}", at.name)).map(Owned::Field),
    }
}

/// An item's node is named `k:` and its keys, or `v:` and its value.
fn item_node<'a>(list: &'a Value, item: &Value) -> Option<&'a Value> {
    let names_it = |name: &str| {
        let (form, id) = name.split_once(':')?;
        let id: Value = serde_json::from_str(id).ok()?;
        let agrees = |(key, value): (&String, &Value)| item[key].is_null() || item[key] == *value;
        Some(id == *item || (form == "k" && id.as_object()?.iter().all(agrees)))
    };
    let mut nodes = list.as_object()?.iter();
    nodes.find_map(|(name, node)| names_it(name)?.then_some(node))
}

/// How many of a value's fields a manager owns.
fn count_owned(node: &Value, value: &Value) -> usize {
    let count = |node: Option<&Value>, value: &Value| match node {
        Some(node) if json::is_blank(node) => usize::from(!json::is_blank(value)),
        node => node.map_or(0, |node| count_owned(node, value)),
    };
    match value {
        Value::Object(fields) => (fields.iter())
            .filter(|(name, _)| !defaults::is_bookkeeping(name))
            .map(|(name, field)| count(node.get(format!("f:{name}")), field))
            .sum(),
        list => (json::items(list).iter())
            .map(|item| count(item_node(node, item), item))
            .sum(),
    }
}
