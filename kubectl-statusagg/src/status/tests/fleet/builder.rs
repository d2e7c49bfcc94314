//! One hub object and its members, written as short YAML.

use json_patch::merge as patch;
use serde_json::{Value, json};

use super::yaml;
use crate::{
    api::{KindSchema, Object, Resource, json::items},
    rules::{API_VERSION, Kind, Rules, builtin},
    status::{Reach, Settings},
};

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

    pub(super) fn rules(&self) -> Rules {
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
}
