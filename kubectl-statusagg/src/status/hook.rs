//! Helm's and Argo CD's hooks: a rendered chart has them all, and a cluster only some.

use crate::api::Object;

const HELM: &str = "helm.sh";
const ARGO_CD: &str = "argocd.argoproj.io";

/// Whether a cluster that has had a release has one of its objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    Always,
    /// It may not have run this time, or be deleted once it has. It counts while it is there.
    Maybe,
    /// It is for a test, a rollback, a failure or a deletion.
    Never,
}

impl Presence {
    pub fn of(manifest: &Object) -> Self {
        let annotation = |tool: &str, name: &str| manifest.annotation(&format!("{tool}/{name}"));
        let says = |tool: &str, name: &str, word: &str| {
            annotation(tool, name).is_some_and(|words| words.split(',').any(|it| it.trim() == word))
        };
        let is_deleted = says(HELM, "hook-delete-policy", "hook-succeeded")
            || says(ARGO_CD, "hook-delete-policy", "HookSucceeded")
            || !manifest.spec()["ttlSecondsAfterFinished"].is_null()
            || manifest.metadata()["generateName"] == manifest.name();
        let runs = |tool, phases: &[&str]| phases.iter().any(|it| says(tool, "hook", it));
        // Argo CD ignores Helm's hook on an object that has one of its own.
        let [on_install, on_upgrade] = if annotation(ARGO_CD, "hook").is_some() {
            [runs(ARGO_CD, &["PreSync", "Sync", "PostSync"]); 2]
        } else if annotation(HELM, "hook").is_some() {
            let on_install = runs(HELM, &["pre-install", "post-install"]);
            [on_install, runs(HELM, &["pre-upgrade", "post-upgrade"])]
        } else {
            return Self::Always;
        };
        match (on_install, on_upgrade) {
            (false, false) => Self::Never,
            (true, true) if !is_deleted => Self::Always,
            _ => Self::Maybe,
        }
    }
}
