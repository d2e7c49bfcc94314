//! An HTTP server on loopback that answers as a test says, or passes requests on to a real API server.

use std::{
    convert::Infallible,
    net::SocketAddr,
    sync::{Arc, LazyLock, Mutex},
};

use base64::prelude::{BASE64_STANDARD, Engine};
use http::{Request, Response};
use http_body_util::BodyExt;
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use kube::{client::Body, config::Kubeconfig};
use rustls::{ServerConfig, pki_types::PrivateKeyDer};
use serde_json::{Value, json};
use statusagg_conformance::{local::Cluster, provider::kubeconfig::ClusterConfig};
use tokio::{
    net::TcpListener,
    runtime::Runtime,
    task::{AbortHandle, JoinSet},
};
use tokio_rustls::TlsAcceptor;

pub static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

/// What to do with one request.
#[derive(Clone)]
pub enum Reply {
    /// As that cluster's administrator.
    Forward(kube::Client),
    Json(u16, Value),
    /// 200, with no body.
    Empty,
    Hang,
}

impl Reply {
    pub fn from(cluster: &Cluster) -> Self {
        let _inside = RUNTIME.enter();
        let file = Kubeconfig::read_from(cluster.kubeconfig()).unwrap();
        let mut config = kube::Config::try_from(file).unwrap();
        (config.default_retry, config.disable_compression) = (false, true);
        Self::Forward(config.try_into().unwrap())
    }

    pub fn refusal(code: u16, message: &str) -> Self {
        let status = json!({"kind": "Status", "apiVersion": "v1", "status": "Failure", "code": code, "message": message});
        Self::Json(code, status)
    }
}

/// Gets a request's path with its query, which it may change, and its body.
type Handler = dyn Fn(&mut String, &str) -> Reply + Send + Sync;

/// It speaks only HTTP/1.1, as many proxies do, and stops when it is dropped.
pub struct FrontEnd {
    address: SocketAddr,
    certificate: String,
    state: Arc<State>,
    task: AbortHandle,
}

struct State {
    handler: Mutex<Arc<Handler>>,
    paths: Mutex<Vec<String>>,
}

impl FrontEnd {
    pub fn answering(reply: Reply) -> Self {
        let keys = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        let key = PrivateKeyDer::try_from(keys.signing_key.serialize_der()).unwrap();
        #[allow(deprecated, reason = "ring is the one provider that is linked")]
        let tls = ServerConfig::builder().with_no_client_auth();
        let tls = tls
            .with_single_cert(vec![keys.cert.der().clone()], key)
            .unwrap();
        let listener = RUNTIME.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let state = Arc::new(State {
            handler: Mutex::new(Arc::new(move |_, _| reply.clone())),
            paths: Mutex::default(),
        });
        Self {
            address: listener.local_addr().unwrap(),
            certificate: keys.cert.pem(),
            task: RUNTIME
                .spawn(serve(listener, Arc::new(tls).into(), state.clone()))
                .abort_handle(),
            state,
        }
    }

    pub fn with(handler: impl Fn(&mut String, &str) -> Reply + Send + Sync + 'static) -> Self {
        let front_end = Self::answering(Reply::Hang);
        front_end.handle(handler);
        front_end
    }

    /// This holds for later requests. Open connections and watches stay as they are.
    pub fn handle(&self, handler: impl Fn(&mut String, &str) -> Reply + Send + Sync + 'static) {
        *self.state.handler.lock().unwrap() = Arc::new(handler);
    }

    pub fn answer(&self, reply: Reply) {
        self.handle(move |_, _| reply.clone());
    }

    pub fn url(&self) -> String {
        format!("https://{}", self.address)
    }

    /// Its certificate, as `certificate-authority-data`.
    pub fn authority(&self) -> String {
        BASE64_STANDARD.encode(&self.certificate)
    }

    /// A way in below `path`.
    pub fn access(&self, path: &str) -> ClusterConfig {
        ClusterConfig {
            cluster: json!({"server": self.url() + path, "certificate-authority-data": self.authority()}),
            user: json!({"token": "any"}),
        }
    }

    /// Of every request so far, with the query.
    pub fn paths(&self) -> Vec<String> {
        self.state.paths.lock().unwrap().clone()
    }
}

impl Drop for FrontEnd {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn serve(listener: TcpListener, tls: TlsAcceptor, state: Arc<State>) {
    let mut connections = JoinSet::new();
    while let Ok((stream, _)) = listener.accept().await {
        let (tls, state) = (tls.clone(), state.clone());
        connections.spawn(async move {
            stream.set_nodelay(true).ok()?;
            let stream = TokioIo::new(tls.accept(stream).await.ok()?);
            let service = service_fn(|request| respond(request, &state));
            http1::Builder::new()
                .serve_connection(stream, service)
                .await
                .ok()
        });
    }
}

async fn respond(request: Request<Incoming>, state: &State) -> Result<Response<Body>, Infallible> {
    let (mut head, body) = request.into_parts();
    let body = body.collect().await.unwrap_or_default().to_bytes();
    let mut path = head.uri.to_string();
    state.paths.lock().unwrap().push(path.clone());
    let handler = state.handler.lock().unwrap().clone();
    let (code, answer) = match handler(&mut path, &String::from_utf8_lossy(&body)) {
        Reply::Forward(client) => {
            head.uri = path.parse().unwrap();
            for own in ["host", "authorization", "accept-encoding"] {
                head.headers.remove(own);
            }
            match client.send(Request::from_parts(head, body.into())).await {
                Ok(response) => return Ok(response),
                Err(error) => (500, error.to_string().into()),
            }
        }
        Reply::Json(code, answer) => (code, answer),
        Reply::Empty => return Ok(Response::new(Body::empty())),
        Reply::Hang => std::future::pending().await,
    };
    let response = Response::builder()
        .status(code)
        .header("content-type", "application/json");
    Ok(response
        .body(answer.to_string().into_bytes().into())
        .unwrap())
}
