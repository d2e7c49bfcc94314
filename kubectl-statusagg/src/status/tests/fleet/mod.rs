//! What the engine's tests share: they build a fleet, run the engine on it, and read the result.

mod builder;
mod run;
mod shorthand;
mod summary;

pub use builder::*;
pub use run::*;
pub use shorthand::*;
pub use summary::*;
