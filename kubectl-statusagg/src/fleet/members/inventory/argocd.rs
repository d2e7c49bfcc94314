//! Argo CD's cluster Secrets.

use std::collections::BTreeMap;

use kube::config::{AuthInfo, Cluster, ExecConfig, NamedExtension};
use serde::Deserialize;
use serde_json::Value;

use super::{Entry, Options, unattended, untrusted};
use crate::{
    api::Object,
    client::ClusterConfig,
    fleet::{discovery::Hub, members::Namespaces},
};

pub const SELECTOR: (&str, &str) = ("argocd.argoproj.io/secret-type", "cluster");

/// Stands for the cluster that holds the Secrets, and is never dialled.
const IN_CLUSTER: &str = "https://kubernetes.default.svc";

/// Go matches these in any case.
const FIELDS: &str = "bearerToken username password tlsClientConfig insecure serverName caData certData \
    keyData execProviderConfig command args env apiVersion installHint provideClusterInfo config \
    awsAuthConfig clusterName roleARN profile proxyUrl disableCompression";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Config {
    bearer_token: Option<String>,
    username: Option<String>,
    password: Option<String>,
    tls_client_config: Option<Tls>,
    exec_provider_config: Option<Exec>,
    aws_auth_config: Option<Aws>,
    proxy_url: Option<String>,
    disable_compression: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Tls {
    insecure: Option<bool>,
    server_name: Option<String>,
    ca_data: Option<String>,
    cert_data: Option<String>,
    key_data: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Exec {
    command: Option<String>,
    args: Option<Vec<String>>,
    env: Option<BTreeMap<String, String>>,
    api_version: Option<String>,
    install_hint: Option<String>,
    provide_cluster_info: Option<bool>,
    config: Option<Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Aws {
    cluster_name: Option<String>,
    #[serde(rename = "roleARN")]
    role_arn: Option<String>,
    profile: Option<String>,
}

/// `None` for the hub itself.
pub(super) fn entry(secret: &Object, options: &Options, hub: &Hub) -> Option<Entry> {
    let text = |key: &str| (untrusted::text(secret, key).ok().flatten()).unwrap_or_default();
    let server = text("server");
    let server = server.trim().trim_end_matches('/');
    let login = match server {
        IN_CLUSTER if options.no_hub => Ok(hub.cluster.config()),
        IN_CLUSTER => return None,
        "" => Err(untrusted::problem(secret, "there is no key server")),
        _ => untrusted::text(secret, "config").and_then(|config| {
            let config = config.as_deref().unwrap_or("{}");
            login(server, config, options.allow_exec)
                .map_err(|what| untrusted::problem(secret, &what))
        }),
    };
    let (name, namespaces) = (text("name"), text("namespaces"));
    let names = [name.trim(), server, secret.name()];
    let name = names.into_iter().find(|name| !name.is_empty())?;
    let names = namespaces.split(',').map(|it| it.trim().to_owned());
    let namespaces = Namespaces {
        names: names.filter(|it| !it.is_empty()).collect(),
        cluster_scoped: text("clusterResources") == "true",
    };
    let mut entry = Entry::new(name, secret, login);
    if !["", IN_CLUSTER].contains(&server) {
        entry.servers = vec![server.to_owned()];
    }
    Some(Entry {
        unique_name: secret.name().to_owned(),
        namespaces: Some(namespaces).filter(|it| !it.names.is_empty()),
        ..entry
    })
}

fn login(server: &str, config: &str, allow_exec: bool) -> Result<ClusterConfig, String> {
    let config: Value = serde_json::from_str(config).map_err(|_| "config is not JSON")?;
    let config: Config = untrusted::parse(&respelt(config, 2), "config")?;
    let tls = config.tls_client_config.unwrap_or_default();
    let mut cluster = Cluster {
        server: Some(server.to_owned()),
        insecure_skip_tls_verify: tls.insecure,
        tls_server_name: tls.server_name,
        certificate_authority_data: tls.ca_data,
        proxy_url: config.proxy_url,
        disable_compression: config.disable_compression,
        ..Cluster::default()
    };
    let mut user = AuthInfo {
        client_certificate_data: tls.cert_data,
        client_key_data: tls.key_data.map(Into::into),
        ..AuthInfo::default()
    };
    let (field, exec) = match config.aws_auth_config {
        Some(aws) => ("awsAuthConfig", Some(aws.into_exec())),
        None => ("execProviderConfig", config.exec_provider_config),
    };
    match exec {
        Some(exec) => {
            let name = "client.authentication.k8s.io/exec".to_owned();
            let named = |extension| vec![NamedExtension { name, extension }];
            cluster.extensions = exec.config.map(named);
            let (args, env) = (exec.args.unwrap_or_default(), exec.env.unwrap_or_default());
            user.exec = Some(ExecConfig {
                install_hint: exec.install_hint,
                provide_cluster_info: exec.provide_cluster_info.unwrap_or_default(),
                ..unattended(exec.api_version, exec.command, args, env)
            });
        }
        None => {
            user.token = config.bearer_token.map(|token| token.trim().into());
            (user.username, user.password) = (config.username, config.password.map(Into::into));
        }
    }
    untrusted::vetted(cluster, user, allow_exec).map_err(|what| {
        match what.strip_prefix("has exec") {
            Some(rest) => format!("config has {field}{rest}"),
            None => format!("the cluster {what}"),
        }
    })
}

/// Gives the known fields of the top `levels` their usual spelling.
fn respelt(value: Value, levels: usize) -> Value {
    match value {
        Value::Object(fields) if levels > 0 => {
            let respell = |(name, value): (String, Value)| {
                let mut fields = FIELDS.split(' ');
                let known = fields.find(|known| known.eq_ignore_ascii_case(&name));
                (known.map_or(name, String::from), respelt(value, levels - 1))
            };
            fields.into_iter().map(respell).collect()
        }
        other => other,
    }
}

impl Aws {
    fn into_exec(self) -> Exec {
        let flags = [
            ("--cluster-name", self.cluster_name),
            ("--role-arn", self.role_arn),
            ("--profile", self.profile),
        ];
        let mut args = vec!["aws".to_owned()];
        for (flag, value) in flags {
            if let Some(value) = value.filter(|it| !it.is_empty()) {
                args.extend([flag.to_owned(), value]);
            }
        }
        Exec {
            command: Some("argocd-k8s-auth".to_owned()),
            args: Some(args),
            api_version: Some("client.authentication.k8s.io/v1beta1".to_owned()),
            ..Exec::default()
        }
    }
}
