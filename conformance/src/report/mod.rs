//! Outcomes as text, as the operator scorecard's JSON, as JUnit and as Markdown.

mod features;
mod findings;
pub mod junit;
pub mod markdown;
pub mod scorecard;
pub mod text;
