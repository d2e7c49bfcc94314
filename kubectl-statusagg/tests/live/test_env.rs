//! A namespace for each live test, and the helpers that work in it.

use std::{
    fmt::Debug,
    process::Command,
    sync::atomic::{AtomicUsize, Ordering},
    time::{Duration, Instant},
};

use serde_json::{Value, json};
use statusagg_conformance::{
    api::{Client, Object},
    local::{Cluster, Fleet},
};

pub use crate::pool::{APART, EVERYWHERE};
use crate::{
    common::{Ran, plugin, yaml},
    fixtures::route,
    pool::Claim,
};

/// The field manager of the members' simulated controllers.
pub const CONTROLLER: &str = "edge-controller";

/// A test's namespace on a fleet.
pub struct TestEnv {
    pub namespace: String,
    claim: Claim,
}

impl TestEnv {
    /// For a test that keeps to its namespace.
    pub fn new() -> Self {
        Self::on(Claim::shared())
    }

    /// For a test that stops a server, counts its requests or touches cluster-scoped objects.
    pub fn alone() -> Self {
        Self::on(Claim::exclusive())
    }

    fn on(claim: Claim) -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let namespace = format!("test-{}", COUNT.fetch_add(1, Ordering::Relaxed));
        for cluster in claim.fleet().clusters() {
            cluster.client().create_namespace(&namespace).unwrap();
        }
        Self { namespace, claim }
    }

    pub fn fleet(&self) -> &'static Fleet {
        self.claim.fleet()
    }

    pub fn cluster(&self, name: &str) -> &'static Cluster {
        let fleet = if name == APART {
            self.claim.apart()
        } else {
            self.fleet()
        };
        fleet.cluster(name).unwrap()
    }

    /// Puts healthy routes on [`APART`], and returns its fleet.
    pub fn with_own_store(&self, routes: &[&str]) -> &'static Fleet {
        let fleet = self.claim.apart();
        eventually(|| self.client(APART).get_text("/readyz").is_ok(), true);
        self.client(APART)
            .create_namespace(&self.namespace)
            .unwrap();
        for name in routes {
            self.apply(&[APART], &route(name));
            self.report(APART, name, "Accepted");
        }
        fleet
    }

    /// Makes the resourceVersions of [`APART`] lower than the other clusters', as after a rebuild.
    pub fn outpace_own_store(&self) {
        let write = |cluster: &str, number: u64| -> u64 {
            let map = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "pace"}, "data": {"n": number.to_string()}});
            let written = self.client(cluster).apply(&self.namespace, &map).unwrap();
            written["metadata"]["resourceVersion"]
                .as_str()
                .unwrap()
                .parse()
                .unwrap()
        };
        let lead = write(APART, 0) + 300;
        (0..).find(|number| write("hub", *number) > lead);
    }

    pub fn client(&self, cluster: &str) -> &'static Client {
        self.cluster(cluster).client()
    }

    /// `TYPE/NAME` in this test's namespace.
    pub fn object(&self, cluster: &str, reference: &str) -> Object {
        self.client(cluster)
            .object(&self.namespace, reference)
            .unwrap()
    }

    #[track_caller]
    pub fn apply(&self, clusters: &[&str], manifests: &str) {
        for cluster in clusters {
            self.client(cluster)
                .apply_yaml(&self.namespace, manifests)
                .unwrap();
        }
    }

    /// Replaces a status with some YAML, as a controller would.
    #[track_caller]
    pub fn set_status(&self, cluster: &str, reference: &str, status: &str) {
        self.object(cluster, reference)
            .write_status(CONTROLLER, &yaml(status))
            .unwrap();
    }

    /// The status on the hub.
    pub fn status(&self, reference: &str) -> Value {
        self.object("hub", reference).get().unwrap()["status"].take()
    }

    /// The plugin on this fleet and namespace, with arguments split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = plugin();
        command.env("KUBECONFIG", self.fleet().kubeconfig());
        command
            .args(["--namespace", &self.namespace])
            .args(arguments.split_whitespace());
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    /// How many writes to a resource's status the hub has been sent, by its own counter.
    pub fn status_writes(&self, plural: &str) -> u64 {
        let metrics = self.client("hub").get_text("/metrics").unwrap();
        let resource = format!(r#"resource="{plural}""#);
        let lines = metrics.lines().filter(|line| {
            line.starts_with("apiserver_request_total{")
                && line.contains(&resource)
                && line.contains(r#"subresource="status""#)
                && !line.contains(r#"verb="GET""#)
        });
        lines
            .map(|line| line.rsplit(' ').next().unwrap().parse::<u64>().unwrap())
            .sum()
    }
}

/// A deadline in seconds that allows for a very busy machine.
pub const PATIENCE: u64 = 90;

/// Polls until `actual` gives `expected`.
#[track_caller]
pub fn eventually<T: PartialEq<U> + Debug, U: Debug>(actual: impl FnMut() -> T, expected: U) {
    eventually_within(PATIENCE, actual, expected);
}

#[track_caller]
pub fn eventually_within<T: PartialEq<U> + Debug, U: Debug>(
    seconds: u64,
    mut actual: impl FnMut() -> T,
    expected: U,
) {
    let deadline = Instant::now() + Duration::from_secs(seconds);
    while Instant::now() < deadline {
        if actual() == expected {
            return;
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    assert_eq!(actual(), expected);
}
