//! Folders with a kustomization, such as an operator's `config/crd`. kubectl builds them.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::input;

const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// A kustomization that cannot be built.
#[derive(Debug, thiserror::Error)]
#[error("{}: `kubectl kustomize` failed: {cause}", file.display())]
pub struct Error {
    file: PathBuf,
    cause: String,
}

/// The kustomization that `path` is, or that the folder `path` holds.
pub fn file_at(path: &Path) -> Option<PathBuf> {
    FILE_NAMES.iter().find_map(|name| {
        let file = if path.ends_with(name) {
            path.to_owned()
        } else {
            path.join(name)
        };
        file.is_file().then_some(file)
    })
}

/// The objects that the kustomization in `file` gives.
pub fn build(kubectl: &Path, file: &Path) -> Result<Vec<Value>, Error> {
    let failed = |cause: &dyn ToString| Error {
        file: file.to_owned(),
        cause: cause.to_string().trim().to_owned(),
    };
    let folder = std::path::absolute(file)
        .map_err(|error| failed(&error))?
        .with_file_name("");
    let output = duct::cmd!(
        kubectl,
        "kustomize",
        "--load-restrictor=LoadRestrictionsNone",
        folder
    )
    .stdin_null()
    .stdout_capture()
    .stderr_capture()
    .unchecked()
    .run()
    .map_err(|error| failed(&error))?;
    if !output.status.success() {
        return Err(failed(&String::from_utf8_lossy(&output.stderr)));
    }
    input::items(&String::from_utf8_lossy(&output.stdout)).map_err(|fault| failed(&fault))
}
