//! The suite `operator`, against a small operator with and without faults.

use std::time::Duration;

use serde_json::{Value, json};
use statusagg_conformance::api::{Client, Method};
use statusagg_conformance::crds::Crds;

use crate::common::Folder;
use crate::{run_on_shared, shared, states};

const CRD: &str = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.GROUP}
spec:
  group: GROUP
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Operator {
    Sound,
    /// Never writes status.
    Silent,
    /// Clears the status on a later reconcile, and writes it again at once.
    Wiping,
    /// Writes status once, and never looks again.
    Lazy,
}

impl Operator {
    /// Each has an API group to itself, so that they can share a cluster.
    pub fn group(self) -> String {
        format!("{self:?}.example.com").to_lowercase()
    }

    pub fn widget(self) -> Value {
        json!({"apiVersion": format!("{}/v1", self.group()), "kind": "Widget", "metadata": {"name": "sample"}, "spec": {"size": 1}})
    }

    /// Installs the CRD, and reconciles while `work` runs.
    pub fn during<T: Send>(self, client: &Client, work: impl FnOnce() -> T + Send) -> T {
        let folder = Folder::new();
        let crd = folder.write("crd.yaml", CRD.replace("GROUP", &self.group()));
        Crds::default().with(&crd).unwrap().install(client).unwrap();
        std::thread::scope(|scope| {
            let work = scope.spawn(work);
            while !work.is_finished() {
                // Without a limit, a server answers 429 while its cache of a new kind fills.
                let list = client
                    .request(
                        Method::GET,
                        &format!("/apis/{}/v1/widgets?limit=500", self.group()),
                        None,
                    )
                    .unwrap();
                list["items"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .for_each(|widget| self.reconcile(client, widget));
                std::thread::sleep(Duration::from_millis(50));
            }
            work.join().unwrap()
        })
    }

    fn reconcile(self, client: &Client, widget: &Value) {
        let metadata = &widget["metadata"];
        let status = json!({"observedGeneration": metadata["generation"], "saw": metadata["annotations"].to_string()});
        let writes = match (self, widget.get("status")) {
            (Self::Silent, _) | (Self::Lazy, Some(_)) => vec![],
            (_, Some(written)) if *written == status => vec![],
            (Self::Wiping, Some(_)) => vec![json!({}), status],
            _ => vec![status],
        };
        for status in writes {
            // The scenario may have deleted the widget meanwhile.
            let _ = client
                .object_of("", widget)
                .unwrap()
                .write_status("widget-operator", &status);
        }
    }

    /// `timeout` is short where the suite is expected to wait it out.
    fn states(self, timeout: &str) -> Vec<String> {
        let folder = Folder::new();
        folder.write("widget.json", self.widget().to_string());
        // A wipe ends the wait, so it can be given all the time that a busy machine needs.
        let settle = if matches!(self, Self::Wiping) {
            "1m"
        } else {
            "3s"
        };
        let args = format!(
            r#"-l suite=operator --set cr=widget.json --set edit={{"spec":{{"size":2}}}} --set settle={settle} --timeout {timeout} -o json"#
        );
        self.during(shared(), || states(&run_on_shared(&folder, &args)))
    }
}

#[test]
fn a_sound_operator_passes() {
    assert_eq!(
        Operator::Sound.states("2m"),
        [
            "operator-follows-an-edit pass",
            "operator-keeps-status pass",
            "operator-writes-status pass"
        ]
    );
}

#[test]
fn an_operator_that_never_writes_status_fails() {
    assert_eq!(
        Operator::Silent.states("1s"),
        [
            "operator-follows-an-edit fail",
            "operator-keeps-status fail",
            "operator-writes-status fail"
        ]
    );
}

#[test]
fn an_operator_that_wipes_status_for_a_moment_fails() {
    assert_eq!(
        Operator::Wiping.states("2m"),
        [
            "operator-follows-an-edit pass",
            "operator-keeps-status fail",
            "operator-writes-status pass"
        ]
    );
}

#[test]
fn an_operator_that_ignores_an_edit_fails() {
    assert_eq!(
        Operator::Lazy.states("8s"),
        [
            "operator-follows-an-edit fail",
            "operator-keeps-status fail",
            "operator-writes-status pass"
        ]
    );
}
