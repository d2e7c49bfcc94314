//! The step `check`, which holds the scenario's objects to the rules of `kubectl statusagg check`.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use serde::Deserialize;

use super::outcome::StepError;
use super::scenario_run::ScenarioRun;
use super::watch::version;
use crate::api::Object;
use crate::deadline::Deadline;
use crate::matcher::Mismatch;
use crate::scenario::steps::Check;

/// The plugin runs again when one of the scenario's objects has changed, but not more often than this.
const SHORTEST_INTERVAL: Duration = Duration::from_millis(500);
/// It also runs this often, for objects that the scenario does not know of.
const LONGEST_INTERVAL: Duration = Duration::from_secs(5);

/// What `check -o json` prints.
#[derive(Deserialize)]
struct CheckReport {
    findings: Vec<Finding>,
    summary: Summary,
}

#[derive(Deserialize)]
struct Summary {
    objects: usize,
}

#[derive(Deserialize)]
struct Finding {
    rule: String,
    level: String,
    kind: String,
    name: String,
    path: Option<String>,
    message: String,
}

impl CheckReport {
    fn at_level(&self, level: &str) -> Vec<Mismatch> {
        let mismatch = |finding: &Finding| {
            let (kind, field) = (finding.kind.to_lowercase(), finding.path.as_deref());
            let path = format!("{kind}/{} {}", finding.name, field.unwrap_or_default());
            Mismatch {
                path: path.trim_end().to_owned(),
                problem: format!("{} ({})", finding.message, finding.rule),
            }
        };
        let findings = self
            .findings
            .iter()
            .filter(|finding| finding.level == level);
        findings.map(mismatch).collect()
    }
}

impl ScenarioRun<'_> {
    /// Returns the warnings.
    pub fn check(
        &mut self,
        index: usize,
        step: &Check,
        deadline: Deadline,
    ) -> Result<Vec<Mismatch>, StepError> {
        let mut warnings = Vec::new();
        for cluster in step.clusters.iter() {
            let mut args = vec!["check", "-o", "json", "--context", cluster];
            args.extend(step.ignore.iter().flat_map(|rule| ["--ignore", rule]));
            let subject = step
                .object
                .clone()
                .unwrap_or_else(|| self.own_types(cluster));
            if subject.is_empty() {
                return Err(StepError::Impossible(format!(
                    "the scenario has no custom resource on {cluster}; name an `object`"
                )));
            }
            args.push(&subject);
            loop {
                let (judged, _) = self.versions(index, cluster)?;
                let [stdout, stderr] = self.runs.capture(index, &args)?;
                let report: CheckReport = serde_json::from_str(&stdout).map_err(|_| {
                    StepError::Impossible(format!("the plugin gave no report: {}", stderr.trim()))
                })?;
                let errors = report.at_level("error");
                if errors.is_empty() && report.summary.objects > 0 {
                    break warnings.extend(report.at_level("warning"));
                }
                if !self.await_change(index, cluster, &judged, deadline)? {
                    return Err(match errors.len() {
                        0 => StepError::mismatch(format!("there is nothing to check on {cluster}")),
                        _ => StepError::Mismatch(
                            format!("status on {cluster} breaks the rules of `check`"),
                            errors.into(),
                        ),
                    });
                }
            }
        }
        Ok(warnings)
    }

    /// False if the last report stands.
    fn await_change(
        &mut self,
        index: usize,
        cluster: &str,
        judged: &str,
        deadline: Deadline,
    ) -> Result<bool, StepError> {
        let start = Instant::now();
        while !deadline.remaining().is_zero() {
            Deadline::after(SHORTEST_INTERVAL.min(deadline.remaining())).wait_out();
            let (versions, is_final) = self.versions(index, cluster)?;
            let has_changed = versions != judged;
            if has_changed || is_final || start.elapsed() > LONGEST_INTERVAL {
                return Ok(has_changed || !is_final);
            }
        }
        Ok(false)
    }

    /// The custom resources with a status that the scenario has used.
    fn custom_resources(&self, cluster: &str) -> Vec<Object> {
        let is_wanted = |object: &&Object| {
            let resource = object.resource();
            object.client().name() == cluster
                && resource.has_status
                && resource.group().contains('.')
        };
        self.involved.iter().filter(is_wanted).cloned().collect()
    }

    /// Left to choose, the plugin would also judge every GatewayClass, whoever's it is.
    fn own_types(&self, cluster: &str) -> String {
        let objects = self.custom_resources(cluster);
        let types: BTreeSet<_> = objects
            .iter()
            .filter(|object| object.namespace() == self.scenario.namespace)
            .map(|object| format!("{}.{}", object.resource().plural, object.resource().group()))
            .collect();
        Vec::from_iter(types).join(",")
    }

    /// The resourceVersions of the scenario's custom resources, and whether their status is final.
    fn versions(&mut self, index: usize, cluster: &str) -> Result<(String, bool), StepError> {
        let objects = self.custom_resources(cluster);
        let stored = objects
            .iter()
            .map(|object| self.observe(object))
            .collect::<Result<Vec<_>, _>>()?;
        let versions: Vec<_> = stored.iter().flatten().map(version).collect();
        Ok((
            versions.join(","),
            self.is_final(index, stored.iter().map(Option::as_ref)),
        ))
    }
}
