//! Which condition types the Gateway API wants in each place, and in which company.

use super::{
    AuditResult,
    audited::{Audited, Part},
    catalog::{GW_13, GW_14, GW_15, GW_16, GW_23, GW_24, GW_25, GW_26},
};
use crate::{
    api::{Condition, GATEWAY_API, Truth, json},
    rules::{Role, Shape},
    status::Place,
};

/// Types that merge as notices, and have no bad value.
const INFORMATIONAL: [&str; 2] = ["Aggregated", "Merged"];

/// The types that the Gateway API defines for one place: the summary ones, and the others.
fn vocabulary(audited: &Audited<'_>, place: &Place) -> Option<[&'static [&'static str]; 2]> {
    Some(match (audited.kind.shape(), place) {
        (Shape::Route, Place::Entry(_)) => [&["Accepted", "ResolvedRefs"], &["PartiallyInvalid"]],
        (Shape::Policy, Place::Entry(_)) => [&["Accepted"], &["Programmed", "ResolvedRefs"]],
        (Shape::Gateway, Place::Listener(_)) => [
            &["Accepted", "Programmed", "ResolvedRefs"],
            &["Conflicted", "Detached", "OverlappingTLSConfig"],
        ],
        (Shape::Gateway, _) if is_class(audited) => [&["Accepted"], &["SupportedVersion"]],
        (Shape::Gateway, _) => [
            &["Accepted", "Programmed"],
            &[
                "InsecureFrontendValidationMode",
                "ResolvedRefs",
                "Scheduled",
            ],
        ],
        _ => return None,
    })
}

fn is_class(audited: &Audited<'_>) -> bool {
    audited.kind.resource.kind.is(GATEWAY_API, "GatewayClass")
}

/// GW-13 to GW-16, GW-23 and GW-24.
pub fn types(audited: &Audited<'_>, result: &mut AuditResult) {
    for part in audited.parts.iter().filter(|part| !part.is_placeholder()) {
        let Some([summary, others]) = vocabulary(audited, &part.place) else {
            continue;
        };
        for type_ in summary.iter().filter(|it| part.condition(it).is_none()) {
            let message = format!("there is no {type_}{}", part.about());
            result.find(GW_13, part.conditions_path(), message);
        }
        for condition in &part.conditions {
            let type_ = condition.type_.as_str();
            misplaced(audited, part, condition, result);
            // The merge adds it to an Unknown route, for Argo CD's sake.
            let is_exempt = part.is_ours && type_ == "Programmed";
            let is_defined = summary.contains(&type_) || others.contains(&type_);
            if !is_defined && !type_.contains('/') && !is_exempt {
                let message = match type_ {
                    "Ready" => "the type Ready is reserved".to_owned(),
                    _ => {
                        format!("{type_} is not a Gateway API type here, and has no domain prefix")
                    }
                };
                result.find(GW_24, part.path_of(type_) + ".type", message);
            }
        }
    }
}

/// A condition that should not be there, given its value and its neighbours.
fn misplaced(audited: &Audited<'_>, part: &Part<'_>, claim: &Condition, result: &mut AuditResult) {
    let (type_, status) = (claim.type_.as_str(), claim.status);
    let (about, shape) = (part.about(), audited.kind.shape());
    let role = part.place.roles(audited.kind).named(type_);
    let is_negative = role.is_some_and(Role::is_negative) && !INFORMATIONAL.contains(&type_);
    let starts = |words| claim.message.starts_with(words);
    let path = || part.path_of(type_);
    match type_ {
        "PartiallyInvalid" if status != Truth::True => {
            let message = format!("{type_} is {status}{about}");
            result.find(GW_15.and(GW_14), path(), message);
        }
        "PartiallyInvalid" if !part.says("Accepted", Truth::True) => {
            let message = format!("{type_} is True{about}, and Accepted is not");
            result.find(GW_15, path(), message);
        }
        "PartiallyInvalid" if !part.is_ours && !starts("Dropped Rule") && !starts("Fall Back") => {
            let message = format!("the message of {type_}{about} is {:?}", claim.message);
            result.find(GW_16, path() + ".message", message);
        }
        "Programmed" if shape == Shape::Policy && part.says("Accepted", Truth::False) => {
            let message = format!("{type_} is there{about}, and Accepted is False");
            result.find(GW_23, path(), message);
        }
        // The listeners' own documentation still shows it.
        "Conflicted" if shape == Shape::Gateway && status == Truth::False => {}
        _ if is_negative && status != Truth::True => {
            result.find(GW_14, path(), format!("{type_} is {status}{about}"));
        }
        _ => {}
    }
}

/// GW-25 and GW-26.
pub fn class(audited: &Audited<'_>, result: &mut AuditResult) {
    let Some(top) = audited.parts.first().filter(|_| is_class(audited)) else {
        return;
    };
    let features = json::items(&top.json["supportedFeatures"]).iter();
    let names = Vec::from_iter(features.filter_map(|feature| feature["name"].as_str()));
    if let Some([first, second]) = names.windows(2).find(|pair| pair[0] >= pair[1]) {
        let message = format!("{second} follows {first}");
        result.find(GW_25, "status.supportedFeatures", message);
    }
    if top.says("Accepted", Truth::True) && top.condition("SupportedVersion").is_none() {
        let message = "the class is accepted, and has no SupportedVersion";
        result.find(GW_26, top.conditions_path(), message);
    }
}
