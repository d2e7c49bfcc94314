//! With no desired state, nothing else would show that members run different versions.

use serde::Serialize;

use super::names;
use crate::{
    api::{Object, json},
    status::Assessment,
};

/// Members that run the same images.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Images {
    pub images: Vec<String>,
    pub members: Vec<String>,
}

fn images_of(copy: &Object) -> Vec<String> {
    let spec = copy.spec();
    let pods = [
        spec,
        &spec["template"]["spec"],
        &spec["jobTemplate"]["spec"]["template"]["spec"],
    ];
    let containers = pods
        .into_iter()
        .flat_map(|pod| [&pod["containers"], &pod["initContainers"]])
        .flat_map(json::items);
    containers
        .filter_map(|it| Some(it["image"].as_str()?.to_owned()))
        .collect()
}

impl Images {
    /// The commonest first. Empty if all agree, or if a comparison of specs would tell.
    pub fn differing(assessment: &Assessment) -> Vec<Self> {
        let members = assessment
            .members
            .iter()
            .filter(|it| it.desired.object().is_none());
        let mut copies =
            Vec::from_iter(members.filter_map(|it| Some((&*it.name, &*it.copies.first()?.copy))));
        if copies
            .windows(2)
            .all(|pair| pair[0].1.has_spec_of(pair[1].1))
        {
            return Vec::new();
        }
        copies.sort_by(|a, b| names::order(a.0, b.0));
        let mut groups = names::group(
            copies
                .into_iter()
                .map(|(name, copy)| (name, images_of(copy))),
            |_| (),
        );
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
        let part = |it: &Self| {
            let own = it
                .images
                .iter()
                .filter(|image| !all.iter().all(|other| other.images.contains(image)));
            let own = Vec::from_iter(own.map(String::as_str)).join(", ");
            let members = names::list(
                &Vec::from_iter(it.members.iter().map(String::as_str)),
                most_names,
            );
            format!(
                "{} on {members}",
                if own.is_empty() { "no other" } else { &own }
            )
        };
        let mut parts = Vec::from_iter(all.iter().take(most_names).map(part));
        parts.extend((all.len() > most_names).then(|| format!("{} more", all.len() - most_names)));
        (!all.is_empty()).then(|| format!("images differ: {}", parts.join("; ")))
    }
}
