//! Picks kubeconfig contexts by names and wildcards: `a,edge-*,!edge-7`.

use itertools::Itertools;
use wildmatch::WildMatch;

use super::text;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("no context is named {0:?}{1}")]
    Unknown(String, String),
    #[error("the pattern {0:?} matches no context")]
    NoMatch(String),
    #[error("the pattern {0:?} matches no context other than the hub, which only --no-hub counts")]
    OnlyHub(String),
    #[error(
        "{0:?} is the hub, so it cannot be a member too, but for get, describe, wait and check with --no-hub"
    )]
    Hub(String),
    #[error(
        "a pattern matches {0}, which is the hub; pass --no-hub to count it as a member, or add '!{0}' to leave it out"
    )]
    MatchesHub(String),
    #[error("the patterns leave no member")]
    NoneLeft,
}

/// The contexts that `terms` pick, in the order given. Exclusions alone start from every context.
pub fn pick(
    terms: &[String],
    contexts: &[String],
    hub: Option<&str>,
) -> Result<Vec<String>, Error> {
    let mut picked: Vec<&String> = Vec::new();
    let mut candidates = Vec::from_iter(contexts.iter().filter(|it| Some(it.as_str()) != hub));
    candidates.sort();

    for term in terms.iter().map(|term| term.trim()) {
        let pattern = term.strip_prefix('!').unwrap_or(term);
        let is_exclusion = pattern != term;
        let wildcard = WildMatch::new(pattern);
        let matching = Vec::from_iter(candidates.iter().filter(|it| wildcard.matches(it)));
        if matching.is_empty() && !(is_exclusion && Some(pattern) == hub) {
            return Err(unmatched(pattern, &candidates, hub));
        }
        if !is_exclusion {
            picked.extend(matching);
        }
    }
    if picked.is_empty() {
        picked = candidates;
    }
    picked.retain(|it| covers(terms, it));
    match picked.is_empty() {
        true => Err(Error::NoneLeft),
        false => Ok(picked.into_iter().unique().cloned().collect()),
    }
}

/// As [`pick`], for a kubeconfig that has changed since. A pattern may now match nothing, and a name
/// stays a member even if its context has gone, so that it shows as unreachable.
pub fn follow(terms: &[String], contexts: &[String], hub: Option<&str>) -> Vec<String> {
    let trimmed = terms.iter().map(|term| term.trim());
    let named = trimmed.filter(|term| !term.contains(['!', '*', '?']));
    let all = contexts.iter().map(String::as_str).chain(named);
    let members = all.filter(|name| Some(*name) != hub && covers(terms, name));
    members.sorted().dedup().map(str::to_owned).collect()
}

/// Whether `terms` would pick this context, if it were not the hub.
pub fn covers(terms: &[String], context: &str) -> bool {
    let terms = terms.iter().map(|term| term.trim());
    let (excluded, picked): (Vec<&str>, Vec<&str>) = terms.partition(|term| term.starts_with('!'));
    let matches = |pattern: &&str| WildMatch::new(pattern.trim_start_matches('!')).matches(context);
    (picked.is_empty() || picked.iter().any(matches)) && !excluded.iter().any(matches)
}

fn unmatched(pattern: &str, candidates: &[&String], hub: Option<&str>) -> Error {
    if Some(pattern) == hub {
        Error::Hub(pattern.to_owned())
    } else if hub.is_some_and(|hub| WildMatch::new(pattern).matches(hub)) {
        Error::OnlyHub(pattern.to_owned())
    } else if pattern.contains(['*', '?']) {
        Error::NoMatch(pattern.to_owned())
    } else {
        Error::Unknown(pattern.to_owned(), text::did_you_mean(pattern, candidates))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn picked(terms: &str) -> Result<String, String> {
        let contexts = ["hub", "edge-2", "edge-1", "edge-7", "lab"].map(String::from);
        let terms: Vec<String> = terms.split(',').map(String::from).collect();
        pick(&terms, &contexts, Some("hub"))
            .map(|names| names.join(" "))
            .map_err(|e| e.to_string())
    }

    #[test]
    fn picks_in_the_order_given_and_never_the_hub() {
        assert_eq!(
            picked("lab,edge-*,!edge-7,lab").unwrap(),
            "lab edge-1 edge-2"
        );
        assert_eq!(picked("*").unwrap(), "edge-1 edge-2 edge-7 lab");
        assert_eq!(picked("!edge-?").unwrap(), "lab");
    }

    #[test]
    fn a_term_that_matches_nothing_is_an_error() {
        assert_eq!(
            picked("lob").unwrap_err(),
            r#"no context is named "lob"; did you mean "lab"?"#
        );
        assert!(
            picked("edge-1,h*")
                .unwrap_err()
                .contains(r#""h*" matches no context"#)
        );
        assert!(picked("hub").unwrap_err().contains("is the hub"));
        assert_eq!(
            picked("lab,!lab").unwrap_err(),
            "the patterns leave no member"
        );
    }

    #[test]
    fn a_term_that_no_longer_matches_stops_none_of_the_others() {
        let words = |text: &str| text.split(',').map(String::from).collect::<Vec<_>>();
        let now =
            |terms: &str| follow(&words(terms), &words("hub,edge-1,edge-2"), Some("hub")).join(",");
        assert_eq!(now("edge-*,!edge-7,lab-*"), "edge-1,edge-2");
        assert_eq!(now("edge-1,gone"), "edge-1,gone");
        assert_eq!(now("lab-*"), "");
        assert_eq!(now("!edge-1"), "edge-2");
    }
}
