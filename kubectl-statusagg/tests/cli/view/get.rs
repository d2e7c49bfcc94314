use serde_json::json;

use super::{Dumps, EXAMPLE, assert_shows, healthy, on_example, route};
use crate::common::{Ran, plugin, yaml};

#[test]
fn the_table_names_the_failing_edge_and_bad_news_exits_0() {
    assert_shows(
        &on_example("get").exits(0),
        "
NAME                        VERDICT   HEALTHY   REASON
gateway/public              Healthy   3/3
httproute/catalog           Healthy   3/3
httproute/checkout          Failing   2/3       edge-2: BackendNotFound: Service shop/checkout not found
securitypolicy/staff-only   Healthy   3/3
",
    );
}

#[test]
fn one_kind_is_not_repeated_and_all_namespaces_adds_a_column() {
    assert_shows(
        &on_example("get gateways -A"),
        "
NAMESPACE   NAME     VERDICT   HEALTHY   REASON
shop        public   Healthy   3/3
",
    );
}

#[test]
fn no_headers_leaves_only_the_rows() {
    assert_shows(
        &on_example("get gateways --no-headers"),
        "\npublic   Healthy   3/3\n",
    );
}

#[test]
fn unhealthy_keeps_what_fails_and_what_is_unknown() {
    assert_shows(
        &on_example("get --unhealthy -o name"),
        "\nhttproute.gateway.networking.k8s.io/checkout\n",
    );
    let dumps = Dumps::new(vec![route("a"), route("b")], [("edge", vec![healthy("a")])]);
    assert_shows(
        &dumps.run("get --unhealthy --no-headers"),
        "\nb   Unknown   0/1   edge: MissingOnCluster: has no copy\n",
    );
}

#[test]
fn with_nothing_to_show_a_table_is_empty_and_a_document_is_an_empty_list() {
    let shown = |format| on_example(&format!("get gateways --unhealthy -o {format}")).exits(0);
    assert_eq!(shown("table").says("Every object is healthy").stdout, "");
    assert_eq!(shown("matrix").stdout, "");
    assert_eq!(shown("json").json(), json!({"items": []}));
    assert_eq!(yaml(&shown("yaml").stdout), json!({"items": []}));
}

#[test]
fn json_lists_each_member() {
    let since = "2026-12-01T09:30:00Z";
    let fine = |name| json!({"name": name, "state": "Current", "verdict": "Healthy", "reason": "", "message": "", "since": since});
    let listed = on_example("get httproutes -o json").json();
    assert_eq!(listed["items"][0]["name"], "catalog");
    assert_eq!(
        listed["items"][1],
        json!({
            "apiVersion": "gateway.networking.k8s.io/v1",
            "kind": "HTTPRoute",
            "namespace": "shop",
            "name": "checkout",
            "verdict": "Failing",
            "members": [
                fine("edge-1"),
                {"name": "edge-2", "state": "Current", "verdict": "Failing", "reason": "BackendNotFound", "message": "Service shop/checkout not found", "since": since},
                fine("edge-3"),
            ],
        })
    );
    assert_eq!(yaml(&on_example("get httproutes -o yaml").stdout), listed);
}

#[test]
fn with_no_members_the_clusters_own_status_is_judged() {
    assert_shows(
        &crate::run("get httproutes --local -f examples/fleet/members/edge-2.yaml").exits(0),
        "
NAME       VERDICT   HEALTHY   REASON
catalog    Healthy   1/1
checkout   Failing   0/1       local: BackendNotFound: Service shop/checkout not found
",
    );
}

#[test]
fn the_first_reason_is_the_worst_and_an_unreachable_member_exits_3() {
    assert_shows(
        &Dumps::troubled()
            .run("get --no-headers")
            .exits(3)
            .says("gone"),
        "\nrates   Failing   1/8   bad: BackendNotFound: no Service; 6 more not healthy\n",
    );
}

#[test]
fn a_member_that_may_be_down_is_named_and_does_not_vote() {
    let mut hub = route("rates");
    hub["metadata"]["annotations"] = json!({"statusagg.io/members": "edge,gone"});
    let dumps = Dumps::new(vec![hub], [("edge", vec![healthy("rates")])]);
    let ran = dumps.run("get --allow-unreachable 1").exits(0);
    ran.prints("Healthy   1/2       gone: ClusterUnreachable")
        .prints("(allowed)");
    let ran = dumps.run("get --allow-unreachable 1 -o matrix");
    ran.prints("rates   Healthy   Healthy   Excused");
}

#[test]
fn the_matrix_names_each_state() {
    assert_shows(
        &Dumps::troubled().run("get -o matrix"),
        "
NAME    VERDICT   bad       behind    drifted     empty     gone          good      new       unsure
rates   Failing   Failing   Pending   OutOfSync   Missing   Unreachable   Healthy   Pending   Unknown
",
    );
}

#[test]
fn the_matrix_has_a_dash_where_a_member_is_not_expected() {
    let members = [("x", vec![healthy("b")]), ("y", vec![healthy("a")])];
    assert_shows(
        &Dumps::new(vec![route("a"), route("b")], members).run("get -o matrix --expect present"),
        "
NAME   VERDICT   x         y
a      Healthy   -         Healthy
b      Healthy   Healthy   -
",
    );
}

#[test]
fn of_200_members_those_that_agree_are_grouped() {
    let dumps = Dumps::grid(200, 2, |member, route| match (member, route) {
        (41..=80, 1) => Some("no Service".into()),
        (7, 1) => Some("no port".into()),
        (7, 2) => Some("no Service".into()),
        _ => None,
    });
    assert_shows(
        &dumps.run("get -o wide"),
        "
NAME   VERDICT   HEALTHY   FAILING   UNKNOWN   SINCE       REASONS
r1     Failing   159/200   41        0         <unknown>   edge-{41..80}: BackendNotFound: no Service; edge-7: BackendNotFound: no port
r2     Failing   199/200   1         0         <unknown>   edge-7: BackendNotFound: no Service
",
    );
    assert_shows(
        &dumps.run("get -o matrix"),
        "
NAME   VERDICT   edge-7    edge-41+39   edge-1+158
r1     Failing   Failing   Failing      Healthy
r2     Failing   Failing   Healthy      Healthy

edge-41+39: edge-{41..80}
edge-1+158: edge-{1..6}, edge-{8..40}, edge-{81..200}
",
    );
}

#[test]
fn members_beyond_the_matrixs_width_share_a_column_that_shows_their_worst() {
    let dumps = Dumps::grid(12, 9, |member, route| (member == route).then(String::new));
    let ran = dumps.run("get -o matrix");
    let last_column = |line: &str| line.rsplit("   ").next().unwrap().trim().to_owned();
    let lines: Vec<String> = ran.stdout.lines().map(last_column).collect();
    assert_eq!(lines[..2], ["OTHERS", "Healthy"]);
    assert_eq!(
        lines[8..],
        ["Failing(1)", "Failing(1)", "", "OTHERS: edge-{8..12}"]
    );
}

#[test]
fn colour_only_repeats_the_words_and_obeys_no_color() {
    let sequences = regex::Regex::new("\x1b\\[[0-9;]*m").unwrap();
    for command in ["get", "get -o matrix", "describe"] {
        let with = |variables: &[&str]| {
            let mut plugin = plugin();
            plugin.args(format!("{command} {EXAMPLE}").split(' '));
            plugin.env("TERM", "xterm-256color");
            Ran::of(plugin.envs(variables.iter().map(|name| (name, "1")))).stdout
        };
        let (piped, forced) = (with(&[]), with(&["CLICOLOR_FORCE"]));
        assert!(!piped.contains('\x1b'), "{piped:?}");
        assert!(forced.contains("\x1b[31mFailing\x1b[0m"), "{forced:?}");
        assert_eq!(sequences.replace_all(&forced, ""), piped);
        assert_eq!(with(&["CLICOLOR_FORCE", "NO_COLOR"]), piped);
    }
}

#[test]
fn the_page_holds_no_markup_from_a_cluster() {
    let page = Dumps::unruly().run("get -o html").exits(0).stdout;
    assert_eq!(page.matches("<script").count(), 2);
    assert_eq!(page.matches("</script>").count(), 2);
    for markup in ["<img", "<!--", "<b>edge"] {
        assert!(!page.contains(markup), "{markup}");
    }
}

#[test]
fn an_unknown_format_lists_the_known() {
    let formats = "table, wide, name, json, yaml, matrix, html";
    on_example("get -o xml").exits(2).says(formats);
}
