//! A route's parents and a policy's ancestors: who wrote them, and whether all are there.

use std::collections::BTreeSet;

use super::{
    AuditResult, Related,
    audited::{Audited, is_full},
    catalog::{GW_2, GW_3, GW_4, GW_5, GW_7, PARENT_MISSING, STATUS_MISSING},
    listeners,
};
use crate::{
    api::{Reference, json},
    status::related::{Lookup, has_listeners},
};

/// GW-2 to GW-4.
pub fn writers(audited: &Audited<'_>, result: &mut AuditResult) {
    let mut seen = BTreeSet::new();
    for (reference, entry) in audited.entries() {
        let (writer, path) = (entry.controller(), format!("{}.controllerName", entry.path));
        if !seen.insert((reference, writer)) {
            let message = format!("{writer} has a second entry for {reference}");
            result.find(GW_2, &entry.path, message);
        }
        if writer.is_empty() {
            let message = format!("the entry for {reference} names no controller");
            result.find(GW_3, path, message);
        } else if !entry.is_ours
            && !entry.is_placeholder()
            && has_listeners(&reference.kind)
            && audited.obsolete(entry).is_none()
        {
            // With the Gateway or its class gone, nothing says whose entry it was.
            let owner = result.known(GW_4, controller_of(audited.related, reference));
            if let Some(owner) = owner.flatten().filter(|owner| *owner != writer) {
                let message =
                    format!("{writer} reports on {reference}, whose class belongs to {owner}");
                result.find(GW_4, path, message);
            }
        }
    }
}

fn controller_of<'a>(related: &'a Related, parent: &Reference) -> Lookup<&'a str> {
    let gateway = related.gateway_of(parent)?;
    gateway.map_or(Ok(None), |gateway| related.controller_of(gateway))
}

/// GW-7.
pub fn leftovers(audited: &Audited<'_>, result: &mut AuditResult) {
    for (_, entry) in audited.entries() {
        if let Some(why) = audited.obsolete(entry) {
            result.find(GW_7, &entry.path, why);
        }
    }
}

/// `parent-missing`.
pub fn orphans(audited: &Audited<'_>, result: &mut AuditResult) {
    for (parent, entry) in audited.entries() {
        if !entry.is_accepted() || audited.obsolete(entry).is_some() {
            continue;
        }
        let lookup = audited.related.get(&parent.kind, &parent.key);
        if has_listeners(&parent.kind) && matches!(result.known(PARENT_MISSING, lookup), Some(None))
        {
            let message = format!("the route is Accepted by {parent}, which does not exist");
            result.find(PARENT_MISSING, &entry.path, message);
        }
    }
}

/// `status-missing` and GW-5, for each parentRef.
pub fn parents(audited: &Audited<'_>, result: &mut AuditResult) {
    if is_full(audited.kind, audited.object) {
        return;
    }
    let cited = STATUS_MISSING.and(GW_5);
    for parent in BTreeSet::from_iter(Reference::parents_of(audited.object)) {
        let has_entry = audited.entries().any(|(reference, _)| *reference == parent);
        if !has_entry && result.known(cited, resolves(audited, &parent)) == Some(true) {
            let message = format!("{parent} exists, and has no entry");
            result.find(cited, "status.parents", message);
        }
    }
}

/// Whether some controller owes the route an entry for this parent.
fn resolves(audited: &Audited<'_>, parent: &Reference) -> Result<bool, String> {
    let related = audited.related;
    if !has_listeners(&parent.kind) {
        return Err(format!(
            "nothing says whether a controller serves a {} as a parent",
            parent.kind.kind
        ));
    }
    let Some(gateway) = related.gateway_of(parent)? else {
        return Ok(false);
    };
    // A controller does not watch the kinds of route that it does not support.
    let holder = related.get(&parent.kind, &parent.key)?.unwrap_or(gateway);
    let reported = json::items(&holder.status()["listeners"]);
    let may_support = |listener: &serde_json::Value| {
        let kinds = listeners::kinds(&listener["supportedKinds"]);
        kinds.is_empty() || kinds.contains(&audited.kind.resource.kind)
    };
    let is_supported = reported.is_empty() || reported.iter().any(may_support);
    Ok(is_supported && related.controller_of(gateway) != Ok(None))
}
