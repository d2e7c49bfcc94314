//! SIGTERM and Ctrl-C. They are caught from the call on, so that an early one is kept for later.

use std::{
    io,
    sync::atomic::{AtomicBool, Ordering},
};

static IS_CAUGHT: AtomicBool = AtomicBool::new(false);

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
    IS_CAUGHT.store(true, Ordering::Relaxed);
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

/// Has `clean_up` run before a signal ends the process, in a command that does not catch it.
/// Only the first call counts.
pub fn before_default_exit(clean_up: fn()) {
    #[cfg(unix)]
    {
        use signal_hook::{
            consts::{SIGINT, SIGTERM},
            iterator::Signals,
            low_level::emulate_default_handler,
        };
        static START: std::sync::Once = std::sync::Once::new();
        START.call_once(|| {
            let Ok(mut signals) = Signals::new([SIGINT, SIGTERM]) else {
                return;
            };
            std::thread::spawn(move || {
                for signal in signals.forever() {
                    if !IS_CAUGHT.load(Ordering::Relaxed) {
                        clean_up();
                        let _ = emulate_default_handler(signal);
                    }
                }
            });
        });
    }
    // On Windows, Ctrl-C reaches every process of the console.
    #[cfg(windows)]
    let _ = clean_up;
}
