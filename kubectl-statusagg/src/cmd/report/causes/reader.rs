//! Reading the pods and Warning events of one copy.

use std::cmp::Reverse;

use crate::{
    api::{Object, Resource},
    client::{self, Cluster, Query},
    status::health::causes::{self, Causes},
};

/// Reads for one copy, and notes what it could not.
pub struct Reader {
    cluster: Cluster,
    unread: Vec<String>,
}

impl Reader {
    pub fn new(cluster: Cluster) -> Self {
        Self {
            cluster,
            unread: Vec::new(),
        }
    }

    pub async fn causes(mut self, copy: &Object) -> Causes {
        let pods = self.pods(copy).await;
        let (pod, worst_pod) = causes::worst_pod(copy, &pods).unzip();
        let mut events = Vec::new();
        for object in std::iter::once(copy).chain(pod.filter(|pod| *pod != copy)) {
            events.extend(causes::latest_warnings(
                object,
                &self.warnings(object).await,
            ));
        }
        events.sort_by_key(|event| Reverse(event.last_seen));
        self.unread.dedup();
        Causes {
            worst_pod,
            events,
            unread: self.unread,
        }
    }

    async fn pods(&mut self, copy: &Object) -> Vec<Object> {
        let pods = Resource::core("Pod", "pods");
        match causes::pod_selector(copy) {
            Some(selector) => {
                let query = Query {
                    selector,
                    ..Query::in_namespace(copy.namespace())
                };
                self.list(&pods, &query, None).await
            }
            None => Vec::from_iter((copy.group_kind() == pods.kind).then(|| copy.clone())),
        }
    }

    async fn warnings(&mut self, object: &Object) -> Vec<Object> {
        let fields = format!(
            "type=Warning,involvedObject.kind={},involvedObject.name={}",
            object.group_kind().kind,
            object.name()
        );
        let query = Query::in_namespace(object.key().event_namespace());
        (self.list(&Resource::core("Event", "events"), &query, Some(fields))).await
    }

    async fn list(&mut self, of: &Resource, query: &Query, fields: Option<String>) -> Vec<Object> {
        match self.cluster.first_page(of, query, fields).await {
            Ok((objects, has_more)) => {
                self.unread.extend(has_more.then(|| {
                    let (count, member) = (objects.len(), self.cluster.name());
                    format!(
                        "only the first {count} {} of an object were read on {member}",
                        of.plural
                    )
                }));
                objects
            }
            Err(error) => {
                self.unread.push(unread(&error));
                Vec::new()
            }
        }
    }
}

fn unread(error: &client::Error) -> String {
    match error.is_forbidden() {
        true => format!(
            "no right to {} on {}, so a cause may be missing; `manifests rbac --describe` prints it",
            error.action, error.cluster
        ),
        false => format!("a cause may be missing: {error}"),
    }
}
