//! Drafts the configuration file from what an operator's repository holds.

mod propose;
mod survey;

use std::path::{Path, PathBuf};

use serde_json::Value;
use survey::{Found, KUBEBUILDER, Survey};

use crate::api::text;
use crate::config::HEADER;
use crate::config::sample::reference;

pub struct Draft {
    pub text: String,
    /// What was found, in a few words.
    pub summary: String,
    /// What could not be worked out.
    pub gaps: Vec<String>,
}

pub fn draft(root: &Path) -> Result<Draft, String> {
    let survey = Survey::of(root)?;
    let main = ["cmd/main.go", "main.go"]
        .into_iter()
        .find(|it| root.join(it).exists());
    let example = main.map_or("bin/operator".to_owned(), |main| format!("go run ./{main}"));
    let mut gaps = vec![format!(
        "`start`: write the command that runs your operator, such as `{example}`"
    )];
    gaps.extend(
        survey
            .problems
            .iter()
            .map(|it| format!("this could not be read, and is left out: {it}")),
    );
    let mut text = format!(
        "# What `statusagg-conformance run` tests. Paths are relative to this file.\n{HEADER}suites: [operator]\n\n\
         # The command that runs the operator and does not end, such as: {example}\n\
         # It gets KUBECONFIG. If the cluster needs more first, name a script in `setup`.\n\
         start: \"\"\n\n\
         # Real API servers and workload controllers, as processes. Pods become ready, but no container runs.\n\
         provider: local\nworkloads: true\nbuiltinCrds: false\n{}",
        list("crds", "", &survey.crd_paths)
    );
    let converts = survey
        .crds
        .iter()
        .any(|crd| crd["spec"]["conversion"]["strategy"] == "Webhook");
    if converts || !survey.webhook_paths.is_empty() {
        text += "\n# The operator serves its webhooks on $STATUSAGG_WEBHOOK_PORT, with the certificate in $STATUSAGG_WEBHOOK_CERT_DIR.\n";
        text += &list("webhooks", "", &survey.webhook_paths);
        if survey.layout == KUBEBUILDER || main.is_some() {
            text += "# controller-runtime listens on this port, and finds the certificate by itself.\nwebhookPort: 9443\n";
        } else {
            gaps.push("`start`: have it serve the webhooks on $STATUSAGG_WEBHOOK_PORT, with the certificate in $STATUSAGG_WEBHOOK_CERT_DIR".to_owned());
        }
    }
    text += "\n# Each is tested by itself. `edit` is a change to its spec, and `ready` is how it says that it works.\nsamples:\n";
    let mut names = Vec::new();
    for found in &survey.samples {
        let version = survey
            .crds
            .version_of(&found.object)
            .unwrap_or(&Value::Null);
        if propose::has_status(version) {
            let name = name(found, &survey.samples, &names);
            text += &entry(&name, found, version, &survey.samples, &mut gaps);
            names.push(name);
        } else {
            gaps.push(format!(
                "{} is left out, as its CRD has no status",
                reference(&found.object)
            ));
        }
    }
    for kind in survey.crds.iter().map(|crd| &crd["spec"]["names"]["kind"]) {
        if survey
            .samples
            .iter()
            .all(|found| found.object["kind"] != *kind)
        {
            let (kind, name) = (
                crate::api::text(kind),
                crate::api::text(kind).to_lowercase(),
            );
            text += &format!("# - name: {name}\n#   file: FILE\n");
            gaps.push(format!(
                "no sample of the kind {kind} was found; write one, and add it to `samples`"
            ));
        }
    }
    text += "\n# Scenarios that are expected to fail. `run --record-known-failures` writes this list.\nknownFailures: []\n";
    let counted = |count, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let summary = format!(
        "{}, with {}, {} and {} admission webhooks",
        survey.layout,
        counted(survey.crds.iter().count(), "CRD"),
        counted(names.len(), "sample"),
        if survey.webhook_paths.is_empty() {
            "no"
        } else {
            "its"
        }
    );
    Ok(Draft {
        text,
        summary,
        gaps,
    })
}

fn entry(
    name: &str,
    found: &Found,
    version: &Value,
    all: &[Found],
    gaps: &mut Vec<String>,
) -> String {
    let mut entry = format!("- name: {}\n  file: {}\n", scalar(name), path(&found.file));
    if !found.others.is_empty() {
        entry += &format!("  object: {}\n", scalar(&reference(&found.object)));
    }
    entry += &list("with", "  ", &needed_files(found, all));
    let edit = propose::edit(version, &found.object);
    match &edit {
        Some(edit) => entry += &format!("  edit: {}\n", flow(edit)),
        None => {
            entry += "  # edit: {spec: {FIELD: VALUE}}\n";
            gaps.push(format!(
                "{name}: `edit`: no field of its spec looks safe to change; choose one"
            ));
        }
    }
    match (propose::ready(version), propose::described_ready(version)) {
        (Some(ready), _) => entry += &format!("  ready: {}\n", scalar(&ready)),
        (None, Some(ready)) => {
            entry += &format!("  ready: {ready}\n");
            gaps.push(format!(
                "{name}: `ready`: only a description in its CRD names {ready}; check that the operator sets it"
            ));
        }
        (None, None) => {
            entry += &format!("  # ready: {}\n", propose::ready_example(version));
            gaps.push(format!(
                "{name}: `ready`: its CRD does not tell how it says that it is ready"
            ));
        }
    }
    if let Some(pair) = edit.and_then(|edit| propose::reflects(version, &edit)) {
        entry += &format!("  # reflects: {pair}\n");
        gaps.push(format!(
            "{name}: `reflects`: take the # away if these two become equal: {pair}"
        ));
    }
    entry
}

/// The files of the samples of other kinds whose names the spec holds, and of those that they need in turn.
fn needed_files(found: &Found, all: &[Found]) -> Vec<PathBuf> {
    let mut needed = vec![found];
    let mut next = 0;
    while let Some(&user) = needed.get(next) {
        let spec = user.object["spec"].to_string();
        for other in all {
            let name = &other.object["metadata"]["name"];
            let is_new = needed
                .iter()
                .all(|it| it.object["kind"] != other.object["kind"] && it.file != other.file);
            if is_new
                && *name != user.object["metadata"]["name"]
                && [':', '[']
                    .iter()
                    .any(|before| spec.contains(&format!("{before}{name}")))
            {
                needed.push(other);
            }
        }
        next += 1;
    }
    needed[1..].iter().rev().map(|it| it.file.clone()).collect()
}

/// The kind, if that tells the sample from the others.
fn name(found: &Found, all: &[Found], taken: &[String]) -> String {
    let kind = text(&found.object["kind"]).to_lowercase();
    let own = text(&found.object["metadata"]["name"]).to_lowercase();
    let is_alone = all
        .iter()
        .filter(|it| it.object["kind"] == found.object["kind"])
        .count()
        == 1;
    let stem = match is_alone {
        true => kind,
        false if own.starts_with(&kind) => own,
        false => format!("{kind}-{own}"),
    };
    let words = stem
        .split(|letter: char| !letter.is_ascii_alphanumeric())
        .filter(|it| !it.is_empty());
    let stem: String = Vec::from_iter(words).join("-").chars().take(58).collect();
    let stem = stem.trim_end_matches('-');
    let numbered = (2..).map(|number| format!("{stem}-{number}"));
    let mut names = [stem.to_owned()].into_iter().chain(numbered);
    names.find(|name| !taken.contains(name)).unwrap_or_default()
}

fn list(key: &str, indent: &str, paths: &[PathBuf]) -> String {
    match paths {
        [] => String::new(),
        _ => format!(
            "{indent}{key}: [{}]\n",
            Vec::from_iter(paths.iter().map(|it| path(it))).join(", ")
        ),
    }
}

fn path(path: &Path) -> String {
    match &*path.to_string_lossy() {
        "" => ".".to_owned(),
        text => scalar(text),
    }
}

fn flow(value: &Value) -> String {
    match value {
        Value::Object(fields) => {
            let fields = fields
                .iter()
                .map(|(key, field)| format!("{}: {}", scalar(key), flow(field)));
            format!("{{{}}}", Vec::from_iter(fields).join(", "))
        }
        Value::String(text) => scalar(text),
        other => other.to_string(),
    }
}

/// In quotes, unless YAML reads it as this text anywhere.
fn scalar(text: &str) -> String {
    let is_plain = text
        .chars()
        .all(|letter| letter.is_ascii_alphanumeric() || "-_./=".contains(letter));
    match serde_yaml::from_str(text) {
        Ok(Value::String(_)) if is_plain => text.to_owned(),
        _ => Value::from(text).to_string(),
    }
}
