//! Handing each feed's news to the kind that it is about.

use super::{Mirror, feeds::Subject};
use crate::{
    cluster::Query,
    engine::Reach,
    fleet::{self, karmada},
    model::Packed,
    terminal,
    watch::{News, adds_to_outage},
};

impl Mirror {
    pub(super) fn hear(&mut self, feed: usize, news: News) -> Result<(), fleet::Error> {
        let is_first = self.note_reach(feed, &news)?;
        let state = &self.feeds.states[feed];
        let heard = match state.subject {
            Subject::Hub { kind } => {
                let live: Vec<bool> = self.members.iter().map(Option::is_some).collect();
                self.kinds[kind].hear_hub(&state.query, news, &live);
                kind..kind + 1
            }
            Subject::Member { kind, member } => {
                self.kinds[kind].hear_member(member, feed, &state.query, news);
                kind..kind + 1
            }
            Subject::Bindings { namespaced } => {
                self.hear_bindings(namespaced, &state.query.clone(), news);
                0..self.kinds.len()
            }
        };
        self.kinds[heard]
            .iter_mut()
            .for_each(|kind| kind.unheard -= usize::from(is_first));
        Ok(())
    }

    /// Says when a cluster goes or comes back, and returns whether this ends the wait for a feed.
    fn note_reach(&mut self, feed: usize, news: &News) -> Result<bool, fleet::Error> {
        let state = &self.feeds.states[feed];
        let (is_member, is_lost) = (
            matches!(state.subject, Subject::Member { .. }),
            matches!(news, News::Lost(_)),
        );
        if is_lost || state.is_lost {
            let is_again = is_lost && state.is_lost;
            let cluster = state.cluster.clone();
            let was_lost = self.feeds.is_lost(&cluster);
            self.feeds.states[feed].is_lost = is_lost;
            match news {
                News::Lost(error) if !is_member && !self.has_synced => {
                    return Err(error.clone().into());
                }
                News::Lost(error) if !was_lost || adds_to_outage(error, is_again) => {
                    terminal::warn(format_args!("{cluster} is unreachable: {error}"));
                }
                _ if !self.feeds.is_lost(&cluster) => {
                    terminal::note(format_args!("{cluster} answers again"))
                }
                _ => {}
            }
        }
        // A lost member is news to act on. Without the hub's objects there is nothing to act on.
        let counts = is_member || !is_lost;
        Ok(counts && !std::mem::replace(&mut self.feeds.states[feed].was_heard, true))
    }

    fn hear_bindings(&mut self, namespaced: bool, query: &Query, news: News) {
        let (kind, key) = match news {
            News::Listed(bindings) => {
                self.bindings.retain(|(_, key)| {
                    key.namespace.is_empty() == namespaced || !query.covers(key)
                });
                for binding in bindings.iter().map(Packed::unpack) {
                    self.bindings.insert(&binding, &self.fleet.targets);
                }
                return self.touch_all();
            }
            News::Changed(binding) if self.bindings.insert(&binding, &self.fleet.targets) => {
                karmada::bound_object(&binding)
            }
            News::Gone(binding) => {
                let object = karmada::bound_object(&binding);
                self.bindings.retain(|known| *known != object);
                object
            }
            News::Changed(_) | News::NotServed | News::Lost(_) => return,
        };
        self.kinds
            .iter_mut()
            .filter(|k| k.target.kind.resource.kind == kind)
            .for_each(|k| k.touch([key.clone()]));
    }

    /// Looks up the new strays by name, or with `all` the old ones too.
    pub(super) fn look_for_strays(&mut self, all: bool) {
        let kinds = self.kinds.iter_mut().enumerate();
        for (index, kind) in
            kinds.filter(|(_, kind)| kind.unheard == 0 && kind.target.may_have_strays())
        {
            for (member, link) in self.members.iter().enumerate() {
                let answers = kind.inventory.members[member].reach == Reach::Answered;
                if let Some(link) = link.as_ref().filter(|_| answers)
                    && let Some(keys) = kind.strays[member].ask(all)
                {
                    self.feeds
                        .look_up(index, member, link, &kind.target.kind.resource, keys);
                }
            }
        }
    }
}
