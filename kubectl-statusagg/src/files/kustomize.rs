//! `-k`: what `kubectl kustomize` makes of a folder.

use std::{
    path::Path,
    process::{Command, Stdio},
};

use crate::{
    files::{self, Document},
    fleet::discovery::Error,
};

pub fn is_kustomization(folder: &Path) -> bool {
    let names = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
    names.iter().any(|name| folder.join(name).is_file())
}

/// Runs the user's kubectl, so that the result is what `kubectl apply -k` would apply.
pub fn build(folder: &Path) -> Result<Vec<Document>, Error> {
    let refuse = |cause: String| Error::Kustomize {
        folder: folder.to_owned(),
        cause,
    };
    let mut command = Command::new("kubectl");
    command.args(["kustomize", "--"]).arg(folder);
    let output = (command.stdin(Stdio::null()).output())
        .map_err(|error| refuse(format!("cannot run kubectl: {error}")))?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(refuse(said.trim().trim_start_matches("error: ").to_owned()));
    }
    let name = format!("the output of `kubectl kustomize {}`", folder.display());
    Ok(files::parse(
        &name,
        &String::from_utf8_lossy(&output.stdout),
    )?)
}
