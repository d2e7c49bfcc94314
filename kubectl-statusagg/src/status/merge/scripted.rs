//! The hub's status as a Karmada script makes it, in place of the merge.

use serde_json::{Value, json};

use crate::{
    api::{Timestamp, json},
    rules::script::{Error, Health, Script, StatusItem},
    status::{CopyStatus, Member, Observed, Verdict, fit},
};

/// The script's status, or `None` if the hub has it already.
pub fn status(
    script: &Script,
    observed: &Observed<'_>,
    now: Timestamp,
) -> Result<Option<Value>, Error> {
    let voters = observed.members.iter().filter(|member| !member.excused);
    let items: Vec<StatusItem> = voters
        .map(|member| item(script, member, now))
        .collect::<Result<_, _>>()?;
    let old = observed.hub().status();
    Ok(
        match script.aggregate(&observed.hub().to_json(), &items, now)? {
            Some(new) => {
                let stored = fit::as_stored(observed.kind().status_schema(), &new);
                (!json::same(&stored, old, false)).then_some(new)
            }
            // Empty lists do not survive Lua, so `parents: []` comes back as no status at all.
            None => (!json::is_zero(old)).then(|| json!({})),
        },
    )
}

/// What Karmada would have in the binding for this member. Of several copies, the worst counts.
fn item(script: &Script, member: &Member<'_>, now: Timestamp) -> Result<StatusItem, Error> {
    let cluster_name = member.name.to_owned();
    let verdict = |status: &&CopyStatus<'_>| status.finding.as_ref().map(|finding| finding.verdict);
    let Some(status) = member.statuses.iter().max_by_key(verdict) else {
        return Ok(StatusItem {
            cluster_name,
            applied_message: member
                .not_current
                .iter()
                .map(|not_current| not_current.why.as_str())
                .collect(),
            health: Some(Health::Unknown),
            ..StatusItem::default()
        });
    };
    Ok(StatusItem {
        cluster_name,
        status: script.reflect(&status.copy.to_json(), now)?,
        applied: true,
        applied_message: String::new(),
        health: Some(match &status.finding {
            Some(finding) if finding.failure.is_some() => Health::Unknown,
            Some(finding) if finding.verdict != Verdict::Healthy => Health::Unhealthy,
            _ => Health::Healthy,
        }),
    })
}
