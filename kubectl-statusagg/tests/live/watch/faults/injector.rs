//! The faults, and the fleet that they strike: two edges, a third behind a proxy, a fourth with an
//! etcd of its own, and two candidates for the Lease.

use std::{
    fs,
    process::Command,
    thread::sleep,
    time::{Duration, Instant},
};

use super::{
    AGGREGATE, BOUND, LONG, ROUTES,
    actors::Rng,
    history::{Incident, Interval},
};
use crate::{
    background::Background,
    fixtures::{EDGES, accepted_in},
    front_end::{FrontEnd, Reply},
    kubeconfig::KubeconfigOverride,
    test_env::{APART, TestEnv, eventually},
};

const WATCH: &str =
    "--watch --unreachable-after 3s --member-timeout 3s --leader-elect --lease-duration 8s";

/// The Lease's duration, and two of the intervals at which a follower looks at it.
const ELECTION: Duration = Duration::from_secs(11);

#[derive(Clone, Copy, Debug)]
enum Fault {
    Freeze,
    Kill,
    Blip,
    Compact,
    HangStore,
    KillStore,
    Rebuild,
    JoinAndLeave,
    Rename,
    LoseInventory,
    SilenceWatches,
    RefuseWrites,
    RestartHub,
    KillLeader,
}

const FAULTS: [Fault; 14] = {
    use Fault::*;
    [
        Freeze,
        Kill,
        Blip,
        Compact,
        HangStore,
        KillStore,
        Rebuild,
        JoinAndLeave,
        Rename,
        LoseInventory,
        SilenceWatches,
        RefuseWrites,
        RestartHub,
        KillLeader,
    ]
};

pub struct Injector<'a> {
    env: &'a TestEnv,
    pub rng: Rng,
    kubeconfig: KubeconfigOverride,
    /// In front of edge-3, which is edge-1 under another name.
    proxy: FrontEnd,
    store: &'static statusagg_conformance::local::Etcd,
    /// Each with its host name.
    candidates: Vec<(String, Background)>,
    started: usize,
    pub incidents: Vec<Incident>,
    /// When nobody could write: the hub was down or refused us, or an election was due.
    pub blackouts: Vec<Interval>,
}

impl<'a> Injector<'a> {
    pub fn start(env: &'a TestEnv, rng: Rng) -> Self {
        let store = env.with_own_store(&ROUTES).store();
        env.outpace_own_store();
        let (mut kubeconfig, proxy) = (
            KubeconfigOverride::new(env),
            FrontEnd::answering(Reply::from(env.cluster("edge-1"))),
        );
        kubeconfig.add("edge-3", proxy.access(""));
        kubeconfig.add("edge-4", env.cluster(APART).access());
        let mut injector = Self {
            env,
            rng,
            kubeconfig,
            proxy,
            store,
            candidates: Vec::new(),
            started: 0,
            incidents: Vec::new(),
            blackouts: Vec::new(),
        };
        injector.start_candidate();
        injector.start_candidate();
        injector
    }

    /// `aggregate` on this fleet.
    pub fn command(&self, more: &str) -> Command {
        self.kubeconfig
            .command(self.env, &format!("{AGGREGATE} {more}"))
    }

    /// Every fault once in a seeded order, and again until the time is up.
    pub fn inject_for(&mut self, time: Duration) {
        let end = Instant::now() + time;
        loop {
            let mut faults = FAULTS.to_vec();
            while !faults.is_empty() {
                let fault = faults.swap_remove(self.rng.below(faults.len()));
                // A fault proves something only if there is a True that could outlast it.
                eventually(|| self.calm_route_is_true(), true);
                println!("{fault:?}");
                self.inject(fault);
            }
            if Instant::now() >= end {
                return;
            }
        }
    }

    pub fn stop(self) {
        for (_, candidate) in self.candidates {
            candidate.stop().exits(0);
        }
    }

    fn inject(&mut self, fault: Fault) {
        let name = EDGES[self.rng.below(EDGES.len())];
        let (edge, from) = (self.env.cluster(name), Instant::now());
        match fault {
            Fault::Freeze => {
                edge.freeze().unwrap();
                self.endure(&format!("{name} froze"), LONG);
                edge.thaw().unwrap();
            }
            Fault::Blip => {
                edge.freeze().unwrap();
                sleep(BOUND / 4);
                edge.thaw().unwrap();
            }
            Fault::Kill => {
                edge.kill();
                self.endure(&format!("{name} was killed"), LONG);
                edge.restart().unwrap();
            }
            Fault::Compact => self.env.fleet().compact().unwrap(),
            Fault::HangStore => {
                self.store.freeze().unwrap();
                self.endure("edge-4's etcd hung", Duration::ZERO);
                self.store.thaw().unwrap();
            }
            Fault::KillStore => {
                self.store.kill();
                self.endure("edge-4's etcd died", Duration::ZERO);
                self.store.restart().unwrap();
            }
            Fault::Rebuild => {
                // An empty namespace in the younger etcd stands for a new cluster.
                let (rebuilt, namespace) = (
                    Reply::from(self.env.cluster(APART)),
                    self.env.namespace.clone(),
                );
                self.proxy.handle(move |path, _| {
                    *path = path.replace(&namespace, "empty");
                    rebuilt.clone()
                });
                self.endure("edge-3 was rebuilt", Duration::ZERO);
                self.proxy.answer(Reply::from(self.env.cluster("edge-1")));
            }
            Fault::JoinAndLeave => {
                let silent = FrontEnd::answering(Reply::Hang);
                self.kubeconfig.add("edge-5", edge.access());
                self.kubeconfig.add("edge-6", silent.access(""));
                self.endure("edge-6 joined and was silent", Duration::ZERO);
                self.kubeconfig.remove("edge-6");
                eventually(|| self.calm_route_is_true(), true);
                self.kubeconfig.remove("edge-5");
            }
            Fault::Rename => {
                self.reject_on_own_store("edge-4 failed and was renamed", |kubeconfig| {
                    kubeconfig.rename("edge-4", "edge-7")
                });
                self.kubeconfig.rename("edge-7", "edge-4");
            }
            Fault::LoseInventory => {
                let file = self.kubeconfig.file("kubeconfig");
                let whole = fs::read(&file).unwrap();
                fs::write(&file, "contexts: [").unwrap();
                self.endure("the kubeconfig became unreadable", Duration::ZERO);
                fs::write(&file, whole).unwrap();
            }
            Fault::SilenceWatches => {
                let apart = Reply::from(self.env.cluster(APART));
                let silent = FrontEnd::with(move |path, _| {
                    if path.contains("watch=true") {
                        *path = path
                            .replace("/namespaces/", "/namespaces/not-")
                            .replace("Bookmarks=true", "Bookmarks=false");
                    }
                    apart.clone()
                });
                self.kubeconfig
                    .change("edge-4", |access| *access = silent.access(""));
                let watches = || {
                    silent
                        .paths()
                        .iter()
                        .filter(|it| it.contains("httproutes") && it.contains("watch=true"))
                        .count()
                };
                eventually(|| watches() >= 2 && self.calm_route_is_true(), true);
                self.reject_on_own_store("edge-4 failed behind silent watches", |_| {});
                self.kubeconfig.change("edge-4", |access| {
                    *access = self.env.cluster(APART).access()
                });
            }
            Fault::RefuseWrites => {
                self.refuse_writes();
                // The retries back off, each for as long as all before it.
                self.black_out(from, from.elapsed() * 2 + Duration::from_secs(1));
            }
            Fault::RestartHub => {
                self.env.cluster("hub").restart().unwrap();
                self.black_out(from, ELECTION);
            }
            Fault::KillLeader => {
                let (leader, from) = (self.leader(), Instant::now());
                self.candidates.remove(leader);
                self.start_candidate();
                self.black_out(from, ELECTION);
            }
        }
    }

    /// Has edge-4 reject every route, for longer than a True may stand.
    fn reject_on_own_store(&mut self, what: &str, meanwhile: impl FnOnce(&mut KubeconfigOverride)) {
        let env = self.env;
        let report = |reason| {
            ROUTES
                .iter()
                .for_each(|route| env.report(APART, route, reason))
        };
        report("NotAllowed");
        meanwhile(&mut self.kubeconfig);
        self.endure(what, LONG);
        report("Accepted");
    }

    /// Until the leader has been refused.
    fn refuse_writes(&self) {
        let name = &self.env.namespace;
        let policy = format!(
            "apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {{name: {name}}}
spec:
  matchConstraints:
    resourceRules: [{{apiGroups: ['*'], apiVersions: ['*'], operations: [UPDATE], resources: [httproutes/status]}}]
  validations:
  - expression: request.namespace != '{name}' || request.options.?fieldManager.orValue('') != 'statusagg'
    message: not now
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {{name: {name}}}
spec: {{policyName: {name}, validationActions: [Deny]}}"
        );
        let refusals = || -> usize {
            let logs = self
                .candidates
                .iter()
                .map(|(_, candidate)| candidate.stderr());
            logs.map(|log| log.matches("not now").count()).sum()
        };
        let before = refusals();
        self.env.apply(&["hub"], &policy);
        eventually(|| refusals() > before, true);
        let binding = self
            .env
            .object("hub", &format!("validatingadmissionpolicybinding/{name}"));
        binding.delete().unwrap();
    }

    /// Lets an incident last until the hub has shown it, and for `at_least` so long.
    fn endure(&mut self, what: &str, at_least: Duration) {
        let from = Instant::now();
        eventually(|| self.calm_route_is_true(), false);
        sleep(at_least.saturating_sub(from.elapsed()));
        let interval = from..Instant::now();
        self.incidents.extend(ROUTES.map(|route| Incident {
            what: what.to_owned(),
            route,
            interval: interval.clone(),
        }));
    }

    /// Waits a blackout out, so that the next fault is not excused by it.
    fn black_out(&mut self, from: Instant, length: Duration) {
        let to = Instant::now().max(from + length);
        sleep(to - Instant::now());
        self.blackouts.push(from..to);
    }

    fn calm_route_is_true(&self) -> bool {
        accepted_in(&self.env.hub_route(ROUTES[0])).starts_with("True")
    }

    fn start_candidate(&mut self) {
        self.started += 1;
        let host = format!("host-{}", self.started);
        let mut command = self.command(&format!("{WATCH} --lease {}/fleet", self.env.namespace));
        let candidate = Background::watching(command.env("HOSTNAME", &host));
        self.candidates.push((host, candidate));
    }

    /// Waits until a running candidate holds the Lease.
    fn leader(&self) -> usize {
        let mut leader = None;
        let look = || {
            let lease = self.env.object("hub", "leases/fleet").get().unwrap();
            let holder = lease["spec"]["holderIdentity"]
                .as_str()
                .unwrap()
                .split('_')
                .next();
            leader = self
                .candidates
                .iter()
                .position(|(host, _)| holder == Some(host));
            leader.is_some()
        };
        eventually(look, true);
        leader.unwrap()
    }
}
