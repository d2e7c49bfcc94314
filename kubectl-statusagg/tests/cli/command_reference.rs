//! The manual's command references are made from clap's help, and this keeps them current.

use std::{collections::BTreeMap, env, fs, path::Path, ptr};

use clap::{Arg, Command, CommandFactory};
use kubectl_statusagg::cmd::Cli;
use similar::TextDiff;

const REGENERATE: &str =
    "STATUSAGG_UPDATE_DOCS=1 cargo test --workspace --test cli command_reference";

/// A flag or an argument, as the page describes it.
struct Flag {
    name: String,
    heading: Option<String>,
    entry: String,
}

impl Flag {
    fn of(arg: &Arg) -> Self {
        let prefix = match arg.get_short() {
            Some(short) => format!("-{short}, "),
            None if arg.is_last_set() => "-- ".to_owned(),
            None => String::new(),
        };
        let help = arg.get_long_help().or(arg.get_help());
        let mut text = help.map(ToString::to_string).unwrap_or_default();
        let mut values = arg.get_possible_values();
        values.retain(|value| !value.is_hide_set());
        let explained = values.iter().any(|value| value.get_help().is_some());
        if arg.get_action().takes_values() {
            if !values.is_empty() && !explained {
                let names = Vec::from_iter(values.iter().map(|value| value.get_name()));
                text += &format!(" [values: {}]", names.join(", "));
            }
            if let Some(default) = arg.get_default_values().first() {
                text += &format!(" [default: {}]", default.display());
            }
        }
        if let Some(variable) = arg.get_env() {
            text += &format!(" [env: {}]", variable.display());
        }
        for value in values.iter().filter(|_| explained) {
            text += &format!("\n  - `{}`", value.get_name());
            if let Some(help) = value.get_help() {
                text += &format!(": {help}");
            }
        }
        let text = text.trim_start().replace('*', r"\*");
        Self {
            name: match arg.get_long() {
                Some(long) => format!("`--{long}`"),
                None => format!("`{arg}`"),
            },
            heading: arg.get_help_heading().map(str::to_owned),
            entry: format!("- `{prefix}{arg}`: {text}\n"),
        }
    }
}

/// A command that has no subcommands.
struct Section {
    name: String,
    about: String,
    flags: Vec<Flag>,
}

fn flags(command: &Command, global: bool) -> Vec<Flag> {
    let shown = command.get_arguments().filter(|arg| {
        !arg.is_hide_set() && arg.get_id() != "help" && arg.is_global_set() == global
    });
    shown.map(Flag::of).collect()
}

fn sections(command: &Command, name: &str) -> Vec<Section> {
    let mut found = Vec::new();
    for below in command.get_subcommands() {
        if below.is_hide_set() || below.get_name() == "help" {
            continue;
        }
        let name = format!("{name} {}", below.get_name());
        if below.has_subcommands() {
            found.extend(sections(below, &name));
            continue;
        }
        found.push(Section {
            name,
            about: below.get_about().unwrap().to_string(),
            flags: flags(below, false),
        });
    }
    found
}

/// The flags that several commands describe in the same words, by the first heading that they have.
fn shared(sections: &[Section]) -> BTreeMap<&str, Vec<&Flag>> {
    let all = Vec::from_iter(sections.iter().flat_map(|section| &section.flags));
    let mut groups: BTreeMap<&str, Vec<&Flag>> = BTreeMap::new();
    for &flag in &all {
        let uses = Vec::from_iter(all.iter().filter(|other| other.entry == flag.entry));
        if uses.len() > 1 && ptr::eq(*uses[0], flag) {
            let heading = uses.iter().find_map(|it| it.heading.as_deref());
            let heading = heading.unwrap_or("General");
            groups.entry(heading).or_default().push(flag);
        }
    }
    groups
}

/// How a command refers to a group of shared flags: by those that it takes, or those that it lacks.
fn reference(section: &Section, heading: &str, group: &[&Flag]) -> Option<String> {
    let (mut taken, mut lacked) = (Vec::new(), Vec::new());
    for flag in group {
        if section.flags.iter().any(|own| own.entry == flag.entry) {
            taken.push(&*flag.name);
        } else if section.flags.iter().all(|own| own.name != flag.name) {
            lacked.push(&*flag.name);
        }
    }
    let link = format!("[{heading}](#{})", heading.to_lowercase());
    if taken.is_empty() {
        None
    } else if lacked.is_empty() {
        Some(link)
    } else if lacked.len() < taken.len() {
        Some(format!("{link} except {}", lacked.join(", ")))
    } else {
        Some(format!("{} from {link}", taken.join(", ")))
    }
}

fn render(mut command: Command, name: &str) -> String {
    command.build();
    let sections = sections(&command, name);
    let shared = shared(&sections);
    let mut page = format!(
        "<!-- Generated from --help. To regenerate: {REGENERATE} -->\n\n# Commands of `{name}`\n\n\
         Flags and arguments that several commands take are described once, under [Shared flags](#shared-flags). \
         `--help` also has examples, and `-V` or `--version` prints the version.\n"
    );
    for section in &sections {
        page += &format!("\n## {}\n\n{}.\n", section.name, section.about);
        let is_shared = |flag: &Flag| shared.values().flatten().any(|it| it.entry == flag.entry);
        let own = section.flags.iter().filter(|flag| !is_shared(flag));
        let own = String::from_iter(own.map(|flag| &*flag.entry));
        if !own.is_empty() {
            page += &format!("\n{own}");
        }
        let references = shared
            .iter()
            .filter_map(|(heading, group)| reference(section, heading, group));
        let references = Vec::from_iter(references).join("; ");
        if !references.is_empty() {
            page += &format!("\nShared: {references}.\n");
        }
    }
    page += "\n## Shared flags\n";
    let global = String::from_iter(flags(&command, true).into_iter().map(|flag| flag.entry));
    if !global.is_empty() {
        page += &format!("\n### Every command\n\n{global}");
    }
    for (heading, group) in &shared {
        let entries = String::from_iter(group.iter().map(|flag| &*flag.entry));
        page += &format!("\n### {heading}\n\n{entries}");
    }
    page
}

fn assert_current(page: &str, command: Command, name: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(page);
    let wanted = render(command, name);
    if env::var_os("STATUSAGG_UPDATE_DOCS").is_some() {
        fs::write(&path, &wanted).unwrap();
    }
    let stored = fs::read_to_string(&path).unwrap();
    assert!(
        stored == wanted,
        "{page} is out of date. Run: {REGENERATE}\n{}",
        TextDiff::from_lines(&stored, &wanted).unified_diff()
    );
}

#[test]
fn the_plugins_reference_is_current() {
    assert_current(
        "../docs/reference/commands.md",
        Cli::command(),
        "kubectl statusagg",
    );
}

#[test]
fn the_suites_reference_is_current() {
    assert_current(
        "../docs/reference/conformance-commands.md",
        statusagg_conformance::cli::command(),
        "statusagg-conformance",
    );
}
