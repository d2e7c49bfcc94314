//! The one etcd behind all of a fleet's API servers.

use std::path::Path;

use serde_json::json;

use super::Error;
use super::port::Port;
use super::server::Server;
use crate::api::{Client, Method};

/// While it is frozen or dead, the API servers still answer what they can from their caches.
pub struct Etcd {
    pub(super) server: Server,
    pub(super) url: String,
    client: Client,
    _ports: [Port; 2],
}

impl Etcd {
    pub(super) fn start(folder: &Path) -> Result<Self, Error> {
        let ports = [Port::reserve()?, Port::reserve()?];
        let [url, peer_url] = ports
            .each_ref()
            .map(|port| format!("http://127.0.0.1:{}", port.number));
        let args = vec![
            "--data-dir=data".to_owned(),
            "--unsafe-no-fsync".to_owned(),
            format!("--listen-client-urls={url}"),
            format!("--advertise-client-urls={url}"),
            format!("--listen-peer-urls={peer_url}"),
            format!("--initial-advertise-peer-urls={peer_url}"),
            format!("--initial-cluster=default={peer_url}"),
        ];
        let server = Server::new("etcd", folder, args)?;
        let config = kube::Config::new(url.parse().map_err(std::io::Error::other)?);
        let client = Client::new("etcd", async { Ok(config) })?;
        server.start(&client, "/health")?;
        Ok(Self {
            server,
            url,
            client,
            _ports: ports,
        })
    }

    pub fn freeze(&self) -> Result<(), Error> {
        self.server.freeze()
    }

    pub fn thaw(&self) -> Result<(), Error> {
        self.server.thaw()
    }

    /// Its ports and data are kept.
    pub fn kill(&self) {
        *self.server.process() = None;
    }

    pub fn restart(&self) -> Result<(), Error> {
        self.server.start(&self.client, "/health")
    }

    pub(super) fn compact(&self) -> Result<(), Error> {
        // Any write gives the newest revision, and one that has not been compacted yet.
        let written =
            self.client
                .request(Method::POST, "/v3/kv/put", Some(&json!({"key": "AA=="})))?;
        let request = json!({"revision": written["header"]["revision"], "physical": true});
        self.client
            .request(Method::POST, "/v3/kv/compaction", Some(&request))?;
        Ok(())
    }
}
