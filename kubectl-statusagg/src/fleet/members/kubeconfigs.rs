//! Kubeconfig files, each of whose current context is a member.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
};

use super::{Error, Member, entries_of, name_and_path, name_of};
use crate::client::{ClusterConfig, Kubeconfig};

/// One `--member-kubeconfig`.
#[derive(Clone)]
pub struct KubeconfigFiles {
    name: Option<String>,
    pub(super) path: PathBuf,
    is_folder: bool,
    parsed: HashMap<PathBuf, Kubeconfig>,
}

impl KubeconfigFiles {
    /// For `[NAME=]PATH`. A path that is not there now is a mistake; one that goes later is an outage.
    pub fn new(argument: &str) -> Result<Self, Error> {
        let (name, path) = name_and_path(argument);
        let file = fs::metadata(path).map_err(|error| Error::Unreadable(path.into(), error))?;
        let is_folder = file.is_dir();
        if is_folder && name.is_some() {
            return Err(Error::usage(
                "--member-kubeconfig NAME=PATH takes a file; a folder's files name its members",
            ));
        }
        Ok(Self {
            name: name.map(str::to_owned),
            path: path.to_owned(),
            is_folder,
            parsed: HashMap::new(),
        })
    }

    pub(super) fn members(&mut self) -> Result<Vec<Member>, Error> {
        let mut paths = vec![self.path.clone()];
        if self.is_folder {
            // A kubeconfig may have any extension or none.
            paths = entries_of(&self.path)?;
            paths.retain(|path| !path.is_dir());
        }
        let mut before = std::mem::take(&mut self.parsed);
        let member = |path: PathBuf| {
            let name = self.name.clone().unwrap_or_else(|| name_of(&path));
            let known = before.remove(&path);
            let file = known.unwrap_or_else(|| Kubeconfig::new(Some(&path)));
            let config = current_context(&file, &path)
                .unwrap_or_else(|why| ClusterConfig::unusable(&name, why));
            self.parsed.insert(path, file);
            Member::live("member-kubeconfig", config.named(&name))
        };
        Ok(paths.into_iter().map(member).collect())
    }
}

fn current_context(file: &Kubeconfig, path: &Path) -> Result<ClusterConfig, String> {
    let contexts = file.contexts().map_err(|error| error.to_string())?;
    let path = path.display();
    match (contexts.current(), &contexts.names()[..]) {
        (Some(current), _) => Ok(contexts.member(current)),
        (None, [only]) => Ok(contexts.member(only)),
        (None, _) => Err(format!("the kubeconfig {path} has no current-context")),
    }
}
