//! The internals of `kubectl statusagg`.

#[doc(hidden)]
pub mod input;
pub mod script;
