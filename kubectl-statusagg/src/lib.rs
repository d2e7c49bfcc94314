//! The internals of `kubectl statusagg`. The interface is the command line and the file formats;
//! what is public here is so only for the binary, its tests and its benchmark.

#![doc(hidden)]

pub mod api;
pub mod check;
pub mod client;
pub mod cmd;
pub mod controller;
pub mod files;
pub mod fleet;
pub mod interrupt;
pub mod log;
pub mod printers;
pub mod rules;
pub mod scorecard;
pub mod status;
pub mod terminal;
