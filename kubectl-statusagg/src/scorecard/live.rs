//! `--live`: creates custom resources beside a running operator, and judges the status they get.

use std::{fmt, time::Duration};

use futures::future::join_all;
use itertools::Itertools;
use kube::core::ObjectMeta;
use serde_json::{Value, json};

use super::{
    Bundle, TestResult, TestSpec,
    csv::{Api, Csv, EXAMPLES, label},
    report::State,
    status,
};
use crate::{
    api::{
        GroupKind, Object, Resource,
        json::{self, text},
    },
    client::{self, Cluster},
    fleet::discovery::Hub,
};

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
                let samples = self.create(&resources, &mut result).await;
                tokio::select! {
                    () = self.judge(csv, &samples, &mut result) => {}
                    () = interrupted() => result.record(State::Error, "interrupted while waiting for status"),
                }
                self.clean_up(&samples, &mut result, interrupted()).await;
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
        if !foreign.is_empty() {
            return Err(foreign);
        }
        Ok((csv, resources))
    }

    async fn create(&self, resources: &[Value], result: &mut TestResult) -> Vec<Sample> {
        let mut samples = Vec::new();
        for resource in resources {
            // With -n nothing goes into the sample's own namespace.
            if self.namespace.is_some() && resource["kind"] == "Namespace" {
                continue;
            }
            match Sample::create(self, resource).await {
                Ok(sample) => {
                    result.note(format!("Created {sample}"));
                    samples.push(sample);
                }
                // A sample often starts with its namespace, which the operator's set-up may have made.
                Err(Error::Exists) if resource["kind"] == "Namespace" => {}
                Err(error) => result.record(State::Error, format!("{}: {error}", label(resource))),
            }
        }
        samples
    }

    async fn judge(&self, csv: Csv<'_>, samples: &[Sample], result: &mut TestResult) {
        let is_owned = |sample: &&Sample| csv.require_owned(&sample.created).is_ok();
        let samples: Vec<&Sample> = samples.iter().filter(is_owned).collect();
        let outcomes = join_all(samples.iter().map(|sample| self.await_status(sample))).await;
        for (sample, outcome) in samples.iter().zip(outcomes) {
            match outcome {
                Ok(object) => status::judge(csv, &object, result),
                Err((state, why)) => {
                    let timeout = humantime::format_duration(self.timeout);
                    result.record(state, format!("after {timeout}, {sample} {why}"));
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
    async fn await_status(&self, sample: &Sample) -> Result<Value, (State, String)> {
        let started = tokio::time::Instant::now();
        loop {
            let last = match sample.read().await {
                Ok(Some(object)) => match status::awaited(&sample.created, &object) {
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
        samples: &[Sample],
        result: &mut TestResult,
        interrupted: impl Future,
    ) {
        // Every deletion is asked for before any is awaited, so giving up leaves only finalizers.
        let mut deleting = Vec::new();
        let answers = join_all(samples.iter().map(Sample::delete)).await;
        for (sample, asked) in samples.iter().zip(answers) {
            match asked {
                Ok(()) => deleting.push(sample),
                Err(error) => {
                    result.record(State::Error, format!("{sample} is left behind: {error}"))
                }
            }
        }
        let await_all = async {
            for sample in &deleting {
                while !matches!(sample.read().await, Ok(None)) {
                    tokio::time::sleep(POLL_INTERVAL).await;
                }
            }
        };
        tokio::select! {
            _ = tokio::time::timeout(self.timeout, await_all) => {}
            _ = interrupted => {}
        }
        for sample in deleting {
            if matches!(sample.read().await, Ok(None)) {
                result.note(format!("Deleted {sample}"));
            } else {
                let problem = "was deleted but is not gone yet; look at its finalizers";
                result.record(State::Error, format!("{sample} {problem}"));
            }
        }
    }
}

/// Holds the run's ID, for a creation whose answer was lost.
const RUN_ANNOTATION: &str = "statusagg.io/scorecard-run";

#[derive(Debug, thiserror::Error)]
enum Error {
    #[error("it has no metadata.name")]
    Unnamed,
    #[error("its metadata is malformed: {0}")]
    Malformed(serde_json::Error),
    #[error("the cluster does not serve its type; install the operator and its CRDs first")]
    NotServed,
    #[error(
        "it already exists, and is left alone; use another namespace, or another name with --cr"
    )]
    Exists,
    #[error(transparent)]
    Cluster(client::Error),
}

/// An object that the live test created. Nothing else can be read or deleted through it.
struct Sample {
    cluster: Cluster,
    served: Resource,
    created: Value,
}

impl Sample {
    async fn create(live: &Live, resource: &Value) -> Result<Self, Error> {
        let resource = &with_namespace_variable(live, resource)?;
        let (cluster, api) = (live.hub.cluster.clone(), Api::of_object(resource));
        let served = live.hub.resource(&GroupKind::new(api.group, api.kind));
        let mut served = served.ok_or(Error::NotServed)?.clone();
        served.version = api.version.to_owned();
        let object = fresh_copy(live, resource, &served)?;
        let created = match cluster.save(&served, &object).await {
            Ok(created) => created,
            // The object may have been made all the same, even by a try that was then repeated.
            Err(error) => match cluster.get(&served, &object.key()).await {
                Ok(Some(found)) if found.annotation(RUN_ANNOTATION) == Some(&live.run_id) => found,
                _ if error.is_conflict() => return Err(Error::Exists),
                _ => return Err(Error::Cluster(error)),
            },
        };
        Ok(Self {
            cluster,
            served,
            created: created.to_json(),
        })
    }

    /// The object as it is now; `None` once it is gone, even if another has taken its name.
    async fn read(&self) -> Result<Option<Value>, client::Error> {
        let key = Object::new(self.created.clone()).key();
        let found = self.cluster.get(&self.served, &key).await?;
        let uid = text(&self.created["metadata"]["uid"]);
        let found = found.filter(|found| found.metadata()["uid"] == uid);
        Ok(found.map(|found| found.to_json()))
    }

    async fn delete(&self) -> Result<(), client::Error> {
        let object = Object::new(self.created.clone());
        self.cluster.delete(&self.served, &object).await
    }
}

impl fmt::Display for Sample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&label(&self.created))?;
        match text(&self.created["metadata"]["namespace"]) {
            "" => Ok(()),
            namespace => write!(f, " in {namespace}"),
        }
    }
}

/// A file for the conformance suite may say `${namespace}`, and `$${` for the text `${`.
fn with_namespace_variable(live: &Live, resource: &Value) -> Result<Value, Error> {
    if live.resources.is_none() {
        return Ok(resource.clone());
    }
    let text = resource.to_string();
    let fill = |part: &str| part.replace("${namespace}", live.namespace(None));
    serde_json::from_str(&text.split("$${").map(fill).join("${")).map_err(Error::Malformed)
}

/// The resource without its status, which must come from the operator, or what a server filled in.
fn fresh_copy(live: &Live, resource: &Value, served: &Resource) -> Result<Object, Error> {
    let given = &resource["metadata"];
    let kept = json!({"name": given["name"], "labels": given["labels"], "annotations": given["annotations"]});
    let mut metadata: ObjectMeta = serde_json::from_value(kept).map_err(Error::Malformed)?;
    metadata.name.as_ref().ok_or(Error::Unnamed)?;
    let annotations = metadata.annotations.get_or_insert_default();
    annotations.insert(RUN_ANNOTATION.to_owned(), live.run_id.clone());
    let namespace = live.namespace(json::given(&given["namespace"]));
    metadata.namespace = served.namespaced.then(|| namespace.to_owned());
    let mut fields = resource.as_object().cloned().unwrap_or_default();
    fields.remove("status");
    fields.insert("metadata".to_owned(), json!(metadata));
    Ok(Object::new(fields.into()))
}
