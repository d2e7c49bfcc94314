//! Exit codes.

use std::process::ExitCode;

/// How a command ended. Where several apply, the greatest is reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Done,
    /// A member was unreachable or a write was refused; all the rest was done.
    Incomplete,
    /// A check failed, a wait timed out, or a diff is not empty.
    Failed,
    /// Bad usage or input, or no hub. Every `Err` ends as this.
    Unusable,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(match exit {
            Exit::Done => 0,
            Exit::Failed => 1,
            Exit::Unusable => 2,
            Exit::Incomplete => 3,
        })
    }
}
