//! Runs scenarios on Kubernetes clusters.
