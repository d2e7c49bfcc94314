//! Whether status is well reported, good news or bad. Pure: no client and no clock.
//!
//! [`audit`] applies the rules of the [`catalog`] to one object, looking its references up in the
//! [`Related`] objects of its cluster. [`compare`] holds a hub's object against its members. Both
//! give an [`AuditResult`].

pub mod catalog;
mod conditions;
mod entries;
mod freshness;
mod hub;
mod listeners;
mod policies;
mod reach;
mod result;
mod schema;
mod subject;
mod vocabulary;

pub use catalog::{Level, Rule};
pub use hub::{absent, compare};
pub use policies::{audit_crd, crd_id};
pub use result::{AuditResult, Citation, Finding};

use self::subject::{Part, Subject};
use crate::{
    api::Object,
    rules::{Kind, Shape},
    status::Related,
};

/// Applies every rule that one cluster can answer. Entries under `our_name` are the merge's.
pub fn audit(kind: &Kind, object: &Object, related: &Related, our_name: &str) -> AuditResult {
    let subject = &Subject {
        kind,
        object,
        related,
        parts: Part::all_of(kind.shape(), object, our_name),
    };
    let mut result = AuditResult::default();
    let shape = kind.shape();
    if shape == Shape::Policy {
        policies::targets(subject, &mut result);
    }
    if !freshness::has_status(subject, &mut result) {
        return result;
    }
    freshness::placeholders(subject, &mut result);
    freshness::generations(subject, &mut result);
    conditions::well_formed(subject, &mut result);
    if shape == Shape::Plain {
        return result;
    }
    schema::fits(subject, &mut result);
    vocabulary::types(subject, &mut result);
    if shape == Shape::Gateway {
        vocabulary::class(subject, &mut result);
        listeners::attachment(subject, &mut result);
        return result;
    }
    entries::writers(subject, &mut result);
    entries::leftovers(subject, &mut result);
    if shape == Shape::Route {
        entries::orphans(subject, &mut result);
        entries::parents(subject, &mut result);
    } else {
        policies::entries(subject, &mut result);
        policies::precedence(subject, &mut result);
        reach::ancestors(subject, &mut result);
    }
    result
}
