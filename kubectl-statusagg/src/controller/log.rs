//! What the controller says of its writes.

use std::{collections::BTreeMap, time::Duration};

use super::{Change, Problem};
use crate::{
    api::{Object, ObjectId, json},
    log,
    status::{Assessment, FIELD_MANAGER, Verdict},
    terminal,
};

/// Remembers each object's problems, so that one that lasts is said once.
#[derive(Default)]
pub struct ProblemLog {
    said: BTreeMap<ObjectId, Vec<String>>,
}

impl ProblemLog {
    pub fn record(&mut self, id: &ObjectId, problems: &[Problem]) {
        let said = self.said.remove(id).unwrap_or_default();
        let line = |problem| id.line(format_args!("is incomplete: {problem}"));
        let lines: Vec<String> = problems.iter().map(line).collect();
        for line in lines.iter().filter(|line| !said.contains(line)) {
            tracing::error!("{line}");
        }
        if !lines.is_empty() {
            self.said.insert(id.clone(), lines);
        }
    }

    pub fn forget(&mut self, id: &ObjectId) {
        self.said.remove(id);
    }
}

/// A write, with the verdict and the first member that has it. As text this is data, as in a single
/// run; but a JSON log is all in one stream.
pub fn updated(id: &ObjectId, assessment: Option<&Assessment>) {
    let verdict = assessment.map_or(Verdict::Unknown, |assessment| assessment.verdict);
    let first = assessment.and_then(Assessment::cause);
    let cause = first.map(|it| (&*it.name, it.judgement.reason.as_str()));
    let mut line = format!("{}: {verdict}", id.line(Change::Updated));
    line.extend(cause.map(|(member, reason)| format!("; {member}: {reason}")));
    let (member, reason) = cause.unzip();
    if log::is_json() {
        tracing::info!(%verdict, member = member.map(display), reason = reason.map(display), "{line}");
    } else {
        terminal::print_line(line);
    }
}

/// Names the writer that left the object as we `found` it.
pub fn write_conflict(id: &ObjectId, found: &Object, backoff: Duration) {
    let writer = last_other_writer(found);
    let backoff = humantime::format_duration(backoff);
    let what = format!("keeps being changed back by {writer}; backing off for {backoff}");
    tracing::warn!("{}", id.line(what));
}

/// The field manager, other than us, that wrote an object's status last.
fn last_other_writer(object: &Object) -> &str {
    let others = object.managed_fields().iter().filter(|entry| {
        !json::text(&entry["manager"]).starts_with(FIELD_MANAGER)
            && !entry["fieldsV1"]["f:status"].is_null()
    });
    let last = others.max_by_key(|entry| json::text(&entry["time"]));
    last.map_or("another writer", |entry| json::text(&entry["manager"]))
}
