//! Runs scenarios on Kubernetes clusters.

pub mod api;
pub mod crds;
mod deadline;
pub mod input;
pub mod process;
pub mod provider;

pub use provider::local;
