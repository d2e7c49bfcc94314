//! GW-19: a policy's ancestors, against the Gateways that its targets lead to.

use std::collections::BTreeSet;

use super::{
    AuditResult, Related,
    audited::{Audited, Part, is_full, parents_of},
    catalog::GW_19,
    policies::has_selectors,
};
use crate::{
    api::{GATEWAY_API, Object, Reference, Truth},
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
struct Reach<'a> {
    related: &'a Related,
    ways: Vec<Way<'a>>,
    /// Something on the way could not be read.
    unread: Option<String>,
    /// A backend may be used by more than routes, such as by another policy.
    has_backend: bool,
}

pub fn ancestors(audited: &Audited<'_>, result: &mut AuditResult) {
    let entries = || audited.entries().map(|(_, entry)| entry);
    if entries().count() > 0 && !entries().any(|it| it.is_first_hand()) {
        return;
    }
    let reach = Reach::of(audited.object, audited.related);
    if !is_full(audited.kind, audited.object) {
        missing(audited, &reach, result);
    }
    if let Some(why) = reach.unread {
        return result.cannot_check(GW_19, why);
    }
    for (ancestor, entry) in audited.entries() {
        // A rejection may well be about a target that leads nowhere.
        let is_reached = reach.ways.iter().any(|way| way.passes(ancestor));
        if is_reached || !entry.is_accepted() || !has_listeners(&ancestor.kind) {
            continue;
        }
        if reach.has_backend {
            let why = "no route explains an ancestor, and a backend's other users are not read";
            result.cannot_check(GW_19, why);
        } else {
            let message = format!("no target of the policy leads to {ancestor}");
            result.find(GW_19, &entry.path, message);
        }
    }
}

fn missing(audited: &Audited<'_>, reach: &Reach<'_>, result: &mut AuditResult) {
    let writers = BTreeSet::from_iter(audited.entries().map(|(_, it)| it.controller()));
    let mut unreported = BTreeSet::new();
    for way in reach.ways.iter().filter(|way| way.is_certain) {
        if audited.entries().any(|(ancestor, _)| way.passes(ancestor)) {
            continue;
        }
        let owner = result.known(GW_19, audited.related.controller_of(way.gateway));
        // Another implementation's Gateway need not know this kind of policy.
        let is_a_writer = |owner| writers.is_empty() || writers.contains(owner);
        if owner.flatten().is_some_and(is_a_writer) {
            unreported.insert(way.gateway.key());
        }
    }
    for gateway in unreported {
        let message = format!("the policy reaches Gateway {gateway}, which has no entry");
        result.find(GW_19, "status.ancestors", message);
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
        let mut reach = Self {
            related,
            ways: Vec::new(),
            unread: has_selectors(policy).then(|| "targetSelectors are not followed".to_owned()),
            has_backend: false,
        };
        for target in Reference::targets_of(policy) {
            reach.follow(&target);
        }
        reach
    }

    fn follow(&mut self, target: &Reference) {
        let related = self.related;
        if has_listeners(&target.kind) {
            self.ascend(Vec::new(), target, true);
        } else if is_route(&target.kind) {
            match related.get(&target.kind, &target.key) {
                Ok(Some(route)) => self.through_route(target, route, true),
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
                self.through_route(target, route, is_certain);
            }
            if !related.is_dump() && self.unread.is_none() {
                self.unread = related.unseen_routes(Some(&target.key.namespace));
            }
        }
    }

    fn through_route(&mut self, target: &Reference, route: &Object, is_certain: bool) {
        let entries = Part::all_of(Shape::Route, route, CONTROLLER_NAME);
        let parents = parents_of(route, &entries);
        for parent in parents.iter().filter(|parent| has_listeners(&parent.kind)) {
            let is_attached = entries.iter().any(|entry| {
                entry.reference() == Some(parent) && entry.says("Accepted", Truth::True)
            });
            let steps = vec![target.clone(), reference_to(route)];
            self.ascend(steps, parent, is_certain && is_attached);
        }
    }

    fn ascend(&mut self, mut steps: Vec<Reference>, parent: &Reference, is_certain: bool) {
        match self.related.gateway_of(parent) {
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
