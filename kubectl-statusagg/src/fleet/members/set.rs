//! From each provider's latest list to who has joined, changed or left.

use std::{collections::BTreeMap, sync::Arc};

use indexmap::IndexMap;

use super::{Member, Source};
use crate::api::text;

#[derive(Clone, Debug, PartialEq)]
pub enum MemberEvent {
    Added(Member),
    Changed(Member),
    Removed(Arc<str>),
}

/// The members of all providers. One that several list is reached as the first of them says.
#[derive(Debug, Default)]
pub struct MemberSet {
    lists: BTreeMap<usize, Vec<Member>>,
    members: IndexMap<Arc<str>, Member>,
    warned: Vec<String>,
}

impl MemberSet {
    /// Replaces the list of the provider with this index.
    pub fn update(&mut self, provider: usize, list: Vec<Member>) -> Vec<MemberEvent> {
        self.lists.insert(provider, list);
        let mut before = std::mem::take(&mut self.members);
        let mut events = Vec::new();
        for listed in self.lists.values().flatten() {
            if let Some(member) = self.admit(listed) {
                events.extend(match before.swap_remove(&member.name) {
                    None => Some(MemberEvent::Added(member.clone())),
                    Some(old) => (old != member).then(|| MemberEvent::Changed(member.clone())),
                });
                self.members.insert(member.name.clone(), member);
            }
        }
        events.extend(before.into_keys().map(MemberEvent::Removed));
        events
    }

    /// `None` if it is a member already. Two lists may also use one name for two clusters, and then
    /// the second must not be hidden.
    fn admit(&self, listed: &Member) -> Option<Member> {
        let Some(first) = self.members.get(&listed.name) else {
            return Some(listed.clone());
        };
        let is_named = ["members", "member-file", "member-kubeconfig"].contains(&first.provider);
        let name = format!("{}@{}", listed.name, listed.provider);
        let is_another = !is_named && first.address() != listed.address();
        let config = listed.config().filter(|_| is_another)?;
        (!self.contains(&name)).then(|| Member {
            name: name.as_str().into(),
            source: Source::Live(config.clone().named(&name)),
            ..listed.clone()
        })
    }

    /// Those of [`Self::duplicates`] that the last call did not have.
    pub fn new_duplicates(&mut self) -> Vec<String> {
        let mut warnings = self.duplicates();
        let warned = std::mem::replace(&mut self.warned, warnings.clone());
        warnings.retain(|warning| !warned.contains(warning));
        warnings
    }

    /// A warning for each cluster that is listed more than once.
    pub fn duplicates(&self) -> Vec<String> {
        let mut names: IndexMap<_, Vec<String>> = IndexMap::new();
        for member in self.lists.values().flatten() {
            if let Some(address) = member.address() {
                let name = format!("{} (--{})", member.name, member.provider);
                names.entry(address).or_default().push(name);
            }
        }
        let repeated = names.into_values().filter(|names| names.len() > 1);
        let warning = |names: Vec<String>| {
            let (times, names) = (names.len(), names.join(", "));
            let names = text::shorten(&names, 200);
            format!("one cluster is listed {times} times: {names}")
        };
        repeated.map(warning).collect()
    }

    /// In the order that the user gave.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Member> + Clone {
        self.members.values()
    }

    pub fn contains(&self, name: &str) -> bool {
        self.members.contains_key(name)
    }

    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    pub fn len(&self) -> usize {
        self.members.len()
    }
}

#[cfg(test)]
mod tests {
    use super::{MemberEvent::*, *};
    use crate::client::ClusterConfig;

    fn member(name: &str, address: &str) -> Member {
        Member::live("members", ClusterConfig::unusable(name, address))
    }

    #[test]
    fn only_the_members_that_differ_make_an_event_whatever_their_order() {
        let mut set = MemberSet::default();
        let before = vec![member("a", "1"), member("b", "1"), member("c", "1")];
        let after = vec![member("d", "1"), member("b", "2"), member("a", "1")];
        set.update(0, before);
        assert_eq!(
            set.update(0, after),
            [
                Added(member("d", "1")),
                Changed(member("b", "2")),
                Removed("c".into())
            ]
        );
    }

    #[test]
    fn a_later_provider_takes_over_a_member_that_the_first_drops() {
        let mut set = MemberSet::default();
        set.update(0, vec![member("a", "named")]);
        assert_eq!(set.update(1, vec![member("a", "listed")]), []);
        assert_eq!(set.update(0, vec![]), [Changed(member("a", "listed"))]);
    }
}
