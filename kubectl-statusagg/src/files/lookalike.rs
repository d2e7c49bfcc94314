//! Names what a refused file really is, which helps more than a parser's complaint.

use super::{Cause, Fault};

/// A better reason than `fault`, if the text shows one.
pub(super) fn explain(text: &str, fault: Fault) -> Fault {
    let vague = matches!(
        fault.cause,
        Cause::Syntax(..) | Cause::NotAnObject(_) | Cause::MissingField(_) | Cause::RepeatedKey(_)
    );
    if !vague {
        return fault;
    }
    by_first_line(text)
        .or_else(|| by_any_line(text, &fault))
        .or_else(|| cut_short(text, &fault))
        .unwrap_or(fault)
}

/// Why decoding gave `text` a NUL or a replacement character.
pub(super) fn not_text(text: &str) -> Fault {
    if text.contains('\0') {
        return Cause::Binary.into();
    }
    let (good, rest) = text.split_once('\u{fffd}').unwrap_or((text, ""));
    let cause = match rest {
        "" => Cause::CutShort("it ends in the middle of a character"),
        _ => Cause::Encoding,
    };
    cause.at(good.split('\n').count())
}

fn by_first_line(text: &str) -> Option<Fault> {
    let mut lines = (1..).zip(text.lines().map(str::trim));
    let (number, line) = lines.find(|(_, line)| !line.is_empty())?;
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| line.starts_with(prefix));
    let what = if starts(&["NAME ", "NAMESPACE ", "NAME\t"]) || line == "NAME" {
        "kubectl's table output; save it with `kubectl get -o yaml`"
    } else if starts(&["Name:  "]) {
        "the output of `kubectl describe`; save it with `kubectl get -o yaml`"
    } else if starts(&["No resources found"]) {
        "kubectl's note that it found nothing; `kubectl get -o yaml` saves an empty List"
    } else if starts(&["<"]) {
        "HTML or XML; if it was downloaded, fetch the raw file"
    } else if starts(&["error: ", "Error from server", "Error: "])
        || starts(&["Unable to connect", "The connection to the server"])
    {
        return Some(Cause::ErrorMessage(line.chars().take(200).collect()).at(number));
    } else if line.contains('/') && !line.contains([' ', ':', '"', '#']) {
        "a list of names; save the objects with `kubectl get -o yaml`"
    } else {
        return None;
    };
    Some(Cause::SomethingElse(what).at(number))
}

fn by_any_line(text: &str, fault: &Fault) -> Option<Fault> {
    (1..).zip(text.lines()).find_map(|(number, line)| {
        // Valid objects hold the likes of `{{` in strings, so those count only where parsing stopped.
        let near_fault = fault.line.is_some_and(|at| at.abs_diff(number) <= 2);
        let templated =
            line.contains("{{") && (fault.line == Some(number) || line.starts_with("{{"));
        let what = if line.starts_with("<<<<<<< ") {
            "in the middle of a merge conflict; resolve it first"
        } else if line.starts_with("```") {
            "Markdown; keep only what is between the ``` lines"
        } else if line.contains(":\u{a0}") && near_fault {
            "written with a non-breaking space after a colon; use a plain one"
        } else if line.trim_start().starts_with("//") && near_fault {
            "written with `//` comments, which neither JSON nor YAML has; remove them"
        } else if templated {
            "a template; render it first, as with `helm template`"
        } else {
            return None;
        };
        Some(Cause::SomethingElse(what).at(number))
    })
}

/// Every tool ends YAML with a newline, so an error near a last line that has none is a cut.
fn cut_short(text: &str, fault: &Fault) -> Option<Fault> {
    let is_yaml = matches!(fault.cause, Cause::Syntax("YAML", _));
    let last = text.lines().count();
    let cut = is_yaml && !text.ends_with(['\n', '\r']) && fault.line? >= last;
    cut.then(|| Cause::CutShort("its last line is unfinished").at(last))
}
