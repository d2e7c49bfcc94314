//! The commands for writing scenarios, none of which needs a cluster.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use super::selection::{Selection, Values, bind_all};
use super::{Error, note, print, warn, warnings};
use crate::runner::ASSERTS_NOTHING;
use crate::scenario::{Binding, is_dns_label};

#[derive(Debug, clap::Args)]
pub struct ValidateArgs {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    values: Values,
}

pub fn validate(args: &ValidateArgs) -> Result<ExitCode, Error> {
    let binding = Binding {
        allow_unset: true,
        ..args.values.binding()?
    };
    let scenarios = bind_all(&args.selection.matching()?, &binding)?;
    warn(warnings::unknown_variables(&binding, &scenarios));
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
        .matching()?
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
            " -l suite=operator --crds config/crd --setup SCRIPT --set cr=FILE",
        ),
        "controller" => (
            include_str!("starters/controller.yaml"),
            " -l suite=controller --setup SCRIPT --set gatewayClass=NAME",
        ),
        _ => (include_str!("starters/fleet.yaml"), ""),
    };
    let text = starter
        .replace("SCENARIO_NAME", &name)
        .replace("SUITE_NAME", &args.suite);
    std::fs::create_dir_all(path.with_file_name(""))
        .and_then(|()| std::fs::File::create_new(&path))
        .and_then(|mut file| file.write_all(text.as_bytes()))
        .map_err(|error| Error::BadInput(format!("cannot write {}: {error}", path.display())))?;
    note(format!(
        "Wrote {0}. Run it with:\n  statusagg-conformance run {0} --provider local{flags}",
        path.display()
    ));
    Ok(ExitCode::SUCCESS)
}
