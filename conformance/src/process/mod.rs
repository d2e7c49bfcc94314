//! The programs that a run starts, and the folders that they work in. None outlives the run.

mod child;
mod cleanup;
mod log;
mod program;
mod temp_dir;

pub use child::Process;
pub use cleanup::CleanupGuard;
pub(crate) use log::last_lines;
pub use log::{log_tail, read_log, read_log_from};
pub use program::{find_program, is_executable};
pub use temp_dir::TempDir;
