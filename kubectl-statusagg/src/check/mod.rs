//! Whether status is well reported, good news or bad. Pure: no client and no clock.
//!
//! [`audit`] applies the rules of the [`catalog`] to one object, looking its references up in the
//! [`Related`] objects of its cluster. [`compare`] holds a hub's object against its members. Both
//! give an [`AuditResult`].

mod audited;
pub mod catalog;
mod entries;
mod freshness;
mod hub;
mod listeners;
mod policies;
mod result;
mod schema;
mod vocabulary;

pub use catalog::{Level, Rule};
pub use hub::{absent, compare};
pub use policies::{audit_crd, crd_id};
pub use result::{AuditResult, Citation, Finding};

use self::audited::{Audited, Part};
use crate::{
    api::Object,
    rules::{Kind, Shape},
    status::Related,
};

/// Applies every rule that one cluster can answer. Entries under `our_name` are the merge's.
pub fn audit(kind: &Kind, object: &Object, related: &Related, our_name: &str) -> AuditResult {
    let audited = &Audited {
        kind,
        object,
        related,
        parts: Part::all_of(kind.shape(), object, our_name),
    };
    let mut result = AuditResult::default();
    let shape = kind.shape();
    if shape == Shape::Policy {
        policies::targets(audited, &mut result);
    }
    if !freshness::has_status(audited, &mut result) {
        return result;
    }
    freshness::placeholders(audited, &mut result);
    freshness::generations(audited, &mut result);
    schema::well_formed(audited, &mut result);
    if shape == Shape::Plain {
        return result;
    }
    schema::fits(audited, &mut result);
    vocabulary::types(audited, &mut result);
    if shape == Shape::Gateway {
        vocabulary::class(audited, &mut result);
        listeners::attachment(audited, &mut result);
        return result;
    }
    entries::writers(audited, &mut result);
    entries::leftovers(audited, &mut result);
    if shape == Shape::Route {
        entries::orphans(audited, &mut result);
        entries::parents(audited, &mut result);
    } else {
        policies::entries(audited, &mut result);
        policies::precedence(audited, &mut result);
        policies::ancestors(audited, &mut result);
    }
    result
}
