//! The baseline: plain requests for routes, with none of the plugin's code.

use futures::{AsyncBufReadExt, Stream, StreamExt, io, stream};
use kube::{
    Api, Client,
    api::{
        ApiResource, DynamicObject, GroupVersionKind, Patch, PatchParams, WatchEvent, WatchParams,
    },
    config::Kubeconfig,
};
use serde_json::{Value, json};

/// The routes of one namespace on one cluster.
pub struct Routes {
    client: Client,
    api: Api<DynamicObject>,
}

impl Routes {
    pub async fn connect(kubeconfig: &std::path::Path, namespace: &str) -> Self {
        let kubeconfig = Kubeconfig::read_from(kubeconfig).unwrap();
        let client = Client::try_from(kubeconfig).unwrap();
        let kind = GroupVersionKind::gvk("gateway.networking.k8s.io", "v1", "HTTPRoute");
        let api = Api::namespaced_with(client.clone(), namespace, &ApiResource::from_gvk(&kind));
        Self { client, api }
    }

    async fn send(&self, method: &str, path: &str, content_type: &str, body: &Value) -> String {
        let request = http::Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.api.resource_url()))
            .header("content-type", content_type);
        let body = if body.is_null() {
            Vec::new()
        } else {
            body.to_string().into_bytes()
        };
        self.client
            .request_text(request.body(body).unwrap())
            .await
            .unwrap()
    }

    /// Makes the API server collect its garbage, which it does for a heap profile.
    pub async fn collect_garbage(&self) {
        let request = http::Request::get("/debug/pprof/heap?gc=1").body(Vec::new());
        let profile = self.client.request_stream(request.unwrap()).await.unwrap();
        io::copy_buf(profile, &mut io::sink()).await.unwrap();
    }

    /// One list, left as text.
    pub async fn list(&self) -> String {
        self.send("GET", "", "application/json", &Value::Null).await
    }

    pub async fn create(&self, route: &Value) {
        self.send("POST", "", "application/json", route).await;
    }

    pub async fn delete(&self, name: &str) {
        self.send(
            "DELETE",
            &format!("/{name}"),
            "application/json",
            &Value::Null,
        )
        .await;
    }

    pub async fn patch_status(&self, name: &str, status: &Value) {
        let patch = json!({"status": status});
        self.send(
            "PATCH",
            &format!("/{name}/status"),
            "application/merge-patch+json",
            &patch,
        )
        .await;
    }

    pub async fn json_patch_status(&self, name: &str, status: &Value) {
        let patch = json!([{"op": "add", "path": "/status", "value": status}]);
        let path = format!("/{name}/status");
        self.send("PATCH", &path, "application/json-patch+json", &patch)
            .await;
    }

    pub async fn put_status(&self, route: &Value) {
        let name = route["metadata"]["name"].as_str().unwrap();
        self.send("PUT", &format!("/{name}/status"), "application/json", route)
            .await;
    }

    /// Lists, and then gives each change to any route, left as text.
    pub async fn raw_changes(&self) -> impl Stream<Item = String> + use<> {
        let list = self.list().await;
        let (_, version) = list.rsplit_once(r#""resourceVersion":""#).unwrap();
        let (version, _) = version.split_once('"').unwrap();
        let url = self.api.resource_url();
        let request = http::Request::get(format!("{url}?watch=true&resourceVersion={version}"));
        let body = self
            .client
            .request_stream(request.body(Vec::new()).unwrap());
        body.await.unwrap().lines().map(Result::unwrap)
    }

    /// The changes to one route from now on.
    pub async fn changes(&self, name: &str) -> impl Stream<Item = ()> + use<> {
        let now = self
            .api
            .patch(name, &PatchParams::default(), &Patch::Merge(json!({})))
            .await
            .unwrap();
        let params = WatchParams::default().fields(&format!("metadata.name={name}"));
        let events = self
            .api
            .watch(&params, &now.metadata.resource_version.unwrap())
            .await
            .unwrap();
        events.filter_map(async |event| {
            matches!(event.unwrap(), WatchEvent::Modified(_)).then_some(())
        })
    }
}

/// Runs requests with `width` of them in flight.
pub async fn side_by_side(width: usize, requests: impl Iterator<Item = impl Future<Output = ()>>) {
    stream::iter(requests)
        .buffer_unordered(width)
        .collect()
        .await
}
