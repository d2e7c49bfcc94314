//! The flags that select objects, and say where the hub's come from.

use std::path::PathBuf;

use clap::ArgGroup;

use super::ConnectionArgs;
use crate::{
    api::Selector,
    client::ConfigError,
    files::{self, manifests},
    fleet::{
        Options, Source,
        discovery::{Exclusion, Selection},
    },
};

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Objects", group = ArgGroup::new("manifests").args(["files", "kustomizations"]).multiple(true))]
pub struct ObjectArgs {
    /// TYPE[,TYPE] [NAME...] or TYPE/NAME... [default: Gateway API kinds, policies, Backend, Installation]
    #[arg(value_name = "TYPE|NAME")]
    pub words: Vec<String>,

    /// Select the objects in a file, a folder or - (standard input)
    #[arg(short = 'f', long = "filename", value_name = "PATH")]
    pub files: Vec<PathBuf>,

    /// Select the objects of a kustomization, as `kubectl kustomize` renders it
    #[arg(short = 'k', long = "kustomize", value_name = "PATH")]
    kustomizations: Vec<PathBuf>,

    /// Select every kind that has a status; cluster-scoped ones only with -l
    #[arg(long, conflicts_with = "words")]
    pub all_kinds: bool,

    /// Select across all namespaces
    #[arg(short = 'A', long)]
    pub all_namespaces: bool,

    /// Select by label
    #[arg(short = 'l', long, value_name = "SELECTOR")]
    pub selector: Option<Selector>,

    /// Leave these objects out
    #[arg(long, value_name = "TYPE[/NAME]", value_delimiter = ',')]
    pub exclude: Vec<Exclusion>,

    /// Take the objects of -f or -k as the hub, and contact none
    #[arg(long, requires = "manifests")]
    pub local: bool,

    /// With --local, CRDs that give the schemas
    #[arg(long, value_name = "PATH", requires = "local")]
    pub crds: Vec<PathBuf>,

    /// StatusRules, Karmada's scripts, or Argo CD's or Flux's health checks, to lay over the built-in rules
    #[arg(long, value_name = "PATH")]
    pub rules: Vec<PathBuf>,
}

impl ObjectArgs {
    pub fn has_files(&self) -> bool {
        !self.files.is_empty() || !self.kustomizations.is_empty()
    }

    /// Reads the manifests and the rules, for a fleet that has no hub or members yet.
    pub fn without_hub(&self, connection: &ConnectionArgs) -> anyhow::Result<Options> {
        let read = || manifests::objects(&self.files, &self.kustomizations);
        let selection = Selection {
            words: self.words.clone(),
            files: [&self.files[..], &self.kustomizations].concat(),
            manifests: self.has_files().then(read).transpose()?,
            all_kinds: self.all_kinds,
            exclusions: self.exclude.clone(),
            namespace: connection.namespace.clone(),
            all_namespaces: self.all_namespaces,
            selector: self.selector.clone().unwrap_or_default(),
            ..Selection::default()
        };
        Ok(Options {
            selection,
            rules: files::rules::load(&self.rules)?,
            ..Options::default()
        })
    }

    /// The same, with the hub or the files that stand for it.
    pub fn options(&self, connection: &ConnectionArgs) -> anyhow::Result<Options> {
        let mut options = self.without_hub(connection)?;
        if self.local {
            options.source = Source::Files(manifests::crd_documents(&self.crds)?);
            "local".clone_into(&mut options.settings.hub_name);
            return Ok(options);
        }
        match connection.management() {
            Err(ConfigError::NoHub) => anyhow::bail!(
                "no hub: the kubeconfig has no current context; pass --context or another --kubeconfig, --no-hub to read only the members, or --local to work on files"
            ),
            management => Ok(options.with_hub(management?)),
        }
    }
}
