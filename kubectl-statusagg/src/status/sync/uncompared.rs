//! What the comparison of specs left out, so that a pass is not taken for more than it is.

use std::collections::BTreeSet;

use super::comparison::Comparison;
use crate::{
    rules::Rules,
    status::{Observed, sync},
};

/// One way in which a copy may have another spec than the wanted one, and still be Current.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum Uncompared {
    #[error("--sync ignore is set")]
    SyncIgnored,
    #[error("there is no hub and no -f, so each copy is judged on its own spec")]
    NoOriginal,
    #[error("copies that are matched by owner or label are not compared")]
    Claimed,
    #[error("Karmada's copies are compared only by the generation that it stamped on them")]
    Stamped,
    #[error("a rule ignores some fields")]
    IgnoredFields,
    #[error("a field that only the copy has may pass for a default")]
    ExtraFields,
    #[error("a Secret only has to be there")]
    Secret,
}

pub fn uncompared(observed: &Observed<'_>, rules: &Rules) -> BTreeSet<Uncompared> {
    let object = observed.object;
    if !observed.settings.compare_specs {
        return [Uncompared::SyncIgnored].into();
    }
    if object.has_own_specs {
        return [Uncompared::NoOriginal].into();
    }
    if object.kind.resource.kind.is_secret() {
        return [Uncompared::Secret].into();
    }
    let mut found = BTreeSet::new();
    for held in &object.members {
        let (kind, original) = object.original_for(&held.member);
        found.extend(held.copies.iter().filter_map(|copy| {
            if held.claimed {
                Some(Uncompared::Claimed)
            } else if sync::stamp(copy).and(original.generation()).is_some() {
                Some(Uncompared::Stamped)
            } else {
                Comparison::of(kind)
                    .allows_extra
                    .then_some(Uncompared::ExtraFields)
            }
        }));
    }
    let is_ignored = rules.ignores_fields(&object.kind.resource.kind);
    found.extend(is_ignored.then_some(Uncompared::IgnoredFields));
    found
}
