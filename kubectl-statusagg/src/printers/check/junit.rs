//! The report for CI systems: a suite for each cluster, and a case for each object.

use quick_junit::{NonSuccessKind, SerializeError, TestCase, TestCaseStatus, TestSuite};

use super::{AuditResult, Finding, Identity, Report};
use crate::{api::text::printable, check::catalog::GW_31};

impl Report {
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

fn lone_case(suite: &str, name: &str, mut status: TestCaseStatus, message: &str) -> TestSuite {
    status.set_message(printable(message));
    let mut suite = TestSuite::new(printable(suite));
    suite.add_test_case(TestCase::new(name, status));
    suite
}

fn lines(findings: &[&Finding]) -> String {
    let line = |finding: &&Finding| {
        let (cited, path, message) = (finding.cited, &finding.path, &finding.message);
        let (level, names, fix) = (cited.rule.level.name(), cited.names(), cited.fix());
        printable(&format!("{level} {names} at {path}: {message}. Fix: {fix}"))
    };
    findings.iter().map(line).collect::<Vec<_>>().join("\n")
}
