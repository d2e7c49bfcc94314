//! Connections to one API server, as client-go makes them: one, with HTTP/2, or as many as it takes
//! where the server or a proxy in front of it speaks only HTTP/1.1.

mod proxy;
mod tls;

use std::{
    env,
    pin::pin,
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use bytes::Bytes;
use http::{Request, Response, Uri};
use http_body_util::Full;
use hyper::body::Incoming;
use hyper_rustls::{FixedServerNameResolver, HttpsConnector, HttpsConnectorBuilder};
use hyper_util::{
    client::legacy::{self, connect::capture_connection},
    rt::TokioExecutor,
};
use kube::config;

use super::{auth::Identity, pacer::Turn};

/// An API server allows 100 streams on a connection, and a request beyond that would wait for one.
const STREAMS_PER_CONNECTION: usize = 90;

pub struct Transport {
    connector: HttpsConnector<proxy::Dialer>,
    pools: Mutex<Vec<Arc<Pool>>>,
    has_answered: AtomicBool,
    /// No later session should use it.
    pub is_broken: AtomicBool,
    /// Held until the first answer.
    turn: Mutex<Option<Turn>>,
}

/// One HTTP/2 connection, or any number of HTTP/1.1 ones. Each request under way holds a reference.
struct Pool {
    client: legacy::Client<HttpsConnector<proxy::Dialer>, Full<Bytes>>,
    /// Until the protocol is known, each request would dial for itself.
    has_connected: tokio::sync::Mutex<bool>,
}

impl Transport {
    pub fn new(
        cluster: &config::Cluster,
        url: &Uri,
        identity: Option<&Identity>,
        turn: Option<Turn>,
    ) -> Result<Self, String> {
        let proxy = proxy::choose(cluster.proxy_url.as_deref(), url, |name| {
            env::var(name).ok()
        })?;
        let is_tls = |url: &Uri| url.scheme_str() == Some("https");
        let tls = tls::config(
            cluster,
            identity,
            is_tls(url) || proxy.as_ref().is_some_and(is_tls),
        )?;
        let dialer = proxy::dialer(proxy, &tls)?;

        let mut builder = HttpsConnectorBuilder::new()
            .with_tls_config(tls)
            .https_or_http();
        if let Some(name) = cluster
            .tls_server_name
            .clone()
            .filter(|name| !name.is_empty())
        {
            let name = name
                .try_into()
                .map_err(|_| "its tls-server-name is not a host name")?;
            builder = builder.with_server_name_resolver(FixedServerNameResolver::new(name));
        }
        let connector = match env::var_os("DISABLE_HTTP2").filter(|value| !value.is_empty()) {
            Some(_) => builder.enable_http1().wrap_connector(dialer),
            None => builder.enable_all_versions().wrap_connector(dialer),
        };
        Ok(Self {
            connector,
            pools: Mutex::default(),
            has_answered: AtomicBool::new(false),
            is_broken: AtomicBool::new(false),
            turn: Mutex::new(turn),
        })
    }

    pub fn has_answered(&self) -> bool {
        self.has_answered.load(Relaxed)
    }

    /// The response counts as a stream for as long as its head is kept.
    pub async fn send(
        &self,
        request: Request<Full<Bytes>>,
    ) -> Result<Response<Incoming>, legacy::Error> {
        let pool = self.pool();
        let response = pool.send(request).await;
        if !self.has_answered() {
            self.has_answered.fetch_or(response.is_ok(), Relaxed);
            *self.turn.lock().unwrap_or_else(PoisonError::into_inner) = None;
        }
        let mut response = response?;
        response.extensions_mut().insert(pool);
        Ok(response)
    }

    fn pool(&self) -> Arc<Pool> {
        let mut pools = self.pools.lock().unwrap_or_else(PoisonError::into_inner);
        let has_room = |pool: &&Arc<Pool>| Arc::strong_count(pool) <= STREAMS_PER_CONNECTION;
        pools.iter().find(has_room).cloned().unwrap_or_else(|| {
            let client = legacy::Client::builder(TokioExecutor::new());
            let pool = Arc::new(Pool {
                client: client.build(self.connector.clone()),
                has_connected: false.into(),
            });
            pools.push(pool.clone());
            pool
        })
    }
}

impl Pool {
    async fn send(
        &self,
        mut request: Request<Full<Bytes>>,
    ) -> Result<Response<Incoming>, legacy::Error> {
        let mut has_connected = self.has_connected.lock().await;
        let connection = (!*has_connected).then(|| capture_connection(&mut request));
        let mut response = pin!(self.client.request(request));
        if let Some(mut connection) = connection {
            let connected = async { connection.wait_for_connection_metadata().await.is_some() };
            tokio::select! {
                biased;
                is_connected = connected => *has_connected = is_connected,
                response = &mut response => return response,
            }
        }
        drop(has_connected);
        response.await
    }
}
