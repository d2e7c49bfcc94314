//! The internals of `kubectl statusagg`. The interface is the command line and the file formats;
//! what is public here is so only for the binary, its tests and its benchmark.

#[doc(hidden)]
pub mod audit;
#[doc(hidden)]
pub mod cache;
#[doc(hidden)]
pub mod check;
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod cluster;
#[doc(hidden)]
pub mod commands;
#[doc(hidden)]
pub mod completion;
#[doc(hidden)]
pub mod controller;
#[doc(hidden)]
pub mod discovery;
#[doc(hidden)]
pub mod engine;
#[doc(hidden)]
pub mod fleet;
#[doc(hidden)]
pub mod input;
#[doc(hidden)]
pub mod interrupt;
#[doc(hidden)]
pub mod log;
#[doc(hidden)]
pub mod manifests;
#[doc(hidden)]
pub mod members;
#[doc(hidden)]
pub mod model;
#[doc(hidden)]
pub mod report;
#[doc(hidden)]
pub mod rules;
#[doc(hidden)]
pub mod scorecard;
#[doc(hidden)]
pub mod script;
#[doc(hidden)]
pub mod terminal;
#[doc(hidden)]
pub mod view;
