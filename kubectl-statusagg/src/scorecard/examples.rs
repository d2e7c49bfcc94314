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
    for_each_example(bundle, result, State::Fail, |_, example, name, result| {
        if example["spec"].is_null() {
            result.suggest(format!("add a spec to {name}"));
        }
    });
}

pub(super) fn crds_have_validation(bundle: &Bundle, result: &mut TestResult) {
    let versions: Vec<_> = Crd::all_in(bundle).flat_map(Crd::versions).collect();
    for_each_example(bundle, result, State::Error, |_, example, name, result| {
        let api = Api::of_object(example);
        let defines = |other: Api| {
            other.kind.eq_ignore_ascii_case(api.kind)
                && other.version.eq_ignore_ascii_case(api.version)
        };
        let Some(version) = versions.iter().find(|version| defines(version.api)) else {
            return result.note(format!("Not checked: {name}, as no CRD here defines {api}"));
        };
        let Some(schema) = version.schema else {
            return result.suggest(format!("add a schema to the CRD of {api}"));
        };
        for block in ["spec", "status"] {
            let known = &schema["properties"][block]["properties"];
            for (key, _) in json::fields(&example[block]).filter(|it| known.get(it.0).is_none()) {
                // The scorecard gives this detail as a suggestion. JUnit shows only errors.
                result.suggest(format!("add {block}.{key} to the schema of {api}"));
                result.fail(format!(
                    "{name} has {block}.{key}, which its CRD's schema lacks"
                ));
            }
        }
    });
    result.note("Not checked: values, nested fields, and fields that no example has");
}

pub(super) fn crds_have_resources(bundle: &Bundle, result: &mut TestResult) {
    let Some(csv) = load_csv(bundle, result) else {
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
    for_each_example(
        bundle,
        result,
        State::Error,
        |csv, example, name, result| {
            if !example["spec"].is_object() {
                return result.fail(format!("{name} has no spec"));
            }
            csv.require_descriptors(example, "spec", result);
        },
    );
    result.note("Not checked: nested fields, and fields that no example has");
}

pub(super) fn status_descriptors(bundle: &Bundle, result: &mut TestResult) {
    for_each_example(
        bundle,
        result,
        State::Error,
        |csv, example, name, result| {
            let owned = match csv.owner_of(example) {
                Ok(owned) => owned,
                Err(problem) => return result.fail(problem),
            };
            let crd = text(&owned["name"]);
            if json::fields(&example["status"]).count() == 0 {
                result.suggest(format!(
                    "add a status to {name}, so that the descriptors of {crd} are tested"
                ));
            } else if items(&owned["statusDescriptors"]).is_empty() {
                result.fail(format!(
                    "{name} has a status, but {crd} has no status descriptor"
                ));
                result.suggest(format!("add statusDescriptors to the owned CRD {crd}"));
            }
        },
    );
    result.note("Not checked without --live: the descriptors' paths, and whether the operator writes status");
}

fn load_csv<'a>(bundle: &'a Bundle, result: &mut TestResult) -> Option<Csv<'a>> {
    let csv = bundle
        .csv()
        .map_err(|all| result.record_all(State::Error, &all))
        .ok()?;
    result.note(format!("ClusterServiceVersion: {}", csv.name()));
    Some(csv)
}

/// `if_unparsable` is the scorecard's verdict on broken examples, which differs between tests.
fn for_each_example(
    bundle: &Bundle,
    result: &mut TestResult,
    if_unparsable: State,
    judge: impl Fn(Csv, &Value, &str, &mut TestResult),
) {
    let Some(csv) = load_csv(bundle, result) else {
        return;
    };
    match csv.examples(EXAMPLES) {
        Ok(examples) if examples.is_empty() => {
            result.note(format!("Nothing was checked: {EXAMPLES} has no example"))
        }
        Ok(examples) => {
            result.note(format!("Examples in {EXAMPLES}: {}", examples.len()));
            (examples.iter()).for_each(|it| judge(csv, it, &label(it), result));
        }
        Err(problem) => result.record(if_unparsable, problem),
    }
}
