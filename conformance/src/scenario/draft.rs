//! Scenarios whose variables are still open.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;

use super::format::{self, Document, Variable};
use super::problem::Problem;
use super::variables::{self, Variables};
use super::{Error, Scenario, Source, Title, is_dns_label, validate};
use crate::input;

/// Takes the place of a variable whose value is not known yet.
pub(super) const UNSET: &str = "statusagg-unset";

/// The values for [`Draft::bind`].
#[derive(Debug, Clone, Default)]
pub struct Binding {
    /// From `--set`.
    pub set: Variables,
    /// A namespace that exists, in place of a new one for each scenario.
    pub namespace: Option<String>,
    /// Lets a declared variable go without a value, for a scenario that will not be run.
    pub allow_unset: bool,
}

/// A scenario that has been found, of which only the title has been checked.
#[derive(Debug, Clone)]
pub struct Draft {
    pub title: Title,
    text: Arc<str>,
    /// Which of the file's scenarios this is.
    position: usize,
    /// Those of the whole file, since its text is filled in as a whole.
    declared: BTreeMap<String, Variable>,
}

/// The scenarios in these files and below these folders. With no path, the built-in ones.
pub fn find(paths: &[PathBuf]) -> Vec<Result<Draft, Error>> {
    let roots = match paths {
        [] => vec![Source::BuiltIn(PathBuf::new())],
        paths => paths.iter().cloned().map(Source::Disk).collect(),
    };
    let mut found = Vec::new();
    let mut seen = BTreeMap::new();
    for file in roots.iter().flat_map(|root| each(root.files())) {
        for draft in each(file.and_then(|file| drafts_in(&file, roots.contains(&file)))) {
            match draft.as_ref().map(
                |Draft {
                     title, position, ..
                 }| (title, (title.source.rooted(), *position)),
            ) {
                Ok((title, place)) => {
                    match seen.insert(title.name.clone(), (place.clone(), title.source.clone())) {
                        None => found.push(draft),
                        // Two paths led to the same file.
                        Some((earlier, _)) if earlier == place => {}
                        Some((_, other)) => {
                            found.push(Err(Error::in_file(
                                &title.source,
                                format!("the name `{}` is taken by {other}", title.name),
                            )));
                        }
                    }
                }
                Err(_) => found.push(draft),
            }
        }
    }
    found
}

fn each<T>(items: Result<Vec<T>, Error>) -> Vec<Result<T, Error>> {
    items.map_or_else(
        |error| vec![Err(error)],
        |items| items.into_iter().map(Ok).collect(),
    )
}

/// A file that the user `named` must hold a scenario. One in a folder may be a scenario's data.
fn drafts_in(file: &Source, named: bool) -> Result<Vec<Draft>, Error> {
    if !named && !input::is_manifest(file.path()) {
        return Ok(Vec::new());
    }
    let text: Arc<str> = file.text()?.into();
    let has_steps = text.contains("steps") && text.contains("statusagg.io/v");
    if !(named || has_steps || text.contains("Scenario")) {
        return Ok(Vec::new());
    }
    let neutral = variables::substitute_with(&text, |_| Ok(UNSET))
        .map_err(|error| Error::of_variable(file, error))?;
    let mut documents = Vec::new();
    for Entry { value, document } in entries(file, &neutral)? {
        documents
            .push(parse_title(value).map_err(|problem| problem.locate(file, &neutral, document))?);
    }
    if named && documents.is_empty() {
        return Err(Error::in_file(
            file,
            "it holds no document of the kind Scenario",
        ));
    }
    let declared: BTreeMap<_, _> = documents
        .iter()
        .flat_map(|document| document.spec.variables.clone())
        .collect();
    let draft = |(position, Document { metadata, spec, .. }): (usize, Document<IgnoredAny>)| {
        let mut labels: BTreeMap<_, _> = metadata
            .labels
            .into_iter()
            .map(|(key, value)| (key, value.0))
            .collect();
        labels
            .entry("test".to_owned())
            .or_insert_with(|| metadata.name.clone());
        let title = Title {
            name: metadata.name,
            description: spec.description.trim().to_owned(),
            labels,
            source: file.clone(),
        };
        Draft {
            title,
            text: Arc::clone(&text),
            position,
            declared: declared.clone(),
        }
    };
    Ok(documents.into_iter().enumerate().map(draft).collect())
}

/// A scenario in a file.
struct Entry {
    value: Value,
    /// The document that it is, unless it is an item of a list.
    document: Option<usize>,
}

fn entries(file: &Source, text: &str) -> Result<Vec<Entry>, Error> {
    // A scenario with a misspelt kind must be reported, not passed over.
    let is_scenario = |value: &Value| {
        let ours = value["apiVersion"]
            .as_str()
            .is_none_or(|version| version.starts_with("statusagg.io"));
        value["kind"] == "Scenario" || (ours && value.pointer("/spec/steps").is_some())
    };
    let mut entries = Vec::new();
    for (index, value) in input::documents(text)
        .map_err(|fault| Error::in_file(file, fault))?
        .into_iter()
        .enumerate()
    {
        let document = is_scenario(&value).then_some(index);
        entries.extend(
            input::open_list(value)
                .into_iter()
                .filter(is_scenario)
                .map(|value| Entry { value, document }),
        );
    }
    Ok(entries)
}

fn parse<S: DeserializeOwned>(mut value: Value) -> Result<Document<S>, Problem> {
    format::normalize(&mut value);
    Ok(serde_path_to_error::deserialize(value)?)
}

fn parse_title(value: Value) -> Result<Document<IgnoredAny>, Problem> {
    let document = parse(value)?;
    if !is_dns_label(&document.metadata.name) {
        return Err(Problem::at(&["metadata", "name"], validate::NOT_A_LABEL));
    }
    Ok(document)
}

impl Draft {
    /// Fills in the variables, reads the files that steps apply, and checks all of it.
    pub fn bind(&self, binding: &Binding) -> Result<Scenario, Error> {
        let file = &self.title.source;
        let namespace = binding
            .namespace
            .clone()
            .unwrap_or_else(|| self.new_namespace());
        let mut variables = self.variables(binding)?;
        variables.insert("namespace".to_owned(), namespace.clone());
        let text = variables::substitute(&self.text, &variables)
            .map_err(|error| Error::of_variable(file, error))?;
        let entry = entries(file, &text)?.into_iter().nth(self.position);
        let Entry { value, document } =
            entry.ok_or_else(|| Error::in_file(file, "a variable's value breaks its YAML"))?;
        parse(value)
            .and_then(|parsed| {
                validate::scenario(self.title.clone(), parsed.spec, namespace, variables)
            })
            .map_err(|problem| problem.locate(file, &text, document))
    }

    fn variables(&self, binding: &Binding) -> Result<Variables, Error> {
        let mut variables = binding.set.clone();
        for (name, variable) in self
            .declared
            .iter()
            .filter(|(name, _)| !binding.set.contains_key(*name))
        {
            let value = match &variable.default {
                Some(default) => default.0.clone(),
                None if binding.allow_unset => UNSET.to_owned(),
                None => {
                    let message = format!("it needs --set {name}=VALUE. {}", variable.description);
                    return Err(Error::in_file(&self.title.source, message.trim_end()));
                }
            };
            variables.insert(name.clone(), value);
        }
        Ok(variables)
    }

    /// Leaves room for a scenario to make names such as `${namespace}-edge` of it.
    fn new_namespace(&self) -> String {
        let stem: String = self.title.name.chars().take(36).collect();
        let suffix: String = std::iter::repeat_with(fastrand::lowercase)
            .take(6)
            .collect();
        format!("{}-{suffix}", stem.trim_end_matches('-'))
    }
}
