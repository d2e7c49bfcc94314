//! Which scenarios a command is about, and their variables.

use std::path::PathBuf;

use super::{Error, assignment};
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
    /// The scenarios to run, which are never none.
    pub fn runnable(&self) -> Result<Vec<Template>, Error> {
        let selector = self.selector.clone().unwrap_or_default();
        self.templates_where(|template| {
            selector.selects(&template.title.labels)
                || (self.names_suite_of(template) && selector.matches(&template.title.labels))
        })
    }

    /// Like [`Self::runnable`], and with the suites that run only when they are named.
    pub fn matching(&self) -> Result<Vec<Template>, Error> {
        self.templates_where(|template| {
            self.selector
                .as_ref()
                .is_none_or(|selector| selector.matches(&template.title.labels))
        })
    }

    fn names_suite_of(&self, template: &Template) -> bool {
        self.suites
            .iter()
            .any(|suite| template.title.suite() == Some(suite))
    }

    fn found(&self) -> Result<Vec<Template>, Error> {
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

    fn templates_where(&self, wanted: impl Fn(&Template) -> bool) -> Result<Vec<Template>, Error> {
        let (selected, others): (Vec<_>, Vec<_>) = self.found()?.into_iter().partition(wanted);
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
            return format!("the suite {suite} runs only with -l suite={suite}");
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

fn all_or_errors<T>(
    results: impl IntoIterator<Item = Result<T, scenario::Error>>,
) -> Result<Vec<T>, Error> {
    let mut errors = Vec::new();
    let values = results
        .into_iter()
        .filter_map(|result| result.map_err(|error| errors.push(error)).ok())
        .collect();
    if errors.is_empty() {
        Ok(values)
    } else {
        Err(Error::Scenarios(errors))
    }
}
