//! ClusterProfiles. A profile says where its cluster is, and the user's own file says how to log in.

use std::{collections::BTreeMap, path::Path};

use anyhow::{Context, bail};
use kube::config::{AuthInfo, Cluster, ExecConfig};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

use super::{Entry, unattended, untrusted};
use crate::{
    api::{Condition, Object, Truth, json},
    client::ClusterConfig,
    files,
};

const EXTENSIONS: &str = "clusterprofiles.multicluster.x-k8s.io/exec";

/// The second list is the first under its old name.
const OFFERS: [&str; 2] = ["accessProviders", "credentialProviders"];

/// The content of `--clusterprofile-provider-file`.
#[derive(Clone, Default, Deserialize)]
pub struct AccessProviders {
    providers: Vec<AccessProvider>,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
struct AccessProvider {
    name: String,
    exec_config: Exec,
    #[serde(default, rename = "profileSourcedCLIArgsPolicy")]
    args_policy: ArgsPolicy,
    #[serde(default, rename = "profileSourcedEnvVarsPolicy")]
    env_policy: EnvPolicy,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Exec {
    api_version: Option<String>,
    command: String,
    args: Option<Vec<String>>,
    env: Option<Vec<Variable>>,
    #[serde(default)]
    provide_cluster_info: bool,
}

#[derive(Clone, Deserialize)]
struct Variable {
    name: String,
    value: String,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
enum ArgsPolicy {
    #[default]
    #[serde(alias = "")]
    Ignore,
    Append,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
enum EnvPolicy {
    #[default]
    #[serde(alias = "")]
    Ignore,
    AppendIfNotExists,
    Replace,
}

impl AccessProviders {
    /// Also returns the file's content, which a Deployment needs too.
    pub fn read(path: &Path) -> anyhow::Result<(Self, Value)> {
        let Ok([document]) = <[_; 1]>::try_from(files::read_values(path)?) else {
            let path = path.display();
            bail!("{path}: expected one document with a list of providers");
        };
        let providers = serde_path_to_error::deserialize(&document.value);
        let providers = providers.with_context(|| document.origin.to_string())?;
        Ok((providers, document.value))
    }

    pub(super) fn entry(&self, profile: &Object) -> Entry {
        let problem = |what: String| format!("in the ClusterProfile {}, {what}", profile.key());
        let is_unhealthy =
            |it: &Condition| it.type_ == "ControlPlaneHealthy" && it.status != Truth::True;
        let (status, login) = (profile.status(), self.login(profile));
        let unhealthy = Condition::all_in(status).into_iter().find(is_unhealthy);
        let offers = OFFERS.iter().flat_map(|list| json::items(&status[list]));
        let servers = offers.filter_map(|it| it["cluster"]["server"].as_str());
        Entry {
            servers: servers.map(str::to_owned).collect(),
            not_ready: unhealthy.map(|it| problem(format!("ControlPlaneHealthy is {}", it.status))),
            ..Entry::new(profile.name(), profile, login.map_err(problem))
        }
    }

    /// By the first provider in the file that the profile names too.
    fn login(&self, profile: &Object) -> Result<ClusterConfig, String> {
        let found = self.providers.iter().find_map(|provider| {
            let offer = |list| json::find(&profile.status()[list], "name", &provider.name);
            (OFFERS.into_iter()).find_map(|list| Some((provider, list, offer(list)?)))
        });
        let (provider, list, access) = found
            .ok_or("status.accessProviders names no provider of --clusterprofile-provider-file")?;
        let field = format!("status.{list}[{}].cluster", provider.name);
        let given: Cluster = untrusted::parse(&access["cluster"], &field)?;
        let user = AuthInfo {
            exec: Some(provider.exec_for(&given, &field)?),
            ..AuthInfo::default()
        };
        // As upstream does, this leaves out a file's path and all that would weaken TLS.
        let cluster = Cluster {
            server: given.server,
            certificate_authority_data: given.certificate_authority_data,
            proxy_url: given.proxy_url,
            extensions: given.extensions,
            ..Cluster::default()
        };
        // The command is the user's own.
        untrusted::vetted(cluster, user, true).map_err(|what| format!("{field} {what}"))
    }
}

impl AccessProvider {
    fn exec_for(&self, cluster: &Cluster, field: &str) -> Result<ExecConfig, String> {
        let exec = self.exec_config.clone();
        let mut args = exec.args.unwrap_or_default();
        if self.args_policy == ArgsPolicy::Append {
            args.extend(extension::<Vec<String>>(cluster, field, "additional-args")?);
        }
        let own = exec.env.into_iter().flatten().map(|it| (it.name, it.value));
        let added = || extension::<BTreeMap<String, String>>(cluster, field, "additional-envs");
        // Of two variables with one name, the later counts.
        let env = match self.env_policy {
            EnvPolicy::Ignore => own.collect(),
            EnvPolicy::AppendIfNotExists => added()?.into_iter().chain(own).collect(),
            EnvPolicy::Replace => own.chain(added()?).collect(),
        };
        Ok(ExecConfig {
            provide_cluster_info: exec.provide_cluster_info,
            ..unattended(exec.api_version, Some(exec.command), args, env)
        })
    }
}

fn extension<T: DeserializeOwned + Default>(
    cluster: &Cluster,
    field: &str,
    name: &str,
) -> Result<T, String> {
    let name = format!("{EXTENSIONS}/{name}");
    let found = (cluster.extensions.iter().flatten()).find(|it| it.name == name);
    let parse = |value| untrusted::parse(value, &format!("{field}.extensions[{name}]"));
    found.map_or(Ok(T::default()), |it| parse(&it.extension))
}
