//! The groups of flags that several commands share.

mod connection;
mod members;
mod objects;
mod values;

pub use connection::ConnectionArgs;
pub use members::{JudgeArgs, Match, MemberArgs};
pub use objects::ObjectArgs;
pub use values::{condition_type, controller_name, duration, listen_address};
