use std::{
    fs,
    path::{Path, PathBuf},
};

use super::*;
use crate::files::{Origin, files, files_recursive, origin::line_of, read, read_values};

fn folder(names: &[&str]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for name in names {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, ROUTE).unwrap();
    }
    folder
}

#[test]
fn a_folder_gives_its_yaml_and_json_files_in_order() {
    let folder = folder(&[
        "b.yml",
        "a.YAML",
        "c.json",
        "notes.txt",
        "._a.yaml",
        "sub/d.yaml",
        "..data/a.yaml",
    ]);
    let paths = |names: &[&str]| -> Vec<PathBuf> {
        names.iter().map(|name| folder.path().join(name)).collect()
    };
    assert_eq!(
        files(folder.path()).unwrap(),
        paths(&["a.YAML", "b.yml", "c.json"])
    );
    assert_eq!(
        files_recursive(folder.path()).unwrap(),
        paths(&["a.YAML", "b.yml", "c.json", "sub/d.yaml"])
    );
    assert_eq!(read(folder.path()).unwrap().len(), 3);
}

#[test]
fn a_path_may_have_spaces_accents_and_any_extension() {
    let folder = folder(&["mes données/édge 1.txt"]);
    let documents = read(&folder.path().join("mes données/édge 1.txt")).unwrap();
    assert_eq!(documents[0].value, route());
    assert!(documents[0].origin.to_string().ends_with("édge 1.txt:1"));
}

#[test]
fn a_missing_file_and_an_empty_folder_are_named() {
    let message = read(Path::new("no-such.yaml")).unwrap_err().to_string();
    assert!(
        message.starts_with("no-such.yaml: cannot read it"),
        "{message}"
    );
    let message = files(folder(&["notes.txt"]).path())
        .unwrap_err()
        .to_string();
    assert!(
        message.ends_with("the folder has no .yaml, .yml or .json file"),
        "{message}"
    );
}

#[test]
fn plain_documents_need_not_be_objects() {
    let folder = folder(&[]);
    fs::write(
        folder.path().join("a.yaml"),
        "annotations: {a: b}\n---\n[1]\n",
    )
    .unwrap();
    let values: Vec<_> = read_values(folder.path())
        .unwrap()
        .into_iter()
        .map(|d| d.value)
        .collect();
    assert_eq!(values, [json!({"annotations": {"a": "b"}}), json!([1])]);
}

#[test]
fn a_word_is_found_at_or_after_the_origin() {
    let folder = folder(&[]);
    let path = folder.path().join("rule.yaml");
    fs::write(
        &path,
        "field: 1\n---\n# field\nfields: 2 # field\nspec: {field: 3}\n",
    )
    .unwrap();
    let origin = Origin::at(path.to_str().unwrap(), 2);
    assert_eq!(line_of(&origin, "field").line, Some(5));
    assert_eq!(line_of(&origin, "absent").line, Some(2));
    assert_eq!(line_of(&Origin::at("<stdin>", 2), "field").line, Some(2));
}
