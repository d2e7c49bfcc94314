//! The edge towards one API server: logging in, discovery, lists, watches and status writes.

mod auth;
mod config;
mod discovery;
mod error;
mod kubeconfig;
mod overrides;
mod pacer;
mod read;
mod request;
mod session;
mod transport;
mod watch;
mod write;

use std::{
    sync::{
        Arc,
        atomic::{AtomicI64, Ordering::Relaxed},
    },
    time::Duration,
};

pub use auth::kill_plugins;
pub use config::{ClusterConfig, is_same_server};
pub use error::{Cause, Error};
use kube::core::Request;
pub use kubeconfig::{ConfigError, Contexts, Kubeconfig};
pub use overrides::Overrides;
pub use read::Query;
pub use session::Session;
use tokio::{sync::Mutex, time::Instant};
pub use watch::Event;
pub use write::WriteMode;

use crate::api::{Resource, Timestamp};

/// A client for one cluster, which outlives its credentials and its address. Clones share it.
#[derive(Clone)]
pub struct Cluster {
    shared: Arc<Shared>,
    deadline: Option<Instant>,
}

struct Shared {
    name: String,
    namespace: String,
    timeout: Duration,
    is_member: bool,
    config: tokio::sync::watch::Sender<ClusterConfig>,
    session: Mutex<Option<Arc<Session>>>,
    /// How many seconds the server's clock is ahead of ours.
    skew: AtomicI64,
}

impl Cluster {
    /// A client whose requests each get `timeout`. Nothing is read, run or sent yet.
    pub fn hub(config: ClusterConfig, timeout: Duration) -> Self {
        Self::new(config, timeout, false)
    }

    /// As [`Self::hub`], for one of many clusters, which take turns to connect.
    pub fn member(config: ClusterConfig, timeout: Duration) -> Self {
        Self::new(config, timeout, true)
    }

    fn new(config: ClusterConfig, timeout: Duration, is_member: bool) -> Self {
        let shared = Shared {
            name: config.name.clone(),
            namespace: config.namespace.clone(),
            timeout,
            is_member,
            config: tokio::sync::watch::Sender::new(config),
            session: Mutex::new(None),
            skew: AtomicI64::new(0),
        };
        Self {
            shared: Arc::new(shared),
            deadline: None,
        }
    }

    pub fn name(&self) -> &str {
        &self.shared.name
    }

    pub fn timeout(&self) -> Duration {
        self.shared.timeout
    }

    /// The time by the server's clock, to within two seconds. Machines that compare times use it.
    pub fn now(&self) -> Timestamp {
        let second = Timestamp::now().as_second() + self.shared.skew.load(Relaxed);
        Timestamp::from_second(second).unwrap_or_default()
    }

    /// The namespace of the context or the pod.
    pub fn default_namespace(&self) -> &str {
        &self.shared.namespace
    }

    pub fn config(&self) -> ClusterConfig {
        self.shared.config.borrow().clone()
    }

    /// Has every later request use another address or other credentials.
    pub fn reconfigure(&self, config: ClusterConfig) {
        (self.shared.config).send_if_modified(|old| std::mem::replace(old, config) != *old);
    }

    /// Resolves at the first change of configuration after this call.
    pub fn reconfigured(&self) -> impl Future<Output = ()> + use<> {
        let mut changes = self.shared.config.subscribe();
        async move { drop(changes.changed().await) }
    }

    /// The same client, whose requests all have to end by `deadline`.
    #[must_use]
    pub fn until(&self, deadline: Instant) -> Self {
        Self {
            deadline: Some(deadline),
            ..self.clone()
        }
    }

    /// Waits for credentials, and for this cluster's turn to connect. Any request would do so too,
    /// but here the wait does not count against a deadline.
    pub async fn log_in(&self) -> Result<Arc<Session>, Error> {
        let session = self.session().await;
        session.map_err(|cause| self.error("log in".to_owned(), cause))
    }

    /// Logs in, and from then on allows one timeout for all requests together.
    pub async fn with_permit(&self) -> Result<Self, Error> {
        self.log_in().await?;
        Ok(self.until(self.deadline()))
    }

    pub fn error(&self, action: String, cause: Cause) -> Error {
        Error {
            cluster: self.name().to_owned(),
            action,
            cause,
        }
    }

    fn set_clock(&self, headers: &http::HeaderMap) {
        let parser = k8s_openapi::jiff::fmt::rfc2822::DateTimeParser::new();
        let date = headers.get(http::header::DATE);
        if let Some(date) = date.and_then(|it| parser.parse_timestamp(it).ok()) {
            let skew = date.as_second() - Timestamp::now().as_second();
            self.shared.skew.store(skew, Relaxed);
        }
    }

    fn deadline(&self) -> Instant {
        let own = Instant::now() + self.timeout();
        self.deadline.map_or(own, |deadline| deadline.min(own))
    }

    async fn session(&self) -> Result<Arc<Session>, Cause> {
        let mut last = self.shared.session.lock().await;
        if let Some(session) =
            (last.as_ref()).filter(|it| it.is_good_for(&self.shared.config.borrow()))
        {
            return Ok(session.clone());
        }
        let (timeout, is_paced) = (self.timeout(), self.shared.is_member);
        let open = Session::open(self.config(), last.as_deref(), timeout, is_paced);
        // Boxed, since every request's future would otherwise be as large as a login's.
        let session = Arc::new(Box::pin(open).await?);
        Ok(last.insert(session).clone())
    }
}

/// Builds requests for a resource in one namespace, or with `""` in all.
fn requests(resource: &Resource, namespace: &str) -> Request {
    let root = discovery::api_path(&resource.api_version());
    Request::new(match resource.namespaced && !namespace.is_empty() {
        true => format!("{root}/namespaces/{namespace}/{}", resource.plural),
        false => format!("{root}/{}", resource.plural),
    })
}
