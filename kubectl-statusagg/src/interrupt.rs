//! SIGTERM and Ctrl-C. They are caught from the call on, so that an early one is kept for later.

use std::io;

/// A function that resolves on each next signal.
pub fn each() -> io::Result<impl AsyncFnMut()> {
    #[cfg(unix)]
    let (mut interrupt, mut terminate) = {
        use tokio::signal::unix::{SignalKind, signal};
        (
            signal(SignalKind::interrupt())?,
            signal(SignalKind::terminate())?,
        )
    };
    #[cfg(windows)]
    let (mut interrupt, mut terminate) = (
        tokio::signal::windows::ctrl_c()?,
        tokio::signal::windows::ctrl_break()?,
    );
    Ok(async move || {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

/// Resolves on the first signal.
pub fn first() -> io::Result<impl Future<Output = ()>> {
    let mut next = each()?;
    Ok(async move { next().await })
}
