//! What the Argo CD and Flux checks share: the kinds they cover, and which conditions decide.

use std::str::FromStr;

use crate::{
    api::GATEWAY_API,
    rules::{Role, conventions},
};

/// Types that mean failure when False, and that must be True wherever they are present.
pub(super) fn positive() -> Vec<&'static str> {
    conventions::common_types(&[Role::Required, Role::Optional])
}

/// Types that mean failure when True.
pub(super) fn faults() -> Vec<&'static str> {
    conventions::common_types(&[Role::Fault])
}

/// A kind that gets a health check.
#[derive(Clone, Debug)]
pub struct Kind {
    pub(super) group: String,
    pub(super) version: String,
    pub(super) name: String,
}

#[derive(Debug, thiserror::Error)]
#[error("expected GROUP/VERSION/KIND, such as kuadrant.io/v1/AuthPolicy")]
pub struct InvalidKind;

/// The kinds to print checks for, by the shape of their status. None is there twice.
pub struct Kinds {
    pub(super) routes: Vec<Kind>,
    pub(super) policies: Vec<Kind>,
}

impl Kinds {
    /// The Gateway API's routes and policies, Envoy Gateway's policies, and `more_policies`.
    pub fn with_policies(more_policies: &[Kind]) -> Self {
        let routes = Kind::each(
            GATEWAY_API,
            "v1",
            &["HTTPRoute", "GRPCRoute", "TLSRoute", "TCPRoute", "UDPRoute"],
        );
        let envoy_gateway = [
            "BackendTrafficPolicy",
            "ClientTrafficPolicy",
            "EnvoyExtensionPolicy",
            "EnvoyPatchPolicy",
            "SecurityPolicy",
        ];
        let mut policies = [
            Kind::each(GATEWAY_API, "v1", &["BackendTLSPolicy"]),
            Kind::each(
                "gateway.networking.x-k8s.io",
                "v1alpha1",
                &["XBackendTrafficPolicy"],
            ),
            Kind::each("gateway.envoyproxy.io", "v1alpha1", &envoy_gateway),
        ]
        .concat();
        for kind in more_policies {
            // Flux refuses a second check for a group and kind, whatever the version.
            if !routes
                .iter()
                .chain(&policies)
                .any(|known| known.group == kind.group && known.name == kind.name)
            {
                policies.push(kind.clone());
            }
        }
        Self { routes, policies }
    }
}

impl Kind {
    fn new(group: &str, version: &str, name: &str) -> Self {
        Self {
            group: group.to_owned(),
            version: version.to_owned(),
            name: name.to_owned(),
        }
    }

    fn each(group: &str, version: &str, names: &[&str]) -> Vec<Self> {
        names
            .iter()
            .map(|name| Self::new(group, version, name))
            .collect()
    }
}

impl FromStr for Kind {
    type Err = InvalidKind;

    /// Takes only what an API server would, so the parts are safe to print in YAML.
    fn from_str(text: &str) -> Result<Self, InvalidKind> {
        let is_name = |part: &&str| {
            part.starts_with(|c: char| c.is_ascii_alphanumeric())
                && part
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || c == '.' || c == '-')
        };
        let parts: Vec<&str> = text.split('/').collect();
        match parts[..] {
            [group, version, name] if parts.iter().all(is_name) => {
                Ok(Self::new(group, version, name))
            }
            _ => Err(InvalidKind),
        }
    }
}

/// `'a', 'b'`, which Lua and CEL both read.
pub(super) fn quoted(types: &[&str]) -> String {
    types
        .iter()
        .map(|type_| format!("'{type_}'"))
        .collect::<Vec<_>>()
        .join(", ")
}

/// A YAML value for `script`: a literal block under `anchor` the first time, and an alias after.
pub(super) fn shared_block(anchor: &str, script: &str, first: bool, indent: usize) -> String {
    if !first {
        return format!("*{anchor}");
    }
    script.lines().fold(format!("&{anchor} |"), |block, line| {
        let indent = if line.is_empty() { 0 } else { indent };
        format!("{block}\n{:indent$}{line}", "")
    })
}
