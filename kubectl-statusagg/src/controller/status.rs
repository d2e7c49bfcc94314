//! Writing one hub object's status, with retries after a conflict and fallbacks after a refusal.

use std::time::Duration;

use serde_json::Value;

use crate::{
    api::{Object, Resource},
    client::{self, Cluster, WriteMode},
    rules::script,
    status::{Conflict, Fallback, Merged, Skip, reset::Leftover},
};

/// Enough to keep an API server busy, and well under its default limit for one flow.
pub const WRITES_IN_FLIGHT: usize = 16;

/// With a pause that grows by [`PAUSE`] each time, a busy object gets about half a second.
const ATTEMPTS: u32 = 10;
const PAUSE: Duration = Duration::from_millis(10);

/// Where writes go. With none, the result is only computed.
pub type Destination<'a> = Option<(&'a Cluster, WriteMode)>;

/// What became of one object.
#[derive(Debug)]
pub struct Outcome {
    pub before: Object,
    pub after: Object,
    pub change: Change,
    /// Each of these leaves the hub's status short of what it should be.
    pub problems: Vec<Problem>,
}

#[derive(Clone, Debug, PartialEq, Eq, derive_more::Display)]
pub enum Change {
    #[display("updated")]
    Updated,
    #[display("unchanged")]
    Unchanged,
    #[display("skipped: {_0}")]
    Skipped(String),
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum Problem {
    #[error("{0}, and was left as it is{hint}", hint = takeover_hint(.0))]
    Conflict(Conflict),
    #[error("{0} has no status subresource; add `subresources: {{status: {{}}}}` to its CRD")]
    NoSubresource(String),
    #[error("{0}")]
    Refused(client::Error),
    #[error("only its conditions were written: {0}")]
    Partial(client::Error),
    #[error("it was written, and its unchanged fields were not taken over: {0}")]
    Unclaimed(client::Error),
    #[error("{0}")]
    Script(script::Error),
    #[error("{0}")]
    Left(Leftover),
}

fn takeover_hint(conflict: &Conflict) -> &'static str {
    match conflict {
        Conflict::Held { .. } => "; --force-conflicts takes it over",
        Conflict::NoRoom(_) => "",
    }
}

impl Outcome {
    fn new(before: &Object, after: Object, change: Change, problems: Vec<Problem>) -> Self {
        Self {
            before: before.clone(),
            after,
            change,
            problems,
        }
    }

    fn skipped(object: Object, why: impl ToString, problem: Option<Problem>) -> Self {
        let change = Change::Skipped(why.to_string());
        Self::new(&object.clone(), object, change, Vec::from_iter(problem))
    }
}

/// Writes what `plan` makes of the object. On a conflict it reads, plans and tries again.
pub async fn update_status(
    destination: Destination<'_>,
    resource: &Resource,
    mut object: Object,
    mut plan: impl AsyncFnMut(&Object) -> Result<Merged, Skip>,
) -> Outcome {
    let mut attempt = 0;
    loop {
        let merged = match plan(&object).await {
            Ok(merged) => merged,
            Err(skip) => return Outcome::skipped(object, skip, None),
        };
        if let Some(error) = merged.script_failure {
            return Outcome::skipped(object, "its script failed", Some(Problem::Script(error)));
        }
        if !resource.has_status_subresource {
            let problem = Problem::NoSubresource(resource.kind.kind.clone());
            return Outcome::skipped(object, "its kind has no status subresource", Some(problem));
        }
        let mut problems = Vec::from_iter(merged.conflicts.iter().cloned().map(Problem::Conflict));
        problems.extend(merged.health_failure.clone().map(Problem::Script));
        if merged.status.is_none() && merged.claim.is_none() {
            return Outcome::new(&object, object.clone(), Change::Unchanged, problems);
        }
        let Some((hub, mode)) = destination else {
            let status = merged.status.unwrap_or_else(|| object.status().clone());
            let after = object.clone().with_status(status);
            return Outcome::new(&object, after, Change::Updated, problems);
        };

        attempt += 1;
        let fresh = match write(hub, mode, resource, &object, &merged).await {
            Ok((after, partial)) => {
                problems.extend(partial);
                // The server stores nothing, and keeps the version, if it normalises our change away.
                let is_same = after.resource_version() == object.resource_version();
                let change = match mode {
                    WriteMode::Persist if is_same => Change::Unchanged,
                    _ => Change::Updated,
                };
                return Outcome::new(&object, after, change, problems);
            }
            Err(error) if (error.is_conflict() || error.is_not_found()) && attempt < ATTEMPTS => {
                tokio::time::sleep(PAUSE * (attempt - 1)).await;
                hub.get(resource, &object.key()).await
            }
            Err(error) => Err(error),
        };
        match fresh {
            Ok(Some(fresh)) => object = fresh,
            Ok(None) => return Outcome::skipped(object, "it was deleted", None),
            Err(error) => {
                return Outcome::skipped(object, "the write failed", Some(Problem::Refused(error)));
            }
        }
    }
}

async fn write(
    hub: &Cluster,
    mode: WriteMode,
    resource: &Resource,
    object: &Object,
    merged: &Merged,
) -> Result<(Object, Option<Problem>), client::Error> {
    let send = async |status: &Value| {
        hub.write_status(resource, object, status, merged.manager, mode)
            .await
    };
    let written = match &merged.status {
        Some(status) => send(status).await,
        None => Ok(object.clone()),
    };
    match (written, &merged.claim) {
        (Ok(written), Some(claim)) if mode == WriteMode::Persist => {
            match hub.claim_status(resource, &written, claim, mode).await {
                Ok(claimed) => Ok((claimed, None)),
                Err(error) if error.is_conflict() => Err(error),
                Err(error) => Ok((written, Some(Problem::Unclaimed(error)))),
            }
        }
        (Err(error), _) if is_about_content(&error) => {
            // An old True must not stand because something else in the status is refused.
            for fallback in merged.fallbacks(object) {
                let (status, problem) = match fallback {
                    Fallback::Whole(status) => (status, None),
                    Fallback::ConditionsOnly(it) => (it, Some(Problem::Partial(error.clone()))),
                };
                match send(&status).await {
                    Err(again) if is_about_content(&again) => {}
                    written => return Ok((written?, problem)),
                }
            }
            Err(error)
        }
        (written, _) => Ok((written?, None)),
    }
}

/// Whether another status might be accepted. A webhook denies with 400 or 403, and a status that
/// is too large gets 413 from the API server and 500 from etcd.
fn is_about_content(error: &client::Error) -> bool {
    matches!(error.code(), Some(400 | 403 | 413 | 422 | 500))
}
