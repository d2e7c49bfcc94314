//! `--exclude TYPE[/NAME]`: objects that are left out of the selection.

use std::{collections::BTreeSet, fmt, slice, str::FromStr};

use itertools::Itertools;

use super::{Error, Target};
use crate::{
    api::{GroupKind, Object, Resource, resource},
    rules::builtin,
};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Exclusion {
    type_: String,
    name: Option<String>,
}

impl FromStr for Exclusion {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut parts = text.split('/').map(str::to_owned);
        let (type_, name) = (parts.next().unwrap_or_default(), parts.next());
        if type_.is_empty() || name.as_deref() == Some("") || parts.next().is_some() {
            return Err("expected TYPE or TYPE/NAME");
        }
        Ok(Self { type_, name })
    }
}

impl fmt::Display for Exclusion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.name.iter().map(|name| format!("/{name}"));
        write!(f, "{}{}", self.type_, String::from_iter(name))
    }
}

/// What each exclusion has left out so far: a kind, or `kind/name`.
pub type LeftOut = BTreeSet<(Exclusion, String)>;

impl Exclusion {
    fn is_of(&self, resource: &Resource) -> bool {
        resource::resolve(&self.type_, slice::from_ref(resource)).is_ok()
    }

    /// Takes its objects out of the manifests, whose kinds need not be among the `served` ones.
    pub fn apply_to_manifests(
        &self,
        objects: &mut Vec<Object>,
        served: &[Resource],
        left_out: &mut LeftOut,
    ) {
        let known = builtin::known_resources();
        let resource_of = |kind: GroupKind| {
            let found = served.iter().chain(&known).find(|it| it.kind == kind);
            found.cloned().unwrap_or(Resource {
                plural: resource::usual_plural(&kind.kind),
                kind,
                ..Resource::default()
            })
        };
        let is_it = |it: &mut Object| {
            self.name.as_ref().is_none_or(|name| name == it.name())
                && self.is_of(&resource_of(it.group_kind()))
        };
        for it in objects.extract_if(.., is_it) {
            left_out.insert((self.clone(), format!("{}/{}", it.group_kind(), it.name())));
        }
    }

    /// Drops its kind, so that no right to it is needed, or has its name passed over.
    pub fn apply_to_targets(&self, targets: &mut Vec<Target>, left_out: &mut LeftOut) {
        targets.retain_mut(|target| match &self.name {
            _ if !self.is_of(&target.kind.resource) => true,
            Some(name) => {
                target.scope.excluded.insert(name.clone(), self.clone());
                true
            }
            None => {
                left_out.insert((self.clone(), target.group_kind().to_string()));
                false
            }
        });
    }

    /// Says what was left out. `is_empty` tells that no object is left.
    pub fn report(
        all: &[Self],
        left_out: &LeftOut,
        is_empty: bool,
    ) -> Result<Option<String>, Error> {
        let is_unused = |it: &&Self| left_out.iter().all(|(by, _)| by != *it);
        if let Some(unused) = all.iter().find(is_unused) {
            return Err(Error::ExcludesNothing(unused.clone()));
        }
        let names = left_out.iter().map(|(_, name)| name);
        match names.sorted().dedup().join(", ") {
            names if names.is_empty() => Ok(None),
            _ if is_empty => Err(Error::Usage("--exclude leaves no object")),
            names => Ok(Some(format!("Left out {names}, as --exclude says."))),
        }
    }
}
