//! The command `run`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use super::clusters::{self, ClusterArgs};
use super::output::OutputArgs;
use super::selection::{Selection, Values, bind_all};
use super::{Error, note, warn, warnings};
use crate::interrupt::interrupted;
use crate::provider::{self, Kind, Options};
use crate::runner::{Failure, Outcome, Plugin, Runner, Settings, Verdict};
use crate::scenario::{self, Binding, HUB, Scenario, Source, Title};

const JOBS: usize = 4;
/// Scenarios for a Gateway controller are many, and spend their time waiting for it.
const JOBS_FOR_FEATURES: usize = 16;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    values: Values,
    /// The plugin to test [default: kubectl-statusagg beside this program, or on PATH]
    #[arg(long, value_name = "PATH")]
    plugin: Option<PathBuf>,
    #[command(flatten)]
    output: OutputArgs,
    /// Gateway API features to test, beside those in the GatewayClass's status.supportedFeatures
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    features: Vec<String>,
    /// Fail on warnings too, such as a broken SHOULD
    #[arg(long)]
    strict: bool,
    /// How long an expectation is polled, unless its step says otherwise
    #[arg(long, default_value = "30s", value_parser = humantime::parse_duration)]
    timeout: Duration,
    /// How many scenarios run at a time [default: 4, or 16 for Gateway API features]
    #[arg(short, long)]
    jobs: Option<NonZeroUsize>,
    /// Skip a scenario whose required types or clusters are missing, in place of failing it
    #[arg(long)]
    allow_skips: bool,
    /// Run the scenarios one by one in this existing namespace, in place of a new one each
    #[arg(short, long)]
    namespace: Option<String>,
    #[command(flatten)]
    clusters: ClusterArgs,
}

pub fn run(args: &Args) -> Result<ExitCode, Error> {
    let start = Instant::now();
    if args.output.show_values {
        crate::redact::show_values();
    }
    let binding = Binding {
        namespace: args.namespace.clone(),
        ..args.values.binding()?
    };
    let scenarios = bind_all(&args.selection.runnable()?, &binding)?;
    if let Some(error) = warnings::misspelt_variable(&binding, &scenarios).filter(|_| args.strict) {
        return Err(Error::BadInput(error));
    }
    warn(warnings::unknown_variables(&binding, &scenarios));
    warn(warnings::misspelt_features(&args.features, &scenarios));
    let mut options = args.clusters.options(&[HUB.to_owned()])?;
    let needing_clusters = needing_clusters(&scenarios, &options, args.allow_skips)?;
    let settings = Settings {
        plugin: plugin_for(&needing_clusters, args.plugin.as_deref())?,
        timeout: args.timeout,
        allow_skips: args.allow_skips,
        artifacts: args.output.artifacts.clone(),
        keep: args.clusters.keep,
        shared_namespace: args.namespace.is_some(),
        features: args
            .features
            .iter()
            .map(|name| name.trim().to_owned())
            .collect(),
        strict: args.strict,
    };
    if let Some(plugin) = &settings.plugin {
        note(format!("Testing {}", plugin.path().display()));
    }
    let names = scenario::clusters_of(needing_clusters);
    options.workloads.extend(scenario::with_workloads(&names));
    let fleet = match clusters::start(&options, &names) {
        Err(Error::Clusters(error))
            if !matches!(error, provider::Error::Lacking(_)) && !interrupted() =>
        {
            return report_failed_setup(args, &options, &error, start);
        }
        started => started?,
    };
    let has_features = scenarios
        .iter()
        .any(|scenario| !scenario.title.features.is_empty());
    let usual_jobs = if has_features {
        JOBS_FOR_FEATURES
    } else {
        JOBS
    };
    let jobs = args.jobs.map_or(usual_jobs, NonZeroUsize::get);
    let runner = Runner::new(fleet);
    let mut outcomes = runner.run_all(&scenarios, &settings, jobs, |outcome| {
        args.output.progress(outcome)
    });
    let fleet = runner.into_fleet();
    let logs = fleet.setup_logs();
    args.clusters.release(fleet)?;
    // A report of the scenarios that happened to end would look like a pass.
    if !interrupted() {
        args.output.report(&mut outcomes, &logs, start.elapsed())?;
    }
    Ok(exit_code(&outcomes))
}

/// A CI system shows an empty report as no news, so this one has a test named `setup` that has an error.
fn report_failed_setup(
    args: &Args,
    options: &Options,
    error: &provider::Error,
    start: Instant,
) -> Result<ExitCode, Error> {
    let (source, logs) = match (error, &options.setup) {
        (provider::Error::Setup { log, .. }, Some(script)) => (script.clone(), vec![log.clone()]),
        _ => (
            format!("the provider {}", options.provider).into(),
            Vec::new(),
        ),
    };
    let title = Title {
        name: "setup".to_owned(),
        description: "The clusters start and are set up.".to_owned(),
        labels: [("test".to_owned(), "setup".to_owned())].into(),
        source: Source::Disk(source),
        features: Vec::new(),
        rule: None,
    };
    let outcome = Outcome::new(title, Verdict::Error(Failure::new(error)));
    note("error: the clusters could not be set up, so no scenario ran");
    args.output.report(&mut [outcome], &logs, start.elapsed())?;
    Ok(ExitCode::FAILURE)
}

/// The scenarios that need clusters, which are never none.
fn needing_clusters<'a>(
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
    let needing_clusters: Vec<_> = scenarios.iter().filter(plays).collect();
    if needing_clusters.is_empty() {
        let provider = options.provider;
        return Err(Error::BadInput(format!(
            "none of the selected scenarios can run on these clusters of the provider {provider}"
        )));
    }
    Ok(needing_clusters)
}

/// The plugin, if it was named or is needed. `check` steps take it if it is there.
pub fn plugin_for(
    scenarios: &[&Scenario],
    path: Option<&std::path::Path>,
) -> Result<Option<Plugin>, Error> {
    let needed = path.is_some() || scenarios.iter().any(|scenario| scenario.runs_plugin());
    if needed {
        return Plugin::find(path).map(Some).map_err(Error::BadInput);
    }
    let is_wanted = scenarios.iter().any(|scenario| scenario.runs_check());
    Ok(is_wanted.then(|| Plugin::find(None).ok()).flatten())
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
