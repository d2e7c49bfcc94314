//! Where clusters come from.

pub mod kubeconfig;
pub mod local;
