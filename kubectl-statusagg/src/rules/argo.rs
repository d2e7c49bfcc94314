//! Argo CD's health scripts among the user's rules: which one is for which kind.

use std::fmt;

use regex::Regex;

use crate::{
    api::GroupKind,
    rules::script::{self, ArgoScript},
};

/// A script that has not been compiled, nor perhaps read. Most are for kinds that nobody selects.
pub struct ArgoSource {
    /// As Argo CD spells it: `GROUP/KIND`, or `KIND` in the core group. It may have wildcards.
    pub key: String,
    /// As in Argo CD, a script in `argocd-cm` goes before one in a folder.
    pub is_override: bool,
    pub load: Box<dyn Fn() -> Result<ArgoScript, script::Error> + Send + Sync>,
}

impl fmt::Debug for ArgoSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the health script of {}", self.key)
    }
}

/// An exact key goes before a wildcard, and a later script before an earlier one.
pub(super) fn source_for<'a>(all: &'a [ArgoSource], kind: &GroupKind) -> Option<&'a ArgoSource> {
    let key = match kind.group.as_str() {
        "" => kind.kind.clone(),
        group => format!("{group}/{}", kind.kind),
    };
    let matches = |pattern: &str| match pattern.contains(['*', '?', '[', '{', '\\']) {
        true => glob(pattern).is_some_and(|glob| glob.is_match(&key)),
        false => pattern == key,
    };
    let matching = all.iter().filter(|it| matches(&it.key));
    matching.max_by_key(|it| (it.is_override, it.key == key))
}

/// A key as Argo CD's glob, which has `*`, `?`, `[a-c]`, `[!a]` and `{A,B}`. `None` if it is malformed.
pub fn glob(key: &str) -> Option<Regex> {
    let (mut regex, mut braces, mut in_class) = (String::new(), 0, false);
    let mut letters = key.chars().peekable();
    while let Some(letter) = letters.next() {
        regex += &match letter {
            '\\' => regex::escape(&letters.next()?.to_string()),
            '-' | ']' if in_class => letter.into(),
            _ if in_class => regex::escape(&letter.to_string()),
            '[' => letters.next_if_eq(&'!').map_or("[", |_| "[^").into(),
            '*' => ".*".into(),
            '?' => ".".into(),
            '{' => "(".into(),
            '}' => ")".into(),
            ',' if braces > 0 => "|".into(),
            _ => regex::escape(&letter.to_string()),
        };
        in_class = letter == '[' || (in_class && letter != ']');
        braces += i32::from(letter == '{') - i32::from(letter == '}');
    }
    Regex::new(&format!("^{regex}$")).ok()
}
