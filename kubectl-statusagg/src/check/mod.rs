//! Whether status is well reported, good news or bad. Pure: no client and no clock.
//!
//! [`audit`] applies the rules of the [`catalog`] to one object, looking its references up in the
//! [`Related`] objects of its cluster. [`compare`] holds a hub's object against its members. A
//! [`Report`] gathers the [`AuditResult`]s and renders them.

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
pub use result::{AuditResult, Finding, Unchecked};

use self::subject::Subject;
use crate::{
    api::Object,
    rules::{Kind, Shape},
    status::Related,
};

/// Applies every rule that one cluster can answer. Entries under `our_name` are the merge's.
pub fn audit(kind: &Kind, object: &Object, related: &Related, our_name: &str) -> AuditResult {
    let subject = Subject::new(kind, object, related, our_name);
    let mut result = AuditResult::default();
    if kind.shape() == Shape::Policy {
        policies::targets(&subject, &mut result);
    }
    if freshness::has_status(&subject, &mut result) {
        for rules in rules_of(kind.shape()) {
            rules(&subject, &mut result);
        }
    }
    result
}

type Rules = fn(&Subject<'_>, &mut AuditResult);

fn rules_of(shape: Shape) -> impl Iterator<Item = Rules> {
    const ANY_KIND: &[Rules] = &[
        freshness::placeholders,
        freshness::generations,
        conditions::well_formed,
    ];
    const GATEWAY_API: &[Rules] = &[schema::fits, vocabulary::types];
    let own: &[Rules] = match shape {
        Shape::Plain => &[],
        Shape::Gateway => &[vocabulary::class, listeners::attachment],
        Shape::Route => &[
            entries::writers,
            entries::leftovers,
            entries::orphans,
            entries::parents,
        ],
        Shape::Policy => &[
            entries::writers,
            entries::leftovers,
            policies::entries,
            policies::precedence,
            reach::ancestors,
        ],
    };
    let shared = GATEWAY_API.iter().filter(move |_| shape != Shape::Plain);
    ANY_KIND.iter().chain(shared).chain(own).copied()
}
