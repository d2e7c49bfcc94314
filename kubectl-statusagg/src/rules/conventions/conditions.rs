//! What a condition means, from the words of its type and its reason.

use super::{
    Meaning, VOCABULARY, common_role,
    words::{Class, Phrase, Term},
};
use crate::{
    api::{Condition, Truth, condition},
    rules::Role,
};

/// Which status of a type is the good one.
#[derive(Clone, Copy, PartialEq)]
enum Polarity {
    /// True is evidence of health, and False is a failure.
    Good,
    /// True is evidence of health, and False is "not yet".
    Goal,
    /// True is needed, and is not enough.
    Step,
    /// True is a failure.
    Fault,
    /// True is "not yet", or may be bad.
    Progress,
    /// Either status is fine.
    Harmless,
    Unknown,
}

/// What a reason adds to a status.
#[derive(Clone, Copy, PartialEq)]
enum Tone {
    Failure,
    Progress,
    Unused,
    Good,
    Other,
}

/// The role by which a type is merged, if its words give one.
pub fn role(type_: &str) -> Option<Role> {
    match polarity(&name_of(type_)) {
        Polarity::Good | Polarity::Goal | Polarity::Step => Some(Role::Optional),
        Polarity::Fault => Some(Role::Fault),
        Polarity::Progress => Some(Role::Progress),
        Polarity::Harmless | Polarity::Unknown => None,
    }
}

/// What `condition` means in the list `all`.
pub fn meaning(condition: &Condition, all: &[Condition]) -> Meaning {
    let name = name_of(&condition.type_);
    let common = common_role(&condition.type_);
    let polarity = match common {
        Some(Role::Required | Role::Optional) => Polarity::Good,
        Some(Role::Goal) => Polarity::Goal,
        Some(Role::Fault) => Polarity::Fault,
        Some(Role::Progress) => Polarity::Progress,
        Some(Role::Notice | Role::Info) => return Meaning::Neutral,
        None => polarity(&name),
    };
    let tone = tone(&condition.reason);
    // Cluster API and Knative give a severity below Error to what is not a failure.
    let severity = condition.extra.get("severity");
    let is_mild = severity.is_some_and(|it| it == "Info" || it == "Warning");
    // A controller that calls the whole Ready has judged that this part does not bring it down.
    // A hub's `Ready` has every member's verdict in it already.
    let is_part = common.is_none() && name.words.len() > 1;
    let is_outweighed = || {
        let mut ready = all.iter().filter(|other| other.type_ == "Ready");
        is_part && ready.any(|ready| ready.status == Truth::True || ready.is_merged())
    };

    use {Meaning::*, Polarity as P};
    match (polarity, condition.status, tone) {
        (P::Fault, Truth::True, Tone::Progress) => Doubt,
        (P::Fault, Truth::True, _) => Failure,
        (P::Fault, ..) => Neutral,

        // Progressing=False says as much of a rollout that was aborted as of one that is done.
        (P::Progress, Truth::False, Tone::Failure) => Failure,
        (P::Progress, Truth::Unknown, Tone::Failure) => Doubt,
        (P::Progress, Truth::True, _) if !has_finished(condition) => Doubt,
        (P::Progress, ..) => Neutral,

        (P::Goal, Truth::True, Tone::Failure) => Failure,
        (P::Good | P::Goal, Truth::True, tone) if tone != Tone::Failure => Evidence,
        (P::Good | P::Goal | P::Step | P::Unknown, Truth::False, Tone::Failure) => Failure,
        (_, _, Tone::Failure) => Doubt,
        (P::Good | P::Goal | P::Step, Truth::False, Tone::Unused) if common.is_none() => Unused,
        (P::Good, Truth::False, tone) if tone != Tone::Progress && !is_mild && !is_outweighed() => {
            Failure
        }
        // `Running=True Successful`: the type alone would say only that work is under way.
        (P::Harmless, Truth::True, Tone::Good)
            if name.says(Class::Running) && Phrase::new(&condition.reason).says(Class::Good) =>
        {
            Evidence
        }
        (P::Step, Truth::True, _) | (P::Harmless, ..) => Neutral,
        (P::Good | P::Goal | P::Step, ..) => Doubt,

        (P::Unknown, Truth::False, Tone::Unused | Tone::Good) => Unused,
        (P::Unknown, Truth::False, _) if severity.is_some_and(|it| it == "Info") => Unused,
        // Most types are good when True, so False may be bad news.
        (P::Unknown, Truth::False, _) | (P::Unknown, _, Tone::Progress) => Doubt,
        (P::Unknown, ..) if condition.reason == condition::CLUSTERS_DISAGREE => Doubt,
        (P::Unknown, ..) => Neutral,
    }
}

/// A type less its domain.
fn name_of(type_: &str) -> Phrase {
    Phrase::new(type_.rsplit('/').next().unwrap_or_default())
}

/// A failure word counts wherever it stands. Of the others, the last says what the type is about.
fn polarity(name: &Phrase) -> Polarity {
    if name.says(Class::Failure) {
        return Polarity::Fault;
    }
    let Some(&Term { class, is_negated }) = name.terms.last() else {
        // An activity or an ability, such as `Scanning` or `Consolidatable`.
        let is_either = |word: &String| word.ends_with("ing") || word.ends_with("able");
        return match name.words.last().is_some_and(is_either) {
            true => Polarity::Harmless,
            false => Polarity::Unknown,
        };
    };
    match (class, is_negated) {
        // `PartiallyReady`.
        (Class::Good | Class::Goal | Class::Step, false) if name.says(Class::Doubt) => {
            Polarity::Progress
        }
        (Class::Good, false) => Polarity::Good,
        (Class::Goal, false) => Polarity::Goal,
        (Class::Good, true) => Polarity::Fault,
        (Class::Step, false) | (Class::Failure | Class::Doubt | Class::Progress, true) => {
            Polarity::Step
        }
        (Class::Goal | Class::Step | Class::Running, true)
        | (Class::Progress | Class::Doubt, _) => Polarity::Progress,
        _ => Polarity::Harmless,
    }
}

fn tone(reason: &str) -> Tone {
    let reason = Phrase::new(reason);
    let is_good = |last: &Term| match last.class {
        Class::Good | Class::Goal | Class::Running => !last.is_negated,
        Class::Failure | Class::Doubt | Class::Progress => last.is_negated,
        _ => false,
    };
    if reason.says(Class::Failure) {
        Tone::Failure
    } else if reason.says(Class::Progress) {
        Tone::Progress
    } else if reason.says(Class::Unused) {
        Tone::Unused
    } else if reason.terms.last().is_some_and(is_good) {
        Tone::Good
    } else {
        Tone::Other
    }
}

/// A Deployment leaves Progressing True after its rollout, and many operators copy that.
fn has_finished(condition: &Condition) -> bool {
    let mut endings = VOCABULARY.finished_reasons.iter();
    condition.type_.ends_with("Progressing")
        && endings.any(|ending| condition.reason.ends_with(ending))
        && tone(&condition.reason) == Tone::Good
}
