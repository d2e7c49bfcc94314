//! The scenarios that a project expects to fail: checking the list, and writing it from a run.

use serde_json::{Value, json};

use super::{Config, KnownFailure, only_document};
use crate::redact::printable;
use crate::runner::{Outcome, Verdict};
use crate::scenario::{CR, Error, Template, Title};
use crate::suggest;

const KEY: &str = "knownFailures";

/// A report prints `SUITE/NAME`, so the list takes that too.
fn is_named(title: &Title, name: &str) -> bool {
    let (suite, own) = name.split_once('/').unzip();
    own.unwrap_or(name) == title.own_name() && suite.is_none_or(|it| title.suite() == Some(it))
}

impl KnownFailure {
    fn covers(&self, name: &str, title: &Title) -> bool {
        is_named(title, name) && (self.sample.is_none() || self.sample.as_deref() == title.sample())
    }
}

/// Why a scenario is expected to fail, if it is.
pub fn reason<'a>(config: &'a Config, title: &Title) -> Option<&'a str> {
    let lists = |entry: &&KnownFailure| entry.scenarios.iter().any(|it| entry.covers(it, title));
    Some(config.known_failures.iter().find(lists)?.reason.trim())
}

/// Each entry must have a reason, and name scenarios among `templates` and a sample of the file.
pub fn check(config: &Config, templates: &[Template]) -> Result<(), Error> {
    for (index, entry) in config.known_failures.iter().enumerate() {
        let refuse = |field: &str, problem: &str| {
            Err(config.error(&format!("{KEY}/{index}/{field}"), problem))
        };
        if entry.reason.trim().is_empty() {
            return refuse("reason", "say why they fail");
        }
        if entry.scenarios.is_empty() {
            return refuse("scenarios", "name at least one scenario");
        }
        let samples = config.samples.iter().map(|sample| sample.name.as_str());
        if let Some(name) = &entry.sample
            && samples.clone().all(|known| known != name)
        {
            return refuse("sample", &suggest::unknown("sample", name, samples));
        }
        for (position, name) in entry.scenarios.iter().enumerate() {
            let problem = match templates.iter().find(|it| is_named(&it.title, name)) {
                None => {
                    let known = templates.iter().map(|it| it.title.own_name());
                    suggest::unknown("scenario", name, known)
                }
                Some(it) if entry.sample.is_some() && !it.variables().contains(CR) => {
                    format!("`{name}` is not about a sample")
                }
                Some(_) => continue,
            };
            return refuse(&format!("scenarios/{position}"), &problem);
        }
    }
    Ok(())
}

/// The list after a run: less what has passed, and with what has failed. What did not run stays.
pub fn updated(config: &Config, outcomes: &[Outcome]) -> Vec<KnownFailure> {
    let mut list = Vec::<KnownFailure>::new();
    let mut add = |new: KnownFailure| {
        let same = |it: &&mut KnownFailure| (&it.sample, &it.reason) == (&new.sample, &new.reason);
        match list.iter_mut().find(same) {
            Some(entry) => entry.scenarios.extend(new.scenarios),
            None => list.push(new),
        }
    };
    for entry in &config.known_failures {
        for name in &entry.scenarios {
            let passed: Vec<_> = outcomes
                .iter()
                .filter(|it| matches!(it.verdict, Verdict::Pass) && entry.covers(name, &it.title))
                .map(|it| it.title.sample())
                .collect();
            let samples = match passed.as_slice() {
                [] => vec![entry.sample.clone()],
                // It was listed for every sample, and stays for those on which it has not passed.
                [Some(_), ..] if entry.sample.is_none() => {
                    let all = config.samples.iter().map(|it| Some(it.name.clone()));
                    all.filter(|it| !passed.contains(&it.as_deref())).collect()
                }
                _ => Vec::new(),
            };
            for sample in samples {
                let (scenarios, reason) = (vec![name.clone()], entry.reason.clone());
                add(KnownFailure {
                    scenarios,
                    sample,
                    reason,
                });
            }
        }
    }
    for outcome in outcomes.iter().filter(|outcome| outcome.fails()) {
        add(KnownFailure {
            scenarios: vec![outcome.title.own_name().to_owned()],
            sample: outcome.title.sample().map(str::to_owned),
            reason: printable(&outcome.cause().unwrap_or_default()).replace('\n', " "),
        });
    }
    list
}

/// `text` with another list. All else stays as it is, comments included.
pub fn rewrite(text: &str, list: &[KnownFailure]) -> Result<String, String> {
    let entry = |entry: &KnownFailure| {
        let mut value = json!({"scenarios": entry.scenarios, "reason": entry.reason});
        if let Some(sample) = &entry.sample {
            value["sample"] = sample.as_str().into();
        }
        value
    };
    let (_, mut wanted) = only_document(text)?;
    wanted[KEY] = list.iter().map(entry).collect();
    if serde_json::from_str::<Value>(text).is_ok() {
        return Ok(format!("{wanted:#}\n"));
    }
    let block = serde_yaml::to_string(&json!({KEY: wanted[KEY]})).map_err(|it| it.to_string())?;
    let lines: Vec<_> = text.lines().collect();
    let is_key = |line: &&str| line.trim_start_matches(['"', '\'']).starts_with(KEY);
    let is_blank = |line: &str| line.trim().is_empty() || line.trim_start().starts_with('#');
    let is_marker = |line: &str| line.starts_with("---") || line.starts_with("...");
    let last = lines
        .iter()
        .rposition(|line| !is_blank(line) && !is_marker(line));
    let (start, end) = match lines.iter().position(is_key) {
        Some(start) => {
            let below = lines[start + 1..].iter().enumerate();
            let items = below.filter(|(_, line)| !is_blank(line));
            let items =
                items.take_while(|(_, line)| line.starts_with([' ', '-']) && !is_marker(line));
            (
                start,
                start + 1 + items.last().map_or(0, |(index, _)| index + 1),
            )
        }
        None => last.map_or((0, 0), |last| (last + 1, last + 1)),
    };
    let new = [&lines[..start], &[block.trim_end()], &lines[end..]]
        .concat()
        .join("\n")
        + "\n";
    match only_document(&new) {
        Ok((_, found)) if found == wanted => Ok(new),
        _ => Err(format!(
            "its layout does not allow it. Add this yourself:\n{block}"
        )),
    }
}
