//! The plugin against real API servers: a hub, `edge-1` and `edge-2`.

#![allow(clippy::unwrap_used)]

mod aggregate;
mod background;
mod canary;
mod causes;
mod check;
mod clusterset;
#[path = "../common/mod.rs"]
mod common;
mod completion;
mod connections;
mod deletions;
mod desired;
mod discovery;
mod events;
mod every_kind;
mod evidence;
mod fixtures;
mod front_end;
mod inventories;
mod karmada;
mod kubeconfig;
mod login;
mod members;
mod migration;
mod no_hub;
mod pool;
mod relay;
mod releases;
mod reset;
mod rights;
mod rollouts;
mod scorecard;
mod status;
mod sync;
mod test_env;
mod wait;
mod watch;
mod workloads;
