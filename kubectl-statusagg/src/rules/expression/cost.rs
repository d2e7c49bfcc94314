//! The bound on what one evaluation may cost. The `cel` crate has none of its own.
//!
//! The compiler passes each variable that is read, each range of a loop and each function's result
//! through [`charge`]. So neither a loop nor a growing value escapes the count, and the same
//! expression on the same object always has the same cost.

use std::cell::Cell;

use cel::{
    ExecutionError,
    common::{
        types::{CelBytes, CelList, CelMap, CelOptional, CelString},
        value::{CowVal, Val},
    },
};

/// A unit is one value, or eight bytes of text.
pub const LIMIT: usize = 1_000_000;

/// No expression can name these, since no name may hold an `@`.
pub const CHARGE: &str = "@charge";
pub const CHARGE_PATTERN: &str = "@chargePattern";

/// `matches` compiles its pattern on every call.
const PATTERN_COST: usize = 2_000;

thread_local! {
    /// The crate's functions are plain `fn`s, which can carry no state.
    static SPENT: Cell<usize> = const { Cell::new(0) };
}

/// The result of `evaluate`, unless it passed the limit. `||` and `exists` can hide an error.
pub fn bounded<T>(evaluate: impl FnOnce() -> T) -> Option<T> {
    SPENT.set(0);
    let result = evaluate();
    (SPENT.get() <= LIMIT).then_some(result)
}

/// Returns its one argument, at the cost of that value's size.
pub fn charge<'b, 'v>(mut values: Vec<CowVal<'b, 'v>>) -> Result<CowVal<'b, 'v>, ExecutionError> {
    let within_limit = |value: &CowVal<'b, 'v>| {
        SPENT.get() <= LIMIT && SPENT.replace(SPENT.get() + size(value.as_ref())) <= LIMIT
    };
    let value = values.pop().filter(within_limit);
    value.ok_or_else(|| ExecutionError::function_error(CHARGE, "the cost limit is passed"))
}

/// As [`charge`], for a regular expression.
pub fn charge_pattern<'b, 'v>(
    values: Vec<CowVal<'b, 'v>>,
) -> Result<CowVal<'b, 'v>, ExecutionError> {
    SPENT.set(SPENT.get() + PATTERN_COST);
    charge(values)
}

fn size<'v>(value: &(dyn Val + 'v)) -> usize {
    1 + if let Some(text) = value.downcast_ref::<CelString>() {
        text.inner().len() / 8
    } else if let Some(list) = value.downcast_ref::<CelList>() {
        list.inner().iter().map(|item| size(item.as_ref())).sum()
    } else if let Some(map) = value.downcast_ref::<CelMap>() {
        let fields = map.inner().iter();
        (fields.map(|(key, value)| size(key.inner()) + size(value.as_ref()))).sum()
    } else if let Some(optional) = value.downcast_ref::<CelOptional>() {
        optional.inner().map_or(0, size)
    } else {
        (value.downcast_ref::<CelBytes>()).map_or(0, |bytes| bytes.inner().len() / 8)
    }
}
