//! `--fleet` and `members --save`. A saved fleet is more words on the command line, so each of its
//! fields means what the flag does.

use std::{env, ffi::OsString};

use anyhow::{bail, ensure};
use clap::{
    Arg, ArgAction, ArgMatches, Command, CommandFactory, error::ErrorKind, parser::ValueSource,
};
use serde_json::Value;

use super::JudgeArgs;
use crate::{
    cmd::Cli,
    files::fleet::{self, OF_SOURCES, OF_VERDICTS, SOURCES, Setting},
    terminal,
};

const VARIABLE: &str = "STATUSAGG_FLEET";

/// The id of the argument of a flag.
fn id_of(flag: &str) -> String {
    flag.replace('-', "_").replace("match", "match_")
}

fn is_given(matches: &ArgMatches, flag: &str) -> bool {
    let id = id_of(flag);
    matches.ids().any(|it| *it == *id)
        && matches.value_source(&id) == Some(ValueSource::CommandLine)
}

/// A command line, with the flags of its fleet that it takes and does not override.
pub fn with_fleet(mut words: Vec<OsString>) -> anyhow::Result<Vec<OsString>> {
    let from_variable = env::var(VARIABLE).ok();
    if from_variable.is_none()
        && !words
            .iter()
            .any(|it| it.as_encoded_bytes().starts_with(b"--fleet"))
    {
        return Ok(words);
    }
    let root = Cli::command();
    // What the line lacks, the fleet may have. Help and other errors come from the real parse.
    let Ok(matches) = root
        .clone()
        .ignore_errors(true)
        .try_get_matches_from(&words)
    else {
        return Ok(words);
    };
    let (mut command, mut matches) = (&root, &matches);
    while let Some((name, below)) = matches.subcommand() {
        (command, matches) = (command.find_subcommand(name).unwrap_or(command), below);
    }
    let takes = |flag: &str| {
        command
            .get_arguments()
            .any(|it| it.get_long() == Some(flag))
    };
    let given = |flag: &str| is_given(matches, flag);
    let named = matches
        .try_get_one::<String>("fleet")
        .ok()
        .flatten()
        .cloned();
    let name = named.or(from_variable.filter(|_| !given("save")));
    let Some(name) = name.filter(|it| !it.is_empty() && (takes("members") || takes("rules")))
    else {
        return Ok(words);
    };

    let settings = fleet::read(&name)?;
    settings.iter().try_for_each(|it| check(&root, it))?;
    let has = |flag| settings.iter().any(|it| it.flag == flag);
    // With no hub, the context is where the list of members is.
    let gets_hub = given("local") || (given("context") && !has("context"));
    ensure!(
        !has("no-hub")
            || takes("no-hub")
            || given("local")
            || given("context")
            || !takes("selector"),
        "the fleet {name} has no hub, and {} needs one; name it with --context",
        command.get_name()
    );
    let has_own_members = SOURCES.into_iter().any(given);
    let applies = |it: &&Setting| match it.flag {
        flag if given(flag) => false,
        "context" => true,
        "no-hub" if gets_hub => false,
        flag if has_own_members && (SOURCES.contains(&flag) || OF_SOURCES.contains(&flag)) => false,
        flag => takes(flag),
    };
    let end = words
        .iter()
        .position(|it| it == "--")
        .unwrap_or(words.len());
    let added = settings.iter().filter(applies).flat_map(|it| &it.words);
    drop(words.splice(end..end, added.map(OsString::from)));
    Ok(words)
}

/// Refuses a value that its flag would, by the file's line.
fn check(
    root: &Command,
    Setting {
        flag,
        words,
        origin,
    }: &Setting,
) -> anyhow::Result<()> {
    let line = ["statusagg", "members"]
        .into_iter()
        .chain(words.iter().map(String::as_str));
    match root.clone().try_get_matches_from(line) {
        Err(error) if error.kind() != ErrorKind::MissingRequiredArgument => {
            let error = error.to_string();
            let why = error
                .lines()
                .next()
                .unwrap_or_default()
                .trim_start_matches("error: ");
            bail!("{origin}: {}: {why}", fleet::field_of(flag))
        }
        _ => Ok(()),
    }
}

/// `--save`, with every flag on the line that describes the fleet.
#[derive(Debug)]
pub struct SaveArgs {
    name: Option<String>,
    flags: Vec<(&'static str, Value)>,
}

impl SaveArgs {
    pub fn has(&self, flag: &str) -> bool {
        self.flags.iter().any(|(it, _)| *it == flag)
    }

    /// Saves the fleet if that was asked for. `lister` is the context that lists the members, which
    /// has to stay the same whichever becomes the current one.
    pub fn run(mut self, lister: Option<String>) -> anyhow::Result<()> {
        let lister = lister.filter(|_| !self.has("context"));
        self.flags.extend(lister.map(|it| ("context", it.into())));
        if let Some(name) = &self.name {
            let path = fleet::save(name, &self.flags)?;
            terminal::note(format_args!(
                "Saved as {}. Use it with --fleet {name}, or {VARIABLE}={name}.",
                path.display()
            ));
        }
        Ok(())
    }
}

impl clap::Args for SaveArgs {
    fn augment_args(command: Command) -> Command {
        let name = |text: &str| match fleet::is_name(text) {
            true => Ok(text.to_owned()),
            false => Err("expected a name of letters, digits, dashes and dots, such as prod"),
        };
        let save = Arg::new("save")
            .long("save")
            .value_name("NAME")
            .value_parser(name);
        let no_hub = Arg::new("no_hub").long("no-hub").action(ArgAction::SetTrue);
        let judge = JudgeArgs::augment_args(Command::new("judge"));
        let of_verdicts = (judge.get_arguments())
            .filter(|it| it.get_long().is_some_and(|it| OF_VERDICTS.contains(&it)));
        command
            .arg(save.help(
                "Save the members, the hub, the rules and the tolerances as a fleet of this name",
            ))
            .arg(
                no_hub
                    .help("The fleet has no hub, so the current context can be a member")
                    .help_heading("Members"),
            )
            .args(of_verdicts)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for SaveArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let value = |flag: &'static str| {
            let values = matches.get_raw(&id_of(flag)).into_iter().flatten();
            let values = Vec::from_iter(values.map(|it| it.to_string_lossy()));
            let value = match (flag, &values[..]) {
                ("no-hub" | "karmada", _) => true.into(),
                (_, [one]) if flag != "members" => one.as_ref().into(),
                _ => values.into(),
            };
            (flag, value)
        };
        Ok(Self {
            name: matches.get_one("save").cloned(),
            flags: fleet::flags()
                .filter(|it| is_given(matches, it))
                .map(value)
                .collect(),
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|it| *self = it)
    }
}
