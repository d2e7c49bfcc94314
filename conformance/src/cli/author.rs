//! The commands for writing scenarios, none of which needs a cluster.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::clusters::{crds_of, webhooks_of};
use super::plan::{ConfigArg, Plan};
use super::selection::{Selection, Values};
use super::{Error, mistakes, note, print};
use crate::config;
use crate::crds::Crds;
use crate::init;
use crate::runner::ASSERTS_NOTHING;
use crate::scenario::{Binding, is_dns_label};

#[derive(Debug, clap::Args)]
pub struct ValidateArgs {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    values: Values,
    #[command(flatten)]
    config: ConfigArg,
}

pub fn validate(args: &ValidateArgs) -> Result<ExitCode, Error> {
    let config = args.config.load(!args.selection.names_any())?;
    let base = Binding {
        allow_unset: config.file().is_none(),
        ..Binding::default()
    };
    let plan = Plan::new(&config, &args.selection, &args.values, &base)?;
    let scenarios = plan.scenarios()?;
    let crds = crds_of(Crds::default(), &[], &config)?;
    webhooks_of(&[], &config)?;
    mistakes::check(&plan, &scenarios, &crds, &config.features)?;
    for scenario in scenarios {
        let name = scenario.title.full_name();
        print(format!("{name} is valid"))?;
        if scenario.asserts_nothing() {
            note(format!("warning: {name}: {ASSERTS_NOTHING}"));
        }
    }
    Ok(ExitCode::SUCCESS)
}

#[derive(Debug, clap::Args)]
pub struct ListArgs {
    #[command(flatten)]
    selection: Selection,
}

pub fn list(args: &ListArgs) -> Result<ExitCode, Error> {
    let mut rows = vec![["NAME", "LABELS", "DESCRIPTION"].map(str::to_owned)];
    for title in args
        .selection
        .matching_among(args.selection.found()?)?
        .into_iter()
        .map(|template| template.title)
    {
        let written = title
            .labels
            .iter()
            .filter(|(key, value)| (key.as_str(), *value) != ("test", &title.name));
        let labels: Vec<_> = written
            .map(|(key, value)| format!("{key}={value}"))
            .collect();
        rows.push([
            title.name,
            labels.join(","),
            title.description.replace('\n', " "),
        ]);
    }
    let [names, labels] = [0, 1].map(|column| {
        rows.iter()
            .map(|row| row[column].len())
            .max()
            .unwrap_or_default()
    });
    for [name, label, description] in rows {
        print(format!("{name:names$}   {label:labels$}   {description}").trim_end())?;
    }
    Ok(ExitCode::SUCCESS)
}

#[derive(Debug, clap::Args)]
pub struct NewArgs {
    /// The file to write, whose stem is the scenario's name; .yaml is added if it has no extension
    path: PathBuf,
    /// The label `suite`; operator and controller have starting points of their own
    #[arg(long, default_value = "custom")]
    suite: String,
}

pub fn new(args: &NewArgs) -> Result<ExitCode, Error> {
    let path = if args.path.extension().is_some() {
        args.path.clone()
    } else {
        args.path.with_extension("yaml")
    };
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    if let Some(bad) = [&name, args.suite.as_str()]
        .into_iter()
        .find(|name| !is_dns_label(name))
    {
        return Err(Error::BadInput(format!(
            "`{bad}` cannot be a name: use up to 63 lowercase letters, digits and inner dashes"
        )));
    }
    let (starter, flags) = match args.suite.as_str() {
        "operator" => (
            include_str!("starters/operator.yaml"),
            " --crds config/crd --start COMMAND --set cr=FILE",
        ),
        "controller" => (
            include_str!("starters/controller.yaml"),
            " --setup SCRIPT --set gatewayClass=NAME",
        ),
        _ => (include_str!("starters/fleet.yaml"), ""),
    };
    let text = starter
        .replace("SCENARIO_NAME", &name)
        .replace("SUITE_NAME", &args.suite);
    create(&path, &text)?;
    note(format!(
        "Wrote {0}. Run it with:\n  statusagg-conformance run {0} --provider local{flags}",
        path.display()
    ));
    Ok(ExitCode::SUCCESS)
}

#[derive(Debug, clap::Args)]
pub struct InitArgs {
    /// The root of the operator's repository
    #[arg(default_value = ".")]
    folder: PathBuf,
}

pub fn init(args: &InitArgs) -> Result<ExitCode, Error> {
    let file = args.folder.join(config::FILE_NAME);
    let file = file.strip_prefix(".").unwrap_or(&file);
    if file.symlink_metadata().is_ok() {
        return Err(Error::BadInput(format!(
            "{} exists already, and `init` overwrites nothing",
            file.display()
        )));
    }
    let draft = init::draft(&args.folder).map_err(Error::BadInput)?;
    create(file, &draft.text)?;
    note(format!("Wrote {}: {}.", file.display(), draft.summary));
    note("\nLeft for you to do:");
    for gap in draft.gaps {
        note(format!("- {gap}"));
    }
    note(format!(
        "\nThen run:\n  statusagg-conformance run --config {}",
        file.display()
    ));
    Ok(ExitCode::SUCCESS)
}

/// Writes a file that does not exist yet.
fn create(path: &Path, text: &str) -> Result<(), Error> {
    std::fs::create_dir_all(path.with_file_name(""))
        .and_then(|()| std::fs::File::create_new(path))
        .and_then(|mut file| file.write_all(text.as_bytes()))
        .map_err(|error| Error::BadInput(format!("cannot write {}: {error}", path.display())))
}
