//! The pure core: **match → observe → merge → fit**, with no client and no clock.
//!
//! An [`Inventory`] matches members' copies to hub objects and hands out [`ObjectCopies`] for each.
//! [`observe`] reads those into an [`Observed`]: who says what, in which part of the status.
//! From that, [`merge`] makes the hub's status and [`judge`] the verdict.

mod allowance;
mod ballot;
pub mod clusterset;
mod copy;
mod copy_status;
mod entries;
mod explanation;
mod fields;
mod fit;
mod gate;
mod goal;
pub mod health;
pub mod init;
mod inventory;
mod judgement;
mod matching;
mod member;
mod merge;
mod observe;
mod own_verdict;
mod report;
pub mod reset;
mod sections;
mod since;
pub mod sync;
#[cfg(test)]
mod tests;
mod topology;
mod verdict;

pub use allowance::{Allowance, Limit};
pub use copy::MemberCopy;
pub use copy_status::{Observation, reports};
pub use explanation::explain;
pub use gate::{Ending, Gate};
pub use goal::{Goal, Holdup};
pub use health::{Basis, Finding, needs_no_status};
pub use inventory::{
    Inventory, MemberCopies, MemberManifests, MemberStore, ObjectCopies, Placement, Reach,
};
pub use judgement::{Judgement, judge};
pub use matching::{Matcher, owner_of};
pub use member::{CopyStatus, Member};
pub use merge::{Conflict, Fallback, Merged, Skip, merge};
pub use observe::{Observed, observe};
pub use own_verdict::OwnVerdict;
pub use report::{ControllerReport, NotCurrent, Place, State};
pub use sections::{Section, Vote};
pub use since::since;
pub use sync::difference::{Difference, FieldDifference};
pub use sync::replicas::Spread;
pub use sync::uncompared::{Uncompared, uncompared};
pub use sync::{Desired, compare};
pub use topology::Topology;
pub use verdict::{MemberVerdict, NO_EVIDENCE, of_copy as verdict_of_copy};

use crate::api::Timestamp;
pub use crate::rules::Verdict;

/// The controllerName of our entries, unless the user sets another.
pub const CONTROLLER_NAME: &str = "statusagg.io/aggregator";

/// The field manager of every write.
pub const FIELD_MANAGER: &str = "statusagg";

/// The field manager of `--strategy first`, whose copies bear no other mark.
pub const COPY_MANAGER: &str = "statusagg-first";

/// The user's choices that bear on the result.
#[derive(Clone, Debug)]
pub struct Settings {
    pub expect: Expect,
    pub compare_specs: bool,
    pub allow_unreachable: Allowance,
    pub controller_name: String,
    pub force_conflicts: bool,
    pub strategy: Strategy,
    /// What a health script gets when it asks for the time. Nothing else calls it.
    pub script_clock: fn() -> Timestamp,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            expect: Expect::All,
            compare_specs: true,
            allow_unreachable: Allowance::default(),
            controller_name: CONTROLLER_NAME.to_owned(),
            force_conflicts: false,
            strategy: Strategy::Merge,
            script_clock: || Timestamp::UNIX_EPOCH,
        }
    }
}

/// Which members should hold a copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Expect {
    /// Every member; one that has none is Missing.
    All,
    /// Only those that do.
    Present,
}

/// How the hub's status is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Strategy {
    /// From every member.
    Merge,
    /// By copying the first member's, which hides the others' failures.
    First,
}
