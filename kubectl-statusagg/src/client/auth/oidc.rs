//! `auth-provider: oidc`. kubectl does the refresh, because an issuer may rotate the refresh token,
//! and the new one has to be saved in the kubeconfig or the user's login is lost.

use std::{process::Stdio, sync::Arc, time::Duration};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use kube::config::AuthProviderConfig;
use serde_json::Value;
use tokio::{process::Command, sync::Mutex};

use super::{Credentials, bearer, child, shared};
use crate::{
    api::Timestamp,
    client::config::{Context, Origin, digest},
};

/// kubectl refreshes a token that has less than ten seconds left.
const MARGIN: Duration = Duration::from_secs(5);

/// kubectl fails to save a token while another kubectl has locked the file.
static ONE_AT_A_TIME: Mutex<()> = Mutex::const_new(());

pub async fn token(
    provider: &AuthProviderConfig,
    context: &Context,
    rejected: Option<&Arc<Credentials>>,
    timeout: Duration,
) -> Result<Arc<Credentials>, String> {
    if provider.name != "oidc" {
        return Err("kubectl has no auth-provider but oidc any more; use an exec plugin".into());
    }
    if let Some(token) = unexpired(provider) {
        return Ok(Arc::new(token));
    }
    let origin = context.origin.clone().ok_or("its id-token has expired")?;
    let configuration = digest(&(&origin.user, provider));
    shared::credentials(configuration, rejected, refresh(origin, timeout)).await
}

async fn refresh(origin: Origin, timeout: Duration) -> Result<Credentials, String> {
    let _alone = ONE_AT_A_TIME.lock().await;
    let saved = || {
        let contexts = origin.kubeconfig.contexts().ok()?;
        unexpired(contexts.user(&origin.user)?.auth_provider.as_ref()?)
    };
    if let Some(token) = saved() {
        return Ok(token);
    }
    let mut kubectl = Command::new("kubectl");
    if let Some(path) = origin.kubeconfig.explicit() {
        kubectl.arg("--kubeconfig").arg(path);
    }
    kubectl
        .arg(format!("--cluster={}", origin.cluster))
        .arg(format!("--user={}", origin.user))
        .args(["get", "--raw", "/version"])
        .stderr(Stdio::null());
    // The token is saved before the request is made, so that may fail.
    let failure = child::output(kubectl, false, timeout).await.err();
    saved().ok_or_else(|| {
        let failure = failure.map_or("saved no new one".to_owned(), |it| it.to_string());
        format!("its id-token has expired, and kubectl, which refreshes it, {failure}")
    })
}

fn unexpired(provider: &AuthProviderConfig) -> Option<Credentials> {
    let token = provider.config.get("id-token")?;
    let claims = BASE64_URL_SAFE_NO_PAD.decode(token.split('.').nth(1)?);
    let claims: Value = serde_json::from_slice(&claims.ok()?).ok()?;
    let expiry = Timestamp::from_second(claims["exp"].as_f64()? as i64).ok()?;
    let credentials = Credentials {
        authorization: Some(bearer(token).ok()?),
        identity: None,
        expires: expiry.checked_sub(MARGIN).ok(),
    };
    (!credentials.have_expired()).then_some(credentials)
}
