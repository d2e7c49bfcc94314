//! The part of the kubelet's server that `kubectl logs` reaches through the API server.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::Arc;
use std::time::Duration;

use rustls::pki_types::PrivateKeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use crate::api::Client;

/// On a pod: what each of its containers has printed.
const ANNOTATION: &str = "statusagg.io/log";
const TIMEOUT: Duration = Duration::from_secs(30);

pub struct LogServer {
    listener: TcpListener,
    tls: Arc<ServerConfig>,
}

impl LogServer {
    pub fn bind() -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        let tls = tls().map_err(io::Error::other)?.into();
        Ok(Self { listener, tls })
    }

    pub fn port(&self) -> io::Result<u16> {
        Ok(self.listener.local_addr()?.port())
    }

    /// Answers the connections that are waiting, each on a thread of its own.
    pub fn poll(&self, client: &Client) {
        while let Ok((stream, _)) = self.listener.accept() {
            let (tls, client) = (Arc::clone(&self.tls), client.clone());
            std::thread::spawn(move || answer(stream, tls, &client));
        }
    }
}

/// An API server does not check a kubelet's certificate unless it is given an authority.
fn tls() -> Result<ServerConfig, Box<dyn std::error::Error + Send + Sync>> {
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()])?;
    let key = PrivateKeyDer::try_from(made.signing_key.serialize_der())?;
    #[allow(deprecated, reason = "ring is the one provider that is linked")]
    let config = ServerConfig::builder().with_no_client_auth();
    Ok(config.with_single_cert(vec![made.cert.der().clone()], key)?)
}

fn answer(stream: TcpStream, tls: Arc<ServerConfig>, client: &Client) -> io::Result<()> {
    stream.set_nonblocking(false)?;
    stream.set_read_timeout(Some(TIMEOUT))?;
    let mut stream = StreamOwned::new(
        ServerConnection::new(tls).map_err(io::Error::other)?,
        stream,
    );
    let lines = BufReader::new(&mut stream).lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let log = head
        .first()
        .and_then(|line| log(client, line.split(' ').nth(1)?));
    let (status, body) = log.map_or(("404 Not Found", String::new()), |log| ("200 OK", log));
    let length = body.len();
    write!(
        stream,
        "HTTP/1.1 {status}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n{body}"
    )?;
    stream.flush()
}

/// `target` is such as `/containerLogs/NAMESPACE/POD/CONTAINER?tailLines=10`.
fn log(client: &Client, target: &str) -> Option<String> {
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let ["", "containerLogs", namespace, name, container] = path.split('/').collect::<Vec<_>>()[..]
    else {
        return None;
    };
    let pod = client
        .object(namespace, &format!("pod/{name}"))
        .ok()?
        .get()
        .ok()?;
    let default = format!("the simulated container {container} has started");
    let text = pod["metadata"]["annotations"][ANNOTATION]
        .as_str()
        .unwrap_or(&default);
    let count = query
        .split('&')
        .find_map(|pair| pair.strip_prefix("tailLines=")?.parse().ok());
    Some(crate::process::last_lines(text, count.unwrap_or(usize::MAX)) + "\n")
}
