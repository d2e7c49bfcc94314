//! Helm's record: a Secret for each revision, which holds gzipped JSON in base64.
//!
//! Of that JSON, neither the values nor the description are read. An error that Helm stores in the
//! description may quote a Secret.

use std::{collections::BTreeSet, io::Read, rc::Rc};

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::read::GzDecoder;
use serde::Deserialize;

use super::{Record, Revision, State, anywhere};
use crate::{
    api::{Key, Object, Resource, Selector, json},
    client::{Cluster, Error, Query},
    files,
    status::Verdict,
};

/// A Secret holds 1 MiB, and charts shrink to about a tenth.
const MAX_UNPACKED_MIB: u64 = 64;

#[derive(Deserialize)]
struct Stored {
    #[serde(default)]
    namespace: String,
    version: u64,
    info: Info,
    chart: Chart,
    #[serde(default)]
    manifest: String,
}

#[derive(Deserialize)]
struct Info {
    status: String,
}

#[derive(Deserialize)]
struct Chart {
    metadata: Metadata,
}

#[derive(Deserialize)]
struct Metadata {
    version: String,
    #[serde(default, rename = "appVersion")]
    app_version: String,
}

fn secrets() -> Resource {
    Resource::usual("", "Secret")
}

/// The metadata of Helm's Secrets.
async fn list(client: &Cluster, namespace: &str, selector: Selector) -> Result<Vec<Object>, Error> {
    let selector = selector.and(("owner", "helm"));
    anywhere(client, namespace, async |namespace| {
        let (mut found, query) = (
            Vec::new(),
            Query {
                selector: selector.clone(),
                ..Query::in_namespace(namespace)
            },
        );
        client.list(&secrets(), &query, |it| found.push(it)).await?;
        Ok(found)
    })
    .await
}

pub async fn names(client: &Cluster, namespace: &str) -> Result<Vec<String>, Error> {
    let all = list(client, namespace, Selector::default()).await?;
    Ok(all
        .iter()
        .map(|it| json::text(&it.labels()["name"]).to_owned())
        .collect())
}

/// The latest revision. It is fetched only if it is not the `last` one.
pub async fn read(client: &Cluster, key: &Key, last: Option<&State>) -> Result<State, Error> {
    let client = client.with_permit().await?;
    let all = list(
        &client,
        &key.namespace,
        Selector::default().and(("name", &key.name)),
    )
    .await?;
    let namespaces = Vec::from_iter(BTreeSet::from_iter(all.iter().map(Object::namespace)));
    if namespaces.len() > 1 {
        return Ok(State::Found(Record::ambiguous(&namespaces).into()));
    }
    let Some(latest) = all
        .iter()
        .max_by_key(|it| json::text(&it.labels()["version"]).parse::<u64>().ok())
    else {
        return Ok(State::Absent);
    };
    // `helm uninstall --keep-history` leaves it.
    if latest.labels()["status"] == "uninstalled" {
        return Ok(State::Absent);
    }
    let stamp = |it: &Object| format!("{} {}", it.metadata()["uid"], it.resource_version());
    if let Some(State::Found(record)) = last
        && record.stamp == stamp(latest)
    {
        return Ok(State::Found(record.clone()));
    }
    let query = Query {
        name: Some(latest.name().to_owned()),
        ..Query::in_namespace(latest.namespace())
    };
    let (whole, _) = client.list_whole(&secrets(), &query).await?;
    Ok(whole.first().map_or(State::Absent, |secret| {
        let refused = |why| {
            Record::unknown(
                "UnreadableRecord",
                format_args!("the Secret {} {why}", secret.key()),
            )
        };
        State::Found(Rc::new(Record {
            stamp: stamp(secret),
            ..record(secret).unwrap_or_else(refused)
        }))
    }))
}

/// An error quotes nothing, since any part of the record may be a value.
fn record(secret: &Object) -> Result<Record, String> {
    const CORRUPT: &str = "is no record of Helm's, or is corrupt";
    let once = BASE64_STANDARD.decode(json::text(&secret.field("data")["release"]));
    let mut bytes = once
        .and_then(|it| BASE64_STANDARD.decode(it))
        .or(Err(CORRUPT))?;
    if bytes.starts_with(&[0x1f, 0x8b]) {
        let (packed, limit) = (std::mem::take(&mut bytes), MAX_UNPACKED_MIB << 20);
        let length = GzDecoder::new(&packed[..])
            .take(limit + 1)
            .read_to_end(&mut bytes);
        if length.or(Err(CORRUPT))? as u64 > limit {
            return Err(format!(
                "unpacks to more than the limit of {MAX_UNPACKED_MIB} MiB"
            ));
        }
    }
    let Stored {
        namespace,
        version,
        info,
        chart,
        manifest,
    } = serde_json::from_slice(&bytes).or(Err(CORRUPT))?;

    let is_blank = manifest
        .lines()
        .all(|it| it.trim().is_empty() || it.starts_with(['#', '-']));
    let documents = if is_blank {
        Ok(Vec::new())
    } else {
        files::parse("the manifest", &manifest)
    };
    let namespace = if namespace.is_empty() {
        secret.namespace()
    } else {
        &namespace
    };
    let object = |document: files::Document| {
        let object = Object::new(document.value);
        let object = if object.namespace().is_empty() {
            object.in_namespace(namespace)
        } else {
            object
        };
        if object.group_kind().is_secret() {
            object.without_secret_data()
        } else {
            object
        }
    };
    let trouble = match info.status.as_str() {
        "deployed" => None,
        "failed" => Some((
            Verdict::Failing,
            "ReleaseFailed",
            "has failed; `helm history` says why".to_owned(),
        )),
        other => Some((Verdict::Unknown, "NotDeployed", format!("is {other}"))),
    };
    let Metadata {
        version: of_chart,
        app_version,
    } = chart.metadata;
    let label = match app_version.trim_start_matches('v') {
        app if app.is_empty() || app == of_chart.trim_start_matches('v') => of_chart.clone(),
        _ => format!("{of_chart} (app {app_version})"),
    };
    Ok(Record {
        trouble: trouble.map(|(verdict, reason, what)| {
            (
                verdict,
                reason.to_owned(),
                format!("revision {version}, of {label}, {what}"),
            )
        }),
        revision: Some(Revision {
            label,
            names: [of_chart, app_version]
                .into_iter()
                .filter(|it| !it.is_empty())
                .collect(),
        }),
        objects: documents
            .or(Err("has a manifest that cannot be read"))?
            .into_iter()
            .map(object)
            .collect(),
        ..Record::default()
    })
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use flate2::{Compression, write::GzEncoder};
    use serde_json::json;

    use super::*;

    fn read(content: &[u8]) -> Result<Record, String> {
        let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
        packer.write_all(content).unwrap();
        let release = BASE64_STANDARD.encode(BASE64_STANDARD.encode(packer.finish().unwrap()));
        record(&Object::new(
            json!({"metadata": {"namespace": "shop"}, "data": {"release": release}}),
        ))
    }

    #[test]
    fn a_record_that_is_too_large_or_broken_is_refused_without_quoting_it() {
        let refusal = |content: &[u8]| read(content).unwrap_err();
        assert_eq!(
            refusal(&vec![b' '; (64 << 20) + 1]),
            "unpacks to more than the limit of 64 MiB"
        );
        assert_eq!(
            refusal(br#"{"version": "hunter2"}"#),
            "is no record of Helm's, or is corrupt"
        );
    }

    #[test]
    fn a_pending_release_with_no_objects_says_so() {
        let stored = json!({
            "version": 4, "info": {"status": "pending-upgrade"}, "manifest": "---\n# Source: shop/empty.yaml\n",
            "chart": {"metadata": {"version": "2.3.0", "appVersion": "v7"}},
        });
        let record = read(stored.to_string().as_bytes()).unwrap();
        assert_eq!(
            record.trouble.unwrap().2,
            "revision 4, of 2.3.0 (app v7), is pending-upgrade"
        );
        assert_eq!(record.objects, []);
    }
}
