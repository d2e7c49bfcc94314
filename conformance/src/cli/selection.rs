//! Which scenarios a command is about, and their variables.

use std::path::PathBuf;

use super::{Error, assignment};
use crate::config::Config;
use crate::scenario::{self, Binding, Scenario, Selector, Source, Template};
use crate::suggest;

#[derive(Debug, Clone, clap::Args)]
pub struct Selection {
    /// Scenario files, or folders to search [default: the built-in scenarios]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Take this built-in suite, such as controller or operator, and also the scenarios in each PATH
    #[arg(long = "suite", value_name = "NAME", value_delimiter = ',')]
    pub suites: Vec<String>,
    /// Select by label, such as suite=routes or test=NAME
    #[arg(short = 'l', long, value_name = "SELECTOR")]
    pub selector: Option<Selector>,
}

#[derive(Debug, Clone, clap::Args)]
pub struct Values {
    /// Give ${NAME} a value
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    pub set: Vec<(String, String)>,
}

impl Values {
    pub fn binding(&self) -> Result<Binding, Error> {
        if self.set.iter().any(|(name, _)| name == "namespace") {
            return Err(Error::BadInput(
                "--set cannot give ${namespace}; use --namespace".to_owned(),
            ));
        }
        Ok(Binding {
            set: self.set.iter().cloned().collect(),
            ..Binding::default()
        })
    }
}

impl Selection {
    pub fn of_file(config: &Config) -> Result<Self, Error> {
        let known = Source::built_in_suites();
        let mut suites = config.suites.iter().enumerate();
        if let Some((index, suite)) = suites.find(|(_, it)| !known.contains(&it.as_str())) {
            let problem = suggest::unknown("suite", suite, known);
            return Err(config.error(&format!("suites/{index}"), problem).into());
        }
        Ok(Self {
            paths: config.scenarios.clone(),
            suites: config.suites.clone(),
            selector: config.selector.as_ref().and_then(|text| text.parse().ok()),
        })
    }

    /// Whether it names a suite or a path.
    pub fn names_any(&self) -> bool {
        !self.paths.is_empty() || !self.suites.is_empty()
    }

    /// This selection, and `other` for what it leaves open.
    pub fn over(&self, other: &Self) -> Self {
        Self {
            selector: self.selector.clone().or(other.selector.clone()),
            ..if self.names_any() { self } else { other }.clone()
        }
    }

    /// The scenarios to run, which are never none.
    pub fn runnable(&self) -> Result<Vec<Template>, Error> {
        self.runnable_among(self.found()?)
    }

    /// Whatever is in a suite or a file that the user names is run.
    pub fn runnable_among(&self, found: Vec<Template>) -> Result<Vec<Template>, Error> {
        if self.names_any() {
            return self.matching_among(found);
        }
        let selector = self.selector.clone().unwrap_or_default();
        self.pick(found, |template| selector.selects(&template.title.labels))
    }

    /// Like [`Self::runnable_among`], and with the suites that run only when they are named.
    pub fn matching_among(&self, found: Vec<Template>) -> Result<Vec<Template>, Error> {
        let selector = self.selector.clone().unwrap_or_default();
        self.pick(found, |template| selector.matches(&template.title.labels))
    }

    pub fn found(&self) -> Result<Vec<Template>, Error> {
        if self.suites.is_empty() {
            return all_or_errors(scenario::find(&self.paths));
        }
        let known = Source::built_in_suites();
        if let Some(suite) = self
            .suites
            .iter()
            .find(|suite| !known.contains(&suite.as_str()))
        {
            return Err(Error::BadInput(suggest::unknown("suite", suite, known)));
        }
        let built_in = self
            .suites
            .iter()
            .map(|suite| Source::BuiltIn(suite.into()));
        let roots: Vec<_> = built_in
            .chain(self.paths.iter().cloned().map(Source::Disk))
            .collect();
        all_or_errors(scenario::find_in(&roots))
    }

    fn pick(
        &self,
        found: Vec<Template>,
        wanted: impl Fn(&Template) -> bool,
    ) -> Result<Vec<Template>, Error> {
        let (selected, others): (Vec<_>, Vec<_>) = found.into_iter().partition(wanted);
        if selected.is_empty() {
            return Err(Error::BadInput(format!(
                "no scenario is selected: {}",
                self.why_none(&others)
            )));
        }
        Ok(selected)
    }

    fn why_none(&self, found: &[Template]) -> String {
        let selector = self.selector.clone().unwrap_or_default();
        if found.is_empty() {
            return "there is no file with one".to_owned();
        }
        if let Some(suite) = found
            .iter()
            .find(|template| selector.matches(&template.title.labels))
            .and_then(|template| template.title.suite())
        {
            return format!("the suite {suite} runs only with --suite {suite}");
        }
        let misspelt = selector.wanted().find_map(|(key, value)| {
            let known = found
                .iter()
                .filter_map(|template| template.title.labels.get(key))
                .map(String::as_str);
            known
                .clone()
                .all(|known| known != value)
                .then(|| suggest::unknown(key, value, known))
        });
        misspelt.unwrap_or_else(|| "none has those labels; `list` shows them".to_owned())
    }
}

/// Binds every template, or tells what is wrong with each.
pub fn bind_all(templates: &[Template], binding: &Binding) -> Result<Vec<Scenario>, Error> {
    all_or_errors(templates.iter().map(|template| template.bind(binding)))
}

/// Each cause is told once.
pub fn all_or_errors<T>(
    results: impl IntoIterator<Item = Result<T, scenario::Error>>,
) -> Result<Vec<T>, Error> {
    let (mut values, mut errors) = (Vec::new(), Vec::<scenario::Error>::new());
    for result in results {
        match result {
            Ok(value) => values.push(value),
            Err(error) if errors.iter().any(|earlier| error.has_cause_of(earlier)) => {}
            Err(error) => errors.push(error),
        }
    }
    if errors.is_empty() {
        Ok(values)
    } else {
        Err(Error::Scenarios(errors))
    }
}
