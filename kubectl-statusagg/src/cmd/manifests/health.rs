//! `manifests argocd` and `manifests flux`: the kinds that get a health check, and which conditions
//! decide. The checks themselves are in `templates/`.

use askama::Template;
use itertools::Itertools;
use kube::core::GroupVersionKind;

use crate::{
    api::text::is_word,
    rules::{Role, conventions},
};

const ROUTES: [&str; 5] = [
    "gateway.networking.k8s.io/v1/HTTPRoute",
    "gateway.networking.k8s.io/v1/GRPCRoute",
    "gateway.networking.k8s.io/v1/TLSRoute",
    "gateway.networking.k8s.io/v1/TCPRoute",
    "gateway.networking.k8s.io/v1/UDPRoute",
];
const POLICIES: [&str; 7] = [
    "gateway.networking.k8s.io/v1/BackendTLSPolicy",
    "gateway.networking.x-k8s.io/v1alpha1/XBackendTrafficPolicy",
    "gateway.envoyproxy.io/v1alpha1/BackendTrafficPolicy",
    "gateway.envoyproxy.io/v1alpha1/ClientTrafficPolicy",
    "gateway.envoyproxy.io/v1alpha1/EnvoyExtensionPolicy",
    "gateway.envoyproxy.io/v1alpha1/EnvoyPatchPolicy",
    "gateway.envoyproxy.io/v1alpha1/SecurityPolicy",
];

#[derive(Debug, clap::Args)]
pub struct Args {
    /// One more kind whose status has `ancestors`
    #[arg(long = "policy", value_name = "GROUP/VERSION/KIND", value_delimiter = ',', value_parser = parse)]
    policies: Vec<GroupVersionKind>,
}

/// A patch for the ConfigMap `argocd-cm`.
#[derive(Template)]
#[template(path = "argocd.yaml", escape = "none")]
pub struct ArgoCd(pub Checks);

/// A patch for a Kustomization's `spec.healthCheckExprs`.
#[derive(Template)]
#[template(path = "flux.yaml", escape = "none")]
pub struct Flux(pub Checks);

pub struct Checks {
    routes: Vec<GroupVersionKind>,
    policies: Vec<GroupVersionKind>,
    /// The types that mean failure when False, and that must be True wherever they are present.
    positive: String,
    /// The types that mean failure when True.
    faults: String,
}

impl From<Args> for Checks {
    fn from(args: Args) -> Self {
        let routes = Vec::from_iter(ROUTES.into_iter().flat_map(parse));
        let mut policies = Vec::from_iter(POLICIES.into_iter().flat_map(parse));
        for kind in args.policies {
            // Flux refuses a second check for a group and kind, whatever the version.
            let mut known = routes.iter().chain(&policies);
            if !known.any(|it| it.group == kind.group && it.kind == kind.kind) {
                policies.push(kind);
            }
        }
        // Lua and CEL both read `'a', 'b'`.
        let quoted = |roles| format!("'{}'", conventions::common_types(roles).join("', '"));
        Self {
            routes,
            policies,
            positive: quoted(&[Role::Required, Role::Optional]),
            faults: quoted(&[Role::Fault]),
        }
    }
}

/// Takes only what an API server would, so the parts are safe to print in YAML.
fn parse(text: &str) -> Result<GroupVersionKind, &'static str> {
    let is_name =
        |part: &str| part.starts_with(|c: char| c.is_ascii_alphanumeric()) && is_word(part, ".-");
    match text.split('/').collect_array() {
        Some(parts @ [group, version, kind]) if parts.into_iter().all(is_name) => {
            Ok(GroupVersionKind::gvk(group, version, kind))
        }
        _ => Err("expected GROUP/VERSION/KIND, such as kuadrant.io/v1/AuthPolicy"),
    }
}
