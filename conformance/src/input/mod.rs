//! The one reader of scenario, object and CRD files, as people have them.

mod locate;
mod text;
mod yaml;

use std::io::Read;
use std::path::{Path, PathBuf};

use serde_json::Value;

pub use locate::{Segment, line_of};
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
pub enum Fault {
    #[error("it is larger than {} MiB", MAX_BYTES >> 20)]
    TooLarge,
    #[error("it is neither UTF-8 nor UTF-16 text; save it as UTF-8")]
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
    pub fault: Fault,
}

impl Error {
    /// For `map_err`.
    pub fn at<F: Into<Fault>>(path: &Path) -> impl FnOnce(F) -> Self {
        move |fault| Self {
            path: path.to_owned(),
            fault: fault.into(),
        }
    }
}

/// Reads a file's text.
pub fn read(path: &Path) -> Result<String, Error> {
    decode(&read_bytes(path)?).map_err(Error::at(path))
}

/// Reads a file as it is.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(Error::at(path))?;
    if bytes.len() > MAX_BYTES {
        return Err(Error::at(path)(Fault::TooLarge));
    }
    Ok(bytes)
}

/// Whether a folder's file is worth reading, by its name.
pub fn is_manifest(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["yaml", "yml", "json"]
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
}

/// `path` itself if it is a file, else the YAML and JSON files below it, sorted.
pub fn manifests_under(path: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut files = files_under(path)?;
    files.retain(|file| file == path || is_manifest(file));
    Ok(files)
}

/// `path` itself if it is a file, else the files below it that are not hidden, sorted.
pub fn files_under(path: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut files = Vec::new();
    let walk = walkdir::WalkDir::new(path)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter();
    let hidden = |entry: &walkdir::DirEntry| entry.file_name().as_encoded_bytes().starts_with(b".");
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || !hidden(entry)) {
        let entry = entry.map_err(|error| Error {
            path: error.path().unwrap_or(path).to_owned(),
            fault: error
                .into_io_error()
                .unwrap_or_else(|| std::io::Error::other("it links to itself"))
                .into(),
        })?;
        if !entry.file_type().is_dir() {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

/// The items of a text: its documents, less the empty ones, with lists opened.
pub fn items(text: &str) -> Result<Vec<Value>, Fault> {
    Ok(documents(text)?.into_iter().flat_map(open_list).collect())
}

/// The Kubernetes objects in a text.
pub fn objects(text: &str) -> Result<Vec<Value>, Fault> {
    let items = items(text)?;
    match items.iter().position(|item| !is_object(item)) {
        Some(index) => Err(Fault::NotAnObject(index + 1)),
        None => Ok(items),
    }
}

/// Whether a value has all that it takes to address it on a cluster.
pub fn is_object(value: &Value) -> bool {
    [
        &value["apiVersion"],
        &value["kind"],
        &value["metadata"]["name"],
    ]
    .iter()
    .all(|field| field.is_string())
}

/// The items of a list, or the document itself.
pub fn open_list(mut document: Value) -> Vec<Value> {
    let item_kind = document["kind"]
        .as_str()
        .and_then(|kind| kind.strip_suffix("List"))
        .map(str::to_owned);
    match (item_kind, document.get_mut("items")) {
        (Some(kind), Some(Value::Array(items))) => {
            let mut items = std::mem::take(items);
            // The API leaves kind and apiVersion out of the items of a typed list.
            for item in items
                .iter_mut()
                .filter_map(Value::as_object_mut)
                .filter(|_| !kind.is_empty())
            {
                item.entry("kind").or_insert_with(|| kind.clone().into());
                item.entry("apiVersion")
                    .or_insert_with(|| document["apiVersion"].clone());
            }
            items
        }
        _ => match document {
            Value::Null => Vec::new(),
            Value::Array(items) => items,
            single => vec![single],
        },
    }
}
