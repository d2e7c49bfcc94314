//! Whether a status is about the object's present spec: the one definition, for verdicts and `check`.
//!
//! A generation that is ahead is as stale as one that is behind. After a restore from a backup, the
//! object starts again at 1 and its old status does not.

use std::time::Duration;

use crate::{
    api::{Condition, Object, Timestamp, Truth, condition},
    rules::{Kind, Meaning, Role, Roles, Shape, Verdict},
};

const TIME_TO_REACT: Duration = Duration::from_secs(10);

/// The generation that a status is held against, if the kind's status is dated by its own.
pub fn generation(kind: &Kind, object: &Object) -> Option<i64> {
    (object.generation()).filter(|_| kind.rule.compare_generations != Some(false))
}

/// Whether the whole status is about an older spec, by its generation or by the rule's `stale`.
pub fn is_stale(kind: &Kind, object: &Object) -> bool {
    let mut by_rule = kind.rule.stale.iter();
    stale_generation(kind, object).is_some()
        || by_rule.any(|it| it.holds(kind, object) != Ok(false))
}

/// Until when a status that states no generation is taken to be about the spec before the last edit.
/// An edit need not change the status, so a controller that stays silent is believed in the end.
pub fn undated_until(kind: &Kind, object: &Object, now: Timestamp) -> Option<Timestamp> {
    let (spec, status) = object.last_writes();
    let edited = spec.filter(|_| spec > status)?;
    let end = edited.checked_add(TIME_TO_REACT).ok()?;
    let is_dated = || {
        let mut conditions = Condition::all_in(object.status()).into_iter();
        generation(kind, object).is_some()
            && (!object.status()["observedGeneration"].is_null()
                || conditions.any(|it| it.observed_generation.is_some()))
    };
    // Kubernetes' own kinds that state none, such as an Ingress, keep their status through an edit.
    let is_custom = kind.shape() == Shape::Plain && !kind.resource.kind.is_built_in();
    (now < end && is_custom && kind.rule.stale.is_none() && !is_dated()).then_some(end)
}

/// `status.observedGeneration`, if it is not the object's generation.
pub fn stale_generation(kind: &Kind, object: &Object) -> Option<i64> {
    let generation = generation(kind, object)?;
    let seen = condition::generation(&object.status()["observedGeneration"]);
    seen.filter(|seen| *seen != generation && !fails_now(kind, object))
}

/// Whether a condition reports a failure of the present spec. That outranks all that is older: some
/// controllers move the status's generation, and their other conditions, only when they succeed.
pub fn fails_now(kind: &Kind, object: &Object) -> bool {
    let generation = generation(kind, object).filter(|_| kind.shape() == Shape::Plain);
    generation.is_some() && {
        let mut current = Condition::all_in(object.status());
        current.retain(|c| c.observed_generation == generation);
        kind.top_roles().verdict(&current) == Verdict::Failing
    }
}

/// The first condition that makes a list stale.
pub fn stale_condition<'a>(
    roles: Roles<'_>,
    all: &'a [Condition],
    generation: Option<i64>,
) -> Option<&'a Condition> {
    let is_current = |c: &Condition| c.observed_generation.is_some() && !c.is_stale(generation);
    // Operators leave milestones such as Initialized at the generation that reached them.
    let matters = |c: &Condition| {
        let role = roles.named(&c.type_);
        role.is_some_and(|role| !matches!(role, Role::Notice | Role::Info))
            || roles.meaning(c, all) >= Meaning::Doubt
            || !all.iter().any(is_current)
    };
    let mut stale = all.iter().filter(|c| c.is_stale(generation));
    stale.find(|c| matters(c) && !is_fallback(c, all, generation))
}

/// GW-16: a route that fell back keeps its other conditions at the last good generation.
pub fn is_fallback(old: &Condition, all: &[Condition], generation: Option<i64>) -> bool {
    old.observed_generation < generation
        && all.iter().any(|c| {
            (c.type_ == "PartiallyInvalid" && c.status == Truth::True)
                && c.observed_generation == generation
                && c.message.starts_with("Fall Back")
        })
}
