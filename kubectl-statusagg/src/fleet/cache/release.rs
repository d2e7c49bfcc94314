//! Following a release, whose objects and manifests change with each revision.

use std::{collections::BTreeSet, rc::Rc, time::Duration};

use futures::{StreamExt, stream};

use super::{FleetCache, pollers::Polled};
use crate::fleet::{
    Origin,
    release::{Contents, Release},
};

const INTERVAL: Duration = Duration::from_secs(1);

impl FleetCache {
    /// Has the records read again in a moment, from those who are members now.
    pub(super) fn poll_release(&mut self) {
        let fleet = &self.fleet;
        let Some(mut release) = fleet.release.clone().filter(|_| self.timeouts.is_some()) else {
            return;
        };
        let clients = fleet.all_clients();
        let (selection, rules) = (fleet.selection.clone(), fleet.rules.clone());
        let names = |it: &Release| BTreeSet::from_iter(it.objects().into_keys());
        let (before, unresolved) = (names(&release), release.unresolved(&fleet.targets));
        let poll = async move {
            tokio::time::sleep(INTERVAL).await;
            let has_changed = release.read(&clients).await;
            let has_same_objects = names(&release) == before;
            // A kind that no member serves is asked for again, as a release may bring its own CRDs.
            let mut contents = None;
            if !has_same_objects || !unresolved.is_empty() {
                let read = release.contents(&clients, &selection, &rules).await;
                // After an error every kind is unresolved, which makes the release Unknown.
                let read = read.unwrap_or_else(|_| release.alone());
                let is_new = !has_same_objects || release.unresolved(&read.targets) != unresolved;
                contents = is_new.then_some(read);
            }
            let is_news = has_changed || contents.is_some();
            Polled::Release(is_news.then(|| Box::new((release, contents))))
        };
        self.pollers.push(stream::once(poll).boxed_local());
    }

    /// Takes in new records. With other objects than before, all lists start anew.
    pub(super) fn apply_release(&mut self, release: Release, contents: Option<Contents>) {
        let fleet = &mut self.fleet;
        if let Some(Contents { objects, targets }) = contents {
            (fleet.origin, fleet.targets) = (Rc::new(Origin::Manifests(objects)), targets);
            self.store.select_anew(fleet.origin.clone(), &fleet.targets);
        }
        self.store.manifests = Rc::new(release.manifests());
        let mut copies = release.copies(&fleet.targets);
        copies.retain(|it| fleet.members.contains(&it.member));
        self.store.load(copies);
        self.store.touch_all();
        fleet.release = Some(release);
    }
}
