//! `wait -f --fail-fast` beside the real controller manager and scheduler.

mod bad;
mod good;
mod hooks;

use std::{
    fs,
    process::Command,
    sync::{
        LazyLock,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
};

use serde_json::{Value, json};
use statusagg_conformance::{api::Client, crds::Crds, local::Fleet};
use tempfile::TempDir;

use crate::{
    background::Background,
    common::{Ran, plugin, yaml},
};

static FLEET: LazyLock<Fleet> = LazyLock::new(|| {
    let fleet = Fleet::start_with(&["edge"], &Crds::default()).unwrap();
    fleet.start_workloads(&["edge"]).unwrap();
    fleet
});

fn client() -> &'static Client {
    FLEET.cluster("edge").unwrap().client()
}

/// A workload named `shop`. `container` and `spec` are YAML fields that are laid over it.
fn workload(kind: &str, tag: &str, container: &str, spec: &str) -> String {
    let container = yaml(&format!("{{name: app, image: 'shop:{tag}', {container}}}"));
    let mut manifest = json!({
        "apiVersion": "apps/v1", "kind": kind, "metadata": {"name": "shop"},
        "spec": {
            "selector": {"matchLabels": {"app": "shop"}},
            "template": {"metadata": {"labels": {"app": "shop"}}, "spec": {"containers": [container]}},
        },
    });
    if kind == "Job" {
        let job = "{apiVersion: batch/v1, spec: {selector: null, template: {spec: {restartPolicy: Never}}}}";
        json_patch::merge(&mut manifest, &yaml(job));
    }
    json_patch::merge(&mut manifest["spec"], &yaml(&format!("{{{spec}}}")));
    format!("---\n{manifest}\n")
}

const NEEDS_SECRET: &str = "envFrom: [{secretRef: {name: db}}]";

/// A namespace, and a folder for its manifests.
struct Site {
    namespace: String,
    folder: TempDir,
}

impl Site {
    fn new() -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let namespace = format!("rollout-{}", COUNT.fetch_add(1, Ordering::Relaxed));
        client().create_namespace(&namespace).unwrap();
        let folder = TempDir::new().unwrap();
        Self { namespace, folder }
    }

    fn apply(&self, manifests: &str) {
        client().apply_yaml(&self.namespace, manifests).unwrap();
    }

    fn get(&self, reference: &str) -> Value {
        let object = client().object(&self.namespace, reference).unwrap();
        object.find().unwrap().unwrap_or_default()
    }

    fn within(&self, mut command: Command, arguments: &str) -> Command {
        command
            .env("KUBECONFIG", FLEET.kubeconfig())
            .env("HOME", self.folder.path());
        command
            .current_dir(&self.folder)
            .args(["--namespace", &self.namespace]);
        command.args(arguments.split_whitespace());
        command
    }

    fn run(&self, arguments: &str) -> Ran {
        Ran::of(&mut self.within(plugin(), &format!("{arguments} --member-timeout 2m")))
    }

    /// The gate of a release that has not been delivered, once it has begun to wait.
    fn gate(&self, manifests: &str, flags: &str) -> Background {
        fs::write(self.folder.path().join("release.yaml"), manifests).unwrap();
        let arguments =
            format!("wait -f release.yaml --fail-fast --timeout 4m --member-timeout 2m {flags}");
        let gate = Background::start(&mut self.within(plugin(), &arguments));
        gate.says("waiting for ");
        gate
    }

    /// Delivers a release, and waits until it is live.
    fn install(&self, manifests: &str) {
        self.apply(manifests);
        fs::write(self.folder.path().join("installed.yaml"), manifests).unwrap();
        self.run("wait -f installed.yaml --timeout 4m").exits(0);
    }
}

/// Most of a case is waiting, so all run at once, each in a thread that has its name.
fn each<T: Send>(cases: impl IntoIterator<Item = (String, T)>, run: impl Fn(Site, T) + Sync) {
    thread::scope(|scope| {
        for (name, case) in cases {
            let thread = thread::Builder::new().name(name);
            thread
                .spawn_scoped(scope, || run(Site::new(), case))
                .unwrap();
        }
    });
}
