//! Tests that start real API servers.
#![allow(clippy::unwrap_used)]

mod local;
