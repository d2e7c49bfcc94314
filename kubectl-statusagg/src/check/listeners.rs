//! A Gateway's or ListenerSet's listeners, against its spec and the routes that name it.

use serde_json::Value;

use super::{
    AuditResult,
    audited::{Audited, Part, parents_of},
    catalog::{GW_13, GW_27, GW_28},
};
use crate::{
    api::{GATEWAY_API, GroupKind, Object, Reference, Truth, json},
    rules::Shape,
    status::{
        CONTROLLER_NAME, Place,
        related::{self, has_listeners, is_route},
    },
};

/// GW-13, GW-27 and GW-28, for each listener in the spec.
pub fn attachment(audited: &Audited<'_>, result: &mut AuditResult) {
    let is_accepted = audited.parts[0].is_accepted();
    for spec in json::items(&audited.object.spec()["listeners"]) {
        let name = json::text(&spec["name"]);
        let place = Place::Listener(name.to_owned());
        let Some(listener) = audited.parts.iter().find(|part| part.place == place) else {
            if is_accepted {
                let message = format!("listener {name} has no status");
                result.find(GW_13, "status.listeners", message);
            }
            continue;
        };
        if listener.is_first_hand() && has_listeners(&audited.kind.resource.kind) {
            supported_kinds(spec, listener, result);
            attached_routes(audited, spec, listener, result);
        }
    }
}

/// A list of RouteGroupKinds.
pub fn kinds(list: &Value) -> Vec<GroupKind> {
    let named = json::items(list).iter().filter(|it| it["kind"].is_string());
    named.map(related::kind_in).collect()
}

fn supported_kinds(spec: &Value, listener: &Part<'_>, result: &mut AuditResult) {
    let (protocol, about) = (json::text(&spec["protocol"]), listener.about());
    let supported = kinds(&listener.json["supportedKinds"]);
    for GroupKind { kind, .. } in supported.iter().filter(|kind| !can_carry(protocol, kind)) {
        let message = format!("{kind} is listed{about}, whose protocol is {protocol}");
        result.find(GW_28, format!("{}.supportedKinds", listener.path), message);
    }
    let asked = kinds(&spec["allowedRoutes"]["kinds"]);
    if let Some(GroupKind { kind, .. }) = asked.iter().find(|kind| !supported.contains(kind))
        && listener.says("ResolvedRefs", Truth::True)
        && !listener.says("Accepted", Truth::False)
    {
        let message =
            format!("{kind} is asked for and not supported{about}, and ResolvedRefs is True");
        result.find(GW_28, listener.path_of("ResolvedRefs"), message);
    }
}

/// Other groups' kinds and other protocols are the implementation's own business.
fn can_carry(protocol: &str, kind: &GroupKind) -> bool {
    let carried: &[&str] = match protocol {
        _ if kind.group != GATEWAY_API => return true,
        "HTTP" | "HTTPS" => &["HTTPRoute", "GRPCRoute"],
        "TLS" | "TCP" => &["TLSRoute", "TCPRoute"],
        "UDP" => &["UDPRoute"],
        _ => return true,
    };
    carried.contains(&kind.kind.as_str())
}

/// How a route stands to one listener, least attached first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Attachment {
    Rejected,
    /// Not reported yet, or accepted by some listener that it does not name.
    Possible,
    Certain,
}

fn attached_routes(
    audited: &Audited<'_>,
    spec: &Value,
    listener: &Part<'_>,
    result: &mut AuditResult,
) {
    let Some(reported) = listener.json["attachedRoutes"].as_u64() else {
        return;
    };
    let (gateway, related) = (audited.object, audited.related);
    let routes = related.referrers(&gateway.group_kind(), &gateway.key());
    let attachments: Vec<Attachment> = routes
        .filter(|route| is_route(&route.group_kind()))
        .filter_map(|route| attachment_of(route, gateway, spec))
        .collect();
    let at_least = |least| attachments.iter().filter(|a| **a >= least).count() as u64;
    let certain = at_least(Attachment::Certain);
    let possible = at_least(Attachment::Possible);
    let from = json::text(&spec["allowedRoutes"]["namespaces"]["from"]);
    let is_local = matches!(from, "" | "Same");
    let supported = kinds(&listener.json["supportedKinds"]);
    let unseen = match supported.iter().find(|kind| !is_route(kind)) {
        Some(kind) => Some(format!("routes of kind {} are not read", kind.kind)),
        None => related.unseen_routes(is_local.then_some(gateway.namespace())),
    };
    // A dump is believed when the routes in it add up to the count, rightly or wrongly.
    let adds_up =
        related.is_dump() && !attachments.is_empty() && reported <= at_least(Attachment::Rejected);
    let bound = match unseen {
        _ if reported < certain => certain,
        Some(why) if !adds_up => return result.cannot_check(GW_27, why),
        _ if reported > possible => possible,
        _ => return,
    };
    let nearly = match certain == possible {
        true => "",
        false if reported < certain => "at least ",
        false => "at most ",
    };
    let message = format!(
        "attachedRoutes is {reported}{}, and the number of Accepted routes is {nearly}{bound}",
        listener.about()
    );
    result.find(GW_27, format!("{}.attachedRoutes", listener.path), message);
}

/// `None` if the route does not ask for this listener.
fn attachment_of(route: &Object, gateway: &Object, listener: &Value) -> Option<Attachment> {
    let is_only_listener = json::items(&gateway.spec()["listeners"]).len() == 1;
    let asks = |parent: &Reference| {
        parent.kind == gateway.group_kind()
            && parent.key == gateway.key()
            && (parent.section.as_ref()).is_none_or(|name| listener["name"] == *name)
            && parent.port.is_none_or(|port| listener["port"] == port)
    };
    let entries = Part::all_of(Shape::Route, route, CONTROLLER_NAME);
    let of_parent = |parent: &Reference| {
        let mut first_hand = entries.iter().filter(|it| it.is_first_hand());
        let entry = first_hand.find(|it| it.reference() == Some(parent));
        let is_named = parent.section.is_some() || is_only_listener;
        match entry.and_then(|it| Some(it.condition("Accepted")?.status)) {
            Some(Truth::True) if is_named => Attachment::Certain,
            Some(Truth::False) => Attachment::Rejected,
            _ => Attachment::Possible,
        }
    };
    let parents = parents_of(route, &entries);
    parents.iter().filter(|it| asks(it)).map(of_parent).max()
}
