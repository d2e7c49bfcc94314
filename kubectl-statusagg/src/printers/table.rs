//! The table of `get`, in kubectl's style.

use std::collections::BTreeSet;

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::{Item, Mark, Paint, View, images::Images, names};
use crate::{
    api::{GroupKind, text},
    status::Verdict,
};

/// How objects are named and rows are drawn, in a table or a matrix.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    /// The selected kinds. With several, each name starts with its kind.
    pub kinds: BTreeSet<GroupKind>,
    pub namespaces: bool,
    pub headers: bool,
    pub wide: bool,
    pub paint: Paint,
}

/// As a [`View`] it holds its rows back, to align them. A watch calls [`Table::fit`] with the
/// items that it starts with, and then prints [`Table::header`] and each [`Table::row`].
#[derive(Debug)]
pub struct Table {
    layout: Layout,
    columns: Columns,
    held: Vec<Vec<Cell>>,
}

impl Table {
    pub fn new(layout: Layout) -> Self {
        let mut columns = Columns::default();
        if layout.headers {
            columns.fit(&layout.titles());
        }
        Self {
            layout,
            columns,
            held: Vec::new(),
        }
    }

    /// Widens the columns for an item that will be printed.
    pub fn fit(&mut self, item: &Item) {
        self.columns.fit(&self.layout.cells(item));
    }

    /// The header and its newline, or nothing with `--no-headers`.
    pub fn header(&self) -> String {
        match self.layout.headers {
            true => self.columns.line(&self.layout.titles(), self.layout.paint),
            false => String::new(),
        }
    }

    /// One row and its newline. A column that is too narrow stays wider from here on.
    pub fn row(&mut self, item: &Item) -> String {
        let cells = self.layout.cells(item);
        self.columns.fit(&cells);
        self.columns.line(&cells, self.layout.paint)
    }
}

impl View for Table {
    fn add(&mut self, item: &Item) -> anyhow::Result<String> {
        let cells = self.layout.cells(item);
        self.columns.fit(&cells);
        self.held.push(cells);
        Ok(String::new())
    }

    fn finish(&mut self) -> anyhow::Result<String> {
        if self.held.is_empty() {
            return Ok(String::new());
        }
        let line = |cells: &Vec<Cell>| self.columns.line(cells, self.layout.paint);
        Ok(self.header() + &self.held.iter().map(line).collect::<String>())
    }
}

impl Layout {
    /// The titles of the columns that [`Layout::identify`] fills.
    pub(super) fn identity_titles(&self) -> Vec<Cell> {
        self.identity("NAMESPACE", "NAME")
    }

    fn identity(&self, namespace: &str, name: &str) -> Vec<Cell> {
        match self.namespaces {
            true => vec![Cell::new(namespace), Cell::new(name)],
            false => vec![Cell::new(name)],
        }
    }

    pub(super) fn identify(&self, item: &Item) -> Vec<Cell> {
        let namesakes = self.kinds.iter().filter(|kind| kind.kind == item.kind);
        let name = match (self.kinds.len(), namesakes.count()) {
            (1, _) => item.name.clone(),
            (_, 1) => format!("{}/{}", item.kind.to_lowercase(), item.name),
            _ => format!("{}/{}", item.group_kind, item.name),
        };
        self.identity(or_none(&item.namespace), &name)
    }

    fn titles(&self) -> Vec<Cell> {
        let mut cells = self.identity_titles();
        cells.extend(["VERDICT", "HEALTHY"].map(Cell::new));
        match self.wide {
            true => cells.extend(["FAILING", "UNKNOWN", "SINCE", "REASONS"].map(Cell::new)),
            false => cells.push(Cell::new("REASON")),
        }
        cells
    }

    fn cells(&self, item: &Item) -> Vec<Cell> {
        let mut cells = self.identify(item);
        cells.extend([Mark::from(item.verdict).into(), Cell::new(&item.score())]);
        if self.wide {
            let count = |verdict| Cell::new(&item.count(verdict).to_string());
            cells.extend([Verdict::Failing, Verdict::Unknown].map(count));
            let since = item.since().map(|it| it.to_string());
            cells.push(Cell::new(since.as_deref().unwrap_or("<unknown>")));
        }
        let room = if self.wide { &WIDE } else { &BRIEF };
        cells.push(Cell::new(&reasons(item, room)));
        cells
    }
}

/// A blank would shift the fields under awk.
pub(super) fn or_none(text: &str) -> &str {
    if text.is_empty() { "<none>" } else { text }
}

/// Rows of text, with their columns aligned.
pub fn plain_table<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> String {
    let cells = |row: [String; N]| row.iter().map(|it| Cell::new(it)).collect();
    aligned(&Vec::from_iter(rows.into_iter().map(cells)), Paint::Plain)
}

pub(super) fn aligned(rows: &[Vec<Cell>], paint: Paint) -> String {
    let mut columns = Columns::default();
    for row in rows {
        columns.fit(row);
    }
    rows.iter().map(|row| columns.line(row, paint)).collect()
}

/// How much of the members' reasons a row has room for.
pub(super) struct Room {
    reasons: usize,
    names: usize,
    bytes: usize,
    has_values: bool,
}

pub(super) const BRIEF: Room = Room {
    reasons: 1,
    names: 2,
    bytes: 100,
    has_values: false,
};

const WIDE: Room = Room {
    reasons: 5,
    names: 8,
    bytes: 1024,
    has_values: true,
};

/// `edge-2: BackendNotFound: no such Service; 3 more not healthy`.
pub(super) fn reasons(item: &Item, room: &Room) -> String {
    let complaints = item.complaints(room.has_values);
    let (told, untold) = complaints.split_at(room.reasons.min(complaints.len()));
    let mut parts: Vec<String> = item.message.iter().cloned().collect();
    parts.extend(told.iter().map(|group| {
        let members = names::list(&group.members, room.names);
        format!("{members}: {}", text::shorten(&group.says.1, room.bytes))
    }));
    let more: usize = untold.iter().map(|group| group.members.len()).sum();
    parts.extend((more > 0).then(|| format!("{more} more not healthy")));
    parts.extend(Images::words(&item.images, room.names));
    parts.join("; ")
}

#[derive(Clone, Debug)]
pub(super) struct Cell {
    text: String,
    style: Style,
}

impl Cell {
    pub(super) fn new(words: &str) -> Self {
        Self::styled(words, Style::new())
    }

    pub(super) fn styled(words: &str, style: Style) -> Self {
        Self {
            text: text::printable(words),
            style,
        }
    }
}

impl From<Mark> for Cell {
    fn from(mark: Mark) -> Self {
        Self::styled(&mark.to_string(), mark.style())
    }
}

/// Widths that only grow, so that rows can be printed before the last is known.
#[derive(Debug, Default)]
struct Columns(Vec<usize>);

impl Columns {
    const GAP: usize = 3;

    fn fit(&mut self, cells: &[Cell]) {
        self.0.resize(cells.len().max(self.0.len()), 0);
        for (width, cell) in self.0.iter_mut().zip(cells) {
            *width = cell.text.width().max(*width);
        }
    }

    fn line(&self, cells: &[Cell], paint: Paint) -> String {
        let mut line = String::new();
        for (cell, width) in cells.iter().zip(&self.0) {
            line += &paint.apply(cell.style, &cell.text);
            line += &" ".repeat(width.saturating_sub(cell.text.width()) + Self::GAP);
        }
        format!("{}\n", line.trim_end())
    }
}
