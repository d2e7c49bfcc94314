//! What `get` and `describe` share: judging one object at a time, and printing it.

use std::{collections::BTreeMap, pin::pin};

use super::{Exit, UnreachableMembers};
use crate::{
    api::{JsonPath, ObjectId, text},
    fleet::cache::FleetCache,
    interrupt,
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
    fn item_of(&self, assessment: &Assessment) -> Item {
        let mut item = (self.item)(assessment);
        if let Some(path) = &self.show {
            item.show(assessment, path);
        }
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
                tracing::error!("{kind} {key}: {error}");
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
        terminal::print(&view.flush()?);
        if shown == 0 && hidden > 0 {
            tracing::info!("Every object is healthy ({hidden} judged).");
        }
        Ok(exit.max(unreachable.exit()))
    }

    /// `get --watch`: every object once, and then each one whose verdict or words change, until
    /// SIGTERM, Ctrl-C or a closed pipe.
    pub async fn follow(
        &self,
        mut cache: FleetCache,
        view: impl FnOnce(&FleetCache) -> Box<dyn View>,
    ) -> anyhow::Result<Exit> {
        let mut stop = pin!(interrupt::first()?);
        while !cache.has_synced() {
            if !cache.advance_until(&mut stop).await? {
                return Ok(Exit::Done);
            }
        }

        cache.report_exclusions()?;
        cache.announce();
        if cache.store.count() == 0 {
            super::suggest_no_hub(&cache).await;
        }

        let mut view = view(&cache);
        let mut shown: BTreeMap<ObjectId, String> = BTreeMap::new();
        loop {
            let mut output = String::new();
            let mut changes = Vec::new();
            cache.for_each_change(|_, id, object| {
                changes.push((id, object.map(|(_, it)| self.item_of(it))))
            });
            for (id, item) in changes {
                if let Some(item) = item {
                    let line = text::json_line(&item)?;
                    let is_wanted = !self.only_unhealthy || item.verdict != Verdict::Healthy;
                    // A recovery is shown too, or the last word on the object would be wrong.
                    let before = match is_wanted {
                        true => shown.insert(id, line.clone()),
                        false => shown.remove(&id),
                    };
                    if before.map_or(is_wanted, |before| before != line) {
                        output += &view.add(&item)?;
                    }
                } else if shown.remove(&id).is_some() {
                    let why = match cache.fleet.origin.has_hub() {
                        true => "is gone from the hub or the selection",
                        false => "is gone from the members or the selection",
                    };
                    tracing::info!("{}", id.line(why));
                }
            }

            output += &view.flush()?;
            if !terminal::print(&output) || !cache.advance_until(&mut stop).await? {
                return Ok(Exit::Done);
            }
        }
    }
}
