//! `get --watch`: every object once, and then each one whose verdict or words change.

use std::{collections::BTreeMap, pin::pin};

use super::{Exit, reading};
use crate::{
    cli::JudgeArgs,
    engine::{self, Inventory, Verdict},
    interrupt, terminal,
    view::{self, Item, Layout, Names, Table, View},
    watch::{Mirror, ObjectId},
};

/// The formats that can go on line by line.
pub enum Lines {
    Table,
    Json,
    Names,
}

/// Prints until SIGTERM, Ctrl-C or a closed pipe.
pub async fn follow(
    mut mirror: Mirror,
    judge: &JudgeArgs,
    lines: Lines,
    only_unhealthy: bool,
    layout: impl FnOnce(Vec<&Inventory>) -> Layout,
) -> anyhow::Result<Exit> {
    let mut stop = pin!(interrupt::first()?);
    let mut advance = async |mirror: &mut Mirror| {
        tokio::select! {
            taken = mirror.advance() => taken.map(|()| true),
            () = &mut stop => Ok(false),
        }
    };
    while !mirror.is_synced() {
        if !advance(&mut mirror).await? {
            return Ok(Exit::Done);
        }
    }

    mirror.announce();

    let settings = judge.settings();
    let mut table = Table::new(layout(mirror.inventories().collect()));
    let mut needs_header = matches!(lines, Lines::Table);
    let mut shown: BTreeMap<ObjectId, String> = BTreeMap::new();
    loop {
        let mut items: Vec<Item> = Vec::new();
        for (id, _) in mirror.take_changed() {
            if let Some((_, case)) = mirror.case(&id) {
                let case = reading::subject(case, &judge.members, mirror.fleet.hub_name());
                let item = Item::of(&engine::observe(&case, &settings));
                let (line, is_wanted) = (
                    view::json_line(&item)?,
                    !only_unhealthy || item.verdict != Verdict::Healthy,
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
            } else if mirror.is_synced() && !mirror.contains(&id) && shown.remove(&id).is_some() {
                terminal::note(id.line("is gone from the hub or the selection"));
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
                Lines::Json => view::json_line(item)?,
                Lines::Names => Names.add(item)?,
            };
        }
        if !terminal::print(&text) || !advance(&mut mirror).await? {
            return Ok(Exit::Done);
        }
    }
}
