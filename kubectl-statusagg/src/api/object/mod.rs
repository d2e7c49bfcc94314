//! An object of any kind.

mod packed;
mod served;

use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash, Hasher},
    num::NonZero,
    sync::Arc,
};

use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Value, value::RawValue};

pub use self::packed::Packed;
use self::served::Served;
use super::{
    FieldPath, GroupKind, Key, Resource, Timestamp, json,
    lazy::Lazy,
    path::{self, Step},
    record::{History, LAST_APPLIED, Manager, Record},
    secret,
};

/// A Kubernetes object. A part that is missing reads as null, and one that cannot be parsed as its text.
/// Clones share it.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "Served")]
pub struct Object(Arc<Parts>);

/// The bulk of an object is parsed only when it is read, and most of it never is: a copy's spec is
/// compared as text, and the echo of a write is dropped for its version alone.
#[derive(Clone, Debug, Default, PartialEq)]
struct Parts {
    key: Key,
    uid_digest: u64,
    /// All but the three below.
    head: Lazy,
    managed_fields: Lazy,
    /// Copies that have the same spec can share its tree.
    spec: Arc<Lazy>,
    status: Lazy,
    /// Set when `managed_fields` is cut down.
    history: History,
    /// What stands for the content of a Secret.
    digests: Lazy,
}

impl Object {
    pub fn new(mut head: Value) -> Self {
        let take = |holder: Option<&mut Value>, name: &str| -> Lazy {
            let fields = holder.and_then(Value::as_object_mut);
            let field = fields.and_then(|fields| fields.remove(name));
            field.unwrap_or_default().into()
        };
        let managed_fields = take(head.get_mut("metadata"), "managedFields");
        let [spec, status] = ["spec", "status"].map(|name| take(Some(&mut head), name));
        Self::of_parts(head, managed_fields, spec, status)
    }

    fn of_parts(head: Value, managed_fields: Lazy, spec: Lazy, status: Lazy) -> Self {
        let text = |name| json::text(&head["metadata"][name]);
        Self(Arc::new(Parts {
            key: Key::new(text("namespace"), text("name")),
            uid_digest: BuildHasherDefault::<DefaultHasher>::new().hash_one(text("uid")),
            head: head.into(),
            managed_fields,
            spec: spec.into(),
            status,
            ..Parts::default()
        }))
    }

    fn head(&self) -> &Value {
        self.0.head.tree()
    }

    pub fn to_json(&self) -> Value {
        let put = |holder: Option<&mut Value>, name: &str, part: &Lazy| {
            let fields = holder.and_then(Value::as_object_mut);
            if let Some((fields, part)) = fields.zip(json::present(part.tree())) {
                fields.insert(name.to_owned(), part.clone());
            }
        };
        let (parts, mut whole) = (&self.0, self.head().clone());
        let metadata = whole.get_mut("metadata");
        put(metadata, "managedFields", &parts.managed_fields);
        put(Some(&mut whole), "spec", &parts.spec);
        put(Some(&mut whole), "status", &parts.status);
        whole
    }

    /// The values at a path that are there. `metadata.managedFields` is out of its reach.
    pub fn values_at(&self, path: &FieldPath) -> Vec<&Value> {
        match (path.below("spec"), path.below("status")) {
            (Some(steps), _) => path::values_at(self.spec(), steps),
            (_, Some(steps)) => path::values_at(self.status(), steps),
            _ => path::values_at(self.head(), path.steps()),
        }
    }

    pub fn api_version(&self) -> &str {
        json::text(&self.head()["apiVersion"])
    }

    pub fn group_kind(&self) -> GroupKind {
        GroupKind::of(self.api_version(), json::text(&self.head()["kind"]))
    }

    /// All but [`Self::managed_fields`].
    pub fn metadata(&self) -> &Value {
        &self.head()["metadata"]
    }

    /// A top-level field other than spec and status, such as a Secret's `data`.
    pub fn field(&self, name: &str) -> &Value {
        &self.head()[name]
    }

    /// The top-level fields other than the type, metadata, spec and status.
    pub fn other_fields(&self) -> impl Iterator<Item = (&String, &Value)> {
        let fields = json::fields(self.head());
        fields.filter(|(name, _)| !["apiVersion", "kind", "metadata"].contains(&name.as_str()))
    }

    pub fn namespace(&self) -> &str {
        &self.0.key.namespace
    }

    pub fn name(&self) -> &str {
        &self.0.key.name
    }

    pub fn key(&self) -> Key {
        self.0.key.clone()
    }

    /// Tells nearly any two objects apart, without parsing them.
    pub fn uid_digest(&self) -> u64 {
        self.0.uid_digest
    }

    pub fn generation(&self) -> Option<i64> {
        self.metadata()["generation"].as_i64()
    }

    pub fn resource_version(&self) -> &str {
        json::text(&self.metadata()["resourceVersion"])
    }

    pub fn labels(&self) -> &Value {
        &self.metadata()["labels"]
    }

    pub fn annotation(&self, name: &str) -> Option<&str> {
        self.metadata()["annotations"][name].as_str()
    }

    pub fn managed_fields(&self) -> &[Value] {
        json::items(self.0.managed_fields.tree())
    }

    /// Who set which field outside the status, if that is known.
    pub fn record(&self) -> Option<Arc<Record>> {
        self.history().record
    }

    /// When the spec and when the status was last written, by managedFields.
    pub fn last_writes(&self) -> (Option<Timestamp>, Option<Timestamp>) {
        let time = |second: u32| Timestamp::from_second(NonZero::new(second)?.get().into()).ok();
        self.history().written.map(time).into()
    }

    fn history(&self) -> History {
        match self.0.history == History::default() && !self.0.managed_fields.is_absent() {
            true => History::new(&self.0.managed_fields.text(), self.annotation(LAST_APPLIED)),
            false => self.0.history.clone(),
        }
    }

    /// The managers of a field outside the status and outside any list. Each call parses the record.
    pub fn managers_of(&self, path: &FieldPath) -> Vec<Manager> {
        let mut managers = self.record().map(|it| it.managers()).unwrap_or_default();
        managers.retain(|manager| {
            let mut steps = path.steps().iter();
            let node = steps.try_fold(&manager.fields, |node, step| match step {
                Step::Field(name) => node.get(format!("f:{name}")),
                Step::Items => None,
            });
            node.is_some()
        });
        managers
    }

    /// Whether a controller owns it, as a Deployment does its ReplicaSets.
    pub fn is_controlled(&self) -> bool {
        let mut owners = json::items(&self.metadata()["ownerReferences"]).iter();
        owners.any(|owner| owner["controller"] == true)
    }

    pub fn is_terminating(&self) -> bool {
        !self.metadata()["deletionTimestamp"].is_null()
    }

    pub fn spec(&self) -> &Value {
        self.0.spec.tree()
    }

    pub fn has_spec_of(&self, other: &Self) -> bool {
        self.0.spec == other.0.spec
    }

    /// Spares parsing a spec that `other` has word for word.
    pub fn share_spec(&mut self, other: &Self) {
        if self.0.spec.text() == other.0.spec.text() {
            self.parts_mut().spec = other.0.spec.clone();
        }
    }

    /// Whether the two differ in nothing but metadata and status.
    pub fn has_content_of(&self, other: &Self) -> bool {
        self.has_spec_of(other) && self.other_fields().eq(other.other_fields())
    }

    /// A hash that no write to the status changes.
    pub fn digest_without_status(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        for (holder, except) in [
            (self.head(), "metadata"),
            (self.metadata(), "resourceVersion"),
        ] {
            let fields = json::fields(holder);
            (fields.filter(|(name, _)| *name != except)).for_each(|field| field.hash(&mut hasher));
        }
        (self.0.spec.text(), self.0.digests.text()).hash(&mut hasher);
        hasher.finish()
    }

    pub fn status(&self) -> &Value {
        self.0.status.tree()
    }

    #[must_use]
    pub fn with_status(mut self, status: Value) -> Self {
        self.parts_mut().status = status.into();
        self
    }

    #[must_use]
    pub fn in_namespace(mut self, namespace: &str) -> Self {
        if let Some(metadata) = self.metadata_mut() {
            metadata.insert("namespace".to_owned(), namespace.into());
            namespace.clone_into(&mut self.parts_mut().key.namespace);
        }
        self
    }

    /// The items of a built-in kind's list come without their type.
    #[must_use]
    pub fn typed_as(mut self, resource: &Resource) -> Self {
        let head = self.parts_mut().head.tree_mut().as_object_mut();
        if let Some(head) = head.filter(|head| !head.contains_key("kind")) {
            head.insert("apiVersion".to_owned(), resource.api_version().into());
            head.insert("kind".to_owned(), resource.kind.kind.as_str().into());
        }
        self
    }

    /// The object as kubectl shows it.
    #[must_use]
    pub fn without_managed_fields(mut self) -> Self {
        self.parts_mut().managed_fields = Lazy::default();
        self
    }

    /// A Secret with only its metadata, and of its annotations only those that we read.
    /// kubectl, kapp and OpenShift keep the Secret's data in others. The rest becomes [`Self::digests`].
    #[must_use]
    pub fn without_secret_data(self) -> Self {
        if !self.digests().is_null() {
            return self;
        }
        let mut metadata = self.metadata().clone();
        if let Some(Value::Object(annotations)) = metadata.get_mut("annotations") {
            let read = [
                "statusagg.io/",
                "helm.sh/",
                "operator.kyma-project.io/",
                "resourcetemplate.karmada.io/",
            ];
            annotations.retain(|name, _| read.iter().any(|prefix| name.starts_with(prefix)));
        }
        let mut bare = Self::new(
            serde_json::json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata}),
        );
        bare.parts_mut().history = History::new(&self.0.managed_fields.text(), None);
        bare.parts_mut().digests = secret::digests(&self).into();
        bare
    }

    /// For the comparison alone: no path, script or output reaches them. Null but for a Secret.
    pub(crate) fn digests(&self) -> &Value {
        self.0.digests.tree()
    }

    /// A hub object, with the managers that have no part in its status only in [`Self::record`].
    #[must_use]
    pub fn with_status_managers_only(mut self) -> Self {
        self.parts_mut().history = self.history();
        let all = self.0.managed_fields.text();
        let mut managers: Vec<&RawValue> = serde_json::from_str(&all).unwrap_or_default();
        managers.retain(|manager| manager.get().contains(r#""f:status""#));
        let kept = serde_json::to_string(&managers)
            .ok()
            .filter(|_| !managers.is_empty());
        self.parts_mut().managed_fields = kept.map(Lazy::from_text).unwrap_or_default();
        self
    }

    /// A member's copy, with the bookkeeping that is most of its size only in [`Self::record`].
    #[must_use]
    pub fn slimmed(mut self) -> Self {
        self.parts_mut().history = self.history();
        if self.0.head.may_hold(LAST_APPLIED)
            && let Some(metadata) = self.metadata_mut()
            && let Some(Value::Object(annotations)) = metadata.get_mut("annotations")
        {
            annotations.remove(LAST_APPLIED);
        }
        self.without_managed_fields()
    }

    fn parts_mut(&mut self) -> &mut Parts {
        Arc::make_mut(&mut self.0)
    }

    fn metadata_mut(&mut self) -> Option<&mut Map<String, Value>> {
        let head = self.parts_mut().head.tree_mut();
        head.get_mut("metadata")?.as_object_mut()
    }
}

impl Serialize for Object {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_json().serialize(serializer)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::api::tests::{any_json, seeded};

    fn served(text: &str) -> Object {
        serde_json::from_str(text).unwrap()
    }

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn an_object_is_whole_however_it_came_and_rested(any in any_json()) {
            let whole = json!({
                "metadata": {"labels": any, "managedFields": [any]},
                "data": any, "spec": [any], "status": {"any": any},
            });
            let forms = [served(&whole.to_string()), served(&format!("{whole:#}")), Object::new(whole.clone())];
            for object in forms {
                prop_assert_eq!(&object.pack().unpack().to_json(), &whole);
                prop_assert_eq!(&object.to_json(), &whole);
            }
        }
    }

    #[test]
    fn specs_are_equal_by_value_and_not_by_spelling() {
        let spec = |text: &str| served(&format!(r#"{{"spec": {text}}}"#));
        let one = spec(r#"{"a":1,"b":"<"}"#);
        assert!(one.has_spec_of(&spec(r#"{"b": "\u003c", "a": 1}"#)));
        assert!(!one.has_spec_of(&spec(r#"{"a":2,"b":"<"}"#)));
        let tree = |a: i32| Object::new(json!({"spec": {"a": a}}));
        assert!(!tree(1).has_spec_of(&tree(2)));
    }

    #[test]
    fn a_status_too_deep_to_read_is_refused_and_never_taken_for_none() {
        let nested = |depth| format!(r#"{{"status":{}{}}}"#, "[".repeat(depth), "]".repeat(depth));
        assert!(served(&nested(127)).status().is_array());
        assert!(serde_json::from_str::<Object>(&nested(128)).is_err());
    }

    #[test]
    fn a_status_that_no_tree_can_hold_is_not_absent() {
        assert_eq!(served(r#"{"status":[1e999]}"#).status(), "[1e999]");
        assert_eq!(served(r#"{"status":["\ud800"]}"#).status(), r#"["\ud800"]"#);
    }

    #[test]
    fn the_managers_of_a_field_are_known_at_rest_and_equal_records_are_shared() {
        let scaled = |time: &str| {
            let managers = json!([
                {"manager": "helm", "operation": "Update", "time": time, "fieldsV1": {"f:spec": {"f:paused": {}}}},
                {"manager": "hpa", "operation": "Update", "subresource": "scale", "fieldsV1": {"f:spec": {"f:replicas": {}}}},
            ]);
            Object::new(json!({"metadata": {"managedFields": managers}}))
        };
        let (copy, hub) = (
            scaled("2026-01-01T00:00:00Z").slimmed(),
            scaled("2026-01-02T00:00:00Z").with_status_managers_only(),
        );
        assert!(Arc::ptr_eq(&copy.record().unwrap(), &hub.record().unwrap()));
        let found = (copy.pack().unpack()).managers_of(&"spec.replicas".parse().unwrap());
        let found = Vec::from_iter(found.iter().map(|it| (&*it.name, &*it.subresource)));
        assert_eq!(found, [("hpa", "scale")]);
        let written = "2026-01-01T00:00:00Z".parse().ok();
        assert_eq!(copy.pack().unpack().last_writes(), (written, None));
    }

    #[test]
    fn only_the_managers_of_status_are_kept() {
        let managers = json!([
            {"manager": "kubectl", "fieldsV1": {"f:spec": {}}},
            {"manager": "envoy", "fieldsV1": {"f:status": {}}},
        ]);
        let object = served(&json!({"metadata": {"managedFields": managers}}).to_string());
        assert_eq!(
            object.with_status_managers_only().managed_fields(),
            [json!({"manager": "envoy", "fieldsV1": {"f:status": {}}})]
        );
    }
}
