//! Replicas: each copy has the desired count, unless something on record accounts for another.

use super::{Desired, difference::Difference, stamp};
use crate::{
    api::{FieldPath, Object, record::Manager},
    rules::Kind,
};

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
    let source = desired.source();
    let differs = || Difference::at(&path.to_string(), wanted, &has.into(), source);
    match share {
        // Helm's `quote` writes a count that no server accepts, so no copy can have come from it.
        _ if wanted.is_string() => Some(differs()),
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
        // The server records no manager for scaling a count that nobody owned, and a
        // HorizontalPodAutoscaler does not scale to zero.
        Share::Whole if is_left_out(object, path) => {
            (has == 0 || copy.managers_of(path).iter().any(is_person)).then(differs)
        }
        Share::Whole => Some(differs()),
    }
}

/// On a hub that has only the server's default, no manager owns the field.
fn is_left_out(desired: &Object, path: &FieldPath) -> bool {
    let is_recorded = desired.record().is_some_and(|it| !it.managers().is_empty());
    desired.values_at(path).is_empty() || (is_recorded && desired.managers_of(path).is_empty())
}

/// The HorizontalPodAutoscaler runs in the controller manager, which k3s has built in.
fn is_autoscaler(manager: &Manager) -> bool {
    let (name, subresource) = (&manager.name, &manager.subresource);
    let is_known = ["kube-controller-manager", "k3s", "vpa-recommender"].contains(&name.as_str());
    (is_known && subresource == "scale") || name.starts_with("keda") || name.contains("scaler")
}

fn is_person(manager: &Manager) -> bool {
    manager.subresource == "scale" || ["kubectl-edit", "kubectl-patch"].contains(&&*manager.name)
}

pub fn count(kind: &Kind, object: &Object) -> Option<i64> {
    (kind.values_at(object, kind.rule.replicas.as_ref()?).first())?.as_i64()
}
