//! Kinds that cannot be discovered are never left out in silence.

use crate::{
    common::Ran,
    front_end::{FrontEnd, Reply},
    kubeconfig::KubeconfigOverride,
    test_env::TestEnv,
};

/// Puts a front end before `cluster` that gives its own answer to some paths, and runs the plugin.
fn run_behind(
    env: &TestEnv,
    cluster: &str,
    answer: impl Fn(&mut String) -> Option<Reply> + Send + Sync + 'static,
    arguments: &str,
) -> Ran {
    let real = Reply::from(env.cluster(cluster));
    let front_end = FrontEnd::with(move |path, _| answer(path).unwrap_or(real.clone()));
    let mut kubeconfig = KubeconfigOverride::new(env);
    kubeconfig.change(cluster, |access| *access = front_end.access(""));
    let mut command = kubeconfig.command(env, arguments);
    Ran::of(command.args(["--member-timeout", "1m"]))
}

fn refusing(prefix: String, code: u16) -> impl Fn(&mut String) -> Option<Reply> {
    move |path| (path.starts_with(&prefix)).then(|| Reply::refusal(code, "try later"))
}

#[test]
fn a_schema_that_cannot_be_read_is_an_error_unless_its_api_is_aggregated() {
    let env = TestEnv::new();
    env.healthy_routes(&["rates"]);
    env.install_widgets("hub");
    let document = format!("/openapi/v3/apis/{}.example.com/", env.namespace);
    let get = |code| {
        let answer = refusing(document.clone(), code);
        run_behind(&env, "hub", answer, "get --members edge-* -o name")
    };
    // For all that is known, the kind is a policy.
    for code in [500, 503] {
        get(code)
            .exits(2)
            .says(&format!("cannot get {document}v1 on hub"));
    }
    get(404).exits(0).prints("/rates\n");
}

#[test]
fn status_judges_a_kind_whose_api_has_no_schema() {
    let env = TestEnv::new();
    let main = format!("{}/main", env.install_widgets("edge-1"));
    env.apply(&["edge-1"], &env.widget());
    let failed = "conditions: [{type: Ready, status: 'False', reason: Failed, message: no disk}]";
    env.set_status("edge-1", &main, failed);
    let document = format!("/openapi/v3/apis/{}.example.com/", env.namespace);
    let ran = run_behind(
        &env,
        "edge-1",
        refusing(document, 404),
        "status --members edge-1",
    );
    ran.prints("edge-1  Failing  widget/main: Failed: no disk");
}

#[test]
fn a_member_that_refuses_discovery_is_not_healthy() {
    let env = TestEnv::new();
    env.healthy_routes(&["rates"]);
    let answer = |path: &mut String| (path == "/apis").then(|| Reply::refusal(500, "try later"));
    let ran = run_behind(&env, "edge-2", answer, "status --members edge-* -o json");
    let overview = ran.exits(3).json();
    assert_eq!(overview["healthy"], false);
    assert_eq!(overview["members"][1]["state"], "Unknown");
    let note = "Cannot discover the kinds on edge-2: try later";
    let notes = overview["notes"].as_array().unwrap();
    assert!(notes.contains(&note.into()), "{notes:?}");
}

#[test]
fn a_group_that_fails_is_an_error_where_discovery_is_not_aggregated() {
    let env = TestEnv::new();
    env.healthy_routes(&["rates"]);
    let get = |code| {
        let answer = move |path: &mut String| match path.as_str() {
            "/api" => Some(Reply::Empty),
            "/apis/batch/v1" => Some(Reply::refusal(code, "try later")),
            _ => None,
        };
        run_behind(&env, "hub", answer, "get --members edge-* -o name")
    };
    get(500).exits(2).says("cannot get /apis/batch/v1 on hub");
    get(503).exits(0).prints("/rates\n");
}
