//! Copies that a label selector hides.
//!
//! The servers apply `-l`, so that an instance holds only its share. But a copy need not carry the
//! hub's labels, least of all while a label is being changed. So before an object is called missing
//! it is looked for by name, and again at every probe for as long as no watch shows it.

use std::collections::{BTreeMap, BTreeSet};

use super::Link;
use crate::{
    cluster,
    fleet::Scope,
    model::{Key, Object, Resource},
};

/// The selected objects of one kind that one member's watch does not show.
#[derive(Debug, Default)]
pub struct Strays {
    keys: BTreeMap<Key, Stray>,
    is_looking: bool,
}

#[derive(Debug, Default)]
struct Stray {
    was_looked_for: bool,
    /// The look-up under way began after this went astray, so its answer is no older than that.
    is_asked: bool,
}

impl Strays {
    pub fn add(&mut self, key: &Key) {
        self.keys.entry(key.clone()).or_default();
    }

    pub fn remove(&mut self, key: &Key) -> bool {
        self.keys.remove(key).is_some()
    }

    /// Whether nothing is known yet of this object's copy.
    pub fn is_open(&self, key: &Key) -> bool {
        self.keys
            .get(key)
            .is_some_and(|stray| !stray.was_looked_for)
    }

    /// Starts a look-up of the new strays, or of `all`, unless one is under way.
    pub fn ask(&mut self, all: bool) -> Option<BTreeSet<Key>> {
        if self.is_looking {
            return None;
        }
        let mut asked = BTreeSet::new();
        for (key, stray) in self
            .keys
            .iter_mut()
            .filter(|(_, stray)| all || !stray.was_looked_for)
        {
            stray.is_asked = true;
            asked.insert(key.clone());
        }
        self.is_looking = !asked.is_empty();
        self.is_looking.then_some(asked)
    }

    /// Ends the look-up, and returns the keys that its answer, if it had one, holds for,
    /// each with whether this is the first answer for it.
    pub fn finish(&mut self, answered: bool) -> Vec<(Key, bool)> {
        self.is_looking = false;
        let mut settled = Vec::new();
        for (key, stray) in &mut self.keys {
            if std::mem::take(&mut stray.is_asked) && answered {
                settled.push((key.clone(), !stray.was_looked_for));
                stray.was_looked_for = true;
            }
        }
        settled
    }
}

/// The copies with these keys, whatever their labels.
pub async fn look_up(
    link: &Link,
    resource: &Resource,
    keys: BTreeSet<Key>,
) -> Result<BTreeMap<Key, Object>, cluster::Error> {
    let cluster = link.cluster().await?;
    let scope = Scope {
        keys,
        ..Scope::default()
    };
    let mut found = BTreeMap::new();
    for query in scope.queries() {
        let keep =
            |copy: Object| found.extend(scope.selects(&copy).then(|| (copy.key(), copy.slimmed())));
        cluster.list_any_version(resource, &query, keep).await?;
    }
    Ok(found)
}
