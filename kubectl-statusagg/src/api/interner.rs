//! One allocation for values that are equal.

use std::{
    collections::HashSet,
    hash::Hash,
    sync::{Arc, LazyLock},
};

use parking_lot::Mutex;

pub(super) struct Interner<T: ?Sized>(LazyLock<Mutex<HashSet<Arc<T>>>>);

impl<T: ?Sized + Eq + Hash> Interner<T> {
    pub const fn new() -> Self {
        Self(LazyLock::new(Mutex::default))
    }

    pub fn share(&self, value: Arc<T>) -> Arc<T> {
        let mut all = self.0.lock();
        if let Some(known) = all.get(&value) {
            return known.clone();
        }
        // Those that nothing else holds any more go before the set would grow.
        if all.len() == all.capacity() {
            all.retain(|it| Arc::strong_count(it) > 1);
            let kept = all.len();
            all.reserve(kept);
        }
        all.insert(value.clone());
        value
    }
}
