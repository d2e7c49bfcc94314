//! Health checks for Argo CD, in Lua.

use super::health::{self, Kind, Kinds, quoted, shared_block};

const HEADER: &str = "\
# Health checks for routes and policies. This is a patch: applying it would drop other settings.
#   kubectl -n argocd patch configmap argocd-cm --type merge --patch-file THIS_FILE
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
data:
";

/// A patch for the ConfigMap `argocd-cm`.
pub fn patch(kinds: &Kinds) -> String {
    let routes = checks(&kinds.routes, "route", include_str!("argocd/route.lua"));
    let policies = checks(&kinds.policies, "policy", include_str!("argocd/policy.lua"));
    format!("{HEADER}{routes}{policies}")
}

fn checks(kinds: &[Kind], anchor: &str, select_entries: &str) -> String {
    let script = format!(
        "local positive = {{{}}}\nlocal faults = {{{}}}\n{}\n{select_entries}",
        quoted(&health::positive()),
        quoted(&health::faults()),
        include_str!("argocd/judge.lua"),
    );
    let check = |(index, Kind { group, name, .. }): (usize, &Kind)| {
        let script = shared_block(anchor, &script, index == 0, 4);
        format!("  resource.customizations.health.{group}_{name}: {script}\n")
    };
    kinds.iter().enumerate().map(check).collect()
}
