//! Scenarios as named tests under `cargo test`, in a test target with `harness = false`.
//!
//! `STATUSAGG_PROVIDER` chooses `local` (the default) or `kind`; `STATUSAGG_KIND_IMAGE` and
//! `STATUSAGG_CRDS` work as for `run`. A scenario that cannot run on kind runs on `local`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Arc, OnceLock};

use clap::ValueEnum;
pub use libtest_mimic::Failed;
use libtest_mimic::{Arguments, Completion, Trial};

use crate::crds::Crds;
use crate::provider::{self, Fleet, Kind};
use crate::report::text;
use crate::runner::{Outcome, Plugin, Runner, Settings, Verdict};
use crate::scenario::{self, Binding, Scenario, Selector, Template};

/// The default suites below a folder, and the clusters for them, which start when a test needs them.
pub struct Suite {
    templates: Vec<Template>,
    /// The tests that the command line selects, so that only their clusters start.
    selected: OnceLock<Vec<String>>,
    provider: Kind,
    /// On that provider, and on `local` for the scenarios that it cannot run.
    runners: [OnceLock<Result<Runner, String>>; 2],
}

/// A test of the suite as a whole.
pub type SuiteTest = (&'static str, fn(&Suite) -> Result<(), Failed>);

/// Runs each scenario below `folder` against `plugin` as a test. The tests in `more` run the scenarios
/// again, on the same clusters, so they are ignored unless asked for.
pub fn main(folder: &Path, plugin: &Path, more: &[SuiteTest]) -> ExitCode {
    let args = Arguments::from_args();
    let suite = match Suite::load(folder) {
        Ok(suite) => Arc::new(suite),
        Err(error) => {
            eprintln!("error: {error}");
            return ExitCode::FAILURE;
        }
    };
    let mut trials = Vec::new();
    for template in suite.templates.clone() {
        let (suite, plugin) = (Arc::clone(&suite), plugin.to_owned());
        trials.push(Trial::ignorable_test(
            template.title.full_name(),
            move || suite.test(&template, &plugin),
        ));
    }
    for &(name, test) in more {
        let suite = Arc::clone(&suite);
        trials.push(Trial::test(name, move || test(&suite)).with_ignored_flag(true));
    }
    let selected = trials
        .iter()
        .filter(|trial| !args.is_filtered_out(trial) && !args.is_ignored(trial));
    let selected: Vec<_> = selected.map(|trial| trial.name().to_owned()).collect();
    if !more
        .iter()
        .any(|(name, _)| selected.iter().any(|it| it == name))
    {
        suite.selected.get_or_init(|| selected);
    }
    libtest_mimic::run(&args, trials).exit_code()
}

impl Suite {
    fn load(folder: &Path) -> Result<Self, Box<dyn std::error::Error>> {
        let provider = variable("STATUSAGG_PROVIDER")
            .map_or(Ok(Kind::Local), |name| Kind::from_str(&name, true))?;
        let mut templates = scenario::find(&[PathBuf::from(folder)])
            .into_iter()
            .collect::<Result<Vec<_>, _>>()?;
        templates.retain(|template| Selector::default().selects(&template.title.labels));
        let suite = Self {
            templates,
            selected: OnceLock::new(),
            provider,
            runners: Default::default(),
        };
        suite.scenarios()?;
        Ok(suite)
    }

    /// Every scenario, each with a new namespace.
    pub fn scenarios(&self) -> Result<Vec<Scenario>, scenario::Error> {
        self.templates
            .iter()
            .map(|template| template.bind(&Binding::default()))
            .collect()
    }

    pub fn run(&self, scenario: &Scenario, settings: &Settings) -> Result<Outcome, Failed> {
        let provider = self.provider_of(scenario);
        let runner = self.runners[usize::from(provider != self.provider)]
            .get_or_init(|| self.start(provider).map_err(|error| error.to_string()));
        Ok(runner.as_ref()?.run(scenario, settings))
    }

    fn test(&self, template: &Template, plugin: &Path) -> Result<Completion, Failed> {
        let settings = Settings {
            plugin: Some(Plugin::find(Some(plugin))?),
            ..Settings::default()
        };
        let outcome = self.run(&template.bind(&Binding::default())?, &settings)?;
        match (text::details(&outcome), outcome.verdict) {
            (Some(details), _) => Err(details.into()),
            (None, Verdict::Skipped(why)) => Ok(Completion::ignored_with(why)),
            (None, _) => Ok(Completion::Completed),
        }
    }

    fn provider_of(&self, scenario: &Scenario) -> Kind {
        match scenario.applies_to(self.provider) {
            true => self.provider,
            false => Kind::Local,
        }
    }

    fn start(&self, provider: Kind) -> Result<Runner, Box<dyn std::error::Error>> {
        let mut scenarios = self.scenarios()?;
        scenarios.retain(|scenario| {
            let name = scenario.title.full_name();
            self.provider_of(scenario) == provider
                && self
                    .selected
                    .get()
                    .is_none_or(|names| names.contains(&name))
        });
        let names = scenario::clusters_of(&scenarios);
        let options = provider::Options {
            image: variable("STATUSAGG_KIND_IMAGE"),
            crds: Crds::from_env()?,
            workloads: scenario::with_workloads(&names),
            ..provider::Options::new(provider)
        };
        Ok(Runner::new(Fleet::start(&options, &names)?))
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
