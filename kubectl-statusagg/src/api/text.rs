//! Text that people read.

use std::{borrow::Cow, fmt::Write, sync::LazyLock};

use regex::{Captures, Regex};

/// `; did you mean "x"?` for the candidate nearest to `name`, or nothing if there is none.
pub fn did_you_mean(name: &str, candidates: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let nearest = candidates
        .into_iter()
        .min_by_key(|candidate| distance(name, candidate.as_ref()));
    nearest.map_or_else(String::new, |nearest| {
        format!("; did you mean {:?}?", nearest.as_ref())
    })
}

/// Whether `name` could be a slip of the finger for `known`.
pub fn is_near(name: &str, known: &str) -> bool {
    distance(name, known) <= known.len().div_ceil(4)
}

fn distance(name: &str, known: &str) -> usize {
    strsim::damerau_levenshtein(&name.to_lowercase(), &known.to_lowercase())
}

/// Whether `name` is `pattern`, in which `*` stands for any text.
pub fn matches(pattern: &str, name: &str) -> bool {
    pattern == name || (pattern.contains('*') && wildmatch::WildMatch::new(pattern).matches(name))
}

/// Whether it has only ASCII letters, digits and `punctuation`.
pub fn is_word(text: &str, punctuation: &str) -> bool {
    (text.chars()).all(|c| c.is_ascii_alphanumeric() || punctuation.contains(c))
}

/// Lower-case letters, digits and inner hyphens, of any length.
pub fn is_dns_label(text: &str) -> bool {
    !text.is_empty() && is_word(text, "-") && text.trim_matches('-').to_lowercase() == text
}

/// `1 member`, `2 members`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A CRC-32 in hexadecimal, which is the same in every release.
pub fn checksum(text: &str) -> String {
    let mut checksum = flate2::Crc::new();
    checksum.update(text.as_bytes());
    format!("{:08x}", checksum.sum())
}

/// At most `bytes` of `text`, cut on a character boundary and marked where it is cut.
pub fn shorten(text: &str, bytes: usize) -> Cow<'_, str> {
    const MARK: &str = "...";
    if text.len() <= bytes {
        return text.into();
    }
    let end = text.floor_char_boundary(bytes.saturating_sub(MARK.len()));
    format!("{}{MARK}", &text[..end]).into()
}

/// The same, but with the end kept too, which is where a wrapped error has its cause.
pub fn shorten_middle(text: &str, bytes: usize) -> Cow<'_, str> {
    if text.len() <= bytes {
        return text.into();
    }
    let end = &text[text.ceil_char_boundary(text.len() - bytes / 3)..];
    shorten(text, bytes - end.len()) + end
}

/// Text from a cluster on one line, with nothing in it that a terminal would act on.
pub fn printable(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\n' | '\r' | '\t' => line.push(' '),
            c if is_unprintable(c) => line.extend(c.escape_unicode()),
            c => line.push(c),
        }
    }
    line
}

/// Whether a terminal would act on this character or reorder the text around it, or a YAML or XML
/// parser would refuse it or take it for a line break.
pub fn is_unprintable(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// The same JSON with its unprintable characters escaped.
pub fn escape(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        if c != '\n' && is_unprintable(c) {
            let _ = write!(escaped, "\\u{:04x}", u32::from(c));
        } else {
            escaped.push(c);
        }
    }
    escaped
}

/// A value as a printable line of JSON, with its newline.
pub fn json_line(value: &impl serde::Serialize) -> serde_json::Result<String> {
    Ok(escape(&serde_json::to_string(value)?) + "\n")
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// Text without the login of any URL, and with `***` for the value of a quoted Authorization header.
/// JSON stays valid.
pub fn masked(text: &str) -> Cow<'_, str> {
    static CREDENTIALS: LazyLock<Regex> = LazyLock::new(|| {
        let header = r"(?i-u:authorization[[:punct:] ]{1,8}(?:bearer|basic) )";
        pattern(&format!(
            r#"(://)[^[:space:]/"\\]*@|({header})[[:alnum:]._~+/=:-]+"#
        ))
    });
    // Nearly all text has neither, and then the pattern is never compiled.
    if !["@", "uthorization", "UTHORIZATION"]
        .iter()
        .any(|it| text.contains(it))
    {
        return text.into();
    }
    CREDENTIALS.replace_all(text, |found: &Captures<'_>| match found.get(2) {
        Some(header) => format!("{}***", header.as_str()),
        None => "://".to_owned(),
    })
}

/// As [`masked`], and without `secret`, or any start of it that is too long to be chance.
pub fn masked_with(text: &str, secret: &str) -> String {
    let Some(start) = secret.get(..secret.len().clamp(8, 16)) else {
        return masked(text).into();
    };
    let (mut rest, mut kept) = (text, String::new());
    while let Some(at) = rest.find(start) {
        let same = rest[at..]
            .chars()
            .zip(secret.chars())
            .take_while(|(a, b)| a == b);
        kept += &format!("{}***", &rest[..at]);
        rest = &rest[at + same.map(|(c, _)| c.len_utf8()).sum::<usize>()..];
    }
    masked(&(kept + rest)).into()
}

/// Output in which no CI runner finds a command: `##[error]`, `##vso[` or `##teamcity[` anywhere, or
/// `::` at the start of a line. One character becomes an escape that JSON reads back as it was.
pub fn without_ci_commands(output: &str) -> Cow<'_, str> {
    static COMMAND: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)##([[:alpha:]]*\[)|^(\s*)::"));
    if !output.contains("##") && !output.contains("::") {
        return output.into();
    }
    COMMAND.replace_all(output, |found: &Captures<'_>| match found.get(1) {
        Some(rest) => format!(r"#\u0023{}", rest.as_str()),
        None => format!(r"{}\u003a:", &found[2]),
    })
}

/// An error and its causes on one line.
pub fn with_causes(error: &dyn std::error::Error) -> String {
    let mut line = error.to_string();
    for cause in std::iter::successors(error.source(), |cause| cause.source()) {
        // Many libraries print their cause and return it as well.
        let cause = cause.to_string();
        if !line.contains(&cause) {
            line = format!("{line}: {cause}");
        }
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shortens_on_a_character_boundary() {
        assert_eq!(shorten("ééééé", 8), "éé...");
        assert_eq!(shorten("ééééé", 10), "ééééé");
    }

    #[test]
    fn credentials_are_masked() {
        for (text, expected) in [
            (
                "clone https://me:p@ss@git.test/a@v1: no",
                "clone https://git.test/a@v1: no",
            ),
            (
                r#"{"url":"oci://r.test","by":"me@r.test"}"#,
                r#"{"url":"oci://r.test","by":"me@r.test"}"#,
            ),
            (
                r#""authorization": ["Bearer a.b-c"]"#,
                r#""authorization": ["Bearer ***"]"#,
            ),
            (
                "Proxy-Authorization: Basic YTpi;",
                "Proxy-Authorization: Basic ***;",
            ),
            (
                "no token 0123456789abcdefghij, nor 0123456789abcdefg...",
                "no token ***, nor ***...",
            ),
            ("basic authorization failed", "basic authorization failed"),
        ] {
            assert_eq!(masked_with(text, "0123456789abcdefghij"), expected);
        }
    }

    #[test]
    fn a_ci_runner_finds_no_command() {
        assert_eq!(
            without_ci_commands("a ###[error] ##vso[x]\n\u{a0} ::error::[::1] ## [x]"),
            "a ##\\u0023[error] #\\u0023vso[x]\n\u{a0} \\u003a:error::[::1] ## [x]"
        );
    }

    #[test]
    fn escape_sequences_become_text() {
        assert_eq!(printable("a\x1b[2J\nb\u{9b}"), r"a\u{1b}[2J b\u{9b}");
    }
}
