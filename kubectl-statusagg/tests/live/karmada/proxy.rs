//! A stand-in for Karmada's cluster proxy, in front of the real API servers.
//!
//! As the real one was seen to, it passes lists and watches through, answers 404 for a cluster that
//! it does not know and 500 for a dead one, and leaves a watch on a frozen one open and silent.

use std::{collections::BTreeMap, io, path::PathBuf, sync::Arc};

use futures::AsyncReadExt as _;
use kube::{Client, config::Kubeconfig, core::Status};
use serde_json::json;
use statusagg_conformance::{local::Fleet, provider::kubeconfig};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
    runtime::Runtime,
};

const CLUSTERS: &str = "/apis/cluster.karmada.io/v1alpha1/clusters/";

/// Stops when dropped.
pub struct Proxy {
    folder: tempfile::TempDir,
    _runtime: Runtime,
}

impl Proxy {
    pub fn start(fleet: &Fleet) -> Self {
        let (runtime, folder) = (Runtime::new().unwrap(), tempfile::tempdir().unwrap());
        let clients = fleet.clusters().iter().map(|cluster| {
            let client = runtime.block_on(async {
                let file = Kubeconfig::read_from(cluster.kubeconfig()).unwrap();
                Client::try_from(file).unwrap()
            });
            (cluster.name().to_owned(), client)
        });
        let clients: Arc<BTreeMap<String, Client>> = Arc::new(clients.collect());

        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let server = format!("http://{}", listener.local_addr().unwrap());
        runtime.spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                tokio::spawn(relay(stream, clients.clone()));
            }
        });
        let hub = kubeconfig::Access {
            cluster: json!({"server": server}),
            user: json!({}),
        };
        kubeconfig::write(&folder.path().join("kubeconfig"), &[("hub", hub)]).unwrap();
        Self {
            folder,
            _runtime: runtime,
        }
    }

    /// With the hub alone, and so with no credentials of any member.
    pub fn kubeconfig(&self) -> PathBuf {
        self.folder.path().join("kubeconfig")
    }
}

async fn relay(mut stream: TcpStream, clients: Arc<BTreeMap<String, Client>>) -> io::Result<()> {
    let mut request = read_request(&mut stream).await?;
    let uri = request.uri().to_string();
    let proxied = uri
        .strip_prefix(CLUSTERS)
        .and_then(|rest| rest.split_once("/proxy"));
    let (cluster, path) = proxied.unwrap_or(("hub", &uri));
    *request.uri_mut() = path.parse().unwrap();

    let answer = match clients.get(cluster) {
        Some(client) => client
            .request_stream(request)
            .await
            .map_err(|error| match error {
                kube::Error::Api(status) => *status,
                other => Status::failure(&other.to_string(), "").with_code(500),
            }),
        None => Err(Status::failure("no such cluster", "NotFound").with_code(404)),
    };
    let code = answer.as_ref().map_or_else(|status| status.code, |_| 200);
    stream
        .write_all(format!("HTTP/1.1 {code} -\r\nConnection: close\r\n\r\n").as_bytes())
        .await?;
    let mut body = match answer {
        Ok(body) => Box::pin(body),
        Err(status) => return stream.write_all(&serde_json::to_vec(&status)?).await,
    };
    let mut chunk = vec![0; 1 << 16];
    loop {
        match body.read(&mut chunk).await? {
            0 => return Ok(()),
            read => stream.write_all(&chunk[..read]).await?,
        }
    }
}

async fn read_request(stream: &mut TcpStream) -> io::Result<http::Request<Vec<u8>>> {
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        head.push(stream.read_u8().await?);
    }
    let mut headers = [httparse::EMPTY_HEADER; 32];
    let mut parsed = httparse::Request::new(&mut headers);
    parsed.parse(&head).unwrap();
    let mut request = http::Request::builder()
        .method(parsed.method.unwrap())
        .uri(parsed.path.unwrap());
    let mut body = Vec::new();
    for header in parsed.headers {
        match header.name {
            "accept" | "content-type" => request = request.header(header.name, header.value),
            "content-length" => {
                body.resize(str::from_utf8(header.value).unwrap().parse().unwrap(), 0)
            }
            _ => {}
        }
    }
    stream.read_exact(&mut body).await?;
    Ok(request.body(body).unwrap())
}
