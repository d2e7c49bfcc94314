//! The part of an OpenAPI v3 schema that decides what a server accepts and stores.

use std::{
    collections::BTreeMap,
    sync::{LazyLock, OnceLock},
};

use regex::Regex;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::Value;

use super::GroupKind;

/// What is known of one kind's shape.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct KindSchema {
    /// `None` where the spec, and so its defaults, are not known.
    pub spec: Option<Schema>,
    /// The top-level fields beside the spec and the status.
    pub others: BTreeMap<String, Box<Schema>>,
    /// `None` where the kind has no status.
    pub status: Option<Schema>,
    /// Built-in kinds pass through Go structs, which leave zero values out.
    pub omits_zeros: bool,
}

impl KindSchema {
    pub fn of_status(status: Option<Schema>) -> Self {
        Self {
            status,
            ..Self::default()
        }
    }
}

/// One node of a schema. The default accepts anything.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Schema {
    #[serde(rename = "type")]
    pub type_: Option<String>,
    pub format: Option<String>,
    pub pattern: Option<String>,
    #[serde(skip)]
    compiled_pattern: Compiled,
    pub properties: BTreeMap<String, Box<Schema>>,
    additional_properties: Option<Additional>,
    items: Option<Box<Schema>>,
    pub required: Vec<String>,
    pub min_items: usize,
    pub max_items: Option<usize>,
    pub min_length: usize,
    pub max_length: Option<usize>,
    pub minimum: Option<f64>,
    pub maximum: Option<f64>,
    #[serde(rename = "enum")]
    pub allowed: Vec<Value>,
    pub default: Option<Value>,
    #[serde(rename = "x-kubernetes-preserve-unknown-fields")]
    preserves_unknown_fields: bool,
    #[serde(rename = "x-kubernetes-embedded-resource")]
    is_embedded_resource: bool,
    #[serde(rename = "x-kubernetes-int-or-string")]
    pub is_int_or_string: bool,
    #[serde(rename = "x-kubernetes-list-type")]
    list_type: Option<String>,
    #[serde(rename = "x-kubernetes-list-map-keys")]
    list_map_keys: Vec<String>,
    #[serde(rename = "x-kubernetes-map-type")]
    map_type: Option<String>,
    #[serde(rename = "x-kubernetes-group-version-kind")]
    kinds: Vec<GroupVersionKind>,
    #[serde(rename = "$ref")]
    reference: Option<String>,
    all_of: Vec<Schema>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(untagged)]
enum Additional {
    Schema(Box<Schema>),
    Any(IgnoredAny),
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
struct GroupVersionKind {
    group: String,
    kind: String,
}

/// A pattern, compiled when it is first needed. It is no part of a schema's value.
#[derive(Clone, Debug, Default)]
struct Compiled(OnceLock<Option<Regex>>);

impl PartialEq for Compiled {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

static ANYTHING: LazyLock<Schema> = LazyLock::new(Schema::default);

impl Schema {
    pub fn anything() -> &'static Self {
        &ANYTHING
    }

    /// The schema of a field; `None` if the server would drop it.
    pub fn field(&self, name: &str) -> Option<&Self> {
        match (self.properties.get(name), &self.additional_properties) {
            (Some(field), _) | (None, Some(Additional::Schema(field))) => Some(field),
            (None, Some(Additional::Any(_))) => Some(Self::anything()),
            (None, None) => {
                let is_implied =
                    self.is_embedded_resource && ["apiVersion", "kind", "metadata"].contains(&name);
                let is_open = is_implied || self.preserves_unknown_fields || self.type_.is_none();
                is_open.then(Self::anything)
            }
        }
    }

    /// As [`Self::field`], where a field that the schema lacks may hold anything.
    pub fn field_or_any(&self, name: &str) -> &Self {
        self.field(name).unwrap_or(Self::anything())
    }

    /// The schema of a list's items.
    pub fn item(&self) -> &Self {
        self.items.as_deref().unwrap_or(Self::anything())
    }

    pub fn requires(&self, name: &str) -> bool {
        self.required.iter().any(|required| required == name)
    }

    /// Whether a string fits the pattern. One that only Go can read is left to the server.
    pub fn matches_pattern(&self, text: &str) -> bool {
        let compile = || Regex::new(self.pattern.as_ref()?).ok();
        let pattern = self.compiled_pattern.0.get_or_init(compile);
        pattern
            .as_ref()
            .is_none_or(|pattern| pattern.is_match(text))
    }

    /// Whether a map is owned and replaced only as a whole.
    pub fn is_atomic_map(&self) -> bool {
        self.map_type.as_deref() == Some("atomic")
    }

    /// The fields that tell a list's items apart, if their order does not. A set has none.
    pub fn list_keys(&self) -> Option<&[String]> {
        matches!(self.list_type.as_deref(), Some("map" | "set")).then_some(&self.list_map_keys)
    }

    /// The schema of `conditions`, if that is a list of typed conditions.
    pub fn conditions(&self) -> Option<&Self> {
        self.field("conditions").filter(|list| {
            list.type_.as_deref().is_none_or(|type_| type_ == "array")
                && ["type", "status"]
                    .iter()
                    .all(|name| list.item().field(name).is_some())
        })
    }

    /// Whether a status has the Gateway API's PolicyStatus shape.
    pub fn is_policy_status(&self) -> bool {
        self.properties.get("ancestors").is_some_and(|ancestors| {
            let fields = &ancestors.item().properties;
            ["ancestorRef", "controllerName", "conditions"]
                .iter()
                .all(|f| fields.contains_key(*f))
        })
    }

    /// Fills in defaults, as the server does when it reads or writes.
    pub fn apply_defaults(&self, value: &mut Value) {
        match value {
            Value::Object(fields) => {
                for (name, field) in &self.properties {
                    if let Some(default) = &field.default
                        && fields.get(name).is_none_or(Value::is_null)
                    {
                        fields.insert(name.clone(), default.clone());
                    }
                }
                for (name, value) in fields {
                    self.field(name)
                        .inspect(|field| field.apply_defaults(value));
                }
            }
            Value::Array(items) => {
                items
                    .iter_mut()
                    .for_each(|item| self.item().apply_defaults(item));
            }
            _ => {}
        }
    }

    /// The schema of a whole custom resource, as its CRD gives it.
    pub fn into_kind_schema(self) -> KindSchema {
        KindSchema {
            spec: Some(self.field("spec").cloned().unwrap_or_default()),
            status: self.field("status").cloned(),
            others: (self.properties.into_iter())
                .filter(|(name, _)| name != "spec" && name != "status")
                .collect(),
            omits_zeros: false,
        }
    }
}

/// The OpenAPI v3 document of one group and version.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct OpenApi {
    components: Components,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Components {
    schemas: BTreeMap<String, Box<Schema>>,
}

impl OpenApi {
    pub fn kind(&self, wanted: &GroupKind) -> Option<KindSchema> {
        let is_wanted = |kind: &GroupVersionKind| wanted.is(&kind.group, &kind.kind);
        let mut schemas = self.components.schemas.values();
        let root = schemas.find(|s| s.kinds.iter().any(is_wanted))?;
        let status = root.properties.get("status");
        // A CRD's schema is inlined; only Go types refer to one another.
        match status.filter(|status| status.target().is_some()) {
            None => Some(root.clone().into_kind_schema()),
            Some(status) => Some(KindSchema {
                spec: Some(Schema::default()),
                status: Some(self.resolve(status, &mut Vec::new())),
                omits_zeros: true,
                ..KindSchema::default()
            }),
        }
    }

    /// Inlines references. A type that contains itself accepts anything the second time.
    fn resolve<'a>(&'a self, schema: &'a Schema, within: &mut Vec<&'a str>) -> Schema {
        if let Some(name) = schema.target() {
            let target = self.components.schemas.get(name);
            let target = target.filter(|_| !within.contains(&name));
            within.push(name);
            let resolved = target.map(|target| self.resolve(target, within));
            within.pop();
            return resolved.unwrap_or_default();
        }
        let mut resolve = |child: &'a Schema| Box::new(self.resolve(child, within));
        Schema {
            properties: (schema.properties.iter())
                .map(|(name, field)| (name.clone(), resolve(field)))
                .collect(),
            items: schema.items.as_deref().map(&mut resolve),
            additional_properties: match &schema.additional_properties {
                Some(Additional::Schema(values)) => Some(Additional::Schema(resolve(values))),
                other => other.clone(),
            },
            // These describe Go's zero values; the server does not apply them.
            default: None,
            ..schema.clone()
        }
    }
}

impl Schema {
    fn target(&self) -> Option<&str> {
        let reference = self
            .reference
            .as_ref()
            .or_else(|| self.all_of.first()?.reference.as_ref());
        reference?.strip_prefix("#/components/schemas/")
    }
}
