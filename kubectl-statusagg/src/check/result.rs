//! What the rules make of one object.

use super::{Rule, catalog::GW_1};
use crate::api::text;

/// Messages quote the object, whose fields may be of any length.
const LONGEST_MESSAGE: usize = 1200;

/// The rule that a result is reported under.
#[derive(Clone, Copy, Debug)]
pub struct Citation {
    pub rule: &'static Rule,
    /// The Gateway API rule that forbids the same fault, where `rule` is a wider one. One fault is
    /// one finding, however many rules it breaks.
    pub also: Option<&'static Rule>,
}

/// One fault.
#[derive(Debug)]
pub struct Finding {
    pub cited: Citation,
    pub path: String,
    pub message: String,
}

impl Rule {
    pub(super) fn and(&'static self, also: impl Into<Option<&'static Rule>>) -> Citation {
        let also = also.into();
        Citation { rule: self, also }
    }
}

impl From<&'static Rule> for Citation {
    fn from(rule: &'static Rule) -> Self {
        rule.and(None)
    }
}

impl Citation {
    /// The narrower rule has the more exact advice, and GW-1 is the widest of all.
    pub fn fix(self) -> &'static str {
        self.also.filter(|it| *it != GW_1).unwrap_or(self.rule).fix
    }

    /// `status-stale (GW-11)`.
    pub fn names(self) -> String {
        match self.also {
            Some(also) => format!("{} ({})", self.rule.name, also.name),
            None => self.rule.name.to_owned(),
        }
    }
}

/// The findings on one object, and the rules that could not be applied to it.
#[derive(Debug, Default)]
pub struct AuditResult {
    pub findings: Vec<Finding>,
    /// Each with a cause that names no object, so that equal causes can be told once.
    pub unchecked: Vec<(Citation, String)>,
}

impl AuditResult {
    pub(super) fn find(
        &mut self,
        cited: impl Into<Citation>,
        path: impl Into<String>,
        message: impl AsRef<str>,
    ) {
        self.findings.push(Finding {
            cited: cited.into(),
            path: path.into(),
            message: text::shorten(message.as_ref(), LONGEST_MESSAGE).into_owned(),
        });
    }

    /// The first cause for each rule is kept.
    pub(super) fn cannot_check(&mut self, cited: impl Into<Citation>, why: impl Into<String>) {
        let cited = cited.into();
        if self.unchecked.iter().all(|(it, _)| it.rule != cited.rule) {
            self.unchecked.push((cited, why.into()));
        }
    }

    /// What a lookup has found. One that could not be made leaves the rule unchecked.
    pub(super) fn known<T>(
        &mut self,
        cited: impl Into<Citation>,
        lookup: Result<T, String>,
    ) -> Option<T> {
        lookup.map_err(|why| self.cannot_check(cited, why)).ok()
    }

    /// Drops what `ignored` rules say, under either name.
    pub fn silence(&mut self, ignored: &[&Rule]) {
        let is_heard = |it: Citation| !ignored.iter().any(|i| *i == it.rule || Some(*i) == it.also);
        self.findings.retain(|finding| is_heard(finding.cited));
        self.unchecked.retain(|(cited, _)| is_heard(*cited));
    }
}
