//! Text from a cluster stays text in every format.

use std::fs;

use crate::Folder;

fn example(name: &str) -> String {
    let folder = env!("CARGO_MANIFEST_DIR");
    fs::read_to_string(format!("{folder}/examples/fleet/{name}")).unwrap()
}

#[test]
fn characters_that_a_terminal_or_a_parser_acts_on_are_escaped_in_every_format() {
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

#[test]
fn no_format_holds_a_ci_runners_command_and_data_reads_back_as_it_was() {
    let words = "odd ##[error]a ##vso[task.complete]b\n::error::c";
    let member = example("members/edge-2.yaml")
        .replace("Service shop/checkout not found", &format!("{words:?}"));
    let folder = Folder::with(&[("hub.yaml", &example("hub.yaml")), ("::edge.yaml", &member)]);
    let run = |command: &str| {
        folder.run(&format!(
            "{command} --local -f hub.yaml --member-file ::edge.yaml"
        ))
    };
    for command in [
        "get",
        "get -o wide",
        "get -o json",
        "get -o yaml",
        "get -o html",
        "describe",
        "describe -o yaml",
        "wait",
        "wait -o json",
        "aggregate -o json",
        "aggregate -o yaml",
        "aggregate --diff",
    ] {
        let ran = run(command);
        let all = ran.stdout + &ran.stderr;
        assert!(all.contains("odd #"), "{command}: {all}");
        assert!(
            !all.contains("##[") && !all.contains("##vso["),
            "{command}: {all}"
        );
        assert!(
            !all.lines().any(|it| it.trim_start().starts_with("::")),
            "{command}: {all}"
        );
    }
    for format in ["json", "yaml"] {
        let read = crate::common::yaml(&run(&format!("get -o {format}")).stdout).to_string();
        assert!(
            read.contains("odd ##[error]a ##vso[task.complete]b"),
            "{read}"
        );
    }
}
