//! Keeps values that can be secret, and commands to a CI runner, out of all that a run prints or saves.
//!
//! An object is masked by where a value stands in it ([`Place`]). Free text, such as a log or a
//! server's message, is masked by the values that the run has seen in such places ([`learn`]).

mod place;
#[cfg(test)]
mod tests;
mod text;

use std::sync::atomic::{AtomicBool, Ordering};

pub use place::Place;
pub use text::{inert, learn, learn_credentials, printable, scrub};

/// Stands in for a value.
pub const HIDDEN: &str = "(hidden)";

static SHOWS_VALUES: AtomicBool = AtomicBool::new(false);

/// From now on only credentials and the values of Secrets are hidden.
pub fn show_values() {
    SHOWS_VALUES.store(true, Ordering::Relaxed);
}

fn shows_values() -> bool {
    SHOWS_VALUES.load(Ordering::Relaxed)
}
