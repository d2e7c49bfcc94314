//! A stand-in for Karmada's cluster proxy, in front of the real API servers.
//!
//! As the real one was seen to, it passes lists and watches through, answers 404 for a cluster that
//! it does not know and 500 for a dead one, and leaves a watch on a frozen one open and silent.

use std::{collections::BTreeMap, path::PathBuf};

use statusagg_conformance::{local::Fleet, provider::kubeconfig};

use crate::front_end::{FrontEnd, Reply};

const CLUSTERS: &str = "/apis/cluster.karmada.io/v1alpha1/clusters/";

/// Stops when dropped.
pub struct Proxy {
    folder: tempfile::TempDir,
    _front_end: FrontEnd,
}

impl Proxy {
    pub fn start(fleet: &Fleet) -> Self {
        let clusters = fleet.clusters().iter();
        let clusters: BTreeMap<String, Reply> = clusters
            .map(|it| (it.name().to_owned(), Reply::from(it)))
            .collect();
        let front_end = FrontEnd::with(move |path, _| {
            let whole = path.clone();
            let proxied = whole
                .strip_prefix(CLUSTERS)
                .and_then(|rest| rest.split_once("/proxy"));
            let (cluster, rest) = proxied.unwrap_or(("hub", &whole));
            rest.clone_into(path);
            let known = clusters.get(cluster).cloned();
            known.unwrap_or_else(|| Reply::refusal(404, "no such cluster"))
        });
        let folder = tempfile::tempdir().unwrap();
        kubeconfig::write(
            &folder.path().join("kubeconfig"),
            &[("hub", front_end.access(""))],
        )
        .unwrap();
        Self {
            folder,
            _front_end: front_end,
        }
    }

    /// With the hub alone, and so with no credentials of any member.
    pub fn kubeconfig(&self) -> PathBuf {
        self.folder.path().join("kubeconfig")
    }
}
