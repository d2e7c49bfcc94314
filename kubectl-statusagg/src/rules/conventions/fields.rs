//! What a status's other fields mean: phases, flags, error texts and counters.

use serde_json::Value;

use super::{
    Meaning, VOCABULARY, conditions,
    words::{Class, Phrase},
};
use crate::{
    api::{Condition, FieldPath, Object, json, text},
    rules::Kind,
};

/// A sign is quoted in messages, and a field can be of any size.
const LONGEST_VALUE: usize = 200;

/// One field that says something of health.
#[derive(Debug, PartialEq)]
pub struct Sign {
    pub meaning: Meaning,
    /// As in a condition.
    pub reason: &'static str,
    /// Such as `status.phase is Failed`.
    pub quote: String,
}

/// The worst sign in a copy's fields, and among equals the first: a bare `phase` before the others.
pub fn worst_sign(kind: &Kind, copy: &Object) -> Option<Sign> {
    let mut signs = Vec::new();
    read_map(kind, "status", copy.status(), &mut signs);
    signs.extend(counters(kind, copy));
    signs.extend(unequal_pairs(copy));
    signs.into_iter().rev().max_by_key(|sign| sign.meaning)
}

/// What one field means by its name and value. `None` if it is not a field that tells of health.
pub fn meaning(kind: &Kind, name: &str, value: &Value) -> Option<Meaning> {
    let (names, name) = (&VOCABULARY.fields, Phrase::new(name));
    if name.starts_with_one_of(&names.ignored) {
        return None;
    }
    if name.says(Class::Failure) && name.ends_with_one_of(&names.error) && !value.is_number() {
        return Some(match name.words[0] == "last" {
            _ if json::is_zero(value) => Meaning::Neutral,
            true => Meaning::Doubt,
            false => Meaning::Failure,
        });
    }
    match value {
        Value::Bool(flag) => of_flag(&name, *flag),
        Value::String(text) => match text.to_ascii_lowercase().parse() {
            Ok(flag) => of_flag(&name, flag),
            Err(_) => of_ratio(&name, text).or_else(|| of_state(kind, &name, text)),
        },
        _ => None,
    }
}

fn read_map(kind: &Kind, path: &str, map: &Value, signs: &mut Vec<Sign>) {
    let names = &VOCABULARY.fields;
    let mut fields: Vec<_> = map.as_object().into_iter().flatten().collect();
    fields.sort_by_key(|(name, _)| !names.state.contains(name));
    for (name, value) in fields {
        let meaning = meaning(kind, name, value);
        if let Some(meaning) = meaning.filter(|meaning| *meaning > Meaning::Neutral) {
            let value = json::present(&value["message"]).unwrap_or(value);
            let quote = format!("{path}.{name} is {}", spelled(value));
            signs.push(Sign::new(meaning, quote));
        }
        if path == "status" && (value.is_object() || value.is_array()) && is_about_a_part(name) {
            read_part(kind, &format!("status.{name}"), value, signs);
        }
    }
}

/// `jobStatus`, `applicationState` or `shardStatuses`.
fn is_about_a_part(name: &str) -> bool {
    let (names, name) = (&VOCABULARY.fields, Phrase::new(name.trim_end_matches("es")));
    name.ends_with_one_of(&names.state) && !name.starts_with_one_of(&names.ignored)
}

/// One item of a list, or a condition of a part, is neither evidence nor a failure of the whole.
fn read_part(kind: &Kind, path: &str, part: &Value, signs: &mut Vec<Sign>) {
    read_map(kind, path, part, signs);
    let mut lesser = Vec::new();
    for (index, item) in json::items(part).iter().enumerate() {
        read_map(kind, &format!("{path}[{index}]"), item, &mut lesser);
    }
    let all = Condition::all_in(part);
    lesser.extend(all.iter().map(|c| {
        let quote = format!("{path} has {}={}", c.type_, c.status);
        Sign::new(conditions::meaning(c, &all), quote)
    }));
    let bad = lesser.into_iter().find(|it| it.meaning >= Meaning::Doubt);
    signs.extend(bad.map(|sign| Sign::new(Meaning::Doubt, sign.quote)));
}

fn of_flag(name: &Phrase, flag: bool) -> Option<Meaning> {
    let last = name.terms.last().filter(|term| !term.is_negated)?;
    let is_whole = name.words.len() == 1 || name.words[0] == "ready";
    Some(match (last.class, flag) {
        (Class::Good | Class::Goal, true) if is_whole => Meaning::Evidence,
        (Class::Good, false) if is_whole && name.ends_with_one_of(&VOCABULARY.fields.decisive) => {
            Meaning::Failure
        }
        (Class::Good | Class::Goal, false) | (Class::Progress | Class::Doubt, true) => {
            Meaning::Doubt
        }
        (Class::Failure, true) if is_whole => Meaning::Failure,
        (Class::Failure, true) => Meaning::Doubt,
        _ => Meaning::Neutral,
    })
}

/// `ready: 2/3`.
fn of_ratio(name: &Phrase, text: &str) -> Option<Meaning> {
    let (has, wants) = text.split_once('/')?;
    let (has, wants): (u64, u64) = (has.trim().parse().ok()?, wants.trim().parse().ok()?);
    name.says(Class::Good).then_some(match wants {
        0 => Meaning::Neutral,
        _ if has < wants => Meaning::Doubt,
        _ => Meaning::Evidence,
    })
}

fn of_state(kind: &Kind, name: &Phrase, text: &str) -> Option<Meaning> {
    if !name.ends_with_one_of(&VOCABULARY.fields.state) {
        return None;
    }
    // `phase` is about the object, and `tlsStatus` may be about a feature that is not in use.
    let (is_whole, state) = (name.words.len() == 1, Phrase::new(text));
    let is_negative = |word: &String| word.starts_with("un") || word.starts_with("non");
    let is_activity = |word: &String| word.ends_with("ing") && Phrase::new(word).terms.is_empty();
    let mut finite = VOCABULARY.finite_kinds.iter();
    let is_finite = finite.any(|ending| kind.resource.kind.kind.ends_with(ending));

    Some(
        if state.says(Class::Failure)
            || (state.denies(&[Class::Good]) && state.words.iter().any(is_negative))
        {
            Meaning::Failure
        } else if state.says(Class::Progress)
            || state.says(Class::Doubt)
            || state.denies(&[Class::Good, Class::Goal, Class::Step, Class::Running])
            || (is_whole && (state.says(Class::Unused) || state.words.iter().any(is_activity)))
            || (is_whole && state.words.iter().any(|word| word == "warning"))
            || (is_finite && state.says(Class::Running))
        {
            Meaning::Doubt
        } else if [Class::Good, Class::Goal, Class::Running]
            .into_iter()
            .any(|class| state.says(class))
        {
            Meaning::Evidence
        } else {
            Meaning::Neutral
        },
    )
}

fn counters(kind: &Kind, copy: &Object) -> Vec<Sign> {
    let (names, status) = (&VOCABULARY.fields, copy.status());
    let mut signs = Vec::new();
    let wanted = (names.wanted.iter()).find_map(|path| value_at(copy, path)?.as_i64());
    let running = status["replicas"].as_i64();
    let mut compare = |name: &str, has: i64, wanted: i64, when_met: Meaning| {
        let meaning = if has < wanted {
            Meaning::Doubt
        } else {
            when_met
        };
        signs.push(Sign::new(
            meaning,
            format!("status.{name} is {has} of {wanted}"),
        ));
    };

    if let Some(wanted) = wanted {
        // With nothing wanted, the counters of a new object would pass for those of a finished one.
        let when_met = match wanted > 0 || copy.spec()["replicas"] == 0 {
            true => Meaning::Evidence,
            false => Meaning::Neutral,
        };
        let ready = (names.ready.iter()).filter_map(|name| Some((name, status[name].as_i64()?)));
        let ready: Vec<(&String, i64)> = ready.collect();
        for (name, has) in &ready {
            compare(name, *has, wanted, when_met);
        }
        // Go leaves out a counter that is zero, so only the schema tells that there is one.
        let declared = &kind.status_schema().properties;
        if let Some(name) = names.ready.iter().find(|name| declared.contains_key(*name))
            && ready.is_empty()
            && running.is_some()
        {
            compare(name, 0, wanted, when_met);
        }
        for name in &names.updated {
            if let Some(has) = status[name].as_i64() {
                compare(
                    name,
                    has,
                    wanted.max(running.unwrap_or(0)),
                    Meaning::Neutral,
                );
            }
        }
    }
    for name in (names.outstanding.iter()).filter(|name| status[name].as_i64() > Some(0)) {
        let quote = format!("status.{name} is {}", status[name]);
        signs.push(Sign::new(Meaning::Doubt, quote));
    }
    signs.retain(|sign| sign.meaning > Meaning::Neutral);
    signs
}

fn unequal_pairs(copy: &Object) -> impl Iterator<Item = Sign> {
    (VOCABULARY.fields.pairs.iter()).filter_map(|[has, wants]| {
        let spelled_at = |path| {
            value_at(copy, path)
                .filter(|it| !json::is_zero(it))
                .map(spelled)
        };
        (spelled_at(has)? != spelled_at(wants)?)
            .then(|| Sign::new(Meaning::Doubt, format!("{has} is not yet {wants}")))
    })
}

fn value_at<'a>(copy: &'a Object, path: &FieldPath) -> Option<&'a Value> {
    copy.values_at(path).first().copied()
}

fn spelled(value: &Value) -> String {
    let text = (value.as_str()).map_or_else(|| value.to_string(), str::to_owned);
    text::shorten(&text, LONGEST_VALUE).into_owned()
}

impl Sign {
    fn new(meaning: Meaning, quote: String) -> Self {
        let reason = match meaning {
            Meaning::Failure => "Unhealthy",
            _ => "NotReady",
        };
        Self {
            meaning,
            reason,
            quote,
        }
    }
}
