//! Connections to one API server, as client-go makes them: a request takes any that has a stream to
//! spare, and otherwise dials. HTTP/1.1 has one stream, and HTTP/2 as many as the server allows.

mod connection;
mod proxy;
mod tls;

use std::{
    env,
    error::Error,
    io::{self, ErrorKind::*},
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
};

use bytes::Bytes;
use futures::{FutureExt, StreamExt};
use http::{Request, Response, Uri};
use hyper_rustls::{FixedServerNameResolver, HttpsConnector, HttpsConnectorBuilder};
use kube::config;
use parking_lot::Mutex;
use tower::{BoxError, ServiceExt};

pub use self::connection::Body;
use self::connection::Connection;
use super::{Cause, auth::Identity, pacer::Permit};
use crate::api::text;

/// What Go assumes until the server has said how many streams it allows.
const USUAL_STREAMS: usize = 100;

pub struct Transport {
    url: Uri,
    connector: HttpsConnector<proxy::Dialer>,
    /// Each request under way holds another reference to its connection.
    connections: Mutex<Vec<Arc<Connection>>>,
    /// What the last connection that answered allows; 0 before any has.
    streams: AtomicUsize,
    /// Requests that can share a connection wait here for it.
    dialing: tokio::sync::Mutex<()>,
    /// No later session should use it.
    pub is_broken: AtomicBool,
    /// Held until the first answer.
    permit: Mutex<Option<Permit>>,
}

impl Transport {
    pub fn new(
        cluster: &config::Cluster,
        url: &Uri,
        identity: Option<&Identity>,
        permit: Option<Permit>,
    ) -> Result<Self, String> {
        let variable = |name: &str| env::var(name).ok().filter(|value| !value.is_empty());
        let proxy = proxy::choose(cluster.proxy_url.as_deref(), url, variable)?;
        let uses_tls = is_tls(url) || proxy.as_ref().is_some_and(is_tls);
        let tls = tls::config(cluster, identity, uses_tls)?;
        let dialer = proxy::dialer(proxy, &tls)?;

        let mut builder = HttpsConnectorBuilder::new()
            .with_tls_config(tls)
            .https_or_http();
        if let Some(name) = cluster.tls_server_name.clone().filter(|it| !it.is_empty()) {
            let name = name.try_into();
            let name = name.map_err(|_| "its tls-server-name is not a host name")?;
            builder = builder.with_server_name_resolver(FixedServerNameResolver::new(name));
        }
        Ok(Self {
            url: url.clone(),
            connector: match variable("DISABLE_HTTP2") {
                Some(_) => builder.enable_http1().wrap_connector(dialer),
                None => builder.enable_all_versions().wrap_connector(dialer),
            },
            connections: Mutex::default(),
            streams: AtomicUsize::new(0),
            dialing: Default::default(),
            is_broken: AtomicBool::new(false),
            permit: Mutex::new(permit),
        })
    }

    pub fn has_answered(&self) -> bool {
        self.streams.load(Relaxed) > 0
    }

    /// The response counts as a stream for as long as its body is kept.
    pub async fn send(&self, request: Request<Bytes>) -> Result<Response<Body>, Cause> {
        let response = async {
            let connection = self.connection().await?;
            let response = connection.send(request).await.map_err(|error| {
                // After a GOAWAY, the streams that the server has taken still run to their end.
                let mut connections = self.connections.lock();
                connections.retain(|other| !Arc::ptr_eq(other, &connection));
                Cause::dropped(&*error)
            })?;
            self.streams.store(connection.streams(), Relaxed);
            let keep_connection = move |_: &_| {
                let _in_use = &connection;
            };
            Ok(response.map(|body| body.inspect(keep_connection).boxed()))
        };
        let response = response.await;
        *self.permit.lock() = None;
        response
    }

    async fn connection(&self) -> Result<Arc<Connection>, Cause> {
        if let Some(connection) = self.with_room() {
            return Ok(connection);
        }
        let dialing = self.dialing.lock().await;
        if let Some(connection) = self.with_room() {
            return Ok(connection);
        }
        let _dialing = (self.streams.load(Relaxed) != 1).then_some(dialing);
        let failure = |error: BoxError| match was_cut_off(&*error) {
            true => Cause::dropped(&*error),
            false => Cause::Transport(text::with_causes(&*error)),
        };
        let connection = Arc::new(self.dial().boxed().await.map_err(failure)?);
        self.connections.lock().push(connection.clone());
        Ok(connection)
    }

    fn with_room(&self) -> Option<Arc<Connection>> {
        let mut connections = self.connections.lock();
        connections.retain(|connection| !connection.is_closed());
        let has_room = |it: &&Arc<Connection>| Arc::strong_count(it) <= it.streams();
        connections.iter().find(has_room).cloned()
    }

    async fn dial(&self) -> Result<Connection, BoxError> {
        let connector = self.connector.clone();
        let stream = connector.oneshot(self.url.clone()).boxed().await?;
        let known = Some(self.streams.load(Relaxed)).filter(|streams| *streams > 0);
        Connection::open(stream, known.unwrap_or(USUAL_STREAMS)).await
    }
}

pub fn is_tls(url: &Uri) -> bool {
    url.scheme_str() == Some("https")
}

/// Whether the other side took the connection and then closed it. One that refuses it is down.
fn was_cut_off(error: &(dyn Error + 'static)) -> bool {
    let Some(error) = error.downcast_ref::<io::Error>() else {
        return error.source().is_some_and(was_cut_off);
    };
    matches!(
        error.kind(),
        ConnectionReset | ConnectionAborted | BrokenPipe | UnexpectedEof
    ) || error.get_ref().is_some_and(|inner| was_cut_off(inner))
}
