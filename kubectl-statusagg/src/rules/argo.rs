//! Argo CD's health scripts among the user's rules: which one is for which kind.

use std::fmt;

use wildmatch::WildMatch;

use crate::{
    api::GroupKind,
    rules::script::{self, ArgoScript},
};

/// A script that has not been compiled, nor perhaps read. Most are for kinds that nobody selects.
pub struct ArgoSource {
    /// As Argo CD spells it: `GROUP/KIND`, or `KIND` in the core group. It may have wildcards.
    pub key: String,
    /// As in Argo CD, a script in `argocd-cm` goes before one in a folder.
    pub is_override: bool,
    pub load: Box<dyn Fn() -> Result<ArgoScript, script::Error> + Send + Sync>,
}

impl fmt::Debug for ArgoSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the health script of {}", self.key)
    }
}

/// An exact key goes before a wildcard, and a later script before an earlier one.
pub(super) fn source_for<'a>(all: &'a [ArgoSource], kind: &GroupKind) -> Option<&'a ArgoSource> {
    let key = match kind.group.as_str() {
        "" => kind.kind.clone(),
        group => format!("{group}/{}", kind.kind),
    };
    let matching = all
        .iter()
        .filter(|it| WildMatch::new(&it.key).matches(&key));
    matching.max_by_key(|it| (it.is_override, it.key == key))
}
