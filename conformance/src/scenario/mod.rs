//! Scenario files: finding, reading and checking them, all with no cluster.
//!
//! A file becomes [`Template`]s, which is enough to list and select them. [`Template::bind`] then fills
//! in the variables and checks every step, which gives a [`Scenario`] that is ready to run.

mod binding;
mod error;
mod fields;
mod format;
mod manifests;
mod origin;
mod schema;
mod search;
mod selector;
mod source;
mod step_fields;
pub mod steps;
mod template;
mod validate;
pub mod variables;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

pub use binding::Binding;
pub use error::Error;
pub(crate) use error::FieldError;
pub(crate) use fields::{DurationField, Scalar};
pub(crate) use format::ApiVersion;
pub use format::Level;
pub(crate) use origin::Origin;
pub use schema::json_schema;
pub use search::{find, find_in};
pub use selector::Selector;
pub use source::Source;
use steps::Action;
pub use template::Template;
use variables::Variables;

use crate::input::Segment;
use crate::provider;

/// The cluster that every scenario has.
pub const HUB: &str = "hub";

/// The variable that names the file with the custom resource under test.
pub const CR: &str = "cr";

/// No name that a scenario gives a cluster has a dot.
const WORKLOADS_SUFFIX: &str = ".workloads";

/// What a scenario is known by.
#[derive(Debug, Clone)]
pub struct Title {
    pub name: String,
    pub description: String,
    /// As written, and `test` with the scenario's name.
    pub labels: BTreeMap<String, String>,
    pub source: Source,
    /// The Gateway API features that it needs; `!NAME` for one that must be lacking.
    pub features: Vec<String>,
    pub rule: Option<String>,
    /// Why it is expected to fail, if it is.
    pub known_failure: Option<String>,
}

impl Title {
    pub fn suite(&self) -> Option<&str> {
        self.labels.get("suite").map(String::as_str)
    }

    /// The name of the sample that it is about, if it runs once for each.
    pub fn sample(&self) -> Option<&str> {
        self.labels.get("sample").map(String::as_str)
    }

    /// Its name as its file has it, whatever the sample.
    pub fn own_name(&self) -> &str {
        self.name.split(' ').next().unwrap_or_default()
    }

    pub fn is_built_in(&self) -> bool {
        matches!(self.source, Source::BuiltIn(_))
    }

    /// `SUITE/NAME`, or only the name.
    pub fn full_name(&self) -> String {
        self.suite().map_or_else(
            || self.name.clone(),
            |suite| format!("{suite}/{}", self.name),
        )
    }
}

/// A valid scenario with its variables filled in.
#[derive(Debug, Clone)]
pub struct Scenario {
    pub title: Title,
    pub namespace: String,
    /// The hub, then the members.
    pub clusters: Vec<String>,
    /// Whether its members, or the hub if it has none, must run workloads.
    pub workloads: bool,
    pub requires: Vec<String>,
    /// Empty for all of them.
    pub providers: Vec<provider::Kind>,
    pub serial: bool,
    pub parallel: bool,
    pub settle: Option<Duration>,
    pub steps: Vec<Step>,
    pub variables: Variables,
    /// Those that the user gave, as opposed to defaults.
    pub given: Variables,
    /// The variables that its file declares, or that it or its files use.
    pub known_variables: BTreeSet<String>,
    /// What would enable it, if it uses an optional variable that is not set. It has no steps then.
    pub lacks: Option<String>,
    origin: Origin,
}

/// One thing that a scenario does or expects.
#[derive(Debug, Clone)]
pub struct Step {
    pub name: Option<String>,
    pub timeout: Option<Duration>,
    pub action: Action,
    /// The index of the earlier step that this one is about.
    pub refers_to: Option<usize>,
    pub level: Level,
    pub or_skip: Option<String>,
    pub or_abort: Option<String>,
    /// Where it is in the scenario's document.
    path: Vec<Segment>,
}

impl Scenario {
    pub fn actions(&self) -> impl Iterator<Item = &Action> {
        self.steps.iter().map(|step| &step.action)
    }

    /// Every object that its steps apply.
    pub fn applied(&self) -> impl Iterator<Item = &serde_json::Value> {
        self.actions().flat_map(|action| match action {
            Action::Apply(apply) => apply.objects.as_slice(),
            _ => &[],
        })
    }

    /// For a scenario of the suite `operator`: the objects of `${cr}`, the custom resource last.
    pub fn sample(&self) -> Option<&[serde_json::Value]> {
        let file = self.variables.get(CR).filter(|_| self.title.is_built_in());
        match self.actions().next()? {
            Action::Apply(apply) if file.is_some() && apply.file.as_ref() == file => {
                Some(&apply.objects)
            }
            _ => None,
        }
    }

    /// Whether its failure can keep the rest of its suite from running.
    pub fn runs_first(&self) -> bool {
        self.steps.iter().any(|step| step.or_abort.is_some())
    }

    pub fn runs_plugin(&self) -> bool {
        self.actions()
            .any(|action| matches!(action, Action::Run(_)))
    }

    /// Whether it has a `check` step, which needs the plugin too.
    pub fn runs_check(&self) -> bool {
        self.actions()
            .any(|action| matches!(action, Action::Check(_)))
    }

    /// Whether it could pass whatever the software under test does.
    pub fn asserts_nothing(&self) -> bool {
        self.lacks.is_none() && !self.actions().any(Action::asserts)
    }

    /// How many of its steps only create objects and look at them, before any other change.
    pub fn steps_on_new_objects(&self) -> usize {
        let applies = |action: &&Action| matches!(action, Action::Apply(_));
        let applied = self.actions().take_while(applies).count();
        let looking = self
            .actions()
            .skip(applied)
            .take_while(|action| !action.acts());
        applied + looking.count()
    }

    /// The line of a step in the scenario's file.
    pub fn line_of(&self, step: &Step) -> Option<usize> {
        self.origin.line_of(&step.path)
    }

    /// An error with the line of a field of its spec.
    pub fn error_at(&self, field: &str, message: String) -> Error {
        FieldError::at(&["spec", field], message).locate(&self.title.source, &self.origin)
    }

    pub fn disconnects(&self) -> bool {
        self.actions()
            .any(|action| matches!(action, Action::Disconnect(_)))
    }

    /// Whether the scenario can run on this provider's clusters.
    pub fn applies_to(&self, provider: provider::Kind) -> bool {
        let listed = self.providers.is_empty() || self.providers.contains(&provider);
        // Someone else's cluster is not ours to stop, and only a simulated pod can be told to fail.
        listed
            && !(self.disconnects() && provider == provider::Kind::Existing)
            && match provider {
                provider::Kind::Kind => !self.workloads,
                // It may be a cluster of `up --workloads`.
                provider::Kind::Existing => !self.workloads || self.clusters == [HUB],
                provider::Kind::Local => true,
            }
    }

    /// A member that runs workloads is another cluster than the member of that name in scenarios
    /// that write status themselves.
    pub fn name_in_fleet(&self, cluster: &str) -> String {
        if self.workloads && cluster != HUB {
            format!("{cluster}{WORKLOADS_SUFFIX}")
        } else {
            cluster.to_owned()
        }
    }
}

/// The clusters that it takes to run all of `scenarios`, the hub first.
pub fn clusters_of<'a>(scenarios: impl IntoIterator<Item = &'a Scenario>) -> Vec<String> {
    let own = |scenario: &'a Scenario| {
        scenario
            .clusters
            .iter()
            .map(|name| scenario.name_in_fleet(name))
    };
    let mut names: Vec<_> = scenarios.into_iter().flat_map(own).collect();
    names.sort_by_key(|name| (name != HUB, name.clone()));
    names.dedup();
    names
}

/// Those of [`clusters_of`] that a scenario has asked to run workloads.
pub fn with_workloads(clusters: &[String]) -> Vec<String> {
    let asked = clusters
        .iter()
        .filter(|name| name.ends_with(WORKLOADS_SUFFIX));
    asked.cloned().collect()
}

/// Whether `name` is a DNS label, as the names of scenarios and clusters must be.
pub fn is_dns_label(name: &str) -> bool {
    let allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    (1..=63).contains(&name.len())
        && name.bytes().all(allowed)
        && !name.starts_with('-')
        && !name.ends_with('-')
}
