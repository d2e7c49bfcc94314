//! The flags that select a release.

use anyhow::ensure;
use clap::ArgGroup;

use super::{ConnectionArgs, ReadArgs};
use crate::{
    api::Key,
    fleet::{
        Options,
        members::{Member, Provider},
        release::{Destinations, Release, Tool},
    },
};

/// Where Argo CD is installed by default.
const ARGO_CD: &str = "argocd";

#[derive(Clone, Debug, clap::Args)]
#[command(
    next_help_heading = "Releases",
    group = ArgGroup::new("release").conflicts_with_all(["words", "exclude", "manifests", "local", "selector", "all_kinds", "member_manifests", "karmada"])
)]
pub struct ReleaseArgs {
    /// Select the objects of this Helm release, and hold each member to its latest revision's manifest
    #[arg(long, value_name = "NAME", group = "release", value_parser = key)]
    helm_release: Option<Key>,

    /// Select the objects of an Argo CD Application or ApplicationSet; the members are its destinations
    #[arg(long, value_name = "[NS/]NAME", group = "release", value_parser = key)]
    argocd_app: Option<Key>,

    /// Select this Flux Kustomization on each member, and the objects of its inventory
    #[arg(long, value_name = "[NS/]NAME", group = "release", value_parser = key)]
    flux_kustomization: Option<Key>,

    /// `wait --revision`.
    #[arg(skip)]
    pub revision: Option<String>,
}

/// The name goes into a selector, where any other character would mean something.
fn key(text: &str) -> Result<Key, &'static str> {
    let key = Key::parse(text);
    let is_valid = |name: &str| {
        name.chars()
            .all(|c| c.is_ascii_alphanumeric() || "-.".contains(c))
    };
    let is_valid = !key.name.is_empty() && is_valid(&key.name) && is_valid(&key.namespace);
    is_valid
        .then_some(key)
        .ok_or("expected NAME or NAMESPACE/NAME")
}

impl ReleaseArgs {
    pub fn is_given(&self) -> bool {
        self.helm_release.is_some()
            || self.argocd_app.is_some()
            || self.flux_kustomization.is_some()
    }

    /// As [`ReadArgs::options`], with the release if one is given. If it `waits`, that need not exist yet.
    pub fn options(
        &self,
        read: &ReadArgs,
        connection: &ConnectionArgs,
        waits: bool,
    ) -> anyhow::Result<Options> {
        let given = [
            &self.helm_release,
            &self.argocd_app,
            &self.flux_kustomization,
        ];
        let Some(mut key) = given.into_iter().flatten().next().cloned() else {
            return read.options(connection);
        };
        let mut read = read.clone();
        let members = &mut read.judge.members;
        let mut namespace = connection.namespace.clone();
        if self.argocd_app.is_some() {
            ensure!(
                members.member_file.is_empty(),
                "--argocd-app reads clusters, and --member-file gives none"
            );
            namespace = namespace
                .or(members.argocd.clone())
                .or(Some(ARGO_CD.to_owned()));
            if members.is_empty() {
                members.argocd = Some(ARGO_CD.to_owned());
            }
        }
        if key.namespace.is_empty() {
            key.namespace = namespace.unwrap_or_default();
        }
        let mut options = read.for_release(connection)?;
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
