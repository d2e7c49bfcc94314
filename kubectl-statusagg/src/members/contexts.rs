//! Kubeconfig contexts as members.

use super::{Error, Member};
use crate::{
    cluster::{Contexts, Kubeconfig},
    model::pattern,
};

/// The patterns of `--members`.
#[derive(Clone)]
pub struct ContextPatterns {
    patterns: Vec<String>,
    hub: Option<String>,
    kubeconfig: Kubeconfig,
    last: Option<Contexts>,
}

impl ContextPatterns {
    /// No pattern matches the context `hub`.
    pub fn new(patterns: &[String], hub: Option<&str>, kubeconfig: Kubeconfig) -> Self {
        Self {
            patterns: patterns.to_vec(),
            hub: hub.map(str::to_owned),
            kubeconfig,
            last: None,
        }
    }

    /// `None` if the kubeconfig has not changed since the last success.
    pub(super) fn members(&mut self) -> Result<Option<Vec<Member>>, Error> {
        let contexts = self.kubeconfig.contexts()?;
        if self
            .last
            .as_ref()
            .is_some_and(|last| last.is_same(&contexts))
        {
            return Ok(None);
        }
        let names = pattern::pick(&self.patterns, &contexts.names(), self.hub.as_deref())?;
        let members = names.iter().map(|name| Member::live(contexts.member(name)));
        let members = members.collect();
        self.last = Some(contexts);
        Ok(Some(members))
    }
}
