//! Outcomes as text, as the operator scorecard's JSON, and as JUnit.

pub mod junit;
pub mod scorecard;
pub mod text;
