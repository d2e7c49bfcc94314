//! The tree of `describe`: an object, the parts of its status, and who says what in each.

use std::collections::BTreeMap;

use anstyle::Style;
use itertools::Itertools;

use super::{Claim, ControllerStatus, Item, Mark, MemberResult, Paint, View, names};
use crate::{
    api::{Key, Truth, condition::words, text},
    status::{Basis, State, Verdict},
};

/// Under one heading, this many opinions are told in full. The members with others are named.
const MOST_OPINIONS: usize = 8;
const MOST_NAMES: usize = 6;
const LONGEST_MESSAGE: usize = 2048;

/// A tree for each item, with a blank line between them.
#[derive(Debug)]
pub struct Trees {
    paint: Paint,
    /// Whether to quote the expression of the check that decides.
    is_verbose: bool,
    has_begun: bool,
}

impl Trees {
    pub fn new(paint: Paint, is_verbose: bool) -> Self {
        Self {
            paint,
            is_verbose,
            has_begun: false,
        }
    }
}

impl View for Trees {
    fn add(&mut self, item: &Item) -> anyhow::Result<String> {
        let has_begun = std::mem::replace(&mut self.has_begun, true);
        let mut drawing = String::from(if has_begun { "\n" } else { "" });
        tree(item, self.paint, self.is_verbose).draw(&mut drawing, "", "");
        Ok(drawing)
    }
}

/// The tree of a detailed item.
fn tree(item: &Item, paint: Paint, is_verbose: bool) -> Node {
    let mut places: BTreeMap<(usize, &str), Vec<(&str, Opinion)>> = BTreeMap::new();
    let mut wholes: Vec<(&str, Opinion)> = Vec::new();
    for member in &item.members {
        let (name, outcome) = (member.name.as_str(), &member.outcome);
        let is_whole = speaks_as_a_whole(outcome);
        if is_whole {
            wholes.push((name, Opinion::of_copy(outcome)));
        }
        if is_void(outcome) {
            continue;
        }
        for report in &outcome.reports {
            // Where a health check overrules the conditions, they must not call the member Healthy.
            let is_overruled = is_whole
                && outcome.state == State::Current
                && report.position == 0
                && remarks(report).next().is_none();
            if !is_overruled {
                let opinions = places.entry((report.position, &report.place)).or_default();
                opinions.push((name, Opinion::of_report(report, outcome)));
            }
        }
    }

    let name = format!("{} {}", item.kind, Key::new(&item.namespace, &item.name));
    let name = paint.apply(Style::new().bold(), &name);
    let verdict = painted(item.verdict.into(), paint);
    let label = format!("{name}: {verdict}, {} healthy", item.score());
    let mut notes = Vec::from_iter(item.message.clone());
    if let Some(worst) = item.complaints(false).first() {
        let members = names::list(&worst.members, MOST_NAMES);
        notes.push(format!("{members}: {}", worst.says.1));
    }
    notes.extend(item.settled_by.as_deref().map(settled_by));
    notes.extend(judged_by(item, is_verbose));
    let mut root = Node::new(label, notes);
    for ((_, place), opinions) in places {
        let mut node = Node::new(text::printable(place), Vec::new());
        node.children = branches(item, opinions, paint);
        root.children.push(node);
    }
    root.children.extend(branches(item, wholes, paint));
    root.children.extend(causes(item));
    root
}

/// The basis and the sign of the first member that has the object's verdict by its status.
fn judged_by(item: &Item, is_verbose: bool) -> Option<String> {
    let outcomes = item.members.iter().map(|member| &member.outcome);
    let mut deciding = outcomes.filter(|outcome| outcome.verdict == item.verdict);
    let (basis, sign) = deciding.find_map(|it| it.basis.zip(it.sign.as_ref()))?;
    Some(match basis {
        Basis::Rule if is_verbose => format!("by rule: {sign}"),
        Basis::Rule => "by rule".to_owned(),
        Basis::Script => format!("by script: {sign}"),
        Basis::Convention => format!("by convention: {sign}"),
        Basis::Pod => "by its pods".to_owned(),
    })
}

/// Whether nothing that the member says counts, for one and the same reason.
fn is_void(outcome: &MemberResult) -> bool {
    match outcome.reports.as_slice() {
        [only] if outcome.state == State::Pending && only.position > 0 => false,
        reports => reports.iter().all(|report| report.is_cause),
    }
}

/// Whether the member's verdict needs a line of its own, because no report accounts for it.
fn speaks_as_a_whole(outcome: &MemberResult) -> bool {
    is_void(outcome) || outcome.reports.iter().all(|r| r.verdict < outcome.verdict)
}

/// What is shown of one member under one heading. Members with equal opinions share their lines.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Opinion {
    mark: Mark,
    summary: String,
    controller: String,
    notes: Vec<String>,
    /// Which of the notes gives the own verdict.
    own_verdict_note: Option<usize>,
}

impl Opinion {
    fn of_copy(outcome: &MemberResult) -> Self {
        let summary = match outcome.state {
            State::Current => outcome.words(),
            _ => outcome.message.clone(),
        };
        let stale = outcome.reports.iter().filter(|r| r.not_current.is_some());
        let mut notes = Vec::from_iter(outcome.difference.iter().map(ToString::to_string));
        let own_verdict_note = outcome.own_verdict.is_some().then_some(notes.len());
        match &outcome.own_verdict {
            Some(own) => notes.push(own.to_string()),
            None => notes.extend(stale.flat_map(remarks)),
        }
        notes.dedup();
        notes.extend(outcome.settled_by.as_deref().map(settled_by));
        Self {
            mark: outcome.mark(),
            summary,
            controller: String::new(),
            notes,
            own_verdict_note,
        }
    }

    fn of_report(report: &ControllerStatus, outcome: &MemberResult) -> Self {
        // Routine messages often name the cluster, and would keep healthy members apart.
        let mut routine = (report.conditions.iter())
            .filter(|claim| !claim.abnormal && !claim.notice && claim.status == Truth::True)
            .map(|claim| claim.type_.as_str());
        let (state, summary) = match &report.not_current {
            Some(why) => (outcome.state.max(State::Pending), why.clone()),
            None => (State::Current, routine.join(", ")),
        };
        let mark = Mark::of(report.verdict, state);
        let mut notes: Vec<String> = remarks(report).collect();
        notes.extend((report.unreported.iter()).map(|type_| format!("does not report {type_}")));
        if mark == outcome.mark() {
            notes.extend(outcome.settled_by.as_deref().map(settled_by));
        }
        Self {
            mark,
            // Beside a failure, a list of what is fine would read as its cause.
            summary: match mark {
                Mark::Failing | Mark::Unknown => String::new(),
                _ => summary,
            },
            controller: report.controller_name.clone(),
            notes,
            own_verdict_note: None,
        }
    }
}

/// The conditions that are worth a line each, in the controller's own words.
fn remarks(report: &ControllerStatus) -> impl Iterator<Item = String> {
    let is_stale = report.not_current.is_some();
    let is_worth_telling = move |claim: &&Claim| match is_stale {
        true => claim.verdict == Verdict::Failing,
        false => claim.abnormal || claim.notice,
    };
    let conditions = report.conditions.iter();
    conditions.filter(is_worth_telling).map(move |claim| {
        let words = words(&claim.reason, &claim.message);
        let label = match (is_stale, claim.notice) {
            (true, _) => "stale: ",
            (false, true) => "note: ",
            (false, false) => "",
        };
        let remark = format!("{label}{}={} {words}", claim.type_, claim.status);
        remark.trim_end().to_owned()
    })
}

fn settled_by(remedy: &str) -> String {
    format!("settled by {remedy}")
}

fn painted(mark: Mark, paint: Paint) -> String {
    paint.apply(mark.style(), &mark.to_string())
}

/// A node for each group of members that agree, worst first.
fn branches(item: &Item, opinions: Vec<(&str, Opinion)>, paint: Paint) -> Vec<Node> {
    let mut groups = names::group(opinions, |opinion| opinion.mark);
    let untold = groups.split_off(MOST_OPINIONS.min(groups.len()));
    let mut untold: Vec<(&str, Mark)> = (untold.iter())
        .flat_map(|group| group.members.iter().map(|name| (*name, group.says.mark)))
        .collect();
    untold.sort_by(|a, b| names::order(a.0, b.0));
    untold.dedup();
    for names::Group { members, says } in names::group(untold, |mark| *mark) {
        let mut says = Opinion {
            mark: says,
            ..Opinion::default()
        };
        if says.mark != Mark::Healthy {
            says.summary = "in other words, which -o yaml shows".to_owned();
        }
        groups.push(names::Group { members, says });
    }
    groups.into_iter().map(|g| branch(item, g, paint)).collect()
}

fn branch(item: &Item, mut group: names::Group<'_, Opinion>, paint: Paint) -> Node {
    // A member with several copies says the same once for each.
    group.members.dedup();
    let mut opinion = group.says;
    let members = text::printable(&names::list(&group.members, MOST_NAMES));
    let mut label = format!("{members}: {}", painted(opinion.mark, paint));
    if !opinion.summary.is_empty() {
        let summary = text::shorten(&opinion.summary, LONGEST_MESSAGE);
        label += &format!(" ({})", text::printable(&summary));
    }
    let is_remarkable = opinion.mark != Mark::Healthy || !opinion.notes.is_empty();
    if is_remarkable && !opinion.controller.is_empty() {
        let controller = format!("[{}]", opinion.controller);
        label += &format!(" {}", paint.apply(Style::new().dimmed(), &controller));
    }
    // The time of an OutOfSync copy is that of its own verdict, and not when it fell behind.
    let dated = (opinion.own_verdict_note).map_or(&mut label, |at| &mut opinion.notes[at]);
    dated.extend(since(item, &group.members, opinion.mark));
    Node::new(label, opinion.notes)
}

/// When some members got their verdict, if `mark` is that verdict and not only one part's.
fn since(item: &Item, members: &[&str], mark: Mark) -> Option<String> {
    let time = |name: &&str| {
        let all = &item.members;
        let at = all.binary_search_by(|it| names::order(&it.name, name));
        let member = &all[at.ok()?];
        member.since.filter(|_| member.outcome.mark() == mark)
    };
    let (first, last) = members.iter().filter_map(time).minmax().into_option()?;
    Some(match first == last {
        true => format!(", since {first}"),
        false => format!(", since {first} to {last}"),
    })
}

/// A node for each cause that pods or Events give, with the members that share it, worst first.
fn causes(item: &Item) -> Vec<Node> {
    let of_member = |name: &str| item.members.iter().find(|it| it.name == name);
    let says = item.members.iter().filter_map(|member| {
        let pod = member.causes.worst_pod.as_ref();
        let pod = pod.map(|it| (&it.sign.reason, &it.sign.cause));
        let events = member.causes.events.iter().filter(|_| pod.is_none());
        let events = Vec::from_iter(events.map(|it| (&it.reason, &it.message)));
        let has_cause = pod.is_some() || !events.is_empty();
        has_cause.then_some((member.name.as_str(), (member.outcome.mark(), pod, events)))
    });
    let mut groups = names::group(says, |(mark, ..)| *mark);
    let untold = groups.split_off(MOST_OPINIONS.min(groups.len()));
    let node = |members: &[&str], notes| {
        let label = format!("why on {}", names::list(members, MOST_NAMES));
        Node::new(text::printable(&label), notes)
    };
    // The first member's pod and Events stand for the others'.
    let told = groups.iter().filter_map(|group| {
        let causes = &of_member(group.members[0])?.causes;
        let pod = causes.worst_pod.iter().map(ToString::to_string);
        let events = causes.events.iter().map(ToString::to_string);
        Some(node(&group.members, pod.chain(events).collect()))
    });
    let untold = Vec::from_iter(untold.into_iter().flat_map(|group| group.members));
    let rest = (!untold.is_empty()).then(|| node(&untold, vec!["-o yaml shows it".to_owned()]));
    told.chain(rest).collect()
}

struct Node {
    /// Ready for the terminal.
    label: String,
    notes: Vec<String>,
    children: Vec<Node>,
}

impl Node {
    fn new(label: String, notes: Vec<String>) -> Self {
        Self {
            label,
            notes,
            children: Vec::new(),
        }
    }

    fn draw(&self, drawing: &mut String, twig: &str, indent: &str) {
        *drawing += &format!("{twig}{}\n", self.label);
        let trunk = if self.children.is_empty() { " " } else { "│" };
        for note in &self.notes {
            let note = text::printable(&text::shorten(note, LONGEST_MESSAGE));
            *drawing += &format!("{indent}{trunk} {note}\n");
        }
        for (index, child) in self.children.iter().enumerate() {
            let (twig, trunk) = match index + 1 == self.children.len() {
                true => ("└─ ", "   "),
                false => ("├─ ", "│  "),
            };
            let (twig, trunk) = (format!("{indent}{twig}"), format!("{indent}{trunk}"));
            child.draw(drawing, &twig, &trunk);
        }
    }
}
