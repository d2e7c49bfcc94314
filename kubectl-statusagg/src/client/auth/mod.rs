//! From a kubeconfig's user to what proves who we are, by client-go's rules.

mod child;
mod exec;
mod oidc;
mod shared;

use std::{fs, sync::Arc, time::Duration};

use base64::prelude::{BASE64_STANDARD, Engine};
pub use child::kill_plugins;
use http::{HeaderMap, HeaderName, HeaderValue};
use kube::config::AuthInfo;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use secrecy::{ExposeSecret, SecretString};

use super::config::Context;
use crate::api::Timestamp;

/// A projected service account token is replaced well before it expires.
const TOKEN_FILE_AGE: Duration = Duration::from_secs(60);

/// What is sent to prove who we are.
#[derive(Default, PartialEq)]
pub struct Credentials {
    pub authorization: Option<HeaderValue>,
    pub identity: Option<Identity>,
    pub expires: Option<Timestamp>,
}

/// A client certificate and its key, as PEM.
#[derive(PartialEq)]
pub struct Identity {
    pub certificate: Vec<u8>,
    pub key: Vec<u8>,
}

impl Credentials {
    pub fn have_expired(&self) -> bool {
        self.expires.is_some_and(|end| end <= Timestamp::now())
    }
}

/// Reads or obtains a user's credentials. `rejected` are those that the server has just refused.
/// No error holds any part of a secret.
pub async fn credentials(
    context: &Arc<Context>,
    rejected: Option<&Arc<Credentials>>,
    timeout: Duration,
) -> Result<Arc<Credentials>, String> {
    let stored = stored(&context.user)?;
    match (&context.user.auth_provider, &context.user.exec) {
        (Some(provider), _) if stored.authorization.is_none() => {
            let token = oidc::token(provider, context, rejected, timeout).await?;
            Ok(match stored.identity {
                None => token,
                identity => Arc::new(Credentials {
                    authorization: token.authorization.clone(),
                    identity,
                    expires: token.expires,
                }),
            })
        }
        (_, Some(plugin)) if stored == Credentials::default() => {
            exec::run(plugin, &context.cluster, rejected, timeout).await
        }
        _ => Ok(Arc::new(stored)),
    }
}

/// What the kubeconfig holds, or names a file for.
fn stored(user: &AuthInfo) -> Result<Credentials, String> {
    fn secret(secret: Option<&SecretString>) -> Option<&str> {
        Some(secret?.expose_secret()).filter(|text| !text.is_empty())
    }
    let file = user.token_file.as_deref().filter(|path| !path.is_empty());
    let read = |path| fs::read_to_string(path).map_err(|e| format!("cannot read {path}: {e}"));
    let authorization = match (file.map(read), secret(user.token.as_ref())) {
        (Some(Ok(token)), _) if !token.trim().is_empty() => Some(bearer(token.trim())?),
        (_, Some(token)) => Some(bearer(token)?),
        (Some(read), None) => return Err(read.err().unwrap_or("its tokenFile is empty".into())),
        (None, None) => match (&user.username, secret(user.password.as_ref())) {
            (Some(name), Some(password)) => Some(basic(name, password)?),
            _ => None,
        },
    };
    let (data, path) = (&user.client_certificate_data, &user.client_certificate);
    let certificate = pem("client-certificate", data.as_deref(), path.as_deref())?;
    let data = secret(user.client_key_data.as_ref());
    let key = pem("client-key", data, user.client_key.as_deref())?;
    let identity = match (certificate, key) {
        (Some(certificate), Some(key)) => Some(Identity { certificate, key }),
        (Some(_), None) => return Err("its user has a client-certificate and no client-key".into()),
        (None, _) => None,
    };
    Ok(Credentials {
        authorization,
        identity,
        expires: file.map(|_| Timestamp::now() + TOKEN_FILE_AGE),
    })
}

/// The content of a kubeconfig's `FIELD-data`, or else of the file that `FIELD` names.
pub fn pem(field: &str, data: Option<&str>, path: Option<&str>) -> Result<Option<Vec<u8>>, String> {
    let [data, path] = [data, path].map(|text| text.filter(|text| !text.is_empty()));
    let decode = |data: &str| {
        let decoded = BASE64_STANDARD.decode(data.replace(char::is_whitespace, ""));
        decoded.map_err(|_| format!("its {field}-data is not base64"))
    };
    let read = |path| fs::read(path).map_err(|e| format!("cannot read its {field} {path}: {e}"));
    data.map(decode).or_else(|| path.map(read)).transpose()
}

fn bearer(token: &str) -> Result<HeaderValue, String> {
    sensitive(&format!("Bearer {token}"))
}

pub fn basic(name: &str, password: &str) -> Result<HeaderValue, String> {
    let encoded = BASE64_STANDARD.encode(format!("{name}:{password}"));
    sensitive(&format!("Basic {encoded}"))
}

fn sensitive(text: &str) -> Result<HeaderValue, String> {
    let mut value = HeaderValue::from_str(text)
        .map_err(|_| "its token holds a line break or another control character")?;
    value.set_sensitive(true);
    Ok(value)
}

/// The headers for a user's `as`, `as-uid`, `as-groups` and `as-user-extra`.
pub fn impersonation(user: &AuthInfo) -> Result<HeaderMap, String> {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
    let mut headers = HeaderMap::new();
    let mut add = |name: &str, values: &[String]| -> Result<(), String> {
        for value in values.iter().filter(|value| !value.is_empty()) {
            let name = HeaderName::try_from(format!("impersonate-{name}")).ok();
            let header = name.zip(HeaderValue::from_bytes(value.as_bytes()).ok());
            let (name, value) = header.ok_or("whom it impersonates cannot be put in a header")?;
            headers.append(name, value);
        }
        Ok(())
    };
    add("user", user.impersonate.as_slice())?;
    add("uid", user.impersonate_uid.as_slice())?;
    let groups = user.impersonate_groups.as_deref();
    add("group", groups.unwrap_or_default())?;
    for (key, values) in user.impersonate_user_extra.iter().flatten() {
        let key = utf8_percent_encode(key, ESCAPED);
        add(&format!("extra-{key}"), values)?;
    }
    Ok(headers)
}
