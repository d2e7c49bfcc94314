//! The `local` provider and the client.

use std::net::TcpStream;
use std::time::Duration;

use serde_json::json;
use statusagg_conformance::api::{Client, Method};
use statusagg_conformance::local::Fleet;
use statusagg_conformance::provider::kubeconfig;

const ROUTE: &str = "
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: rates}
spec: {parentRefs: [{name: public}]}
";

#[test]
fn a_fleet_is_separate_real_clusters_that_can_be_cut_off_and_end_with_it() {
    let fleet = Fleet::start(&["hub", "edge-1"]).unwrap();
    let edge = fleet.cluster("edge-1").unwrap();
    let hub = Client::connect(fleet.kubeconfig(), "hub").unwrap();

    // The CRDs default and validate, and each cluster has its own data.
    edge.client().create_namespace("shop").unwrap();
    let stored = edge.client().apply_yaml("shop", ROUTE).unwrap();
    assert_eq!(stored[0]["spec"]["parentRefs"][0]["kind"], "Gateway");
    let route = edge.client().object("shop", "HTTPRoutes/rates").unwrap();
    assert_eq!(
        route.write_status("edge", &json!({})).unwrap_err().code(),
        Some(422)
    );
    let written = route.write_status("edge", &json!({"parents": []})).unwrap();
    assert!(
        written["metadata"]["managedFields"]
            .to_string()
            .contains(r#""manager":"edge""#)
    );
    assert_eq!(
        hub.object("shop", "httproute/rates")
            .unwrap()
            .find()
            .unwrap(),
        None
    );
    assert!(
        hub.get_text("/metrics")
            .unwrap()
            .contains("apiserver_request_total")
    );

    // A service account is let in, and RBAC holds it back.
    edge.client()
        .apply_yaml(
            "shop",
            "{apiVersion: v1, kind: ServiceAccount, metadata: {name: reader}}",
        )
        .unwrap();
    let token = edge
        .client()
        .service_account_token("shop", "reader")
        .unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    kubeconfig::write(file.path(), &[("reader", edge.access_with(&token))]).unwrap();
    let reader = Client::connect(file.path(), "reader").unwrap();
    assert_eq!(
        reader
            .object("shop", "httproute/rates")
            .unwrap()
            .get()
            .unwrap_err()
            .code(),
        Some(403)
    );

    // A frozen server answers only after the thaw.
    edge.freeze().unwrap();
    std::thread::scope(|scope| {
        let read = scope.spawn(|| route.get());
        std::thread::sleep(Duration::from_millis(500));
        assert!(!read.is_finished());
        edge.thaw().unwrap();
        assert!(read.join().unwrap().is_ok());
    });

    // A restart keeps the port and the data, and compaction drops the history.
    edge.kill();
    assert!(route.get().is_err());
    fleet.compact().unwrap();
    edge.restart().unwrap();
    assert_eq!(route.get().unwrap()["status"], json!({"parents": []}));
    let old = "/api/v1/namespaces?resourceVersionMatch=Exact&resourceVersion=2";
    assert_eq!(
        edge.client()
            .request(Method::GET, old, None)
            .unwrap_err()
            .code(),
        Some(410)
    );

    let address = edge.url().trim_start_matches("https://").to_owned();
    let kubeconfig = fleet.kubeconfig().to_owned();
    drop(fleet);
    assert!(TcpStream::connect(address).is_err());
    assert!(!kubeconfig.exists());
}
