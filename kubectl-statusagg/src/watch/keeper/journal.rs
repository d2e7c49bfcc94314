//! What the keeper says of its writes.

use std::{collections::BTreeMap, time::Duration};

use crate::{
    engine::FIELD_MANAGER,
    fleet::{Change, Problem},
    model::{Object, json},
    terminal,
    watch::ObjectId,
};

/// Remembers each object's problems, so that one that lasts is said once.
#[derive(Default)]
pub struct Journal {
    said: BTreeMap<ObjectId, Vec<String>>,
}

impl Journal {
    pub fn problems(&mut self, id: &ObjectId, problems: &[Problem]) {
        let said = self.said.remove(id).unwrap_or_default();
        let line = |problem| id.line(format_args!("is incomplete: {problem}"));
        let lines: Vec<String> = problems.iter().map(line).collect();
        lines
            .iter()
            .filter(|line| !said.contains(line))
            .for_each(terminal::error);
        if !lines.is_empty() {
            self.said.insert(id.clone(), lines);
        }
    }

    pub fn forget(&mut self, id: &ObjectId) {
        self.said.remove(id);
    }
}

/// Data, as in a single run; but a JSON log is all in one stream.
pub fn updated(id: &ObjectId) {
    let line = id.line(Change::Updated);
    if terminal::logs_as_json() {
        terminal::note(line);
    } else {
        terminal::print_line(line);
    }
}

/// Names the writer that left the object as we `found` it.
pub fn fight(id: &ObjectId, found: &Object, truce: Duration) {
    terminal::warn(id.line(format_args!(
        "keeps being changed back by {}; backing off for {}",
        last_other_writer(found),
        humantime::format_duration(truce),
    )));
}

/// The field manager, other than us, that wrote an object's status last.
fn last_other_writer(object: &Object) -> &str {
    let others = object.managed_fields().iter().filter(|entry| {
        entry["manager"] != FIELD_MANAGER && !entry["fieldsV1"]["f:status"].is_null()
    });
    let last = others.max_by_key(|entry| json::text(&entry["time"]));
    last.map_or("another writer", |entry| json::text(&entry["manager"]))
}
