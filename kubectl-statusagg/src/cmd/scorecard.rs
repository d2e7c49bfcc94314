//! `scorecard`: an operator bundle against the Operator SDK scorecard's expectations.

use std::{path::PathBuf, time::Duration};

use serde_json::Value;

use super::{
    Exit,
    flags::{self, ConnectionArgs},
};
use crate::{
    api::{Selector, Timestamp},
    files, interrupt,
    scorecard::{self, Bundle, Format, Test, TestResult, live},
    terminal,
};

/// Run the Operator SDK scorecard's tests on a bundle, with no cluster
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  # The six built-in tests
  kubectl statusagg scorecard ./bundle

  # One suite, as JUnit for CI
  kubectl statusagg scorecard ./bundle -l suite=olm -o xunit

  # Also see that the running operator gives the examples a status
  kubectl statusagg scorecard ./bundle --live -n operator-test")]
pub struct Args {
    /// The bundle's folder, which holds manifests/ and metadata/
    bundle: PathBuf,

    /// Run only the tests with these labels, such as suite=olm
    #[arg(short = 'l', long, value_parser = str::parse::<Selector>)]
    selector: Option<Selector>,

    /// The scorecard configuration [default: the bundle's, else the six built-in tests]
    #[arg(short, long, value_name = "FILE")]
    config: Option<PathBuf>,

    /// The report's format
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,

    /// Print the selected tests, and run none
    #[arg(short = 'L', long)]
    list: bool,

    /// Also create the examples beside a running operator, judge their status, and delete them
    #[arg(long)]
    live: bool,

    /// Objects for --live to create in place of the bundle's examples; the last is a custom resource
    #[arg(long = "cr", value_name = "FILE", requires = "live")]
    resources: Vec<PathBuf>,

    /// How long --live waits for status, and then for deletion
    #[arg(short = 'w', long, alias = "wait-time", value_name = "DURATION", default_value = "60s", value_parser = flags::duration)]
    timeout: Duration,
}

pub async fn run(args: Args, connection: &ConnectionArgs) -> anyhow::Result<Exit> {
    let bundle = Bundle::load(&args.bundle)?;
    let selector = args.selector.clone().unwrap_or_default();
    let mut tests = Vec::new();
    for spec in scorecard::configured_tests(&bundle, args.config.as_deref())? {
        match scorecard::built_in(&spec) {
            _ if !spec.is_selected_by(&selector) => {}
            Some(test) => tests.push(Test {
                result: (!args.list).then(|| test(&bundle)),
                spec,
            }),
            None => tracing::warn!("skipped {}: a custom test needs its own image", spec.name()),
        }
    }
    if args.live {
        let result = match args.list {
            true => None,
            false => Some(run_live(&args, &bundle, connection).await?),
        };
        let spec = live::spec();
        tests.push(Test { spec, result });
    }

    terminal::print(&scorecard::render(&tests, args.output)?);
    if tests.is_empty() {
        tracing::error!("no test was selected, so nothing was checked");
        return Ok(Exit::Failed);
    }
    let mut results = tests.iter().flat_map(|test| &test.result);
    let passed = results.all(TestResult::passed);
    Ok(if passed { Exit::Done } else { Exit::Failed })
}

async fn run_live(
    args: &Args,
    bundle: &Bundle,
    connection: &ConnectionArgs,
) -> anyhow::Result<TestResult> {
    let mut resources: Vec<Value> = Vec::new();
    for path in &args.resources {
        files::for_each(path, |document| resources.push(document.value))?;
    }
    let now = Timestamp::now().as_nanosecond();
    let live = live::Live {
        hub: connection.hub().await?,
        namespace: connection.namespace.clone(),
        resources: (!args.resources.is_empty()).then_some(resources),
        timeout: args.timeout,
        run_id: format!("{now}-{}", std::process::id()),
    };
    let interrupted = interrupt::each()?;
    tracing::info!(
        "running the live test on {}; Ctrl-C cleans up",
        live.hub.cluster.name()
    );
    Ok(live.run(bundle, interrupted).await)
}
