//! Tests that need no cluster.
#![allow(clippy::unwrap_used)]

#[path = "../common/mod.rs"]
mod common;

mod authoring;
mod bad_input;
mod config;
mod history;
mod init;
mod input;
mod matcher;
mod properties;
