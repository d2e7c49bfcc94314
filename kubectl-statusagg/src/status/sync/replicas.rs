//! Replicas: each copy has the desired count, unless something on record accounts for another.

use std::sync::Arc;

use super::{Desired, difference::Difference, stamp};
use crate::{
    api::{Object, record::Manager},
    rules::{Kind, ReplicaScheduling},
    status::{Assessment, ObjectCopies, object::MemberInput},
};

/// With the value `divided`, the members share the object's replicas among them.
const ANNOTATION: &str = "statusagg.io/replicas";

/// With this label on the hub's object, Karmada lets each member's autoscaler set the count.
const RETAIN_LABEL: &str = "resourcetemplate.karmada.io/retain-replicas";

/// How many of the desired replicas one member should run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Share {
    Whole,
    /// By Karmada's binding.
    Assigned(i64),
    /// Any number, since the members' numbers add up.
    Any,
    /// The members' numbers should add up, and come to this.
    OfWrongTotal(i64),
}

/// Gives the members that follow `shared` their shares, and returns whether its replicas are divided.
pub fn share_out(
    copies: &ObjectCopies,
    shared: &Arc<Desired>,
    members: &mut [MemberInput],
) -> bool {
    let kind = &*copies.kind;
    let Some((object, wanted)) = shared.object().and_then(|it| Some((it, count(kind, it)?))) else {
        return false;
    };
    let counts = members
        .iter()
        .flat_map(|it| &it.copies)
        .filter_map(|it| it.replicas(kind));
    let is_assigned =
        (copies.placement.iter().flatten()).any(|(_, it)| it.is_some_and(|it| it != wanted));
    let is_declared = match object.annotation(ANNOTATION) {
        Some(value) => value.eq_ignore_ascii_case("divided"),
        None => kind.rule.replica_scheduling == Some(ReplicaScheduling::Divided),
    };
    if !is_assigned && !is_declared {
        return false;
    }
    let total = counts.fold(0, i64::saturating_add);
    // A member that shows no copy may have the rest, and is not Current anyway.
    let adds_up =
        total == wanted || (total < wanted && members.iter().any(|it| it.absence.is_some()));
    for member in members
        .iter_mut()
        .filter(|it| Arc::ptr_eq(&it.desired, shared))
    {
        member.share = match copies
            .placement
            .as_ref()
            .and_then(|it| *it.get(&*member.name)?)
        {
            Some(share) => Share::Assigned(share),
            None if is_assigned || adds_up => Share::Any,
            None => Share::OfWrongTotal(total),
        };
    }
    true
}

/// How a copy's number of replicas differs from the one that it should have, if it does.
pub(super) fn difference(
    kind: &Kind,
    desired: &Desired,
    share: Share,
    copy: &Object,
) -> Option<Difference> {
    let (path, object) = (kind.rule.replicas.as_ref()?, desired.object()?);
    if kind.rule.ignore_spec.contains(path) || object.labels()[RETAIN_LABEL] == "true" {
        return None;
    }
    let (has, wanted) = (count(kind, copy)?, *kind.values_at(object, path).first()?);
    let differs = || {
        Some(Difference::at(
            &path.to_string(),
            wanted,
            &has.into(),
            desired.source(),
        ))
    };
    match share {
        // Helm's `quote` writes a count that no server accepts, so no copy can have come from it.
        _ if wanted.is_string() => differs(),
        // Rescheduling moves replicas with no change to the hub's generation, so no stamp tells.
        Share::Assigned(share) => (has != share)
            .then(|| Difference::new(format!("{path} is {has}, and its share is {share}"))),
        Share::Any => None,
        Share::Whole if *wanted == has => None,
        // A copy with Karmada's stamp has the count that an override gave it.
        _ if stamp(copy).is_some() || copy.managers_of(path).iter().any(is_autoscaler) => None,
        Share::OfWrongTotal(total) => Some(Difference::new(format!(
            "the members' {path} add up to {total}, not {wanted}"
        ))),
        // A manifest with no count leaves it to the cluster, but not to whoever scales by hand.
        Share::Whole if object.values_at(path).is_empty() => {
            copy.managers_of(path).iter().any(is_person).then(differs)?
        }
        Share::Whole => differs(),
    }
}

/// The HorizontalPodAutoscaler runs in the controller manager, which k3s has built in.
fn is_autoscaler(
    Manager {
        name, subresource, ..
    }: &Manager,
) -> bool {
    let is_known = ["kube-controller-manager", "k3s", "vpa-recommender"].contains(&name.as_str());
    (is_known && subresource == "scale") || name.starts_with("keda") || name.contains("scaler")
}

fn is_person(
    Manager {
        name, subresource, ..
    }: &Manager,
) -> bool {
    subresource == "scale" || ["kubectl-edit", "kubectl-patch"].contains(&name.as_str())
}

/// Whether the hub shows the sum of the Current members' counters, and not the worst member's.
pub fn add_up(assessment: &Assessment, hub: &Object) -> bool {
    let kind = &*assessment.kind;
    let Some(wanted) = count(kind, hub).filter(|_| !assessment.is_divided) else {
        return true;
    };
    let current = assessment
        .members
        .iter()
        .filter(|it| it.not_current.is_none());
    let mut counts = current
        .flat_map(|it| &it.copies)
        .filter_map(|it| it.copy.replicas(kind));
    // A sum that reaches the hub's count without a lost member would hide it.
    let hides_nobody =
        !assessment.has_lost_member() || counts.clone().fold(0, i64::saturating_add) < wanted;
    hides_nobody && counts.any(|count| count != wanted)
}

pub fn count(kind: &Kind, object: &Object) -> Option<i64> {
    (kind.values_at(object, kind.rule.replicas.as_ref()?).first())?.as_i64()
}
