//! Kubeconfig files, each of whose current context is a member.

use std::{
    collections::HashMap,
    fs, io,
    path::{Path, PathBuf},
};

use super::{Error, Member, Source, name_and_path};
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
        let is_folder = fs::metadata(path)
            .map_err(|error| unreadable(path, error))?
            .is_dir();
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
        let paths = self
            .paths()
            .map_err(|error| unreadable(&self.path, error))?;
        let mut before = std::mem::take(&mut self.parsed);
        let member = |path: PathBuf| {
            let stem = path
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned();
            let name = self.name.clone().unwrap_or(stem);
            let file = before
                .remove(&path)
                .unwrap_or_else(|| Kubeconfig::new(Some(&path)));
            let config = current_context(&file, &path)
                .unwrap_or_else(|why| ClusterConfig::unusable(&name, why));
            self.parsed.insert(path, file);
            Member::new(
                &name,
                "member-kubeconfig",
                Source::Live(config.named(&name)),
            )
        };
        Ok(paths.into_iter().map(member).collect())
    }

    /// A kubeconfig may have any extension or none. A mounted Secret has hidden folders beside its files.
    fn paths(&self) -> io::Result<Vec<PathBuf>> {
        if !self.is_folder {
            return Ok(vec![self.path.clone()]);
        }
        let mut paths = Vec::new();
        for entry in fs::read_dir(&self.path)? {
            let entry = entry?;
            let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
            paths.extend(Some(entry.path()).filter(|path| !is_hidden && !path.is_dir()));
        }
        paths.sort();
        Ok(paths)
    }
}

fn current_context(file: &Kubeconfig, path: &Path) -> Result<ClusterConfig, String> {
    let contexts = file.contexts().map_err(|error| error.to_string())?;
    let names = contexts.names();
    let only = names
        .first()
        .filter(|_| names.len() == 1)
        .map(String::as_str);
    let current = contexts.current().or(only);
    let current = current.ok_or(format!(
        "the kubeconfig {} has no current-context",
        path.display()
    ))?;
    Ok(contexts.member(current))
}

fn unreadable(path: &Path, source: io::Error) -> Error {
    Error::Unreadable {
        path: path.to_owned(),
        source,
    }
}
