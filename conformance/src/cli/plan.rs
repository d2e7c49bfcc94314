//! What a command is to run: flags over the configuration file, and each scenario for each sample.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::selection::{Selection, Values, all_or_errors};
use super::{Error, note, values};
use crate::config::{self, Config, known_failures};
use crate::scenario::variables::Variables;
use crate::scenario::{Binding, CR, Scenario, Template};

#[derive(Debug, clap::Args)]
pub struct ConfigArg {
    /// Take settings from this file, as `init` writes it; flags override them [default: statusagg-conformance.yaml, if it is here and no PATH or --suite is given]
    #[arg(short, long, value_name = "FILE")]
    config: Option<PathBuf>,
}

impl ConfigArg {
    /// `may_assume` tells whether the command line leaves room for a file that it does not name.
    pub fn load(&self, may_assume: bool) -> Result<Config, Error> {
        let usual = Path::new(config::FILE_NAME);
        Ok(match &self.config {
            Some(file) => Config::load(file)?,
            None if may_assume && usual.exists() => {
                note(format!("Using {}", usual.display()));
                Config::load(usual)?
            }
            None => Config::default(),
        })
    }
}

pub struct Plan<'a> {
    pub config: &'a Config,
    /// From `--set`.
    pub flags: Variables,
    /// The variables of every scenario that was found, selected or not.
    pub known_variables: BTreeSet<String>,
    /// Whether flags have chosen among the file's scenarios.
    pub is_narrowed: bool,
    entries: Vec<(Template, Binding)>,
}

impl<'a> Plan<'a> {
    /// `base` has no variables yet.
    pub fn new(
        config: &'a Config,
        selection: &Selection,
        values: &Values,
        base: &Binding,
    ) -> Result<Self, Error> {
        let mut plan = Self {
            config,
            flags: values.binding()?.set,
            known_variables: BTreeSet::new(),
            is_narrowed: selection.names_any() || selection.selector.is_some(),
            entries: Vec::new(),
        };
        let own = Selection::of_file(config)?;
        let mut listed = if own.names_any() {
            own.found()?
        } else {
            Vec::new()
        };
        let chosen = selection.over(&own);
        if config.file().is_some() && !chosen.names_any() {
            return Err(config
                .error("", "it needs `suites`, such as [operator], or `scenarios`")
                .into());
        }
        let found = if own.names_any() && !selection.names_any() {
            listed.clone()
        } else {
            chosen.found()?
        };
        listed.extend(found.iter().cloned());
        known_failures::check(config, &listed)?;
        plan.known_variables = listed.iter().flat_map(Template::variables).collect();

        let samples = if plan.flags.contains_key(CR) {
            &[]
        } else {
            config.samples.as_slice()
        };
        let expand = |template: Template| match samples {
            [_, ..] if template.variables().contains(CR) => {
                Vec::from_iter(samples.iter().map(|it| template.for_sample(&it.name)))
            }
            _ => vec![template],
        };
        let found = found.into_iter().flat_map(expand).collect();
        let selected = if base.allow_unset {
            chosen.matching_among(found)?
        } else {
            chosen.runnable_among(found)?
        };
        let shared = plan.binding(base, Variables::new());
        let lacks_sample =
            config.file().is_some() && samples.is_empty() && !shared.set.contains_key(CR);
        if lacks_sample
            && selected
                .iter()
                .any(|it| it.title.is_built_in() && it.variables().contains(CR))
        {
            let problem =
                "the suite operator needs at least one sample, with a `name` and a `file`";
            return Err(config.error("samples", problem).into());
        }
        let mut bindings = vec![(None, shared)];
        for (index, sample) in samples.iter().enumerate() {
            let blame =
                |(field, problem)| config.error(&format!("samples/{index}/{field}"), problem);
            let mut binding = plan.binding(base, sample.variables());
            binding.sample = Some(sample.objects().map_err(blame)?);
            bindings.push((Some(sample.name.as_str()), binding));
        }
        for (sample, binding) in bindings {
            // A scenario's own label `sample` names none of the file's.
            let is_about = |it: &&Template| match sample {
                Some(_) => it.title.name != it.title.own_name() && it.title.sample() == sample,
                None => it.title.name == it.title.own_name(),
            };
            let templates: Vec<_> = selected.iter().filter(is_about).collect();
            values::check(&templates, &binding)
                .map_err(|(variable, problem)| plan.blame(sample, variable, &problem))?;
            for mut template in templates.into_iter().cloned() {
                let reason = known_failures::reason(config, &template.title);
                template.title.known_failure = reason.map(str::to_owned);
                plan.entries.push((template, binding.clone()));
            }
        }
        Ok(plan)
    }

    fn binding(&self, base: &Binding, of_sample: Variables) -> Binding {
        let shared = self.config.set.iter();
        let mut set: Variables = shared
            .map(|(name, it)| (name.clone(), it.0.clone()))
            .collect();
        if let Some(file) = set.get_mut(CR) {
            *file = self.config.folder().join(&*file).display().to_string();
        }
        set.extend(of_sample.into_iter().chain(self.flags.clone()));
        Binding {
            set,
            ..base.clone()
        }
    }

    /// The scenarios, each with a new namespace.
    pub fn scenarios(&self) -> Result<Vec<Scenario>, Error> {
        all_or_errors(
            self.entries
                .iter()
                .map(|(template, binding)| template.bind(binding)),
        )
    }

    /// The error for a variable's value, which names the flag or the line that gave it.
    pub fn blame(&self, sample: Option<&str>, variable: &str, problem: &str) -> Error {
        let mut samples = self.config.samples.iter().enumerate();
        let own = samples.find(|(_, it)| {
            Some(it.name.as_str()) == sample && it.variables().contains_key(variable)
        });
        let field = match own {
            _ if self.flags.contains_key(variable) => None,
            Some((index, _)) if variable == CR => Some(format!("samples/{index}/file")),
            Some((index, it)) if it.set.contains_key(variable) => {
                Some(format!("samples/{index}/set/{variable}"))
            }
            Some((index, _)) => Some(format!("samples/{index}/{variable}")),
            None => self
                .config
                .set
                .contains_key(variable)
                .then(|| format!("set/{variable}")),
        };
        match field {
            Some(field) => self.config.error(&field, problem).into(),
            None => Error::BadInput(format!("--set {variable}: {problem}")),
        }
    }
}
