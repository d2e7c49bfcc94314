//! What `status` prints: a summary, and a line for each cause.

mod problems;

use askama::Template;
use itertools::Itertools;
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

pub use self::problems::{Entry, Problems};
use super::{Mark, Paint, names, page};
use crate::api::{ObjectId, Timestamp, text};

/// The whole answer. Serialized, it is `-o json`.
#[derive(Debug, PartialEq, Serialize)]
pub struct Overview {
    pub summary: String,
    /// Something was judged, all of it was read, and all of it is Healthy.
    pub healthy: bool,
    pub objects: usize,
    pub members: Vec<MemberState>,
    pub problems: Vec<Entry>,
    /// What could not be read or judged.
    pub notes: Vec<String>,
    #[serde(skip)]
    pub has_namespaces: bool,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct MemberState {
    pub name: String,
    /// The worst of its entries.
    pub state: Mark,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revision: Option<String>,
}

/// An entry in words. All are printable.
struct Row {
    members: String,
    state: Mark,
    objects: String,
    message: String,
    age: String,
}

/// How many members, objects and bytes of a message a row has room for.
const LINE: [usize; 3] = [3, 2, 160];
const PAGE: [usize; 3] = [20, 20, 1024];

#[derive(Template)]
#[template(path = "status.html")]
struct Html<'a> {
    overview: &'a Overview,
    rows: Vec<Row>,
    now: Timestamp,
}

/// `deployment/shop`.
fn short_name(id: &ObjectId) -> String {
    format!("{}/{}", id.kind.kind.to_lowercase(), id.key.name)
}

/// `4m`: the largest unit of which there are two.
fn age(seconds: i64) -> String {
    let mut units = [(86_400, 'd'), (3600, 'h'), (60, 'm')].into_iter();
    let (length, unit) = units.find(|(it, _)| seconds >= 2 * it).unwrap_or((1, 's'));
    format!("{}{unit}", seconds / length)
}

impl Row {
    /// `deployment/shop: Secret "db" not found, for 4m`.
    fn cause(&self) -> String {
        let colon = if self.objects.is_empty() { "" } else { ": " };
        let lasting = if self.age.is_empty() { "" } else { ", for " };
        let (objects, message, age) = (&self.objects, &self.message, &self.age);
        format!("{objects}{colon}{message}{lasting}{age}")
    }
}

impl Overview {
    /// With no time, a row stays the same for as long as its cause lasts.
    fn rows(&self, [members, objects, bytes]: [usize; 3], now: Option<Timestamp>) -> Vec<Row> {
        let name = |id: &ObjectId| match self.has_namespaces && !id.key.namespace.is_empty() {
            true => format!("{} -n {}", short_name(id), id.key.namespace),
            false => short_name(id),
        };
        let row = |entry: &Entry| {
            let members = match &entry.members[..] {
                [] => "(hub)".to_owned(),
                all => names::list(all, members),
            };
            let mut named = entry.objects.iter().take(objects).map(name).join(", ");
            if entry.objects.len() > objects {
                named += &format!(" and {} more", entry.objects.len() - objects);
            }
            let message = text::shorten_middle(entry.message.trim_end_matches('.'), bytes);
            let until = now.map(|now| entry.saved_at.unwrap_or(now).as_second());
            let since = entry.since.map(Timestamp::as_second);
            let seconds = until.zip(since).map(|(until, since)| until - since);
            Row {
                members: text::printable(&members),
                state: entry.state,
                objects: text::printable(&named),
                message: text::printable(&message),
                age: seconds.filter(|it| *it > 0).map(age).unwrap_or_default(),
            }
        };
        self.problems.iter().map(row).collect()
    }

    fn printable_notes(&self) -> impl Iterator<Item = String> {
        self.notes.iter().map(|it| text::printable(it))
    }

    pub fn text(&self, paint: Paint, now: Timestamp) -> String {
        let rows = self.rows(LINE, Some(now));
        let widest = |width: fn(&Row) -> usize| rows.iter().map(width).max().unwrap_or_default();
        let members = widest(|it| it.members.width());
        let states = widest(|it| it.state.to_string().len());
        let mut text = text::printable(&self.summary) + "\n";
        for row in &rows {
            let gap = " ".repeat(members - row.members.width());
            let state = format!("{:states$}", row.state.to_string());
            let state = paint.apply(row.state.style(), &state);
            text += &format!("  {}{gap}  {state}  {}\n", row.members, row.cause());
        }
        text + &String::from_iter(self.printable_notes().map(|it| it + "\n"))
    }

    /// The entries and the notes, for a log of what comes and goes.
    pub fn lines(&self) -> Vec<String> {
        let rows = self.rows(PAGE, None).into_iter();
        let lines = rows.map(|it| format!("{}  {}  {}", it.members, it.state, it.cause()));
        lines.chain(self.printable_notes()).collect()
    }

    /// Text from a cluster is in code spans, where it can be no link, mention or markup.
    pub fn markdown(&self, now: Timestamp) -> String {
        let code = |text: &str| format!("`{}`", text::printable(text).replace('`', "'"));
        let mut text = format!("**{}**\n", code(&self.summary));
        if !self.problems.is_empty() || !self.notes.is_empty() {
            text.push('\n');
        }
        for row in self.rows(PAGE, Some(now)) {
            let (members, cause) = (code(&row.members), code(&row.cause()));
            text += &format!("- **{}** on {members}: {cause}\n", row.state);
        }
        text + &String::from_iter(self.notes.iter().map(|it| format!("- {}\n", code(it))))
    }

    pub fn html(&self, now: Timestamp) -> askama::Result<String> {
        let html = Html {
            overview: self,
            rows: self.rows(PAGE, Some(now)),
            now,
        };
        Ok(html.render()? + "\n")
    }
}
