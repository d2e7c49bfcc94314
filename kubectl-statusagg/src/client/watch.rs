//! Watching objects.

use std::{future::ready, time::Duration};

use futures::{AsyncBufRead, AsyncBufReadExt, Stream, StreamExt, TryStreamExt};
use kube::api::WatchParams;
use serde::Deserialize;

use super::{Cause, Cluster, Error, Query, requests};
use crate::api::{Object, Resource};

/// What a watch reports.
#[derive(Debug)]
pub enum Event {
    Changed(Object),
    /// Deleted, or no longer selected.
    Gone(Object),
    /// Nothing happened up to this version.
    Bookmark(String),
}

impl Event {
    /// The version to go on from.
    pub fn version(&self) -> &str {
        match self {
            Self::Changed(object) | Self::Gone(object) => object.resource_version(),
            Self::Bookmark(version) => version,
        }
    }
}

impl Cluster {
    /// The changes after `version`, until the server ends the watch after `span`.
    /// A Secret comes with digests in place of its data.
    pub async fn watch<'a>(
        &'a self,
        resource: &'a Resource,
        query: &'a Query,
        version: &str,
        span: Duration,
    ) -> Result<impl Stream<Item = Result<Event, Error>> + use<'a>, Error> {
        let action = move || query.action("watch", resource);
        let params = WatchParams {
            label_selector: query.label_selector(),
            field_selector: query.field_selector(),
            timeout: Some(span.as_secs().clamp(1, 290) as u32),
            // With bookmarks, a watch from "0" is a streaming list, which a server with an old etcd refuses.
            bookmarks: version != "0",
            ..WatchParams::default()
        };
        let requests = requests(resource, &query.namespace);
        let is_secret = resource.kind.is_secret();
        let request = match resource.only_metadata {
            true => requests.watch_metadata(&params, version),
            false => requests.watch(&params, version),
        };
        let open = async { self.respond(request?, |response| ready(Ok(response))).await };
        let body = self.attempt(action, open).await?.into_body();
        let events = events(body.into_async_read()).map_ok(move |event| match event {
            Event::Changed(it) if is_secret => Event::Changed(it.without_secret_data()),
            Event::Gone(it) if is_secret => Event::Gone(it.without_secret_data()),
            other => other,
        });
        Ok(events.map_err(move |cause| self.error(action(), cause)))
    }
}

/// kube's own `WatchEvent` cannot leave an object as text if that comes before the type.
#[derive(Deserialize)]
struct Line {
    #[serde(rename = "type")]
    type_: String,
    object: Object,
}

/// A body that breaks off is an error: the next answer may come from a server with another history.
fn events(body: impl AsyncBufRead) -> impl Stream<Item = Result<Event, Cause>> {
    body.lines().filter_map(|line| {
        ready(match line.map(|line| serde_json::from_str::<Line>(&line)) {
            Ok(Ok(line)) => Some(line.event()),
            Ok(Err(error)) => (!error.is_eof()).then_some(Err(Cause::Garbled)),
            Err(error) => Some(Err(Cause::dropped(&error))),
        })
    })
}

impl Line {
    fn event(self) -> Result<Event, Cause> {
        let Self { type_, object } = self;
        match type_.as_str() {
            "ADDED" | "MODIFIED" => Ok(Event::Changed(object)),
            "DELETED" => Ok(Event::Gone(object)),
            "BOOKMARK" if !object.resource_version().is_empty() => {
                Ok(Event::Bookmark(object.resource_version().to_owned()))
            }
            "ERROR" => {
                Err(serde_json::from_value(object.to_json()).map_or(Cause::Garbled, Cause::Refused))
            }
            _ => Err(Cause::Garbled),
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::executor::block_on;

    use super::*;

    fn read(body: &str) -> Vec<String> {
        let describe = |event| match event {
            Ok(Event::Changed(object)) => format!("changed {} {}", object.name(), object.status()),
            Ok(Event::Gone(object)) => format!("gone {}", object.name()),
            Ok(Event::Bookmark(version)) => format!("at {version}"),
            Err(Cause::Refused(status)) => format!("{} {}", status.code, status.message),
            Err(cause) => cause.to_string(),
        };
        block_on(events(body.as_bytes()).map(describe).collect())
    }

    #[test]
    fn every_type_of_event_is_read_whatever_the_order_of_its_fields() {
        let body = r#"{"type":"ADDED","object":{"metadata":{"name":"a"}}}
{"object":{"metadata":{"name":"a"},"status":{"ready":1}},"type":"MODIFIED"}
{"type":"DELETED","object":{"metadata":{"name":"a"}}}
{"type":"BOOKMARK","object":{"metadata":{"resourceVersion":"7"},"spec":null}}
{"type":"ERROR","object":{"kind":"Status","metadata":{},"status":"Failure","message":"too old","code":410}}
"#;
        assert_eq!(
            read(body),
            [
                "changed a null",
                r#"changed a {"ready":1}"#,
                "gone a",
                "at 7",
                "410 too old"
            ]
        );
    }

    #[test]
    fn a_last_line_that_is_cut_short_is_dropped_and_other_text_is_an_error() {
        assert!(read(r#"{"type":"ADDED","object":{"status":{"re"#).is_empty());
        for line in ["<html>\n", r#"{"type":"BOOKMARK","object":{}}"#] {
            assert_eq!(read(line), ["its answer is not what an API server sends"]);
        }
    }
}
