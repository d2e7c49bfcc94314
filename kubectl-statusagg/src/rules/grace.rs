//! Faults that often mend themselves, and how long each is given before it is a failure.

use std::{collections::BTreeMap, str::FromStr, time::Duration};

use clap::ValueEnum;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A fault that is Unknown for its grace period, and then Failing.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    ValueEnum,
)]
#[serde(rename_all = "camelCase")]
pub enum Fault {
    /// An image cannot be pulled.
    Pull,
    /// A container keeps exiting.
    Crash,
    /// A pod lacks a Secret or a ConfigMap.
    Config,
    /// No node can take a pod.
    Node,
    /// A pod fails its probes, or a workload has too few pods that are ready.
    Ready,
    /// An autoscaler has no metrics or no target.
    Metrics,
    /// A PodDisruptionBudget is short of pods.
    Budget,
    /// A load balancer or an Ingress has no address.
    Address,
}

/// The periods that the user has changed.
#[derive(Clone, Debug, Default)]
pub struct Grace(BTreeMap<Fault, Duration>);

impl Grace {
    pub fn of(&self, fault: Fault) -> Duration {
        let seconds = match fault {
            // The kubelet has tried three times by then.
            Fault::Pull => 30,
            Fault::Crash | Fault::Config => 60,
            // These wait for a slow start or for a cloud, so they get a Deployment's default deadline.
            Fault::Node | Fault::Ready | Fault::Metrics | Fault::Budget | Fault::Address => 600,
        };
        (self.0.get(&fault).copied()).unwrap_or(Duration::from_secs(seconds))
    }
}

/// `2m` for every fault, or `crash=2m,pull=10s`.
impl FromStr for Grace {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut periods = BTreeMap::new();
        for part in text.split(',').map(str::trim) {
            let (name, period) = part.split_once('=').unwrap_or(("", part));
            let period = humantime::parse_duration(period)
                .map_err(|error| format!("{period:?}: {error}"))?;
            let all = Fault::value_variants();
            let faults = match Fault::from_str(name, true) {
                Ok(fault) => &[fault],
                Err(_) if name.is_empty() => all,
                Err(_) => return Err(format!("{name:?} is none of {all:?}").to_lowercase()),
            };
            periods.extend(faults.iter().map(|fault| (*fault, period)));
        }
        Ok(Self(periods))
    }
}
