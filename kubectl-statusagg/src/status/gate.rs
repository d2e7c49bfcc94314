//! Whether `wait` may end, given who blocks it.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{Blocker, Limit};

/// The user's choices of when to stop waiting.
#[derive(Clone, Copy, Debug)]
pub struct Gate {
    /// How many members may fall short.
    pub allowed: Limit,
    pub fails_fast: bool,
}

/// How a wait ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Ending {
    Met,
    /// More members are Failing than may fall short.
    Failing,
    TimedOut,
}

impl Gate {
    /// `None` while there is reason to wait. `expected` counts the members that should hold a copy.
    pub fn decide<'a>(
        self,
        blockers: impl Iterator<Item = &'a Blocker> + Clone,
        expected: usize,
    ) -> Option<Ending> {
        // Whatever is allowed, a pass needs one member's evidence, and that for every object.
        let has_evidence = blockers.clone().all(|it| !it.is_everywhere);
        let allowed = self.allowed.of(expected).min(expected.saturating_sub(1));
        let short: BTreeSet<&str> = blockers.clone().map(|it| it.member.as_str()).collect();
        if has_evidence && short.len() <= allowed && !short.contains("") {
            return Some(Ending::Met);
        }
        let failing = blockers.filter(|it| it.is_failing).map(|it| &it.member);
        (self.fails_fast && BTreeSet::from_iter(failing).len() > allowed).then_some(Ending::Failing)
    }
}

#[cfg(test)]
mod tests {
    use super::{Ending::*, *};

    /// A member with a `!` is Failing, and `-` is a blocker that is no member's.
    fn decide(allowed: &str, fails_fast: bool, members: &str) -> Option<Ending> {
        let blocker = |word: &str| Blocker {
            is_failing: word.ends_with('!'),
            ..Blocker::new(word.trim_end_matches(['!', '-']), "why")
        };
        let blockers: Vec<Blocker> = members.split_whitespace().map(blocker).collect();
        let allowed = allowed.parse().unwrap();
        Gate {
            allowed,
            fails_fast,
        }
        .decide(blockers.iter(), 4)
    }

    #[test]
    fn a_member_counts_once_however_many_objects_it_blocks() {
        assert_eq!(decide("0", false, ""), Some(Met));
        assert_eq!(decide("0", false, "a!"), None);
        assert_eq!(decide("25%", false, "a a!"), Some(Met));
        assert_eq!(decide("49%", false, "a b"), None);
    }

    #[test]
    fn no_allowance_covers_every_member_or_a_missing_object() {
        assert_eq!(decide("100%", false, "a b c"), Some(Met));
        assert_eq!(decide("100%", false, "a b c d"), None);
        assert_eq!(decide("3", false, "-"), None);
    }

    #[test]
    fn it_fails_fast_only_when_more_fail_than_are_allowed() {
        assert_eq!(decide("0", true, "a"), None);
        assert_eq!(decide("0", true, "- a b!"), Some(Failing));
        assert_eq!(decide("1", true, "a b!"), None);
        assert_eq!(decide("1", true, "a! b!"), Some(Failing));
    }
}
