//! Kubeconfig contexts as members.

use std::collections::HashMap;

use super::{Error, Member};
use crate::{
    api::pattern,
    client::{Contexts, Kubeconfig},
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
        if self.last.as_ref().is_some_and(|it| it.is_same(&contexts)) {
            return Ok(None);
        }
        let (mut terms, mut aliases) = (Vec::new(), HashMap::new());
        for term in self.patterns.iter().map(|term| term.trim()) {
            // The name of a context may hold a `=` too.
            let Some((alias, context)) = term.split_once('=').filter(|_| !contexts.has(term))
            else {
                terms.push(term.to_owned());
                continue;
            };
            if alias.is_empty() || context.contains(['*', '?']) {
                return Err(Error::usage(
                    "--members NAME=CONTEXT takes a name and one context, not a pattern",
                ));
            } else if aliases.insert(context, alias).is_some() {
                return Err(Error::usage("--members gives one context two names"));
            }
            terms.push(context.to_owned());
        }
        let hub = self.hub.as_deref();
        let picked = match (&self.last, contexts.names()) {
            // A file with no context at all may be one that is being written.
            (Some(_), names) if !names.is_empty() => pattern::follow(&terms, &names, hub),
            (_, names) => pattern::pick(&terms, &names, hub)?,
        };
        let is_left_out = |hub: &&str| contexts.has(hub) && pattern::covers(&terms, hub);
        if let Some(hub) = hub.filter(|_| self.last.is_none()).filter(is_left_out) {
            // The current context may be a member that the user happens to be looking at.
            let mut named = terms.iter().filter(|it| *it != "*" && !it.contains('!'));
            if named.any(|it| pattern::covers(std::slice::from_ref(it), hub)) {
                return Err(pattern::Error::MatchesHub(hub.to_owned()).into());
            }
            tracing::warn!(
                "--members leaves out {hub}, which is the hub; with --no-hub, get, describe, wait and \
                 check count it as a member, and '!{hub}' silences this"
            );
        }
        let member = |context: &String| {
            let name = aliases.get(context.as_str()).copied().unwrap_or(context);
            Member::live("members", contexts.member(context).named(name))
        };
        let members = picked.iter().map(member).collect();
        self.last = Some(contexts);
        Ok(Some(members))
    }
}
