//! Follows every version of an object. Polling would miss a status that is wiped and written again at once.

use std::time::Duration;

use serde_json::Value;

use super::outcome::StepError;
use crate::api::Object;
use crate::deadline::Deadline;

/// A watch cannot be interrupted, so a long one is taken in pieces.
const LONGEST_WATCH_SECONDS: u64 = 5;
/// How many more watches a busy server gets to deliver the versions that it has stored already.
const CATCH_UP_WATCHES: usize = 10;

/// Calls `visit` with `first` and each later version until `time` has passed; with `None` for a deletion.
pub fn follow(
    object: &Object,
    first: Option<Value>,
    time: Duration,
    mut visit: impl FnMut(Option<&Value>) -> Result<(), StepError>,
) -> Result<(), StepError> {
    visit(first.as_ref())?;
    let present = object.find()?;
    let mut is_behind = present.as_ref().map(version) != first.as_ref().map(version);
    let mut latest = first;
    let deadline = Deadline::after(time);
    let mut extra_watches = 0..CATCH_UP_WATCHES;
    loop {
        // The server counts whole seconds, and takes 0 as no limit.
        let seconds = deadline
            .remaining()
            .saturating_add(Duration::from_millis(999))
            .as_secs()
            .clamp(1, LONGEST_WATCH_SECONDS);
        for stored in object.versions_after(latest.as_ref().map_or("", version), seconds)? {
            visit(stored.as_ref())?;
            is_behind &= stored.as_ref().map(version) != present.as_ref().map(version);
            latest = stored;
        }
        if deadline.remaining().is_zero() && !(is_behind && extra_watches.next().is_some()) {
            return Ok(());
        }
    }
}

pub fn version(stored: &Value) -> &str {
    stored["metadata"]["resourceVersion"]
        .as_str()
        .unwrap_or_default()
}
