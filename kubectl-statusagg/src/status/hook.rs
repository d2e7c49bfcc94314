//! Helm's and Argo CD's hooks: a rendered chart has them all, and a cluster only some.

use crate::api::Object;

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
        let says = |tool: &str, annotation: &str, word: &str| {
            let words = manifest
                .annotation(&format!("{tool}/{annotation}"))
                .unwrap_or_default();
            words.split(',').any(|it| it.trim() == word)
        };
        let is_deleted = says("helm.sh", "hook-delete-policy", "hook-succeeded")
            || says("argocd.argoproj.io", "hook-delete-policy", "HookSucceeded")
            || !manifest.spec()["ttlSecondsAfterFinished"].is_null()
            || manifest.metadata()["generateName"] == manifest.name();
        let runs = |tool, phases: &[&str]| phases.iter().any(|it| says(tool, "hook", it));
        // Argo CD ignores Helm's hook on an object that has one of its own.
        let (on_install, on_upgrade) = if manifest.annotation("argocd.argoproj.io/hook").is_some() {
            [runs("argocd.argoproj.io", &["PreSync", "Sync", "PostSync"]); 2].into()
        } else if manifest.annotation("helm.sh/hook").is_some() {
            (
                runs("helm.sh", &["pre-install", "post-install"]),
                runs("helm.sh", &["pre-upgrade", "post-upgrade"]),
            )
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
