//! `/healthz`, `/readyz` and `/metrics`.

use std::{
    convert::Infallible,
    io,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use http::{HeaderValue, Response, StatusCode, header::CONTENT_TYPE};
use hyper::{server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use prometheus_client::encoding::text::encode;
use socket2::{Domain, Socket, Type};
use tokio::{
    net::TcpListener,
    time::{sleep, timeout},
};

use super::metrics::Exposed;

const NOT_READY: &str = "the fleet has not been read, or the hub does not answer\n";
const PLAIN: &str = "text/plain; charset=utf-8";
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// As in Go, `0.0.0.0` and `[::]` both mean every address of both families.
pub async fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    if !address.ip().is_unspecified() {
        return TcpListener::bind(address).await;
    }
    // A machine with no IPv6 has no such socket.
    let Ok(socket) = Socket::new(Domain::IPV6, Type::STREAM, None) else {
        return TcpListener::bind((Ipv4Addr::UNSPECIFIED, address.port())).await;
    };
    socket.set_only_v6(false)?;
    socket.set_reuse_address(cfg!(unix))?;
    socket.set_nonblocking(true)?;
    socket.bind(&SocketAddr::from((Ipv6Addr::UNSPECIFIED, address.port())).into())?;
    socket.listen(128)?;
    TcpListener::from_std(socket.into())
}

/// Answers on the controller's own thread, so that `/healthz` hangs if the controller does.
pub async fn serve(listener: TcpListener, exposed: Arc<Exposed>) {
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // Out of file descriptors, most likely.
            sleep(Duration::from_millis(100)).await;
            continue;
        };
        let exposed = exposed.clone();
        let service = service_fn(move |request: http::Request<_>| {
            std::future::ready(Ok::<_, Infallible>(answer(request.uri().path(), &exposed)))
        });
        let connection = http1::Builder::new()
            .keep_alive(false)
            .serve_connection(TokioIo::new(stream), service);
        tokio::spawn(timeout(Duration::from_secs(5), connection));
    }
}

fn answer(path: &str, exposed: &Exposed) -> Response<String> {
    let mut response = Response::new(String::new());
    let (status, words) = match path {
        "/healthz" => (StatusCode::OK, "ok\n"),
        "/readyz" if exposed.is_ready.load(Ordering::Relaxed) => (StatusCode::OK, "ok\n"),
        "/readyz" => (StatusCode::SERVICE_UNAVAILABLE, NOT_READY),
        "/metrics" => match encode(response.body_mut(), &exposed.registry) {
            Ok(()) => (StatusCode::OK, ""),
            Err(_) => (StatusCode::INTERNAL_SERVER_ERROR, ""),
        },
        _ => (StatusCode::NOT_FOUND, "try /healthz, /readyz or /metrics\n"),
    };
    let content_type = HeaderValue::from_static(match path {
        "/metrics" => OPEN_METRICS,
        _ => PLAIN,
    });
    response.headers_mut().insert(CONTENT_TYPE, content_type);
    response.body_mut().push_str(words);
    *response.status_mut() = status;
    response
}
