//! The names that a kind goes by, and finding it by any of them.

use itertools::Itertools;

use super::{GATEWAY_API, GroupKind, text};

/// A kind as a cluster serves it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Resource {
    pub kind: GroupKind,
    pub version: String,
    pub plural: String,
    pub short_names: Vec<String>,
    pub categories: Vec<String>,
    pub namespaced: bool,
    pub has_status_subresource: bool,
    /// The cache asks for no more than the metadata.
    pub only_metadata: bool,
}

/// The usual ways in which a word that is nothing like a type gets taken for one.
const NOT_A_TYPE: &str = "; an object is TYPE/NAME, and a flag's values are written as --members=a,b or --dry-run=server";

#[derive(Debug, thiserror::Error)]
#[error("there is no resource type {name:?}{hint}")]
pub struct UnknownType {
    name: String,
    hint: String,
}

impl Resource {
    /// A namespaced kind in `v1` with the usual plural, for when no cluster is asked.
    pub fn usual(group: &str, kind: &str) -> Self {
        Self {
            kind: GroupKind::new(group, kind),
            version: "v1".to_owned(),
            plural: usual_plural(kind),
            namespaced: true,
            ..Self::default()
        }
    }

    /// `v1` or `apps/v1`.
    pub fn api_version(&self) -> String {
        let slash = if self.kind.group.is_empty() { "" } else { "/" };
        format!("{}{slash}{}", self.kind.group, self.version)
    }

    /// `httproutes.gateway.networking.k8s.io`, as RBAC errors and kubectl spell it.
    pub fn qualified_plural(&self) -> String {
        let dot = if self.kind.group.is_empty() { "" } else { "." };
        format!("{}{dot}{}", self.plural, self.kind.group)
    }

    fn names(&self) -> impl Iterator<Item = String> {
        let long = [self.plural.clone(), self.kind.kind.to_lowercase()];
        long.into_iter().chain(self.short_names.iter().cloned())
    }

    /// Whether `NAME[.VERSION][.GROUP]`, in lower case, names this. A group may be cut short.
    fn answers_to(&self, word: &str) -> bool {
        let (name, qualifier) = word.split_once('.').unwrap_or((word, ""));
        let version = format!("{}.", self.version);
        let group = qualifier.strip_prefix(&version).unwrap_or(qualifier);
        self.names().any(|known| known == name) && self.kind.group.starts_with(group)
    }
}

/// The resources that a type on the command line stands for: one, or a category's.
/// `served` lists each kind's preferred version first.
pub fn resolve<'a>(word: &str, served: &'a [Resource]) -> Result<Vec<&'a Resource>, UnknownType> {
    let lower = word.to_lowercase();
    // Istio has a Gateway too, and Knative a Service.
    let priority = |resource: &&Resource| match resource.kind.group.as_str() {
        "" => 0,
        GATEWAY_API => 1,
        _ => 2,
    };
    let answering = served.iter().filter(|it| it.answers_to(&lower));
    if let Some(named) = answering.min_by_key(priority) {
        return Ok(vec![named]);
    }
    let category = Vec::from_iter(preferred(served).filter(|it| it.categories.contains(&lower)));
    if category.is_empty() {
        let names = || served.iter().flat_map(Resource::names);
        let hint = match names().any(|name| text::is_near(word, &name)) {
            true => text::did_you_mean(word, names()),
            false => NOT_A_TYPE.to_owned(),
        };
        let name = word.to_owned();
        return Err(UnknownType { name, hint });
    }
    Ok(category)
}

/// The plural alone if that names this kind among the `served` ones, and else with its group.
pub fn shortest_plural(resource: &Resource, served: &[Resource]) -> String {
    match resolve(&resource.plural, served).as_deref() {
        Ok([found]) if found.kind == resource.kind => resource.plural.clone(),
        _ => resource.qualified_plural(),
    }
}

/// Each kind once, in its preferred version.
pub fn preferred(served: &[Resource]) -> impl Iterator<Item = &Resource> {
    served.iter().unique_by(|resource| &resource.kind)
}

/// The plural that nearly every CRD gives a kind, for files that come without their CRD.
pub fn usual_plural(kind: &str) -> String {
    let lower = kind.to_lowercase();
    match lower.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ if lower.ends_with(['s', 'x']) || lower.ends_with("ch") => format!("{lower}es"),
        _ => format!("{lower}s"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolved(word: &str) -> Result<String, String> {
        let gateway = |group: &str, version: &str| Resource {
            kind: GroupKind::new(group, "Gateway"),
            version: version.to_owned(),
            plural: "gateways".to_owned(),
            short_names: vec!["gtw".to_owned()],
            categories: vec!["networking".to_owned()],
            ..Resource::default()
        };
        let served = [
            gateway("networking.istio.io", "v1"),
            gateway(GATEWAY_API, "v1"),
            gateway(GATEWAY_API, "v1beta1"),
        ];
        let found = resolve(word, &served).map_err(|error| error.to_string())?;
        Ok(found.into_iter().map(Resource::api_version).join(" "))
    }

    #[test]
    fn a_type_answers_to_every_spelling_that_kubectl_takes() {
        for word in [
            "gateways",
            "Gateway",
            "GTW",
            "gateways.gateway.networking.k8s.io",
        ] {
            assert_eq!(resolved(word).unwrap(), "gateway.networking.k8s.io/v1");
        }
        assert_eq!(
            resolved("gateway.networking.istio").unwrap(),
            "networking.istio.io/v1"
        );
        assert_eq!(
            resolved("gtw.v1beta1.gateway").unwrap(),
            "gateway.networking.k8s.io/v1beta1"
        );
        assert_eq!(
            resolved("networking").unwrap(),
            "networking.istio.io/v1 gateway.networking.k8s.io/v1"
        );
    }

    #[test]
    fn an_unknown_type_names_the_nearest() {
        assert_eq!(
            resolved("gatway").unwrap_err(),
            r#"there is no resource type "gatway"; did you mean "gateway"?"#
        );
    }
}
