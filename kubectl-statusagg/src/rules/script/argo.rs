//! Argo CD's health scripts, and which one is for which kind. A script reads the global `obj`, and
//! returns a status and a message.

use std::fmt;

use k8s_openapi::jiff::Timestamp;
use regex::Regex;
use serde_json::Value;

use super::{Error, Operation, Program, convert};
use crate::api::{GroupKind, text};

/// A message ends up in conditions and tables, and a script can return one of any size.
const MESSAGE_BYTES: usize = 2048;

/// One compiled `health.lua`.
#[derive(Debug, Clone)]
pub struct ArgoScript(Program);

/// What a script returns.
#[derive(Debug, PartialEq)]
pub struct ArgoHealth {
    /// `Healthy`, `Degraded`, `Progressing`, `Suspended`, `Missing` or `Unknown`.
    pub status: &'static str,
    pub message: String,
}

const STATUSES: [&str; 5] = ["Healthy", "Degraded", "Progressing", "Suspended", "Missing"];

impl ArgoScript {
    /// Compiles a script without running it. `name` stands for it in errors.
    ///
    /// # Errors
    /// If its syntax is wrong.
    pub fn compile(name: &str, source: &str) -> Result<Self, Error> {
        Program::compile(name, Operation::ArgoHealth, source).map(Self)
    }

    pub fn may_read_clock(&self) -> bool {
        self.0.may_read_clock
    }

    /// As in Argo CD, nil and a status that it does not have are Unknown.
    ///
    /// # Errors
    /// If the script fails, passes a limit or returns neither a table nor nil.
    pub fn health(&self, object: &Value, now: Timestamp) -> Result<ArgoHealth, Error> {
        self.0.call(&[object], now, |result| {
            if !result.is_table() && !result.is_nil() {
                return Err(convert::expected("a table", &result));
            }
            let field = |name: &str| {
                let field: mlua::LuaString = result.as_table()?.raw_get(name).ok()?;
                Some(field.to_string_lossy())
            };
            let (status, message) = (field("status"), field("message").unwrap_or_default());
            let known = STATUSES.iter().find(|it| Some(**it) == status.as_deref());
            Ok(ArgoHealth {
                status: known.unwrap_or(&"Unknown"),
                message: text::shorten(&message, MESSAGE_BYTES).into_owned(),
            })
        })
    }
}

/// A script that has not been compiled, nor perhaps read. Most are for kinds that nobody selects.
pub struct ArgoSource {
    /// As Argo CD spells it: `GROUP/KIND`, or `KIND` in the core group. It may have wildcards.
    pub key: String,
    /// As in Argo CD, a script in `argocd-cm` goes before one in a folder.
    pub is_override: bool,
    pub load: Box<dyn Fn() -> Result<ArgoScript, Error> + Send + Sync>,
}

impl fmt::Debug for ArgoSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the health script of {}", self.key)
    }
}

/// An exact key goes before a wildcard, and a later script before an earlier one.
pub fn source_for<'a>(all: &'a [ArgoSource], kind: &GroupKind) -> Option<&'a ArgoSource> {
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
