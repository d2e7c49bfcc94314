//! The plugin against real API servers: a hub, `edge-1` and `edge-2`.

#![allow(clippy::unwrap_used)]

mod aggregate;
#[path = "../common/mod.rs"]
mod common;
mod completion;
mod rights;
mod scorecard;
mod stage;
