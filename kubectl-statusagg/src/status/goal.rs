//! What `wait` waits for, who blocks it, and when it may end.

use std::{collections::BTreeSet, str::FromStr};

use serde::Serialize;

use super::{
    Assessment, Difference, Limit, Member, MemberCondition, ObjectCopies, Reach, Settings,
    Standing, Verdict, health::causes::Trouble,
};
use crate::{
    api::{JsonPath, Object, Truth, condition, json},
    rules::{Fault, Kind, Role},
};

/// A state to wait for.
#[derive(Clone, Debug, PartialEq)]
pub enum Goal {
    Healthy,
    /// Every expected member has a current status, good or bad.
    Populated,
    Condition {
        type_: String,
        status: Truth,
    },
    /// Every copy has this value at the path, or with `None` any value.
    JsonPath {
        path: JsonPath,
        value: Option<String>,
    },
    /// Neither the hub nor any member has the object.
    Delete,
}

/// One reason why a goal is not met.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Blocker {
    /// Empty where it is nobody in particular.
    pub member: String,
    pub why: String,
    /// The member's verdict is Failing, so waiting will not help.
    pub is_failing: bool,
    pub fault: Option<Fault>,
    /// The pod that the member's verdict rests on, with its namespace.
    pub pod: Option<(String, Trouble)>,
    /// No member has met the goal for this object.
    pub is_everywhere: bool,
}

impl Blocker {
    pub fn new(member: &str, why: impl ToString) -> Self {
        Self {
            member: member.to_owned(),
            why: why.to_string(),
            ..Self::default()
        }
    }

    /// The clusters that still have an object, and those that do not answer and so may have it.
    pub fn of_deletion(copies: &ObjectCopies, settings: &Settings) -> Vec<Self> {
        let stays =
            |object: &Object, place: &str| match json::present(&object.metadata()["finalizers"]) {
                _ if !object.is_terminating() => format!("still exists{place}"),
                None => format!("is being deleted{place}"),
                Some(names) => format!("is being deleted{place}, and has the finalizers {names}"),
            };
        let on_hub = |object| Self::new("", stays(object, " on the hub"));
        let mut blockers = Vec::from_iter(copies.hub.as_ref().map(on_hub));
        for held in &copies.members {
            let whys = held.copies.iter().map(|it| stays(it, ""));
            blockers.extend(whys.map(|why| Self::new(&held.member, why)));
        }
        let members = copies.members.iter().map(|it| (&*it.member, &it.reach));
        blockers.extend(Self::of_silence(members, settings));
        blockers
    }

    /// The members that do not answer, less those that may be down.
    pub fn of_silence<'a>(
        members: impl ExactSizeIterator<Item = (&'a str, &'a Reach)>,
        settings: &Settings,
    ) -> Vec<Self> {
        let all = members.len();
        let mut down = Vec::from_iter(members.filter_map(|(name, reach)| match reach {
            Reach::Unreachable(why) => Some(Self::new(name, why)),
            Reach::Answered | Reach::NotServed => None,
        }));
        let count = down.len();
        down.retain(|it| {
            count == all || !settings.allow_unreachable.excuses(&it.member, count, all)
        });
        down
    }
}

impl FromStr for Goal {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if let Some(test) = text.strip_prefix("jsonpath=") {
            let (path, value) = split_value(test);
            if value == Some("") {
                return Err("a value has to follow the = after the path".into());
            }
            return Ok(Self::JsonPath {
                path: path.parse().map_err(|error| format!("{error}"))?,
                value: value.map(|it| it.trim_matches(['"', '\'']).to_owned()),
            });
        }
        let parts: Vec<&str> = text.split('=').collect();
        let status = match parts.get(2).map(|value| value.to_lowercase()).as_deref() {
            None | Some("true") => Truth::True,
            Some("false") => Truth::False,
            Some("unknown") => Truth::Unknown,
            Some(_) => return Err("a condition's value is True, False or Unknown".into()),
        };
        match parts[..] {
            ["healthy"] => Ok(Self::Healthy),
            ["delete"] => Ok(Self::Delete),
            ["populated"] => Ok(Self::Populated),
            ["condition", type_] | ["condition", type_, _] if !type_.is_empty() => {
                let type_ = type_.to_owned();
                Ok(Self::Condition { type_, status })
            }
            _ => Err("expected healthy, populated, delete, condition=TYPE[=VALUE] or jsonpath=PATH[=VALUE]".into()),
        }
    }
}

/// Splits `PATH=VALUE` at the first `=` that is not in a filter's brackets.
fn split_value(test: &str) -> (&str, Option<&str>) {
    let is_outside = |before: &str| before.matches('[').count() == before.matches(']').count();
    let mut signs = test.match_indices('=').map(|(at, _)| at);
    let split = signs.find(|at| is_outside(&test[..*at]));
    split.map_or((test, None), |at| (&test[..at], Some(&test[at + 1..])))
}

impl Goal {
    /// Nothing, if the goal is met. For [`Goal::Delete`], see [`Blocker::of_deletion`].
    pub fn blockers(&self, assessment: &Assessment) -> Vec<Blocker> {
        // While the hub lacks the release, what the members say is about the one before.
        if let Some(obstacle) = &assessment.obstacle {
            return vec![Blocker::new("", obstacle)];
        }
        let each = |why: &dyn Fn(&Member) -> Option<String>| {
            let blocker = |member: &Member| Some(Blocker::new(&member.name, why(member)?));
            Vec::from_iter(assessment.voters().filter_map(blocker))
        };
        let mut blockers = match self {
            Self::Healthy => each(&|member| why_unhealthy(assessment, member)),
            Self::Populated => each(&|member| Some(member.not_current.as_ref()?.to_string())),
            Self::Condition { type_, status } => condition_blockers(assessment, type_, *status)
                .unwrap_or_else(|| each(&|it| Some(why_silent(it, type_)))),
            Self::JsonPath { path, value } => {
                each(&|it| mismatch(&assessment.kind, it, path, value.as_deref()))
            }
            Self::Delete => vec![Blocker::new("", "still exists")],
        };
        let short = BTreeSet::from_iter(blockers.iter().map(|it| it.member.as_str()));
        let is_everywhere = assessment.voters().all(|it| short.contains(&*it.name));
        let members = &assessment.members;
        for blocker in &mut blockers {
            blocker.is_everywhere = is_everywhere;
            if let Ok(at) = members.binary_search_by(|it| (*it.name).cmp(&blocker.member)) {
                let member = &members[at];
                blocker.is_failing = member.verdict() == Verdict::Failing;
                blocker.fault = member.judgement.fault;
                let worst = member.copies.first().filter(|it| it.out_of_sync.is_none());
                let pod = worst.and_then(|it| Some((it, it.causes()?.worst_pod.clone()?)));
                blocker.pod = pod.map(|(it, pod)| (it.copy.namespace().to_owned(), pod));
            }
        }
        blockers
    }
}

fn why_unhealthy(assessment: &Assessment, member: &Member) -> Option<String> {
    let judgement = Some(&member.judgement).filter(|it| it.verdict != Verdict::Healthy)?;
    let message = (member.difference()).map_or(judgement.message.clone(), Difference::in_full);
    let mut why = condition::words(&judgement.reason, &message);
    why.extend(assessment.own_verdict(member).map(|it| format!("; {it}")));
    Some(why)
}

fn why_silent(member: &Member, type_: &str) -> String {
    (member.not_current.as_ref()).map_or(format!("does not report {type_}"), ToString::to_string)
}

/// Why a member does not have the value. A status counts only if it is about the desired spec.
fn mismatch(kind: &Kind, member: &Member, path: &JsonPath, wanted: Option<&str>) -> Option<String> {
    if let Some(not_current) = &member.not_current
        && (member.copies.is_empty() || path.reads_status())
    {
        return Some(not_current.to_string());
    }
    (member.copies.iter()).find_map(|it| match (path.values(&it.copy).as_slice(), wanted) {
        ([], _) => Some(format!("{path} is not set")),
        (_, None) => None,
        (values, Some(wanted)) if values.iter().all(|value| value == wanted) => None,
        // Outside the status, a value can be a password.
        (_, Some(_)) if !path.reads_status() && !kind.shows_values => {
            Some(format!("{path} has another value"))
        }
        (values, Some(wanted)) => Some(format!("{path} is {}, not {wanted}", values.join(","))),
    })
}

/// The type has to have the value in every section that has the type. `None` if no section does.
fn condition_blockers(
    assessment: &Assessment,
    wanted: &str,
    status: Truth,
) -> Option<Vec<Blocker>> {
    let mut blockers: Option<Vec<Blocker>> = None;
    for section in &assessment.sections {
        // As in kubectl, the case does not matter.
        let mut types = section.types.iter();
        let Some(type_) = types.find(|it| it.eq_ignore_ascii_case(wanted)) else {
            continue;
        };
        let blockers = blockers.get_or_insert_default();
        // A role that is only read from the words must not let one member speak for all.
        let role = section.place.roles(&assessment.kind).named(type_);
        let role = role.filter(|role| *role != Role::Info);
        let mut all = MemberCondition::all(section, &assessment.members, type_, role);
        all.retain(|it| !it.excused);
        let has_it = |it: &MemberCondition<'_>| it.said.is_some_and(|said| said.status == status);
        let sought = Standing::of(role, status);
        // As in the merge, bad news takes one member and good news takes them all.
        // Of a type with no role it is not known which value is the bad one.
        if role.is_some() && sought == Standing::Bad && all.iter().any(has_it) {
            continue;
        }
        all.retain(|it| !has_it(it) && (sought, it.standing) != (Standing::Good, Standing::Good));
        blockers.extend(all.iter().map(|it| {
            let why = match it.said {
                Some(said) => format!("{type_}={}: {}", said.status, it.words),
                None if it.words.is_empty() => format!("does not report {type_}"),
                None => it.words.to_string(),
            };
            Blocker::new(it.member, why)
        }));
        blockers.dedup();
    }
    blockers
}

/// The user's choices of when to stop waiting.
#[derive(Clone, Copy, Debug)]
pub struct Gate {
    /// How many members may fall short.
    pub allowed: Limit,
    pub fails_fast: bool,
}

/// How a wait ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Ending {
    Met,
    /// More members are Failing than may fall short.
    Failing,
    TimedOut,
}

impl Gate {
    /// `None` while there is reason to wait. `expected` counts the members that should hold a copy.
    pub fn decide<'a>(
        self,
        blockers: impl Iterator<Item = &'a Blocker> + Clone,
        expected: usize,
    ) -> Option<Ending> {
        // Whatever is allowed, a pass needs one member's evidence, and that for every object.
        let has_evidence = blockers.clone().all(|it| !it.is_everywhere);
        let allowed = self.allowed.of(expected).min(expected.saturating_sub(1));
        let short: BTreeSet<&str> = blockers.clone().map(|it| it.member.as_str()).collect();
        if has_evidence && short.len() <= allowed && !short.contains("") {
            return Some(Ending::Met);
        }
        let failing = blockers.filter(|it| it.is_failing).map(|it| &it.member);
        (self.fails_fast && BTreeSet::from_iter(failing).len() > allowed).then_some(Ending::Failing)
    }
}

#[cfg(test)]
mod tests {
    use super::{Ending::*, *};

    /// A member with a `!` is Failing, and `-` is a blocker that is no member's.
    fn decide(allowed: &str, fails_fast: bool, members: &str) -> Option<Ending> {
        let blocker = |word: &str| Blocker {
            is_failing: word.ends_with('!'),
            ..Blocker::new(word.trim_end_matches(['!', '-']), "why")
        };
        let blockers: Vec<Blocker> = members.split_whitespace().map(blocker).collect();
        let allowed = allowed.parse().unwrap();
        Gate {
            allowed,
            fails_fast,
        }
        .decide(blockers.iter(), 4)
    }

    #[test]
    fn a_member_counts_once_however_many_objects_it_blocks() {
        assert_eq!(decide("0", false, ""), Some(Met));
        assert_eq!(decide("0", false, "a!"), None);
        assert_eq!(decide("25%", false, "a a!"), Some(Met));
        assert_eq!(decide("49%", false, "a b"), None);
    }

    #[test]
    fn no_allowance_covers_every_member_or_a_missing_object() {
        assert_eq!(decide("100%", false, "a b c"), Some(Met));
        assert_eq!(decide("100%", false, "a b c d"), None);
        assert_eq!(decide("3", false, "-"), None);
    }

    #[test]
    fn it_fails_fast_only_when_more_fail_than_are_allowed() {
        assert_eq!(decide("0", true, "a"), None);
        assert_eq!(decide("0", true, "- a b!"), Some(Failing));
        assert_eq!(decide("1", true, "a b!"), None);
        assert_eq!(decide("1", true, "a! b!"), Some(Failing));
    }
}
