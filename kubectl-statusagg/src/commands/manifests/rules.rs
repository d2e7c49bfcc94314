//! `manifests rules` and `manifests rules-schema`: what one needs to write a `StatusRule`.

use std::path::PathBuf;

use anyhow::Context;

use crate::{
    cli::ConnectionArgs,
    discovery::{Selection, files},
    input,
    model::{Resource, resource},
    rules::{Kind, Rules, StatusRule, builtin},
    terminal,
};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The types; the hub is asked only about those that are not built in
    #[arg(value_name = "TYPE", required = true, value_delimiter = ',')]
    types: Vec<String>,

    /// Rules to lay over the built-in ones first
    #[arg(long, value_name = "PATH")]
    rules: Vec<PathBuf>,
}

/// The rule in force for each type, as documents that `--rules` reads.
pub async fn in_force(args: &Args, connection: &ConnectionArgs) -> anyhow::Result<String> {
    let rules = files::rules(&args.rules)?;
    let mut documents = Vec::new();
    for word in &args.types {
        match built_in(word, &rules) {
            Some(kind) => documents.push(document(&kind)?),
            None => {
                let hub = connection.hub().await;
                let hub =
                    hub.with_context(|| format!("{word} is not built in, so it takes a hub"))?;
                let selection = Selection {
                    words: vec![word.clone()],
                    ..Selection::default()
                };
                for target in hub.targets(&selection, &rules, false).await? {
                    documents.push(document(&target.kind)?);
                }
            }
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
    let known: Vec<Resource> = builtin::known_kinds().map(|(known, _)| known).collect();
    let named = *resource::resolve(word, &known).ok()?.first()?;
    let (resource, schema) = builtin::known_kinds().find(|(known, _)| known == named)?;
    Some(rules.kind(resource, schema))
}

fn document(kind: &Kind) -> anyhow::Result<String> {
    let name = kind.resource.qualified_plural();
    if let Some(script) = &kind.script {
        terminal::note(format_args!(
            "The scripts of {} apply to {name} too, and are not shown.",
            script.name()
        ));
    }
    input::to_yaml(&StatusRule::new(&name, kind.rule.clone())).map_err(Into::into)
}
