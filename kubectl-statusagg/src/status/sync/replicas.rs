//! Replicas: whether the members divide the hub's among themselves, or each runs them all.

use crate::{
    api::Object,
    status::{Difference, Member, MemberCopies, MemberCopy, ObjectCopies, sync},
};

/// With this label on the hub's object, Karmada lets each member's autoscaler set the count.
const RETAIN_LABEL: &str = "resourcetemplate.karmada.io/retain-replicas";

/// How the members' numbers of replicas stand to the hub's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spread {
    /// Each has the hub's.
    Duplicated,
    /// They add up to the hub's, or could with the members that show no copy.
    Divided,
    /// Neither: a copy is behind, or the counts are meant to differ.
    Uneven,
}

/// Tells the spread from the copies `by_member` of those among the `expected` members that were read.
pub(crate) fn spread(
    object: &ObjectCopies,
    by_member: &[&MemberCopies],
    expected: usize,
) -> Option<Spread> {
    let (kind, wanted) = (&object.kind, count(object, &object.hub)?);
    // A manifest with no count leaves it to an autoscaler.
    if kind.is_from_manifests
        && object
            .hub
            .values_at(kind.rule.replicas.as_ref()?)
            .is_empty()
    {
        return None;
    }
    let shares: Vec<i64> = object
        .placement
        .iter()
        .flatten()
        .filter_map(|(_, share)| *share)
        .collect();
    let copies = by_member.iter().flat_map(|held| &held.copies);
    let counts: Vec<i64> = copies
        .filter_map(|copy| count_of_copy(object, copy))
        .collect();
    let total = sum(counts.iter().copied());
    let holders = by_member.iter().filter(|s| !s.copies.is_empty()).count();
    let could_add_up = total == wanted || (total < wanted && holders < expected);

    let is_from_hub = !kind.is_from_manifests && object.manifests.is_none();

    Some(if shares.iter().any(|share| *share != wanted) {
        Spread::Divided
    } else if counts.iter().all(|count| *count == wanted) {
        Spread::Duplicated
    } else if could_add_up && shares.is_empty() && is_from_hub {
        Spread::Divided
    } else {
        Spread::Uneven
    })
}

/// How a copy's number of replicas differs from the one that it should have, if it does.
pub(crate) fn difference(
    object: &ObjectCopies,
    spread: Option<Spread>,
    member: &str,
    copy: &MemberCopy,
) -> Option<Difference> {
    let path = object.kind.rule.replicas.as_ref()?;
    if object.kind.rule.ignore_spec.contains(path) || object.hub.labels()[RETAIN_LABEL] == "true" {
        return None;
    }
    let has = count_of_copy(object, copy)?;
    let unless_equal = |wanted: i64, original: &str| {
        (has != wanted)
            .then(|| Difference::at(&path.to_string(), &wanted.into(), &has.into(), original))
    };
    // Helm's `quote` writes a count that no server accepts, so no copy can have come from it.
    let (kind, original) = object.original_for(member);
    if let Some(quoted) = original
        .values_at(path)
        .into_iter()
        .find(|it| it.is_string())
    {
        return Some(Difference::at(
            &path.to_string(),
            quoted,
            &has.into(),
            kind.original(),
        ));
    }
    if let Some((kind, manifest)) = object.manifest_for(member) {
        return unless_equal(manifest.values_at(path).first()?.as_i64()?, kind.original());
    }
    match spread? {
        Spread::Duplicated => None,
        // Rescheduling moves replicas with no change to the hub's generation, so no stamp tells.
        Spread::Divided => {
            let share = (*object.placement.as_ref()?.get(member)?)?;
            (has != share)
                .then(|| Difference::new(format!("{path} is {has}, and its share is {share}")))
        }
        // A copy with Karmada's stamp has the count that an override gave it.
        Spread::Uneven => unless_equal(count(object, &object.hub)?, object.kind.original())
            .filter(|_| sync::stamp(copy).is_none()),
    }
}

/// Whether the hub shows the sum of the Current members' counters, and not the worst member's.
pub(crate) fn add_up(
    object: &ObjectCopies,
    spread: Option<Spread>,
    members: &[Member<'_>],
    has_lost_member: bool,
) -> bool {
    let current = members.iter().filter(|member| member.not_current.is_none());
    let copies = current.flat_map(|member| &member.statuses);
    let total = sum(copies.filter_map(|status| count_of_copy(object, status.copy)));
    match spread {
        Some(Spread::Duplicated) => false,
        // A sum that reaches the hub's count without a lost member would hide it.
        Some(Spread::Uneven) => !has_lost_member || Some(total) < count(object, &object.hub),
        Some(Spread::Divided) | None => true,
    }
}

fn count(object: &ObjectCopies, of: &Object) -> Option<i64> {
    let path = object.kind.rule.replicas.as_ref()?;
    object.kind.values_at(of, path).first()?.as_i64()
}

fn count_of_copy(object: &ObjectCopies, copy: &MemberCopy) -> Option<i64> {
    object.kind.rule.replicas.as_ref()?;
    copy.replicas(|copy| count(object, copy))
}

fn sum(counts: impl Iterator<Item = i64>) -> i64 {
    counts.fold(0, i64::saturating_add)
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use serde_json::json;

    use super::*;
    use crate::{
        rules::{Rules, builtin},
        status::{Reach, Settings, State, observe},
    };

    /// A Deployment of 4 that a binding places on a and b, whose copies have Karmada's stamp.
    fn placed(shares: [i64; 2], counts: [i64; 2]) -> (Option<Spread>, Vec<State>) {
        let (resource, schema) = builtin::known_kinds()
            .find(|(known, _)| known.kind.kind == "Deployment")
            .unwrap();
        let deployment = |replicas: i64| {
            Object::new(json!({
                "metadata": {"generation": 1, "annotations": {"resourcetemplate.karmada.io/generation": "1"}},
                "spec": {"replicas": replicas},
                "status": {"observedGeneration": 1},
            }))
        };
        let names = || ["a", "b"].map(String::from).into_iter();
        let held = |(member, count): (String, i64)| MemberCopies {
            member: member.into(),
            reach: Reach::Answered,
            copies: vec![deployment(count).into()],
            claimed: false,
        };
        let object = ObjectCopies {
            kind: Arc::new(Rules::default().kind(resource, schema)),
            hub: deployment(4),
            members: names().zip(counts).map(held).collect(),
            placement: Some(names().zip(shares.map(Some)).collect()),
            has_own_specs: false,
            manifests: None,
            missing_gateways: Default::default(),
        };
        let settings = Settings::default();
        let observed = observe(&object, &settings);
        (
            observed.spread,
            observed.members.iter().map(|m| m.state()).collect(),
        )
    }

    #[test]
    fn a_copy_that_has_not_got_its_new_share_is_out_of_sync() {
        let states = vec![State::Current, State::OutOfSync];
        assert_eq!(placed([3, 1], [3, 2]), (Some(Spread::Divided), states));
    }

    #[test]
    fn overridden_duplicates_are_current_and_are_not_taken_for_a_division() {
        let states = vec![State::Current; 2];
        assert_eq!(
            placed([4, 4], [4, 4]),
            (Some(Spread::Duplicated), states.clone())
        );
        assert_eq!(placed([4, 4], [2, 2]), (Some(Spread::Uneven), states));
    }
}
