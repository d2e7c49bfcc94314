//! The internals of `kubectl statusagg`.
