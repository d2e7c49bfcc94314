//! The report for CI systems: a suite for each cluster, and a case for each object.

use quick_junit::{NonSuccessKind, SerializeError, TestCase, TestCaseStatus, TestSuite};

use super::{AuditResult, Finding, Identity, Report, names};
use crate::{api::text, check::catalog::GW_31};

impl Report {
    pub fn to_junit(&self) -> Result<String, SerializeError> {
        let mut report = quick_junit::Report::new("statusagg check");
        for results in self
            .results
            .chunk_by(|(a, _), (b, _)| a.cluster == b.cluster)
        {
            let mut suite = TestSuite::new(xml_text(&results[0].0.cluster));
            for (identity, result) in results {
                suite.add_test_cases(self.cases(identity, result));
            }
            report.add_test_suite(suite);
        }
        for (member, why) in &self.unreachable {
            report.add_test_suite(lone_case(
                member,
                "reachable",
                TestCaseStatus::skipped(),
                why,
            ));
        }
        // A CI system shows an empty report as a success.
        if self.objects == 0 {
            let failure = TestCaseStatus::non_success(NonSuccessKind::Failure);
            report.add_test_suite(lone_case(
                "selection",
                "selects an object",
                failure,
                &self.summary(),
            ));
        }
        report.to_string()
    }

    /// The object's own case, and a skipped one for each rule that could not be applied to it.
    fn cases(&self, identity: &Identity, result: &AuditResult) -> Vec<TestCase> {
        let case = |name: String, status| {
            let mut case = TestCase::new(xml_text(&name), status);
            case.set_classname(xml_text(&format!(
                "{}.{}",
                identity.cluster, identity.kind.kind
            )));
            case
        };
        let (failures, warnings): (Vec<&Finding>, Vec<&Finding>) = result
            .findings
            .iter()
            .partition(|finding| self.fails(finding));
        let mut status = TestCaseStatus::success();
        if let Some(first) = failures.first() {
            status = TestCaseStatus::non_success(NonSuccessKind::Failure);
            status
                .set_type(first.rule.name)
                .set_message(xml_text(&first.message))
                .set_description(lines(&failures));
        }
        let mut own = case(identity.title(), status);
        if !warnings.is_empty() {
            own.set_system_out(lines(&warnings));
        }
        let skipped = result.unchecked.iter().map(|unchecked| {
            let mut status = TestCaseStatus::skipped();
            status.set_message(xml_text(&format!("not checked: {}", unchecked.why)));
            case(
                format!("{}: {}", identity.title(), unchecked.rule.name),
                status,
            )
        });
        // A CRD has one rule, so with that unchecked nothing of it has passed.
        let has_own = result
            .unchecked
            .iter()
            .all(|unchecked| unchecked.rule != GW_31);
        has_own.then_some(own).into_iter().chain(skipped).collect()
    }
}

fn lone_case(suite: &str, name: &str, mut status: TestCaseStatus, message: &str) -> TestSuite {
    status.set_message(xml_text(message));
    let mut suite = TestSuite::new(xml_text(suite));
    suite.add_test_case(TestCase::new(name, status));
    suite
}

fn lines(findings: &[&Finding]) -> String {
    let line = |finding: &&Finding| {
        let Finding {
            rule,
            also,
            path,
            message,
        } = finding;
        xml_text(&format!(
            "{} {} at {path}: {message}. Fix: {}",
            rule.level.name(),
            names(rule, *also),
            finding.fix()
        ))
    };
    findings.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// XML has no way to write control characters, nor these two.
fn xml_text(words: &str) -> String {
    text::printable(words).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
