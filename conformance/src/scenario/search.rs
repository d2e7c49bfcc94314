//! Finds the scenarios in files and folders, each of them once.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::template::{Template, templates_in};
use super::{Error, Source};

/// The scenarios in these files and below these folders. With no path, the built-in ones.
pub fn find(paths: &[PathBuf]) -> Vec<Result<Template, Error>> {
    match paths {
        [] => find_in(&[Source::BuiltIn(PathBuf::new())]),
        paths => find_in(&Vec::from_iter(paths.iter().cloned().map(Source::Disk))),
    }
}

/// The scenarios in these files and below these folders, on disk or built in.
pub fn find_in(roots: &[Source]) -> Vec<Result<Template, Error>> {
    let mut found = Vec::new();
    let mut seen = BTreeMap::new();
    for file in roots.iter().flat_map(|root| each(root.files())) {
        for template in each(file.and_then(|file| templates_in(&file, roots.contains(&file)))) {
            let place = |template: &Template| {
                (
                    template.title.source.rooted(),
                    template.position,
                    template.case,
                )
            };
            match template
                .as_ref()
                .map(|template| (&template.title, place(template)))
            {
                Ok((title, place)) => {
                    match seen.insert(title.name.clone(), (place.clone(), title.source.clone())) {
                        None => found.push(template),
                        // Two paths led to the same file.
                        Some((earlier, _)) if earlier == place => {}
                        Some((_, other)) => {
                            found.push(Err(Error::in_file(
                                &title.source,
                                format!("the name `{}` is taken by {other}", title.name),
                            )));
                        }
                    }
                }
                Err(_) => found.push(template),
            }
        }
    }
    found
}

fn each<T>(items: Result<Vec<T>, Error>) -> Vec<Result<T, Error>> {
    items.map_or_else(
        |error| vec![Err(error)],
        |items| items.into_iter().map(Ok).collect(),
    )
}
