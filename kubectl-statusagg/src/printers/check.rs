//! One result, rendered as text, JSON or JUnit.

use std::collections::{BTreeMap, BTreeSet};

use anstyle::{AnsiColor, Style};
use itertools::Itertools;
use quick_junit::{NonSuccessKind, SerializeError, TestCase, TestCaseStatus, TestSuite};
use serde_json::{Value, json};

use crate::{
    api::{
        GroupKind, Key, Object, Paint,
        text::{counted, printable},
    },
    check::{AuditResult, Citation, Finding, Level, Rule, catalog::GW_31},
};

/// More clusters than this are counted, and not named.
const MOST_NAMED: usize = 3;

/// Which object an result is about.
#[derive(Clone, Debug)]
pub struct Identity {
    pub cluster: String,
    pub api_version: String,
    pub kind: GroupKind,
    pub key: Key,
}

impl Identity {
    pub fn of(cluster: &str, object: &Object) -> Self {
        Self {
            cluster: cluster.to_owned(),
            api_version: object.api_version().to_owned(),
            kind: object.group_kind(),
            key: object.key(),
        }
    }

    fn title(&self) -> String {
        format!("{} {}", self.kind.kind, self.key)
    }
}

/// Every result of one run, in the order of the clusters and their objects.
#[derive(Debug, Default)]
pub struct Report {
    ignored: Vec<&'static Rule>,
    /// A warning fails the run.
    strict: bool,
    results: Vec<(Identity, AuditResult)>,
    objects: usize,
    /// The members that did not answer, each with the cause.
    unreachable: Vec<(String, String)>,
}

impl Report {
    pub fn new(ignored: &[&'static Rule], strict: bool) -> Self {
        Self {
            ignored: ignored.to_vec(),
            strict,
            ..Self::default()
        }
    }

    /// Adds a selected object, or a copy of one.
    pub fn add(&mut self, identity: Identity, result: AuditResult) {
        self.objects += 1;
        self.add_aside(identity, result);
    }

    /// Adds an object that was only consulted, such as a CRD. It does not count as checked.
    pub fn add_aside(&mut self, identity: Identity, mut result: AuditResult) {
        result.silence(&self.ignored);
        self.results.push((identity, result));
    }

    pub fn add_unreachable(&mut self, member: &str, why: String) {
        self.unreachable.push((member.to_owned(), why));
    }

    /// Whether there was something to check, and nothing in it fails.
    pub fn passes(&self) -> bool {
        self.objects > 0 && !self.findings().any(|(_, finding)| self.fails(finding))
    }

    /// `Checked 4 objects: 1 error, 2 warnings.`
    pub fn summary(&self) -> String {
        if self.objects == 0 {
            return "Nothing to check.".to_owned();
        }
        let mut counts = vec![
            counted(self.count(Level::Error), "error"),
            counted(self.count(Level::Warning), "warning"),
        ];
        let rules = BTreeSet::from_iter(self.unchecked().map(|(_, cited, _)| cited.rule.name));
        if !rules.is_empty() {
            counts.push(counted(rules.len(), "rule") + " not checked in full");
        }
        if !self.unreachable.is_empty() {
            counts.push(counted(self.unreachable.len(), "member") + " unreachable");
        }
        let objects = counted(self.objects, "object");
        format!("Checked {objects}: {}.", counts.join(", "))
    }

    fn fails(&self, finding: &Finding) -> bool {
        self.strict || finding.cited.rule.level == Level::Error
    }

    fn findings(&self) -> impl Iterator<Item = (&Identity, &Finding)> {
        (self.results.iter()).flat_map(|(of, all)| all.findings.iter().map(move |it| (of, it)))
    }

    fn unchecked(&self) -> impl Iterator<Item = (&Identity, Citation, &str)> {
        (self.results.iter())
            .flat_map(|(of, all)| all.unchecked.iter().map(move |it| (of, it.0, &*it.1)))
    }

    fn count(&self, level: Level) -> usize {
        let levels = self.findings().map(|(_, it)| it.cited.rule.level);
        levels.filter(|it| *it == level).count()
    }

    /// The report for people.
    pub fn to_text(&self, paint: Paint) -> String {
        let mut lines = Vec::new();
        for (identity, result) in self.results.iter().filter(|(_, o)| !o.findings.is_empty()) {
            let title = format!("{} on {}", identity.title(), identity.cluster);
            lines.push(paint.apply(Style::new().bold(), &title));
            for finding in &result.findings {
                let level = finding.cited.rule.level;
                let hue = match level {
                    Level::Error => AnsiColor::Red,
                    Level::Warning => AnsiColor::Yellow,
                };
                let level = paint.apply(hue.on_default(), &level.to_string());
                let (names, message) = (finding.cited.names(), printable(&finding.message));
                lines.push(format!("  {level} {names}: {message}"));
                lines.push(format!("    at:  {}", finding.path));
                lines.push(format!("    fix: {}", finding.cited.fix()));
            }
            lines.push(String::new());
        }
        let gaps = self.gaps();
        if !gaps.is_empty() {
            lines.push(paint.apply(Style::new().bold(), "Not checked"));
            lines.extend(gaps.iter().map(|gap| format!("  {}", printable(gap))));
            lines.push(String::new());
        }
        lines.push(self.summary());
        lines.join("\n") + "\n"
    }

    /// A line for each rule and cause, however many objects share them.
    fn gaps(&self) -> Vec<String> {
        let mut groups: BTreeMap<(String, &str), (usize, BTreeSet<&str>)> = BTreeMap::new();
        for (identity, cited, why) in self.unchecked() {
            let (count, clusters) = groups.entry((cited.names(), why)).or_default();
            *count += 1;
            clusters.insert(&identity.cluster);
        }
        let rules = groups.into_iter().map(|((rule, why), (count, clusters))| {
            let clusters = match clusters.len() {
                ..=MOST_NAMED => clusters.iter().join(", "),
                many => counted(many, "cluster"),
            };
            format!("{rule}, {} on {clusters}: {why}", counted(count, "object"))
        });
        let members = self.unreachable.iter();
        let members = members.map(|(member, why)| format!("the copies on {member}: {why}"));
        rules.chain(members).collect()
    }

    /// The report for programs.
    pub fn to_json(&self) -> Value {
        let findings = self.findings().map(|(identity, finding)| {
            let mut item = json_item(identity, finding.cited);
            item["level"] = json!(finding.cited.rule.level);
            item["path"] = json!(finding.path);
            item["message"] = json!(finding.message);
            item["fix"] = json!(finding.cited.fix());
            item
        });
        let not_checked = self.unchecked().map(|(identity, cited, why)| {
            let mut item = json_item(identity, cited);
            item["reason"] = json!(why);
            item
        });
        let unreachable = self.unreachable.iter();
        let unreachable = unreachable.map(|(name, why)| json!({"cluster": name, "reason": why}));
        json!({
            "findings": findings.collect::<Value>(),
            "notChecked": not_checked.collect::<Value>(),
            "unreachable": unreachable.collect::<Value>(),
            "summary": {
                "objects": self.objects,
                "errors": self.count(Level::Error),
                "warnings": self.count(Level::Warning),
            },
        })
    }

    /// The report for CI systems: a suite for each cluster, and a case for each object.
    pub fn to_junit(&self) -> Result<String, SerializeError> {
        let mut report = quick_junit::Report::new("statusagg check");
        for results in self.results.chunk_by(|a, b| a.0.cluster == b.0.cluster) {
            let mut suite = TestSuite::new(printable(&results[0].0.cluster));
            for (identity, result) in results {
                suite.add_test_cases(self.cases(identity, result));
            }
            report.add_test_suite(suite);
        }
        for (member, why) in &self.unreachable {
            let skipped = TestCaseStatus::skipped();
            report.add_test_suite(lone_case(member, "reachable", skipped, why));
        }
        // A CI system shows an empty report as a success.
        if self.objects == 0 {
            let failure = TestCaseStatus::non_success(NonSuccessKind::Failure);
            let suite = lone_case("selection", "selects an object", failure, &self.summary());
            report.add_test_suite(suite);
        }
        report.to_string()
    }

    /// The object's own case, and a skipped one for each rule that could not be applied to it.
    fn cases(&self, identity: &Identity, result: &AuditResult) -> Vec<TestCase> {
        let (title, class) = (identity.title(), &identity.kind.kind);
        let case = |name: String, status| {
            let mut case = TestCase::new(printable(&name), status);
            case.set_classname(printable(&format!("{}.{class}", identity.cluster)));
            case
        };
        let (failures, warnings): (Vec<_>, Vec<_>) =
            result.findings.iter().partition(|it| self.fails(it));
        let mut status = TestCaseStatus::success();
        if let Some(first) = failures.first() {
            status = TestCaseStatus::non_success(NonSuccessKind::Failure);
            status
                .set_type(first.cited.rule.name)
                .set_message(printable(&first.message))
                .set_description(lines(&failures));
        }
        let mut own = case(identity.title(), status);
        if !warnings.is_empty() {
            own.set_system_out(lines(&warnings));
        }
        let skipped = result.unchecked.iter().map(|(cited, why)| {
            let mut status = TestCaseStatus::skipped();
            status.set_message(printable(&format!("not checked: {why}")));
            case(format!("{title}: {}", cited.rule.name), status)
        });
        // A CRD has one rule, so with that unchecked nothing of it has passed.
        let has_own = result.unchecked.iter().all(|(it, _)| it.rule != GW_31);
        has_own.then_some(own).into_iter().chain(skipped).collect()
    }
}

fn json_item(identity: &Identity, Citation { rule, also }: Citation) -> Value {
    let mut item = json!({
        "rule": rule.name,
        "cluster": identity.cluster,
        "apiVersion": identity.api_version,
        "kind": identity.kind.kind,
        "namespace": identity.key.namespace,
        "name": identity.key.name,
    });
    if let Some(also) = also {
        item["also"] = also.name.into();
    }
    item
}

fn lone_case(suite: &str, name: &str, mut status: TestCaseStatus, message: &str) -> TestSuite {
    status.set_message(printable(message));
    let mut suite = TestSuite::new(printable(suite));
    suite.add_test_case(TestCase::new(name, status));
    suite
}

fn lines(findings: &[&Finding]) -> String {
    let line = |finding: &&Finding| {
        let (cited, path, message) = (finding.cited, &finding.path, &finding.message);
        let (level, names, fix) = (cited.rule.level, cited.names(), cited.fix());
        printable(&format!("{level} {names} at {path}: {message}. Fix: {fix}"))
    };
    findings.iter().map(line).join("\n")
}
