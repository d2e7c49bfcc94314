//! `aggregate --watch` and `get --watch`.

mod alerts;
mod changes;
mod credentials;
mod faults;
mod heartbeat;
mod membership;
mod outages;
pub mod service;
mod shards;
mod stores;
mod writes;

/// For tests in which no member is to be given up, however busy the machine is.
const PATIENT: &str =
    "aggregate httproutes --members edge-* --watch --unreachable-after 5m --member-timeout 5m";

/// For tests that wait for a member to be given up.
const IMPATIENT: &str =
    "aggregate httproutes --members edge-* --watch --unreachable-after 4s --member-timeout 1m";

const HEALTHY: &str = "True Accepted";
const UNREACHABLE: &str = "Unknown ClusterUnreachable";
