//! What `get` and `describe` share: judging one object at a time, and printing it.

use super::{
    Exit,
    reading::{self, Absentees},
};
use crate::{
    cli::JudgeArgs,
    engine::{self, Inventory, Observed, Verdict},
    fleet::{Fleet, Snapshot},
    terminal,
    view::{Item, View},
};

/// Which objects to show, and in how much detail.
pub struct Listing<'a> {
    pub judge: &'a JudgeArgs,
    pub only_unhealthy: bool,
    pub item: fn(&Observed<'_>) -> Item,
}

impl Listing<'_> {
    pub fn print(
        &self,
        fleet: &Fleet,
        snapshot: &Snapshot,
        view: &mut dyn View,
    ) -> anyhow::Result<Exit> {
        let settings = self.judge.settings();
        let mut absentees = Absentees::of(snapshot, &settings);
        let mut exit = Exit::Done;
        let (mut shown, mut hidden) = (0, 0);
        for case in snapshot.inventories.iter().flat_map(Inventory::objects) {
            let case = reading::subject(case, &self.judge.members, fleet.hub_name());
            let observed = engine::observe(&case, &settings);
            absentees.add(&observed);
            if let Some(error) = observed.script_failure() {
                let (kind, key) = (&case.kind.resource.kind, case.hub.key());
                terminal::error(format_args!("{kind} {key}: {error}"));
                exit = Exit::Incomplete;
            }
            let item = (self.item)(&observed);
            if self.only_unhealthy && item.verdict == Verdict::Healthy {
                hidden += 1;
            } else {
                shown += 1;
                terminal::print(&view.add(&item)?);
            }
        }
        terminal::print(&view.finish()?);
        if shown == 0 && hidden > 0 {
            terminal::note(format_args!("Every object is healthy ({hidden} judged)."));
        }
        Ok(exit.max(absentees.exit()))
    }
}
