//! Kubeconfig contexts as members.

use std::collections::HashMap;

use super::{Error, Member};
use crate::{
    api::pattern,
    client::{Contexts, Kubeconfig},
    terminal,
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
        let mut aliases = Vec::new();
        let terms = self.patterns.iter().map(|term| {
            // The name of a context may hold a `=` too.
            let parts = term
                .trim()
                .split_once('=')
                .filter(|_| !contexts.has(term.trim()));
            aliases.extend(parts.map(|(alias, context)| (context, alias)));
            parts
                .map_or(term.as_str(), |(_, context)| context)
                .to_owned()
        });
        let terms: Vec<String> = terms.collect();
        if aliases
            .iter()
            .any(|(context, alias)| alias.is_empty() || context.contains(['*', '?']))
        {
            return Err(Error::usage(
                "--members NAME=CONTEXT takes a name and one context, not a pattern",
            ));
        }
        let count = aliases.len();
        let aliases: HashMap<&str, &str> = aliases.into_iter().collect();
        if aliases.len() < count {
            return Err(Error::usage("--members gives one context two names"));
        }
        let hub = self.hub.as_deref();
        let picked = match (&self.last, contexts.names()) {
            // A file with no context at all may be one that is being written.
            (Some(_), names) if !names.is_empty() => pattern::follow(&terms, &names, hub),
            (_, names) => pattern::pick(&terms, &names, hub)?,
        };
        if let Some(hub) = hub
            .filter(|hub| self.last.is_none() && contexts.has(hub) && pattern::covers(&terms, hub))
        {
            // The current context may be a member that the user happens to be looking at.
            if terms.iter().any(|it| {
                it.trim() != "*"
                    && !it.contains('!')
                    && pattern::covers(std::slice::from_ref(it), hub)
            }) {
                return Err(pattern::Error::MatchesHub(hub.to_owned()).into());
            }
            terminal::warn(format_args!(
                "--members leaves out {hub}, which is the hub; with --no-hub, get, describe, wait and \
                 check count it as a member, and '!{hub}' silences this"
            ));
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
