//! Lists match in any order: each expected item needs a found item of its own.

use serde_json::Value;

use super::result::{Context, MatchResult, NoMatch, brief, plain};
use super::{Mismatch, Pattern};

/// The fields that hold a reference to a parent.
pub const REFERENCES: [&str; 2] = ["parentRef", "ancestorRef"];

/// The fields that tell which item of a list is meant, the most telling first.
const KEYS: [&str; 6] = [
    "parentRef",
    "ancestorRef",
    "name",
    "clusterID",
    "value",
    "type",
];

pub fn judge_items(expected: &[Pattern], found: &[Value], context: Context) -> MatchResult {
    let judged: Vec<Vec<MatchResult>> = expected
        .iter()
        .map(|pattern| {
            found
                .iter()
                .map(|item| pattern.judge(Some(item), context))
                .collect()
        })
        .collect();
    let mut owners = pair_up(&judged);
    let mut mismatches = Vec::new();
    let mut seen = Vec::new();
    let mut lacks_an_item = false;
    for (index, pattern) in expected.iter().enumerate() {
        let path = format!(
            "[{}]",
            label(&context.place.mask(&pattern.source)).unwrap_or_else(|| index.to_string())
        );
        if pattern.forbids() {
            let intruder = found.iter().find(|item| pattern.describes(item, context));
            mismatches.extend(intruder.map(|_| Mismatch {
                path,
                problem: format!("expected nothing, found {}", context.show(intruder)),
            }));
            seen.push(intruder.unwrap_or(&pattern.source).clone());
        } else if owners.contains(&Some(index)) {
            seen.push(pattern.source.clone());
        } else if let Some((place, miss)) = nearest_miss(pattern, &judged[index], &owners) {
            owners[place] = Some(index);
            mismatches.extend(miss.below(&path));
            seen.extend(miss.seen.clone());
        } else {
            lacks_an_item = true;
            let labels: Vec<_> = found
                .iter()
                .map(|item| context.place.mask(item))
                .map(|item| label(&item).unwrap_or_else(|| brief(Some(&item))))
                .collect();
            mismatches.push(Mismatch {
                path,
                problem: format!("no such item in [{}]", labels.join(", ")),
            });
        }
    }
    if lacks_an_item {
        seen.extend(
            found
                .iter()
                .zip(&owners)
                .filter(|(_, owner)| owner.is_none())
                .map(|(item, _)| item.clone()),
        );
    }
    NoMatch::unless_empty(mismatches, seen.into())
}

pub fn judge_each(pattern: &Pattern, found: &[Value], context: Context) -> MatchResult {
    let mut mismatches = Vec::new();
    for (index, item) in found.iter().enumerate() {
        if let Err(miss) = pattern.judge(Some(item), context) {
            mismatches.extend(miss.below(&format!(
                "[{}]",
                label(&context.place.mask(item)).unwrap_or_else(|| index.to_string())
            )));
        }
    }
    NoMatch::unless_empty(mismatches, found.into())
}

/// For each found item, the expected item that gets it. Taking the first match would let a loose
/// pattern use up the only item that a strict one fits, so this is a maximum bipartite matching.
fn pair_up(judged: &[Vec<MatchResult>]) -> Vec<Option<usize>> {
    let places = judged.first().map_or(0, Vec::len);
    let mut owners = vec![None; places];
    for expected in 0..judged.len() {
        assign(expected, judged, &mut owners, &mut vec![false; places]);
    }
    owners
}

fn assign(
    expected: usize,
    judged: &[Vec<MatchResult>],
    owners: &mut [Option<usize>],
    tried: &mut [bool],
) -> bool {
    for (place, result) in judged[expected].iter().enumerate() {
        if result.is_ok()
            && !std::mem::replace(&mut tried[place], true)
            && owners[place].is_none_or(|owner| assign(owner, judged, owners, tried))
        {
            owners[place] = Some(expected);
            return true;
        }
    }
    false
}

/// The free item that the pattern must have meant: it has the pattern's key, and differs least.
fn nearest_miss<'a>(
    pattern: &Pattern,
    judged: &'a [MatchResult],
    owners: &[Option<usize>],
) -> Option<(usize, &'a NoMatch)> {
    let key = key(&pattern.source).map(|key| format!(".{key}"));
    let misses_key = |mismatch: &Mismatch| {
        key.as_ref()
            .is_some_and(|key| mismatch.path.starts_with(key))
    };
    judged
        .iter()
        .enumerate()
        .filter_map(|(place, result)| Some((place, result.as_ref().err()?)))
        .filter(|(place, miss)| owners[*place].is_none() && !miss.mismatches.iter().any(misses_key))
        .min_by_key(|(_, miss)| miss.mismatches.len())
}

fn key(item: &Value) -> Option<&'static str> {
    KEYS.into_iter().find(|key| item.get(key).is_some())
}

/// What a path calls an item: `Accepted`, or `public/https` for a reference to a section.
pub fn label(item: &Value) -> Option<String> {
    Some(match &item[key(item)?] {
        reference if reference["name"].is_string() => {
            let parts: Vec<_> = ["name", "sectionName"]
                .iter()
                .filter_map(|part| reference[part].as_str())
                .collect();
            parts.join("/")
        }
        value => plain(value),
    })
}
