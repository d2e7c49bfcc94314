//! Members whose API server answers, and whose answers are no longer current.

use super::{HEALTHY, IMPATIENT, UNREACHABLE};
use crate::{
    background::Background,
    common::Ran,
    front_end::{FrontEnd, Reply},
    props::route,
    relay::Detour,
    stage::{APART, Stage, eventually},
};

#[test]
fn a_member_whose_etcd_hangs_or_dies_is_unreachable_until_that_is_back() {
    let stage = Stage::alone();
    stage.healthy_routes(&["rates"]);
    let apart = stage.with_own_store(&["rates"]);
    let mut detour = Detour::new(&stage);
    detour.add("edge-3", stage.cluster(APART).access());
    let _watch = Background::watching(&mut detour.command(&stage, IMPATIENT));
    let shows =
        |expected, message: &str| eventually(|| stage.hub_shows("rates", expected), message);
    shows(HEALTHY, "3/3 clusters");

    apart.store().freeze().unwrap();
    shows(UNREACHABLE, "2/3 clusters; edge-3: does not answer");
    apart.store().thaw().unwrap();
    shows(HEALTHY, "3/3 clusters");

    apart.store().kill();
    shows(UNREACHABLE, "2/3 clusters; edge-3: does not answer");
    assert!(stage.client(APART).get_text("/version").is_ok());
    apart.store().restart().unwrap();
    shows(HEALTHY, "3/3 clusters");
}

#[test]
fn a_member_that_was_rebuilt_behind_its_proxy_is_listed_again() {
    let stage = Stage::alone();
    stage.healthy_routes(&["rates"]);
    stage.with_own_store(&["rates"]);
    stage.report(APART, "rates", "NotAllowed");
    stage.outpace_own_store();
    let proxy = FrontEnd::answering(Reply::from(stage.cluster("edge-2")));
    let mut detour = Detour::new(&stage);
    detour.change("edge-2", |access| *access = proxy.access(""));
    let _watch = Background::watching(&mut detour.command(&stage, IMPATIENT));
    stage.hub_shows("rates", HEALTHY);

    proxy.answer(Reply::from(stage.cluster(APART)));
    let message = || stage.hub_shows("rates", "False NotAllowed");
    eventually(message, "1/2 clusters; edge-2: NotAllowed");
}

#[test]
fn a_front_end_that_is_no_api_server_is_unreachable_and_not_a_member_without_the_kind() {
    let stage = Stage::new();
    stage.healthy_routes(&["rates"]);
    for reply in [
        Reply::refusal(404, "default backend"),
        Reply::Json(200, serde_json::json!({})),
    ] {
        stage.object("hub", "httproute/rates").delete().unwrap();
        stage.apply(&["hub"], &route("rates"));
        let (front_end, mut detour) = (FrontEnd::answering(reply), Detour::new(&stage));
        detour.change("edge-2", |access| *access = front_end.access(""));
        let arguments = "aggregate httproutes --members edge-* --expect present";
        Ran::of(&mut detour.command(&stage, arguments))
            .exits(3)
            .says("edge-2 is unreachable");
        assert_eq!(
            stage.hub_shows("rates", UNREACHABLE),
            "1/2 clusters; edge-2: does not answer"
        );
    }
}
