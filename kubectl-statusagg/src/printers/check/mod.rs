//! One result, rendered as text, JSON or JUnit.

mod json;
mod junit;
mod text;

use crate::{
    api::{GroupKind, Key, Object},
    check::{AuditResult, Finding, Level, Rule, catalog::GW_1},
};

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
#[derive(Debug)]
pub struct Report {
    ignored: Vec<&'static Rule>,
    strict: bool,
    results: Vec<(Identity, AuditResult)>,
    objects: usize,
    /// The members that did not answer, each with the cause.
    unreachable: Vec<(String, String)>,
}

impl Report {
    /// With `strict`, a warning fails the run.
    pub fn new(ignored: &[&'static Rule], strict: bool) -> Self {
        Self {
            ignored: ignored.to_vec(),
            strict,
            results: Vec::new(),
            objects: 0,
            unreachable: Vec::new(),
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
        let mut summary = format!(
            "Checked {}: {}, {}",
            counted(self.objects, "object"),
            counted(self.count(Level::Error), "error"),
            counted(self.count(Level::Warning), "warning"),
        );
        let unchecked = self
            .results
            .iter()
            .flat_map(|(_, result)| &result.unchecked);
        let rules: std::collections::BTreeSet<&str> = unchecked.map(|u| u.rule.name).collect();
        if !rules.is_empty() {
            summary += &format!(", {} not checked in full", counted(rules.len(), "rule"));
        }
        if !self.unreachable.is_empty() {
            summary += &format!(
                ", {} unreachable",
                counted(self.unreachable.len(), "member")
            );
        }
        summary + "."
    }

    fn fails(&self, finding: &Finding) -> bool {
        self.strict || finding.rule.level == Level::Error
    }

    fn findings(&self) -> impl Iterator<Item = (&Identity, &Finding)> {
        self.results.iter().flat_map(|(identity, result)| {
            result
                .findings
                .iter()
                .map(move |finding| (identity, finding))
        })
    }

    fn count(&self, level: Level) -> usize {
        self.findings()
            .filter(|(_, finding)| finding.rule.level == level)
            .count()
    }
}

impl Finding {
    /// The narrower rule has the more exact advice, and GW-1 is the widest of all.
    fn fix(&self) -> &'static str {
        self.also
            .filter(|also| *also != GW_1)
            .unwrap_or(self.rule)
            .fix
    }
}

/// `status-stale (GW-11)`.
fn names(rule: &Rule, also: Option<&Rule>) -> String {
    match also {
        Some(also) => format!("{} ({})", rule.name, also.name),
        None => rule.name.to_owned(),
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
