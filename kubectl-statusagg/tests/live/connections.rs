//! Requests survive what client-go's survive.

use std::process::Command;

use serde_json::{Value, json};
use statusagg_conformance::local::Cluster;

use crate::{
    background::Background,
    common::Ran,
    fixtures::accepted_in,
    kubeconfig::KubeconfigOverride,
    test_env::{EVERYWHERE, TestEnv, eventually},
};

/// An API server with more flags, until this is dropped.
struct Flagged(&'static Cluster);

impl Flagged {
    fn new(cluster: &'static Cluster, flag: &str) -> Self {
        cluster.restart_with(&[flag]).unwrap();
        Self(cluster)
    }
}

impl Drop for Flagged {
    fn drop(&mut self) {
        // The pool starts it again, with its usual flags.
        self.0.kill();
    }
}

/// Counts the writes that were stored, which are all that change an object's resourceVersion.
fn changes_since(env: &TestEnv, version: &Value) -> usize {
    let path = format!(
        "/apis/gateway.networking.k8s.io/v1/namespaces/{}/httproutes?watch=1&timeoutSeconds=1&resourceVersion={}",
        env.namespace,
        version.as_str().unwrap()
    );
    env.client("hub").get_text(&path).unwrap().lines().count()
}

#[test]
fn every_run_succeeds_on_servers_that_send_goaway_and_each_write_is_made_once() {
    let env = TestEnv::alone();
    let names: Vec<String> = (0..20).map(|n| format!("route-{n}")).collect();
    let _servers =
        ["hub", "edge-1"].map(|it| Flagged::new(env.cluster(it), "--goaway-chance=0.02"));
    env.healthy_routes(&names);
    let rounds = std::env::var("STATUSAGG_GOAWAY_ROUNDS").map_or(10, |it| it.parse().unwrap());
    let path = format!(
        "/apis/gateway.networking.k8s.io/v1/namespaces/{}/httproutes",
        env.namespace
    );
    let list = || {
        env.client("hub")
            .request(http::Method::GET, &path, None)
            .unwrap()
    };
    let states = || Vec::from_iter(list()["items"].as_array().unwrap().iter().map(accepted_in));
    let mut retries = 0;
    for _ in 0..rounds {
        let version = list()["metadata"]["resourceVersion"].take();
        let mut run = |arguments: &str| {
            let ran = env.run(&format!("{arguments} -v 1")).exits(0);
            retries += ran.stderr.matches("cannot finish a request").count();
            ran
        };
        run("aggregate httproutes --members edge-* --member-timeout 1m");
        assert_eq!(states(), ["True Accepted"; 20]);
        let table = run("get httproutes --members edge-* --member-timeout 1m").stdout;
        assert_eq!(table.matches("Healthy").count(), 20);
        run("reset httproutes");
        assert_eq!(states(), ["- -"; 20]);
        assert_eq!(changes_since(&env, &version), 40);
    }
    println!("{retries} requests were sent again in {rounds} rounds");
}

#[test]
fn a_connection_may_drop_at_any_point_of_a_run() {
    let env = TestEnv::new();
    env.healthy_routes(&["rates"]);
    let aggregate = "aggregate httproutes --members edge-* --member-timeout 1m";
    for cluster in ["hub", "edge-1"] {
        let (kubeconfig, relay) = KubeconfigOverride::relayed(&env, cluster);
        let run = || Ran::of(&mut kubeconfig.command(&env, aggregate)).exits(0);
        run();
        let whole = relay.length();
        // The handshake is at the start, and the write at the end.
        for at in [
            1,
            1000,
            2000,
            whole / 2,
            whole - 2000,
            whole - 1000,
            whole - 500,
        ] {
            env.run("reset httproutes").exits(0);
            let cuts = relay.cuts();
            relay.cut_after(at);
            run();
            assert_eq!(relay.cuts(), cuts + 1, "{cluster} at {at}");
            assert_eq!(accepted_in(&env.hub_route("rates")), "True Accepted");
        }
    }
}

#[test]
fn more_watches_than_a_connection_has_streams_are_no_outage() {
    let env = TestEnv::alone();
    let _edge = Flagged::new(
        env.cluster("edge-1"),
        "--http2-max-streams-per-connection=2",
    );
    env.healthy_routes(&["rates"]);
    let kinds = ["ConfigMap", "ServiceAccount", "Endpoints", "LimitRange"];
    for kind in kinds {
        env.apply(
            &EVERYWHERE,
            &format!("{{apiVersion: v1, kind: {kind}, metadata: {{name: one}}}}"),
        );
    }
    let get = format!(
        "get httproutes,{} --members edge-* --member-timeout 1m",
        kinds.join(",")
    );
    assert_eq!(env.run(&get).exits(0).stdout.matches("Healthy").count(), 5);

    let watch = Background::watching(
        &mut env.command(&format!("{get} --watch --unreachable-after 15s -v 6")),
    );
    // On one connection, only two could ever be open.
    let open = || {
        let metrics = env.client("edge-1").get_text("/metrics").unwrap();
        let has = |line: &str, all: &[&str]| all.iter().all(|it| line.contains(it));
        let is_open = |plural: &str| {
            let labels = [
                "apiserver_longrunning_requests{",
                r#"scope="namespace""#,
                plural,
                "} 1",
            ];
            metrics.lines().any(|line| has(line, &labels))
        };
        ["httproutes", "serviceaccounts", "endpoints", "limitranges"].map(is_open)
    };
    eventually(open, [true; 4]);
    let watches = || {
        let log = watch.stderr();
        log.lines()
            .filter(|it| it.contains("watch=true") && it.contains("on edge-1: 200"))
            .count()
    };
    eventually(|| watches() >= 15, true);
    env.report("edge-1", "rates", "NotAllowed");
    watch.prints("NotAllowed");
    let log = watch.stop().exits(0).stderr;
    assert!(
        !log.contains("unreachable") && !log.contains("gone silent"),
        "{log}"
    );
}

#[test]
fn a_certificate_that_is_its_own_authority_is_trusted_for_its_names_alone() {
    let env = TestEnv::alone();
    env.healthy_routes(&["rates"]);
    let mut kubeconfig = KubeconfigOverride::new(&env);
    let [served, other] = ["served", "other"].map(|name| {
        let path = kubeconfig.file(name).display().to_string();
        let arguments = format!(
            "req -x509 -newkey rsa:2048 -nodes -keyout {path}.key -out {path}.crt -subj /CN=own.test -addext subjectAltName=DNS:own.test"
        );
        Ran::of(Command::new("openssl").args(arguments.split(' '))).exits(0);
        path
    });
    let flag = format!("--tls-sni-cert-key={served}.crt,{served}.key:own.test,wrong.test");
    let edge = Flagged::new(env.cluster("edge-1"), &flag);
    for (authority, name, code) in [
        (&served, "own.test", 0),
        (&served, "wrong.test", 3),
        (&other, "own.test", 3),
    ] {
        kubeconfig.change("edge-1", |access| {
            access.cluster = json!({"server": edge.0.url(), "certificate-authority": format!("{authority}.crt"), "tls-server-name": name});
        });
        let ran =
            Ran::of(&mut kubeconfig.command(&env, "get httproutes --members edge-1")).exits(code);
        assert_eq!(
            ran.stderr.contains("invalid peer certificate"),
            code != 0,
            "{ran:?}"
        );
    }
}
