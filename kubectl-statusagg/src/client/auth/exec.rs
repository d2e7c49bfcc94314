//! Credential plugins, by the protocol of `client.authentication.k8s.io`.

use std::{
    io::{IsTerminal, stdin},
    process::Stdio,
    sync::Arc,
    time::Duration,
};

use kube::config::{Cluster, ExecAuthCluster, ExecConfig, ExecInteractiveMode};
use serde::Deserialize;
use serde_json::json;
use tokio::process::Command;

use super::{Credentials, Identity, bearer, child, shared};
use crate::{api::Timestamp, client::config::digest};

#[derive(Deserialize)]
struct ExecCredential {
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    token: Option<String>,
    client_certificate_data: Option<String>,
    client_key_data: Option<String>,
    expiration_timestamp: Option<Timestamp>,
}

pub async fn run(
    plugin: &ExecConfig,
    cluster: &Cluster,
    rejected: Option<&Arc<Credentials>>,
    timeout: Duration,
) -> Result<Arc<Credentials>, String> {
    let program = plugin.command.clone().ok_or("its exec has no command")?;
    let is_silent = plugin.interactive_mode == Some(ExecInteractiveMode::Never);
    let interactive = !is_silent && stdin().is_terminal();
    if !interactive && plugin.interactive_mode == Some(ExecInteractiveMode::Always) {
        return Err(format!(
            "{program} has interactiveMode Always, and there is no terminal"
        ));
    }
    let mut request = json!({
        "apiVersion": plugin.api_version,
        "kind": "ExecCredential",
        "spec": {"interactive": interactive},
    });
    if plugin.provide_cluster_info {
        let cluster = ExecAuthCluster::try_from(cluster);
        request["spec"]["cluster"] = json!(cluster.map_err(|error| error.to_string())?);
    }

    let mut command = Command::new(&program);
    let variables = plugin.env.iter().flatten();
    command
        .args(plugin.args.iter().flatten())
        .envs(variables.filter_map(|variable| variable.get("name").zip(variable.get("value"))))
        .env("KUBERNETES_EXEC_INFO", request.to_string());
    if is_silent {
        command.stderr(Stdio::null());
    }
    let hint = plugin.install_hint.clone();
    let obtain = async move {
        let output = child::output(command, interactive, timeout).await;
        let output = output.map_err(|failure| match (&failure, hint) {
            (child::Failure::NotStarted(_), Some(hint)) => format!("{program} {failure}; {hint}"),
            (child::Failure::Exited(_), _) if is_silent => {
                format!("{program} {failure}; run it yourself to see why")
            }
            _ => format!("{program} {failure}"),
        })?;
        // A parser's message would quote the output, which holds secrets.
        let answer: ExecCredential = serde_saphyr::from_slice(&output)
            .map_err(|_| format!("{program} printed no ExecCredential"))?;
        answer.status.into_credentials(&program)
    };
    shared::credentials(digest(&(plugin, &request)), rejected, obtain).await
}

impl Status {
    fn into_credentials(self, program: &str) -> Result<Credentials, String> {
        let given = |field: Option<String>| field.filter(|text| !text.is_empty());
        let identity = given(self.client_certificate_data).zip(given(self.client_key_data));
        let credentials = Credentials {
            authorization: given(self.token).as_deref().map(bearer).transpose()?,
            identity: identity.map(|(certificate, key)| Identity {
                certificate: certificate.into(),
                key: key.into(),
            }),
            expires: self.expiration_timestamp,
        };
        match (&credentials.authorization, &credentials.identity) {
            (None, None) => Err(format!(
                "{program} gave neither a token nor a certificate and key"
            )),
            _ => Ok(credentials),
        }
    }
}
