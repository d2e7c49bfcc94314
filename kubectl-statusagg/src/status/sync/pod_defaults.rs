//! What an API server adds to a pod template. The list is stable, because a new default there would
//! restart every workload at an upgrade.

use serde_json::Value;

/// By the field's own name, wherever it is in the pod's spec.
const DEFAULTS: [(&str, &str); 29] = [
    ("apiVersion", "v1"),
    ("cachingMode", "ReadWrite"),
    ("defaultMode", "420"),
    ("divisor", "0"),
    ("dnsPolicy", "ClusterFirst"),
    ("expirationSeconds", "3600"),
    ("failureThreshold", "3"),
    ("fsType", "ext4"),
    ("iscsiInterface", "default"),
    ("keyring", "/etc/ceph/keyring"),
    ("kind", "Shared"),
    ("optional", "false"),
    ("path", "/"),
    ("periodSeconds", "10"),
    ("pool", "rbd"),
    ("protocol", "TCP"),
    ("readOnly", "false"),
    ("restartPolicy", "Always"),
    ("schedulerName", "default-scheduler"),
    ("scheme", "HTTP"),
    ("service", ""),
    ("successThreshold", "1"),
    ("terminationGracePeriodSeconds", "30"),
    ("terminationMessagePath", "/dev/termination-log"),
    ("terminationMessagePolicy", "File"),
    ("timeoutSeconds", "1"),
    ("type", ""),
    ("user", "admin"),
    ("volumeMode", "Filesystem"),
];

/// Whether a server may have added `name: value` to the manifest's map `holder`.
pub fn could_be_default(holder: &Value, name: &str, value: &Value) -> bool {
    let text = value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned);
    match name {
        // It depends on the image's tag.
        "imagePullPolicy" | "pullPolicy" => text != "Never",
        "serviceAccount" => *value == holder["serviceAccountName"],
        "serviceAccountName" => *value == holder["serviceAccount"],
        "hostPort" => *value == holder["containerPort"],
        _ => DEFAULTS.contains(&(name, &text)),
    }
}
