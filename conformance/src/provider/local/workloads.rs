//! The controller manager, the scheduler and the simulated nodes of a cluster that runs workloads.

use std::path::Path;

use super::Error;
use super::server::Server;
use crate::api::Client;
use crate::workloads::Simulator;

/// The controller manager's first visible work.
const DEFAULT_ACCOUNT: &str = "/api/v1/namespaces/default/serviceaccounts/default";

pub struct Workloads {
    pub servers: [Server; 2],
    _simulator: Simulator,
}

impl Workloads {
    /// `folder` is the API server's, with its kubeconfig and keys.
    pub fn start(client: &Client, folder: &Path) -> Result<Self, Error> {
        let server = |program, own: &[&str]| {
            let shared = [
                "--kubeconfig=../kubeconfig",
                "--secure-port=0",
                "--leader-elect=false",
                "--kube-api-qps=200",
                "--kube-api-burst=400",
            ];
            let args = shared.iter().chain(own).map(|arg| (*arg).to_owned());
            Server::new(program, &folder.join(program), args.collect())
        };
        let scheduler = server("kube-scheduler", &[])?;
        let manager = server(
            "kube-controller-manager",
            &[
                // Simulated nodes send no heartbeat.
                "--controllers=*,-nodelifecycle",
                "--service-account-private-key-file=../service-accounts.key",
                "--root-ca-file=../tls.crt",
                // The default is a folder of the host, which it would create.
                "--flex-volume-plugin-dir=volume-plugins",
            ],
        )?;
        let simulator = Simulator::start(client)?;
        scheduler.start(client, "/readyz")?;
        manager.start(client, DEFAULT_ACCOUNT)?;
        Ok(Self {
            servers: [scheduler, manager],
            _simulator: simulator,
        })
    }
}
