//! Configuration that `manifests` prints for other tools.

pub mod argocd;
pub mod deploy;
pub mod flux;
pub mod health;
pub mod instance;
pub mod rbac;
pub mod rights;
