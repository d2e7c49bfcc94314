//! Runs scenarios on Kubernetes clusters.
//!
//! A [`scenario`] is read by [`input`] and checked before anything starts. A [`provider`] then
//! supplies clusters, the [`runner`] plays the steps through [`api`] and judges them with
//! [`matcher`], and [`report`] renders the outcomes. [`cli`] and [`harness`] are the two ways in.
//!
//! The stable interface is the command line and the scenario format. The modules are public for
//! the tests of this workspace.

pub mod api;
pub mod cli;
pub mod config;
pub mod crds;
mod deadline;
pub mod harness;
mod init;
pub mod input;
mod interrupt;
pub mod matcher;
mod parallel;
pub mod process;
pub mod provider;
mod redact;
pub mod report;
pub mod runner;
pub mod scenario;
mod suggest;
pub mod workloads;

pub use provider::local;
