//! Finds the vocabulary's words in a name such as `NotAllPodsReady` or `HEALTH_OK`.

use std::{collections::HashMap, sync::LazyLock};

use serde::Deserialize;

use super::VOCABULARY;

/// No entry of the vocabulary has more words.
const LONGEST_ENTRY: usize = 4;
/// A state may be followed by a sentence, whose words are not about health.
const MOST_WORDS: usize = 12;

/// The lists under `words` in the vocabulary.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Class {
    Good,
    Goal,
    Step,
    Running,
    Failure,
    Progress,
    Doubt,
    Harmless,
    Unused,
    Negation,
}

static CLASSES: LazyLock<HashMap<String, Class>> = LazyLock::new(|| {
    let lists = VOCABULARY.words.iter();
    lists
        .flat_map(|(class, words)| words.iter().map(|word| (word.replace(' ', ""), *class)))
        .collect()
});

/// A word of the vocabulary, as it is used in one name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Term {
    pub class: Class,
    pub is_negated: bool,
}

/// A name or a short text, taken apart.
pub struct Phrase {
    /// In lower case.
    pub words: Vec<String>,
    pub terms: Vec<Term>,
}

impl Phrase {
    pub fn new(text: &str) -> Self {
        let words = split(text);
        let (mut terms, mut rest, mut is_negated) = (Vec::new(), &words[..], false);
        while let Some(word) = rest.first() {
            let entry = (1..=LONGEST_ENTRY.min(rest.len()))
                .rev()
                .find_map(|length| Some((length, *CLASSES.get(&rest[..length].concat())?)));
            match entry {
                // A negation reaches to the next term, as in `NoPodsFound`.
                Some((_, Class::Negation)) => is_negated = true,
                Some((_, class)) => terms.push(Term {
                    class,
                    is_negated: std::mem::take(&mut is_negated),
                }),
                None => terms.extend(negated_by_prefix(word, is_negated)),
            }
            rest = &rest[entry.map_or(1, |(length, _)| length)..];
        }
        Self { words, terms }
    }

    /// Whether it has a word of this class that is not negated.
    pub fn says(&self, class: Class) -> bool {
        let mut affirmed = self.terms.iter().filter(|term| !term.is_negated);
        affirmed.any(|term| term.class == class)
    }

    /// Whether it has a negated word of one of these classes.
    pub fn denies(&self, classes: &[Class]) -> bool {
        (self.terms.iter()).any(|term| term.is_negated && classes.contains(&term.class))
    }

    pub fn starts_with_one_of(&self, words: &[String]) -> bool {
        self.words.first().is_some_and(|word| words.contains(word))
    }

    pub fn ends_with_one_of(&self, words: &[String]) -> bool {
        self.words.last().is_some_and(|word| words.contains(word))
    }
}

/// `unschedulable` and `noncompliant`.
fn negated_by_prefix(word: &str, is_negated: bool) -> Option<Term> {
    let mut stems = ["un", "non", "not"].into_iter();
    let class = stems.find_map(|prefix| CLASSES.get(word.strip_prefix(prefix)?))?;
    Some(Term {
        class: *class,
        is_negated: !is_negated,
    })
}

/// Splits at whatever is no letter, before a capital that follows a small letter, and before the
/// last capital of a run, as in `DNSReady`.
fn split(text: &str) -> Vec<String> {
    let (mut words, mut word) = (Vec::new(), String::new());
    let (mut letters, mut after_small) = (text.chars().peekable(), false);
    while let Some(letter) = letters.next().filter(|_| words.len() < MOST_WORDS) {
        let before_small = letters.peek().is_some_and(char::is_ascii_lowercase);
        let starts_a_word = letter.is_ascii_uppercase() && (after_small || before_small);
        if (starts_a_word || !letter.is_ascii_alphabetic()) && !word.is_empty() {
            words.push(std::mem::take(&mut word));
        }
        word.extend(Some(letter.to_ascii_lowercase()).filter(char::is_ascii_alphabetic));
        after_small = letter.is_ascii_lowercase();
    }
    words.extend((!word.is_empty()).then_some(word));
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_split_as_people_read_them() {
        for (text, words) in [
            ("DNSReady", "dns ready"),
            ("HEALTH_OK", "health ok"),
            ("app-ready", "app ready"),
            ("Setting up primary", "setting up primary"),
            ("readyToUse", "ready to use"),
            ("é", ""),
        ] {
            assert_eq!(split(text).join(" "), words);
        }
    }

    #[test]
    fn a_negation_reaches_the_next_term_only() {
        let phrase = Phrase::new("NotAllPodsReadyButSynced");
        let negated: Vec<bool> = phrase.terms.iter().map(|term| term.is_negated).collect();
        assert_eq!(negated, [true, false]);
        assert!(Phrase::new("Unschedulable").denies(&[Class::Step]));
        assert!(!Phrase::new("NoErrors").says(Class::Failure));
    }

    #[test]
    fn every_entry_is_in_one_list_and_can_be_found() {
        for (class, entries) in &VOCABULARY.words {
            for entry in entries.iter().filter(|_| *class != Class::Negation) {
                let expected = Term {
                    class: *class,
                    is_negated: false,
                };
                assert_eq!(Phrase::new(entry).terms, [expected], "{entry}");
            }
        }
    }
}
