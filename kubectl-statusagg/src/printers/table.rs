//! The table of `get`, in kubectl's style.

use std::{collections::BTreeSet, mem};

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
    /// The header is then shown before there is any row.
    pub is_watch: bool,
    pub wide: bool,
    pub paint: Paint,
}

/// Holds its rows back until it is flushed, to align them.
#[derive(Debug)]
pub struct Table {
    layout: Layout,
    columns: Columns,
    held: Vec<Vec<Cell>>,
}

impl Table {
    pub fn new(layout: Layout) -> Self {
        Self {
            layout,
            columns: Columns::default(),
            held: Vec::new(),
        }
    }
}

impl View for Table {
    fn add(&mut self, item: &Item) -> anyhow::Result<String> {
        self.held.push(self.layout.cells(item));
        Ok(String::new())
    }

    fn flush(&mut self) -> anyhow::Result<String> {
        let mut rows = mem::take(&mut self.held);
        if (self.layout.is_watch || !rows.is_empty()) && mem::take(&mut self.layout.headers) {
            rows.insert(0, self.layout.titles());
        }
        Ok(self.columns.align(&rows, self.layout.paint))
    }
}

impl Layout {
    /// The cells that every row starts with.
    pub(super) fn identity(&self, namespace: &str, name: &str, verdict: Cell) -> Vec<Cell> {
        match self.namespaces {
            true => vec![Cell::new(namespace), Cell::new(name), verdict],
            false => vec![Cell::new(name), verdict],
        }
    }

    pub(super) fn identify(&self, item: &Item) -> Vec<Cell> {
        let namesakes = self.kinds.iter().filter(|kind| kind.kind == item.kind);
        let name = match (self.kinds.len(), namesakes.count()) {
            (1, _) => item.name.clone(),
            (_, 1) => format!("{}/{}", item.kind.to_lowercase(), item.name),
            _ => format!("{}/{}", item.group_kind, item.name),
        };
        let mark = Mark::from(item.verdict);
        let verdict = Cell::styled(&mark.to_string(), mark.style());
        self.identity(or_none(&item.namespace), &name, verdict)
    }

    fn titles(&self) -> Vec<Cell> {
        let mut cells = self.identity("NAMESPACE", "NAME", Cell::new("VERDICT"));
        cells.push(Cell::new("HEALTHY"));
        match self.wide {
            true => cells.extend(["FAILING", "UNKNOWN", "SINCE", "REASONS"].map(Cell::new)),
            false => cells.push(Cell::new("REASON")),
        }
        cells
    }

    fn cells(&self, item: &Item) -> Vec<Cell> {
        let mut cells = self.identify(item);
        cells.push(Cell::new(&item.score()));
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
    Columns::default().align(&Vec::from_iter(rows.into_iter().map(cells)), Paint::Plain)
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

/// Widths that only grow, so that rows can be printed before the last is known.
#[derive(Debug, Default)]
pub(super) struct Columns(Vec<usize>);

impl Columns {
    const GAP: usize = 3;

    /// A line for each row, in columns that are wide enough for all of them.
    pub(super) fn align(&mut self, rows: &[Vec<Cell>], paint: Paint) -> String {
        for cells in rows {
            self.0.resize(cells.len().max(self.0.len()), 0);
            for (width, cell) in self.0.iter_mut().zip(cells) {
                *width = cell.text.width().max(*width);
            }
        }
        rows.iter().map(|cells| self.line(cells, paint)).collect()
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
