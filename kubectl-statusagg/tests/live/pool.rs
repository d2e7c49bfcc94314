//! The fleets of the live tests: one that most tests share, and three that a test can have to itself.
//!
//! A test that freezes a server mostly waits for timeouts, so the others go on meanwhile.

use std::sync::{Condvar, Mutex, OnceLock};

use statusagg_conformance::local::Fleet;

pub const EVERYWHERE: [&str; 3] = ["hub", "edge-1", "edge-2"];
/// A cluster with an etcd of its own.
pub const APART: &str = "apart";

static SHARED: Servers = Servers::new();
static EXCLUSIVE: [Servers; 3] = [const { Servers::new() }; 3];
static IN_USE: Mutex<[bool; EXCLUSIVE.len()]> = Mutex::new([false; EXCLUSIVE.len()]);
static RELEASED: Condvar = Condvar::new();

/// Each is started for the first test that needs it.
struct Servers {
    fleet: OnceLock<Fleet>,
    apart: OnceLock<Fleet>,
}

impl Servers {
    const fn new() -> Self {
        Self {
            fleet: OnceLock::new(),
            apart: OnceLock::new(),
        }
    }

    /// A test that failed with a server frozen or killed must not fail the rest.
    fn repair(&self) {
        if let Some(apart) = self.apart.get().filter(|_| std::thread::panicking()) {
            let _ = apart.store().restart();
        }
        for cluster in self.fleet.get().into_iter().flat_map(Fleet::clusters) {
            let _ = cluster.thaw();
            if cluster.client().get_text("/readyz").is_err() {
                let _ = cluster.restart();
            }
        }
    }
}

/// One test's use of a fleet. It holds an index into [`EXCLUSIVE`], or none for the shared fleet.
pub struct Claim(Option<usize>);

impl Claim {
    pub fn shared() -> Self {
        Self(None)
    }

    /// Waits until a fleet is free.
    pub fn exclusive() -> Self {
        let mut in_use = IN_USE.lock().unwrap();
        loop {
            if let Some(index) = in_use.iter().position(|taken| !taken) {
                in_use[index] = true;
                return Self(Some(index));
            }
            in_use = RELEASED.wait(in_use).unwrap();
        }
    }

    pub fn fleet(&self) -> &'static Fleet {
        let servers = self.0.map_or(&SHARED, |index| &EXCLUSIVE[index]);
        servers
            .fleet
            .get_or_init(|| Fleet::start(&EVERYWHERE).unwrap())
    }

    /// The fleet of [`APART`].
    pub fn apart(&self) -> &'static Fleet {
        let servers = &EXCLUSIVE[self.0.expect("the test needs a fleet to itself")];
        servers
            .apart
            .get_or_init(|| Fleet::start(&[APART]).unwrap())
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        if let Some(index) = self.0 {
            EXCLUSIVE[index].repair();
            IN_USE.lock().unwrap()[index] = false;
            RELEASED.notify_one();
        }
    }
}
