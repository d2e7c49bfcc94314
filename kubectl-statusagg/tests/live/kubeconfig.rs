//! A kubeconfig for one test alone.

use std::{path::PathBuf, process::Command};

use statusagg_conformance::provider::kubeconfig::{self, ClusterConfig};
use tempfile::TempDir;

use crate::{
    relay::Relay,
    test_env::{EVERYWHERE, TestEnv},
};

/// A copy of the fleet's kubeconfig, in which a test can change servers and credentials.
pub struct KubeconfigOverride {
    contexts: Vec<(String, ClusterConfig)>,
    folder: TempDir,
}

impl KubeconfigOverride {
    pub fn new(env: &TestEnv) -> Self {
        let contexts = EVERYWHERE.map(|name| (name.to_owned(), env.cluster(name).access()));
        let copy = Self {
            contexts: contexts.into(),
            folder: TempDir::new().unwrap(),
        };
        copy.save();
        copy
    }

    /// With one cluster behind a relay.
    pub fn relayed(env: &TestEnv, cluster: &str) -> (Self, Relay) {
        let (mut copy, relay) = (Self::new(env), Relay::to(env.cluster(cluster).url()));
        copy.change(cluster, |access| {
            access.cluster["server"] = relay.url("https").into()
        });
        (copy, relay)
    }

    pub fn change(&mut self, cluster: &str, change: impl FnOnce(&mut ClusterConfig)) {
        let context = self.contexts.iter_mut().find(|(name, _)| *name == cluster);
        change(&mut context.unwrap().1);
        self.save();
    }

    pub fn add(&mut self, context: &str, access: ClusterConfig) {
        self.contexts.push((context.to_owned(), access));
        self.save();
    }

    pub fn rename(&mut self, context: &str, new: &str) {
        let context = self.contexts.iter_mut().find(|(name, _)| name == context);
        new.clone_into(&mut context.unwrap().0);
        self.save();
    }

    pub fn remove(&mut self, context: &str) {
        self.contexts.retain(|(name, _)| name != context);
        self.save();
    }

    /// Replaces the file in one step.
    fn save(&self) {
        kubeconfig::write(&self.file("next"), &self.contexts).unwrap();
        std::fs::rename(self.file("next"), self.file("kubeconfig")).unwrap();
    }

    /// A path beside the kubeconfig.
    pub fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// As [`TestEnv::command`], with this kubeconfig.
    pub fn command(&self, env: &TestEnv, arguments: &str) -> Command {
        let mut command = env.command(arguments);
        command.env("KUBECONFIG", self.file("kubeconfig"));
        command
    }
}
