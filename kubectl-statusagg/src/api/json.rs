//! Reading and comparing JSON the way an API server does.

use std::cmp::Ordering;

use serde_json::Value;

use super::Timestamp;

/// The items of a list; none for anything else.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The text of a string; empty for anything else.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The text of a string that is not empty.
pub fn given(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.is_empty())
}

/// A string as it is, and anything else as JSON.
pub fn spelled(value: &Value) -> String {
    (value.as_str()).map_or_else(|| value.to_string(), str::to_owned)
}

/// The fields of a map; none for anything else.
pub fn fields(value: &Value) -> impl Iterator<Item = (&String, &Value)> + Clone {
    value.as_object().into_iter().flatten()
}

/// The first item of a list that has this value in a field.
pub fn find<'a>(list: &'a Value, field: &str, wanted: &str) -> Option<&'a Value> {
    items(list).iter().find(|item| item[field] == wanted)
}

/// The time in a string. A CRD's default condition is dated 1970, which is none.
pub fn time(value: &Value) -> Option<Timestamp> {
    (value.as_str()?.parse().ok()).filter(|time| *time > Timestamp::UNIX_EPOCH)
}

/// The value, unless it is null. Kubernetes does not tell null from absent.
pub fn present(value: &Value) -> Option<&Value> {
    (!value.is_null()).then_some(value)
}

/// Whether a value is absent or `{}`.
pub fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Object(fields) => fields.values().all(Value::is_null),
        _ => false,
    }
}

/// Whether a value is Go's zero value, which built-in kinds leave out when they store it.
pub fn is_zero(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Bool(flag) => !flag,
        Value::Number(number) => number.as_f64() == Some(0.0),
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.values().all(is_zero),
    }
}

/// Whether a server would store the two values alike.
pub fn same(left: &Value, right: &Value, omits_zeros: bool) -> bool {
    match (left, right) {
        (Value::Object(a), Value::Object(b)) => {
            let only_right = b.keys().filter(|name| !a.contains_key(*name));
            let mut names = a.keys().chain(only_right);
            names.all(|name| same(&left[name], &right[name], omits_zeros))
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b, omits_zeros))
        }
        _ => order(left, right).is_eq() || (omits_zeros && is_zero(left) && is_zero(right)),
    }
}

/// A total order, so that whatever is sorted comes out the same on every run.
pub fn order(left: &Value, right: &Value) -> Ordering {
    match (left, right) {
        (Value::Bool(a), Value::Bool(b)) => a.cmp(b),
        (Value::Number(a), Value::Number(b)) => match (a.as_i128(), b.as_i128()) {
            (Some(a), Some(b)) => a.cmp(&b),
            _ => PartialOrd::partial_cmp(&a.as_f64(), &b.as_f64()).unwrap_or(Ordering::Equal),
        },
        (Value::String(a), Value::String(b)) => a.cmp(b),
        (Value::Array(a), Value::Array(b)) => {
            first_unequal(a.iter().zip(b).map(|(a, b)| order(a, b))).then(a.len().cmp(&b.len()))
        }
        (Value::Object(a), Value::Object(b)) => {
            let pairs = a.iter().zip(b);
            first_unequal(pairs.map(|(a, b)| a.0.cmp(b.0).then_with(|| order(a.1, b.1))))
                .then(a.len().cmp(&b.len()))
        }
        _ => type_rank(left).cmp(&type_rank(right)),
    }
}

fn first_unequal(mut orderings: impl Iterator<Item = Ordering>) -> Ordering {
    orderings.find(|it| it.is_ne()).unwrap_or(Ordering::Equal)
}

fn type_rank(value: &Value) -> u8 {
    match value {
        Value::Null => 0,
        Value::Bool(_) => 1,
        Value::Number(_) => 2,
        Value::String(_) => 3,
        Value::Array(_) => 4,
        Value::Object(_) => 5,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn null_is_absent_and_zero_is_absent_only_where_the_server_omits_it() {
        assert!(same(
            &json!({"a": 1, "lastUpdateTime": null}),
            &json!({"a": 1.0}),
            false
        ));
        assert!(!same(&json!({"replicas": 0}), &json!({}), false));
        assert!(same(
            &json!({"replicas": 0, "loadBalancer": {}}),
            &json!({}),
            true
        ));
        assert!(!same(&json!({}), &json!({"replicas": 1}), true));
    }

    #[test]
    fn numbers_sort_by_value() {
        let mut values = vec![json!(10), json!("a"), json!(9.5), json!(2)];
        values.sort_by(order);
        assert_eq!(values, [json!(2), json!(9.5), json!(10), json!("a")]);
    }
}
