//! Test results, and the scorecard's three ways to print them.

use std::fmt;

use derive_more::Display;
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
#[derive(Clone, Copy, Debug, Default, Display, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[display(rename_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub(super) enum State {
    #[default]
    Pass,
    Fail,
    /// The test could not be carried out.
    Error,
}

/// What one test found. Text is made printable as it is added.
#[derive(Debug, Default, Serialize)]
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
            ..Self::default()
        }
    }

    pub fn passed(&self) -> bool {
        self.state == State::Pass
    }

    pub(super) fn record(&mut self, state: State, problem: impl AsRef<str>) {
        self.state = self.state.max(state);
        self.errors.push(printable(problem.as_ref()));
    }

    pub(super) fn record_all(&mut self, state: State, problems: &[String]) {
        problems.iter().for_each(|it| self.record(state, it));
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

    fn to_case(&self) -> TestCase {
        let mut status = match self.state {
            State::Pass => TestCaseStatus::success(),
            State::Fail => TestCaseStatus::non_success(NonSuccessKind::Failure),
            State::Error => TestCaseStatus::non_success(NonSuccessKind::Error),
        };
        if let Some(first) = self.errors.first() {
            status.set_message(first);
            status.set_description(self.errors.join("\n"));
        }
        let mut case = TestCase::new(self.name, status);
        case.set_system_out(&self.log);
        case
    }
}

/// The whole report, ending in a newline.
pub fn render(tests: &[Test], format: Format) -> std::io::Result<String> {
    match format {
        Format::Text if tests.is_empty() => Ok("0 tests selected\n".to_owned()),
        Format::Text => Ok(String::from_iter(
            tests.iter().map(Test::to_string).chain(summary(tests)),
        )),
        Format::Json => {
            let items = Vec::from_iter(tests.iter().map(Test::to_json));
            let list = json!({"apiVersion": API_VERSION, "kind": "TestList", "items": items});
            Ok(format!("{list:#}\n"))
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
    let results = || tests.iter().flat_map(|test| &test.result);
    let mut text = "-".repeat(80) + "\n";
    for TestResult { state, name, .. } in results().filter(|it| !it.passed()) {
        text += &format!("{:5}  {name}\n", state.to_string().to_uppercase());
    }
    let [passed, failed, errors] = [State::Pass, State::Fail, State::Error]
        .map(|state| results().filter(|it| it.state == state).count());
    let advised = results().filter(|it| !it.suggestions.is_empty()).count();
    text += &format!(
        "{passed} passed, {failed} failed, {errors} with errors, {advised} with suggestions\n"
    );
    results().next().map(|_| text)
}

impl Test {
    fn to_json(&self) -> Value {
        let status = (self.result.as_ref()).map_or(json!({}), |it| json!({"results": [it]}));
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

impl fmt::Display for Test {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (image, labels) = (&self.spec.image, &self.spec.labels);
        writeln!(f, "{}", "-".repeat(80))?;
        if !image.is_empty() {
            writeln!(f, "Image:      {image}")?;
        }
        writeln!(f, "Entrypoint: [{}]", self.spec.entrypoint.join(" "))?;
        if !labels.is_empty() {
            writeln!(f, "Labels:")?;
            (labels.iter()).try_for_each(|(name, value)| writeln!(f, "\t{name:?}:{value:?}"))?;
        }
        if let Some(result) = &self.result {
            writeln!(f, "Results:\n{result}")?;
        }
        writeln!(f)
    }
}

impl fmt::Display for TestResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "\tName: {}\n\tState: {}\n", self.name, self.state)?;
        let log: Vec<String> = self.log.lines().map(str::to_owned).collect();
        for (title, lines) in [
            ("Suggestions", &self.suggestions),
            ("Errors", &self.errors),
            ("Log", &log),
        ] {
            if !lines.is_empty() {
                writeln!(f, "\t{title}:\n\t\t{}", lines.join("\n\t\t"))?;
            }
        }
        Ok(())
    }
}
