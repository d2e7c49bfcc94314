//! Which members run which images.

use itertools::Itertools;
use serde::Serialize;

use super::names;
use crate::{
    api::{Object, json},
    status::Assessment,
};

/// Members that run the same images. With no desired state, nothing else would show that members
/// run different versions.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Images {
    pub images: Vec<String>,
    pub members: Vec<String>,
}

fn images_of(copy: &Object) -> Vec<String> {
    let spec = copy.spec();
    let job = &spec["jobTemplate"]["spec"];
    let mut images = Vec::new();
    for pod in [spec, &spec["template"]["spec"], &job["template"]["spec"]] {
        for list in ["containers", "initContainers"] {
            let containers = json::items(&pod[list]).iter();
            images.extend(containers.filter_map(|it| it["image"].as_str().map(String::from)));
        }
    }
    images
}

impl Images {
    /// The commonest first. Empty if all agree, or if a comparison of specs would tell.
    pub fn differing(assessment: &Assessment) -> Vec<Self> {
        let members = assessment.members.iter();
        let members = members.filter(|it| it.desired.object().is_none());
        let mut copies =
            Vec::from_iter(members.filter_map(|it| Some((&*it.name, &*it.copies.first()?.copy))));
        if copies.array_windows().all(|[a, b]| a.1.has_spec_of(b.1)) {
            return Vec::new();
        }
        copies.sort_by(|a, b| names::order(a.0, b.0));
        let images = copies.iter().map(|(name, copy)| (*name, images_of(copy)));
        let mut groups = names::group(images, |_| ());
        if groups.len() == 1 {
            groups.clear();
        }
        let group = |it: names::Group<'_, _>| Self {
            images: it.says,
            members: it.members.into_iter().map(String::from).collect(),
        };
        groups.into_iter().map(group).collect()
    }

    /// `images differ: shop:2 on edge-1, edge-3; shop:1 on edge-2`, without the images that all have.
    pub(super) fn words(all: &[Self], most_names: usize) -> Option<String> {
        let is_shared = |image| all.iter().all(|other| other.images.contains(image));
        let mut parts = Vec::new();
        for Self { images, members } in all.iter().take(most_names) {
            let own = images.iter().filter(|image| !is_shared(*image)).join(", ");
            let own = if own.is_empty() { "no other" } else { &own };
            parts.push(format!("{own} on {}", names::list(members, most_names)));
        }
        if all.len() > most_names {
            parts.push(format!("{} more", all.len() - most_names));
        }
        (!all.is_empty()).then(|| format!("images differ: {}", parts.join("; ")))
    }
}
