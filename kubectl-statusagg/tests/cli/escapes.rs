//! Text from a cluster stays text in every format.

use std::fs;

use crate::Folder;

#[test]
fn characters_that_a_terminal_or_a_parser_acts_on_are_escaped_in_every_format() {
    let example = |name: &str| {
        fs::read_to_string(format!(
            "{}/examples/fleet/{name}",
            env!("CARGO_MANIFEST_DIR")
        ))
        .unwrap()
    };
    for (escape, raw) in [
        (r"\u009b", '\u{9b}'),
        (r"\u202e", '\u{202e}'),
        (r"\ufffe", '\u{fffe}'),
    ] {
        let member = example("members/edge-2.yaml");
        let (start, rest) = member.split_once("reason: BackendNotFound").unwrap();
        let member = format!("{start}reason: \"Odd{escape}\"{rest}");
        let member = member.replace(
            "Service shop/checkout not found",
            &format!("\"odd{escape}\""),
        );
        let folder = Folder::with(&[("hub.yaml", &example("hub.yaml")), ("edge.yaml", &member)]);
        for command in [
            "get -o json",
            "get -o yaml",
            "get -o wide",
            "describe",
            "describe -o yaml",
            "check -o json",
            "check",
            "aggregate -o json",
            "aggregate -o yaml",
            "aggregate --diff",
        ] {
            let printed = folder
                .run(&format!(
                    "{command} --local -f hub.yaml --member-file edge.yaml"
                ))
                .stdout;
            assert!(
                printed.to_lowercase().contains(r"odd\"),
                "{command}: {printed}"
            );
            assert!(!printed.contains(raw), "{command}: {printed}");
        }
    }
}
