//! The credentials and the connection that one cluster's requests use. Each is renewed by itself
//! when it stops working.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use bytes::Bytes;
use http::{HeaderMap, HeaderValue, Request, Response, StatusCode, header};

use super::{
    Cause, ClusterConfig,
    auth::{self, Credentials},
    pacer::Pacer,
    transport::{self, Body, Transport},
};
use crate::api::text;

const USER_AGENT: &str = concat!("kubectl-statusagg/", env!("CARGO_PKG_VERSION"));

/// Many more handshakes than this at once would take a small machine longer than a member's timeout.
static HANDSHAKES: Pacer = Pacer::new(64, Duration::from_secs(1));

/// One login to one cluster.
pub struct Session {
    config: ClusterConfig,
    server: u64,
    base_url: String,
    headers: HeaderMap,
    credentials: Arc<Credentials>,
    transport: Arc<Transport>,
    was_rejected: AtomicBool,
}

impl Session {
    /// Logs in, and keeps the connection of the `last` session if that will still do.
    pub(super) async fn open(
        config: ClusterConfig,
        last: Option<&Self>,
        timeout: Duration,
        is_paced: bool,
    ) -> Result<Self, Cause> {
        let context = config.context.clone().map_err(Cause::Known)?;
        let url = config.base_url().map_err(Cause::Configuration)?;
        let rejected = last.filter(|last| last.was_rejected.load(Relaxed));
        let rejected = rejected.map(|it| &it.credentials);
        // As in kubectl, credentials are not even obtained for a server without TLS.
        let credentials = match transport::is_tls(&url) {
            true => auth::credentials(&context, rejected, timeout).await,
            false => Ok(Arc::default()),
        };
        let credentials = credentials.map_err(Cause::Credentials)?;

        let mut headers = auth::impersonation(&context.user).map_err(Cause::Configuration)?;
        headers.insert(header::USER_AGENT, HeaderValue::from_static(USER_AGENT));
        headers.extend((credentials.authorization.clone()).map(|it| (header::AUTHORIZATION, it)));
        if context.cluster.disable_compression == Some(true) {
            let identity = HeaderValue::from_static("identity");
            headers.insert(header::ACCEPT_ENCODING, identity);
        }

        let server = config.server_digest();
        let will_do = |last: &&Self| {
            last.server == server
                && last.credentials.identity == credentials.identity
                && !last.transport.is_broken.load(Relaxed)
        };
        let transport = match last.filter(will_do) {
            Some(last) => last.transport.clone(),
            None => {
                // Clusters that stay silent would otherwise take all the turns, again and again.
                let permit = match is_paced && last.is_none_or(|it| it.transport.has_answered()) {
                    true => Some(HANDSHAKES.acquire().await),
                    false => None,
                };
                tracing::debug!("connecting to {}", config.name);
                let identity = credentials.identity.as_ref();
                let transport = Transport::new(&context.cluster, &url, identity, permit);
                Arc::new(transport.map_err(Cause::Configuration)?)
            }
        };
        Ok(Self {
            base_url: url.to_string().trim_end_matches('/').to_owned(),
            config,
            server,
            headers,
            credentials,
            transport,
            was_rejected: AtomicBool::new(false),
        })
    }

    pub(super) fn is_good_for(&self, config: &ClusterConfig) -> bool {
        self.config == *config
            && !self.was_rejected.load(Relaxed)
            && !self.transport.is_broken.load(Relaxed)
            && !self.credentials.have_expired()
    }

    /// Changes when requests go to another address, where no resourceVersion of ours means anything.
    pub fn server(&self) -> u64 {
        self.server
    }

    /// Has the next request dial again. A connection that has gone silent raises no error itself.
    pub fn disconnect(&self) {
        self.transport.is_broken.store(true, Relaxed);
    }

    pub(super) fn has_credentials_of(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.credentials, &other.credentials);
        ours.authorization == theirs.authorization && ours.identity == theirs.identity
    }

    pub(super) fn is_tls(&self) -> bool {
        self.base_url.starts_with("https:")
    }

    /// A server's words, less our own token in whatever form they quote it.
    pub(super) fn masked(&self, words: &str) -> String {
        let header = self.credentials.authorization.as_ref();
        let token = header.and_then(|it| it.to_str().ok()?.split_once(' '));
        text::masked_with(words, token.map_or("", |(_, token)| token))
    }

    /// Sends a request whose URI is only a path.
    pub(super) async fn send(&self, request: &Request<Bytes>) -> Result<Response<Body>, Cause> {
        let mut whole = request.clone();
        let url = format!("{}{}", self.base_url, request.uri()).try_into();
        *whole.uri_mut() = url.map_err(|error| Cause::Configuration(format!("{error}")))?;
        whole.headers_mut().extend(self.headers.clone());
        let response = self.transport.send(whole).await?;
        let (method, path, status) = (request.method(), request.uri(), response.status());
        tracing::trace!("{method} {path} on {}: {status}", self.config.name);
        self.was_rejected
            .fetch_or(status == StatusCode::UNAUTHORIZED, Relaxed);
        Ok(response)
    }
}
