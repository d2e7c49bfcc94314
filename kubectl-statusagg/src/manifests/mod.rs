//! Configuration that `manifests` prints for other tools.

pub mod argocd;
pub mod flux;
pub mod health;
