//! Members that are files, as `kubectl get -o yaml` prints them.

use std::{
    collections::BTreeMap,
    num::NonZero,
    path::{Path, PathBuf},
    thread,
};

use super::{Member, Source, name_and_path};
use crate::{
    api::{GroupKind, Object},
    files::{self, Document, manifests},
    fleet::discovery::Error,
    status::{Matcher, MemberStore},
};

/// Each reader holds one parsed file, so this bounds memory as well.
const MOST_READERS: usize = 4;

/// A member's name, and the file or folder that holds its objects.
#[derive(Clone, Debug, PartialEq)]
pub struct Dump {
    pub name: String,
    pub path: PathBuf,
}

impl Dump {
    pub(super) fn member(&self) -> Member {
        Member::new(&self.name, "member-file", Source::File(self.clone()))
    }
}

/// One member's objects, by kind.
pub type Stores = BTreeMap<GroupKind, MemberStore>;

/// The members that `[NAME=]PATH` stands for. A folder with no name gives one for each file.
pub fn named(argument: &str) -> Result<Vec<Dump>, Error> {
    if let (Some(name), path) = name_and_path(argument) {
        return Ok(vec![Dump {
            name: name.to_owned(),
            path: path.into(),
        }]);
    }
    let dumps = files::files(Path::new(argument))?.into_iter().map(|path| {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        Dump {
            name: if stem == "-" {
                "stdin".to_owned()
            } else {
                stem.into_owned()
            },
            path,
        }
    });
    Ok(dumps.collect())
}

/// Reads the dumps side by side, keeping the kinds that `matchers` names.
pub fn read(
    dumps: &[&Dump],
    matchers: &BTreeMap<GroupKind, Matcher>,
) -> Result<Vec<Stores>, Error> {
    let readers = thread::available_parallelism()
        .map_or(1, NonZero::get)
        .min(MOST_READERS);
    let read_all = |dumps: &[&Dump]| -> Result<Vec<Stores>, Error> {
        dumps.iter().map(|dump| read_one(dump, matchers)).collect()
    };
    thread::scope(|scope| {
        let shares = dumps.chunks(dumps.len().div_ceil(readers).max(1));
        let threads: Vec<_> = shares
            .map(|share| scope.spawn(move || read_all(share)))
            .collect();
        let mut all = Vec::new();
        for thread in threads {
            all.extend(
                thread
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))?,
            );
        }
        Ok(all)
    })
}

fn read_one(dump: &Dump, matchers: &BTreeMap<GroupKind, Matcher>) -> Result<Stores, Error> {
    let empty = |(kind, matcher): (&GroupKind, &Matcher)| {
        (kind.clone(), MemberStore::new(&dump.name, matcher.clone()))
    };
    let mut stores: Stores = matchers.iter().map(empty).collect();
    let mut fault = None;
    files::for_each(&dump.path, |document| {
        if let Err(error) = document.check_namespace() {
            fault.get_or_insert(error.into());
        }
        let Document { value, origin } = document;
        let mut copy = Object::new(value);
        let (kind, key) = (copy.group_kind(), copy.key());
        if kind.is_secret() {
            copy = copy.without_secret_data();
        }
        if let Some(store) = stores.get_mut(&kind) {
            // Two clusters' dumps in one file: the second would hide the first's failure.
            let was_there = store.holds(&key);
            if !store.insert(copy).is_empty() && was_there {
                fault.get_or_insert(Error::Repeated { origin, kind, key });
            }
        } else if let Err(error) = manifests::check_spelling(&kind, &origin) {
            fault.get_or_insert(error);
        }
    })?;
    fault.map_or(Ok(stores), Err)
}
