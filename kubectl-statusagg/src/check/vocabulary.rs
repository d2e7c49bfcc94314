//! Which condition types the Gateway API wants in each place, and in which company.

use super::{
    AuditResult,
    catalog::{GW_13, GW_14, GW_15, GW_16, GW_23, GW_24, GW_25, GW_26},
    subject::{Part, Subject},
};
use crate::{
    api::{Condition, GATEWAY_API, Truth, json},
    rules::{Role, Shape},
    status::Place,
};

/// Types that merge as notices, and have no bad value.
const INFORMATIONAL: [&str; 2] = ["Aggregated", "Merged"];

/// The types that the Gateway API defines for one place.
struct Vocabulary {
    summary: &'static [&'static str],
    others: &'static [&'static str],
}

impl Vocabulary {
    fn of(subject: &Subject<'_>, place: &Place) -> Option<Self> {
        let (summary, others): (&[&str], &[&str]) = match (subject.kind.shape(), place) {
            (Shape::Route, Place::Entry(_)) => {
                (&["Accepted", "ResolvedRefs"], &["PartiallyInvalid"])
            }
            (Shape::Policy, Place::Entry(_)) => (&["Accepted"], &["Programmed", "ResolvedRefs"]),
            (Shape::Gateway, Place::Listener(_)) => (
                &["Accepted", "Programmed", "ResolvedRefs"],
                &["Conflicted", "Detached", "OverlappingTLSConfig"],
            ),
            (Shape::Gateway, _) if is_class(subject) => (&["Accepted"], &["SupportedVersion"]),
            (Shape::Gateway, _) => (
                &["Accepted", "Programmed"],
                &[
                    "InsecureFrontendValidationMode",
                    "ResolvedRefs",
                    "Scheduled",
                ],
            ),
            _ => return None,
        };
        Some(Self { summary, others })
    }

    fn has(&self, type_: &str) -> bool {
        self.summary.contains(&type_) || self.others.contains(&type_)
    }
}

fn is_class(subject: &Subject<'_>) -> bool {
    subject.kind.resource.kind.is(GATEWAY_API, "GatewayClass")
}

/// GW-13 to GW-16, GW-23 and GW-24.
pub fn types(subject: &Subject<'_>, result: &mut AuditResult) {
    for part in subject.parts.iter().filter(|part| !part.is_placeholder()) {
        let Some(vocabulary) = Vocabulary::of(subject, &part.place) else {
            continue;
        };
        for type_ in vocabulary
            .summary
            .iter()
            .filter(|type_| part.condition(type_).is_none())
        {
            result.find(
                GW_13,
                part.conditions_path(),
                format!("there is no {type_}{}", part.about()),
            );
        }
        for condition in &part.conditions {
            company(subject, part, condition, result);
            let type_ = condition.type_.as_str();
            // The merge adds it to an Unknown route, for Argo CD's sake.
            let is_exempt = part.is_ours && type_ == "Programmed";
            if !vocabulary.has(type_) && !type_.contains('/') && !is_exempt {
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

/// Whether a condition should be there at all, given its value and its neighbours.
fn company(
    subject: &Subject<'_>,
    part: &Part<'_>,
    condition: &Condition,
    result: &mut AuditResult,
) {
    let Condition {
        type_,
        status,
        message,
        ..
    } = condition;
    let (path, about, shape) = (part.path_of(type_), part.about(), subject.kind.shape());
    let is_negative = part
        .place
        .roles(subject.kind)
        .named(type_)
        .is_some_and(Role::is_negative)
        && !INFORMATIONAL.contains(&type_.as_str());
    match type_.as_str() {
        "PartiallyInvalid" if *status != Truth::True => {
            result.find_both(
                GW_15,
                Some(GW_14),
                path,
                format!("PartiallyInvalid is {status}{about}"),
            );
        }
        "PartiallyInvalid" if !part.says("Accepted", Truth::True) => {
            result.find(
                GW_15,
                path,
                format!("PartiallyInvalid is True{about}, and Accepted is not"),
            );
        }
        "PartiallyInvalid"
            if !part.is_ours
                && !["Dropped Rule", "Fall Back"]
                    .iter()
                    .any(|start| message.starts_with(start)) =>
        {
            result.find(
                GW_16,
                path + ".message",
                format!("the message of PartiallyInvalid{about} is {message:?}"),
            );
        }
        "Programmed" if shape == Shape::Policy && part.says("Accepted", Truth::False) => {
            result.find(
                GW_23,
                path,
                format!("Programmed is there{about}, and Accepted is False"),
            );
        }
        // The listeners' own documentation still shows it.
        "Conflicted" if shape == Shape::Gateway && *status == Truth::False => {}
        _ if is_negative && *status != Truth::True => {
            result.find(GW_14, path, format!("{type_} is {status}{about}"));
        }
        _ => {}
    }
}

/// GW-25 and GW-26.
pub fn class(subject: &Subject<'_>, result: &mut AuditResult) {
    let Some(top) = subject.parts.first().filter(|_| is_class(subject)) else {
        return;
    };
    let features = json::items(&top.json["supportedFeatures"]).iter();
    let names: Vec<&str> = features
        .filter_map(|feature| feature["name"].as_str())
        .collect();
    if let Some([first, second]) = names.windows(2).find(|pair| pair[0] >= pair[1]) {
        result.find(
            GW_25,
            "status.supportedFeatures",
            format!("{second} follows {first}"),
        );
    }
    if top.says("Accepted", Truth::True) && top.condition("SupportedVersion").is_none() {
        result.find(
            GW_26,
            top.conditions_path(),
            "the class is accepted, and has no SupportedVersion",
        );
    }
}
