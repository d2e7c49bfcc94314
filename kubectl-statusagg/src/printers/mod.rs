//! What `get` and `describe` show. Pure: items in, text out.
//!
//! An [`Item`] is the verdict on one object. Each format takes items one at a time and keeps only
//! what it will print, so a large fleet's items are never all in memory.

pub mod check;
mod controller_status;
mod document;
pub mod events;
mod images;
mod item;
mod matrix;
pub mod names;
pub mod overview;
mod page;
mod remedy;
mod table;
mod tree;

pub use crate::api::Paint;
pub use controller_status::{Claim, ControllerStatus};
pub use document::{JsonLines, JsonList, Names, YamlList};
pub use item::{Item, Mark, Member, MemberResult};
pub use matrix::Matrix;
pub use page::Page;
pub use table::{Layout, Table, plain_table};
pub use tree::Trees;

/// One output format, for a list of items.
pub trait View {
    /// Takes the next item, and returns what can be printed already.
    fn add(&mut self, item: &Item) -> anyhow::Result<String>;

    /// Returns what has been held back. A watch calls it after each batch of changes.
    fn flush(&mut self) -> anyhow::Result<String> {
        Ok(String::new())
    }
}
