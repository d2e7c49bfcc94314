//! Kustomizations and Helm charts, such as an operator's `config/crd`. kubectl and helm render them.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::input;
use crate::process::find_program;

const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// A kustomization or a chart that cannot be rendered.
#[derive(Debug, thiserror::Error)]
#[error("{}: `{command}` failed: {cause}", file.display())]
pub struct Error {
    file: PathBuf,
    command: &'static str,
    cause: String,
}

/// The kustomization that `path` is, or that the folder `path` holds.
pub fn kustomization_at(path: &Path) -> Option<PathBuf> {
    FILE_NAMES.iter().find_map(|name| {
        let file = if path.ends_with(name) {
            path.to_owned()
        } else {
            path.join(name)
        };
        file.is_file().then_some(file)
    })
}

/// The file that says how to render `path`, and the objects that it gives. `None` for plain files,
/// as which a kustomization is read if kubectl is missing.
pub fn render(path: &Path) -> Result<Option<(PathBuf, Vec<Value>)>, Error> {
    let chart = path.join("Chart.yaml");
    let (file, command, program, args) = match kustomization_at(path).zip(find_program("kubectl")) {
        Some((file, kubectl)) => {
            let args = ["kustomize", "--load-restrictor=LoadRestrictionsNone"];
            (file, "kubectl kustomize", Some(kubectl), args)
        }
        None if chart.is_file() => {
            let args = ["template", "--include-crds"];
            (chart, "helm template", find_program("helm"), args)
        }
        None => return Ok(None),
    };
    let failed = |cause: &dyn ToString| Error {
        file: file.clone(),
        command,
        cause: cause.to_string().trim().to_owned(),
    };
    let program = program.ok_or_else(|| failed(&"helm is not on PATH"))?;
    let folder = std::path::absolute(&file).map_err(|error| failed(&error))?;
    let output = duct::cmd!(program, args[0], args[1], folder.with_file_name(""))
        .stdin_null()
        .stdout_capture()
        .stderr_capture()
        .unchecked()
        .run()
        .map_err(|error| failed(&error))?;
    if !output.status.success() {
        return Err(failed(&String::from_utf8_lossy(&output.stderr)));
    }
    let objects = input::items(&String::from_utf8_lossy(&output.stdout));
    let objects = objects.map_err(|fault| failed(&fault))?;
    Ok(Some((file, objects)))
}
