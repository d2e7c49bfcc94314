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
use regex::RegexBuilder;

/// A unit is one value, or eight bytes of text.
pub const LIMIT: usize = 1_000_000;

/// No expression can name this, since no name may hold an `@`.
pub const CHARGE: &str = "@charge";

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

/// Adds to the cost, before the work is done.
pub fn spend(units: usize) -> Result<(), ExecutionError> {
    SPENT.set(SPENT.get().saturating_add(units));
    let within_limit = (SPENT.get() <= LIMIT).then_some(());
    within_limit.ok_or_else(|| ExecutionError::function_error(CHARGE, "the cost limit is passed"))
}

/// Returns its one argument, at the cost of that value's size.
pub fn charge<'b, 'v>(mut values: Vec<CowVal<'b, 'v>>) -> Result<CowVal<'b, 'v>, ExecutionError> {
    spend(0)?;
    let value = values.swap_remove(0);
    spend(size(value.as_ref())).map(|()| value)
}

/// A search takes time in proportion to the compiled pattern's size times the text's length.
/// The crate does not tell that size, so the pattern is given more and more room until it fits.
pub fn matches(text: &str, pattern: &str) -> Result<bool, ExecutionError> {
    spend(PATTERN_COST)?;
    let mut pages = 1;
    loop {
        spend(pages * (64 + pattern.len()))?;
        match RegexBuilder::new(pattern).size_limit(pages << 12).build() {
            Ok(regex) => return spend(pages * text.len()).map(|()| regex.is_match(text)),
            Err(regex::Error::CompiledTooBig(_)) => pages *= 2,
            Err(error) => return Err(ExecutionError::function_error("matches", error)),
        }
    }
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
