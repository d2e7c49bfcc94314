//! One kube-apiserver.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::Error;
use super::port::Port;
use super::server::Server;
use super::workloads::Workloads;
use crate::api::Client;
use crate::crds::{self, Crds};
use crate::provider::kubeconfig::{self, ClusterConfig};

/// An API server with RBAC. It has no controller manager or node until [`Self::start_workloads`].
pub struct Cluster {
    workloads: Mutex<Option<Workloads>>,
    pub(super) server: Server,
    client: Client,
    url: String,
    certificate: String,
    token: String,
    kubeconfig: PathBuf,
    crds: Crds,
    _port: Port,
}

impl Cluster {
    pub(super) fn start(
        name: &str,
        folder: &Path,
        etcd_url: &str,
        crds: &Crds,
    ) -> Result<Self, Error> {
        let port = Port::reserve()?;
        let server = Server::new("kube-apiserver", folder, args(name, port.number, etcd_url))?;
        let url = format!("https://127.0.0.1:{}", port.number);
        let (certificate, token) = write_credentials(folder)?;
        let kubeconfig = folder.join("kubeconfig");
        kubeconfig::write(&kubeconfig, &[(name, access(&url, &certificate, &token))])?;
        let client = Client::connect(&kubeconfig, name)?;
        server.start(&client, "/readyz")?;
        crds.install(&client)?;
        Ok(Self {
            workloads: Mutex::default(),
            server,
            client,
            url,
            certificate,
            token,
            kubeconfig,
            crds: crds.clone(),
            _port: port,
        })
    }

    /// Adds the real controller manager and scheduler, and [simulated nodes](crate::workloads).
    /// A second call does nothing.
    pub fn start_workloads(&self) -> Result<(), Error> {
        let mut workloads = self.workloads();
        if workloads.is_none() {
            *workloads = Some(Workloads::start(
                &self.client,
                &self.kubeconfig.with_file_name(""),
            )?);
        }
        Ok(())
    }

    pub(super) fn workloads(&self) -> MutexGuard<'_, Option<Workloads>> {
        self.workloads
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    pub fn name(&self) -> &str {
        self.client.name()
    }

    /// A client with every right.
    pub fn client(&self) -> &Client {
        &self.client
    }

    /// `https://127.0.0.1:PORT`.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The certificate to trust, as PEM.
    pub fn certificate(&self) -> &str {
        &self.certificate
    }

    /// The files of the certificate and the key that sign the client certificates which it accepts.
    pub fn client_authority(&self) -> [PathBuf; 2] {
        ["clients.crt", "clients.key"].map(|name| self.kubeconfig.with_file_name(name))
    }

    /// The administrator's bearer token.
    pub fn token(&self) -> &str {
        &self.token
    }

    /// A kubeconfig with only this cluster.
    pub fn kubeconfig(&self) -> &Path {
        &self.kubeconfig
    }

    /// The administrator's way in, for [`kubeconfig::write`].
    pub fn access(&self) -> ClusterConfig {
        self.access_with(&self.token)
    }

    /// The way in with another bearer token, such as a service account's.
    pub fn access_with(&self, token: &str) -> ClusterConfig {
        access(&self.url, &self.certificate, token)
    }

    /// Makes the server silent: connections are accepted and never answered.
    pub fn freeze(&self) -> Result<(), Error> {
        self.server.freeze()
    }

    /// Undoes [`Self::freeze`].
    pub fn thaw(&self) -> Result<(), Error> {
        self.server.thaw()
    }

    /// Kills the server, so that connections are refused. Its port and data are kept.
    pub fn kill(&self) {
        *self.server.process() = None;
    }

    /// Starts the server anew, running or not, and waits until it serves all that it did.
    pub fn restart(&self) -> Result<(), Error> {
        self.restart_with(&[])
    }

    /// As [`Self::restart`], with more flags for kube-apiserver until its next start.
    pub fn restart_with(&self, flags: &[&str]) -> Result<(), Error> {
        self.server.start_with(flags, &self.client, "/readyz")?;
        Ok(crds::await_served(&self.client, self.crds.iter())?)
    }
}

fn args(name: &str, port: u16, etcd_url: &str) -> Vec<String> {
    let fixed = [
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        // The default reconciler refuses a loopback address.
        "--endpoint-reconciler-type=none",
        "--service-cluster-ip-range=10.96.0.0/16",
        "--tls-cert-file=tls.crt",
        "--tls-private-key-file=tls.key",
        "--client-ca-file=clients.crt",
        "--token-auth-file=tokens.csv",
        "--authorization-mode=RBAC",
        "--service-account-issuer=https://kubernetes.default.svc",
        "--service-account-key-file=service-accounts.pub",
        "--service-account-signing-key-file=service-accounts.key",
        // With no controller manager, a namespace has no default service account for its pods.
        "--disable-admission-plugins=ServiceAccount",
        // The servers share one etcd, and none of them may compact it under the others.
        "--etcd-compaction-interval=0",
    ];
    let own = [
        format!("--secure-port={port}"),
        format!("--etcd-servers={etcd_url}"),
        format!("--etcd-prefix=/{name}"),
    ];
    fixed.into_iter().map(str::to_owned).chain(own).collect()
}

/// Returns the serving certificate and the administrator's token.
fn write_credentials(folder: &Path) -> Result<(String, String), Error> {
    // The curve that kubeadm offers. rcgen's default, P-384, makes a handshake many times as costly.
    let key = || rcgen::KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256);
    let (serving_key, signing, clients_key) = (key()?, key()?, key()?);
    let names = ["127.0.0.1".to_owned(), "localhost".to_owned()];
    let serving = rcgen::CertificateParams::new(names)?.self_signed(&serving_key)?;
    let mut clients = rcgen::CertificateParams::default();
    clients.is_ca = rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained);
    let mut secret = [0; 24];
    getrandom::fill(&mut secret).map_err(|error| std::io::Error::other(error.to_string()))?;
    let token: String = secret.iter().map(|byte| format!("{byte:02x}")).collect();
    for (file, content) in [
        ("tls.crt", serving.pem()),
        ("tls.key", serving_key.serialize_pem()),
        ("clients.crt", clients.self_signed(&clients_key)?.pem()),
        ("clients.key", clients_key.serialize_pem()),
        ("service-accounts.pub", signing.public_key_pem()),
        ("service-accounts.key", signing.serialize_pem()),
        (
            "tokens.csv",
            format!("{token},admin,admin,system:masters\n"),
        ),
    ] {
        std::fs::write(folder.join(file), content)?;
    }
    Ok((serving.pem(), token))
}

fn access(url: &str, certificate: &str, token: &str) -> ClusterConfig {
    ClusterConfig {
        cluster: json!({"server": url, "certificate-authority-data": BASE64_STANDARD.encode(certificate)}),
        user: json!({"token": token}),
    }
}
