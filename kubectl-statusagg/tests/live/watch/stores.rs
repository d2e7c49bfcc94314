//! Members whose API server answers, and whose answers are no longer current.

use super::{HEALTHY, IMPATIENT, UNREACHABLE};
use crate::{
    background::Background,
    common::Ran,
    fixtures::route,
    front_end::{FrontEnd, Reply},
    kubeconfig::KubeconfigOverride,
    test_env::{APART, TestEnv, eventually},
};

#[test]
fn a_member_whose_etcd_hangs_or_dies_is_unreachable_until_that_is_back() {
    let env = TestEnv::alone();
    env.healthy_routes(&["rates"]);
    let apart = env.with_own_store(&["rates"]);
    let mut kubeconfig = KubeconfigOverride::new(&env);
    kubeconfig.add("edge-3", env.cluster(APART).access());
    let _watch = Background::watching(&mut kubeconfig.command(&env, IMPATIENT));
    let shows = |expected, message: &str| eventually(|| env.hub_shows("rates", expected), message);
    shows(HEALTHY, "3/3 clusters");

    apart.store().freeze().unwrap();
    shows(UNREACHABLE, "2/3 clusters; edge-3: does not answer");
    apart.store().thaw().unwrap();
    shows(HEALTHY, "3/3 clusters");

    apart.store().kill();
    shows(UNREACHABLE, "2/3 clusters; edge-3: does not answer");
    assert!(env.client(APART).get_text("/version").is_ok());
    apart.store().restart().unwrap();
    shows(HEALTHY, "3/3 clusters");
}

#[test]
fn a_member_that_was_rebuilt_behind_its_proxy_is_listed_again() {
    let env = TestEnv::alone();
    env.healthy_routes(&["rates"]);
    env.with_own_store(&["rates"]);
    env.report(APART, "rates", "NotAllowed");
    env.outpace_own_store();
    let proxy = FrontEnd::answering(Reply::from(env.cluster("edge-2")));
    let mut kubeconfig = KubeconfigOverride::new(&env);
    kubeconfig.change("edge-2", |access| *access = proxy.access(""));
    let _watch = Background::watching(&mut kubeconfig.command(&env, IMPATIENT));
    env.hub_shows("rates", HEALTHY);

    proxy.answer(Reply::from(env.cluster(APART)));
    let message = || env.hub_shows("rates", "False NotAllowed");
    eventually(message, "1/2 clusters; edge-2: NotAllowed");
}

#[test]
fn a_front_end_that_is_no_api_server_is_unreachable_and_not_a_member_without_the_kind() {
    let env = TestEnv::new();
    env.healthy_routes(&["rates"]);
    for reply in [
        Reply::refusal(404, "default backend"),
        Reply::Json(200, serde_json::json!({})),
    ] {
        env.object("hub", "httproute/rates").delete().unwrap();
        env.apply(&["hub"], &route("rates"));
        let (front_end, mut kubeconfig) =
            (FrontEnd::answering(reply), KubeconfigOverride::new(&env));
        kubeconfig.change("edge-2", |access| *access = front_end.access(""));
        let arguments = "aggregate httproutes --members edge-* --expect present";
        Ran::of(&mut kubeconfig.command(&env, arguments))
            .exits(3)
            .says("edge-2 is unreachable");
        assert_eq!(
            env.hub_shows("rates", UNREACHABLE),
            "1/2 clusters; edge-2: does not answer"
        );
    }
}
