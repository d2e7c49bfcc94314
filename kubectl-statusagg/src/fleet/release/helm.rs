//! Helm's record: a Secret for each revision, which holds gzipped JSON in base64.
//!
//! Of that JSON, neither the values nor the description are read. An error that Helm stores in the
//! description may quote a Secret.

use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::read::GzDecoder;
use itertools::Itertools;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Record, Revision, State, anywhere, doubt};
use crate::{
    api::{Key, Object, Resource, Selector, json},
    client::{Cluster, Error, Query},
    files,
    status::{Desired, Verdict},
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
    hooks: Option<Vec<Hook>>,
}

#[derive(Deserialize)]
struct Hook {
    #[serde(default)]
    events: Vec<String>,
    #[serde(default)]
    last_run: Value,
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
    let mut query = Query::in_namespace(namespace);
    query.selector = selector.and(("owner", "helm"));
    let list = async |query: &Query| {
        let mut found = Vec::new();
        client.list(&secrets(), query, |it| found.push(it)).await?;
        Ok(found)
    };
    anywhere(client, query, list).await
}

pub async fn names(client: &Cluster, namespace: &str) -> Result<Vec<String>, Error> {
    let all = list(client, namespace, Selector::default()).await?;
    let name = |it: &Object| json::text(&it.labels()["name"]).to_owned();
    Ok(all.iter().map(name).collect())
}

/// The latest revision. It is fetched only if it is not the `last` one.
pub async fn read(client: &Cluster, key: &Key, last: Option<&State>) -> Result<State, Error> {
    let client = client.with_permit().await?;
    let by_name = Selector::default().and(("name", &key.name));
    let all = list(&client, &key.namespace, by_name).await?;
    let namespaces = Vec::from_iter(all.iter().map(Object::namespace).sorted().dedup());
    if namespaces.len() > 1 {
        return Ok(State::Found(Record::ambiguous(&namespaces).into()));
    }
    let number = |it: &&Object| json::text(&it.labels()["version"]).parse::<u64>().ok();
    let latest = all.iter().max_by_key(number);
    // `helm uninstall --keep-history` leaves it.
    let Some(latest) = latest.filter(|it| it.labels()["status"] != "uninstalled") else {
        return Ok(State::Absent);
    };
    let stamp = |it: &Object| format!("{} {}", it.metadata()["uid"], it.resource_version());
    if let Some(State::Found(record)) = last
        && record.stamp == stamp(latest)
    {
        return Ok(State::Found(record.clone()));
    }
    let query = Query::of(&latest.key());
    let (whole, _) = client.list_whole(&secrets(), &query).await?;
    let Some(secret) = whole.first() else {
        return Ok(State::Absent);
    };
    let key = secret.key();
    let refused = |why| Record::unknown("UnreadableRecord", format!("the Secret {key} {why}"));
    let mut record = record(secret).unwrap_or_else(refused);
    record.stamp = stamp(secret);
    Ok(State::Found(record.into()))
}

/// An error quotes nothing, since any part of the record may be a value.
fn unpack(secret: &Object) -> Result<Stored, String> {
    const CORRUPT: &str = "is no record of Helm's, or is corrupt";
    let once = BASE64_STANDARD.decode(json::text(&secret.field("data")["release"]));
    let twice = once.and_then(|it| BASE64_STANDARD.decode(it));
    let mut bytes = twice.or(Err(CORRUPT))?;
    if bytes.starts_with(&[0x1f, 0x8b]) {
        let (packed, limit) = (std::mem::take(&mut bytes), MAX_UNPACKED_MIB << 20);
        let mut unpacked = GzDecoder::new(&packed[..]).take(limit + 1);
        if unpacked.read_to_end(&mut bytes).or(Err(CORRUPT))? as u64 > limit {
            return Err(format!(
                "unpacks to more than the limit of {MAX_UNPACKED_MIB} MiB"
            ));
        }
    }
    Ok(serde_json::from_slice(&bytes).or(Err(CORRUPT))?)
}

fn record(secret: &Object) -> Result<Record, String> {
    let stored = unpack(secret)?;
    let namespace = match stored.namespace.as_str() {
        "" => secret.namespace(),
        own => own,
    };
    let mut record = Record::default();
    let is_blank = |line: &str| line.trim().is_empty() || line.starts_with(['#', '-']);
    if !stored.manifest.lines().all(is_blank) {
        let documents = files::parse("the manifest", &stored.manifest);
        let mark = json!({"metadata": {"annotations": {Desired::OF_RELEASE: "true"}}});
        for mut document in documents.or(Err("has a manifest that cannot be read"))? {
            json_patch::merge(&mut document.value, &mark);
            let mut object = Object::new(document.value);
            if object.namespace().is_empty() {
                object = object.in_namespace(namespace);
            }
            if object.group_kind().is_secret() {
                object = object.without_secret_data();
            }
            record.objects.push(object);
        }
    }

    let chart = stored.chart.metadata;
    let label = match chart.app_version.trim_start_matches('v') {
        app if app.is_empty() || app == chart.version.trim_start_matches('v') => {
            chart.version.clone()
        }
        _ => format!("{} (app {})", chart.version, chart.app_version),
    };
    let subject = format!("revision {}, of {label},", stored.version);
    record.trouble = match stored.info.status.as_str() {
        "deployed" => None,
        "failed" => {
            let message = format!("{subject} has failed; `helm history` says why");
            Some((Verdict::Failing, "ReleaseFailed".to_owned(), message))
        }
        other => doubt("NotDeployed", format!("{subject} is {other}")),
    };
    // With `--wait`, the hooks that follow an upgrade start only once it is healthy.
    if let Some(operation) = stored.info.status.strip_prefix("pending-") {
        let (mut hooks, event) = (stored.hooks.iter().flatten(), format!("post-{operation}"));
        record.awaits_health =
            !hooks.any(|it| it.last_run["phase"] == "Running" && it.events.contains(&event));
    }
    let mut names = vec![chart.version, chart.app_version];
    names.retain(|name| !name.is_empty());
    record.revision = Some(Revision { label, names });
    Ok(record)
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use flate2::{Compression, write::GzEncoder};

    use super::*;

    fn read(content: &[u8]) -> Result<Record, String> {
        let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
        packer.write_all(content).unwrap();
        let release = BASE64_STANDARD.encode(BASE64_STANDARD.encode(packer.finish().unwrap()));
        let secret = json!({"metadata": {"namespace": "shop"}, "data": {"release": release}});
        record(&Object::new(secret))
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
