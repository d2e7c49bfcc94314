//! `check` on what real controllers wrote.

use std::collections::BTreeMap;

use super::lines;
use crate::common::{Ran, plugin, upstream};

fn on_traefik(arguments: &str) -> Ran {
    Ran::of(
        plugin()
            .current_dir(upstream("../traefik-fleet"))
            .args(arguments.split_whitespace()),
    )
}

#[test]
#[ignore = "needs STATUSAGG_UPSTREAM"]
fn traefiks_bad_news_is_well_reported() {
    let report = on_traefik("check --local -f edge-2.yaml -o json")
        .exits(0)
        .json();
    assert_eq!(lines(&report["findings"], &["name"]), ["GW-26 edge"]);
}

#[test]
#[ignore = "needs STATUSAGG_UPSTREAM"]
fn a_hub_with_only_the_first_traefiks_status_fails() {
    let report = on_traefik(
        "check --local -f edge-1.yaml --member-file edge-1.yaml --member-file edge-2.yaml --ignore GW-26 -o json",
    );
    assert_eq!(
        lines(&report.exits(1).json()["findings"], &["cluster", "name"]),
        ["hub-disagrees local rates"]
    );
}

#[test]
#[ignore = "needs STATUSAGG_UPSTREAM"]
fn envoy_gateways_statuses_give_the_counts_in_the_manual() {
    let arguments = "check --local -f envoy-gateway-statuses.json --crds crds -o json";
    let report = Ran::of(
        plugin()
            .current_dir(upstream(""))
            .args(arguments.split(' ')),
    )
    .exits(1)
    .json();
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for finding in report["findings"].as_array().unwrap() {
        *counts.entry(finding["rule"].as_str().unwrap()).or_default() += 1;
    }
    let manual = include_str!("../../../../docs/reference/accuracy.md");
    let stated = manual.lines().filter_map(|line| {
        let mut cells = line.strip_prefix("| ")?.split(" | ");
        Some((cells.next()?.trim_matches('`'), cells.next()?.parse().ok()?))
    });
    assert_eq!(counts, stated.collect());
}
