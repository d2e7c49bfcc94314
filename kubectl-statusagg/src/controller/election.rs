//! Who may take a Lease, and what it then says. It reads no clock.

use std::time::Duration;

use k8s_openapi::{
    api::coordination::v1::{Lease, LeaseSpec},
    apimachinery::pkg::apis::meta::v1::MicroTime,
};
use tokio::time::Instant;

use crate::api::Timestamp;

pub struct Election {
    pub identity: String,
    pub duration: Duration,
    /// The Lease's version as another holder last wrote it, and when we first saw that.
    seen: Option<(Option<String>, Instant)>,
}

impl Election {
    pub fn new(identity: String, duration: Duration) -> Self {
        Self {
            identity,
            duration,
            seen: None,
        }
    }

    /// The Lease as we would write it, or `None` while it is another's. Expiry is timed by `now`
    /// alone, since the holder's clock may be wrong; `stamp` is only written down.
    pub fn claim(
        &mut self,
        current: Option<Lease>,
        now: Instant,
        stamp: Timestamp,
    ) -> Option<Lease> {
        let mut lease = current.unwrap_or_default();
        let mut spec = lease.spec.take().unwrap_or_default();
        let holder = spec.holder_identity.as_deref().unwrap_or_default();
        let is_ours = holder == self.identity;
        if !is_ours && !holder.is_empty() {
            let version = &lease.metadata.resource_version;
            self.seen.take_if(|(seen, _)| seen != version);
            let (_, since) = self.seen.get_or_insert_with(|| (version.clone(), now));
            let seconds = spec.lease_duration_seconds;
            let seconds = seconds.and_then(|s| u64::try_from(s).ok());
            if now < *since + seconds.map_or(self.duration, Duration::from_secs) {
                return None;
            }
        }
        if !is_ours {
            spec.acquire_time = Some(MicroTime(stamp));
            spec.lease_transitions =
                Some(spec.lease_transitions.map_or(0, |n| n.saturating_add(1)));
        }
        lease.spec = Some(LeaseSpec {
            holder_identity: Some(self.identity.clone()),
            lease_duration_seconds: Some(self.duration.as_secs_f64().ceil() as i32),
            renew_time: Some(MicroTime(stamp)),
            ..spec
        });
        Some(lease)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    const OLD: &str = "2020-01-01T00:00:00.000000Z";
    const NEW: &str = "2026-01-01T00:00:00.000000Z";

    fn held(holder: &str, version: &str) -> Option<Lease> {
        let spec = json!({
            "holderIdentity": holder, "leaseDurationSeconds": 60, "leaseTransitions": 3,
            "acquireTime": OLD, "renewTime": OLD,
        });
        serde_json::from_value(json!({"metadata": {"resourceVersion": version}, "spec": spec}))
            .unwrap()
    }

    /// Gives the spec that would be written for each Lease, seen so many seconds after the start.
    fn claims(seen: Vec<(u64, Option<Lease>)>) -> Vec<Value> {
        let mut election = Election::new("us".into(), Duration::from_secs(15));
        let start = Instant::now();
        let claim = |(seconds, lease)| {
            let now = start + Duration::from_secs(seconds);
            let claimed = election.claim(lease, now, NEW.parse().unwrap());
            json!(claimed.and_then(|it| it.spec))
        };
        seen.into_iter().map(claim).collect()
    }

    fn ours(acquired: &str, transitions: i32) -> Value {
        json!({
            "holderIdentity": "us", "leaseDurationSeconds": 15, "leaseTransitions": transitions,
            "acquireTime": acquired, "renewTime": NEW,
        })
    }

    #[test]
    fn a_lease_that_is_absent_free_or_ours_is_taken_at_once() {
        assert_eq!(
            claims(vec![(0, None), (0, held("", "1")), (0, held("us", "2"))]),
            [ours(NEW, 0), ours(NEW, 4), ours(OLD, 3)]
        );
    }

    #[test]
    fn anothers_lease_expires_after_its_own_duration_from_the_last_renewal_that_we_saw() {
        let seen = [(0, "1"), (59, "1"), (60, "2"), (119, "2"), (120, "2")];
        assert_eq!(
            claims(seen.map(|(at, version)| (at, held("them", version))).into()),
            [
                Value::Null,
                Value::Null,
                Value::Null,
                Value::Null,
                ours(NEW, 4)
            ]
        );
    }
}
