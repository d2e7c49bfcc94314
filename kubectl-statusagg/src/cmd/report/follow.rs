//! `get --watch`: every object once, and then each one whose verdict or words change.

use std::{collections::BTreeMap, pin::pin};

use super::{Exit, Listing};
use crate::{
    api::ObjectId,
    fleet::cache::{FleetCache, Store},
    interrupt,
    printers::{self, Item, Layout, Names, Table, View},
    status::Verdict,
    terminal,
};

/// The formats that can go on line by line.
pub enum Lines {
    Table,
    Json,
    Names,
}

/// Prints until SIGTERM, Ctrl-C or a closed pipe.
pub async fn follow(
    mut cache: FleetCache,
    listing: &Listing,
    lines: Lines,
    layout: impl FnOnce(&Store) -> Layout,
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

    let mut table = Table::new(layout(&cache.store));
    let mut needs_header = matches!(lines, Lines::Table);
    let mut shown: BTreeMap<ObjectId, String> = BTreeMap::new();
    loop {
        let mut items: Vec<Item> = Vec::new();
        let mut changes = Vec::new();
        cache.for_each_change(|_, id, object| {
            changes.push((id, object.map(|(_, it)| listing.item_of(it))))
        });
        for (id, item) in changes {
            if let Some(item) = item {
                let (line, is_wanted) = (
                    printers::json_line(&item)?,
                    !listing.only_unhealthy || item.verdict != Verdict::Healthy,
                );
                // A recovery is shown too, or the last word on the object would be wrong.
                let before = if is_wanted {
                    shown.insert(id, line.clone())
                } else {
                    shown.remove(&id)
                };
                if before.map_or(is_wanted, |before| before != line) {
                    table.fit(&item);
                    items.push(item);
                }
            } else if shown.remove(&id).is_some() {
                terminal::note(id.line(match cache.fleet.origin.has_hub() {
                    true => "is gone from the hub or the selection",
                    false => "is gone from the members or the selection",
                }));
            }
        }

        let mut text = if std::mem::take(&mut needs_header) {
            table.header()
        } else {
            String::new()
        };
        for item in &items {
            text += &match lines {
                Lines::Table => table.row(item),
                Lines::Json => printers::json_line(item)?,
                Lines::Names => Names.add(item)?,
            };
        }
        if !terminal::print(&text) || !cache.advance_until(&mut stop).await? {
            return Ok(Exit::Done);
        }
    }
}
