//! What `get` and `describe` share: judging one object at a time, and printing it.

use super::{Exit, UnreachableMembers};
use crate::{
    api::JsonPath,
    fleet::cache::FleetCache,
    printers::{Item, View},
    status::{Assessment, Verdict},
    terminal,
};

/// Which objects to show, and in how much detail.
pub struct Listing {
    pub only_unhealthy: bool,
    pub show: Option<JsonPath>,
    pub item: fn(&Assessment) -> Item,
}

impl Listing {
    pub fn item_of(&self, assessment: &Assessment) -> Item {
        let mut item = (self.item)(assessment);
        self.show
            .iter()
            .for_each(|path| item.show(assessment, path));
        item
    }

    pub fn print(&self, cache: &FleetCache, view: &mut dyn View) -> anyhow::Result<Exit> {
        let mut unreachable = UnreachableMembers::of(cache);
        let mut exit = Exit::Done;
        let (mut shown, mut hidden) = (0, 0);
        for object in cache.store.objects() {
            let assessment = cache.fleet.assess(&object);
            unreachable.add(&assessment);
            if let Some(error) = assessment.script_failure() {
                let (kind, key) = (&object.kind.resource.kind, &object.key);
                terminal::error(format_args!("{kind} {key}: {error}"));
                exit = Exit::Incomplete;
            }
            let item = self.item_of(&assessment);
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
        Ok(exit.max(unreachable.exit()))
    }
}
