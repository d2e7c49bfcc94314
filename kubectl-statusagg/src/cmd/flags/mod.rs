//! The groups of flags that several commands share.

mod connection;
mod judge;
mod members;
mod objects;
mod release;
mod saved;
mod values;
mod watch;

use clap::{ArgMatches, Command};
pub use connection::ConnectionArgs;
pub use judge::{JudgeArgs, Match, ReadArgs};
pub use members::MemberArgs;
pub use objects::ObjectArgs;
pub use release::VerdictArgs;
pub use saved::{SaveArgs, with_fleet};
pub use values::{condition_type, controller_name, duration};
pub use watch::{ServiceArgs, WatchArgs};

/// The subcommand that a line ends in, with its own matches.
pub fn innermost<'c, 'm>(root: &'c Command, line: &'m ArgMatches) -> (&'c Command, &'m ArgMatches) {
    match line.subcommand() {
        Some((name, below)) => innermost(root.find_subcommand(name).unwrap_or(root), below),
        None => (root, line),
    }
}
