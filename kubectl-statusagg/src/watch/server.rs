//! `/healthz`, `/readyz` and `/metrics`.

use std::{
    io,
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
    time::{sleep, timeout},
};

use super::metrics::Exposed;

const PLAIN: &str = "text/plain; charset=utf-8";
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// Answers on the keeper's own thread, so that `/healthz` hangs if the keeper does.
pub async fn serve(listener: TcpListener, exposed: Arc<Exposed>) {
    loop {
        match listener.accept().await {
            Ok((stream, _)) => drop(tokio::spawn(timeout(
                Duration::from_secs(5),
                answer(stream, exposed.clone()),
            ))),
            // Out of file descriptors, most likely.
            Err(_) => sleep(Duration::from_millis(100)).await,
        }
    }
}

async fn answer(mut stream: TcpStream, exposed: Arc<Exposed>) -> io::Result<()> {
    let path = read_path(&mut stream).await?;
    let (status, content_type, body) = match path.split('?').next() {
        Some("/healthz") => ("200 OK", PLAIN, "ok\n".to_owned()),
        Some("/readyz") if exposed.is_ready.load(Ordering::Relaxed) => {
            ("200 OK", PLAIN, "ok\n".to_owned())
        }
        Some("/readyz") => (
            "503 Service Unavailable",
            PLAIN,
            "the fleet has not been read, or the hub does not answer\n".to_owned(),
        ),
        Some("/metrics") => {
            let mut body = String::new();
            prometheus_client::encoding::text::encode(&mut body, &exposed.registry)
                .map_err(io::Error::other)?;
            ("200 OK", OPEN_METRICS, body)
        }
        _ => (
            "404 Not Found",
            PLAIN,
            "try /healthz, /readyz or /metrics\n".to_owned(),
        ),
    };
    let length = body.len();
    let head = format!(
        "HTTP/1.1 {status}\r\nContent-Type: {content_type}\r\nContent-Length: {length}\r\nConnection: close"
    );
    stream
        .write_all(format!("{head}\r\n\r\n{body}").as_bytes())
        .await
}

async fn read_path(stream: &mut TcpStream) -> io::Result<String> {
    let (mut buffer, mut filled) = (vec![0; 8192], 0);
    loop {
        // A full buffer reads nothing more, and so ends the request as a closed connection does.
        match stream.read(&mut buffer[filled..]).await? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            read => filled += read,
        }
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut request = httparse::Request::new(&mut headers);
        if request
            .parse(&buffer[..filled])
            .map_err(io::Error::other)?
            .is_complete()
        {
            return Ok(request.path.unwrap_or_default().to_owned());
        }
    }
}
