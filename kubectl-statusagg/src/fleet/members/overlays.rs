//! Reading `--member-manifests [NAME=]PATH`.

use std::{collections::BTreeMap, path::Path, sync::Arc};

use anyhow::ensure;

use super::{entries_of, name_and_path, name_of};
use crate::{
    files::manifests::{self, is_kustomization},
    fleet::manifests::ManifestSet,
};

/// A file or a kustomization with no NAME is for the member that it is named after. Any other
/// folder has one of those for each member.
pub fn read(arguments: &[String]) -> anyhow::Result<BTreeMap<Arc<str>, ManifestSet>> {
    let mut overlays = BTreeMap::<_, ManifestSet>::new();
    let mut add = |name: Option<&str>, path: &Path| -> anyhow::Result<()> {
        let name = name.map_or_else(|| name_of(path), str::to_owned);
        let objects = match is_kustomization(path) {
            true => manifests::objects(&[], &[path.to_owned()])?,
            false => manifests::objects(&[path.to_owned()], &[])?,
        };
        overlays.entry(name.into()).or_default().extend(objects);
        Ok(())
    };
    for argument in arguments {
        let (name, path) = name_and_path(argument);
        if name.is_some() || !path.is_dir() || is_kustomization(path) {
            add(name, path)?;
            continue;
        }
        let mut entries = entries_of(path)?;
        entries.retain(|entry| entry.is_dir() || crate::files::has_known_extension(entry));
        ensure!(
            !entries.is_empty(),
            "{argument} has no file or folder for any member"
        );
        entries.iter().try_for_each(|entry| add(None, entry))?;
    }
    Ok(overlays)
}
