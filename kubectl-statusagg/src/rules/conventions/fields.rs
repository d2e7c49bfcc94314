//! What a status's other fields mean: phases, flags, error texts and counters.

use serde_json::Value;

use super::{
    Meaning, VOCABULARY, conditions,
    words::{Class, Phrase},
};
use crate::{
    api::{Condition, FieldPath, Object, Schema, json, text},
    rules::Kind,
};

/// A sign is quoted in messages, and a field can be of any size.
const LONGEST_VALUE: usize = 200;

/// One field that says something of health.
#[derive(Debug, PartialEq)]
pub struct Sign {
    pub meaning: Meaning,
    /// Such as `status.phase is Failed`.
    pub quote: String,
}

/// The worst sign in a copy's fields, and among equals the first: a bare `phase` before the others.
pub fn worst_sign(kind: &Kind, copy: &Object) -> Option<Sign> {
    let mut signs = read_map(kind, "status", copy.status());
    signs.extend(parts(kind, copy));
    signs.extend(counters(kind, copy));
    signs.extend(unequal_pairs(copy));
    if kind.status_is_optional() || says_nothing(kind.status_schema()) {
        let quote = "the kind reports no health, so it only has to be there and in sync";
        signs.push(Sign::new(Meaning::Evidence, quote.to_owned()));
    }
    worst(signs)
}

fn worst(signs: Vec<Sign>) -> Option<Sign> {
    let signs = signs.into_iter().filter(|it| it.meaning > Meaning::Neutral);
    signs.rev().max_by_key(|sign| sign.meaning)
}

/// Whether a status has room only for a generation, and for texts whose names say nothing of health.
pub fn says_nothing(schema: &Schema) -> bool {
    let is_plain = |name: &str, field: &Schema| {
        let (names, name) = (&VOCABULARY.fields, Phrase::new(name));
        name.words.last().is_some_and(|word| word == "generation")
            || (name.terms.iter().all(|term| term.class == Class::Step)
                && !name.ends_with_one_of(&names.state)
                && !name.ends_with_one_of(&names.error)
                && says_nothing(field))
    };
    let mut fields = schema.properties.iter();
    match schema.type_.as_deref() {
        Some("string") => schema.allowed.is_empty(),
        Some("array") => says_nothing(schema.item()),
        Some("object") => {
            schema.field("").is_none()
                && fields.all(|(name, field)| name != "conditions" && is_plain(name, field))
        }
        _ => false,
    }
}

/// What one field means by its name and value. `None` if it is not a field that tells of health.
pub fn meaning(kind: &Kind, name: &str, value: &Value) -> Option<Meaning> {
    let (names, name) = (&VOCABULARY.fields, Phrase::new(name));
    if name.starts_with_one_of(&names.ignored) {
        return None;
    }
    if name.says(Class::Failure) && name.ends_with_one_of(&names.error) && !value.is_number() {
        return Some(match name.words[0] == "last" {
            _ if json::is_zero(value) || is_none(json::text(value)) => Meaning::Neutral,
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

/// `none`, `<nil>` or `no errors`.
fn is_none(error: &str) -> bool {
    let words = Phrase::new(error).words.join(" ");
    VOCABULARY.fields.no_error.contains(&words)
}

fn read_map(kind: &Kind, path: &str, map: &Value) -> Vec<Sign> {
    let mut fields: Vec<_> = json::fields(map).collect();
    fields.sort_by_key(|(name, _)| !VOCABULARY.fields.state.contains(name));
    let signs = fields.into_iter().filter_map(|(name, value)| {
        let meaning = meaning(kind, name, value)?;
        let value = spelled(json::present(&value["message"]).unwrap_or(value));
        Some(Sign::new(meaning, format!("{path}.{name} is {value}")))
    });
    signs.collect()
}

/// The signs in the maps and lists one level below `status`. Such a part speaks for the whole only
/// where the status has no conditions or state of its own. Otherwise it can only raise a doubt.
fn parts(kind: &Kind, copy: &Object) -> Vec<Sign> {
    let names = &VOCABULARY.fields;
    let fields = || json::fields(copy.status());
    let mut own = (fields().map(|(name, _)| name)).chain(kind.status_schema().properties.keys());
    let has_own = own.any(|name| name == "conditions" || names.state.contains(name));
    let mut signs = Vec::new();
    for (name, part) in fields().filter(|(_, part)| part.is_object() || part.is_array()) {
        let (path, words) = (format!("status.{name}"), Phrase::new(name));
        if words.starts_with_one_of(&names.ignored) || words.ends_with_one_of(&names.records) {
            continue;
        }
        // `jobStatus`, `applicationState` or `shardStatuses`.
        let is_state = Phrase::new(name.trim_end_matches("es")).ends_with_one_of(&names.state);
        let of_item = |(index, item): (usize, &Value)| {
            let path = format!("{path}[{index}]");
            let mut signs = nested_conditions(copy, &path, item);
            if is_state {
                signs.extend(read_map(kind, &path, item));
            }
            worst(signs)
        };
        let items = Vec::from_iter(json::items(part).iter().enumerate().map(of_item));
        let has_silent_item = items.contains(&None);
        let mut found = nested_conditions(copy, &path, part);
        found.extend(items.into_iter().flatten());
        if is_state {
            signs.extend(read_map(kind, &path, part));
        } else {
            found.extend(names.state.iter().filter_map(|field| {
                let meaning = meaning(kind, &format!("part {field}"), &part[field])?;
                let quote = format!("{path}.{field} is {}", spelled(&part[field]));
                Some(Sign::new(meaning, quote))
            }));
        }
        signs.extend(worst(found).and_then(|sign| match sign.meaning {
            Meaning::Evidence if has_own || has_silent_item => None,
            Meaning::Failure if has_own => Some(Sign::new(Meaning::Doubt, sign.quote)),
            _ => Some(sign),
        }));
    }
    signs
}

fn nested_conditions(copy: &Object, path: &str, holder: &Value) -> Vec<Sign> {
    let all = Condition::all_in(holder);
    let signs = all.iter().map(|c| {
        // Another generation may be an old one of this object, or the present one of a child.
        let meaning = match conditions::meaning(c, &all) {
            Meaning::Evidence if c.is_stale(copy.generation()) => Meaning::Neutral,
            Meaning::Failure if c.is_stale(copy.generation()) => Meaning::Doubt,
            meaning => meaning,
        };
        let words = text::shorten(c.words(), LONGEST_VALUE);
        let quote = format!("{path} has {}={}: {words}", c.type_, c.status);
        Sign::new(meaning, quote.trim_end_matches([':', ' ']).to_owned())
    });
    signs.collect()
}

fn of_flag(name: &Phrase, flag: bool) -> Option<Meaning> {
    let last = name.terms.last().filter(|term| !term.is_negated)?;
    let is_whole = match &name.words[..] {
        [first, _] if first == "is" || first == "all" => true,
        words => words.len() == 1 || words[0] == "ready",
    };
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

    if state.says(Class::Failure)
        || (state.denies(&[Class::Good]) && state.words.iter().any(is_negative))
    {
        return Some(Meaning::Failure);
    }
    if state.says(Class::Progress)
        || state.says(Class::Doubt)
        || state.denies(&[Class::Good, Class::Goal, Class::Step, Class::Running])
        || (is_whole && (state.says(Class::Unused) || state.words.iter().any(is_activity)))
        || (is_whole && state.words.iter().any(|word| word == "warning"))
        || (is_finite && state.says(Class::Running))
    {
        return Some(Meaning::Doubt);
    }
    let is_good = state.says(Class::Good) || state.says(Class::Goal) || state.says(Class::Running);
    match is_good || (is_whole && VOCABULARY.fields.settled.contains(&state.words.join(" "))) {
        true => Some(Meaning::Evidence),
        false => Some(Meaning::Neutral),
    }
}

fn counters(kind: &Kind, copy: &Object) -> Vec<Sign> {
    let (names, status) = (&VOCABULARY.fields, copy.status());
    let mut signs = Vec::new();
    let wanted = (names.wanted.iter()).find_map(|path| value_at(copy, path)?.as_i64());
    let running = status["replicas"].as_i64();
    let mut compare = |name: &str, has: i64, wanted: i64, when_met: Meaning| {
        let is_met = has >= wanted;
        let meaning = if is_met { when_met } else { Meaning::Doubt };
        let quote = format!("status.{name} is {has} of {wanted}");
        signs.push(Sign::new(meaning, quote));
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
        let all = wanted.max(running.unwrap_or(0));
        for name in &names.updated {
            if let Some(has) = status[name].as_i64() {
                compare(name, has, all, Meaning::Neutral);
            }
        }
    }
    for name in (names.outstanding.iter()).filter(|name| status[name].as_i64() > Some(0)) {
        let quote = format!("status.{name} is {}", status[name]);
        signs.push(Sign::new(Meaning::Doubt, quote));
    }
    signs
}

fn unequal_pairs(copy: &Object) -> impl Iterator<Item = Sign> {
    (VOCABULARY.fields.pairs.iter()).filter_map(|[has, wants]| {
        let given = |path| value_at(copy, path).filter(|it| !json::is_zero(it));
        (spelled(given(has)?) != spelled(given(wants)?))
            .then(|| Sign::new(Meaning::Doubt, format!("{has} is not yet {wants}")))
    })
}

fn value_at<'a>(copy: &'a Object, path: &FieldPath) -> Option<&'a Value> {
    copy.values_at(path).first().copied()
}

fn spelled(value: &Value) -> String {
    text::shorten(&json::spelled(value), LONGEST_VALUE).into_owned()
}

impl Sign {
    fn new(meaning: Meaning, quote: String) -> Self {
        Self { meaning, quote }
    }
}
