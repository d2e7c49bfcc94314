//! What the hub serves, and which of its kinds and objects the user has selected.

mod error;
mod exclusion;
mod hub;
mod local;
mod members;
mod poller;
mod scope;
mod selection;
mod target;

pub use error::Error;
pub use exclusion::{Exclusion, LeftOut};
pub use hub::Hub;
pub use local::LocalHub;
pub use members::Served;
pub use poller::DiscoveryPoller;
pub use scope::Scope;
pub use selection::Selection;
pub use target::Target;
