//! The five tests that compare a CSV's example custom resources with what the bundle says of them.

use serde_json::Value;

use super::{
    Bundle, TestResult,
    crd::Crd,
    csv::{Api, Csv, EXAMPLES, label},
    report::State,
};
use crate::api::json::{self, items, text};

pub(super) fn check_spec(bundle: &Bundle, result: &mut TestResult) {
    for (_, example) in examples(bundle, State::Fail, result) {
        if example["spec"].is_null() {
            result.suggest(format!("add a spec to {}", label(&example)));
        }
    }
}

pub(super) fn crds_have_validation(bundle: &Bundle, result: &mut TestResult) {
    let versions: Vec<_> = Crd::all_in(bundle).flat_map(Crd::versions).collect();
    for (_, example) in examples(bundle, State::Error, result) {
        let (api, name) = (Api::of_object(&example), label(&example));
        let defines = |other: Api| {
            other.kind.eq_ignore_ascii_case(api.kind)
                && other.version.eq_ignore_ascii_case(api.version)
        };
        let Some(version) = versions.iter().find(|version| defines(version.api)) else {
            result.note(format!("Not checked: {name}, as no CRD here defines {api}"));
            continue;
        };
        let Some(schema) = version.schema else {
            result.suggest(format!("add a schema to the CRD of {api}"));
            continue;
        };
        for block in ["spec", "status"] {
            let known = &schema["properties"][block]["properties"];
            for (key, _) in json::fields(&example[block]).filter(|it| known.get(it.0).is_none()) {
                // The scorecard gives this detail as a suggestion. JUnit shows only errors.
                result.suggest(format!("add {block}.{key} to the schema of {api}"));
                let problem = format!("{name} has {block}.{key}, which its CRD's schema lacks");
                result.fail(problem);
            }
        }
    }
    result.note("Not checked: values, nested fields, and fields that no example has");
}

pub(super) fn crds_have_resources(bundle: &Bundle, result: &mut TestResult) {
    let Some(csv) = Csv::load(bundle, State::Error, result) else {
        return;
    };
    for owned in csv.owned_crds() {
        if items(&owned["resources"]).is_empty() {
            let crd = text(&owned["name"]);
            result.fail(csv.locate(format!("the owned CRD {crd} lists no resources")));
        }
    }
    result.note("Not checked: whether the operator creates the resources that are listed");
}

pub(super) fn spec_descriptors(bundle: &Bundle, result: &mut TestResult) {
    for (csv, example) in examples(bundle, State::Error, result) {
        match example["spec"].is_object() {
            true => csv.require_descriptors(&example, "spec", result),
            false => result.fail(format!("{} has no spec", label(&example))),
        }
    }
    result.note("Not checked: nested fields, and fields that no example has");
}

pub(super) fn status_descriptors(bundle: &Bundle, result: &mut TestResult) {
    for (csv, example) in examples(bundle, State::Error, result) {
        let Ok(owned) = csv.owner_of(&example).map_err(|it| result.fail(it)) else {
            continue;
        };
        let (name, crd) = (label(&example), text(&owned["name"]));
        if json::fields(&example["status"]).count() == 0 {
            result.suggest(format!(
                "add a status to {name}, so that the descriptors of {crd} are tested"
            ));
        } else if items(&owned["statusDescriptors"]).is_empty() {
            let problem = format!("{name} has a status, but {crd} has no status descriptor");
            result.fail(problem);
            result.suggest(format!("add statusDescriptors to the owned CRD {crd}"));
        }
    }
    result.note("Not checked without --live: the descriptors' paths, and whether the operator writes status");
}

/// Each example with its CSV. `if_broken` is the scorecard's verdict on examples that do not parse,
/// which differs between tests.
fn examples<'a>(
    bundle: &'a Bundle,
    if_broken: State,
    result: &mut TestResult,
) -> Vec<(Csv<'a>, Value)> {
    let Some(csv) = Csv::load(bundle, State::Error, result) else {
        return Vec::new();
    };
    let examples = csv.examples(EXAMPLES);
    match examples.as_deref() {
        Ok([]) => result.note(format!("Nothing was checked: {EXAMPLES} has no example")),
        Ok(all) => result.note(format!("Examples in {EXAMPLES}: {}", all.len())),
        Err(problem) => result.record(if_broken, problem),
    }
    examples.into_iter().flatten().map(|it| (csv, it)).collect()
}
