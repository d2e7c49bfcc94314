//! Scenarios whose variables are still open.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};

use super::binding::{self, Binding};
use super::error::FieldError;
use super::format::{self, Document, Variable};
use super::origin::{self, Origin};
use super::variables::{self, UNSET};
use super::{Error, HUB, Scenario, Source, Title, is_dns_label, validate};
use crate::input::{self, Segment};

/// A scenario that has been found, of which only the title has been checked.
#[derive(Debug, Clone)]
pub struct Template {
    pub title: Title,
    text: Arc<str>,
    /// Which of the file's scenarios this is.
    pub(super) position: usize,
    /// Which of that scenario's cases, if it has any.
    pub(super) case: Option<usize>,
    /// Those of the whole file, since its text is filled in as a whole.
    declared: BTreeMap<String, Variable>,
}

/// A file that the user `named` must hold a scenario. One in a folder may be a scenario's data.
pub(super) fn templates_in(file: &Source, named: bool) -> Result<Vec<Template>, Error> {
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
    for (value, origin) in entries(file, &neutral)? {
        documents.push(parse_title(value).map_err(|problem| problem.locate(file, &origin))?);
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
    let mut templates = Vec::new();
    for (position, document) in documents.iter().enumerate() {
        let cases: Vec<_> = match document.spec.cases.len() {
            0 => vec![None],
            count => (0..count).map(Some).collect(),
        };
        templates.extend(cases.into_iter().map(|case| Template {
            title: title(document, case, file),
            text: Arc::clone(&text),
            position,
            case,
            declared: declared.clone(),
        }));
    }
    Ok(templates)
}

fn title(document: &Document<IgnoredAny>, case: Option<usize>, file: &Source) -> Title {
    let Document { metadata, spec, .. } = document;
    let case = case.and_then(|index| spec.cases.get(index));
    let name = case.map_or(&metadata.name, |case| &case.name);
    let mut labels = BTreeMap::from([("test".to_owned(), name.clone())]);
    labels.extend(
        metadata
            .labels
            .iter()
            .map(|(key, value)| (key.clone(), value.0.clone())),
    );
    let own_features = case.into_iter().flat_map(|case| &case.features);
    let description = case.map_or(&spec.description, |case| &case.description);
    Title {
        name: name.clone(),
        description: description.trim().to_owned(),
        labels,
        source: file.clone(),
        features: spec.features.iter().chain(own_features).cloned().collect(),
        rule: case
            .and_then(|case| case.rule.clone())
            .or_else(|| spec.rule.clone()),
        known_failure: None,
    }
}

fn entries(file: &Source, text: &str) -> Result<Vec<(Value, Origin)>, Error> {
    origin::scenarios_in(text).map_err(|fault| Error::in_file(file, fault))
}

fn parse<S: DeserializeOwned>(mut value: Value) -> Result<Document<S>, FieldError> {
    format::normalize(&mut value);
    Ok(serde_path_to_error::deserialize(value)?)
}

fn parse_title(value: Value) -> Result<Document<IgnoredAny>, FieldError> {
    let document: Document<IgnoredAny> = parse(value)?;
    if !is_dns_label(&document.metadata.name) {
        return Err(FieldError::at(&["metadata", "name"], validate::NOT_A_LABEL));
    }
    let mut cases = document.spec.cases.iter();
    if let Some(index) = cases.position(|case| !is_dns_label(&case.name)) {
        let [spec, cases, name] = ["spec", "cases", "name"].map(Segment::key);
        let path = vec![spec, cases, Segment::Index(index), name];
        return Err(FieldError::at_path(path, validate::NOT_A_LABEL));
    }
    Ok(document)
}

impl Template {
    /// The variables that its file declares or uses.
    pub fn variables(&self) -> BTreeSet<String> {
        let mut names = variables::names_in(&self.text);
        names.extend(self.declared.keys().cloned());
        names
    }

    /// The same scenario, as one of several that differ in their sample.
    pub fn for_sample(&self, sample: &str) -> Self {
        let mut template = self.clone();
        let title = &mut template.title;
        title.name = format!("{} ({sample})", title.name);
        title.labels.insert("sample".to_owned(), sample.to_owned());
        template
    }

    /// Fills in the variables, reads the files that steps apply, and checks all of it.
    pub fn bind(&self, binding: &Binding) -> Result<Scenario, Error> {
        let file = &self.title.source;
        let namespace = binding
            .namespace
            .clone()
            .unwrap_or_else(|| self.new_namespace());
        let variables = binding
            .values(&self.declared, &namespace)
            .map_err(|message| Error::in_file(file, message))?;
        let text = variables::substitute(&self.text, &variables)
            .map_err(|error| Error::of_variable(file, error))?;
        let entry = entries(file, &text)?.into_iter().nth(self.position);
        let (mut value, origin) =
            entry.ok_or_else(|| Error::in_file(file, "a variable's value breaks its YAML"))?;
        self.drop_other_cases(&mut value);
        let steps = format!("{}{}", value["spec"]["steps"], value["spec"]["cases"]);
        let scenario = Scenario {
            title: self.title.clone(),
            namespace,
            clusters: vec![HUB.to_owned()],
            workloads: false,
            requires: Vec::new(),
            providers: Vec::new(),
            serial: false,
            parallel: false,
            settle: None,
            steps: Vec::new(),
            variables,
            given: binding.set.clone(),
            known_variables: self.variables(),
            lacks: binding::lacking(&self.declared, &steps),
            origin: origin.clone(),
        };
        if scenario.lacks.is_some() {
            return Ok(scenario);
        }
        let mut scenario = parse(value)
            .and_then(|parsed| {
                validate::complete(scenario, parsed.spec, self.case, binding.sample.as_deref())
            })
            .map_err(|problem| problem.locate(file, &origin))?;
        scenario.applied().for_each(crate::redact::learn);
        let applied: String = scenario.applied().map(Value::to_string).collect();
        scenario.lacks = binding::lacking(&self.declared, &applied);
        if scenario.lacks.is_some() {
            scenario.steps.clear();
        }
        Ok(scenario)
    }

    /// They may use variables that this case does without. Their places stay, for the sake of line numbers.
    fn drop_other_cases(&self, document: &mut Value) {
        let cases = document
            .pointer_mut("/spec/cases")
            .and_then(Value::as_array_mut);
        for (index, case) in cases.into_iter().flatten().enumerate() {
            if Some(index) != self.case {
                *case = json!({"name": "", "steps": []});
            }
        }
    }

    /// Leaves room for a scenario to make names such as `${namespace}-edge` of it.
    fn new_namespace(&self) -> String {
        let stem: String = self
            .title
            .name
            .chars()
            .take_while(|letter| *letter != ' ')
            .take(36)
            .collect();
        let suffix: String = std::iter::repeat_with(fastrand::lowercase)
            .take(6)
            .collect();
        format!("{}-{suffix}", stem.trim_end_matches('-'))
    }
}
