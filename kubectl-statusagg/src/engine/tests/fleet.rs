//! One hub object and its members, written as short YAML.
//!
//! In any YAML here, a condition may be a string, `Type=Status[@generation] [Reason [message]]`,
//! and an entry may be `{to: gateway, by: controller, conditions: [...]}`.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::{
    engine::{
        self, Inventory, Judgement, Matcher, MemberStore, Merged, Reach, Settings, Skip, State,
        Topology, Verdict, init,
    },
    model::{KindSchema, Object, Resource, Timestamp, json::items},
    rules::{API_VERSION, Kind, Rules, builtin},
};

/// The time of every condition that is written as a string.
pub const THEN: &str = "2026-01-01T00:00:00Z";
/// The time of every merge.
pub const NOW: &str = "2026-06-01T00:00:00Z";

/// Members that have no copy to show.
pub const DOWN: &str = "down";
pub const NO_COPY: &str = "no copy";
pub const NO_KIND: &str = "no kind";

/// What a route's controller says when all is well.
pub const SERVED: &str = "Accepted=True, ResolvedRefs=True";

#[derive(Clone, Debug)]
pub struct Member {
    pub name: String,
    pub reach: Reach,
    pub copies: Vec<Value>,
}

#[derive(Clone, Debug)]
pub struct Fleet {
    pub hub: Value,
    /// Other objects on the hub.
    pub neighbours: Vec<Value>,
    pub members: Vec<Member>,
    pub settings: Settings,
    pub by_owner: bool,
    /// In place of the built-in one.
    pub schema: Option<KindSchema>,
    rule: Option<Value>,
}

pub fn route() -> Fleet {
    let spec = "{parentRefs: [{name: public}]}";
    Fleet::of("gateway.networking.k8s.io/v1", "HTTPRoute", spec)
}

pub fn policy() -> Fleet {
    let spec = "{targetRefs: [{group: gateway.networking.k8s.io, kind: Gateway, name: public}]}";
    Fleet::of("gateway.envoyproxy.io/v1alpha1", "SecurityPolicy", spec)
}

pub fn gateway() -> Fleet {
    let spec = "{gatewayClassName: edge, listeners: [{name: http, port: 80, protocol: HTTP}]}";
    Fleet::of("gateway.networking.k8s.io/v1", "Gateway", spec)
}

pub fn installation() -> Fleet {
    Fleet::of("operator.tigera.io/v1", "Installation", "{}").on_hub("{metadata: {namespace: null}}")
}

/// A kind that nothing is known of.
pub fn database() -> Fleet {
    Fleet::of("example.com/v1", "Database", "{size: 1}")
}

impl Fleet {
    /// `shop/app` at generation 1, with no status and no members.
    pub fn of(api_version: &str, kind: &str, spec: &str) -> Self {
        let metadata = json!({"namespace": "shop", "name": "app", "generation": 1});
        Self {
            hub: json!({"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": yaml(spec)}),
            neighbours: Vec::new(),
            members: Vec::new(),
            settings: Settings::default(),
            by_owner: false,
            schema: None,
            rule: None,
        }
    }

    /// Replaces the members with `a`, `b`, `c`, ..., each as for [`Self::member`].
    pub fn members(mut self, members: &[&str]) -> Self {
        self.members.clear();
        ('a'..).zip(members).fold(self, |fleet, (name, says)| {
            fleet.member(&name.to_string(), says)
        })
    }

    /// Adds a member, or another copy to one. `says` is one of the constants, a status in braces,
    /// or a list of conditions, which on a route or policy are about the Gateway `public`.
    pub fn member(mut self, name: &str, says: &str) -> Self {
        let (reach, copies) = match says {
            DOWN => (Reach::Unreachable("does not answer".into()), vec![]),
            NO_KIND => (Reach::NotServed, vec![]),
            NO_COPY => (Reach::Answered, vec![]),
            _ => {
                let mut copy = self.hub.clone();
                copy["metadata"]["managedFields"] = Value::Null;
                copy["status"] = self.status_from(says);
                (Reach::Answered, vec![copy])
            }
        };
        match self.members.iter_mut().find(|known| known.name == name) {
            Some(known) => known.copies.extend(copies),
            None => self.members.push(Member {
                name: name.into(),
                reach,
                copies,
            }),
        }
        self
    }

    fn status_from(&self, says: &str) -> Value {
        if says.starts_with('{') || says == "null" {
            return yaml(says);
        }
        yaml(&match self.kind().shape().entry_fields() {
            Some((list, _)) => format!("{{{list}: [{{to: public, conditions: [{says}]}}]}}"),
            None => format!("{{conditions: [{says}]}}"),
        })
    }

    /// Applies a merge patch to the copy that was added last.
    pub fn whose_copy(mut self, change: &str) -> Self {
        let copy = self.members.last_mut().unwrap().copies.last_mut().unwrap();
        patch(copy, &yaml(change));
        self
    }

    /// Applies a merge patch to the hub's object. Copies that are added later start from that.
    pub fn on_hub(mut self, change: &str) -> Self {
        patch(&mut self.hub, &yaml(change));
        self
    }

    /// Records a manager of the hub's status, with its `fieldsV1` below `f:status`.
    pub fn managed_by(mut self, manager: &str, fields: &str) -> Self {
        let mut managers = items(&self.hub["metadata"]["managedFields"]).to_vec();
        managers.push(json!({"manager": manager, "fieldsV1": {"f:status": yaml(fields)}}));
        self.hub["metadata"]["managedFields"] = managers.into();
        self
    }

    pub fn beside(mut self, object: &str) -> Self {
        self.neighbours.push(yaml(object));
        self
    }

    /// Adds a `StatusRule` with this spec, less its target.
    pub fn rule(mut self, spec: &str) -> Self {
        self.rule = Some(serde_saphyr::from_str(spec).unwrap());
        self
    }

    /// Gives the kind's status this OpenAPI schema.
    pub fn status_schema(mut self, schema: &str) -> Self {
        let status = Some(serde_json::from_value(yaml(schema)).unwrap());
        self.schema = Some(KindSchema {
            status,
            ..KindSchema::default()
        });
        self
    }

    pub fn with(mut self, change: impl FnOnce(&mut Settings)) -> Self {
        change(&mut self.settings);
        self
    }

    pub fn matched_by_owner(self) -> Self {
        Self {
            by_owner: true,
            ..self
        }
    }

    /// The fleet once the merge's result is on the hub.
    pub fn aggregated(mut self) -> Self {
        self.hub["status"] = self.status();
        self
    }

    fn rules(&self) -> Rules {
        let (mut rules, kind) = (Rules::default(), Object::new(self.hub.clone()).group_kind());
        if let Some(mut spec) = self.rule.clone() {
            spec["target"] = json!({"group": kind.group, "kind": kind.kind});
            let rule = json!({"apiVersion": API_VERSION, "kind": "StatusRule", "metadata": {}, "spec": spec});
            rules.add(&rule).unwrap();
        }
        rules
    }

    pub fn kind(&self) -> Kind {
        let kind = Object::new(self.hub.clone()).group_kind();
        let known = || {
            Some(
                builtin::known_kinds()
                    .find(|(known, _)| known.kind == kind)?
                    .1,
            )
        };
        let open = || KindSchema {
            status: Some(Default::default()),
            ..KindSchema::default()
        };
        let mut schema = self.schema.clone().or_else(known).unwrap_or_else(open);
        schema.omits_zeros = kind.is_built_in();
        self.rules().kind(
            Resource {
                kind,
                ..Resource::default()
            },
            schema,
        )
    }

    fn object(&self) -> engine::ObjectCopies {
        let hub = Object::new(self.hub.clone());
        let matcher = Matcher {
            by_owner: self.by_owner,
            by_labels: self.rules().label_match(&hub.group_kind()).cloned(),
        };
        let mut inventory = Inventory::new(Arc::new(self.kind()));
        inventory.hub.insert(hub.key(), hub.pack());
        let neighbours = self.neighbours.iter().cloned().map(Object::new);
        inventory
            .unselected
            .extend(neighbours.map(|other| other.key()));
        for member in &self.members {
            let mut store = MemberStore::new(&member.name, matcher.clone());
            store.reach = member.reach.clone();
            for copy in &member.copies {
                store.insert(Object::new(copy.clone()));
            }
            inventory.members.insert(store.name.clone(), store);
        }
        inventory.object(&hub.key()).unwrap()
    }

    fn topology(&self) -> Topology {
        let mut topology = Topology::default();
        for object in &self.neighbours {
            topology.insert(&Object::new(object.clone()));
        }
        topology
    }

    pub fn merge_at(&self, now: &str) -> Result<Merged, Skip> {
        let (case, now) = (self.object(), now.parse::<Timestamp>().unwrap());
        engine::merge(
            &engine::observe(&case, &self.settings),
            &self.topology(),
            now,
        )
    }

    pub fn merge(&self) -> Result<Merged, Skip> {
        self.merge_at(NOW)
    }

    /// The hub's status after a merge.
    pub fn status(&self) -> Value {
        let new = self.merge().ok().and_then(|merged| merged.status);
        new.unwrap_or_else(|| self.hub["status"].clone())
    }

    /// Every condition after a merge, as `[place ]Type=Status Reason: message`.
    pub fn lines(&self) -> Vec<String> {
        lines(&self.status())
    }

    /// The one line that starts with `start`.
    #[track_caller]
    pub fn line(&self, start: &str) -> String {
        let all = self.lines();
        let mut found = all.iter().filter(|line| line.starts_with(start));
        match (found.next(), found.next()) {
            (Some(line), None) => line.clone(),
            _ => panic!("not exactly one {start:?} in {all:#?}"),
        }
    }

    /// Every condition after a merge, as `[place ]Type=Status`, joined by commas.
    pub fn brief(&self) -> String {
        brief(&self.status())
    }

    pub fn conflicts(&self) -> Vec<String> {
        let conflicts = self.merge().unwrap().conflicts;
        conflicts.iter().map(ToString::to_string).collect()
    }

    pub fn judge(&self) -> Judgement {
        engine::judge(&engine::observe(&self.object(), &self.settings))
    }

    pub fn verdict(&self) -> Verdict {
        self.judge().verdict
    }

    /// The verdict on the hub's object by its own status, as `get` gives it with no members.
    pub fn verdict_on_the_hub(&self) -> Verdict {
        let hub = Object::new(self.hub.clone());
        let alone = engine::ObjectCopies::alone(Arc::new(self.kind()), hub, "hub");
        engine::judge(&engine::observe(&alone, &self.settings)).verdict
    }

    /// The state of each expected member.
    pub fn states(&self) -> Vec<State> {
        self.judge()
            .members
            .iter()
            .map(|member| member.state)
            .collect()
    }

    pub fn init(&self, minimal: bool, conditions: &[&str]) -> Result<Option<Value>, init::Error> {
        let options = init::Options {
            minimal,
            conditions: conditions.iter().map(ToString::to_string).collect(),
            controller_name: self.settings.controller_name.clone(),
        };
        let (hub, now) = (Object::new(self.hub.clone()), NOW.parse().unwrap());
        init::status(&self.kind(), &hub, &self.topology(), &options, now)
    }
}

/// Each condition of a status, with the name of its entry or listener and a space.
pub fn conditions(status: &Value) -> Vec<(String, &Value)> {
    let mut holders = vec![(String::new(), status)];
    for list in ["parents", "ancestors", "listeners"] {
        for item in items(&status[list]) {
            let names = [
                &item["parentRef"]["name"],
                &item["ancestorRef"]["name"],
                &item["name"],
            ];
            let name = names.into_iter().find_map(Value::as_str).unwrap();
            holders.push((format!("{name} "), item));
        }
    }
    let mut all = Vec::new();
    for (place, holder) in holders {
        all.extend(
            items(&holder["conditions"])
                .iter()
                .map(|c| (place.clone(), c)),
        );
    }
    all
}

pub fn text<'a>(value: &'a Value, field: &str) -> &'a str {
    value[field].as_str().unwrap_or("-")
}

pub fn lines(status: &Value) -> Vec<String> {
    let line = |(place, c): (String, &Value)| {
        let [type_, status, reason, message] =
            ["type", "status", "reason", "message"].map(|f| text(c, f));
        format!("{place}{type_}={status} {reason}: {message}")
    };
    conditions(status).into_iter().map(line).collect()
}

pub fn brief(status: &Value) -> String {
    let each = conditions(status).into_iter();
    let each = each.map(|(place, c)| format!("{place}{}={}", text(c, "type"), text(c, "status")));
    each.collect::<Vec<_>>().join(", ")
}

/// YAML, with the short forms written out.
#[track_caller]
pub fn yaml(text: &str) -> Value {
    let mut value = serde_saphyr::from_str(text).unwrap();
    expand(&mut value);
    value
}

/// Writes the short forms out.
pub fn expand(value: &mut Value) {
    let Value::Object(fields) = value else { return };
    for (name, field) in fields {
        for item in field.as_array_mut().into_iter().flatten() {
            match (name.as_str(), item.as_str()) {
                ("conditions", Some(short)) => *item = condition(short),
                ("parents", _) => expand_entry(item, "parentRef"),
                ("ancestors", _) => expand_entry(item, "ancestorRef"),
                _ => {}
            }
            expand(item);
        }
        expand(field);
    }
}

fn expand_entry(entry: &mut Value, field: &str) {
    let fields = entry.as_object_mut().unwrap();
    if let Some(to) = fields.remove("to") {
        let by = fields.remove("by").unwrap_or("example.com/edge".into());
        let reference = if to.is_string() {
            json!({"name": to})
        } else {
            to
        };
        fields.extend([
            (field.to_owned(), reference),
            ("controllerName".to_owned(), by),
        ]);
    }
}

/// `Type=Status[@generation] [Reason [message]]`, written out.
pub fn condition(short: &str) -> Value {
    let mut words = short.splitn(3, ' ');
    let (type_, rest) = words.next().unwrap().split_once('=').unwrap();
    let (status, generation) = rest.split_once('@').unwrap_or((rest, ""));
    let mut condition = json!({
        "type": type_,
        "status": status,
        "reason": words.next().unwrap_or("Seen"),
        "message": words.next().unwrap_or(""),
        "lastTransitionTime": THEN,
    });
    if let Ok(generation) = generation.parse::<i64>() {
        condition["observedGeneration"] = generation.into();
    }
    condition
}

fn patch(target: &mut Value, change: &Value) {
    match (target.as_object_mut(), change.as_object()) {
        (Some(fields), Some(changes)) => {
            for (name, change) in changes {
                if change.is_null() {
                    fields.remove(name);
                } else {
                    patch(fields.entry(name).or_insert(Value::Null), change);
                }
            }
        }
        _ => *target = change.clone(),
    }
}
