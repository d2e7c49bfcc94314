//! A sample's objects and variables.

use std::path::Path;

use serde_json::Value;

use super::Sample;
use crate::api::text;
use crate::scenario::CR;
use crate::scenario::variables::Variables;
use crate::{input, suggest};

/// `KIND/NAME`.
pub fn reference(object: &Value) -> String {
    format!(
        "{}/{}",
        text(&object["kind"]),
        text(&object["metadata"]["name"])
    )
}

/// The custom resources that a ClusterServiceVersion gives as examples. `None` for any other object.
pub fn alm_examples(object: &Value) -> Option<Result<Vec<Value>, String>> {
    let listed = object["metadata"]["annotations"]["alm-examples"].as_str()?;
    Some(input::objects(listed).map_err(|fault| format!("alm-examples: {fault}")))
}

/// Takes out what only a server may set, and the namespace that stands for any.
pub fn clean(object: &mut Value) {
    let is_default = object["metadata"]["namespace"] == "default";
    if let Some(metadata) = object["metadata"].as_object_mut() {
        let stored = [
            "uid",
            "resourceVersion",
            "generation",
            "creationTimestamp",
            "managedFields",
        ];
        metadata
            .retain(|key, _| !(stored.contains(&key.as_str()) || is_default && key == "namespace"));
    }
    object.as_object_mut().map(|fields| fields.remove("status"));
}

fn objects_in(file: &Path) -> Result<Vec<Value>, String> {
    let text = input::read(file).map_err(|error| error.to_string())?;
    input::objects(&text).map_err(|fault| format!("{}: {fault}", file.display()))
}

impl Sample {
    /// What to apply, the custom resource last. The error has the field that is to blame.
    pub fn objects(&self) -> Result<Vec<Value>, (&'static str, String)> {
        let mut own = objects_in(&self.file).map_err(|problem| ("file", problem))?;
        let examples = own.iter().find_map(alm_examples).transpose();
        let examples = examples.map_err(|problem| ("file", problem))?;
        // The examples are independent of each other, while a file's objects go together.
        let are_independent = examples.is_some();
        own = examples.unwrap_or(own);
        let references: Vec<_> = own.iter().map(reference).collect();
        let index = match &self.object {
            Some(wanted) => {
                let known = references.iter().map(String::as_str);
                let found = known.clone().position(|it| it.eq_ignore_ascii_case(wanted));
                found.ok_or_else(|| ("object", suggest::unknown("object", wanted, known)))?
            }
            None => own
                .len()
                .checked_sub(1)
                .ok_or(("file", "it holds no object".to_owned()))?,
        };
        let resource = own.remove(index);
        let mut objects = Vec::new();
        for file in &self.with {
            objects.extend(objects_in(file).map_err(|problem| ("with", problem))?);
        }
        objects.extend(own.into_iter().filter(|_| !are_independent));
        objects.push(resource);
        objects.iter_mut().for_each(clean);
        Ok(objects)
    }

    pub fn variables(&self) -> Variables {
        let own = [
            (CR, Some(self.file.display().to_string())),
            (
                "edit",
                self.edit.clone().map(|edit| Value::from(edit).to_string()),
            ),
            ("ready", self.ready.clone()),
            ("reflects", self.reflects.clone()),
            ("dependency", self.dependency.clone()),
        ];
        let own = own
            .into_iter()
            .filter_map(|(name, value)| Some((name.to_owned(), value?)));
        let set = self
            .set
            .iter()
            .map(|(name, value)| (name.clone(), value.0.clone()));
        set.chain(own).collect()
    }
}
