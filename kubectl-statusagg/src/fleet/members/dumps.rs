//! Members that are files, as `kubectl get -o yaml` prints them.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    sync::Arc,
};

use itertools::Itertools;
use rayon::prelude::*;
use serde_json::Value;

use super::{Member, MemberSet, Source, entries_of, name_and_path, name_of};
use crate::{
    api::{GroupKind, Object, Packed, Timestamp, json},
    files::{self, Cause, Document, Error, manifests},
    rules::builtin,
    status::{Matcher, MemberStore, health::causes::Beside},
};

/// Each reader holds one parsed file, so this bounds memory as well.
const MOST_READERS: usize = 4;

/// A member's name, and the files that hold its objects.
#[derive(Clone, Debug, PartialEq)]
pub struct Dump {
    pub name: String,
    pub files: Vec<PathBuf>,
}

impl Dump {
    pub fn for_each(&self, mut sink: impl FnMut(Document)) -> Result<(), Error> {
        (self.files.iter()).try_for_each(|file| files::for_each(file, &mut sink))
    }

    pub(super) fn member(&self) -> Member {
        Member::new(&self.name, "member-file", Source::File(self.clone()))
    }
}

/// What was read of one member.
pub struct Contents {
    pub member: Arc<str>,
    /// Its objects of the selected kinds.
    pub stores: BTreeMap<GroupKind, MemberStore>,
    /// Its pods, ReplicaSets, Jobs and Events.
    pub beside: Vec<Packed>,
    pub saved_at: Option<Timestamp>,
}

/// The latest time at which something happened to an object. A file was saved no earlier.
pub fn newest_time(object: &Object) -> Option<Timestamp> {
    // Other times, such as a certificate's end, may be in the future.
    const PAST: [&str; 9] = [
        "creationTimestamp",
        "finishedAt",
        "lastHeartbeatTime",
        "lastProbeTime",
        "lastScheduleTime",
        "lastTransitionTime",
        "lastUpdateTime",
        "startTime",
        "startedAt",
    ];
    fn newest<'a>(name: &str, value: &'a Value) -> Option<&'a str> {
        match value {
            Value::Object(all) => all.iter().filter_map(|(name, it)| newest(name, it)).max(),
            Value::Array(items) => items.iter().filter_map(|it| newest(name, it)).max(),
            _ => value.as_str().filter(|_| PAST.contains(&name)),
        }
    }
    let within = [object.metadata(), object.status()].map(|it| newest("", it)?.parse().ok());
    let (spec, status) = object.last_writes();
    let others = [spec, status, json::time(object.field("lastTimestamp"))];
    within.into_iter().chain(others).max()?
}

/// The members that `[NAME=]PATH` stands for. A folder with no name gives one for each of its files
/// and folders.
pub fn named(argument: &str) -> Result<Vec<Dump>, super::Error> {
    let dump = |name: String, path: &Path| files_at(path).map(|files| Dump { name, files });
    match name_and_path(argument) {
        (Some(name), path) => Ok(vec![dump(name.into(), path)?]),
        (None, path) if argument == "-" => Ok(vec![dump("stdin".into(), path)?]),
        (None, path) if !path.is_dir() => Ok(vec![dump(name_of(path), path)?]),
        (None, folder) => (dumps_in(folder)?.iter().map(|it| dump(name_of(it), it))).collect(),
    }
}

/// The path itself, or every file below it.
fn files_at(path: &Path) -> Result<Vec<PathBuf>, super::Error> {
    match path.is_dir() {
        true => (dumps_in(path)?.iter().map(|it| files_at(it)).flatten_ok()).collect(),
        false => Ok(vec![path.to_owned()]),
    }
}

/// A file that is left out in silence may be the one with the failure.
fn dumps_in(folder: &Path) -> Result<Vec<PathBuf>, super::Error> {
    let entries = entries_of(folder)?;
    if entries.is_empty() {
        files::files(folder)?;
    }
    match (entries.iter()).find(|it| !it.is_dir() && !files::has_known_extension(it)) {
        Some(other) => Err(super::Error::NotADump(other.clone())),
        None => Ok(entries),
    }
}

fn dumps_of(members: &MemberSet) -> impl Iterator<Item = &Dump> {
    members.iter().filter_map(|member| match &member.source {
        Source::File(dump) => Some(dump),
        Source::Live(_) | Source::Agent => None,
    })
}

/// An Event would pass for a custom kind that has yet to get a status.
fn tells_of_its_kind(object: &Object) -> bool {
    let kind = object.group_kind();
    !kind.is_built_in() || !object.status().is_null() || builtin::is_known(&kind)
}

/// Each object that any of the files has, once.
pub fn samples(dumps: &[Contents]) -> Vec<Object> {
    let stores = dumps.iter().flat_map(|it| it.stores.values());
    let mut objects = BTreeMap::new();
    for object in stores.flat_map(MemberStore::copies) {
        let id = (object.group_kind(), object.key());
        objects.entry(id).or_insert(object);
    }
    objects.into_values().filter(tells_of_its_kind).collect()
}

type Matchers = BTreeMap<GroupKind, Matcher>;

/// Reads the objects of some kinds from the members that are files.
pub fn read(members: &MemberSet, matchers: Matchers) -> Result<Vec<Contents>, Error> {
    read_each(members, Some(&matchers))
}

/// The same for every kind, while it is not known which are selected. A pipe can be read only once.
pub fn read_all(members: &MemberSet) -> Result<Vec<Contents>, Error> {
    let mut dumps = read_each(members, None)?;
    let mut kinds = BTreeSet::from_iter(builtin::known_resources().into_iter().map(|it| it.kind));
    kinds.extend(dumps.iter().flat_map(|it| it.stores.keys().cloned()));
    for Contents { member, stores, .. } in &mut dumps {
        for kind in &kinds {
            let empty = || MemberStore::new(member, Matcher::default());
            stores.entry(kind.clone()).or_insert_with(empty);
        }
    }
    Ok(dumps)
}

fn read_each(members: &MemberSet, matchers: Option<&Matchers>) -> Result<Vec<Contents>, Error> {
    let dumps = Vec::from_iter(dumps_of(members));
    // Even an empty job would start rayon's threads, which a watch then keeps.
    if dumps.is_empty() {
        return Ok(Vec::new());
    }
    let shares = dumps.par_chunks(dumps.len().div_ceil(MOST_READERS));
    let read = shares.flat_map_iter(|share| share.iter().map(|dump| read_one(dump, matchers)));
    // Collected first, so that the error is that of the first file on every run.
    read.collect::<Vec<_>>().into_iter().collect()
}

fn read_one(dump: &Dump, matchers: Option<&Matchers>) -> Result<Contents, Error> {
    let empty = |matcher: &Matcher| MemberStore::new(&dump.name, matcher.clone());
    let wanted = matchers.into_iter().flatten();
    let mut stores = BTreeMap::from_iter(wanted.map(|(kind, it)| (kind.clone(), empty(it))));
    let (mut fault, mut beside, mut saved_at) = (None, Vec::new(), None);
    dump.for_each(|document| {
        if let Err(error) = document.check_namespace() {
            fault.get_or_insert(error);
        }
        let Document { value, origin } = document;
        let mut copy = Object::new(value);
        let (kind, key) = (copy.group_kind(), copy.key());
        if kind.is_secret() {
            copy = copy.without_secret_data();
        }
        saved_at = saved_at.max(newest_time(&copy));
        beside.extend(Beside::holding(&copy).map(|_| copy.pack()));
        if !stores.contains_key(&kind) {
            if let Err(error) = manifests::check_spelling(&kind, &origin) {
                fault.get_or_insert(error);
            }
            stores.extend(
                matchers
                    .is_none()
                    .then(|| (kind.clone(), empty(&Matcher::default()))),
            );
        }
        if let Some(store) = stores.get_mut(&kind) {
            // Two clusters' dumps in one file: the second would hide the first's failure.
            let was_there = store.holds(&key) && (matchers.is_some() || tells_of_its_kind(&copy));
            if !store.insert(copy).is_empty() && was_there {
                fault.get_or_insert(Error::new(origin, Cause::Repeated(kind, key)));
            }
        }
    })?;
    fault.map_or(Ok(()), Err)?;
    Ok(Contents {
        member: dump.name.as_str().into(),
        stores,
        beside,
        saved_at,
    })
}
