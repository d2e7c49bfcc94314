//! The flags that `manifests rbac` and `manifests deploy` share, so that one line serves both.

use std::{ffi::OsStr, time::Duration};

use anyhow::ensure;
use clap::{ArgMatches, Args, Command, parser::ValueSource};
use serde_json::{Value, json};

use crate::{
    api::{Resource, text},
    client::ConfigError,
    cmd::flags::{self, ConnectionArgs, JudgeArgs, Match},
    fleet::discovery::Selection,
};

const FILE_FLAGS: [&str; 3] = [
    "--rules=",
    "--clusterprofile-provider-file=",
    "--member-kubeconfig=",
];

/// One Deployment, with its own service account and Lease of the same name.
pub struct Instance {
    pub name: String,
    pub namespace: String,
}

impl Instance {
    pub fn labels(&self) -> Value {
        json!({"app.kubernetes.io/name": "statusagg", "app.kubernetes.io/instance": self.name})
    }
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Instance")]
pub struct InstanceArgs {
    /// The name of the Deployment, its account and its Lease [default: made from the selection]
    #[arg(long, value_name = "NAME", value_parser = dns_label)]
    name: Option<String>,

    /// The namespace that it runs in; -n is that of the objects
    #[arg(long, value_name = "NAME", default_value = crate::fleet::heartbeat::NAMESPACE, value_parser = dns_label)]
    install_namespace: String,

    #[command(flatten)]
    pub aggregate: AggregateArgs,
}

/// What the instance's `aggregate` is given.
#[derive(Debug, clap::Args)]
#[command(
    mut_arg("files", |arg| arg.hide(true)),
    mut_arg("kustomizations", |arg| arg.hide(true)),
    mut_arg("member_manifests", |arg| arg.hide(true)),
    mut_arg("local", |arg| arg.hide(true)),
    mut_arg("crds", |arg| arg.hide(true)),
    mut_arg("member_file", |arg| arg.hide(true))
)]
pub struct AggregateArgs {
    /// Take over, for good, the fields and conditions that another writer holds
    #[arg(long)]
    force_conflicts: bool,

    /// How long a member may be silent before it counts as unreachable [default: 30s]
    #[arg(long, value_name = "DURATION", value_parser = second_or_more)]
    unreachable_after: Option<Duration>,

    /// How long the others wait for a leader that has gone silent [default: 15s]
    #[arg(long, value_name = "DURATION", value_parser = second_or_more)]
    lease_duration: Option<Duration>,

    /// Record an Event on the hub's object when its verdict changes
    #[arg(long)]
    pub record_events: bool,

    /// The most objects that get a series of their own in /metrics [default: 1000]
    #[arg(long, value_name = "N")]
    max_object_series: Option<usize>,

    #[command(flatten)]
    pub judge: JudgeArgs,
}

impl InstanceArgs {
    /// The selection, with its namespace spelled out: a pod's default is not this machine's.
    pub fn selection(&self, connection: &ConnectionArgs) -> anyhow::Result<Selection> {
        let (judge, objects) = (&self.aggregate.judge, &self.aggregate.judge.objects);
        ensure!(
            !objects.has_files()
                && judge.members.member_file.is_empty()
                && judge.member_manifests.is_empty(),
            "a pod does not have your files: select by type, namespace and label, and name live members"
        );
        let namespace = match &connection.namespace {
            None if !objects.all_namespaces => Some(match connection.cluster() {
                Ok(hub) => hub.default_namespace().to_owned(),
                Err(ConfigError::NoHub) => "default".to_owned(),
                Err(error) => return Err(error.into()),
            }),
            given => given.clone(),
        };
        Ok(Selection {
            words: objects.words.clone(),
            all_kinds: objects.all_kinds,
            by_owner: judge.match_ == Match::Owner,
            namespace,
            all_namespaces: objects.all_namespaces,
            selector: objects.selector.clone().unwrap_or_default(),
            ..Selection::default()
        })
    }

    /// Whether the instance's name depends on which types the hub serves.
    pub fn is_named_after_types(&self) -> bool {
        self.name.is_none() && !self.aggregate.judge.objects.words.is_empty()
    }

    pub fn instance(&self, selection: &Selection, served: &[Resource]) -> Instance {
        let name = self.name.clone();
        Instance {
            name: name.unwrap_or_else(|| selection.instance_name(served)),
            namespace: self.install_namespace.clone(),
        }
    }
}

/// The arguments of `aggregate` as they were typed, so that a new flag is passed on with no code
/// here. Files travel in a ConfigMap or a Secret, so their paths are left out.
pub fn arguments(typed: &ArgMatches, selection: &Selection) -> Vec<String> {
    let mut words = Vec::new();
    for arg in AggregateArgs::augment_args(Command::new("")).get_arguments() {
        let id = arg.get_id().as_str();
        if typed.value_source(id) != Some(ValueSource::CommandLine) {
            continue;
        }
        for value in typed.get_raw(id).into_iter().flatten().map(OsStr::display) {
            words.push(match arg.get_long() {
                None => value.to_string(),
                Some(flag) if arg.get_action().takes_values() => format!("--{flag}={value}"),
                Some(flag) => format!("--{flag}"),
            });
        }
    }
    words.retain(|word| !FILE_FLAGS.iter().any(|flag| word.starts_with(flag)));
    words.extend((selection.namespace.iter()).map(|name| format!("--namespace={name}")));
    words
}

fn dns_label(name: &str) -> Result<String, &'static str> {
    let valid = (text::is_dns_label(name) && name.len() <= 63).then(|| name.to_owned());
    valid.ok_or("expected up to 63 lower-case letters, digits and inner hyphens")
}

fn second_or_more(text: &str) -> Result<Duration, &'static str> {
    let duration = Some(flags::duration(text)?).filter(|duration| duration.as_secs() > 0);
    duration.ok_or("expected 1s or more")
}
