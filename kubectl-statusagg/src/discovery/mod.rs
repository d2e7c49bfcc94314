//! What the hub serves, and which of its kinds and objects the user has selected.

mod error;
pub mod files;
mod hub;
mod local;
mod members;
mod poller;
mod selection;
mod target;
mod topology;

pub use error::Error;
pub use hub::Hub;
pub use local::LocalHub;
pub use members::Served;
pub use poller::DiscoveryPoller;
pub use selection::{Scope, Selection};
pub use target::Target;
pub use topology::TopologyKinds;
