//! Noticing a CRD that has arrived on the hub, and members that have joined or left.

use std::time::Duration;

use futures::{FutureExt, future::LocalBoxFuture};
use tokio::time::{Instant, timeout};

use super::Mirror;
use crate::{
    fleet::{self, Hub, MemberSource, karmada},
    model::text,
    terminal,
};

/// Discovery is cheap and shows a new CRD. A changed schema shows only in the much larger OpenAPI.
const SCHEMA_AGE: Duration = Duration::from_secs(300);

/// OpenAPI lags behind discovery, and a policy is known only by its schema. So after a change the
/// schemas are read again this soon, and then at ever longer intervals.
const SCHEMA_LAG: Duration = Duration::from_secs(1);

/// Nothing else is done while schemas are read, so a slow hub is given up on soon.
const REFRESH_TIMEOUT: Duration = Duration::from_secs(10);

/// What the hub serves, and who the members are.
pub type Survey = Result<(Hub, Vec<MemberSource>), fleet::Error>;

/// Asks the hub beside the other work, so that a slow answer holds up no merge.
pub struct Surveyor {
    under_way: Option<LocalBoxFuture<'static, Survey>>,
    schemas_read: Instant,
    schemas_good_for: Duration,
    /// The last one that was reported.
    problem: Option<String>,
}

impl Surveyor {
    pub fn new() -> Self {
        Self {
            under_way: None,
            schemas_read: Instant::now(),
            schemas_good_for: SCHEMA_AGE,
            problem: None,
        }
    }

    /// The result of the survey under way; with none, it never resolves. It may be cancelled.
    pub async fn finished(&mut self) -> Survey {
        let survey = match &mut self.under_way {
            Some(survey) => survey.await,
            None => std::future::pending().await,
        };
        self.under_way = None;
        survey
    }

    fn report(&mut self, error: Option<&fleet::Error>) {
        // The feeds report an outage.
        let is_outage = matches!(error, Some(fleet::Error::Hub(error)) if error.code().is_none());
        let problem = error.filter(|_| !is_outage).map(|e| text::with_causes(e));
        if let Some(problem) = problem.as_ref().filter(|_| problem != self.problem) {
            terminal::warn(format_args!(
                "going on with the kinds and members as they were: {problem}"
            ));
        }
        self.problem = problem;
    }
}

impl Mirror {
    pub(super) fn start_survey(&mut self) {
        let is_due = self.surveyor.under_way.is_none() && self.hub_answers();
        let Some(link) = self.hub.clone().filter(|_| is_due) else {
            return;
        };
        let roster = self.fleet.roster.clone();
        let survey = async move {
            let hub = Hub::discover(link.cluster().await?).await?;
            let members = roster.members(Some(&hub)).await?;
            Ok((hub, members))
        };
        self.surveyor.under_way = Some(survey.boxed_local());
    }

    pub(super) async fn hear_survey(&mut self, survey: Survey) -> Result<(), fleet::Error> {
        let changed = match survey {
            Ok((hub, members)) => self.adopt(hub, members).await,
            Err(error) => Err(error),
        };
        self.surveyor.report(changed.as_ref().err());
        if changed.unwrap_or(false) {
            terminal::note("the hub's kinds or members have changed; reading the fleet again");
            self.fleet.reread_dumps()?;
            self.follow_fleet().await?;
        }
        Ok(())
    }

    /// Returns whether the fleet has to be read anew.
    async fn adopt(&mut self, hub: Hub, members: Vec<MemberSource>) -> Result<bool, fleet::Error> {
        let old = self.fleet.hub.as_ref();
        let serves_the_same = old.is_some_and(|old| old.served == hub.served);
        let has_the_same_members =
            (members.iter().map(outline)).eq(self.fleet.members.iter().map(outline));
        let schemas_too = self.surveyor.schemas_read.elapsed() >= self.surveyor.schemas_good_for;

        if has_the_same_members {
            // A listed member's server may have changed, or the hub's login that reads its Secret.
            for (link, member) in self.members.iter().zip(&members) {
                if let (Some(link), MemberSource::Live(access)) = (link, member) {
                    link.redirect(access.clone());
                }
            }
            if serves_the_same && !schemas_too {
                self.fleet.hub = Some(hub);
                return Ok(false);
            }
        }

        if schemas_too {
            self.surveyor.schemas_read = Instant::now();
            self.surveyor.schemas_good_for = SCHEMA_AGE.min(self.surveyor.schemas_good_for * 4);
        }
        let refresh = self.fleet.refresh(hub.cluster, schemas_too);
        let changed = timeout(REFRESH_TIMEOUT, refresh)
            .await
            .unwrap_or(Ok(false))?;
        if !serves_the_same || (changed && has_the_same_members) {
            self.surveyor.schemas_good_for = SCHEMA_LAG;
        }
        if !has_the_same_members {
            self.touch_all();
        }
        Ok(changed)
    }
}

/// A member's name, whether it is watched, and whether Karmada gives it up.
fn outline(member: &MemberSource) -> (&str, bool, bool) {
    let is_live = matches!(member, MemberSource::Live(_));
    (member.name(), is_live, karmada::not_ready(member).is_some())
}
