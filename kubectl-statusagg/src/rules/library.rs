//! The built-in rules: one file in `library/` for each project.
//!
//! A file is parsed only when one of its kinds is asked for, and only that kind's rule is compiled.
//! For that, each target stands on one line: `- target: {group: GROUP, kind: KIND}`.

use std::sync::{LazyLock, OnceLock};

use include_dir::{Dir, include_dir};
use serde::Deserialize;
use serde_json::Value;

use super::{Rule, Target, builtin};
use crate::api::GroupKind;

static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/rules/library");

static PROJECTS: LazyLock<Vec<Project>> =
    LazyLock::new(|| FILES.files().filter_map(Project::of).collect());

/// One file.
pub struct Project {
    pub name: &'static str,
    /// In the order of the rules.
    pub targets: Vec<Target>,
    rules_text: &'static str,
    fixtures_text: &'static str,
    rules: OnceLock<Vec<Value>>,
}

/// Objects of one kind, with the verdict that each should get.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Fixtures {
    pub api_version: String,
    pub kind: String,
    /// Each is an object's `metadata`, `spec` and `status`, beside its `verdict`.
    pub cases: Vec<Value>,
}

impl Project {
    fn of(file: &'static include_dir::File<'_>) -> Option<Self> {
        let (name, text) = (file.path().to_str()?, file.contents_utf8()?);
        let (rules_text, fixtures_text) = text.split_once("\nfixtures:").unwrap_or((text, "[]"));
        Some(Self {
            name: name.strip_suffix(".yaml").or(name.strip_suffix(".yml"))?,
            targets: rules_text.lines().filter_map(target_on).collect(),
            rules_text,
            fixtures_text,
            rules: OnceLock::new(),
        })
    }

    /// The rule for `targets[index]`.
    pub fn rule(&self, index: usize) -> Rule {
        let rule = serde_path_to_error::deserialize(&self.specs()[index]);
        self.valid(rule.map_err(|error| format!("rules[{index}].{error}")))
    }

    pub fn specs(&self) -> &[Value] {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct File {
            rules: Vec<Value>,
        }
        let read = || self.valid(builtin::try_parse::<File>(self.rules_text));
        self.rules.get_or_init(|| read().rules)
    }

    pub fn fixtures(&self) -> Vec<Fixtures> {
        // The blank lines make an error give the line in the file.
        let blank = "\n".repeat(self.rules_text.split('\n').count());
        self.valid(builtin::try_parse(&(blank + self.fixtures_text)))
    }

    /// The tests read every file, so only a contributor sees this panic.
    fn valid<T>(&self, read: Result<T, String>) -> T {
        read.unwrap_or_else(|error| panic!("rules/library/{}.yaml: {error}", self.name))
    }
}

fn target_on(line: &str) -> Option<Target> {
    let fields = line.strip_prefix("- target: {")?.strip_suffix('}')?;
    let field = |name: &str| {
        let value = fields.split(", ").find_map(|it| it.strip_prefix(name))?;
        Some(value.trim_matches('"').to_owned())
    };
    Some(Target {
        group: field("group: ").unwrap_or_default(),
        kind: field("kind: ")?,
    })
}

/// Sorted by name.
pub fn projects() -> &'static [Project] {
    &PROJECTS
}

/// The rule whose target names a kind most exactly.
pub fn rule(kind: &GroupKind) -> Option<Rule> {
    let targets = PROJECTS.iter().flat_map(|project| {
        let targets = project.targets.iter().enumerate();
        targets.map(move |(index, target)| (target, project, index))
    });
    let matching = targets.filter(|(target, ..)| target.matches(kind));
    let (_, project, index) = matching.max_by_key(|(target, ..)| target.exactness())?;
    Some(project.rule(index))
}
