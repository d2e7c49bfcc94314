//! Keeps thousands of logins from starting at once, which would make them all miss their deadlines.

use std::time::Duration;

use tokio::sync::{Semaphore, oneshot};

pub struct Pacer {
    turns: Semaphore,
    longest_turn: Duration,
}

/// It ends when it is dropped, or when its time is up, so that a silent cluster holds up no other.
pub struct Turn {
    _end: oneshot::Sender<()>,
}

impl Pacer {
    pub const fn new(at_once: usize, longest_turn: Duration) -> Self {
        Self {
            turns: Semaphore::const_new(at_once),
            longest_turn,
        }
    }

    pub async fn turn(&'static self) -> Turn {
        let permit = self.turns.acquire().await;
        let (end, ended) = oneshot::channel();
        tokio::spawn(async move {
            let _ = tokio::time::timeout(self.longest_turn, ended).await;
            drop(permit);
        });
        Turn { _end: end }
    }
}
