//! The command `run`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use super::clusters::{self, ClusterArgs};
use super::output::OutputArgs;
use super::plan::{ConfigArg, Plan};
use super::selection::{Selection, Values};
use super::{Error, mistakes, note, record};
use crate::config::Config;
use crate::interrupt::interrupted;
use crate::provider::{self, Kind, Options, SetupLog, webhooks};
use crate::runner::{self, Failure, Obstacle, Outcome, Plugin, Runner, Settings, Verdict};
use crate::scenario::{self, Binding, HUB, Scenario, Source, Title};

const JOBS: usize = 4;
/// Scenarios for a Gateway controller or for many samples are many, and spend their time waiting.
const JOBS_FOR_SUITES: usize = 16;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    values: Values,
    #[command(flatten)]
    config: ConfigArg,
    /// The plugin to test [default: kubectl-statusagg beside this program, or on PATH]
    #[arg(long, value_name = "PATH")]
    plugin: Option<PathBuf>,
    #[command(flatten)]
    output: OutputArgs,
    /// Gateway API features to test, beside those in the GatewayClass's status.supportedFeatures
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    features: Vec<String>,
    /// Fail on warnings too, such as a broken SHOULD
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    strict: Option<bool>,
    /// Start no scenario after a failure that is not known
    #[arg(long)]
    fail_fast: bool,
    /// Run each scenario N times, to find a failure that comes and goes
    #[arg(long, value_name = "N", default_value = "1")]
    repeat: NonZeroUsize,
    /// Write the run's failures into the configuration file as known, and take off those that pass
    #[arg(long, conflicts_with = "fail_fast")]
    record_known_failures: bool,
    /// How long an expectation is polled, unless its step says otherwise [default: 30s]
    #[arg(long, value_parser = humantime::parse_duration)]
    timeout: Option<Duration>,
    /// How many scenarios run at a time [default: 4, or 16 for Gateway API features or samples]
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
    let config = args.config.load(!args.selection.names_any())?;
    if args.record_known_failures && config.file().is_none() {
        return Err(Error::BadInput(
            "--record-known-failures needs --config FILE".to_owned(),
        ));
    }
    if args.clusters.start.is_none() && config.start.as_ref().is_some_and(|it| it.trim().is_empty())
    {
        let problem = "write the command that runs your operator here, or take the key out if `setup` starts it";
        return Err(config.error("start", problem).into());
    }
    let base = Binding {
        namespace: args.namespace.clone().or(config.namespace.clone()),
        ..Binding::default()
    };
    let plan = Plan::new(&config, &args.selection, &args.values, &base)?;
    let scenarios = plan.scenarios()?;
    let mut options = args.clusters.options(&config, &[HUB.to_owned()])?;
    let mut settings = settings(args, &config);
    mistakes::check(&plan, &scenarios, &options.crds, &settings.features)?;
    let needing_clusters = needing_clusters(&scenarios, &options, args.allow_skips)?;
    settings.plugin = plugin_for(&needing_clusters, args.plugin.as_deref())?;
    if let Some(plugin) = &settings.plugin {
        note(format!("Testing {}", plugin.path().display()));
    }
    let names = scenario::clusters_of(needing_clusters);
    options.workloads.extend(scenario::with_workloads(&names));
    let (mut outcomes, logs) = match clusters::start(&options, &names) {
        Err(Error::Clusters(error))
            if !matches!(error, provider::Error::Lacking(_)) && !interrupted() =>
        {
            let logs = match &error {
                provider::Error::Setup { log, .. } => vec![log.clone()],
                _ => Vec::new(),
            };
            (vec![failed_setup(&options, &error, &logs)], logs)
        }
        started => {
            let runner = Runner::new(started?);
            let outcomes = play(args, &plan, scenarios, &runner, &options, &settings);
            let logs = runner.fleet().setup_logs();
            args.clusters.release(runner.into_fleet(), &options)?;
            (outcomes?, logs)
        }
    };
    // A report of the scenarios that happened to end would look like a pass.
    if interrupted() {
        return Ok(ExitCode::FAILURE);
    }
    let mut recorded = Ok(());
    if let Some(file) = config.file().filter(|_| args.record_known_failures) {
        // An operator that is not running has no faults to record.
        let is_down = outcomes
            .iter()
            .any(|it| it.title.name == SETUP && it.title.suite().is_none())
            || (outcomes.iter().any(|it| it.aborts.is_some()) && !outcomes.iter().any(has_passed));
        if is_down {
            note("No failure is recorded, since the software under test did not run.");
        } else {
            recorded = record::record(&config, file, &mut outcomes);
        }
    }
    outcomes
        .iter_mut()
        .for_each(|outcome| conclude(outcome, &options));
    args.output.report(&outcomes, &logs, start.elapsed())?;
    recorded.map(|()| exit_code(&outcomes))
}

fn settings(args: &Args, config: &Config) -> Settings {
    let usual = Settings::default();
    let features = if args.features.is_empty() {
        &config.features
    } else {
        &args.features
    };
    Settings {
        timeout: args
            .timeout
            .or(config.timeout.map(|it| it.0))
            .unwrap_or(usual.timeout),
        allow_skips: args.allow_skips,
        artifacts: args.output.artifacts.clone(),
        keep: args.clusters.keep,
        shared_namespace: args.namespace.is_some() || config.namespace.is_some(),
        features: features.iter().map(|name| name.trim().to_owned()).collect(),
        strict: args.strict.unwrap_or(config.strict),
        fail_fast: args.fail_fast,
        ..usual
    }
}

/// One outcome for each scenario, which is its worst, and one more if the operator did not stay up.
fn play(
    args: &Args,
    plan: &Plan,
    mut scenarios: Vec<Scenario>,
    runner: &Runner,
    options: &Options,
    settings: &Settings,
) -> Result<Vec<Outcome>, Error> {
    let failed = |error| failed_setup(options, &error, &runner.fleet().setup_logs());
    match runner.preflight(&scenarios, settings) {
        Ok(()) => {}
        Err(Obstacle::Setup(error)) => return Ok(vec![failed(error)]),
        Err(Obstacle::Variable(scenario, variable, problem)) => {
            // An operator that has ended may have been the one to create what is missing.
            return match runner.fleet().check_operator() {
                Ok(()) => Err(plan.blame(scenario.title.sample(), variable, &problem)),
                Err(error) => Ok(vec![failed(error)]),
            };
        }
    }
    let is_suite = |it: &Scenario| !it.title.features.is_empty() || it.title.sample().is_some();
    let usual_jobs = if scenarios.iter().any(is_suite) {
        JOBS_FOR_SUITES
    } else {
        JOBS
    };
    let jobs = args
        .jobs
        .or(plan.config.jobs)
        .map_or(usual_jobs, NonZeroUsize::get);
    let mut runs = vec![Vec::new(); scenarios.len()];
    for round in 1..=args.repeat.get() {
        if round > 1 {
            note(format!("Run {round} of {}", args.repeat));
            scenarios = plan.scenarios()?;
        }
        let outcomes = runner.run_all(&scenarios, settings, jobs, |it| args.output.progress(it));
        let is_over = interrupted()
            || runner.fleet().check_operator().is_err()
            || (args.fail_fast && outcomes.iter().any(Outcome::fails));
        runs.iter_mut()
            .zip(outcomes)
            .for_each(|(runs, outcome)| runs.push(outcome));
        if is_over {
            break;
        }
    }
    let ending = runner.fleet().check_operator().err().map(failed);
    Ok(runs.into_iter().filter_map(worst).chain(ending).collect())
}

fn worst(runs: Vec<Outcome>) -> Option<Outcome> {
    let has_failed = |outcome: &Outcome| outcome.verdict.failure().is_some();
    let failures = runs.iter().filter(|it| has_failed(it)).count();
    let played = failures + runs.iter().filter(|it| has_passed(it)).count();
    let rank = |it: &Outcome| (!has_failed(it), !has_passed(it), it.warnings.is_empty());
    let mut worst = runs.into_iter().min_by_key(rank)?;
    if played > 1 && failures > 0 {
        worst.diagnosis += &format!("It failed in {failures} of {played} runs.\n");
    }
    Some(worst)
}

/// Fails a known failure that has passed, and adds what only the run as a whole can tell.
fn conclude(outcome: &mut Outcome, options: &Options) {
    if has_passed(outcome)
        && let Some(reason) = outcome.title.known_failure.take()
    {
        outcome.verdict = Verdict::Fail(Failure::new(format!(
            "it passes now, so take it off knownFailures, or run with --record-known-failures. The reason was: {reason}"
        )));
    } else if let Some(cause) = outcome.cause() {
        let signs = [cause.as_str(), &outcome.diagnosis, &outcome.setup_log].join("\n");
        outcome.diagnosis.extend(webhooks::hint(&signs, options));
    }
}

const SETUP: &str = "setup";

/// A CI system shows an empty report as no news, so a run that cannot be made has this one test.
fn failed_setup(options: &Options, error: &provider::Error, logs: &[SetupLog]) -> Outcome {
    let (source, logs) = match (error, &options.setup, &options.start) {
        // The error has the end of its output.
        (provider::Error::Setup { .. }, Some(script), _) => (script.clone(), &[][..]),
        (provider::Error::Ended(_), _, Some(command)) => (command.into(), logs),
        _ => (format!("the provider {}", options.provider).into(), logs),
    };
    let title = Title {
        name: SETUP.to_owned(),
        description: "The clusters and the software under test start, and keep running.".to_owned(),
        labels: [("test".to_owned(), SETUP.to_owned())].into(),
        source: Source::Disk(source),
        features: Vec::new(),
        rule: None,
        known_failure: None,
    };
    Outcome {
        setup_log: runner::log_tails(logs),
        ..Outcome::new(title, Verdict::Error(Failure::new(error)))
    }
}

fn has_passed(outcome: &Outcome) -> bool {
    matches!(outcome.verdict, Verdict::Pass)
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
    let is_played = |it: &Outcome| has_passed(it) || it.known_failure().is_some();
    if outcomes.iter().any(is_played) && !outcomes.iter().any(Outcome::fails) {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}
