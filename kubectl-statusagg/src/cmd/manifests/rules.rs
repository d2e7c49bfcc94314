//! `manifests rules` and `manifests rules-schema`: what one needs to write a `StatusRule`.

use std::path::PathBuf;

use anyhow::Context;

use crate::{
    api::{GroupKind, KindSchema, Resource, resource},
    cmd::flags::ConnectionArgs,
    files,
    fleet::discovery::Selection,
    printers,
    rules::{Kind, Rules, StatusRule, builtin, library},
};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The types; the hub is asked only about those that are not built in. With none, lists the library
    #[arg(value_name = "TYPE", value_delimiter = ',')]
    types: Vec<String>,

    /// Rules to lay over the built-in ones first
    #[arg(long, value_name = "PATH")]
    rules: Vec<PathBuf>,
}

/// The rule in force for each type, as documents that `--rules` reads.
pub async fn in_force(args: &Args, connection: &ConnectionArgs) -> anyhow::Result<String> {
    let rules = files::rules::load(&args.rules)?;
    if args.types.is_empty() {
        return Ok(listing());
    }
    let mut documents = Vec::new();
    for word in &args.types {
        // Many projects have a Cluster or a Backup, so without a group the hub says which is meant.
        let qualified = || in_library(word, &rules).filter(|_| word.contains('.'));
        if let Some(kind) = built_in(word, &rules).or_else(qualified) {
            documents.push(document(&kind)?);
            continue;
        }
        let hub = connection.hub().await;
        if let (Err(_), Some(kind)) = (&hub, in_library(word, &rules)) {
            documents.push(document(&kind)?);
            continue;
        }
        let hub = hub.with_context(|| format!("{word} is not built in, so it takes a hub"))?;
        let selection = Selection {
            words: vec![word.clone()],
            ..Selection::default()
        };
        for target in hub.targets(&selection, &rules).await? {
            documents.push(document(&target.kind)?);
        }
    }
    Ok(documents.join("---\n"))
}

/// The JSON Schema of a `StatusRule`.
pub fn schema() -> anyhow::Result<String> {
    // The draft that editors' YAML plugins know best.
    let generator = schemars::generate::SchemaSettings::draft07().into_generator();
    Ok(serde_json::to_string_pretty(&generator.into_root_schema_for::<StatusRule>())? + "\n")
}

fn built_in(word: &str, rules: &Rules) -> Option<Kind> {
    let known = builtin::known_resources();
    let named = *resource::resolve(word, &known).ok()?.first()?;
    let (resource, schema) = builtin::known_kinds().find(|(known, _)| known == named)?;
    Some(rules.kind(resource, schema))
}

fn in_library(word: &str, rules: &Rules) -> Option<Kind> {
    let targets = library::projects().iter().flat_map(|it| &it.targets);
    let exact = targets.filter(|target| !target.has_wildcard());
    let resources = Vec::from_iter(exact.map(|it| Resource::usual(&it.group, &it.kind)));
    let named = *resource::resolve(word, &resources).ok()?.first()?;
    Some(rules.kind(named.clone(), KindSchema::default()))
}

/// Each kind that has a rule, and each that the library's fixtures show to need none.
fn listing() -> String {
    let mut rows = vec![["PROJECT", "KIND", "GROUP", "JUDGED BY"].map(String::from)];
    for project in library::projects() {
        let row =
            |kind: &str, group: &str, by: &str| [project.name, kind, group, by].map(String::from);
        rows.extend((project.targets.iter()).map(|it| row(&it.kind, &it.group, "rule")));
        for fixtures in project.fixtures() {
            let kind = GroupKind::of(&fixtures.api_version, &fixtures.kind);
            if !project.targets.iter().any(|target| target.matches(&kind)) {
                rows.push(row(&kind.kind, &kind.group, "convention"));
            }
        }
    }
    printers::plain_table(rows)
}

fn document(kind: &Kind) -> anyhow::Result<String> {
    let name = kind.resource.qualified_plural();
    if let Some(script) = &kind.script {
        tracing::info!(
            "The scripts of {} apply to {name} too, and are not shown.",
            script.name
        );
    }
    kind.check_script()?;
    if kind.argo_script.is_some() {
        tracing::info!("An Argo CD script judges {name}, and is not shown.");
    }
    files::to_yaml(&StatusRule::new(&name, kind.rule.clone())).map_err(Into::into)
}
