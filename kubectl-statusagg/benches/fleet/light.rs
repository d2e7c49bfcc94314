//! Thousands of light API servers behind one port, each under a path of its own. They speak TLS and
//! HTTP/2, serve lists and watches from memory, and all start with the same objects.

use std::{
    collections::HashMap,
    convert::Infallible,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use futures::{StreamExt, channel::mpsc, stream};
use http::{Request, Response};
use http_body_util::{BodyExt, StreamBody, combinators::UnsyncBoxBody};
use hyper::{
    body::{Frame, Incoming},
    server::conn::{http1, http2},
    service::service_fn,
};
use hyper_util::rt::{TokioExecutor, TokioIo};
use rustls::{ServerConfig, pki_types::PrivateKeyDer};
use serde_json::{Value, json};
use statusagg_conformance::provider::kubeconfig::ClusterConfig;
use tokio::{net::TcpListener, runtime::Runtime};
use tokio_rustls::TlsAcceptor;

pub struct LightFleet {
    url: String,
    certificate: String,
    state: Arc<State>,
    _runtime: Runtime,
}

#[derive(Default)]
struct State {
    /// By plural.
    objects: HashMap<String, Vec<Value>>,
    version: AtomicU64,
    has_expired_tokens: AtomicBool,
    /// The latest watch of each member, and the events that it has not had, by their versions.
    watches: Mutex<HashMap<String, Watch>>,
}

#[derive(Default)]
struct Watch {
    sender: Option<mpsc::UnboundedSender<Bytes>>,
    history: Vec<(u64, Bytes)>,
}

impl LightFleet {
    pub fn start(objects: HashMap<String, Vec<Value>>) -> Self {
        rlimit::increase_nofile_limit(u64::MAX).unwrap();
        let keys = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        let key = PrivateKeyDer::try_from(keys.signing_key.serialize_der()).unwrap();
        #[allow(deprecated, reason = "ring is the one provider that is linked")]
        let tls = ServerConfig::builder().with_no_client_auth();
        let mut tls = tls
            .with_single_cert(vec![keys.cert.der().clone()], key)
            .unwrap();
        tls.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
        let runtime = Runtime::new().unwrap();
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("https://{}", listener.local_addr().unwrap());
        let state = Arc::new(State {
            objects,
            version: 1.into(),
            ..State::default()
        });
        runtime.spawn(serve(listener, Arc::new(tls).into(), state.clone()));
        Self {
            url,
            certificate: keys.cert.pem(),
            state,
            _runtime: runtime,
        }
    }

    /// With a token as long as a service account's.
    pub fn access(&self, member: &str) -> ClusterConfig {
        let authority = BASE64_STANDARD.encode(&self.certificate);
        ClusterConfig {
            cluster: json!({"server": format!("{}/{member}", self.url), "certificate-authority-data": authority}),
            user: json!({"token": format!("{member:x<900}")}),
        }
    }

    /// Sends a new version of an object to a member's watch. Later lists do not show it.
    pub fn change(&self, member: &str, mut object: Value) {
        let version = self.state.version.fetch_add(1, Relaxed) + 1;
        object["metadata"]["resourceVersion"] = version.to_string().into();
        let event = Bytes::from(json!({"type": "MODIFIED", "object": object}).to_string() + "\n");
        let mut watches = self.state.watches.lock().unwrap();
        let watch = watches.get_mut(member).unwrap();
        watch.history.push((version, event.clone()));
        let _ = watch.sender.as_ref().unwrap().unbounded_send(event);
    }

    /// From now on, every request gets 401.
    pub fn expire_tokens(&self) {
        self.state.has_expired_tokens.store(true, Relaxed);
    }
}

async fn serve(listener: TcpListener, tls: TlsAcceptor, state: Arc<State>) {
    while let Ok((stream, _)) = listener.accept().await {
        let (tls, state) = (tls.clone(), state.clone());
        tokio::spawn(async move {
            stream.set_nodelay(true).ok()?;
            let stream = tls.accept(stream).await.ok()?;
            let is_h2 = stream.get_ref().1.alpn_protocol() == Some(b"h2");
            let service = service_fn(move |request| {
                std::future::ready(Ok::<_, Infallible>(state.respond(&request)))
            });
            match is_h2 {
                true => http2::Builder::new(TokioExecutor::new())
                    .serve_connection(TokioIo::new(stream), service)
                    .await
                    .ok(),
                false => http1::Builder::new()
                    .serve_connection(TokioIo::new(stream), service)
                    .await
                    .ok(),
            }
        });
    }
}

impl State {
    fn respond(&self, request: &Request<Incoming>) -> Response<UnsyncBoxBody<Bytes, Infallible>> {
        let path: Vec<&str> = request.uri().path().split('/').collect();
        let (member, plural) = (path[1], path[path.len() - 1]);
        let pairs = request.uri().query().unwrap_or_default().split('&');
        let query: HashMap<&str, &str> = pairs.filter_map(|pair| pair.split_once('=')).collect();
        let number = |name: &str| query[name].parse::<u64>().unwrap();
        let whole = |body: Value| stream::iter([Bytes::from(body.to_string())]).boxed();

        let (code, body) = if self.has_expired_tokens.load(Relaxed) {
            (
                401,
                whole(json!({"kind": "Status", "code": 401, "message": "Unauthorized"})),
            )
        } else if query.contains_key("watch") {
            let (sender, events) = mpsc::unbounded();
            let mut watches = self.watches.lock().unwrap();
            let watch = watches.entry(member.to_owned()).or_default();
            watch
                .history
                .retain(|(version, _)| *version > number("resourceVersion"));
            let missed: Vec<Bytes> = watch
                .history
                .iter()
                .map(|(_, event)| event.clone())
                .collect();
            watch.sender = Some(sender);
            let end = tokio::time::sleep(Duration::from_secs(number("timeoutSeconds")));
            (
                200,
                stream::iter(missed)
                    .chain(events)
                    .chain(stream::pending())
                    .take_until(end)
                    .boxed(),
            )
        } else {
            let items = self.objects.get(plural).into_iter().flatten();
            let items: Vec<&Value> = items.take(number("limit") as usize).collect();
            let version = self.version.load(Relaxed).to_string();
            (
                200,
                whole(json!({"metadata": {"resourceVersion": version}, "items": items})),
            )
        };
        let body = StreamBody::new(body.map(|bytes| Ok(Frame::data(bytes))));
        Response::builder()
            .status(code)
            .body(BodyExt::boxed_unsync(body))
            .unwrap()
    }
}
