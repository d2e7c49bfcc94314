//! Test results, and the scorecard's three ways to print them.

use std::fmt;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use serde::Serialize;
use serde_json::{Value, json};

use super::TestSpec;
use crate::api::text::printable;

const API_VERSION: &str = "scorecard.operatorframework.io/v1alpha3";

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Format {
    Text,
    /// The scorecard's v1alpha3 TestList
    Json,
    /// JUnit XML
    #[value(alias = "junit")]
    Xunit,
}

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum State {
    Pass,
    Fail,
    /// The test could not be carried out.
    Error,
}

/// What one test found. Text is made printable as it is added.
#[derive(Debug, Serialize)]
pub struct TestResult {
    name: &'static str,
    state: State,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    errors: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    suggestions: Vec<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    log: String,
}

/// A selected test. It has no result when tests are only listed.
pub struct Test {
    pub spec: TestSpec,
    pub result: Option<TestResult>,
}

impl TestResult {
    pub(super) fn new(name: &'static str) -> Self {
        Self {
            name,
            state: State::Pass,
            errors: Vec::new(),
            suggestions: Vec::new(),
            log: String::new(),
        }
    }

    pub fn passed(&self) -> bool {
        self.state == State::Pass
    }

    pub(super) fn record(&mut self, state: State, problem: impl AsRef<str>) {
        self.state = self.state.max(state);
        self.errors.push(printable(problem.as_ref()));
    }

    pub(super) fn fail(&mut self, problem: impl AsRef<str>) {
        self.record(State::Fail, problem);
    }

    pub(super) fn suggest(&mut self, suggestion: impl AsRef<str>) {
        let suggestion = printable(suggestion.as_ref());
        if !self.suggestions.contains(&suggestion) {
            self.suggestions.push(suggestion);
        }
    }

    pub(super) fn note(&mut self, line: impl AsRef<str>) {
        self.log += &printable(line.as_ref());
        self.log.push('\n');
    }
}

/// The whole report, ending in a newline.
pub fn render(tests: &[Test], format: Format) -> std::io::Result<String> {
    match format {
        Format::Text if tests.is_empty() => Ok("0 tests selected\n".to_owned()),
        Format::Text => Ok(tests
            .iter()
            .map(Test::to_string)
            .chain(summary(tests))
            .collect()),
        Format::Json => {
            let items: Vec<Value> = tests.iter().map(Test::to_json).collect();
            Ok(format!(
                "{:#}\n",
                json!({"apiVersion": API_VERSION, "kind": "TestList", "items": items})
            ))
        }
        Format::Xunit => {
            let mut report = Report::new("scorecard");
            report.add_test_suites(tests.iter().map(Test::to_suite));
            report.to_string().map_err(std::io::Error::other)
        }
    }
}

/// The tests that did not pass, and the counts. There is none for tests that are only listed.
fn summary(tests: &[Test]) -> Option<String> {
    let results: Vec<&TestResult> = tests.iter().flat_map(|test| &test.result).collect();
    let count = |state| {
        results
            .iter()
            .filter(|result| result.state == state)
            .count()
    };
    let mut text = "-".repeat(80) + "\n";
    for result in results.iter().filter(|result| !result.passed()) {
        let label = if result.state == State::Fail {
            "FAIL"
        } else {
            "ERROR"
        };
        text += &format!("{label:5}  {}\n", result.name);
    }
    text += &format!(
        "{} passed, {} failed, {} with errors, {} with suggestions\n",
        count(State::Pass),
        count(State::Fail),
        count(State::Error),
        results
            .iter()
            .filter(|result| !result.suggestions.is_empty())
            .count(),
    );
    (!results.is_empty()).then_some(text)
}

impl Test {
    fn to_json(&self) -> Value {
        let status = self
            .result
            .as_ref()
            .map_or_else(|| json!({}), |result| json!({"results": [result]}));
        json!({"apiVersion": API_VERSION, "kind": "Test", "spec": self.spec, "status": status})
    }

    fn to_suite(&self) -> TestSuite {
        let mut suite = TestSuite::new(self.spec.name());
        suite.add_properties([
            ("spec.image", self.spec.image.as_str()),
            ("spec.entrypoint", &self.spec.entrypoint.join(" ")),
            ("labels.test", self.spec.name()),
        ]);
        if let Some(phase) = self.spec.labels.get("cluster-phase") {
            suite.add_property(("labels.cluster-phase", phase.as_str()));
        }
        suite.add_test_cases(self.result.as_ref().map(TestResult::to_case));
        suite
    }
}

impl TestResult {
    fn to_case(&self) -> TestCase {
        let mut status = match self.state {
            State::Pass => TestCaseStatus::success(),
            State::Fail => TestCaseStatus::non_success(NonSuccessKind::Failure),
            State::Error => TestCaseStatus::non_success(NonSuccessKind::Error),
        };
        if let Some(first) = self.errors.first() {
            status
                .set_message(first)
                .set_description(self.errors.join("\n"));
        }
        let mut case = TestCase::new(self.name, status);
        case.set_system_out(&self.log);
        case
    }
}

impl fmt::Display for Test {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let TestSpec {
            image,
            entrypoint,
            labels,
            ..
        } = &self.spec;
        writeln!(f, "{}", "-".repeat(80))?;
        if !image.is_empty() {
            writeln!(f, "Image:      {image}")?;
        }
        writeln!(f, "Entrypoint: [{}]", entrypoint.join(" "))?;
        if !labels.is_empty() {
            writeln!(f, "Labels:")?;
            labels
                .iter()
                .try_for_each(|(name, value)| writeln!(f, "\t{name:?}:{value:?}"))?;
        }
        if let Some(result) = &self.result {
            writeln!(f, "Results:\n{result}")?;
        }
        writeln!(f)
    }
}

impl fmt::Display for TestResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = format!("{:?}", self.state).to_lowercase();
        writeln!(f, "\tName: {}\n\tState: {state}\n", self.name)?;
        let log: Vec<String> = self.log.lines().map(str::to_owned).collect();
        for (title, lines) in [
            ("Suggestions", &self.suggestions),
            ("Errors", &self.errors),
            ("Log", &log),
        ] {
            if !lines.is_empty() {
                writeln!(f, "\t{title}:")?;
                lines
                    .iter()
                    .try_for_each(|line| writeln!(f, "\t\t{line}"))?;
            }
        }
        Ok(())
    }
}
