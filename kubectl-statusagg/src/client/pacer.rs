//! Keeps thousands of logins from starting at once, which would make them all miss their deadlines.

use std::time::Duration;

use tokio::sync::{Semaphore, oneshot};

pub struct Pacer {
    permits: Semaphore,
    longest_hold: Duration,
}

/// It ends when it is dropped, or when its time is up, so that a silent cluster holds up no other.
pub struct Permit {
    _end: oneshot::Sender<()>,
}

impl Pacer {
    pub const fn new(at_once: usize, longest_hold: Duration) -> Self {
        Self {
            permits: Semaphore::const_new(at_once),
            longest_hold,
        }
    }

    pub async fn acquire(&'static self) -> Permit {
        let permit = self.permits.acquire().await;
        let (end, ended) = oneshot::channel();
        tokio::spawn(async move {
            let _ = tokio::time::timeout(self.longest_hold, ended).await;
            drop(permit);
        });
        Permit { _end: end }
    }
}
