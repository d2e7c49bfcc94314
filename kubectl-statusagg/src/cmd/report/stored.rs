//! Saying that a status is not a cluster's own word, but a merge that was stored there.

use crate::{fleet::cache::FleetCache, status::reset, terminal};

/// With no members an object is judged by its own status, which may have outlived its writer.
pub fn note_stored_merges(FleetCache { fleet, store, .. }: &FleetCache) {
    if fleet.has_members() {
        return;
    }
    let mut merged = (store.on_hub()).filter(|(it, hub)| reset::holds_a_merge(&it.kind, hub));
    let Some((first, _)) = merged.next() else {
        return;
    };
    let others = match merged.count() {
        0 => String::new(),
        count => format!(" and {count} more"),
    };
    terminal::note(format_args!(
        "The status of {}/{}{others} is a merge that statusagg stored, and is only as fresh as its writer; --members reads the members themselves.",
        first.kind.resource.kind, first.key.name,
    ));
}
