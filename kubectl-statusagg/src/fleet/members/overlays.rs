//! Reading `--member-manifests [NAME=]PATH`.

use std::{fs, path::Path};

use anyhow::{Context, ensure};

use super::name_and_path;
use crate::{
    api::Object,
    files::{kustomize::is_kustomization, manifests},
    fleet::discovery::Overlays,
};

/// A file or a kustomization with no NAME is for the member that it is named after. Any other
/// folder has one of those for each member.
pub fn read(arguments: &[String]) -> anyhow::Result<Overlays> {
    let mut overlays = Overlays::default();
    let mut add = |name: Option<&str>, path: &Path| -> anyhow::Result<()> {
        let name = name.map_or_else(|| name_of(path), str::to_owned);
        let set = overlays.by_member.entry(name.into()).or_default();
        set.extend(objects(path)?);
        Ok(())
    };
    for argument in arguments {
        let (name, path) = name_and_path(argument);
        if name.is_some() || !path.is_dir() || is_kustomization(path) {
            add(name, path)?;
            continue;
        }
        let entries = fs::read_dir(path).and_then(|all| all.map(|it| Ok(it?.path())).collect());
        let mut entries: Vec<_> = entries.with_context(|| format!("cannot read {argument}"))?;
        entries.retain(|entry| holds_manifests(entry));
        entries.sort();
        ensure!(
            !entries.is_empty(),
            "{argument} has no file or folder for any member"
        );
        entries.iter().try_for_each(|entry| add(None, entry))?;
    }
    Ok(overlays)
}

fn objects(path: &Path) -> anyhow::Result<Vec<Object>> {
    let paths = [path.to_owned()];
    Ok(match is_kustomization(path) {
        true => manifests::objects(&[], &paths)?,
        false => manifests::objects(&paths, &[])?,
    })
}

/// A member's name may have dots, so a folder keeps its whole name.
fn name_of(path: &Path) -> String {
    let name = if path.is_dir() {
        path.file_name()
    } else {
        path.file_stem()
    };
    name.unwrap_or_default().to_string_lossy().into_owned()
}

fn holds_manifests(path: &Path) -> bool {
    let is_hidden = path
        .file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    !is_hidden && (path.is_dir() || crate::files::has_known_extension(path))
}
