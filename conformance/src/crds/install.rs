//! Creates CRDs on a cluster, and waits until it serves them.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::Value;

use super::{Crd, Crds};
use crate::api::{self, Client, text};
use crate::deadline::Deadline;

const SERVED_TIMEOUT: Duration = Duration::from_secs(180);

impl Crds {
    /// Creates the CRDs that the cluster lacks, and waits until it serves them.
    pub fn install(&self, client: &Client) -> Result<(), api::Error> {
        let mut created = Vec::new();
        for (name, Crd { manifest, file }) in &self.0 {
            let is_new = create(client, manifest).map_err(|mut error| {
                if let api::Error::Refused { message, .. } = &mut error {
                    *message = format!("{name} in {}: {message}", file.display());
                }
                error
            })?;
            created.extend(is_new.then_some(manifest));
        }
        await_served(client, created)
    }
}

/// False if the cluster had the CRD already. On a busy machine a large one can take longer than
/// the server allows a request, and may then exist all the same.
fn create(client: &Client, crd: &Value) -> Result<bool, api::Error> {
    let mut attempts = 0;
    let is_overload = |error: &api::Error| {
        matches!(error, api::Error::NoAnswer { .. }) || matches!(error.code(), Some(429 | 500..))
    };
    let result = Deadline::after(SERVED_TIMEOUT).retry_if(is_overload, || {
        attempts += 1;
        client.create("", crd)
    });
    match result {
        Err(error) if error.code() == Some(409) => Ok(attempts > 1),
        result => result.map(|_| true),
    }
}

/// Waits until discovery and OpenAPI, which both lag behind a CRD's creation, list every served version.
pub fn await_served<'a>(
    client: &Client,
    crds: impl IntoIterator<Item = &'a Value>,
) -> Result<(), api::Error> {
    let mut kinds_by_version = BTreeMap::<String, Vec<&str>>::new();
    for spec in crds.into_iter().map(|crd| &crd["spec"]) {
        let versions = spec["versions"].as_array().into_iter().flatten();
        for version in versions.filter(|version| version["served"] == true) {
            let api_version = format!("{}/{}", text(&spec["group"]), text(&version["name"]));
            kinds_by_version
                .entry(api_version)
                .or_default()
                .push(text(&spec["names"]["kind"]));
        }
    }
    client.forget_types();
    let deadline = Deadline::after(SERVED_TIMEOUT);
    kinds_by_version
        .iter()
        .try_for_each(|(api_version, kinds)| deadline.retry(|| served(client, api_version, kinds)))
}

fn served(client: &Client, api_version: &str, kinds: &[&str]) -> Result<(), api::Error> {
    let schemas = client.get_text(&format!("/openapi/v3/apis/{api_version}"))?;
    if let Some(kind) = kinds
        .iter()
        .find(|kind| !schemas.contains(&format!(".{kind}\"")))
    {
        let name = format!("the schema of {kind} in {api_version}");
        return Err(api::Error::NotServed {
            cluster: client.name().to_owned(),
            name,
        });
    }
    kinds
        .iter()
        .try_for_each(|kind| client.resource_of(api_version, kind).map(drop))
}
