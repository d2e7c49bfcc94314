//! The command `scorecard`. The scorecard parses a container's whole log, so nothing but one
//! TestStatus is printed, on either stream, whatever goes wrong.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use serde_json::Value;

use super::run::{exit_code, plugin_for};
use super::selection::{Selection, Values, bind_all};
use super::{Error, print};
use crate::config::sample;
use crate::input;
use crate::interrupt::catch_interrupts;
use crate::provider::{self, Fleet, IN_CLUSTER, Kind};
use crate::report::scorecard;
use crate::runner::{Outcome, Runner, Settings};
use crate::scenario::{Binding, CR, HUB, Scenario};

#[derive(Debug, clap::Args)]
#[command(
    after_help = "With no PATH and no -l, the suite operator runs on each example in the bundle's alm-examples."
)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    values: Values,
    /// The operator bundle
    #[arg(long, value_name = "DIR", default_value = "/bundle")]
    bundle: PathBuf,
    /// The cluster's kubeconfig context
    #[arg(long, default_value = IN_CLUSTER)]
    context: String,
    /// The namespace to work in [default: a new one for each scenario]
    #[arg(short, long, env = "SCORECARD_NAMESPACE")]
    namespace: Option<String>,
    /// How long an expectation is polled, unless its step says otherwise
    #[arg(long, default_value = "30s", value_parser = humantime::parse_duration)]
    timeout: Duration,
}

pub fn run(args: &Args) -> Result<ExitCode, Error> {
    match outcomes(args) {
        Ok(outcomes) => {
            print(scorecard::test_status(&outcomes).to_string()).map(|()| exit_code(&outcomes))
        }
        Err(error) => report_error(&error),
    }
}

pub fn report_error(error: &Error) -> Result<ExitCode, Error> {
    print(scorecard::error_status(&error.to_string()).to_string()).map(|()| error.exit_code())
}

fn outcomes(args: &Args) -> Result<Vec<Outcome>, Error> {
    catch_interrupts()?;
    let mut scenarios = scenarios(args)?;
    scenarios.retain(|scenario| scenario.applies_to(Kind::Existing));
    if scenarios.is_empty() {
        return Err(Error::BadInput(
            "none of the selected scenarios can run on an existing cluster".to_owned(),
        ));
    }
    let settings = Settings {
        plugin: plugin_for(&Vec::from_iter(&scenarios), None)?,
        timeout: args.timeout,
        shared_namespace: args.namespace.is_some(),
        ..Settings::default()
    };
    let contexts = [(HUB.to_owned(), args.context.clone())].into();
    let options = provider::Options {
        contexts,
        ..provider::Options::new(Kind::Existing)
    };
    Ok(Runner::new(Fleet::start(&options, &[HUB])?).run_all(&scenarios, &settings, 4, |_| ()))
}

fn scenarios(args: &Args) -> Result<Vec<Scenario>, Error> {
    let mut binding = Binding {
        namespace: args.namespace.clone(),
        ..args.values.binding()?
    };
    let Selection {
        paths,
        suites,
        selector,
    } = &args.selection;
    if !paths.is_empty() || !suites.is_empty() || selector.is_some() {
        return bind_all(&args.selection.runnable()?, &binding);
    }
    let templates = Selection {
        paths: Vec::new(),
        suites: vec!["operator".to_owned()],
        selector: None,
    }
    .runnable()?;
    if binding.set.contains_key(CR) {
        return bind_all(&templates, &binding);
    }
    binding.set.insert(CR.to_owned(), "alm-examples".to_owned());
    let mut scenarios = Vec::new();
    for example in examples(&args.bundle).map_err(Error::BadInput)? {
        let name = sample::reference(&example).replace('/', " ");
        let own = Vec::from_iter(templates.iter().map(|it| it.for_sample(&name)));
        binding.sample = Some(vec![example]);
        scenarios.extend(bind_all(&own, &binding)?);
    }
    Ok(scenarios)
}

/// The custom resources in the annotation `alm-examples`, less their status.
fn examples(bundle: &Path) -> Result<Vec<Value>, String> {
    let mut examples = Vec::new();
    for file in
        input::manifests_under(&bundle.join("manifests")).map_err(|error| error.to_string())?
    {
        let text = input::read(&file).map_err(|error| error.to_string())?;
        let manifests =
            input::items(&text).map_err(|fault| format!("{}: {fault}", file.display()))?;
        for listed in manifests.iter().filter_map(sample::alm_examples) {
            examples.extend(listed.map_err(|fault| format!("{}: {fault}", file.display()))?);
        }
    }
    if examples.is_empty() {
        return Err(format!(
            "{} has no custom resource in alm-examples; name one with --set {CR}=FILE",
            bundle.display()
        ));
    }
    examples.iter_mut().for_each(sample::clean);
    Ok(examples)
}
