//! What the commands print of the fleet, and the exit code that follows from it.

mod audit;
mod exit;
mod fleet;
pub mod follow;
mod listing;
mod overview;
pub mod wait;
mod writes;

pub use audit::audit;
pub use exit::Exit;
pub use fleet::{
    UnreachableMembers, explain, require_named, say_left_out, snapshot, snapshot_with_causes,
    suggest_no_hub,
};
pub use listing::Listing;
pub use overview::overview;
pub use writes::WriteArgs;
