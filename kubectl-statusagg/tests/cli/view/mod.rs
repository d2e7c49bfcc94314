//! `get` and `describe`, and the fleets that they are shown.

mod browser;
mod describe;
mod get;
mod status;

use serde_json::{Value, json};

use crate::{Folder, common::Ran};

const EXAMPLE: &str = "--local -f examples/fleet/hub.yaml --member-file examples/fleet/members";
const DUMPS: &str = "--local -f hub.json --member-file members";

/// What a terminal would act on, and what a page would run.
const UNRULY: &str = "\u{1b}[2J\u{9b}31m\u{202e}\n</script><script>document.title='ran'</script>\
                      <img src=x onerror=\"document.title='ran'\"><!--";

fn on_example(arguments: &str) -> Ran {
    crate::run(&format!("{arguments} {EXAMPLE}"))
}

/// Dumps of a hub and its members.
struct Dumps(Folder);

impl Dumps {
    fn new(
        hub: Vec<Value>,
        members: impl IntoIterator<Item = (impl AsRef<str>, Vec<Value>)>,
    ) -> Self {
        let list =
            |items| json!({"apiVersion": "v1", "kind": "List", "items": Value::Array(items)});
        let folder = Folder::with(&[("hub.json", &list(hub).to_string())]);
        let dumps = folder.0.path().join("members");
        std::fs::create_dir(&dumps).unwrap();
        for (name, items) in members {
            let path = dumps.join(format!("{}.json", name.as_ref()));
            std::fs::write(path, list(items).to_string()).unwrap();
        }
        Self(folder)
    }

    /// Routes `r1...` on members `edge-1...`; `fault` gives the message of each copy that fails.
    fn grid(members: u32, routes: u32, fault: impl Fn(u32, u32) -> Option<String>) -> Self {
        let copy = |member, number| match fault(member, number) {
            Some(message) => failing(&format!("r{number}"), &message),
            None => healthy(&format!("r{number}")),
        };
        let copies = |member| (1..=routes).map(|number| copy(member, number)).collect();
        Self::new(
            (1..=routes).map(|n| route(&format!("r{n}"))).collect(),
            (1..=members).map(|member| (format!("edge-{member}"), copies(member))),
        )
    }

    /// One route, and a member in each state.
    fn troubled() -> Self {
        let mut hub = route("rates");
        hub["metadata"]["annotations"] =
            json!({"statusagg.io/members": "good,bad,behind,drifted,empty,gone,new,unsure"});
        let mut behind = failing("rates", "old news");
        behind["metadata"]["generation"] = 3.into();
        let mut drifted = healthy("rates");
        drifted["spec"]["hostnames"] = json!(["old.example.com"]);
        let unsure = reported("rates", "Unknown", "Checking", "looking for the Service");
        let members = [
            ("good", vec![healthy("rates")]),
            ("bad", vec![failing("rates", "no Service")]),
            ("behind", vec![behind]),
            ("drifted", vec![drifted]),
            ("empty", vec![route("other")]),
            ("new", vec![route("rates")]),
            ("unsure", vec![unsure]),
        ];
        Self::new(vec![hub], members)
    }

    /// A fleet in which every text that a cluster can choose is [`UNRULY`].
    fn unruly() -> Self {
        let mut copy = reported(UNRULY, "False", UNRULY, UNRULY);
        let entry = &mut copy["status"]["parents"][0];
        entry["controllerName"] = UNRULY.into();
        let conditions = entry["conditions"].as_array_mut().unwrap();
        conditions.push(json!({"type": UNRULY, "status": "False"}));
        Self::new(vec![route(UNRULY)], [("<b>edge\u{1b}[0m", vec![copy])])
    }

    fn run(&self, arguments: &str) -> Ran {
        self.0.run(&format!("{arguments} {DUMPS}"))
    }
}

fn route(name: &str) -> Value {
    json!({
        "apiVersion": "gateway.networking.k8s.io/v1",
        "kind": "HTTPRoute",
        "metadata": {"namespace": "shop", "name": name, "generation": 1},
        "spec": {"parentRefs": [{"name": "public"}]},
    })
}

/// An accepted route, with this as its ResolvedRefs.
fn reported(name: &str, status: &str, reason: &str, message: &str) -> Value {
    let mut route = route(name);
    route["status"] = json!({"parents": [{
        "parentRef": {"name": "public"},
        "controllerName": "example.com/edge",
        "conditions": [
            {"type": "Accepted", "status": "True", "reason": "Accepted", "observedGeneration": 1},
            {"type": "ResolvedRefs", "status": status, "reason": reason, "message": message, "observedGeneration": 1},
        ],
    }]});
    route
}

fn healthy(name: &str) -> Value {
    reported(name, "True", "ResolvedRefs", "")
}

fn failing(name: &str, message: &str) -> Value {
    reported(name, "False", "BackendNotFound", message)
}

/// Compares the whole of stdout. `expected` starts on the line after its quote.
#[track_caller]
fn assert_shows(ran: &Ran, expected: &str) {
    let expected = expected.strip_prefix('\n').unwrap();
    assert!(
        ran.stdout == expected,
        "expected:\n{expected}\ngot:\n{}\nstderr:\n{}",
        ran.stdout,
        ran.stderr
    );
}

#[test]
fn no_format_lets_an_escape_sequence_through() {
    let dumps = Dumps::unruly();
    let gets = ["table", "wide", "name", "json", "yaml", "matrix", "html"].map(|o| ("get", o));
    let describes = ["tree", "json", "yaml"].map(|o| ("describe", o));
    for (command, format) in gets.into_iter().chain(describes) {
        let ran = dumps.run(&format!("{command} -o {format}"));
        let ran = ran.exits(0).prints("[2J");
        let acted_on = |c: &char| (c.is_control() && *c != '\n') || *c == '\u{202e}';
        let found = ran.stdout.chars().find(acted_on);
        assert_eq!(found, None, "{command} -o {format}");
    }
}

#[test]
fn json_and_yaml_hold_the_same_items_and_lose_no_character() {
    let dumps = Dumps::unruly();
    for command in ["get", "describe"] {
        let json = dumps.run(&format!("{command} -o json")).json();
        let yaml = dumps.run(&format!("{command} -o yaml")).stdout;
        assert_eq!(json["items"][0]["members"][0]["message"], UNRULY);
        assert_eq!(crate::common::yaml(&yaml), json);
    }
}

#[test]
fn a_malformed_status_is_unknown_in_every_format() {
    let statuses = [
        json!("fine"),
        json!([1]),
        json!({"parents": "none"}),
        json!({"parents": [null, 7, {"parentRef": {"name": "public"}, "conditions": {"a": 1}}]}),
        json!({"parents": [{"parentRef": {"name": "public"}, "conditions": [{"type": "Accepted", "status": 3}]}]}),
    ];
    let members = statuses.into_iter().enumerate().map(|(index, status)| {
        let mut copy = route("rates");
        copy["status"] = status;
        (format!("edge-{index}"), vec![copy])
    });
    let dumps = Dumps::new(vec![route("rates")], members);
    for arguments in ["get", "get -o matrix", "get -o html", "describe"] {
        dumps.run(arguments).exits(0).prints("Unknown");
    }
    let described = dumps.run("describe -o json").json();
    let members = described["items"][0]["members"].as_array().unwrap();
    assert_eq!(members.len(), 5);
    for member in members {
        assert_eq!(member["verdict"], "Unknown", "{member}");
        assert!(member["settledBy"].is_string(), "{member}");
    }
}
