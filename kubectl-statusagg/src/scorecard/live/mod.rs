//! `--live`: creates custom resources beside a running operator, and judges the status they get.

mod subject;

use std::time::Duration;

use futures::future::join_all;
use serde_json::Value;
use subject::Subject;

use super::{
    Bundle, TestResult, TestSpec,
    csv::{Csv, EXAMPLES, label},
    report::State,
    status,
};
use crate::fleet::discovery::Hub;

const NAME: &str = "live-status";
const POLL_INTERVAL: Duration = Duration::from_millis(250);

/// One run of the live test.
pub struct Live {
    pub hub: Hub,
    /// Where to create the resources, whatever namespace they name.
    pub namespace: Option<String>,
    /// What to create in place of the bundle's examples. Those that are not of an owned CRD are
    /// what a later one needs, such as a Secret, and are not judged.
    pub resources: Option<Vec<Value>>,
    /// Bounds the wait for status, and then the wait for deletion.
    pub timeout: Duration,
    /// Tells this run's objects from any other's.
    pub run_id: String,
}

/// The live test's entry in a report.
pub fn spec() -> TestSpec {
    TestSpec {
        entrypoint: vec![NAME.to_owned()],
        ..TestSpec::standard(NAME)
    }
}

impl Live {
    /// Where a resource that names the namespace `own` is created.
    fn namespace<'a>(&'a self, own: Option<&'a str>) -> &'a str {
        (self.namespace.as_deref().or(own)).unwrap_or(self.hub.cluster.default_namespace())
    }

    /// The first time that `interrupted` returns ends the wait for status, and the second the cleanup.
    pub async fn run(&self, bundle: &Bundle, mut interrupted: impl AsyncFnMut()) -> TestResult {
        let mut result = TestResult::new(NAME);
        match self.plan(bundle) {
            Ok((csv, resources)) => {
                // Creation is not interrupted: a cancelled request may still make an object.
                let subjects = self.create(&resources, &mut result).await;
                tokio::select! {
                    () = self.judge(csv, &subjects, &mut result) => {}
                    () = interrupted() => result.record(State::Error, "interrupted while waiting for status"),
                }
                self.clean_up(&subjects, &mut result, interrupted()).await;
            }
            Err(problems) => result.record_all(State::Error, &problems),
        }
        result
    }

    fn plan<'a>(&self, bundle: &'a Bundle) -> Result<(Csv<'a>, Vec<Value>), Vec<String>> {
        let csv = bundle.csv()?;
        let resources = match &self.resources {
            Some(resources) => resources.clone(),
            None => csv.examples(EXAMPLES).map_err(|problem| vec![problem])?,
        };
        if resources.is_empty() {
            return Err(vec![format!(
                "there is no custom resource to create; add one to {EXAMPLES}, or give --cr"
            )]);
        }
        // No other kind's status says anything of the operator, so the custom resource comes last.
        let needed = self.resources.as_ref().map_or(0, |given| given.len() - 1);
        let owned = resources[needed..].iter().map(|it| csv.require_owned(it));
        let foreign = Vec::from_iter(owned.filter_map(Result::err));
        foreign
            .is_empty()
            .then_some((csv, resources))
            .ok_or(foreign)
    }

    async fn create(&self, resources: &[Value], result: &mut TestResult) -> Vec<Subject> {
        let mut subjects = Vec::new();
        for resource in resources {
            // With -n nothing goes into the sample's own namespace.
            if self.namespace.is_some() && resource["kind"] == "Namespace" {
                continue;
            }
            match Subject::create(self, resource).await {
                Ok(subject) => {
                    result.note(format!("Created {subject}"));
                    subjects.push(subject);
                }
                // A sample often starts with its namespace, which the operator's set-up may have made.
                Err(subject::Error::Exists) if resource["kind"] == "Namespace" => {}
                Err(error) => result.record(State::Error, format!("{}: {error}", label(resource))),
            }
        }
        subjects
    }

    async fn judge(&self, csv: Csv<'_>, subjects: &[Subject], result: &mut TestResult) {
        let is_owned = |subject: &&Subject| csv.require_owned(subject.as_created()).is_ok();
        let subjects: Vec<&Subject> = subjects.iter().filter(is_owned).collect();
        let outcomes = join_all(subjects.iter().map(|subject| self.await_status(subject))).await;
        for (subject, outcome) in subjects.iter().zip(outcomes) {
            match outcome {
                Ok(object) => status::judge(csv, &object, result),
                Err((state, why)) => {
                    let timeout = humantime::format_duration(self.timeout);
                    result.record(state, format!("after {timeout}, {subject} {why}"));
                    if state == State::Fail {
                        result.suggest("check that the operator is running, watches this namespace and writes the status subresource");
                    }
                }
            }
        }
        result.note(
            "Not checked: whether the status is good news, and whether it follows later changes",
        );
    }

    /// The object once its status is there, or what was last wrong with it.
    async fn await_status(&self, subject: &Subject) -> Result<Value, (State, String)> {
        let started = tokio::time::Instant::now();
        loop {
            let last = match subject.read().await {
                Ok(Some(object)) => match status::awaited(subject.as_created(), &object) {
                    None => return Ok(object),
                    Some(why) => (State::Fail, why),
                },
                Ok(None) => (State::Error, "has been deleted by someone else".to_owned()),
                Err(error) => (State::Error, format!("cannot be read: {}", error.cause)),
            };
            if started.elapsed() >= self.timeout {
                return Err(last);
            }
            tokio::time::sleep(POLL_INTERVAL).await;
        }
    }

    async fn clean_up(
        &self,
        subjects: &[Subject],
        result: &mut TestResult,
        interrupted: impl Future,
    ) {
        // Every deletion is asked for before any is awaited, so giving up leaves only finalizers.
        let mut deleting = Vec::new();
        let answers = join_all(subjects.iter().map(Subject::delete)).await;
        for (subject, asked) in subjects.iter().zip(answers) {
            match asked {
                Ok(()) => deleting.push(subject),
                Err(error) => {
                    result.record(State::Error, format!("{subject} is left behind: {error}"))
                }
            }
        }
        let await_all = async {
            for subject in &deleting {
                while !matches!(subject.read().await, Ok(None)) {
                    tokio::time::sleep(POLL_INTERVAL).await;
                }
            }
        };
        tokio::select! {
            _ = tokio::time::timeout(self.timeout, await_all) => {}
            _ = interrupted => {}
        }
        for subject in deleting {
            if matches!(subject.read().await, Ok(None)) {
                result.note(format!("Deleted {subject}"));
            } else {
                let problem = "was deleted but is not gone yet; look at its finalizers";
                result.record(State::Error, format!("{subject} {problem}"));
            }
        }
    }
}
