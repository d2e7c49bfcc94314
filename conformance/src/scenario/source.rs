//! Where a scenario and the files beside it are: on disk, or built into the binary.

use std::fmt;
use std::path::{Component, Path, PathBuf};

use include_dir::{Dir, DirEntry, include_dir};

use super::Error;
use super::variables::{self, Variables};
use crate::input;

static SHIPPED: Dir = include_dir!("$CARGO_MANIFEST_DIR/../scenarios");

/// A file or folder.
#[derive(Debug, Clone, PartialEq)]
pub enum Source {
    Disk(PathBuf),
    /// Relative to the folder `scenarios`.
    BuiltIn(PathBuf),
}

impl Source {
    /// Each is a folder of that name. `objects` holds only what suites share.
    pub fn built_in_suites() -> Vec<&'static str> {
        let folders = SHIPPED.dirs().filter_map(|folder| folder.path().to_str());
        folders.filter(|name| *name != "objects").collect()
    }

    pub fn path(&self) -> &Path {
        let (Self::Disk(path) | Self::BuiltIn(path)) = self;
        path
    }

    /// The file or folder that `path` names from this file's folder, if there is one.
    pub fn beside(&self, path: &Path) -> Option<Self> {
        let path = self.path().parent()?.join(path);
        match self {
            Self::Disk(_) => path.exists().then_some(Self::Disk(path)),
            Self::BuiltIn(_) => Some(without_dots(&path))
                .filter(|path| SHIPPED.contains(path))
                .map(Self::BuiltIn),
        }
    }

    /// The files beside this one that a command's arguments name, alone or after an `=`.
    pub fn files_named_by(&self, args: &[&str]) -> Result<Vec<Self>, Error> {
        // In `--member-file=edge-1=dump.yaml` the path comes last.
        let paths = args.iter().filter_map(|arg| arg.rsplit('=').next());
        let names_a_file = |path: &&Path| {
            path.is_relative()
                && matches!(path.components().next_back(), Some(Component::Normal(_)))
        };
        let mut files = Vec::new();
        for path in paths.map(Path::new).filter(names_a_file) {
            if let Some(found) = self.beside(path) {
                files.extend(found.files()?);
            }
        }
        Ok(files)
    }

    /// The file itself, or the files below the folder, sorted.
    pub fn files(&self) -> Result<Vec<Self>, Error> {
        match self {
            Self::Disk(path) => Ok(input::files_under(path)?
                .into_iter()
                .map(Self::Disk)
                .collect()),
            Self::BuiltIn(path) => {
                let mut files = shipped_files(&SHIPPED);
                files.retain(|file| file.starts_with(path));
                files.sort();
                Ok(files
                    .into_iter()
                    .map(|file| Self::BuiltIn(file.to_owned()))
                    .collect())
            }
        }
    }

    pub fn bytes(&self) -> Result<Vec<u8>, Error> {
        match self {
            Self::Disk(path) => Ok(input::read_bytes(path)?),
            Self::BuiltIn(path) => {
                let file = SHIPPED
                    .get_file(path)
                    .ok_or_else(|| Error::in_file(self, "it is not a file"))?;
                Ok(file.contents().to_vec())
            }
        }
    }

    pub fn text(&self) -> Result<String, Error> {
        input::decode(&self.bytes()?).map_err(|fault| Error::in_file(self, fault))
    }

    /// The text, with its variables filled in.
    pub fn text_with(&self, variables: &Variables) -> Result<String, Error> {
        variables::substitute(&self.text()?, variables)
            .map_err(|error| Error::of_variable(self, error))
    }

    /// The path as it is from the root, with no `.` or `..` in it.
    pub fn rooted(&self) -> PathBuf {
        let absolute = match self {
            Self::Disk(path) => std::path::absolute(path).unwrap_or_else(|_| path.clone()),
            Self::BuiltIn(path) => path.clone(),
        };
        without_dots(&absolute)
            .components()
            .filter(|part| matches!(part, Component::Normal(_)))
            .collect()
    }
}

fn shipped_files(folder: &'static Dir) -> Vec<&'static Path> {
    let files = |entry: &'static DirEntry| {
        entry
            .as_dir()
            .map_or_else(|| vec![entry.path()], shipped_files)
    };
    folder.entries().iter().flat_map(files).collect()
}

fn without_dots(path: &Path) -> PathBuf {
    let mut clean = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(clean.pop()),
            name => clean.push(name),
        }
    }
    clean
}

impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Disk(path) => write!(formatter, "{}", path.display()),
            Self::BuiltIn(path) => write!(formatter, "(built in) scenarios/{}", path.display()),
        }
    }
}
