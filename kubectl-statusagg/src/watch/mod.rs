//! Following a fleet as it changes, and keeping the hub true.
//!
//! A [`Feed`] follows one list on one cluster. A [`Mirror`] keeps inventories current from many
//! feeds, and says which objects may have a new result. The keeper merges and writes those.

pub mod changes;
mod feed;
pub mod keeper;
pub mod lease;
mod link;
mod metrics;
mod mirror;
mod schedule;
mod server;
mod strays;

pub use feed::{Feed, News, Patience};
pub use link::Link;
pub use mirror::{Mirror, ObjectId, Trigger};

/// Resolves on SIGTERM or Ctrl-C. They are caught from the call on, not from the first poll.
#[cfg(unix)]
pub fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) = (
        signal(SignalKind::terminate())?,
        signal(SignalKind::interrupt())?,
    );
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

/// Resolves on Ctrl-C.
#[cfg(windows)]
pub fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}
