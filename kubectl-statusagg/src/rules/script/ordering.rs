//! Makes a script's tables remember the order in which they gain keys.
//!
//! Karmada's Lua iterates in that order, and its scripts rely on it: they collect conditions by
//! type, and the last in the resulting list is a job's state. Lua has no hook for a new table, so
//! each `{}` in the source is passed through a function of the prelude.

/// Wraps every empty table constructor of a valid script. Line numbers stay as they are.
pub fn instrument(source: &str) -> String {
    let tokens = tokens(source);
    let mut result = String::new();
    let mut copied = 0;
    for (index, pair) in tokens.windows(2).enumerate() {
        // A statement that begins with a parenthesis would be read as a call of the wrapped table.
        let parenthesis_follows = matches!(tokens.get(index + 2), Some((_, '(')));
        if let [(open, '{'), (close, '}')] = *pair
            && !parenthesis_follows
        {
            result += &source[copied..open];
            result += &format!("(__ordered{})", &source[open..=close]);
            copied = close + 1;
        }
    }
    result + &source[copied..]
}

/// Each character with its offset, less spaces and comments. A string counts as its first character.
fn tokens(source: &str) -> Vec<(usize, char)> {
    let mut tokens = Vec::new();
    let mut rest = source;
    while let Some(first) = rest.chars().next() {
        if let Some(comment) = rest.strip_prefix("--") {
            rest = after_long_bracket(comment)
                .unwrap_or_else(|| comment.trim_start_matches(|c| c != '\n' && c != '\r'));
            continue;
        }
        if !first.is_whitespace() {
            tokens.push((source.len() - rest.len(), first));
        }
        let after_first = &rest[first.len_utf8()..];
        rest = match first {
            '"' | '\'' => after_quote(after_first, first),
            _ => after_long_bracket(rest).unwrap_or(after_first),
        };
    }
    tokens
}

/// What follows the `[==[ … ]==]` that `text` begins with, if it does.
fn after_long_bracket(text: &str) -> Option<&str> {
    let opened = text.strip_prefix('[')?;
    let level = opened.find(|c| c != '=')?;
    let inside = opened[level..].strip_prefix('[')?;
    Some(inside.split_once(&format!("]{}]", &opened[..level]))?.1)
}

fn after_quote(inside: &str, quote: char) -> &str {
    let mut characters = inside.chars();
    while let Some(character) = characters.next().filter(|character| *character != quote) {
        if character == '\\' {
            characters.next();
        }
    }
    characters.as_str()
}

#[cfg(test)]
mod tests {
    use super::instrument;

    #[test]
    fn empty_constructors_are_wrapped_in_place() {
        assert_eq!(
            instrument("a = { -- it's é\n} f{} b = {t[ [[x]] ], {}}"),
            "a = (__ordered{ -- it's é\n}) f(__ordered{}) b = {t[ [[x]] ], (__ordered{})}"
        );
    }

    #[test]
    fn strings_comments_and_what_would_become_a_call_are_left() {
        let source = "a = '\\'{}' .. \"{}\" .. [=[ ]] {} ]=] --[[\n{} ]] b = {} -- {}\n(f)()";
        assert_eq!(instrument(source), source);
    }
}
