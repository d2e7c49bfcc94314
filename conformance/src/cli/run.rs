//! The command `run`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use super::clusters::{self, ClusterArgs};
use super::selection::{Selection, Values, bind_all};
use super::{Error, note, print};
use crate::deadline::interrupted;
use crate::provider::{Kind, Options};
use crate::report::{junit, scorecard, text};
use crate::runner::{Outcome, Plugin, Runner, Settings, Verdict};
use crate::scenario::{self, Binding, Scenario};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    values: Values,
    /// The plugin to test [default: kubectl-statusagg beside this program, or on PATH]
    #[arg(long, value_name = "PATH")]
    plugin: Option<PathBuf>,
    /// The form of the report
    #[arg(short, long, default_value = "text")]
    output: Format,
    /// Save the objects and the plugin's output of each scenario that does not pass
    #[arg(long, value_name = "DIR")]
    artifacts: Option<PathBuf>,
    /// How long an expectation is polled, unless its step says otherwise
    #[arg(long, default_value = "30s", value_parser = humantime::parse_duration)]
    timeout: Duration,
    /// How many scenarios run at a time
    #[arg(short, long, default_value = "4")]
    jobs: NonZeroUsize,
    /// Skip a scenario whose required types or clusters are missing, in place of failing it
    #[arg(long)]
    allow_skips: bool,
    /// Run the scenarios one by one in this existing namespace, in place of a new one each
    #[arg(short, long)]
    namespace: Option<String>,
    #[command(flatten)]
    clusters: ClusterArgs,
}

#[derive(Debug, Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    /// The operator scorecard's v1alpha3 TestList
    Json,
    /// JUnit XML
    #[value(alias = "junit")]
    Xunit,
}

pub fn run(args: &Args) -> Result<ExitCode, Error> {
    let start = Instant::now();
    let binding = Binding {
        namespace: args.namespace.clone(),
        ..args.values.binding()?
    };
    let scenarios = bind_all(&args.selection.runnable()?, &binding)?;
    let options = args.clusters.options()?;
    let playable = playable(&scenarios, &options, args.allow_skips)?;
    let settings = Settings {
        plugin: plugin_for(&playable, args.plugin.as_deref())?,
        timeout: args.timeout,
        allow_skips: args.allow_skips,
        artifacts: args.artifacts.clone(),
        keep: args.clusters.keep,
        shared_namespace: args.namespace.is_some(),
    };
    if let Some(plugin) = &settings.plugin {
        note(format!("Testing {}", plugin.path().display()));
    }
    let runner = Runner::new(clusters::start(&options, &scenario::clusters_of(playable))?);
    let outcomes = runner.run_all(&scenarios, &settings, args.jobs.get(), |outcome| {
        args.output.progress(outcome)
    });
    args.clusters.release(runner.into_fleet());
    // A report of the scenarios that happened to end would look like a pass.
    if !interrupted() {
        args.output.report(&outcomes, start.elapsed())?;
    }
    Ok(exit_code(&outcomes))
}

/// The scenarios that need clusters, which are never none.
fn playable<'a>(
    scenarios: &'a [Scenario],
    options: &Options,
    allow_skips: bool,
) -> Result<Vec<&'a Scenario>, Error> {
    let lacks_a_cluster = |scenario: &Scenario| {
        options.provider == Kind::Existing
            && !scenario
                .clusters
                .iter()
                .all(|name| options.contexts.contains_key(name))
    };
    let plays = |scenario: &&Scenario| {
        scenario.applies_to(options.provider) && !(allow_skips && lacks_a_cluster(scenario))
    };
    let playable: Vec<_> = scenarios.iter().filter(plays).collect();
    if playable.is_empty() {
        let provider = options.provider;
        return Err(Error::BadInput(format!(
            "none of the selected scenarios can run on these clusters of the provider {provider}"
        )));
    }
    Ok(playable)
}

/// The plugin, if it was named or is needed.
pub fn plugin_for(
    scenarios: &[&Scenario],
    path: Option<&std::path::Path>,
) -> Result<Option<Plugin>, Error> {
    let needed = path.is_some() || scenarios.iter().any(|scenario| scenario.runs_plugin());
    needed
        .then(|| Plugin::find(path))
        .transpose()
        .map_err(Error::BadInput)
}

/// A run in which everything was skipped has proved nothing.
pub fn exit_code(outcomes: &[Outcome]) -> ExitCode {
    let passed = outcomes
        .iter()
        .any(|outcome| matches!(outcome.verdict, Verdict::Pass));
    let failed = outcomes
        .iter()
        .any(|outcome| outcome.verdict.failure().is_some());
    if passed && !failed {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}

impl Format {
    fn progress(self, outcome: &Outcome) {
        if self == Self::Text && !matches!(outcome.verdict, Verdict::Skipped(_)) {
            // If standard output is broken, the report will say so.
            let _ = print(text::line(outcome));
        } else {
            note(text::line(outcome));
        }
    }

    fn report(self, outcomes: &[Outcome], elapsed: Duration) -> Result<(), Error> {
        let for_people = format!(
            "{}\n{}",
            text::failures(outcomes),
            text::summary(outcomes, elapsed)
        );
        let data = match self {
            Self::Text => return print(for_people),
            Self::Json => format!("{:#}", scorecard::test_list(outcomes)),
            Self::Xunit => junit::render(outcomes, elapsed).map_err(std::io::Error::other)?,
        };
        note(for_people);
        print(data.trim_end())
    }
}
