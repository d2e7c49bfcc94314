//! Label selectors, as kubectl's `-l` takes them. kube does the matching, but has no parser.

use std::collections::BTreeMap;
use std::str::FromStr;

use kube::core::{Expression, SelectorExt};

/// These suites test other people's software, which is there only if the user says so.
const OPT_IN_SUITES: [&str; 2] = ["controller", "operator"];

/// Requirements that must all hold. The default has none.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Selector(Vec<Expression>);

impl Selector {
    pub fn matches(&self, labels: &BTreeMap<String, String>) -> bool {
        self.0.iter().all(|expression| expression.matches(labels))
    }

    /// Like [`Self::matches`], but a scenario of an opt-in suite must be named, by its suite or its own name.
    pub fn selects(&self, labels: &BTreeMap<String, String>) -> bool {
        let opt_in = labels
            .get("suite")
            .is_some_and(|suite| OPT_IN_SUITES.contains(&suite.as_str()));
        let names_it = self
            .wanted()
            .any(|(key, _)| matches!(key, "suite" | "test"));
        self.matches(labels) && (!opt_in || names_it)
    }

    /// Each key and value that a label is asked to have.
    pub fn wanted(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().flat_map(|expression| match expression {
            Expression::In(key, values) => {
                Vec::from_iter(values.iter().map(|value| (&**key, &**value)))
            }
            _ => Vec::new(),
        })
    }
}

/// `KEY=VALUE` becomes a set of one value.
fn parse_expression(text: &str) -> Option<Expression> {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_./".contains(letter);
    let word = |text: &str| {
        text.trim()
            .chars()
            .all(is_plain)
            .then(|| text.trim().to_owned())
    };
    let key = |text: &str| word(text).filter(|key| !key.is_empty());
    let set = |text: &str| {
        text.strip_prefix('(')?
            .strip_suffix(')')?
            .split(',')
            .map(word)
            .collect::<Option<_>>()
    };

    if let Some(name) = text.strip_prefix('!') {
        return key(name).map(Expression::DoesNotExist);
    }
    let (name, rest) = text.split_at(text.find(|letter| !is_plain(letter)).unwrap_or(text.len()));
    let (operator, operand) = ["!=", "==", "=", "notin", "in", ""]
        .into_iter()
        .find_map(|operator| Some((operator, rest.trim_start().strip_prefix(operator)?.trim())))?;
    Some(match operator {
        "=" | "==" => Expression::In(key(name)?, [word(operand)?].into()),
        "!=" => Expression::NotIn(key(name)?, [word(operand)?].into()),
        "in" => Expression::In(key(name)?, set(operand)?),
        "notin" => Expression::NotIn(key(name)?, set(operand)?),
        _ => Expression::Exists(key(text)?),
    })
}

impl FromStr for Selector {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.trim().is_empty() {
            return Ok(Self::default());
        }
        let mut in_set = false;
        let parts = text.split(|letter| {
            in_set = (in_set || letter == '(') && letter != ')';
            letter == ',' && !in_set
        });
        let parse = |part: &str| {
            parse_expression(part).ok_or_else(|| {
                format!("`{part}` is none of KEY=VALUE, KEY!=VALUE, KEY in (A,B), KEY notin (A,B), KEY and !KEY")
            })
        };
        parts
            .map(str::trim)
            .map(parse)
            .collect::<Result<_, _>>()
            .map(Self)
    }
}
