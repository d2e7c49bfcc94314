//! A Deployment that runs `aggregate --watch`.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::instance::Instance;

const PORT: u16 = 8080;
const CONFIG: &str = "/etc/statusagg/config";
const MEMBERS: &str = "/etc/statusagg/members";
const KUBECONFIGS: &str = "/etc/statusagg/kubeconfigs";
const ACCOUNT: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

/// The pod's own cluster. With no name for it, a current context in the members' kubeconfig, which
/// most have, would make that member the hub and have it written to.
const OWN_CONTEXT: &str = "statusagg-hub";

/// What to run.
#[derive(Debug)]
pub struct Deployment {
    pub instance: Instance,
    pub image: String,
    pub replicas: u16,
    /// The user's own arguments to `aggregate`.
    pub arguments: Vec<String>,
    /// Documents for `--rules`.
    pub rules: Vec<Value>,
    /// The content of `--clusterprofile-provider-file`.
    pub access_providers: Option<Value>,
    /// The Secret that has a kubeconfig for each member.
    pub kubeconfigs: Option<String>,
    /// The Secret that has a `kubeconfig`.
    pub secret: String,
    /// Whether the pod should wait for that Secret.
    pub needs_secret: bool,
    /// The hub's context in it, where the hub is not the pod's cluster.
    pub hub_context: Option<String>,
}

impl Deployment {
    /// The ConfigMap and the Deployment.
    pub fn objects(&self) -> Vec<Value> {
        let (metadata, labels) = (self.instance.metadata(), self.instance.labels());
        let files = self.files();
        let mut checksum = flate2::Crc::new();
        files
            .values()
            .for_each(|text| checksum.update(text.as_bytes()));
        let annotations = json!({
            "prometheus.io/scrape": "true",
            "prometheus.io/port": PORT.to_string(),
            // Rules are read at the start, so a change to them has to replace the pods.
            "statusagg.io/config-checksum": format!("crc32-{:08x}", checksum.sum()),
        });
        vec![
            json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": files}),
            json!({
                "apiVersion": "apps/v1",
                "kind": "Deployment",
                "metadata": metadata,
                "spec": {
                    "replicas": self.replicas,
                    "selector": {"matchLabels": labels},
                    "template": {"metadata": {"labels": labels, "annotations": annotations}, "spec": self.pod()},
                },
            }),
        ]
    }

    fn files(&self) -> BTreeMap<&'static str, String> {
        let kubeconfig = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{
                "name": OWN_CONTEXT,
                "cluster": {"server": "https://kubernetes.default.svc", "certificate-authority": format!("{ACCOUNT}/ca.crt")},
            }],
            "users": [{"name": OWN_CONTEXT, "user": {"tokenFile": format!("{ACCOUNT}/token")}}],
            "contexts": [{"name": OWN_CONTEXT, "context": {"cluster": OWN_CONTEXT, "user": OWN_CONTEXT}}],
        });
        let mut files = BTreeMap::new();
        if self.hub_context.is_none() {
            files.insert("kubeconfig", kubeconfig.to_string());
        }
        if !self.rules.is_empty() {
            files.insert(
                "rules.json",
                self.rules.iter().map(|rule| format!("{rule}\n")).collect(),
            );
        }
        files.extend(
            self.access_providers
                .as_ref()
                .map(|it| ("providers.json", it.to_string())),
        );
        files
    }

    fn pod(&self) -> Value {
        let mut pod = json!({
            "automountServiceAccountToken": self.hub_context.is_none(),
            "enableServiceLinks": false,
            "securityContext": {
                "runAsNonRoot": true,
                "runAsUser": 65532,
                "runAsGroup": 65532,
                "seccompProfile": {"type": "RuntimeDefault"},
            },
            "topologySpreadConstraints": [{
                "labelSelector": {"matchLabels": self.instance.labels()},
                "maxSkew": 1,
                "topologyKey": "kubernetes.io/hostname",
                "whenUnsatisfiable": "ScheduleAnyway",
            }],
            "containers": [self.container()],
            "volumes": [
                {"name": "config", "configMap": {"name": self.instance.name}},
                {"name": "members", "secret": {
                    "secretName": self.secret,
                    "optional": !self.needs_secret,
                    "items": [{"key": "kubeconfig", "path": "kubeconfig"}],
                }},
            ],
        });
        if self.hub_context.is_none() {
            pod["serviceAccountName"] = self.instance.name.as_str().into();
        }
        if let Some(secret) = &self.kubeconfigs {
            let volume = json!({"name": "kubeconfigs", "secret": {"secretName": secret}});
            let mount = json!({"name": "kubeconfigs", "mountPath": KUBECONFIGS, "readOnly": true});
            for (list, item) in [("/volumes", volume), ("/containers/0/volumeMounts", mount)] {
                if let Some(Value::Array(list)) = pod.pointer_mut(list) {
                    list.push(item);
                }
            }
        }
        pod
    }

    fn container(&self) -> Value {
        let probe = |path: &str, failures: u32| json!({"httpGet": {"path": path, "port": "http"}, "periodSeconds": 10, "timeoutSeconds": 5, "failureThreshold": failures});
        json!({
            "name": "statusagg",
            "image": self.image,
            "args": self.command_line(),
            "env": [{"name": "KUBECONFIG", "value": format!("{CONFIG}/kubeconfig:{MEMBERS}/kubeconfig")}],
            "ports": [{"name": "http", "containerPort": PORT}],
            "startupProbe": probe("/healthz", 30),
            "livenessProbe": probe("/healthz", 6),
            "readinessProbe": probe("/readyz", 3),
            "resources": {"requests": {"cpu": "50m", "memory": "64Mi"}, "limits": {"memory": "512Mi"}},
            "securityContext": {
                "allowPrivilegeEscalation": false,
                "readOnlyRootFilesystem": true,
                "capabilities": {"drop": ["ALL"]},
            },
            "terminationMessagePolicy": "FallbackToLogsOnError",
            "volumeMounts": [
                {"name": "config", "mountPath": CONFIG, "readOnly": true},
                {"name": "members", "mountPath": MEMBERS, "readOnly": true},
            ],
        })
    }

    fn command_line(&self) -> Vec<String> {
        let Instance { name, namespace } = &self.instance;
        let mut words = vec!["aggregate".to_owned()];
        words.extend(self.arguments.iter().cloned());
        words.extend((!self.rules.is_empty()).then(|| format!("--rules={CONFIG}/rules.json")));
        let providers = format!("--clusterprofile-provider-file={CONFIG}/providers.json");
        words.extend(self.access_providers.is_some().then_some(providers));
        words.extend(
            self.kubeconfigs
                .is_some()
                .then(|| format!("--member-kubeconfig={KUBECONFIGS}")),
        );
        words.extend([
            format!(
                "--context={}",
                self.hub_context.as_deref().unwrap_or(OWN_CONTEXT)
            ),
            "--watch".to_owned(),
            "--leader-elect".to_owned(),
            format!("--lease={namespace}/{name}"),
            format!("--listen=[::]:{PORT}"),
            "--log-format=json".to_owned(),
        ]);
        // The kubelet expands $(NAME), and reads $$ as $.
        words.iter().map(|word| word.replace('$', "$$")).collect()
    }
}
