//! One result, rendered as text, JSON or JUnit.

mod json;
mod junit;
mod text;

use std::collections::BTreeSet;

use crate::{
    api::{GroupKind, Key, Object},
    check::{AuditResult, Citation, Finding, Level, Rule},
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
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
