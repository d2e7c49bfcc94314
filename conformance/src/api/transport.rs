//! Blocking HTTP on top of kube's client, which brings TLS and every way to authenticate.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use http::{Method, header};
use serde_json::Value;
use tokio::runtime::Runtime;

use super::Error;

const REQUEST_TIMEOUT: Duration = Duration::from_secs(60);

static RUNTIME: LazyLock<std::io::Result<Runtime>> = LazyLock::new(|| {
    tokio::runtime::Builder::new_multi_thread()
        .worker_threads(1)
        .enable_all()
        .build()
});

#[derive(Clone)]
pub struct Transport {
    name: Arc<str>,
    pub(super) client: kube::Client,
    pub(super) runtime: &'static Runtime,
}

impl Transport {
    pub fn open(
        name: &str,
        config: impl Future<Output = Result<kube::Config, kube::config::KubeconfigError>>,
    ) -> Result<Self, Error> {
        let failed = |error: &dyn std::error::Error| Error::Connect {
            cluster: name.to_owned(),
            cause: root_cause(error),
        };
        let runtime = RUNTIME.as_ref().map_err(|error| failed(error))?;
        let client = runtime.block_on(async {
            let mut config = config.await.map_err(|error| failed(&error))?;
            // Callers poll to their own deadlines.
            config.default_retry = false;
            if matches!(config.cluster_url.host(), Some("127.0.0.1" | "localhost")) {
                config.proxy_url = None;
            }
            kube::Client::try_from(config).map_err(|error| failed(&error))
        })?;
        Ok(Self {
            name: name.into(),
            client,
            runtime,
        })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn named(&self, name: &str) -> Self {
        Self {
            name: name.into(),
            ..self.clone()
        }
    }

    pub fn json(
        &self,
        method: Method,
        path: &str,
        content_type: &str,
        body: Option<&Value>,
    ) -> Result<Value, Error> {
        let text = self.text(method.clone(), path, content_type, body)?;
        serde_json::from_str(&text).map_err(|error| self.no_answer(&method, path, &error))
    }

    pub fn text(
        &self,
        method: Method,
        path: &str,
        content_type: &str,
        body: Option<&Value>,
    ) -> Result<String, Error> {
        let request = http::Request::builder()
            .method(&method)
            .uri(path)
            .header(header::CONTENT_TYPE, content_type)
            .header(header::USER_AGENT, super::FIELD_MANAGER)
            .body(
                body.map(|body| body.to_string().into_bytes())
                    .unwrap_or_default(),
            )
            .map_err(|error| self.no_answer(&method, path, &error))?;
        let answer = self
            .runtime
            .block_on(async {
                tokio::time::timeout(REQUEST_TIMEOUT, self.client.request_text(request)).await
            })
            .map_err(|elapsed| self.no_answer(&method, path, &elapsed))?;
        answer.map_err(|error| match error {
            kube::Error::Api(status) => Error::Refused {
                cluster: self.name.to_string(),
                code: status.code,
                message: status.message,
            },
            other => self.no_answer(&method, path, &other),
        })
    }

    fn no_answer(&self, method: &Method, path: &str, error: &dyn std::error::Error) -> Error {
        Error::NoAnswer {
            cluster: self.name.to_string(),
            request: format!("{method} {path}"),
            cause: root_cause(error),
        }
    }
}

fn root_cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}
