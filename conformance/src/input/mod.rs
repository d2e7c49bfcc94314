//! The one reader of scenario, object and CRD files, as people have them.

mod builder;
mod files;
mod locate;
mod objects;
mod text;
mod yaml;

use std::path::{Path, PathBuf};

pub use files::{files_under, is_manifest, manifests_under, read, read_bytes};
pub use locate::{Segment, line_of};
pub use objects::{is_object, items, objects, open_list};
pub use text::decode;
pub use yaml::documents;

/// The largest file that is read, and the most text that a file's aliases may expand to.
pub const MAX_BYTES: usize = 16 << 20;
/// The deepest nesting of lists and maps.
pub const MAX_DEPTH: usize = 100;
/// The most values in one file, with its aliases expanded.
pub const MAX_VALUES: usize = 1_000_000;

/// What is wrong with the content of a file.
#[derive(Debug, thiserror::Error)]
pub enum ContentError {
    #[error("it is larger than {} MiB", MAX_BYTES >> 20)]
    TooLarge,
    #[error("it is neither UTF-8 nor UTF-16 with a byte order mark; save it as UTF-8")]
    NotText,
    #[error("{0}")]
    Syntax(String),
    #[error(
        "object {0} is not a map with apiVersion, kind and metadata.name; is this a table, or a file cut short?"
    )]
    NotAnObject(usize),
    #[error(transparent)]
    Unreadable(#[from] std::io::Error),
}

/// A file that cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{}: {fault}", path.display())]
pub struct Error {
    pub path: PathBuf,
    pub fault: ContentError,
}

impl Error {
    /// For `map_err`.
    pub fn at<F: Into<ContentError>>(path: &Path) -> impl FnOnce(F) -> Self {
        move |fault| Self {
            path: path.to_owned(),
            fault: fault.into(),
        }
    }
}
