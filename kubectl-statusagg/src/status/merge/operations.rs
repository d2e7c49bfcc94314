//! The operations that a rule can name for a field, on the values of the Current members.

use itertools::Itertools;
use serde_json::Value;

use crate::{api::json, rules::Operation};

/// The merged value, or `None` to leave the field out. `values` come least healthy first, with `None`
/// where a member omits the field. `incomplete` says that an expected member is not among them.
pub fn apply(operation: &Operation, values: &[Option<&Value>], incomplete: bool) -> Option<Value> {
    let present = || values.iter().flatten().copied();
    let is_true = |value: &Option<&Value>| value.is_some_and(|value| *value == true);
    match operation {
        Operation::Sum => sum(&present().collect::<Vec<_>>()),
        Operation::Min => with_zeros(values).into_iter().min_by(json::order),
        Operation::Max => with_zeros(values).into_iter().max_by(json::order),
        Operation::All => Some((!incomplete && values.iter().all(is_true)).into()),
        Operation::Any => Some(values.iter().any(is_true).into()),
        Operation::Union => Some(sorted(present().flat_map(json::items)).into()),
        Operation::Intersection => {
            let mut common = Vec::from_iter(json::items(present().next()?));
            for list in values {
                common.retain(|item| list.is_some_and(|list| json::items(list).contains(item)));
            }
            Some(sorted(common.into_iter()).into())
        }
        Operation::Worst(ranked) => {
            let rank = |value: &Value| ranked.iter().position(|known| known == value);
            let worse =
                |a: &&Value, b: &&Value| rank(a).cmp(&rank(b)).then_with(|| json::order(a, b));
            present().min_by(worse).cloned()
        }
        Operation::Agree => agreed(values),
        Operation::LeastHealthy => values.first().filter(|_| !incomplete)?.cloned(),
        // These need more than the Current members' values, and `fields` has seen to them.
        Operation::Addresses
        | Operation::Desired
        | Operation::Drop
        | Operation::Keep
        | Operation::Replicas
        | Operation::Summary
        | Operation::KeyedBy(_) => None,
    }
}

/// The value that every member has.
pub fn agreed(values: &[Option<&Value>]) -> Option<Value> {
    let first = values.iter().flatten().next()?;
    let agrees = |value: &Option<&Value>| match value {
        Some(value) => json::same(value, first, false),
        None => first.is_number() && json::is_zero(first),
    };
    values.iter().all(agrees).then(|| (*first).clone())
}

/// Each distinct item once, in order.
pub fn sorted<'a>(items: impl Iterator<Item = &'a Value>) -> Vec<Value> {
    let items = items.sorted_by(|a, b| json::order(a, b));
    items.dedup().cloned().collect()
}

fn sum(values: &[&Value]) -> Option<Value> {
    let whole: Option<Vec<i64>> = values.iter().map(|value| value.as_i64()).collect();
    if let Some(whole) = whole {
        return Some(whole.into_iter().fold(0, i64::saturating_add).into());
    }
    let sum: Option<f64> = values.iter().map(|value| value.as_f64()).sum();
    sum.map(Value::from)
}

/// An omitted counter is zero; an omitted time is nothing.
fn with_zeros(values: &[Option<&Value>]) -> Vec<Value> {
    let are_counters = values.iter().flatten().all(|value| value.is_number());
    let zero = are_counters.then(|| Value::from(0));
    let filled = values.iter().filter_map(|value| value.or(zero.as_ref()));
    filled.cloned().collect()
}
