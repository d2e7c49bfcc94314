//! One fleet for all live tests, and a namespace on it for each.

use std::{
    process::Command,
    sync::{
        LazyLock, OnceLock, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard,
        atomic::{AtomicUsize, Ordering},
    },
    time::{Duration, Instant},
};

use serde_json::{Value, json};
use statusagg_conformance::{
    api::{Client, Object},
    local::{Cluster, Fleet},
};

use crate::{
    common::{Ran, plugin, yaml},
    fixtures::route,
};

pub const EVERYWHERE: [&str; 3] = ["hub", "edge-1", "edge-2"];

/// The field manager of the members' simulated controllers.
pub const CONTROLLER: &str = "edge-controller";

static FLEET: LazyLock<Fleet> = LazyLock::new(|| Fleet::start(&EVERYWHERE).unwrap());
/// A cluster with an etcd of its own, which is started for the first test that needs it.
pub const APART: &str = "apart";
static OWN_STORE: OnceLock<Fleet> = OnceLock::new();
static FLEET_LOCK: RwLock<()> = RwLock::new(());

/// A test's namespace on the fleet.
pub struct TestEnv {
    pub namespace: String,
    lock: FleetLock,
}

#[allow(dead_code, reason = "the guards are only held")]
enum FleetLock {
    Shared(RwLockReadGuard<'static, ()>),
    Exclusive(RwLockWriteGuard<'static, ()>),
}

impl TestEnv {
    /// For a test that keeps to its namespace.
    pub fn new() -> Self {
        Self::take(FleetLock::Shared(
            FLEET_LOCK.read().unwrap_or_else(PoisonError::into_inner),
        ))
    }

    /// For a test that stops a server, counts its requests or touches cluster-scoped objects.
    pub fn alone() -> Self {
        Self::take(FleetLock::Exclusive(
            FLEET_LOCK.write().unwrap_or_else(PoisonError::into_inner),
        ))
    }

    fn take(lock: FleetLock) -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let namespace = format!("test-{}", COUNT.fetch_add(1, Ordering::Relaxed));
        for cluster in FLEET.clusters() {
            cluster.client().create_namespace(&namespace).unwrap();
        }
        Self { namespace, lock }
    }

    pub fn fleet(&self) -> &'static Fleet {
        &FLEET
    }

    pub fn cluster(&self, name: &str) -> &'static Cluster {
        let apart = || OWN_STORE.get()?.cluster(name).ok();
        FLEET.cluster(name).ok().or_else(apart).unwrap()
    }

    /// Puts healthy routes on [`APART`], and returns its fleet.
    pub fn with_own_store(&self, routes: &[&str]) -> &'static Fleet {
        assert!(matches!(self.lock, FleetLock::Exclusive(_)));
        let fleet = OWN_STORE.get_or_init(|| Fleet::start(&[APART]).unwrap());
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
        command.env("KUBECONFIG", FLEET.kubeconfig());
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

/// A test that failed with a server frozen or killed must not fail the rest.
impl Drop for TestEnv {
    fn drop(&mut self) {
        if matches!(self.lock, FleetLock::Exclusive(_)) {
            if let Some(fleet) = OWN_STORE.get().filter(|_| std::thread::panicking()) {
                let _ = fleet.store().restart();
            }
            for cluster in FLEET.clusters() {
                let _ = cluster.thaw();
                if cluster.client().get_text("/readyz").is_err() {
                    let _ = cluster.restart();
                }
            }
        }
    }
}

/// Polls until `actual` gives `expected`. The deadline allows for a very busy machine.
#[track_caller]
pub fn eventually<T, U>(mut actual: impl FnMut() -> T, expected: U)
where
    T: PartialEq<U> + std::fmt::Debug,
    U: std::fmt::Debug,
{
    let deadline = Instant::now() + Duration::from_secs(90);
    while Instant::now() < deadline {
        if actual() == expected {
            return;
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    assert_eq!(actual(), expected);
}
