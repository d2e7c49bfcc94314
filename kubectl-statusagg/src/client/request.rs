//! One request: its deadline, its retries, and its answer or refusal.

use std::{io::Read, time::Duration};

use bytes::Bytes;
use flate2::read::MultiGzDecoder;
use http::{HeaderValue, Request, Response, StatusCode, header};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use kube::core::Status;
use serde::de::DeserializeOwned;
use tokio::time::{Instant, sleep, timeout_at};
use tower::BoxError;

use super::{Cause, Cluster, Error};
use crate::api::text;

/// As in client-go.
const MOST_RETRIES: u32 = 10;

/// A request as kube's builders make it.
pub(super) type Built = Result<Request<Vec<u8>>, kube::core::request::Error>;

impl Cluster {
    /// Runs one call within this cluster's timeout. `action` names it in the error.
    pub async fn attempt<T>(
        &self,
        action: impl FnOnce() -> String,
        call: impl Future<Output = Result<T, impl Into<Cause>>>,
    ) -> Result<T, Error> {
        match timeout_at(self.deadline(), call).await {
            Ok(answer) => answer.map_err(|cause| self.error(action(), cause.into())),
            Err(_) => Err(self.error(action(), Cause::Timeout(self.timeout()))),
        }
    }

    /// Gets any path that answers in JSON.
    pub async fn get_path<T: DeserializeOwned>(&self, path: &str) -> Result<T, Error> {
        self.get_path_as(path, "application/json").await
    }

    pub(super) async fn get_path_as<T: DeserializeOwned>(
        &self,
        path: &str,
        accept: &str,
    ) -> Result<T, Error> {
        let request = Request::get(path)
            .header(header::ACCEPT, accept)
            .body(Vec::new());
        let request = request.map_err(kube::core::request::Error::BuildRequest);
        self.send(|| format!("get {path}"), request).await
    }

    /// kube's typed API, over this cluster's connection. Wrap each call in [`Self::attempt`].
    pub fn client(&self) -> kube::Client {
        let cluster = self.clone();
        let service = tower::service_fn(move |request: Request<kube::client::Body>| {
            let cluster = cluster.clone();
            async move {
                let (head, body) = request.into_parts();
                let request = Request::from_parts(head, body.collect_bytes().await?);
                cluster.respond(request).await.map_err(|cause| match cause {
                    Cause::Refused(status) => BoxError::from(kube::Error::Api(status)),
                    other => other.into(),
                })
            }
        });
        kube::Client::new(service, self.default_namespace())
    }

    pub(super) async fn send<T: DeserializeOwned>(
        &self,
        action: impl FnOnce() -> String,
        request: Built,
    ) -> Result<T, Error> {
        let call = async { parse(&self.body(request).await?) };
        self.attempt(action, call).await
    }

    pub(super) async fn body(&self, request: Built) -> Result<Bytes, Cause> {
        let mut request = request?.map(Bytes::from);
        let gzip = HeaderValue::from_static("gzip");
        request.headers_mut().insert(header::ACCEPT_ENCODING, gzip);
        body_of(self.respond(request).await?).await
    }

    /// The head of a successful response. A refusal is final unless the server asks for a retry, or
    /// there are newer credentials than those that it refused.
    pub(super) async fn respond(
        &self,
        request: Request<Bytes>,
    ) -> Result<Response<Incoming>, Cause> {
        let (deadline, mut retries) = (self.deadline(), 0..MOST_RETRIES);
        loop {
            let session = self.session().await?;
            let response = session.send(&request).await?;
            let status = response.status();
            if status.is_success() {
                return Ok(response);
            }
            let pause = retry_after(&response).filter(|pause| Instant::now() + *pause < deadline);
            let refusal = refusal(status, &body_of(response).await?);
            match (status, pause, retries.next()) {
                (StatusCode::UNAUTHORIZED, _, Some(0))
                    if !self.session().await?.has_credentials_of(&session) => {}
                (_, Some(pause), Some(_)) => sleep(pause).await,
                _ => return Err(refusal),
            }
        }
    }
}

pub(super) fn parse<'a, T: serde::Deserialize<'a>>(body: &'a [u8]) -> Result<T, Cause> {
    serde_json::from_slice(body).map_err(|_| Cause::Garbled)
}

async fn body_of(response: Response<Incoming>) -> Result<Bytes, Cause> {
    let (head, body) = response.into_parts();
    let body = body.collect().await;
    let body = body
        .map_err(|error| Cause::Transport(text::with_causes(&error)))?
        .to_bytes();
    if head
        .headers
        .get(header::CONTENT_ENCODING)
        .is_none_or(|encoding| encoding != "gzip")
    {
        return Ok(body);
    }
    let mut plain = Vec::new();
    let unzipped = MultiGzDecoder::new(&*body).read_to_end(&mut plain);
    unzipped.map(|_| plain.into()).map_err(|_| Cause::Garbled)
}

fn retry_after(response: &Response<Incoming>) -> Option<Duration> {
    let asked = response.headers().get(header::RETRY_AFTER);
    let seconds = asked.and_then(|seconds| seconds.to_str().ok()?.parse::<u32>().ok());
    let seconds = match response.status() {
        StatusCode::TOO_MANY_REQUESTS => seconds.unwrap_or(1),
        status => seconds.filter(|_| status.is_server_error())?,
    };
    Some(Duration::from_secs(seconds.into()))
}

/// A proxy in front of the API server may answer with any text.
fn refusal(code: StatusCode, body: &[u8]) -> Cause {
    let status = parse::<Status>(body)
        .ok()
        .filter(|status| !status.message.is_empty());
    let status = status.unwrap_or_else(|| {
        let words = String::from_utf8_lossy(body);
        let words = format!("{code}: {}", text::shorten(words.trim(), 200));
        Status::failure(words.trim_end_matches([':', ' ']), "")
    });
    Cause::Refused(status.with_code(code.as_u16()).boxed())
}
