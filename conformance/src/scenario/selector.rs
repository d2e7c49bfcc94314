//! Label selectors, as kubectl's `-l` takes them.

use std::collections::BTreeMap;
use std::str::FromStr;

/// These suites test other people's software, which is there only if the user says so.
const OPT_IN_SUITES: [&str; 2] = ["controller", "operator"];

/// Requirements that must all hold. The default has none.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Selector(Vec<Requirement>);

#[derive(Debug, Clone, PartialEq)]
struct Requirement {
    key: String,
    /// `None` for any value.
    values: Option<Vec<String>>,
    negated: bool,
}

impl Selector {
    pub fn matches(&self, labels: &BTreeMap<String, String>) -> bool {
        self.0.iter().all(|requirement| requirement.holds(labels))
    }

    /// Like [`Self::matches`], but a scenario of an opt-in suite must be named, by its suite or its own name.
    pub fn selects(&self, labels: &BTreeMap<String, String>) -> bool {
        let opt_in = labels
            .get("suite")
            .is_some_and(|suite| OPT_IN_SUITES.contains(&suite.as_str()));
        let names_it = |asked: &Requirement| {
            matches!(asked.key.as_str(), "suite" | "test")
                && asked.values.is_some()
                && !asked.negated
        };
        self.matches(labels) && (!opt_in || self.0.iter().any(names_it))
    }

    /// Each key and value that a label is asked to have.
    pub fn wanted(&self) -> impl Iterator<Item = (&str, &str)> {
        let positive = self.0.iter().filter(|requirement| !requirement.negated);
        positive.flat_map(|asked| {
            asked
                .values
                .iter()
                .flatten()
                .map(|value| (asked.key.as_str(), value.as_str()))
        })
    }
}

impl Requirement {
    fn holds(&self, labels: &BTreeMap<String, String>) -> bool {
        let has = labels.get(&self.key).is_some_and(|value| {
            self.values
                .as_ref()
                .is_none_or(|values| values.contains(value))
        });
        has != self.negated
    }

    fn parse(text: &str) -> Option<Self> {
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_./".contains(letter);
        let (absent, text) = text
            .strip_prefix('!')
            .map_or((false, text), |rest| (true, rest.trim_start()));
        let (key, rest) =
            text.split_at(text.find(|letter| !is_plain(letter)).unwrap_or(text.len()));
        let rest = rest.trim_start();
        let (operator, operand) = ["!=", "==", "=", "notin", "in", ""]
            .into_iter()
            .find_map(|operator| Some((operator, rest.strip_prefix(operator)?.trim())))?;
        let values: Option<Vec<_>> = match (absent, operator) {
            (_, "") if operand.is_empty() => None,
            (true, _) | (_, "") => return None,
            (_, "in" | "notin") => Some(
                operand
                    .strip_prefix('(')?
                    .strip_suffix(')')?
                    .split(',')
                    .map(|value| value.trim().to_owned())
                    .collect(),
            ),
            _ => Some(vec![operand.to_owned()]),
        };
        let valid = !key.is_empty()
            && values
                .iter()
                .flatten()
                .all(|value| value.chars().all(is_plain));
        valid.then(|| Self {
            key: key.to_owned(),
            values,
            negated: absent || matches!(operator, "!=" | "notin"),
        })
    }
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
            Requirement::parse(part).ok_or_else(|| {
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
