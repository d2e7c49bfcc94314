//! `-o html`: one page that needs nothing else.
//!
//! Text from a cluster reaches it in two ways only: through the template, which escapes it, and as
//! JSON, which the script shows with `textContent`.

use std::collections::BTreeMap;

use askama::Template;
use indexmap::IndexSet;
use itertools::Itertools;
use serde::Serialize;

use super::{Item, Mark, MemberResult, View, names, table};
use crate::{
    api::{Key, Timestamp, text},
    status::Verdict,
};

pub(super) const STYLE: &str = include_str!("../../templates/page.css");
pub(super) const TIME_FORMAT: &str = "%Y-%m-%d %H:%M:%S UTC";
const SCRIPT: &str = include_str!("../../templates/page.js");

/// Takes detailed items. Holds each distinct outcome once, and a number for each cell.
#[derive(Debug, Default, Template)]
#[template(path = "page.html")]
pub struct Page {
    hub: String,
    now: Timestamp,
    /// Each with its index in a row's cells.
    members: BTreeMap<String, usize>,
    outcomes: BTreeMap<MemberResult, u32>,
    times: IndexSet<Timestamp>,
    rows: Vec<Row>,
    /// What the script reads, as JSON.
    data: String,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct Row {
    kind: String,
    name: String,
    verdict: Verdict,
    score: String,
    reason: String,
    message: Option<String>,
    settled_by: Option<String>,
    /// For each member, its outcome's number, counted from 1, or 0 where it is not expected.
    cells: Vec<u32>,
    /// For each member, the number of its `since`, counted from 1, or 0 where it has none.
    since: Vec<u32>,
}

#[derive(Serialize)]
struct Data<'a> {
    members: Vec<&'a str>,
    outcomes: Vec<Marked<'a>>,
    times: Vec<i64>,
    objects: &'a [Row],
}

#[derive(Serialize)]
struct Marked<'a> {
    mark: Mark,
    #[serde(flatten)]
    outcome: &'a MemberResult,
}

impl Page {
    /// A page about the cluster called `hub`, as it was read at `now`.
    pub fn new(hub: &str, now: Timestamp) -> Self {
        Self {
            hub: text::printable(hub),
            now,
            ..Self::default()
        }
    }

    fn tallies(&self) -> [(Verdict, usize); 3] {
        let count = |verdict| self.rows.iter().filter(|it| it.verdict == verdict).count();
        [Verdict::Failing, Verdict::Unknown, Verdict::Healthy].map(|it| (it, count(it)))
    }

    fn number(&mut self, outcome: &MemberResult) -> anyhow::Result<u32> {
        if let Some(number) = self.outcomes.get(outcome) {
            return Ok(*number);
        }
        let number = u32::try_from(self.outcomes.len() + 1)?;
        self.outcomes.insert(outcome.clone(), number);
        Ok(number)
    }
}

impl View for Page {
    fn add(&mut self, item: &Item) -> anyhow::Result<String> {
        let mut cells = vec![0; self.members.len()];
        let mut since = cells.clone();
        for member in &item.members {
            let next = self.members.len();
            let index = *self.members.entry(member.name.clone()).or_insert(next);
            cells.resize(self.members.len(), 0);
            cells[index] = self.number(&member.outcome)?;
            since.resize(self.members.len(), 0);
            if let Some(time) = member.since {
                since[index] = u32::try_from(self.times.insert_full(time).0 + 1)?;
            }
        }
        self.rows.push(Row {
            kind: text::printable(&item.kind),
            name: text::printable(&Key::new(&item.namespace, &item.name).to_string()),
            verdict: item.verdict,
            score: item.score(),
            reason: text::printable(&table::reasons(item, &table::BRIEF)),
            message: item.message.clone(),
            settled_by: item.settled_by.clone(),
            cells,
            since,
        });
        Ok(String::new())
    }

    fn flush(&mut self) -> anyhow::Result<String> {
        let mut members: Vec<(&String, &usize)> = self.members.iter().collect();
        members.sort_by(|a, b| names::order(a.0, b.0));
        for cells in (self.rows.iter_mut()).flat_map(|row| [&mut row.cells, &mut row.since]) {
            let cell = |(_, index): &(_, &usize)| cells.get(**index).copied().unwrap_or(0);
            *cells = members.iter().map(cell).collect();
        }
        self.rows.sort_by_key(|row| std::cmp::Reverse(row.verdict));

        let outcomes = self.outcomes.iter().sorted_by_key(|(_, number)| **number);
        let marked = |(outcome, _)| Marked {
            mark: MemberResult::mark(outcome),
            outcome,
        };
        let data = serde_json::to_string(&Data {
            members: members.iter().map(|(name, _)| name.as_str()).collect(),
            outcomes: outcomes.map(marked).collect(),
            times: self.times.iter().map(|time| time.as_second()).collect(),
            objects: &self.rows,
        })?;
        // Without a `<`, nothing in the data can end its element or open a comment in it.
        self.data = text::escape(&data).replace('<', r"\u003c");
        Ok(self.render()? + "\n")
    }
}
