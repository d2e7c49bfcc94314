//! The groups of flags that several commands share.

mod connection;
mod judge;
mod members;
mod objects;
mod release;
mod saved;
mod values;
mod watch;

pub use connection::ConnectionArgs;
pub use judge::{JudgeArgs, Match, ReadArgs};
pub use members::MemberArgs;
pub use objects::ObjectArgs;
pub use release::ReleaseArgs;
pub use saved::{SaveArgs, with_fleet};
pub use values::{condition_type, controller_name, duration};
pub use watch::{ServiceArgs, WatchArgs};
