//! What a scenario's namespace and the operator's output say about a failure.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::api::{Client, items, text};
use crate::provider::SetupLog;
use crate::workloads::is_ready;

/// The artifacts have all of a log.
const LOG_LINES: usize = 30;
const MOST_LISTED: usize = 10;
const LONGEST_LINE: usize = 400;

/// The Warning events and the unready pods. What cannot be read is left out, as it is only a help.
pub fn of_namespace(client: &Client, namespace: &str) -> String {
    let list = |resource: &str| {
        let listed = client.list(&format!("/api/v1/namespaces/{namespace}/{resource}"));
        listed.unwrap_or_default()
    };
    let mut events = list("events?fieldSelector=type%3DWarning");
    events.sort_by_key(|event| std::cmp::Reverse(text(&event["lastTimestamp"]).to_owned()));
    let events = events.iter().map(|event| {
        let object = &event["involvedObject"];
        let (kind, name) = (text(&object["kind"]).to_lowercase(), text(&object["name"]));
        format!("{kind}/{name}: {}", cause(event))
    });
    let pods = list("pods");
    pods.iter().for_each(crate::redact::learn);
    let unready = pods
        .iter()
        .filter(|pod| !is_ready(pod) && pod["status"]["phase"] != "Succeeded")
        .map(|pod| format!("pod/{}: {}", text(&pod["metadata"]["name"]), state(pod)));
    let cluster = client.name();
    section(&format!("Warning events on {cluster}"), events)
        + &section(&format!("Pods that are not ready on {cluster}"), unready)
}

/// The note for a namespace with a workload, on a cluster that can run none. `is_awaited` tells
/// whether anything may be waiting for a workload's pods.
pub fn lack_of_nodes(
    client: &Client,
    namespace: &str,
    is_awaited: impl Fn(&Value) -> bool,
) -> Option<String> {
    if !client.list("/api/v1/nodes?limit=1").ok()?.is_empty() {
        return None;
    }
    let kinds = [
        ("apis/apps", "deployment"),
        ("apis/apps", "statefulset"),
        ("apis/apps", "daemonset"),
        ("apis/batch", "job"),
        ("api", "pod"),
    ];
    kinds.iter().find_map(|(root, kind)| {
        let found = client.list(&format!("/{root}/v1/namespaces/{namespace}/{kind}s"));
        let workload = found.ok()?.into_iter().find(&is_awaited)?;
        Some(format!(
            "Note: {kind}/{} cannot become ready, as the cluster has no nodes. --workloads gives the provider local some.\n",
            text(&workload["metadata"]["name"])
        ))
    })
}

/// The end of each log, less the lines about the namespaces of `others`.
pub fn log_tails(logs: &[SetupLog], own: &str, others: &BTreeSet<String>) -> String {
    let is_relevant = |line: &&str| {
        line.contains(own) || !others.iter().any(|other| line.contains(other.as_str()))
    };
    let tail = |log: &SetupLog| {
        // A value that spans lines, or that is cut, could not be found later.
        let text = crate::redact::scrub(&log.text);
        let mut lines: Vec<_> = text
            .lines()
            .rev()
            .filter(is_relevant)
            .take(LOG_LINES)
            .collect();
        lines.reverse();
        let lines = lines.join("\n");
        (!lines.trim().is_empty()).then(|| format!("--- {}\n{lines}\n", log.name))
    };
    logs.iter().filter_map(tail).collect()
}

fn state(pod: &Value) -> String {
    let status = &pod["status"];
    let containers = ["initContainerStatuses", "containerStatuses"]
        .iter()
        .flat_map(|list| items(&status[list]))
        .map(|container| &container["state"]["waiting"]);
    let conditions = items(&status["conditions"]).iter();
    let mut causes = containers.chain(conditions.filter(|it| it["status"] == "False"));
    let known = causes.find(|it| it["reason"].is_string());
    known.map_or_else(|| text(&status["phase"]).to_owned(), cause)
}

fn cause(entry: &Value) -> String {
    let message = crate::redact::scrub(text(&entry["message"])).replace('\n', " ");
    let line = format!("{}: {message}", text(&entry["reason"]));
    let line = line.trim_end_matches([':', ' ']);
    line.chars().take(LONGEST_LINE).collect()
}

fn section(heading: &str, lines: impl Iterator<Item = String>) -> String {
    let lines: Vec<_> = lines.collect();
    let mut body: String = lines
        .iter()
        .take(MOST_LISTED)
        .map(|line| format!("  {line}\n"))
        .collect();
    if lines.len() > MOST_LISTED {
        body += &format!("  and {} more\n", lines.len() - MOST_LISTED);
    }
    if !body.is_empty() {
        body.insert_str(0, &format!("{heading}:\n"));
    }
    body
}
