//! Following a fleet as it changes, and keeping the hub true.
//!
//! A [`Feed`] follows one list on one cluster. A [`Mirror`] keeps inventories current from many
//! feeds, and says which objects may have a new result. The keeper merges and writes those.

pub mod changes;
mod feed;
pub mod keeper;
pub mod lease;
mod link;
mod metrics;
mod mirror;
mod schedule;
mod server;
mod strays;

pub use feed::{Feed, News, Patience, adds_to_outage};
pub use link::Link;
pub use mirror::{Mirror, ObjectId, Trigger};
