//! Watching objects.

use std::time::Duration;

use futures::{Stream, StreamExt};
use kube::api::{WatchEvent, WatchParams};
use serde_json::Value;

use super::{Cause, Cluster, Error, Query, requests};
use crate::model::{Object, Resource};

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
    /// Of Secrets it asks only for the metadata.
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
            ..WatchParams::default()
        };
        let requests = requests(resource, &query.namespace);
        let request = match resource.kind.is_secret() {
            true => requests.watch_metadata(&params, version),
            false => requests.watch(&params, version),
        };
        let open = async {
            self.client
                .request_events::<Value>(request.map_err(kube::Error::BuildRequest)?)
                .await
        };
        let events = self.attempt(action, open).await?;
        Ok(events.map(move |event| match event {
            Ok(WatchEvent::Added(value) | WatchEvent::Modified(value)) => {
                Ok(Event::Changed(Object::new(value)))
            }
            Ok(WatchEvent::Deleted(value)) => Ok(Event::Gone(Object::new(value))),
            Ok(WatchEvent::Bookmark(mark)) => Ok(Event::Bookmark(mark.metadata.resource_version)),
            Ok(WatchEvent::Error(status)) => Err(self.error(action(), Cause::Refused(status))),
            Err(error) => Err(self.error(action(), error.into())),
        }))
    }
}
