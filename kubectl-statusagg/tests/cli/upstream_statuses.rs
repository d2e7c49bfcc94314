//! `aggregate` on statuses that real controllers wrote.

use std::{collections::BTreeMap, fs, path::Path};

use serde_json::{Value, json};

use crate::common::{Ran, plugin, summary, upstream};

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn aggregate(hub: &Path, members: &[&Path], crds: Option<&Path>) -> Vec<Value> {
    let mut command = plugin();
    command
        .args(["aggregate", "--local", "-o", "json", "-f"])
        .arg(hub);
    command.args(
        members
            .iter()
            .flat_map(|path| [Path::new("--member-file"), path]),
    );
    command.args(crds.iter().flat_map(|path| [Path::new("--crds"), path]));
    items(&Ran::of(&mut command).exits(0).json()["items"]).to_vec()
}

#[test]
#[ignore = "needs STATUSAGG_UPSTREAM"]
fn traefiks_missing_backend_shows_from_the_hubs_dump_and_from_the_manifest() {
    let file = |name: &str| upstream(&format!("../traefik-fleet/{name}.yaml"));
    for hub in ["hub", "applied"] {
        let merged = aggregate(&file(hub), &[&file("edge-1"), &file("edge-2")], None);
        let status =
            |kind: &str| &merged.iter().find(|object| object["kind"] == kind).unwrap()["status"];
        let refs = summary(&status("HTTPRoute")["parents"][0], "ResolvedRefs");
        assert!(
            refs.starts_with("False BackendNotFound: 1/2 clusters; edge-2: "),
            "{hub}: {refs}"
        );
        assert_eq!(
            summary(status("Gateway"), "Programmed"),
            "True Programmed: 2/2 clusters"
        );
        let addresses =
            ["127.0.0.11", "127.0.0.12"].map(|value| json!({"type": "IPAddress", "value": value}));
        assert_eq!(status("Gateway")["addresses"], json!(addresses));
    }
}

/// Each True or False of Accepted and ResolvedRefs, by object, reference and type. False wins.
fn verdicts(objects: &[Value]) -> BTreeMap<String, &str> {
    let mut verdicts = BTreeMap::new();
    for object in objects {
        let (status, namespace) = (&object["status"], &object["metadata"]["namespace"]);
        let name = format!(
            "{} {namespace}/{}",
            object["kind"], object["metadata"]["name"]
        );
        let entries = items(&status["parents"])
            .iter()
            .chain(items(&status["ancestors"]));
        for holder in entries.chain([status]) {
            let to = holder.get("parentRef").unwrap_or(&holder["ancestorRef"]);
            let kind = to["kind"].as_str().unwrap_or("Gateway");
            let within = to.get("namespace").unwrap_or(namespace);
            let place = format!(
                "{name} on {kind} {within}/{}#{}:{}",
                to["name"], to["sectionName"], to["port"]
            );
            for condition in items(&holder["conditions"]) {
                let (type_, value) =
                    match (condition["type"].as_str(), condition["status"].as_str()) {
                        (Some("Invalid"), _) => ("Accepted", "False"),
                        (
                            Some(type_ @ ("Accepted" | "ResolvedRefs")),
                            Some(value @ ("True" | "False")),
                        ) => (type_, value),
                        _ => continue,
                    };
                let known = verdicts.entry(format!("{place} {type_}")).or_insert(value);
                *known = value.min(known);
            }
        }
    }
    verdicts
}

#[test]
#[ignore = "needs STATUSAGG_UPSTREAM"]
fn each_status_of_envoy_gateway_keeps_its_values_on_the_hub() {
    let member = upstream("envoy-gateway-statuses.json");
    let list: Value = serde_json::from_str(&fs::read_to_string(&member).unwrap()).unwrap();
    let mut bare = items(&list["items"]).to_vec();
    bare.iter_mut()
        .for_each(|object| drop(object.as_object_mut().unwrap().remove("status")));
    let folder = tempfile::tempdir().unwrap();
    let hub = folder.path().join("hub.json");
    fs::write(&hub, json!(bare).to_string()).unwrap();

    let expected = verdicts(items(&list["items"]));
    assert!(expected.len() > bare.len());
    for crds in [None, Some(upstream("crds"))] {
        let merged = aggregate(&hub, &[&member], crds.as_deref());
        assert_eq!(merged.len(), bare.len());
        assert!(!json!(merged).to_string().contains(r#""type":"Invalid""#));
        let actual = verdicts(&merged);
        let wrong: Vec<_> = expected
            .iter()
            .filter(|(what, value)| actual.get(*what) != Some(value))
            .collect();
        assert!(
            wrong.is_empty(),
            "{} of {} differ: {wrong:#?}",
            wrong.len(),
            expected.len()
        );
    }
}
