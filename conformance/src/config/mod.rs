//! `statusagg-conformance.yaml`, in which a project keeps what flags would otherwise say.

mod format;
pub mod known_failures;
pub mod sample;

use std::fmt::Display;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use schemars::generate::SchemaSettings;
use serde_json::Value;

pub use format::{Document, KnownFailure, Sample};

use crate::input::{self, Segment};
use crate::scenario::{Error, FieldError, Origin, Selector, Source, is_dns_label, variables};

pub const FILE_NAME: &str = "statusagg-conformance.yaml";
pub const HEADER: &str = "apiVersion: statusagg.io/v1alpha1\nkind: ConformanceConfig\n";

/// A file that has been checked, with paths that work from the working folder. The default is no file.
#[derive(Debug, Default)]
pub struct Config {
    document: Document,
    place: Option<(PathBuf, Origin)>,
}

impl Deref for Config {
    type Target = Document;

    fn deref(&self) -> &Document {
        &self.document
    }
}

/// In draft 7, which every YAML editor reads.
pub fn json_schema() -> Value {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let schema = settings.into_generator().into_root_schema_for::<Document>();
    schema.to_value()
}

/// The one document of a text, and how many empty ones come before it.
fn only_document(text: &str) -> Result<(usize, Value), String> {
    let documents = input::documents(text).map_err(|fault| fault.to_string())?;
    let mut documents = documents
        .into_iter()
        .enumerate()
        .filter(|(_, it)| !it.is_null());
    match (documents.next(), documents.next()) {
        (Some((index, mut value @ Value::Object(_))), None) => {
            drop_empty_keys(&mut value);
            let samples = value.get_mut("samples").and_then(Value::as_array_mut);
            samples.into_iter().flatten().for_each(drop_empty_keys);
            Ok((index, value))
        }
        _ => {
            Err("it must hold one map, of the kind ConformanceConfig; `init` writes one".to_owned())
        }
    }
}

/// A key with nothing after it is one that was left out.
fn drop_empty_keys(value: &mut Value) {
    if let Value::Object(fields) = value {
        fields.retain(|_, field| !field.is_null());
    }
}

impl Config {
    pub fn load(file: &Path) -> Result<Self, Error> {
        let text = input::read(file)?;
        let source = Source::Disk(file.to_owned());
        let (index, value) =
            only_document(&text).map_err(|fault| Error::in_file(&source, fault))?;
        let mut config = Self {
            document: Document::default(),
            place: Some((file.to_owned(), Origin::new(&text, index))),
        };
        // Another kind of file would otherwise be refused for the first of its fields.
        if value["kind"] != "ConformanceConfig" || value["apiVersion"].is_null() {
            let header = HEADER.trim_end().replace('\n', "` and `");
            return Err(config.error("", format!("it must start with `{header}`")));
        }
        let parsed = serde_path_to_error::deserialize(value);
        config.document = parsed.map_err(|error| config.locate(error.into()))?;
        config.resolve_paths()?;
        config.check_values()?;
        Ok(config)
    }

    pub fn file(&self) -> Option<&Path> {
        self.place.as_ref().map(|(file, _)| file.as_path())
    }

    /// Empty for the working folder.
    pub fn folder(&self) -> PathBuf {
        let file = self.file();
        file.map(|file| file.with_file_name("")).unwrap_or_default()
    }

    /// An error with the line of a field, which is given as `samples/0/edit`.
    pub fn error(&self, field: &str, message: impl Display) -> Error {
        let keys = field.split('/').filter(|key| !key.is_empty());
        let path = keys.map(|key| {
            key.parse()
                .map_or_else(|_| Segment::key(key), Segment::Index)
        });
        self.locate(FieldError::at_path(path.collect(), message))
    }

    fn locate(&self, error: FieldError) -> Error {
        let none = (FILE_NAME.into(), Origin::new("", 0));
        let (file, origin) = self.place.as_ref().unwrap_or(&none);
        error.locate(&Source::Disk(file.clone()), origin)
    }

    fn resolve_paths(&mut self) -> Result<(), Error> {
        fn each(
            field: String,
            paths: &mut [PathBuf],
        ) -> impl Iterator<Item = (String, &mut PathBuf)> {
            let paths = paths.iter_mut().enumerate();
            paths.map(move |(index, path)| (format!("{field}/{index}"), path))
        }
        let folder = self.folder();
        let document = &mut self.document;
        let mut paths = Vec::from_iter(document.setup.as_mut().map(|it| ("setup".to_owned(), it)));
        paths.extend(each("scenarios".to_owned(), &mut document.scenarios));
        paths.extend(each("crds".to_owned(), &mut document.crds));
        paths.extend(each("webhooks".to_owned(), &mut document.webhooks));
        for (index, sample) in document.samples.iter_mut().enumerate() {
            paths.push((format!("samples/{index}/file"), &mut sample.file));
            paths.extend(each(format!("samples/{index}/with"), &mut sample.with));
        }
        let missing = paths.into_iter().find_map(|(field, path)| {
            *path = folder.join(&*path);
            let problem = || format!("there is no file or folder {}", path.display());
            (!path.exists()).then(|| (field, problem()))
        });
        missing.map_or(Ok(()), |(field, problem)| Err(self.error(&field, problem)))
    }

    fn check_values(&self) -> Result<(), Error> {
        if let Some(Err(problem)) = self.selector.as_deref().map(str::parse::<Selector>) {
            return Err(self.error("selector", problem));
        }
        let mut sets = vec![("set".to_owned(), &self.set)];
        for (index, sample) in self.samples.iter().enumerate() {
            let is_taken = self.samples[..index]
                .iter()
                .any(|it| it.name == sample.name);
            if is_taken || !is_dns_label(&sample.name) {
                let problem = "each sample needs a name of its own, of up to 63 lowercase letters, digits and inner dashes";
                return Err(self.error(&format!("samples/{index}/name"), problem));
            }
            sets.push((format!("samples/{index}/set"), &sample.set));
        }
        for (field, set) in sets {
            for (name, value) in set {
                let problem = match name.as_str() {
                    "namespace" => "give the namespace at the top of the file, as `namespace`",
                    _ if !variables::is_name(name) => "this cannot be a variable's name",
                    _ if value.0.contains('\n') => "a variable's value has to be one line",
                    _ => continue,
                };
                return Err(self.error(&format!("{field}/{name}"), problem));
            }
        }
        Ok(())
    }
}
