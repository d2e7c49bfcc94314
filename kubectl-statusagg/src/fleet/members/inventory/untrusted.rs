//! Logins that somebody else wrote into a Secret. They may not run a command or read a file on this
//! machine, and no message quotes them.

use base64::prelude::{BASE64_STANDARD, Engine};
use kube::config::{AuthInfo, Cluster};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{
    api::{Object, json},
    client::ClusterConfig,
    files::kubeconfig,
};

/// The text under one key of a Secret; `None` if there is none.
pub fn text(secret: &Object, key: &str) -> Result<Option<String>, String> {
    let decode = |data: &str| String::from_utf8(BASE64_STANDARD.decode(data).ok()?).ok();
    let not_text = || problem(secret, &format!("{key} is not text"));
    let data = json::given(&secret.field("data")[key]);
    data.map(|it| decode(it).ok_or_else(not_text)).transpose()
}

pub fn problem(secret: &Object, what: &str) -> String {
    format!("in the Secret {}, {what}", secret.key())
}

/// A parser's own message would quote the value, so this gives only the field's path.
pub fn parse<T: DeserializeOwned>(value: &Value, key: &str) -> Result<T, String> {
    serde_path_to_error::deserialize(value)
        .map_err(|error| malformed(key, &error.path().to_string()))
}

fn malformed(key: &str, path: &str) -> String {
    match path {
        "." => format!("{key} is malformed"),
        path => format!("{key}.{path} is malformed"),
    }
}

/// The current context of the kubeconfig under the first of `keys` that a Secret has, and its server.
pub fn kubeconfig(
    secret: &Object,
    keys: &[&str],
    allow_exec: bool,
) -> (Result<ClusterConfig, String>, Option<String>) {
    let mut server = None;
    let mut login = || {
        for key in keys {
            if let Some(text) = text(secret, key)? {
                let (cluster, user) =
                    current_context(&text, key).map_err(|it| problem(secret, &it))?;
                server.clone_from(&cluster.server);
                let login = vetted(cluster, user, allow_exec);
                return login.map_err(|what| problem(secret, &format!("{key} {what}")));
            }
        }
        let keys = keys.join(", ");
        Err(problem(secret, &format!("there is no key {keys}")))
    };
    (login(), server)
}

fn current_context(text: &str, key: &str) -> Result<(Cluster, AuthInfo), String> {
    let tree: Value = serde_saphyr::from_str(text).map_err(|_| format!("{key} is not YAML"))?;
    let file = kubeconfig::from_value(tree).map_err(|path| malformed(key, &path))?;
    let current = file.current_context.filter(|name| !name.is_empty());
    let is_only = file.contexts.len() == 1;
    let mut contexts = file.contexts.into_iter();
    let context = contexts.find(|it| current.as_ref().map_or(is_only, |name| *name == it.name));
    let context = context.and_then(|it| it.context);
    let context = context.ok_or(format!("{key}.current-context names no context"))?;
    let (mut clusters, mut users) = (file.clusters.into_iter(), file.auth_infos.into_iter());
    let cluster = clusters.find(|it| it.name == context.cluster);
    let lacking = format!("{key}.clusters lacks the current context's cluster");
    let cluster = cluster.and_then(|it| it.cluster).ok_or(lacking)?;
    let user = users.find(|it| Some(&it.name) == context.user.as_ref());
    let user = user.and_then(|it| it.auth_info);
    Ok((cluster, user.unwrap_or_default()))
}

/// The error goes on from the name of what holds the login.
pub fn vetted(cluster: Cluster, user: AuthInfo, allow_exec: bool) -> Result<ClusterConfig, String> {
    let provider = |key: &str| user.auth_provider.as_ref()?.config.get(key);
    let (authority, idp) = (&cluster.certificate_authority, "idp-certificate-authority");
    let files = [
        ("certificate-authority", authority.as_ref()),
        ("client-certificate", user.client_certificate.as_ref()),
        ("client-key", user.client_key.as_ref()),
        ("tokenFile", user.token_file.as_ref()),
        (idp, provider(idp)),
    ];
    if let Some((field, _)) = (files.iter()).find(|it| it.1.is_some_and(|path| !path.is_empty())) {
        return Err(format!(
            "has {field}, and a Secret may not have a local file read; --allow-member-exec allows \
             only commands, so give the member a context of its name"
        ));
    }
    let commands = [
        ("exec", user.exec.is_some()),
        ("cmd-path", provider("cmd-path").is_some()),
    ];
    if let Some((field, _)) = commands.iter().find(|(_, has)| *has && !allow_exec) {
        return Err(format!(
            "has {field}, which runs a command here; pass --allow-member-exec, or give the member a \
             context of its name"
        ));
    }
    let config = ClusterConfig::new("", cluster, user);
    match config.address() {
        Some(_) => Ok(config),
        None => Err("has no server that starts with https://".to_owned()),
    }
}
