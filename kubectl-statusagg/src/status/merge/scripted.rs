//! The hub's status as a Karmada script makes it, in place of the merge.

use serde_json::{Value, json};

use crate::{
    api::{Object, Timestamp, json},
    rules::script::{Error, Health, Script, StatusItem},
    status::{Assessment, Member, Verdict, fit},
};

/// The script's status, or `None` if the hub has it already.
pub fn status(
    script: &Script,
    assessment: &Assessment,
    hub: &Object,
    now: Timestamp,
) -> Result<Option<Value>, Error> {
    let items: Vec<StatusItem> = (assessment.voters())
        .map(|member| item(script, member, now))
        .collect::<Result<_, _>>()?;
    let old = hub.status();
    Ok(match script.aggregate(&hub.to_json(), &items, now)? {
        Some(new) => {
            let stored = fit::as_stored(assessment.kind.status_schema(), &new);
            (!json::same(&stored, old, false)).then_some(new)
        }
        // Empty lists do not survive Lua, so `parents: []` comes back as no status at all.
        None => (!json::is_zero(old)).then(|| json!({})),
    })
}

/// What Karmada would have in the binding for this member. Of several copies, the worst counts.
fn item(script: &Script, member: &Member, now: Timestamp) -> Result<StatusItem, Error> {
    let cluster_name = member.name.to_string();
    let Some(status) = member.copies.first() else {
        return Ok(StatusItem {
            cluster_name,
            applied_message: member.judgement.message.clone(),
            health: Some(Health::Unknown),
            ..StatusItem::default()
        });
    };
    Ok(StatusItem {
        cluster_name,
        status: script.reflect(&status.copy.to_json(), now)?,
        applied: true,
        applied_message: String::new(),
        health: Some(match &status.health.finding {
            Some(finding) if finding.failure.is_some() => Health::Unknown,
            Some(finding) if finding.verdict != Verdict::Healthy => Health::Unhealthy,
            _ => Health::Healthy,
        }),
    })
}
