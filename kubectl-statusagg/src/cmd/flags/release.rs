//! The flags that select a release.

use anyhow::ensure;
use clap::ArgGroup;

use super::{ConnectionArgs, ReadArgs};
use crate::{
    api::{Key, text::is_word},
    fleet::{
        Options,
        members::{Member, Provider},
        release::{Destinations, Release, Tool},
    },
};

/// Where Argo CD is installed by default.
const ARGO_CD: &str = "argocd";

/// The flags of the commands that give verdicts, on a release or on any objects.
#[derive(Debug, clap::Args)]
#[command(group = ArgGroup::new("release").conflicts_with_all(["words", "exclude", "manifests", "local", "selector", "all_kinds", "member_manifests", "karmada"]))]
pub struct VerdictArgs {
    #[command(flatten)]
    pub read: ReadArgs,

    /// Select the objects of this Helm release, and hold each member to its latest revision's manifest
    #[arg(long, value_name = "NAME", group = "release", value_parser = key, help_heading = "Releases")]
    helm_release: Option<Key>,

    /// Select the objects of an Argo CD Application or ApplicationSet; the members are its destinations
    #[arg(long, value_name = "[NS/]NAME", group = "release", value_parser = key, help_heading = "Releases")]
    argocd_app: Option<Key>,

    /// Select this Flux Kustomization on each member, and the objects of its inventory
    #[arg(long, value_name = "[NS/]NAME", group = "release", value_parser = key, help_heading = "Releases")]
    flux_kustomization: Option<Key>,

    /// `wait --revision`.
    #[arg(skip)]
    pub revision: Option<String>,
}

/// The name goes into a selector, where any other character would mean something.
fn key(text: &str) -> Result<Key, &'static str> {
    let key = Key::parse(text);
    if key.name.is_empty() || !is_word(&key.name, "-.") || !is_word(&key.namespace, "-.") {
        return Err("expected NAME or NAMESPACE/NAME");
    }
    Ok(key)
}

impl VerdictArgs {
    pub fn release(&self) -> Option<&Key> {
        let given = self.helm_release.as_ref().or(self.argocd_app.as_ref());
        given.or(self.flux_kustomization.as_ref())
    }

    /// As [`ReadArgs::options`], with the release if one is given. If it `waits`, that need not exist yet.
    pub fn options(&self, connection: &ConnectionArgs, waits: bool) -> anyhow::Result<Options> {
        let mut options = match self.release() {
            Some(key) => self.of_release(key.clone(), connection, waits)?,
            None => self.read.options(connection)?,
        };
        options.selection.is_for_verdicts = true;
        options.rules.shows_values = self.read.show_values;
        Ok(options)
    }

    /// A release needs no hub, and with no members is that of the current cluster.
    fn of_release(
        &self,
        mut key: Key,
        connection: &ConnectionArgs,
        waits: bool,
    ) -> anyhow::Result<Options> {
        let mut judge = self.read.judge.clone();
        let members = &mut judge.members;
        let mut namespace = connection.namespace.clone();
        if self.argocd_app.is_some() {
            ensure!(
                members.member_file.is_empty(),
                "--argocd-app reads clusters, and --member-file gives none"
            );
            let installed_in = members.argocd.as_deref().unwrap_or(ARGO_CD);
            namespace.get_or_insert(installed_in.to_owned());
            if members.is_empty() {
                members.argocd = Some(ARGO_CD.to_owned());
            }
        }
        if key.namespace.is_empty() {
            key.namespace = namespace.unwrap_or_default();
        }
        let mut options = judge.without_hub(connection)?;
        let tool = if self.argocd_app.is_some() {
            let destinations =
                Destinations::new(key.clone(), std::mem::take(&mut options.providers), waits);
            options.providers = vec![Provider::Destinations(Box::new(destinations.clone()))];
            options.management = Some(connection.management()?);
            Tool::ArgoCd(destinations)
        } else if self.helm_release.is_some() {
            Tool::Helm
        } else {
            Tool::Flux
        };
        if options.providers.is_empty() {
            let current = Member::live("context", connection.cluster()?.config());
            options.providers.push(Provider::Current(Box::new(current)));
        }
        (options.is_watch, options.selection.namespace) = (waits, None);
        options.release = Some(Release::new(tool, key, self.revision.clone()));
        Ok(options)
    }
}
