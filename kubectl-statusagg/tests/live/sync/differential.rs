//! The comparison against what a real server does with the same manifests.

use std::collections::{BTreeMap, BTreeSet};

use kubectl_statusagg::{
    api::{KindSchema, Object, Resource},
    rules::Rules,
    status::{Desired, compare},
};
use proptest::{
    prelude::*,
    strategy::ValueTree,
    test_runner::{Config, RngSeed, TestRunner},
};
use serde_json::Value;

use super::{
    Site, TOOLS, Tool, client,
    edits::{dry_run, edits, manifests, named, substance},
    name,
};

/// With no managedFields, the defaults in the rules are all that the comparison has to go by.
#[test]
fn the_defaults_are_the_servers() {
    let site = Site::new();
    let (mut wrong, mut count) = (Vec::new(), 0);
    for manifest in manifests().iter().filter(|it| it["kind"] != "Database") {
        let manifest = named(manifest, "a");
        let resource = Resource {
            kind: Object::new(manifest.clone()).group_kind(),
            ..Resource::default()
        };
        let kind = Rules::default().kind(resource, KindSchema::default());
        let read = |value: &Value| match Object::new(value.clone()).without_managed_fields() {
            secret if secret.group_kind().is_secret() => secret.without_secret_data(),
            object => object,
        };
        let differs = |manifest: &Value, stored: &Value| {
            compare(&kind, &Desired::Manifest(read(manifest)), &read(stored))
        };
        let stored =
            dry_run(&site.namespace, &manifest).unwrap_or_else(|| panic!("refused: {manifest}"));
        for (edit, edited) in edits(&manifest) {
            let Some(other) = dry_run(&site.namespace, &edited) else {
                continue;
            };
            count += 1;
            wrong.extend(differs(&edited, &other).map(|it| format!("{edit}: {}", it.in_full())));
            let is_change = substance(&stored) != substance(&other);
            let found = [differs(&manifest, &other), differs(&edited, &stored)];
            if found.iter().any(|it| it.is_some() != is_change) {
                wrong.push(format!("{edit}: a change: {is_change}; found: {found:?}"));
            }
        }
    }
    println!("{count} edits");
    // Only managedFields tell a field that was taken out from one that admission added.
    let admitted = ["/spec/ingressClassName", r#""path":"/imagePullSecrets""#];
    wrong.retain(|it| !(admitted.iter().any(|path| it.contains(path)) && it.ends_with("None]")));
    // A server drops a source of a kind that it does not know, so the claim really lacks it.
    wrong.retain(|it| !it.contains(": spec.dataSource differs"));
    assert!(
        count > 1000 && wrong.is_empty(),
        "of {count}:\n{}",
        wrong.join("\n")
    );
}

/// `STATUSAGG_SYNC_SEED` varies the edits, and `STATUSAGG_SYNC_EDITS` is their number for each manifest and tool.
#[test]
fn no_change_is_missed_and_false_alarms_are_rare() {
    let setting =
        |name: &str, default: u64| std::env::var(name).map_or(default, |it| it.parse().unwrap());
    let mut random = TestRunner::new(Config {
        rng_seed: RngSeed::Fixed(setting("STATUSAGG_SYNC_SEED", 18)),
        ..Config::default()
    });
    let (mut missed, mut false_alarms, mut others) = (Vec::new(), Vec::new(), 0);
    for tool in TOOLS {
        let site = Site::new();
        let (words, old, new) = releases(&site, setting("STATUSAGG_SYNC_EDITS", 2), &mut random);
        site.deliver(tool, &old, "").exits(0);
        let (unedited, before) = (site.differences(&old), site.differences(&new));

        let stored = || {
            by_name(old.iter().map(|it| {
                client("edge")
                    .object_of(&site.namespace, it)
                    .unwrap()
                    .get()
                    .unwrap()
            }))
        };
        let live = stored();
        // Helm's dry run does not ask the server what it would store, so there the upgrade itself tells.
        let predicted = matches!(tool, Tool::Apply | Tool::ServerSide).then(|| {
            // kubectl prints no object if any is refused.
            let refusals = site.deliver(tool, &new, "--dry-run=server").stderr;
            let mut accepted = new.clone();
            accepted.retain(|it| !refusals.contains(name(it)));
            let printed = site
                .deliver(tool, &accepted, "--dry-run=server -o json")
                .json();
            by_name(printed["items"].as_array().unwrap().iter().cloned())
        });
        let refusals = site.deliver(tool, &new, "").stderr;
        let (oracle, after) = (predicted.unwrap_or_else(stored), site.differences(&new));

        let (mut changes, mut kinds, mut rest) = (0, BTreeSet::new(), 0);
        let (missed_before, alarms_before) = (missed.len(), false_alarms.len());
        for (manifest, edit) in new.iter().zip(&words) {
            let name = name(manifest);
            let mut in_sync = vec![("before the edit", &unedited)];
            // An immutable field cannot be delivered, so no server says whether it is a change.
            if !refusals.contains(name) {
                in_sync.push(("once delivered", &after));
                if oracle[name] == live[name] {
                    in_sync.push(("no change", &before));
                } else {
                    changes += 1;
                    kinds.insert(manifest["kind"].as_str());
                    missed.extend(before[name].is_empty().then(|| format!("{tool:?} {edit}")));
                }
            }
            rest += in_sync.len();
            let alarms = in_sync.iter().filter(|(_, found)| !found[name].is_empty());
            false_alarms.extend(
                alarms.map(|(when, found)| format!("{tool:?} {edit}, {when}: {}", found[name])),
            );
        }
        others += rest;
        println!(
            "{tool:?}: {} edits; {changes} changes to {} kinds, {} missed; {rest} comparisons with no change, {} false alarms",
            words.len(),
            kinds.len(),
            missed.len() - missed_before,
            false_alarms.len() - alarms_before,
        );
        assert!(changes >= 50 && kinds.len() >= 15);
    }
    println!("false alarms: {false_alarms:#?}");
    assert_eq!(missed, Vec::<String>::new());
    assert!(false_alarms.len() * 100 < others);
}

/// Two releases in which each object differs by one edit. Half are made backwards, and so add a field.
fn releases(
    site: &Site,
    count: u64,
    random: &mut TestRunner,
) -> (Vec<String>, Vec<Value>, Vec<Value>) {
    let (mut words, mut old, mut new) = (Vec::new(), Vec::new(), Vec::new());
    for manifest in manifests() {
        let all = edits(&manifest);
        // The largest manifest has the pod template that all workloads share.
        let wanted = words.len() + count as usize * (1 + all.len() / 100);
        while words.len() < wanted {
            let (index, is_backwards) = (0..all.len(), any::<bool>())
                .new_tree(random)
                .unwrap()
                .current();
            let (edit, edited) = &all[index];
            let name = format!("{}-{:04}", site.namespace, words.len());
            let mut pair = [named(&manifest, &name), named(edited, &name)];
            if dry_run(&site.namespace, &pair[1]).is_some() {
                pair.rotate_left(is_backwards.into());
                words.push(format!(
                    "{edit}{}",
                    if is_backwards { " backwards" } else { "" }
                ));
                let [first, second] = pair;
                old.push(first);
                new.push(second);
            }
        }
    }
    (words, old, new)
}

fn by_name(stored: impl Iterator<Item = Value>) -> BTreeMap<String, Value> {
    stored
        .map(|it| (name(&it).to_owned(), substance(&it)))
        .collect()
}
