//! An operator's admission and conversion webhooks, pointed at a port on loopback as envtest does.

use std::ffi::OsString;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::local::Port;
use super::{Error, Kind, Options};
use crate::api::{Client, items, text};
use crate::crds::{self, Crds};

const PORT: &str = "STATUSAGG_WEBHOOK_PORT";
const CERT_DIR: &str = "STATUSAGG_WEBHOOK_CERT_DIR";
/// Where controller-runtime looks for the certificate, below `TMPDIR`.
const DEFAULT_CERT_DIR: &str = "k8s-webhook-server/serving-certs";
const CONVERSION: &str = "/spec/conversion/webhook/clientConfig";

/// Where the operator has to serve its webhooks, and with which certificate.
pub struct Webhooks {
    pub port: u16,
    cert_dir: PathBuf,
    /// `None` on a cluster of `up`, which has its webhooks already.
    ca_bundle: Option<String>,
    _claim: Option<Port>,
}

/// The admission webhooks at `path`, also those that an OLM ClusterServiceVersion defines.
pub fn configurations(path: &Path) -> Result<Vec<Value>, crds::Error> {
    let mut found = Vec::new();
    for object in crds::objects_at(path)? {
        let defined = items(&object["spec"]["webhookdefinitions"]).iter();
        found.extend(defined.filter_map(of_olm));
        // A patch for a configuration has its kind too, and no clientConfig.
        let is_whole = object["webhooks"][0]["clientConfig"].is_object();
        if text(&object["kind"]).ends_with("WebhookConfiguration") && is_whole {
            found.push(object);
        }
    }
    if found.is_empty() {
        let kinds = "MutatingWebhookConfiguration or ValidatingWebhookConfiguration";
        return Err(crds::Error::NoneFound(path.to_owned(), kinds));
    }
    Ok(found)
}

fn of_olm(definition: &Value) -> Option<Value> {
    let kind = text(&definition["type"]).strip_suffix("AdmissionWebhook")?;
    let name = text(&definition["generateName"]).trim_end_matches('-');
    let mut webhook =
        json!({"name": name, "clientConfig": {"service": {"path": definition["webhookPath"]}}});
    let shared = "rules failurePolicy matchPolicy objectSelector sideEffects timeoutSeconds \
                  admissionReviewVersions reinvocationPolicy";
    for field in shared.split(' ') {
        if let Some(value) = definition.get(field) {
            webhook[field] = value.clone();
        }
    }
    Some(json!({
        "apiVersion": "admissionregistration.k8s.io/v1", "kind": format!("{kind}WebhookConfiguration"),
        "metadata": {"name": name}, "webhooks": [webhook],
    }))
}

impl Webhooks {
    /// `None` if there is no webhook to serve. The certificate goes below `folder`.
    pub fn prepare(options: &Options, folder: &Path) -> Result<Option<Self>, Error> {
        let converts = |crd: &Value| crd.pointer(&format!("{CONVERSION}/service")).is_some();
        let is_needed = !options.webhooks.is_empty() || options.crds.iter().any(converts);
        match (options.provider, Self::inherited()) {
            _ if !is_needed => Ok(None),
            (Kind::Local, _) => Self::new(options.webhook_port, folder).map(Some),
            (Kind::Existing, Some(inherited)) => Ok(Some(inherited)),
            _ if options.webhooks.is_empty() => Ok(None),
            _ => Err(Error::Lacking(
                "webhooks need --provider local, since no other API server can reach a port on this machine's loopback".to_owned(),
            )),
        }
    }

    fn inherited() -> Option<Self> {
        Some(Self {
            port: std::env::var(PORT).ok()?.parse().ok()?,
            cert_dir: std::env::var_os(CERT_DIR)?.into(),
            ca_bundle: None,
            _claim: None,
        })
    }

    fn new(port: Option<u16>, folder: &Path) -> Result<Self, Error> {
        let (port, claim) = match port {
            Some(port) => {
                TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|error| {
                    Error::Lacking(format!("the webhooks' port {port} is not free: {error}"))
                })?;
                (port, None)
            }
            None => Port::reserve().map(|claim| (claim.number, Some(claim)))?,
        };
        let names = ["127.0.0.1", "localhost"].map(str::to_owned);
        let made = rcgen::generate_simple_self_signed(names).map_err(std::io::Error::other)?;
        let cert_dir = folder.join("tmp").join(DEFAULT_CERT_DIR);
        std::fs::create_dir_all(&cert_dir)?;
        std::fs::write(cert_dir.join("tls.crt"), made.cert.pem())?;
        std::fs::write(cert_dir.join("tls.key"), made.signing_key.serialize_pem())?;
        Ok(Self {
            port,
            cert_dir,
            ca_bundle: Some(BASE64_STANDARD.encode(made.cert.pem())),
            _claim: claim,
        })
    }

    pub fn env(&self) -> Vec<(&'static str, OsString)> {
        vec![
            (PORT, self.port.to_string().into()),
            (CERT_DIR, self.cert_dir.clone().into()),
        ]
    }

    /// The `TMPDIR` with which controller-runtime finds the certificate by itself.
    pub fn temp_dir(&self) -> Option<&Path> {
        let folder = self.cert_dir.ancestors().nth(2);
        folder.filter(|_| self.cert_dir.ends_with(DEFAULT_CERT_DIR))
    }

    pub fn is_served(&self) -> bool {
        TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)).is_ok()
    }

    pub fn redirect_conversions(&self, crds: &mut Crds) {
        let configs = crds
            .iter_mut()
            .filter_map(|crd| crd.pointer_mut(CONVERSION));
        configs.for_each(|config| self.redirect(config));
    }

    pub fn install(&self, client: &Client, configurations: &[Value]) -> Result<(), Error> {
        for configuration in configurations.iter().filter(|_| self.ca_bundle.is_some()) {
            let mut local = configuration.clone();
            local["metadata"] = json!({"name": configuration["metadata"]["name"]});
            let webhooks = local["webhooks"].as_array_mut().into_iter().flatten();
            for config in webhooks.filter_map(|webhook| webhook.get_mut("clientConfig")) {
                self.redirect(config);
            }
            client.apply("", &local)?;
        }
        Ok(())
    }

    fn redirect(&self, config: &mut Value) {
        if let Some((service, ca_bundle)) = config.get("service").zip(self.ca_bundle.as_ref()) {
            let path = text(&service["path"]).trim_start_matches('/');
            let url = format!("https://127.0.0.1:{}/{path}", self.port);
            *config = json!({"url": url, "caBundle": ca_bundle});
        }
    }
}

/// What to do, if a failure's text or the operator's output shows that webhooks are the cause.
pub fn hint(text: &str, options: &Options) -> Option<String> {
    let is_unreachable = ["failed calling webhook", "conversion webhook for"]
        .iter()
        .any(|sign| text.contains(sign));
    let has_none = options.webhooks.is_empty();
    let lacks_certificate = text.contains("tls.crt") && text.contains("o such file");
    if options.provider != Kind::Local {
        None
    } else if has_none && (is_unreachable || lacks_certificate) {
        Some(format!(
            "Note: the operator seems to have webhooks. Name them with --webhooks PATH, and serve them on ${PORT} with the certificate in ${CERT_DIR}."
        ))
    } else {
        (is_unreachable || lacks_certificate).then(|| format!(
            "Note: the operator has to serve its webhooks on 127.0.0.1:${PORT}, with tls.crt and tls.key from ${CERT_DIR}. --webhook-port chooses the port."
        ))
    }
}
