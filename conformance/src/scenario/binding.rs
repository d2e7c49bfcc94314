//! The values that a scenario's variables get.

use std::collections::BTreeMap;

use super::format::Variable;
use super::variables::{UNSET, Variables};

/// The values for [`super::Template::bind`].
#[derive(Debug, Clone, Default)]
pub struct Binding {
    /// From `--set`.
    pub set: Variables,
    /// A namespace that exists, in place of a new one for each scenario.
    pub namespace: Option<String>,
    /// Lets a declared variable go without a value, for a scenario that will not be run.
    pub allow_unset: bool,
    /// The objects that `${cr}` stands for, in place of those in its file.
    pub sample: Option<Vec<serde_json::Value>>,
}

/// Stands in for an optional variable with no value, so that its uses can be found in parsed text.
fn marker(name: &str) -> String {
    format!("{UNSET}-{name}-{UNSET}")
}

impl Binding {
    /// Every variable's value. The error says which one must be set.
    pub(super) fn values(
        &self,
        declared: &BTreeMap<String, Variable>,
        namespace: &str,
    ) -> Result<Variables, String> {
        let mut values = certificate(namespace).map_err(|error| error.to_string())?;
        for (name, variable) in declared {
            let rival = variable.default_unless.as_ref();
            let is_voided = rival.is_some_and(|rival| self.set.contains_key(rival));
            let default = variable.default.as_ref().filter(|_| !is_voided);
            let example = variable.example.as_ref().or(variable.default.as_ref());
            let value = match default {
                _ if self.set.contains_key(name) => continue,
                Some(default) => default.0.clone(),
                None if self.allow_unset => example.map_or(UNSET, |word| &word.0).to_owned(),
                None if variable.optional || is_voided => marker(name),
                None => {
                    let message = format!("it needs --set {name}=VALUE. {}", variable.description);
                    return Err(message.trim_end().to_owned());
                }
            };
            values.insert(name.clone(), value);
        }
        values.extend(self.set.clone());
        values.insert("namespace".to_owned(), namespace.to_owned());
        Ok(values)
    }
}

/// What would enable a scenario, if `filled_in` uses optional variables that have no value.
pub(super) fn lacking(declared: &BTreeMap<String, Variable>, filled_in: &str) -> Option<String> {
    let flags: Vec<_> = declared
        .iter()
        .filter(|(name, _)| filled_in.contains(&marker(name)))
        .map(|(name, variable)| {
            let example = variable.example.as_ref().or(variable.default.as_ref());
            match example.map_or("VALUE", |word| &word.0) {
                spaced if spaced.contains(' ') => format!("--set {name}='{spaced}'"),
                plain => format!("--set {name}={plain}"),
            }
        })
        .collect();
    (!flags.is_empty()).then(|| format!("it needs a value such as {}", flags.join(" ")))
}

/// `${tls.crt}` and `${tls.key}`, made anew so that no private key is ever stored. They are PEM
/// with escaped line ends, for use between double quotes.
fn certificate(namespace: &str) -> Result<Variables, rcgen::Error> {
    let key = rcgen::KeyPair::generate()?;
    let mut params = rcgen::CertificateParams::new([format!("*.{namespace}.example.com")])?;
    // It serves as its own CA too.
    params.is_ca = rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained);
    let pems = [
        ("tls.crt", params.self_signed(&key)?.pem()),
        ("tls.key", key.serialize_pem()),
    ];
    Ok(pems
        .map(|(name, pem)| (name.to_owned(), pem.replace('\n', "\\n")))
        .into())
}
