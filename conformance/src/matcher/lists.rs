//! Lists match in any order: each expected item needs a found item of its own.

use serde_json::Value;

use super::judgement::{Context, Judgement, Miss, brief, plain};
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

pub fn judge_items(expected: &[Pattern], found: &[Value], context: Context) -> Judgement {
    let judged: Vec<Vec<Judgement>> = expected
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
            label(&pattern.source).unwrap_or_else(|| index.to_string())
        );
        if pattern.forbids() {
            let intruder = found.iter().find(|item| pattern.describes(item, context));
            mismatches.extend(intruder.map(|_| Mismatch {
                path,
                problem: format!("expected nothing, found {}", brief(intruder)),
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
                .map(|item| label(item).unwrap_or_else(|| brief(Some(item))))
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
    Miss::unless_empty(mismatches, seen.into())
}

pub fn judge_each(pattern: &Pattern, found: &[Value], context: Context) -> Judgement {
    let mut mismatches = Vec::new();
    for (index, item) in found.iter().enumerate() {
        if let Err(miss) = pattern.judge(Some(item), context) {
            mismatches.extend(miss.below(&format!(
                "[{}]",
                label(item).unwrap_or_else(|| index.to_string())
            )));
        }
    }
    Miss::unless_empty(mismatches, found.into())
}

/// For each found item, the expected item that gets it. Taking the first match would let a loose
/// pattern use up the only item that a strict one fits, so this is a maximum bipartite matching.
fn pair_up(judged: &[Vec<Judgement>]) -> Vec<Option<usize>> {
    let places = judged.first().map_or(0, Vec::len);
    let mut owners = vec![None; places];
    for expected in 0..judged.len() {
        seat(expected, judged, &mut owners, &mut vec![false; places]);
    }
    owners
}

fn seat(
    expected: usize,
    judged: &[Vec<Judgement>],
    owners: &mut [Option<usize>],
    tried: &mut [bool],
) -> bool {
    for (place, judgement) in judged[expected].iter().enumerate() {
        if judgement.is_ok()
            && !std::mem::replace(&mut tried[place], true)
            && owners[place].is_none_or(|owner| seat(owner, judged, owners, tried))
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
    judged: &'a [Judgement],
    owners: &[Option<usize>],
) -> Option<(usize, &'a Miss)> {
    let key = key(&pattern.source).map(|key| format!(".{key}"));
    let misses_key = |mismatch: &Mismatch| {
        key.as_ref()
            .is_some_and(|key| mismatch.path.starts_with(key))
    };
    judged
        .iter()
        .enumerate()
        .filter_map(|(place, judgement)| Some((place, judgement.as_ref().err()?)))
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
