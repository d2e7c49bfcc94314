//! `aggregate --watch` on large fleets: a real hub, and light API servers as its members.

use std::{collections::HashMap, pin::pin, thread::sleep, time::Duration};

use futures::StreamExt;
use serde_json::{Value, json};
use statusagg_conformance::{crds, provider::kubeconfig};

use crate::{
    ROUNDS,
    bare::Routes,
    light::LightFleet,
    median,
    process::{Running, plugin},
    report, seconds,
    testbed::{self, Testbed},
};

const NAMESPACE: &str = "wide";
const ROUTES: usize = 10;

/// Longer than a silent member takes to be given up.
const HOLD: Duration = Duration::from_secs(60);

pub struct Scale<'a> {
    testbed: &'a Testbed,
    hub: Routes,
}

/// A route as a member's API server would send it.
fn copy(index: usize, failure: Option<&str>) -> Value {
    let mut route = testbed::route(&testbed::name(index));
    route["metadata"] = json!({"namespace": NAMESPACE, "name": testbed::name(index), "generation": 1, "resourceVersion": "1"});
    route["status"] = testbed::status(failure);
    route
}

fn member(number: usize) -> String {
    format!("edge-{number:04}")
}

impl<'a> Scale<'a> {
    pub fn new(testbed: &'a Testbed) -> Self {
        let hub = Testbed::populate(&testbed.fleet, &testbed.runtime, NAMESPACE, ROUTES).remove(0);
        Self { testbed, hub }
    }

    fn routes() -> LightFleet {
        let routes = (0..ROUTES).map(|index| copy(index, None)).collect();
        LightFleet::start([("httproutes".to_owned(), routes)].into())
    }

    /// With default flags, and with the default kinds unless `types` names others.
    fn watch(&self, light: &LightFleet, members: usize, types: &str) -> Running {
        let hub = ("hub".to_owned(), self.testbed.fleet.clusters()[0].access());
        let members = (0..members)
            .map(member)
            .map(|name| (name.clone(), light.access(&name)));
        let path = self.testbed.fleet.kubeconfig().with_file_name("wide");
        kubeconfig::write(&path, &[hub].into_iter().chain(members).collect::<Vec<_>>()).unwrap();
        let mut command = plugin(&format!(
            "aggregate {types} -n {NAMESPACE} --members edge-* --watch"
        ));
        command.env("KUBECONFIG", path);
        let (watch, _) = Running::watch(command);
        self.testbed.hub_writes_at_rest();
        watch
    }

    /// Each change is made when the last has reached the hub. The probes in that time count too.
    pub fn one_change(&self) {
        const CHANGES: usize = 1000;
        let milliseconds = |members: usize| {
            let light = Self::routes();
            let watch = self.watch(&light, members, "httproutes");
            let before = watch.cpu_seconds();
            self.testbed.runtime.block_on(async {
                let mut on_hub = pin!(self.hub.changes(&testbed::name(0)).await);
                for change in 0..CHANGES {
                    light.change(&member(0), copy(0, Some(&format!("failure {change}"))));
                    on_hub.next().await.unwrap();
                }
            });
            (watch.cpu_seconds() - before) * 1e3 / CHANGES as f64
        };
        let rounds: Vec<[f64; 2]> = (0..ROUNDS).map(|_| [10, 1000].map(milliseconds)).collect();
        let [few, many] = [0, 1].map(|at| median(rounds.iter().map(|round| round[at])));
        let detail = format!("{many:.2} ms against {few:.2} ms");
        report(
            "one change: CPU at 1,000 members / at 10",
            many / few,
            3.0,
            &detail,
        );
    }

    pub fn many_members(&self, count: usize) {
        let (light, mut watch) = (Self::routes(), None);
        let start = seconds(|| watch = Some(self.watch(&light, count, "")));
        let watch = watch.unwrap();
        let before = watch.cpu_seconds();
        sleep(HOLD);
        let load = (watch.cpu_seconds() - before) / HOLD.as_secs_f64() * 100.0;
        let list = self.testbed.runtime.block_on(self.hub.list());
        assert_eq!(
            list.matches(&format!("{count}/{count} clusters")).count(),
            ROUTES * 2
        );
        let detail = format!("at rest after {start:.0} s, and then at {load:.0}% of a core");
        report(
            &format!("{count} members: false outages"),
            watch.outages() as f64,
            0.0,
            &detail,
        );
        let goal = 300.0 * count as f64 / 3500.0;
        report(
            &format!("{count} members: peak MiB"),
            watch.mib("VmHWM"),
            goal,
            "",
        );
    }

    pub fn expired_tokens(&self) {
        let light = Self::routes();
        let watch = self.watch(&light, 300, "httproutes");
        sleep(HOLD / 2);
        let before = watch.mib("VmHWM");
        light.expire_tokens();
        sleep(HOLD * 2);
        assert_eq!(watch.outages(), 300);
        let after = watch.mib("VmHWM");
        let detail = format!("{after:.0} MiB against {before:.0} MiB");
        report(
            "300 tokens expire: peak memory / before",
            after / before,
            1.25,
            &detail,
        );
    }

    /// Each kind has an object, so each is watched on every member.
    pub fn open_files(&self) {
        let hub = self.testbed.fleet.clusters()[0].client();
        let kinds = (0..15).map(|number| {
            let (kind, plural) = (format!("Kind{number}"), format!("kind{number}s"));
            let schema = json!({"type": "object", "properties": {"status": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}}});
            let version = json!({"name": "v1", "served": true, "storage": true, "subresources": {"status": {}}, "schema": {"openAPIV3Schema": schema}});
            let crd = json!({
                "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
                "metadata": {"name": format!("{plural}.example.com")},
                "spec": {"group": "example.com", "scope": "Namespaced", "names": {"kind": kind, "plural": plural}, "versions": [version]},
            });
            hub.apply("", &crd).unwrap();
            crds::await_served(hub, [&crd]).unwrap();
            let object = json!({"apiVersion": "example.com/v1", "kind": kind, "metadata": {"namespace": NAMESPACE, "name": "main"}});
            hub.apply(NAMESPACE, &object).unwrap();
            (plural, vec![object])
        });
        let objects: HashMap<String, Vec<Value>> = kinds.collect();
        let types = objects.keys().cloned().collect::<Vec<_>>().join(",");
        let light = LightFleet::start(objects);
        let watch = self.watch(&light, 100, &types);
        let samples = (0..HOLD.as_secs() / 2).map(|_| {
            sleep(Duration::from_secs(1));
            watch.open_files()
        });
        report(
            "100 members, 15 kinds: most open files",
            samples.max().unwrap() as f64,
            150.0,
            "",
        );
    }
}
