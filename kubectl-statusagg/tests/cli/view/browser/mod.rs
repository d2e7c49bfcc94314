//! The page of `get -o html`, in real Chromium: `cargo test --test cli browser -- --ignored`.

mod chromium;

use chromium::Chromium;
use serde_json::json;

use super::{Dumps, on_example};
use crate::{Folder, common::Ran};

const NAMES: &str = ".row .object b";
const COLUMNS: &str = "#head .member > :first-child";

fn opened(page: &Ran) -> Chromium {
    let mut browser = Chromium::start();
    browser.prefer("light");
    browser.open(&page.stdout, "");
    browser
}

#[test]
#[ignore = "needs Chromium"]
fn the_page_opens_on_the_failing_cell_and_needs_no_network() {
    let mut browser = opened(&on_example("get -o html").exits(0));
    assert_eq!(
        browser.texts(NAMES),
        [
            "shop/checkout",
            "shop/public",
            "shop/catalog",
            "shop/staff-only"
        ]
    );
    assert_eq!(browser.texts(COLUMNS), ["edge-1", "edge-2", "edge-3"]);
    assert_eq!(
        browser.texts(".row:first-child .cell"),
        ["✓ Healthy", "✕ Failing", "✓ Healthy"]
    );
    assert_eq!(browser.text("#detail h3"), "edge-2 ✕ Failing");
    assert_eq!(
        browser.texts("#detail li:first-child > *"),
        [
            "ResolvedRefs=False",
            "BackendNotFound",
            "Service shop/checkout not found"
        ]
    );
    browser.resize(1160, 450);
    browser.photograph("fleet");

    browser.click(".row:nth-child(2) .cell:last-child");
    assert_eq!(browser.text("#detail h3"), "edge-3 ✓ Healthy");
    assert_eq!(browser.texts("#detail h4"), ["status", "listener http"]);
    browser.assert_quiet();
}

#[test]
#[ignore = "needs Chromium"]
fn a_script_in_a_members_message_stays_text() {
    let mut browser = opened(&Dumps::unruly().run("get -o html").exits(0));
    let script = "</script><script>document.title='ran'</script><img src=x";
    for place in ["#detail li p", "#detail h2", NAMES] {
        let shown = browser.text(place);
        assert!(shown.contains(script), "{place}: {shown}");
    }
    assert!(browser.text(COLUMNS).starts_with("<b>edge"));
    assert_eq!(
        browser.eval("document.title"),
        "1 Failing · local · statusagg"
    );
    let elements = "document.querySelectorAll('script, img').length";
    assert_eq!(browser.eval(elements), 2);
    browser.assert_quiet();
}

#[test]
#[ignore = "needs Chromium"]
fn the_keyboard_alone_moves_filters_and_clears() {
    let mut browser = opened(&on_example("get -o html"));
    browser.press("ArrowDown");
    browser.press("ArrowRight");
    assert_eq!(
        browser.text("#detail :is(h2, h3)"),
        "shop/public edge-3 ✓ Healthy"
    );
    browser.press("Home");
    assert_eq!(
        browser.text("#detail h3"),
        "edge-1, edge-2, edge-3 ✓ Healthy"
    );
    browser.press("n");
    assert_eq!(
        browser.text("#detail :is(h2, h3)"),
        "shop/checkout edge-2 ✕ Failing"
    );

    browser.type_in("/not found");
    assert_eq!(browser.texts(NAMES), ["shop/checkout"]);
    browser.press("Tab");
    browser.type_in("edge-2");
    assert_eq!(browser.texts(COLUMNS), ["edge-2"]);
    assert_eq!(
        browser.eval("location.hash"),
        "#filter=not+found&members=edge-2"
    );

    browser.press("Escape");
    assert_eq!(browser.text("#count"), "4 of 4 objects, 3 of 3 members");
    browser.press("Enter");
    browser.type_in("/nothing");
    assert_eq!(browser.text("#detail"), "No object passes the filters.");
    for key in ["Enter", "ArrowDown", "n"] {
        browser.press(key);
    }
    browser.assert_quiet();
}

#[test]
#[ignore = "needs Chromium"]
fn a_link_carries_the_filters() {
    let mut browser = Chromium::start();
    let page = on_example("get -o html").stdout;
    browser.open(&page, "#filter=httproute&verdict=Healthy");
    assert_eq!(browser.texts(NAMES), ["shop/catalog"]);
    browser.click("button[value=Failing]");
    assert_eq!(browser.texts(NAMES), ["shop/checkout", "shop/catalog"]);
}

#[test]
#[ignore = "needs Chromium"]
fn every_state_has_words_and_a_remedy_by_day_and_by_night() {
    let mut browser = opened(&Dumps::troubled().run("get -o html").exits(3));
    assert_eq!(browser.text(".cell"), "✕ … ≠ ∅ ! ✓ … ?");
    browser.prefer("dark");
    browser.photograph("dark");
    browser.prefer("light");
    browser.resize(2100, 720);
    assert_eq!(
        browser.text(".cell"),
        "✕ Failing … Pending ≠ OutOfSync ∅ Missing ! Unreachable ✓ Healthy … Pending ? Unknown"
    );
    browser.press("ArrowRight");
    assert_eq!(
        browser.text(".remedy"),
        "Settled by its controller observing generation 3; it last saw 1"
    );
    browser.press("Home");
    let background = "getComputedStyle(document.body).backgroundColor";
    assert_eq!(browser.eval(background), "rgb(255, 255, 255)");
    browser.prefer("dark");
    assert_eq!(browser.eval(background), "rgb(16, 20, 25)");
    browser.resize(390, 780);
    assert_eq!(browser.eval("document.documentElement.scrollWidth"), 390);
    browser.photograph("narrow");
}

#[test]
#[ignore = "needs Chromium"]
fn with_scripts_blocked_the_verdicts_still_show() {
    let mut browser = Chromium::start();
    browser.call(
        "Emulation.setScriptExecutionDisabled",
        json!({"value": true}),
    );
    browser.open(&on_example("get -o html").stdout, "");
    assert_eq!(
        browser.text("#plain tr:nth-child(2)"),
        "HTTPRoute shop/checkout Failing 2/3 edge-2: BackendNotFound: Service shop/checkout not found"
    );
}

#[test]
#[ignore = "needs Chromium"]
fn at_200_members_by_1000_objects_the_page_opens_and_filters() {
    let dumps = Dumps::grid(200, 1000, |member, route| match (member, route) {
        (187, 777) => Some("the needle is missing".into()),
        (41..=80, _) if route % 100 == 0 => Some(format!("Service shop/r{route} not found")),
        _ => None,
    });
    let page = dumps.run("get -o html").exits(0);
    // Each cell is two small numbers: one for its outcome, and one for its time.
    assert!(
        page.stdout.len() < 6 * 200 * 1000,
        "{} bytes",
        page.stdout.len()
    );
    let mut browser = opened(&page);
    assert_eq!(
        browser.text("#count"),
        "1000 of 1000 objects, 200 of 200 members"
    );
    assert_eq!(
        browser.texts(COLUMNS),
        ["edge-41 +39", "edge-187", "edge-1 +158"]
    );
    browser.photograph("grouped");

    browser.click("#group");
    assert_eq!(browser.texts(COLUMNS).len(), 200);
    browser.photograph("ungrouped");
    browser.eval("document.getElementById('matrix').scrollTop = 1e9");
    browser.await_frame();
    let names = browser.texts(NAMES);
    assert_eq!(names.last().unwrap(), "shop/r999");
    assert!(names.len() < 40, "only the rows in sight are drawn");

    browser.type_in("/needle");
    assert_eq!(browser.texts(NAMES), ["shop/r777"]);
    assert_eq!(browser.text("#detail h3"), "edge-187 ✕ Failing");
    let is_in_sight = "(r => document.elementFromPoint(r.x + 4, r.y + 4).id)
        (document.getElementById('picked').getBoundingClientRect())";
    assert_eq!(browser.eval(is_in_sight), "picked");
    browser.assert_quiet();
}

#[test]
#[ignore = "needs Chromium"]
fn an_outage_on_the_old_version_shows_with_its_time() {
    let queue = |image: &str, status: &str| {
        format!(
            "{{apiVersion: example.com/v1, kind: Queue, metadata: {{name: a}}, spec: {{image: {image}}}, {status}}}"
        )
    };
    let crashing = "status: {conditions: [{type: Ready, status: 'False', reason: CrashLoop, lastTransitionTime: '2026-01-01T00:00:00Z'}]}";
    let folder = Folder::with(&[
        ("hub.yaml", &queue("v2", "")),
        ("edge.yaml", &queue("v1", crashing)),
    ]);
    let page = folder.run("get -o html --local -f hub.yaml --member-file edge.yaml");
    let mut browser = opened(&page.exits(0));
    assert_eq!(browser.text("#detail h3"), "edge ≠✕ OutOfSync+Failing");
    let lines = browser.texts("#detail section > p");
    assert_eq!(
        lines[..3],
        [
            "Since 2026-01-01T00:00:00Z",
            "spec.image: the values are not shown",
            "Failing on its own spec: CrashLoop",
        ]
    );
    browser.assert_quiet();
}

#[test]
#[ignore = "needs Chromium"]
fn the_page_of_status_has_each_member_and_each_cause_as_text() {
    let mut browser =
        opened(&crate::run("status --member-file examples/fleet/members -o html").exits(0));
    assert_eq!(
        browser.text("h1"),
        "1 problem in 4 objects; healthy on 2 of 3 members"
    );
    assert_eq!(
        browser.texts("#fleet .word"),
        ["Healthy", "Failing", "Healthy"]
    );
    assert_eq!(browser.texts("#problems td:first-child"), ["edge-2"]);
    browser.resize(860, 280);
    browser.photograph("status");
    browser.resize(360, 640);
    assert_eq!(
        browser.eval("document.documentElement.scrollWidth <= innerWidth"),
        true
    );
    browser.assert_quiet();

    browser.open(&Dumps::unruly().run("status -o html").exits(0).stdout, "");
    assert!(
        browser
            .text("#problems b")
            .contains("<script>document.title='ran'</script><img src=x")
    );
    assert_eq!(
        browser.eval("document.querySelectorAll('script, img').length"),
        0
    );
    browser.assert_quiet();
}
