//! Keeps thousands of logins from starting at once, which would make them all miss their deadlines.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::{
    sync::{Semaphore, oneshot},
    time::{Instant, timeout},
};

pub struct Pacer {
    permits: Semaphore,
    patience: Duration,
    last_end: Mutex<Option<Instant>>,
}

/// It ends when it is dropped. While others end, the machine is only slow, and more logins would
/// not help. Once none has for a while, it is given up, so that silent clusters hold up no other.
pub struct Permit {
    _end: oneshot::Sender<()>,
}

impl Pacer {
    pub const fn new(at_once: usize, patience: Duration) -> Self {
        Self {
            permits: Semaphore::const_new(at_once),
            patience,
            last_end: Mutex::new(None),
        }
    }

    pub async fn acquire(&'static self) -> Permit {
        let permit = self.permits.acquire().await;
        let (end, mut ended) = oneshot::channel();
        tokio::spawn(async move {
            let _permit = permit;
            while timeout(self.patience, &mut ended).await.is_err() {
                if (self.last_end.lock()).is_none_or(|at| at.elapsed() >= self.patience) {
                    return;
                }
            }
            *self.last_end.lock() = Some(Instant::now());
        });
        Permit { _end: end }
    }
}
