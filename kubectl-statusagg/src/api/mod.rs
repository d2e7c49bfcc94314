//! Kubernetes objects and their parts, as plain data. Nothing here knows of clusters or rules.

pub mod condition;
pub mod identity;
mod interner;
pub mod json;
pub mod jsonpath;
mod lazy;
pub mod object;
mod paint;
pub mod path;
pub mod pattern;
pub mod quantity;
pub mod record;
pub mod reference;
pub mod resource;
pub mod schema;
mod secret;
pub mod selector;
#[cfg(test)]
pub mod tests;
pub mod text;
pub mod yaml;

pub use condition::{Condition, Truth};
pub use identity::{GroupKind, Key, ObjectId};
pub use jsonpath::JsonPath;
pub use k8s_openapi::jiff::Timestamp;
pub use object::{Object, Packed};
pub use paint::Paint;
pub use path::FieldPath;
pub use quantity::Quantity;
pub use reference::Reference;
pub use resource::Resource;
pub use schema::{KindSchema, Schema};
pub use selector::Selector;

/// The API group of routes, Gateways and their classes.
pub const GATEWAY_API: &str = "gateway.networking.k8s.io";
