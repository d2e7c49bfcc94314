//! JSONPath as kubectl spells it: `{.status.phase}`, or `.metadata.labels.app\.example\.com/tier`.

use std::{str::FromStr, sync::LazyLock};

use derive_more::Display;
use jsonpath_rust::{
    parser::{model::JpQuery, parse_json_path},
    query::js_path_process,
};
use regex::{Captures, Regex};

use super::{Object, json};

/// The parser recurses, so a path is kept short.
const LONGEST: usize = 512;

/// A quoted string, a number, `[]`, or a `.name` in kubectl's spelling.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"'[^']*'|"[^"]*"|\[\]|[=<>]\s*-?[\d.]+|(\.\.?)((?:\\\.|[\w/-])+)"#)
        .expect("the pattern is valid")
});

#[derive(Clone, Debug, Display, PartialEq)]
#[display("{text}")]
pub struct JsonPath {
    text: String,
    query: JpQuery,
}

#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not a JSONPath such as {{.spec.template.spec.containers[0].image}}")]
pub struct Error(String);

impl FromStr for JsonPath {
    type Err = Error;

    fn from_str(given: &str) -> Result<Self, Error> {
        let opened = given.trim().strip_prefix('{');
        let unbraced = opened.and_then(|it| it.strip_suffix('}')).unwrap_or(given);
        let mut text = unbraced.trim().trim_start_matches('$').to_owned();
        if !text.starts_with(['.', '[']) {
            text.insert(0, '.');
        }
        // RFC 9535 wants brackets around a name with a dot, a hyphen or a slash.
        let standard = TOKEN.replace_all(&text, |found: &Captures<'_>| match found.get(2) {
            Some(name) => {
                let descent = if &found[1] == ".." { ".." } else { "" };
                format!("{descent}['{}']", name.as_str().replace('\\', ""))
            }
            None if &found[0] == "[]" => "[0]".to_owned(),
            None => found[0].replace(r"\.", "."),
        });
        // kubectl's templates also have `range`, which would read as a field of that name.
        let is_one_path = text.len() <= LONGEST && !text.starts_with(".range ");
        let standard = is_one_path.then(|| format!("${standard}"));
        let query = standard.and_then(|it| parse_json_path(&it).ok());
        let query = query.ok_or_else(|| Error(given.to_owned()))?;
        Ok(Self { text, query })
    }
}

impl JsonPath {
    /// The values that are there, each as kubectl prints it.
    pub fn values(&self, object: &Object) -> Vec<String> {
        let whole = object.to_json();
        let found = js_path_process(&self.query, &whole).unwrap_or_default();
        let values = found.into_iter().filter_map(|it| json::present(it.val));
        values.map(json::spelled).collect()
    }

    /// Whether it may lead into the status.
    pub fn reads_status(&self) -> bool {
        self.text.starts_with(".status") || !self.text[1..].starts_with(char::is_alphabetic)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn reads_what_kubectl_reads() {
        let object = Object::new(json!({
            "metadata": {"labels": {"app.example.com/tier": "web", "my-team": "pay"}},
            "spec": {"containers": [{"image": "a:1.2", "weight": 1.5}, {"image": "b:2", "port": 80}]},
            "status": {"phase": "Running", "conditions": [{"type": "a.b/Ready", "status": "True"}]},
        }));
        for (path, values) in [
            ("{.status.phase}", "Running"),
            ("status.phase", "Running"),
            ("$.status.phase", "Running"),
            (r"{.metadata.labels.app\.example\.com/tier}", "web"),
            (".metadata.labels['app.example.com/tier']", "web"),
            (r"{.metadata.labels['app\.example\.com/tier']}", "web"),
            ("{.spec.containers[].image}", "a:1.2"),
            (".metadata.labels.my-team", "pay"),
            ("{.spec.containers[*].image}", "a:1.2 b:2"),
            ("{..image}", "a:1.2 b:2"),
            (".spec.containers[-1].port", "80"),
            (".spec.containers[?(@.weight==1.5)].image", "a:1.2"),
            (
                r#"{.status.conditions[?(@.type=="a.b/Ready")].status}"#,
                "True",
            ),
            (".spec.nothing", ""),
        ] {
            let found = path.parse::<JsonPath>().unwrap().values(&object);
            assert_eq!(found.join(" "), values, "{path}");
        }
    }

    #[test]
    fn refuses_what_is_no_path() {
        for path in [
            "",
            "{}",
            "{.spec[}",
            "{.spec",
            "{.a}{.b}",
            "{range .items[*]}",
        ] {
            assert!(path.parse::<JsonPath>().is_err(), "{path}");
        }
    }
}
