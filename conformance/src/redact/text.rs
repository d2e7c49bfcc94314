//! Free text: logs, and the messages of servers and controllers.

use std::collections::BTreeSet;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use base64::prelude::{BASE64_STANDARD, Engine};
use regex::Regex;
use serde_json::Value;

use super::{HIDDEN, Place, shows_values};

/// A shorter value would match ordinary words and numbers.
const SHORTEST_SECRET: usize = 6;
const SHORTEST_VALUE: usize = 8;

#[derive(Default)]
struct Seen {
    /// Credentials, and the values of Secrets.
    secrets: BTreeSet<String>,
    /// Values that can be secret, such as those of variables.
    values: BTreeSet<String>,
    /// What objects show openly. A command that is also the name of its container is no secret.
    public: BTreeSet<String>,
}

fn seen() -> MutexGuard<'static, Seen> {
    static SEEN: LazyLock<Mutex<Seen>> = LazyLock::new(Mutex::default);
    SEEN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The patterns are fixed, and the tests compile each of them.
fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).unwrap_or_else(|error| unreachable!("{error}"))
}

/// Remembers the hidden values of an object, so that [`scrub`] finds them in any text.
pub fn learn(object: &Value) {
    static SECRET_FIELD: LazyLock<Regex> =
        LazyLock::new(|| regex("(?i)(password|passphrase|token|secret|credentials?|key)$"));
    let is_secret = object["kind"] == "Secret";
    let mut seen = seen();
    Place::of(object).walk("", object, &mut |place, field, text| match place {
        Place::Hidden if is_secret => {
            let decoded = BASE64_STANDARD.decode(text).ok();
            let decoded = decoded.and_then(|bytes| String::from_utf8(bytes).ok());
            for text in decoded.as_deref().into_iter().chain([text]) {
                seen.secrets.extend(spellings(text, SHORTEST_SECRET));
            }
        }
        // Its values are our own words, which reports use too.
        _ if field == crate::workloads::ANNOTATION => {}
        // Most of a custom kind's values are names, which messages need.
        Place::Custom if !SECRET_FIELD.is_match(field) => {}
        Place::Hidden | Place::Custom => seen.values.extend(spellings(text, SHORTEST_VALUE)),
        _ if matches!(field, "name" | "namespace" | "kind" | "image") => {
            seen.public.extend([text.to_owned(), text.to_lowercase()]);
        }
        _ => {}
    });
}

/// Remembers the credentials in the `user` of a kubeconfig.
pub fn learn_credentials(user: &Value) {
    let mut seen = seen();
    Place::Open.walk("", user, &mut |place, field, text| {
        let is_credential = field.ends_with("token")
            || matches!(field, "password" | "client-key-data" | "client-secret");
        if is_credential {
            seen.secrets.extend(spellings(text, SHORTEST_SECRET));
        } else if place.hides() && field != "command" {
            seen.values.extend(spellings(text, SHORTEST_VALUE));
        }
    });
}

/// The ways in which a value turns up in a text: whole, line by line, without its flag, and quoted.
fn spellings(text: &str, shortest: usize) -> impl Iterator<Item = String> {
    let after_flag = text.strip_prefix('-').and_then(|flag| flag.split_once('='));
    let parts = [text]
        .into_iter()
        .chain(text.lines())
        .chain(after_flag.map(|(_, value)| value));
    let long = parts
        .map(str::trim)
        .filter(move |part| part.len() >= shortest);
    long.flat_map(|part| {
        let quoted = Value::from(part).to_string();
        [part.to_owned(), quoted[1..quoted.len() - 1].to_owned()]
    })
}

/// `raw` without the values that were learned, and without what has the form of a credential.
pub fn scrub(raw: &str) -> String {
    static CREDENTIALS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
        [
            r#"(://)[^\s/"]+(@)"#,
            r"(?i)(\bbearer |\bauthorization\W{1,5}basic )[\w.~+/=-]{8,}()",
            r#"(?i)((?:token|password|secret|api_?key|sig|signature)(?:=|\\?": ?\\?"))[^\s"&\\]{4,}()"#,
            r"()\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]+()",
        ]
        .map(regex)
    });
    // An API server repeats the value that it refuses.
    static REFUSED: LazyLock<Regex> = LazyLock::new(|| {
        regex(r#"((?:Invalid|Unsupported|Duplicate) value: )"(?:[^"\\]|\\.)*"()"#)
    });
    let seen = seen();
    let values = seen.values.difference(&seen.public);
    let mut known: Vec<_> = values.filter(|_| !shows_values()).collect();
    known.extend(&seen.secrets);
    // One value may be a part of another.
    known.sort_by_key(|value| std::cmp::Reverse(value.len()));
    let text = known
        .into_iter()
        .fold(raw.to_owned(), |text, value| text.replace(value, HIDDEN));
    let forms = CREDENTIALS
        .iter()
        .chain((!shows_values()).then(|| &*REFUSED));
    forms.fold(text, |text, form| {
        form.replace_all(&text, format!("${{1}}{HIDDEN}${{2}}"))
            .into_owned()
    })
}

/// `text` with a space in whatever GitHub Actions, Azure Pipelines or TeamCity would take for a command.
pub fn inert(text: &str) -> String {
    static COMMAND: LazyLock<Regex> = LazyLock::new(|| regex(r"(?m)(^\s*:)(:)|(#)(#\w*\[)"));
    COMMAND.replace_all(text, "${1}${3} ${2}${4}").into_owned()
}

/// Text from a cluster or a process, with no secret, and nothing that a terminal or a CI runner
/// obeys or that XML forbids.
pub fn printable(raw: &str) -> String {
    let mut text = String::with_capacity(raw.len());
    for letter in scrub(raw).replace("\r\n", "\n").chars() {
        let is_control = letter.is_control() && !matches!(letter, '\n' | '\t');
        if is_control || matches!(letter, '\u{fffe}' | '\u{ffff}') {
            text.extend(letter.escape_unicode());
        } else {
            text.push(letter);
        }
    }
    inert(&text)
}
