//! What the rules make of one object.

use super::Rule;
use crate::api::text;

/// Messages quote the object, whose fields may be of any length.
const LONGEST_MESSAGE: usize = 1200;

/// One fault.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub rule: &'static Rule,
    /// The Gateway API rule that forbids the same fault, where `rule` is a wider one.
    pub also: Option<&'static Rule>,
    pub path: String,
    pub message: String,
}

/// A rule that could neither pass nor fail.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unchecked {
    pub rule: &'static Rule,
    pub also: Option<&'static Rule>,
    /// It names no object, so that equal causes can be told once.
    pub why: String,
}

/// The findings on one object, and the rules that could not be applied to it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AuditResult {
    pub findings: Vec<Finding>,
    pub unchecked: Vec<Unchecked>,
}

impl AuditResult {
    pub(super) fn find(
        &mut self,
        rule: &'static Rule,
        path: impl Into<String>,
        message: impl AsRef<str>,
    ) {
        self.find_both(rule, None, path, message);
    }

    /// One fault is one finding, however many rules it breaks.
    pub(super) fn find_both(
        &mut self,
        rule: &'static Rule,
        also: Option<&'static Rule>,
        path: impl Into<String>,
        message: impl AsRef<str>,
    ) {
        self.findings.push(Finding {
            rule,
            also,
            path: path.into(),
            message: text::shorten(message.as_ref(), LONGEST_MESSAGE).into_owned(),
        });
    }

    pub(super) fn cannot_check(&mut self, rule: &'static Rule, why: impl Into<String>) {
        self.cannot_check_both(rule, None, why);
    }

    /// The first cause for each rule is kept.
    pub(super) fn cannot_check_both(
        &mut self,
        rule: &'static Rule,
        also: Option<&'static Rule>,
        why: impl Into<String>,
    ) {
        if self.unchecked.iter().all(|known| known.rule != rule) {
            self.unchecked.push(Unchecked {
                rule,
                also,
                why: why.into(),
            });
        }
    }

    /// Drops what `ignored` rules say, under either name.
    pub fn silence(&mut self, ignored: &[&Rule]) {
        let is_heard = |rule, also| !ignored.iter().any(|i| *i == rule || Some(*i) == also);
        self.findings
            .retain(|finding| is_heard(finding.rule, finding.also));
        self.unchecked
            .retain(|unchecked| is_heard(unchecked.rule, unchecked.also));
    }
}
