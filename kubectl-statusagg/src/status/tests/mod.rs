//! The engine's rules, a file for each part of it, and the builder that they share.

mod causes;
mod conditions;
mod conventions;
mod entries;
mod fields;
mod fit;
mod fleet;
mod gateways;
mod init;
mod library;
mod lost_members;
mod malformed;
mod matching;
mod observe;
mod ownership;
mod properties;
mod reset;
mod schema_check;
mod verdict;
