//! The pure core, with no client and no clock: **match → build → assess → merge → fit**.
//!
//! An [`Inventory`] matches the members' copies to objects, and hands out [`ObjectCopies`] for each.
//! A [`FleetObject`] says which members should run what. [`assess`] turns that into the one
//! [`Assessment`], which the commands print and from which [`merge`] makes the hub's status.

mod allowance;
mod assessment;
pub mod clusterset;
mod copy;
mod fit;
mod goal;
pub mod health;
pub mod hook;
pub mod init;
mod inventory;
mod matching;
mod member_condition;
mod merge;
mod object;
mod owners;
pub mod related;
pub mod reset;
mod sections;
mod state;
pub mod sync;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use self::{
    allowance::{Allowance, Limit},
    assessment::{AssessedCopy, Assessment, Member, OwnVerdict, assess},
    copy::{Context, MemberCopy},
    goal::{Blocker, Ending, Gate, Goal},
    health::{Basis, ControllerReport, Health, Judgement, NO_EVIDENCE, Place},
    inventory::{CopyChange, Inventory, MemberCopies, MemberStore, ObjectCopies, Placement, Reach},
    matching::{Matcher, owner_of},
    member_condition::{MemberCondition, Standing},
    merge::{Conflict, Fallback, Merged, Skip, merge},
    object::{FleetObject, Obstacle},
    related::Related,
    sections::{RequiredOf, Section, Vote},
    state::{NotCurrent, State},
    sync::{
        Desired, compare,
        difference::{Difference, FieldDifference},
    },
};
pub use crate::rules::Verdict;
use crate::{
    api::{Object, Timestamp},
    rules::{Grace, Kind},
};

/// The controllerName of our entries, unless the user sets another.
pub const CONTROLLER_NAME: &str = "statusagg.io/aggregator";

/// The field manager of every write.
pub const FIELD_MANAGER: &str = "statusagg";

/// The field manager of `--strategy first`, whose copies bear no other mark.
pub const COPY_MANAGER: &str = "statusagg-first";

/// Judges one object by its own status.
pub fn assess_alone(kind: Arc<Kind>, object: Object, now: Timestamp) -> Assessment {
    let copies = ObjectCopies::new(kind, object.key(), Some(object));
    assess(FleetObject::alone(&copies, &Settings::default(), None), now)
}

/// The user's choices that bear on the result.
#[derive(Clone, Debug)]
pub struct Settings {
    pub expect: Expect,
    /// An object that no hub, manifest or name asks for is expected only where it is.
    pub expects_only_declared: bool,
    pub compare_specs: bool,
    pub allow_unreachable: Allowance,
    pub controller_name: String,
    pub force_conflicts: bool,
    pub strategy: Strategy,
    /// What to call the hub in a message.
    pub hub_name: String,
    pub grace: Grace,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            expect: Expect::All,
            expects_only_declared: false,
            compare_specs: true,
            allow_unreachable: Allowance::default(),
            controller_name: CONTROLLER_NAME.to_owned(),
            force_conflicts: false,
            strategy: Strategy::Merge,
            hub_name: "hub".to_owned(),
            grace: Grace::default(),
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
