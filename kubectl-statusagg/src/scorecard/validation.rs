//! `olm-bundle-validation`: whether OLM would take the bundle.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::LazyLock,
};

use k8s_openapi::{
    api::{
        admissionregistration::v1::RuleWithOperations, apps::v1::DeploymentSpec,
        rbac::v1::PolicyRule,
    },
    apimachinery::pkg::{apis::meta::v1::LabelSelector, util::intstr::IntOrString},
};
use regex::Regex;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{
    Bundle, TestResult,
    bundle::ANNOTATION_PREFIX,
    crd::Crd,
    csv::{Api, Csv, EXAMPLES},
    report::State,
};
use crate::{
    api::{
        json::{self, items, text},
        text::is_dns_label,
    },
    rules::builtin,
};

/// What a ConfigMap holds.
const MAX_PACKED_BYTES: u64 = 1 << 20;

/// OLM ignores these in any other case.
const CASE_SENSITIVE_ANNOTATIONS: [&str; 5] = [
    "olm.operatorGroup",
    "olm.operatorNamespace",
    "olm.targetNamespaces",
    "olm.providedAPIs",
    "olm.skipRange",
];

pub(super) fn validate_bundle(bundle: &Bundle, result: &mut TestResult) {
    result.record_all(State::Fail, &bundle.metadata_problems);
    annotations(bundle, result);
    dependencies(bundle, result);
    let Some(csv) = Csv::load(bundle, State::Fail, result) else {
        return;
    };
    let mut mistyped = Vec::new();
    for (name, type_) in json::fields(&builtin::parse(include_str!("csv-types.yaml"))) {
        check_type(name, type_, &csv.0.value[name], &mut mistyped);
    }
    for problem in mistyped {
        result.fail(csv.locate(problem));
    }
    csv_fields(csv, result);
    csv_annotations(csv, result);
    install_modes(csv, result);
    examples(csv, result);
    crds(bundle, csv, result);
    other_manifests(bundle, csv, result);
    result.note(
        "Not checked: the grammar of version ranges, spec.release, \
         and in CRDs the schemas, printer columns and conversion",
    );
}

fn annotations(bundle: &Bundle, result: &mut TestResult) {
    let Some(file) = &bundle.annotations else {
        return;
    };
    let prefix = format!("{}: {ANNOTATION_PREFIX}", file.origin.file);
    let mut fail = |name, problem| result.fail(format!("{prefix}{name} {problem}"));
    for name in [
        "bundle.manifests.v1",
        "bundle.metadata.v1",
        "bundle.package.v1",
        "bundle.channels.v1",
    ] {
        if bundle.annotation(name).is_null() {
            fail(name, "is missing");
        }
    }
    for name in ["bundle.channels.v1", "bundle.channel.default.v1"] {
        if bundle.annotation(name) == "" {
            fail(name, "is empty");
        }
    }
    if bundle.annotation("bundle.mediatype.v1") != "registry+v1" {
        fail("bundle.mediatype.v1", "must be registry+v1");
    }
}

fn dependencies(bundle: &Bundle, result: &mut TestResult) {
    let Some(file) = &bundle.dependencies else {
        return;
    };
    for (index, dependency) in items(&file.value["dependencies"]).iter().enumerate() {
        let place = format!("{}: dependencies[{index}]", file.origin.file);
        let required: &[&str] = match text(&dependency["type"]) {
            "olm.gvk" => &["group", "version", "kind"],
            "olm.package" => &["packageName", "version"],
            "olm.label" => &["label"],
            "olm.constraint" => &[],
            other => {
                result.fail(format!("{place} has the unknown type {other:?}"));
                continue;
            }
        };
        let is_missing = |field: &&&str| text(&dependency["value"][field]).is_empty();
        for field in required.iter().filter(is_missing) {
            result.fail(format!("{place} has no value.{field}"));
        }
    }
}

fn csv_fields(csv: Csv, result: &mut TestResult) {
    let spec = csv.spec();
    let mut fail = |problem: String| result.fail(csv.locate(problem));
    if text(&spec["displayName"]).is_empty() {
        fail("spec.displayName is missing".into());
    }
    if text(&spec["install"]["strategy"]).is_empty() {
        fail("spec.install.strategy is missing".into());
    }
    let replaces = text(&spec["replaces"]);
    for (field, name) in [("metadata.name", csv.name()), ("spec.replaces", replaces)] {
        if !name.is_empty() && !is_csv_name(name) {
            fail(format!(
                "{field} {name:?} must be a lowercase DNS name of at most 63 characters"
            ));
        }
    }
    for field in ["version", "minKubeVersion"] {
        let version = &spec[field];
        if !version.is_null() && version != "" && semver::Version::parse(text(version)).is_err() {
            fail(format!(
                "spec.{field} {version} is not a semantic version such as 1.2.3"
            ));
        }
    }
    for (index, related) in items(&spec["relatedImages"]).iter().enumerate() {
        if !is_image(text(&related["image"])) {
            fail(format!(
                "spec.relatedImages[{index}].image is not an image reference, whose repository must be in lower case"
            ));
        }
    }
    if text(&spec["minKubeVersion"]).is_empty() {
        result.suggest(
            "set spec.minKubeVersion, or the operator is offered to every Kubernetes version",
        );
    }
}

/// OLM uses the name as an object's name and as a label's value.
fn is_csv_name(name: &str) -> bool {
    name.len() <= 63 && name.split('.').all(is_dns_label)
}

/// `HOST:PORT/REPOSITORY:TAG@DIGEST`, of which only the repository is required.
fn is_image(reference: &str) -> bool {
    static GRAMMAR: LazyLock<Regex> = LazyLock::new(|| {
        let label = "[a-zA-Z0-9]([a-zA-Z0-9-]*[a-zA-Z0-9])?";
        let host = format!(r"({label}(\.{label})*|\[[0-9a-fA-F:]+\])(:[0-9]+)?");
        let part = "[a-z0-9]+(([._]|__|-+)[a-z0-9]+)*";
        let tag = "[a-zA-Z0-9_][a-zA-Z0-9_.-]{0,127}";
        let digest = "sha256:[0-9a-f]{64}|sha384:[0-9a-f]{96}|sha512:[0-9a-f]{128}";
        let whole = format!("^({host}/)?{part}(/{part})*(:{tag})?(@({digest}))?$");
        Regex::new(&whole).expect("the pattern is valid")
    });
    GRAMMAR.is_match(reference)
}

fn csv_annotations(csv: Csv, result: &mut TestResult) {
    for (name, _) in json::fields(csv.annotations()) {
        let meant = (CASE_SENSITIVE_ANNOTATIONS.iter()).find(|it| it.eq_ignore_ascii_case(name));
        if let Some(meant) = meant.filter(|meant| *meant != name) {
            result.fail(csv.locate(format!("the annotation {name} must be spelled {meant}")));
        }
        if name == "olm.properties" {
            result.suggest("move the annotation olm.properties to metadata/properties.yaml");
        }
    }
}

fn install_modes(csv: Csv, result: &mut TestResult) {
    let modes = items(&csv.spec()["installModes"]).iter();
    let supported: Vec<&Value> = modes.filter(|mode| mode["supported"] == true).collect();
    if supported.is_empty() {
        result.fail(csv.locate("none of spec.installModes is supported"));
    }
    let mut webhooks = items(&csv.spec()["webhookdefinitions"]).iter();
    let converts = webhooks.any(|webhook| !items(&webhook["conversionCRDs"]).is_empty());
    if converts && supported.iter().any(|mode| mode["type"] != "AllNamespaces") {
        result.fail(csv.locate(
            "with a conversion webhook, only the install mode AllNamespaces may be supported",
        ));
    }
}

fn examples(csv: Csv, result: &mut TestResult) {
    let given = |name: &&str| !csv.annotations()[name].is_null();
    let Some(annotation) = [EXAMPLES, "olm.examples"].into_iter().find(given) else {
        return result.suggest(format!(
            "add example custom resources in the annotation {EXAMPLES}"
        ));
    };
    let examples = match csv.examples(annotation) {
        Ok(examples) => examples,
        Err(problem) => return result.fail(problem),
    };
    let services = items(&csv.spec()["apiservicedefinitions"]["owned"]);
    let owned = BTreeSet::from_iter(csv.owned_crds().iter().chain(services).map(Api::of_owned));
    let shown: BTreeSet<Api> = examples.iter().map(Api::of_object).collect();
    for api in shown.difference(&owned) {
        let problem = format!("{annotation} has a {api}, which the operator does not own");
        result.fail(csv.locate(problem));
    }
    for api in owned.difference(&shown) {
        result.suggest(format!("add an example of {api} to {annotation}"));
    }
}

fn crds(bundle: &Bundle, csv: Csv, result: &mut TestResult) {
    let owned: BTreeSet<Api> = csv.owned_crds().iter().map(Api::of_owned).collect();
    let mut defined = BTreeSet::new();
    for crd in Crd::all_in(bundle) {
        let (file, versions) = (&crd.0.origin.file, crd.versions());
        for problem in crd.problems() {
            result.fail(format!("{file}: {problem}"));
        }
        for version in versions.iter().filter(|it| !defined.insert(it.api)) {
            result.fail(format!("{file}: {} is defined a second time", version.api));
        }
        if !versions.iter().any(|version| owned.contains(&version.api)) {
            result.fail(format!(
                "{file}: the ClusterServiceVersion owns no version of this CRD"
            ));
        }
    }
    for api in owned.difference(&defined) {
        let problem = format!("{api} is owned, but no CRD in the bundle defines it");
        result.fail(csv.locate(problem));
    }
}

fn other_manifests(bundle: &Bundle, csv: Csv, result: &mut TestResult) {
    let deployments = items(&csv.spec()["install"]["spec"]["deployments"]);
    for account in bundle.of_kind("ServiceAccount") {
        let (name, file) = (&account.value["metadata"]["name"], &account.origin.file);
        let uses_it = |it: &Value| it["spec"]["template"]["spec"]["serviceAccountName"] == *name;
        if deployments.iter().any(uses_it) {
            result.fail(format!(
                "{file}: OLM creates the ServiceAccount {name} itself; remove this one"
            ));
        }
    }
    for object in &bundle.unseen {
        result.suggest(format!(
            "{}: give this object its own file, as OLM reads only the first",
            object.origin
        ));
    }
    let size = format!(
        "the manifests pack to {} KiB, and OLM's limit is {}",
        bundle.packed_bytes >> 10,
        MAX_PACKED_BYTES >> 10
    );
    if bundle.packed_bytes > MAX_PACKED_BYTES {
        result.fail(size);
    } else if bundle.packed_bytes > MAX_PACKED_BYTES * 85 / 100 {
        result.suggest(size);
    }
}

/// OLM refuses a CSV in which a field has another type.
fn check_type(path: &str, type_: &Value, value: &Value, found: &mut Vec<String>) {
    match (type_, value) {
        (_, Value::Null) => {}
        (Value::Array(_), Value::Array(items)) => {
            for (index, item) in items.iter().enumerate() {
                check_type(&format!("{path}[{index}]"), &type_[0], item, found);
            }
        }
        (Value::Object(fields), Value::Object(_)) => {
            for (names, type_) in fields {
                for name in names.split(' ') {
                    check_type(&format!("{path}.{name}"), type_, &value[name], found);
                }
            }
        }
        (Value::Array(_), _) => found.push(format!("{path} must be a list")),
        (Value::Object(_), _) => found.push(format!("{path} must be a map")),
        _ => found.extend(match json::text(type_) {
            "text" => problem_as::<String>(path, value),
            "flag" => problem_as::<bool>(path, value),
            "number" => problem_as::<i32>(path, value),
            "labels" => problem_as::<BTreeMap<String, Option<String>>>(path, value),
            "DeploymentSpec" => problem_as::<DeploymentSpec>(path, value),
            "IntOrString" => problem_as::<IntOrString>(path, value),
            "LabelSelector" => problem_as::<LabelSelector>(path, value),
            "PolicyRule" => problem_as::<PolicyRule>(path, value),
            "RuleWithOperations" => problem_as::<RuleWithOperations>(path, value),
            other => unreachable!("csv-types.yaml names the unknown type {other}"),
        }),
    }
}

fn problem_as<T: DeserializeOwned>(path: &str, value: &Value) -> Option<String> {
    let error = serde_path_to_error::deserialize::<_, T>(without_nulls(value)).err()?;
    let path = format!("{path}.{}", error.path());
    let problem = error.inner().to_string().replace("i32", "a whole number");
    Some(format!("{}: {problem}", path.trim_end_matches('.')))
}

/// Go reads a null as the type's zero value, wherever it stands.
fn without_nulls(value: &Value) -> Value {
    let kept = |it| json::present(it).map(without_nulls);
    match value {
        Value::Array(items) => items.iter().filter_map(kept).collect(),
        Value::Object(map) => (map.iter().filter_map(|(key, it)| Some((key, kept(it)?)))).collect(),
        scalar => scalar.clone(),
    }
}
