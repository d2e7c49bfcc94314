//! GW-19: a policy's ancestors, against the Gateways that its targets lead to.

use std::collections::BTreeSet;

use super::{
    AuditResult, Related,
    catalog::GW_19,
    subject::{Part, Subject, parents_of},
};
use crate::{
    api::{GATEWAY_API, Object, Reference, Truth, json},
    rules::Shape,
    status::CONTROLLER_NAME,
    status::related::{has_listeners, is_route},
};

/// One way from a target up to a Gateway.
struct Way<'a> {
    gateway: &'a Object,
    /// Controllers differ on which of these they name as the ancestor.
    steps: Vec<Reference>,
    /// The policy certainly takes effect this way, so an entry is owed.
    is_certain: bool,
}

/// The ways that could be followed, and why there may be more.
#[derive(Default)]
struct Reach<'a> {
    ways: Vec<Way<'a>>,
    /// Something on the way could not be read.
    unread: Option<String>,
    /// A backend may be used by more than routes, such as by another policy.
    has_backend: bool,
}

pub fn ancestors(subject: &Subject<'_>, result: &mut AuditResult) {
    let is_ours_or_old = |entry: &Part<'_>| !subject.is_first_hand(entry);
    if subject.entries().next().is_some()
        && subject.entries().all(|(_, entry)| is_ours_or_old(entry))
    {
        return;
    }
    let reach = Reach::of(subject.object, subject.related);
    if !subject.is_full() {
        missing(subject, &reach, result);
    }
    if let Some(why) = reach.unread {
        return result.cannot_check(GW_19, why);
    }
    for (ancestor, entry) in subject.entries() {
        // A rejection may well be about a target that leads nowhere.
        let claims_effect = subject.is_first_hand(entry) && entry.says("Accepted", Truth::True);
        if !claims_effect
            || !has_listeners(&ancestor.kind)
            || reach.ways.iter().any(|way| way.passes(ancestor))
        {
            continue;
        }
        if reach.has_backend {
            result.cannot_check(
                GW_19,
                "no route explains an ancestor, and a backend's other users are not read",
            );
        } else {
            result.find(
                GW_19,
                &entry.path,
                format!("no target of the policy leads to {ancestor}"),
            );
        }
    }
}

fn missing(subject: &Subject<'_>, reach: &Reach<'_>, result: &mut AuditResult) {
    let writers: BTreeSet<&str> = subject
        .entries()
        .map(|(_, entry)| entry.controller())
        .collect();
    let mut unreported = BTreeSet::new();
    for way in reach.ways.iter().filter(|way| way.is_certain) {
        if subject.entries().any(|(ancestor, _)| way.passes(ancestor)) {
            continue;
        }
        match subject.related.controller_of(way.gateway) {
            // Another implementation's Gateway need not know this kind of policy.
            Ok(Some(owner)) if writers.is_empty() || writers.contains(owner) => {
                unreported.insert(way.gateway.key());
            }
            Ok(_) => {}
            Err(why) => result.cannot_check(GW_19, why),
        }
    }
    for gateway in unreported {
        result.find(
            GW_19,
            "status.ancestors",
            format!("the policy reaches Gateway {gateway}, which has no entry"),
        );
    }
}

impl Way<'_> {
    fn passes(&self, ancestor: &Reference) -> bool {
        self.steps.iter().any(|step| step.same_object(ancestor))
    }
}

fn reference_to(object: &Object) -> Reference {
    Reference::to(object.group_kind(), object.key())
}

impl<'a> Reach<'a> {
    fn of(policy: &Object, related: &'a Related) -> Self {
        let mut reach = Self::default();
        if !json::items(&policy.spec()["targetSelectors"]).is_empty() {
            reach.unread = Some("targetSelectors are not followed".to_owned());
        }
        for target in Reference::targets_of(policy) {
            reach.follow(&target, related);
        }
        reach
    }

    fn follow(&mut self, target: &Reference, related: &'a Related) {
        if has_listeners(&target.kind) {
            self.ascend(Vec::new(), target, true, related);
        } else if is_route(&target.kind) {
            match related.get(&target.kind, &target.key) {
                Ok(Some(route)) => self.through_route(target, route, true, related),
                Ok(None) => {}
                Err(why) => self.unread = Some(why),
            }
        } else {
            self.has_backend = true;
            let users = related.referrers(&target.kind, &target.key);
            for route in users.filter(|user| is_route(&user.group_kind())) {
                // The route may use another port, and only HTTPRoutes have to honour the policy.
                let is_certain =
                    target.section.is_none() && route.group_kind().is(GATEWAY_API, "HTTPRoute");
                self.through_route(target, route, is_certain, related);
            }
            if !related.is_dump() {
                self.unread = self
                    .unread
                    .take()
                    .or(related.unseen_routes(Some(&target.key.namespace)));
            }
        }
    }

    fn through_route(
        &mut self,
        target: &Reference,
        route: &Object,
        is_certain: bool,
        related: &'a Related,
    ) {
        let entries = Part::all_of(Shape::Route, route, CONTROLLER_NAME);
        let parents = parents_of(route, &entries);
        for parent in parents.iter().filter(|parent| has_listeners(&parent.kind)) {
            let is_attached = entries.iter().any(|entry| {
                entry.reference() == Some(parent) && entry.says("Accepted", Truth::True)
            });
            self.ascend(
                vec![target.clone(), reference_to(route)],
                parent,
                is_certain && is_attached,
                related,
            );
        }
    }

    fn ascend(
        &mut self,
        mut steps: Vec<Reference>,
        parent: &Reference,
        is_certain: bool,
        related: &'a Related,
    ) {
        match related.gateway_of(parent) {
            Ok(Some(gateway)) => {
                steps.extend([parent.clone(), reference_to(gateway)]);
                self.ways.push(Way {
                    gateway,
                    steps,
                    is_certain,
                });
            }
            Ok(None) => {}
            Err(why) => self.unread = Some(why),
        }
    }
}
