//! `-o matrix`: objects by members.

use std::{collections::BTreeMap, rc::Rc};

use super::{
    Item, Layout, Mark, View,
    names::{self, Group},
    table::{self, Cell, Columns},
};
use crate::api::text;

/// With more members than this, those that agree on every object share a column.
const MOST_COLUMNS: usize = 8;

/// A value of `--show` is cut to this many bytes.
const LONGEST_VALUE: usize = 80;

/// One object on one member: its mark, and the value that `--show` found there.
type Entry = (Mark, Option<Rc<str>>);

/// Holds a mark for each object on each member.
#[derive(Debug)]
pub struct Matrix {
    layout: Layout,
    /// The cells that name each object, and its verdict.
    rows: Vec<Vec<Cell>>,
    /// For each member, a mark for each row; `None` where it is not expected.
    members: BTreeMap<String, Vec<Option<Entry>>>,
}

/// Members, and the marks that they all have.
type Agreeing<'a> = Group<'a, &'a [Option<Entry>]>;

impl Matrix {
    pub fn new(layout: Layout) -> Self {
        Self {
            layout,
            rows: Vec::new(),
            members: BTreeMap::new(),
        }
    }

    /// The groups that get a column, and those that have to share the last.
    fn columns(&self) -> (Vec<Agreeing<'_>>, Vec<Agreeing<'_>>) {
        let mut members: Vec<(&str, &[Option<Entry>])> = (self.members.iter())
            .map(|(name, marks)| (name.as_str(), marks.as_slice()))
            .collect();
        members.sort_by(|a, b| names::order(a.0, b.0));
        if members.len() <= MOST_COLUMNS {
            let alone = |(member, says)| Group {
                members: vec![member],
                says,
            };
            return (members.into_iter().map(alone).collect(), Vec::new());
        }
        let mut groups = names::group(members, |marks| {
            let marks = marks.iter().flatten().map(|(mark, _)| *mark);
            let unwell = marks.clone().filter(|mark| *mark > Mark::Healthy);
            (marks.max(), unwell.count())
        });
        let rest = match groups.len() > MOST_COLUMNS {
            true => groups.split_off(MOST_COLUMNS - 1),
            false => Vec::new(),
        };
        (groups, rest)
    }
}

impl View for Matrix {
    fn add(&mut self, item: &Item) -> anyhow::Result<String> {
        let row = self.rows.len();
        for member in &item.members {
            let marks = self.members.entry(member.name.clone()).or_default();
            marks.resize(row, None);
            let value = member.value.as_deref();
            let value = value.map(|it| text::shorten(it, LONGEST_VALUE).into());
            marks.push(Some((member.outcome.mark(), value)));
        }
        for marks in self.members.values_mut() {
            marks.resize(row + 1, None);
        }
        self.rows.push(self.layout.identify(item));
        Ok(String::new())
    }

    fn flush(&mut self) -> anyhow::Result<String> {
        let (groups, rest) = self.columns();
        let mut lines: Vec<Vec<Cell>> = Vec::new();
        let mut legend = String::new();
        if self.layout.headers && !self.rows.is_empty() {
            let verdict = Cell::new("VERDICT");
            let mut titles = self.layout.identity("NAMESPACE", "NAME", verdict);
            for (title, members) in headings(&groups, &rest) {
                titles.push(Cell::new(&title));
                if members.len() > 1 {
                    let members = names::list(&members, 12);
                    legend += &format!("\n{}", text::printable(&format!("{title}: {members}")));
                }
            }
            lines.push(titles);
        }
        for (row, identity) in self.rows.iter().enumerate() {
            let mut cells = identity.clone();
            cells.extend(groups.iter().map(|it| cell(it.says[row].as_ref(), "")));
            if !rest.is_empty() {
                cells.push(worst_of(&rest, row));
            }
            lines.push(cells);
        }
        let end = if legend.is_empty() { "" } else { "\n" };
        Ok(Columns::default().align(&lines, self.layout.paint) + &legend + end)
    }
}

/// Each column's title and members.
fn headings<'a>(groups: &[Agreeing<'a>], rest: &[Agreeing<'a>]) -> Vec<(String, Vec<&'a str>)> {
    let heading = |group: &Agreeing<'a>| {
        let title = match group.members.as_slice() {
            [first, others @ ..] if !others.is_empty() => format!("{first}+{}", others.len()),
            only => only.concat(),
        };
        (title, group.members.clone())
    };
    let mut others: Vec<&str> = rest.iter().flat_map(|g| &g.members).copied().collect();
    others.sort_by(|a, b| names::order(a, b));
    let others = (!others.is_empty()).then(|| ("OTHERS".to_owned(), others));
    groups.iter().map(heading).chain(others).collect()
}

/// A value stands in for the word Healthy, and any other mark follows it.
fn cell(entry: Option<&Entry>, suffix: &str) -> Cell {
    let Some((mark, value)) = entry else {
        return Cell::new("-");
    };
    let words = match value.as_deref().map(table::or_none) {
        None => mark.to_string(),
        Some(value) if *mark == Mark::Healthy => value.to_owned(),
        Some(value) => format!("{value} ({mark})"),
    };
    Cell::styled(&(words + suffix), mark.style())
}

/// The worst entry among members that disagree, with how many have it unless all do: `Failing(3)`.
fn worst_of(groups: &[Agreeing<'_>], row: usize) -> Cell {
    let worst = groups.iter().filter_map(|it| it.says[row].as_ref()).max();
    let sharing = groups.iter().filter(|it| it.says[row].as_ref() == worst);
    let count: usize = sharing.clone().map(|group| group.members.len()).sum();
    match sharing.count() < groups.len() {
        true => cell(worst, &format!("({count})")),
        false => cell(worst, ""),
    }
}
