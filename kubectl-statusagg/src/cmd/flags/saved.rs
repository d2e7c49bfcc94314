//! `--fleet` and `members --save`. A saved fleet is more words on the command line, so each of its
//! fields means what the flag does.

use std::{env, ffi::OsString};

use anyhow::{bail, ensure};
use clap::{Arg, ArgMatches, Args, Command, CommandFactory, error::ErrorKind, parser::ValueSource};
use serde_json::Value;

use super::{JudgeArgs, innermost};
use crate::{
    cmd::Cli,
    files::fleet::{self, OF_SOURCES, OF_VERDICTS, SOURCES, Setting},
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
    let names_fleet = |word: &OsString| word.as_encoded_bytes().starts_with(b"--fleet");
    if from_variable.is_none() && !words.iter().any(names_fleet) {
        return Ok(words);
    }
    let root = Cli::command();
    // What the line lacks, the fleet may have. Help and other errors come from the real parse.
    let lenient = root.clone().ignore_errors(true);
    let Ok(matches) = lenient.try_get_matches_from(&words) else {
        return Ok(words);
    };
    let (command, matches) = innermost(&root, &matches);
    let flags = Vec::from_iter(command.get_arguments().filter_map(Arg::get_long));
    let takes = |flag: &str| flags.contains(&flag);
    let given = |flag: &str| is_given(matches, flag);
    let named = matches.try_get_one::<String>("fleet").ok().flatten();
    let name = named.cloned().or(from_variable.filter(|_| !given("save")));
    let Some(name) = name.filter(|it| !it.is_empty() && (takes("members") || takes("rules")))
    else {
        return Ok(words);
    };

    let settings = fleet::read(&name)?;
    settings.iter().try_for_each(|it| check(&root, it))?;
    let has = |flag| settings.iter().any(|it| it.flag == flag);
    // With no hub, the context is where the list of members is.
    let gets_hub = given("local") || (given("context") && !has("context"));
    let needs_hub = takes("selector") && !takes("no-hub");
    ensure!(
        !has("no-hub") || !needs_hub || given("local") || given("context"),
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
    let dashes = words.iter().position(|it| it == "--");
    let end = dashes.unwrap_or(words.len());
    let added = settings.iter().filter(applies).flat_map(|it| &it.words);
    drop(words.splice(end..end, added.map(OsString::from)));
    Ok(words)
}

/// Refuses a value that its flag would, by the file's line.
fn check(root: &Command, setting: &Setting) -> anyhow::Result<()> {
    let mut line = vec!["statusagg", "members"];
    line.extend(setting.words.iter().map(String::as_str));
    if let Err(error) = root.clone().try_get_matches_from(line)
        && error.kind() != ErrorKind::MissingRequiredArgument
    {
        let (error, field) = (error.to_string(), fleet::field_of(setting.flag));
        let first = error.lines().next().unwrap_or_default();
        let why = first.trim_start_matches("error: ");
        bail!("{}: {field}: {why}", setting.origin);
    }
    Ok(())
}

/// `--save`, and the flags that `members` takes only to save them.
#[derive(Debug, Args)]
#[command(args = of_verdicts())]
pub struct SaveArgs {
    /// Save the members, the hub, the rules and the tolerances as a fleet of this name
    #[arg(long, value_name = "NAME", value_parser = fleet_name)]
    save: Option<String>,

    /// The fleet has no hub, so the current context can be a member
    #[arg(long, help_heading = "Members")]
    pub no_hub: bool,
}

fn of_verdicts() -> Vec<Arg> {
    let judge = JudgeArgs::augment_args(Command::new("judge"));
    let is_saved = |arg: &&Arg| arg.get_long().is_some_and(|it| OF_VERDICTS.contains(&it));
    judge.get_arguments().filter(is_saved).cloned().collect()
}

fn fleet_name(text: &str) -> Result<String, &'static str> {
    let valid = fleet::is_name(text).then(|| text.to_owned());
    valid.ok_or("expected a name of letters, digits, dashes and dots, such as prod")
}

impl SaveArgs {
    /// Saves each `typed` flag that describes the fleet, if that was asked for. `lister` is the
    /// context that lists the members, which has to stay the same whichever becomes the current one.
    pub fn run(&self, typed: &ArgMatches, lister: Option<String>) -> anyhow::Result<()> {
        let Some(name) = &self.save else {
            return Ok(());
        };
        let given = fleet::flags().filter(|flag| is_given(typed, flag));
        let mut flags = Vec::from_iter(given.map(|flag| (flag, value_of(typed, flag))));
        if let Some(lister) = lister.filter(|_| !is_given(typed, "context")) {
            flags.push(("context", lister.into()));
        }
        let path = fleet::save(name, &flags)?;
        tracing::info!(
            "Saved as {}. Use it with --fleet {name}, or {VARIABLE}={name}.",
            path.display()
        );
        Ok(())
    }
}

fn value_of(typed: &ArgMatches, flag: &str) -> Value {
    let values = typed.get_raw(&id_of(flag)).into_iter().flatten();
    let values = Vec::from_iter(values.map(|it| it.to_string_lossy()));
    match (flag, &values[..]) {
        ("no-hub" | "karmada", _) => true.into(),
        (_, [one]) if flag != "members" => one.as_ref().into(),
        _ => values.into(),
    }
}
