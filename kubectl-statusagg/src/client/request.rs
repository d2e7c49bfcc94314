//! One request: its deadline, its retries, and its answer or refusal.

use std::{io::Write, time::Duration};

use bytes::Bytes;
use flate2::write::MultiGzDecoder;
use futures::TryStreamExt;
use http::{HeaderValue, Request, Response, StatusCode, header};
use kube::core::Status;
use serde::de::DeserializeOwned;
use tokio::time::{Instant, sleep, timeout_at};

use super::{Cause, Cluster, Error, Session, transport::Body};
use crate::api::text;

/// As in client-go.
const MOST_RETRIES: u32 = 10;

/// The pause after a dropped request starts at nothing and grows by this: under a second in all.
const PAUSE: Duration = Duration::from_millis(20);

/// A request as kube's builders make it.
pub(super) type Built = Result<Request<Vec<u8>>, kube::core::request::Error>;

impl Cluster {
    /// Runs one call within this cluster's timeout. `action` names it in the error.
    pub(super) async fn attempt<T>(
        &self,
        action: impl FnOnce() -> String,
        call: impl Future<Output = Result<T, Cause>>,
    ) -> Result<T, Error> {
        let answer = timeout_at(self.deadline(), call).await;
        let answer = answer.unwrap_or(Err(Cause::Timeout(self.timeout())));
        answer.map_err(|cause| self.error(action(), cause))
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

    pub(super) async fn send<T: DeserializeOwned>(
        &self,
        action: impl FnOnce() -> String,
        request: Built,
    ) -> Result<T, Error> {
        let call = async { parse(&self.body(request).await?) };
        self.attempt(action, call).await
    }

    pub(super) async fn body(&self, request: Built) -> Result<Vec<u8>, Cause> {
        let mut request = request?;
        let gzip = HeaderValue::from_static("gzip");
        request.headers_mut().insert(header::ACCEPT_ENCODING, gzip);
        self.respond(request, body_of).await
    }

    /// What `read` makes of a successful response. A request is sent again if it was dropped, if the
    /// server asks for that, or if there are newer credentials than those that it refused. No write
    /// can take effect twice: each has a precondition, names what it creates, or only sets values.
    pub(super) async fn respond<T, F: Future<Output = Result<T, Cause>>>(
        &self,
        request: Request<Vec<u8>>,
        read: impl Fn(Response<Body>) -> F,
    ) -> Result<T, Cause> {
        let (request, deadline) = (request.map(Bytes::from), self.deadline());
        let (mut retries, mut has_logged_in_again) = (0, false);
        loop {
            let (session, mut pause) = (self.session().await?, None);
            let answer = match session.send(&request).await {
                Ok(response) if response.status().is_success() => {
                    self.set_clock(response.headers());
                    read(response).await
                }
                Ok(response) => {
                    pause = retry_after(&response);
                    Err(refusal(response, &session).await)
                }
                Err(cause) => Err(cause),
            };
            match &answer {
                Err(Cause::Dropped(_)) => pause = Some(PAUSE * retries),
                Err(Cause::Refused(status)) if status.code == 401 && !has_logged_in_again => {
                    has_logged_in_again = true;
                    let is_new = !self.session().await?.has_credentials_of(&session);
                    pause = is_new.then_some(Duration::ZERO);
                }
                _ => {}
            }
            let pause =
                pause.filter(|it| retries < MOST_RETRIES && Instant::now() + *it < deadline);
            let (Some(pause), Err(cause)) = (pause, &answer) else {
                return answer;
            };
            tracing::debug!("cannot finish a request on {}: {cause}", self.name());
            retries += 1;
            sleep(pause).await;
        }
    }
}

fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T, Cause> {
    // Checked once here, and not string by string.
    let text = str::from_utf8(body).map_err(|_| Cause::Garbled)?;
    serde_json::from_str(text).map_err(|_| Cause::Garbled)
}

async fn body_of(response: Response<Body>) -> Result<Vec<u8>, Cause> {
    let (head, body) = response.into_parts();
    let chunks: Result<Vec<Bytes>, _> = body.try_collect().await;
    let chunks = chunks.map_err(|error| Cause::dropped(&error))?;
    let encoding = head.headers.get(header::CONTENT_ENCODING);
    if encoding.is_none_or(|encoding| encoding != "gzip") {
        return Ok(chunks.concat());
    }
    let mut plain = MultiGzDecoder::new(Vec::new());
    let unzipped = chunks.iter().try_for_each(|chunk| plain.write_all(chunk));
    (unzipped.and_then(|()| plain.finish())).map_err(|_| Cause::Garbled)
}

fn retry_after(response: &Response<Body>) -> Option<Duration> {
    let asked = response.headers().get(header::RETRY_AFTER);
    let seconds = asked.and_then(|seconds| seconds.to_str().ok()?.parse::<u32>().ok());
    let seconds = match response.status() {
        StatusCode::TOO_MANY_REQUESTS => seconds.unwrap_or(1),
        status => seconds.filter(|_| status.is_server_error())?,
    };
    Some(Duration::from_secs(seconds.into()))
}

/// A proxy in front of the API server may answer with any text, the request's own headers included.
async fn refusal(response: Response<Body>, session: &Session) -> Cause {
    let code = response.status();
    let body = match body_of(response).await {
        Ok(body) => session.masked(&String::from_utf8_lossy(&body)),
        Err(cause) => return cause,
    };
    let status = parse::<Status>(body.as_bytes()).ok();
    let mut status = status
        .filter(|it| !it.message.is_empty())
        .unwrap_or_else(|| {
            let words = format!("{code}: {}", text::shorten(body.trim(), 200));
            Status::failure(words.trim_end_matches([':', ' ']), "")
        });
    if !session.is_tls() && matches!(code.as_u16(), 401 | 403) {
        status.message += "; no credentials are sent to an http:// server";
    }
    Cause::Refused(status.with_code(code.as_u16()).boxed())
}
