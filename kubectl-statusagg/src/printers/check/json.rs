//! The report for programs.

use serde_json::{Value, json};

use super::{Citation, Identity, Level, Report};

impl Report {
    pub fn to_json(&self) -> Value {
        let findings = self.findings().map(|(identity, finding)| {
            let mut item = item(identity, finding.cited);
            item["level"] = json!(finding.cited.rule.level);
            item["path"] = json!(finding.path);
            item["message"] = json!(finding.message);
            item["fix"] = json!(finding.cited.fix());
            item
        });
        let not_checked = self.unchecked().map(|(identity, cited, why)| {
            let mut item = item(identity, cited);
            item["reason"] = json!(why);
            item
        });
        let unreachable = self
            .unreachable
            .iter()
            .map(|(cluster, why)| json!({"cluster": cluster, "reason": why}));
        json!({
            "findings": findings.collect::<Value>(),
            "notChecked": not_checked.collect::<Value>(),
            "unreachable": unreachable.collect::<Value>(),
            "summary": {
                "objects": self.objects,
                "errors": self.count(Level::Error),
                "warnings": self.count(Level::Warning),
            },
        })
    }
}

fn item(identity: &Identity, Citation { rule, also }: Citation) -> Value {
    let mut item = json!({
        "rule": rule.name,
        "cluster": identity.cluster,
        "apiVersion": identity.api_version,
        "kind": identity.kind.kind,
        "namespace": identity.key.namespace,
        "name": identity.key.name,
    });
    if let Some(also) = also {
        item["also"] = also.name.into();
    }
    item
}
