//! A policy's targets, the Gateways that they lead to, its rivals, and its CRD.

use std::collections::BTreeSet;

use super::{
    AuditResult, Related,
    audited::{Audited, Part, is_full, parents_of},
    catalog::{GW_19, GW_20, GW_21, GW_22, GW_31},
};
use crate::{
    api::{GATEWAY_API, GroupKind, Key, Object, Reference, Timestamp, Truth, json},
    rules::{Kind, Shape},
    status::{
        CONTROLLER_NAME,
        related::{has_listeners, is_route},
    },
};

const ENVOY_GATEWAY: &str = "gateway.envoyproxy.io";
const POLICY_LABEL: &str = "gateway.networking.k8s.io/policy";
const MOST_BACKEND_TLS_TARGETS: usize = 16;

/// GW-21, as far as it is about the spec.
pub fn targets(audited: &Audited<'_>, result: &mut AuditResult) {
    let (kind, spec) = (&audited.kind.resource.kind, audited.object.spec());
    let listed = json::items(&spec["targetRefs"]).iter().enumerate();
    let mut targets = Vec::from_iter(listed.map(|(at, it)| (format!("spec.targetRefs[{at}]"), it)));
    targets.extend(json::present(&spec["targetRef"]).map(|it| ("spec.targetRef".to_owned(), it)));
    if targets.is_empty() && !has_selectors(audited.object) {
        result.find(GW_21, "spec.targetRefs", "the policy has no target");
    }
    let (count, most) = (targets.len(), MOST_BACKEND_TLS_TARGETS);
    if kind.is(GATEWAY_API, "BackendTLSPolicy") && count > most {
        let message = format!("there are {count} targets, and at most {most} are allowed");
        result.find(GW_21, "spec.targetRefs", message);
    }
    let has_local_targets = [GATEWAY_API, ENVOY_GATEWAY].contains(&kind.group.as_str());
    for (path, target) in targets {
        for field in ["group", "kind", "name"] {
            // The core group is the empty one.
            let text = target[field].as_str();
            if text.is_none_or(|text| text.is_empty() && field != "group") {
                let message = format!("the target has no {field}");
                result.find(GW_21, format!("{path}.{field}"), message);
            }
        }
        if has_local_targets && !target["namespace"].is_null() {
            let kind = &kind.kind;
            let message =
                format!("a target of a {kind} is in the policy's namespace, and cannot name one");
            result.find(GW_21, format!("{path}.namespace"), message);
        }
    }
}

/// GW-20, and GW-21 for a section that does not exist.
pub fn entries(audited: &Audited<'_>, result: &mut AuditResult) {
    for (ancestor, entry) in audited.entries() {
        // With no Gateway to name, the merge shows a lost member under the policy's target.
        let is_stand_in = entry.is_ours && entry.says("Accepted", Truth::Unknown);
        let is_class = ancestor.kind.is(GATEWAY_API, "GatewayClass");
        if !has_listeners(&ancestor.kind) && !is_class && !is_stand_in {
            let message = format!("the ancestor is {ancestor}");
            result.find(GW_20, format!("{}.ancestorRef", entry.path), message);
        }
    }
    if let Some(entry) = audited.parts.iter().find(|part| part.is_accepted())
        && let Some(target) = only_target(audited.object)
        && result.known(GW_21, lacks_section(audited.related, &target)) == Some(true)
    {
        let message = format!("Accepted is True, and {target} does not exist");
        result.find(GW_21, entry.path_of("Accepted"), message);
    }
}

/// An entry does not say which target it is about, unless there is only one.
fn only_target(policy: &Object) -> Option<Reference> {
    let [target] = Reference::targets_of(policy).try_into().ok()?;
    (!has_selectors(policy)).then_some(target)
}

fn has_selectors(policy: &Object) -> bool {
    !json::items(&policy.spec()["targetSelectors"]).is_empty()
}

fn lacks_section(related: &Related, target: &Reference) -> Result<bool, String> {
    let Some(section) = &target.section else {
        return Ok(false);
    };
    let list = match &target.kind {
        kind if has_listeners(kind) => "listeners",
        kind if is_route(kind) => "rules",
        kind => return Err(format!("the sections of a {} are not read", kind.kind)),
    };
    let is_named = |item: &serde_json::Value| item["name"] == *section;
    let lacks = |it: &Object| !json::items(&it.spec()[list]).iter().any(is_named);
    Ok(related.get(&target.kind, &target.key)?.is_some_and(lacks))
}

/// GW-22.
pub fn precedence(audited: &Audited<'_>, result: &mut AuditResult) {
    let (policy, related, kind) = (audited.object, audited.related, &audited.kind.resource.kind);
    let Some(target) = only_target(policy) else {
        return;
    };
    let rivals: Vec<&Object> = related
        .referrers(&target.kind, &target.key)
        .filter(|other| other.group_kind() == *kind && other.key() != policy.key())
        .filter(|other| Reference::targets_of(other).contains(&target))
        .collect();

    for (ancestor, entry) in audited.entries() {
        let accepted = entry.condition("Accepted");
        let has_lost =
            accepted.is_some_and(|c| c.status == Truth::False && c.reason == "Conflicted");
        let has_won = entry.says("Accepted", Truth::True) && is_exclusive(kind);
        if !entry.is_first_hand() || !(has_lost || has_won) {
            continue;
        }
        let winners = rivals.iter().filter(|rival| is_accepted(rival, ancestor));
        let Some(winner) = winners.min_by_key(|rival| seniority(rival)) else {
            match related.blind_spot(kind, Some(policy.namespace())) {
                Some(why) if !related.is_dump() => result.cannot_check(GW_22, why),
                Some(_) if has_lost => {
                    result.cannot_check(GW_22, "the policy that it lost to is not in the files")
                }
                _ => {}
            }
            continue;
        };
        let (Some(theirs), Some(ours)) = (seniority(winner), seniority(policy)) else {
            return result.cannot_check(GW_22, "a policy has no metadata.creationTimestamp");
        };
        let name = winner.key();
        let message = match (has_lost, theirs < ours) {
            (true, false) => format!("it loses {target} to {name}, over which it has precedence"),
            (false, true) => {
                format!("it is accepted for {target}, and so is {name}, which has precedence")
            }
            _ => continue,
        };
        result.find(GW_22, entry.path_of("Accepted"), message);
    }
}

/// Kinds of which one target takes only one policy. Others may merge theirs.
fn is_exclusive(kind: &GroupKind) -> bool {
    kind.is(GATEWAY_API, "BackendTLSPolicy")
        || (kind.group == ENVOY_GATEWAY && kind.kind != "EnvoyPatchPolicy")
}

fn is_accepted(policy: &Object, ancestor: &Reference) -> bool {
    let entries = Part::all_of(Shape::Policy, policy, CONTROLLER_NAME);
    let mut accepted = entries.iter().filter(|it| it.is_accepted());
    accepted.any(|it| it.reference() == Some(ancestor))
}

/// The lesser prevails.
fn seniority(policy: &Object) -> Option<(Timestamp, String)> {
    let created = json::time(&policy.metadata()["creationTimestamp"])?;
    Some((created, policy.key().to_string()))
}

/// The kind and key of a kind's CRD.
pub fn crd_id(kind: &Kind) -> (GroupKind, Key) {
    let crds = GroupKind::new("apiextensions.k8s.io", "CustomResourceDefinition");
    (crds, Key::new("", &kind.resource.qualified_plural()))
}

/// GW-31, once for a kind of policy.
pub fn audit_crd(kind: &Kind, related: &Related) -> AuditResult {
    let mut result = AuditResult::default();
    let (crds, key) = crd_id(kind);
    // A kind that an aggregated API serves has no CRD.
    if let Some(Some(crd)) = result.known(GW_31, related.get(&crds, &key)) {
        let label = json::text(&crd.labels()[POLICY_LABEL]);
        let message = match label.to_ascii_lowercase().as_str() {
            "direct" | "inherited" => return result,
            "" => format!("there is no label {POLICY_LABEL}"),
            _ => format!("the label {POLICY_LABEL} is {label:?}"),
        };
        result.find(GW_31, "metadata.labels", message);
    }
    result
}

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

/// GW-19: the ancestors, against the Gateways that the targets lead to.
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
