//! The fleet as one scenario sees it, which knows its clusters by its own names.

use std::path::Path;

use crate::api::Client;
use crate::provider::{Error, Fleet, Kind};
use crate::scenario::Scenario;
use crate::scenario::steps::Outage;

#[derive(Clone, Copy)]
pub struct Clusters<'a> {
    pub fleet: &'a Fleet,
    pub scenario: &'a Scenario,
}

impl Clusters<'_> {
    pub fn client(self, name: &str) -> Result<Client, Error> {
        Ok(self
            .fleet
            .client(&self.scenario.name_in_fleet(name))?
            .named(name))
    }

    pub fn disconnect(self, name: &str, outage: Outage) -> Result<(), Error> {
        self.fleet
            .disconnect(&self.scenario.name_in_fleet(name), outage)
    }

    pub fn reconnect(self, name: &str, outage: Outage) -> Result<(), Error> {
        self.fleet
            .reconnect(&self.scenario.name_in_fleet(name), outage)
    }

    pub fn write_kubeconfig(self, path: &Path, namespace: &str) -> Result<(), Error> {
        let names = self.scenario.clusters.iter();
        let contexts = names.map(|name| (name, self.scenario.name_in_fleet(name)));
        self.fleet.write_kubeconfig(path, namespace, contexts)
    }

    /// Whether the cluster has simulated nodes.
    pub fn has_workloads(self, name: &str) -> bool {
        self.fleet
            .with_workloads()
            .contains(&self.scenario.name_in_fleet(name))
    }

    pub fn has_controller_manager(self, name: &str) -> bool {
        self.fleet.provider() != Kind::Local || self.has_workloads(name)
    }
}
