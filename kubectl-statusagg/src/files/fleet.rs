//! Saved fleets: a file of the flags that describe one.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, bail, ensure};
use indexmap::IndexMap;
use serde_json::{Value, json};

use super::{Document, Origin};
use crate::api::text;

const TYPE: [(&str, &str); 2] = [("apiVersion", "statusagg.io/v1alpha1"), ("kind", "Fleet")];

/// The flags that list members.
pub const SOURCES: [&str; 9] = [
    "members",
    "member-file",
    "member-kubeconfig",
    "argocd",
    "cluster-api",
    "cluster-profiles",
    "member-secrets",
    "clusterset",
    "karmada",
];

/// The flags that mean nothing without their source.
pub const OF_SOURCES: [&str; 2] = ["member-selector", "clusterprofile-provider-file"];

/// The flags that `members` takes only to save them.
pub const OF_VERDICTS: [&str; 6] = [
    "rules",
    "match",
    "expect",
    "sync",
    "allow-unreachable",
    "grace",
];

const PATHS: [&str; 4] = [
    "member-file",
    "member-kubeconfig",
    "clusterprofile-provider-file",
    "rules",
];

/// Every flag that a file can hold. None of them is a credential, or lets a Secret run a command.
pub fn flags() -> impl Iterator<Item = &'static str> {
    let others = ["context", "no-hub", "member-timeout"];
    SOURCES
        .into_iter()
        .chain(OF_SOURCES)
        .chain(others)
        .chain(OF_VERDICTS)
}

/// One flag of a file, as the words of a command line.
pub struct Setting {
    pub flag: &'static str,
    pub words: Vec<String>,
    pub origin: Origin,
}

/// `noHub` for `no-hub`.
pub fn field_of(flag: &str) -> String {
    let mut parts = flag.split('-');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |name, part| {
        name + &part[..1].to_uppercase() + &part[1..]
    })
}

fn folder() -> anyhow::Result<PathBuf> {
    // A relative one would lead into the working folder, and the XDG specification rules it out.
    let config = env::var_os("XDG_CONFIG_HOME")
        .map(PathBuf::from)
        .filter(|it| it.is_absolute());
    let config = config.or_else(|| {
        Some(
            env::home_dir()
                .filter(|it| it.is_absolute())?
                .join(".config"),
        )
    });
    Ok(config
        .context("neither XDG_CONFIG_HOME nor HOME is set")?
        .join("statusagg"))
}

/// The names of the saved fleets.
pub fn names() -> Vec<String> {
    let files = folder()
        .ok()
        .and_then(|it| super::files(&it).ok())
        .unwrap_or_default();
    let name = |path: &PathBuf| {
        Some(
            path.file_name()?
                .to_str()?
                .strip_suffix(".yaml")?
                .to_owned(),
        )
    };
    files.iter().filter_map(name).collect()
}

/// Whether this is a fleet's name, and so no path.
pub fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_alphanumeric())
        && text
            .chars()
            .all(|c| c.is_alphanumeric() || "-_.".contains(c))
        && !super::has_known_extension(Path::new(text))
}

/// `[NAME=]PATH`, with the path as seen from `folder`.
fn located(value: &str, folder: &Path) -> String {
    match value
        .split_once('=')
        .filter(|_| !folder.join(value).exists())
    {
        Some((name, path)) => format!("{name}={}", folder.join(path).display()),
        None => folder.join(value).display().to_string(),
    }
}

/// The settings of the fleet with this name, or in this file.
pub fn read(fleet: &str) -> anyhow::Result<Vec<Setting>> {
    let path = match is_name(fleet) {
        true => folder()?.join(format!("{fleet}.yaml")),
        false => std::path::absolute(fleet)?,
    };
    if is_name(fleet) && !path.exists() {
        match names().join(", ").as_str() {
            "" => bail!(
                "no fleet is named {fleet:?}, and none is saved; `members --save NAME` saves one"
            ),
            names => bail!("no fleet is named {fleet:?}; there are: {names}"),
        }
    }
    ensure!(
        !path.is_dir(),
        "{}: it is a folder, and a fleet is one file",
        path.display()
    );
    let mut documents = super::read_values(&path)?;
    documents.retain(|it| !it.value.is_null());
    let [Document { value, origin }] = &documents[..] else {
        bail!(
            "{}: expected one document, found {}",
            path.display(),
            documents.len()
        );
    };
    for (field, wanted) in TYPE {
        ensure!(
            value[field] == wanted,
            "{}: expected `{field}: {wanted}`",
            super::origin::line_of(origin, field)
        );
    }

    let mut settings = Vec::new();
    let fields = value.as_object().into_iter().flatten();
    for (field, value) in fields.filter(|(field, _)| TYPE.iter().all(|(name, _)| name != field)) {
        let origin = super::origin::line_of(origin, field);
        let Some(flag) = flags().find(|it| field_of(it) == *field) else {
            ensure!(
                field != "allowMemberExec",
                "{origin}: only the command line can give --allow-member-exec"
            );
            let hint = text::did_you_mean(
                field,
                flags().map(field_of).filter(|it| text::is_near(field, it)),
            );
            bail!("{origin}: unknown field {field:?}{hint}");
        };
        let mut words = Vec::new();
        for item in value
            .as_array()
            .map_or(std::slice::from_ref(value), Vec::as_slice)
        {
            words.extend(match item {
                Value::Bool(is_set) => is_set.then(|| format!("--{flag}")),
                Value::Number(number) => Some(format!("--{flag}={number}")),
                Value::String(it) if PATHS.contains(&flag) => Some(format!(
                    "--{flag}={}",
                    located(it, path.parent().unwrap_or(&path))
                )),
                Value::String(it) => Some(format!("--{flag}={it}")),
                _ => bail!("{origin}: {field} needs a value, or a list of values"),
            });
        }
        settings.extend((!words.is_empty()).then_some(Setting {
            flag,
            words,
            origin,
        }));
    }
    // With none, `status` would call the current cluster the fleet.
    ensure!(
        settings.iter().any(|it| SOURCES.contains(&it.flag)),
        "{origin}: the fleet has no members"
    );
    Ok(settings)
}

/// Saves flags with their values, in place of any fleet of this name, and returns where.
pub fn save(name: &str, flags: &[(&str, Value)]) -> anyhow::Result<PathBuf> {
    let here = env::current_dir()?;
    let mut fields =
        IndexMap::<_, _>::from_iter(TYPE.map(|(field, value)| (field.to_owned(), json!(value))));
    for (flag, value) in flags {
        let mut value = value.clone();
        let items = match &mut value {
            Value::Array(items) => &mut items[..],
            one => std::slice::from_mut(one),
        };
        for item in items.iter_mut().filter(|_| PATHS.contains(flag)) {
            ensure!(
                item != "-",
                "--{flag} reads standard input, which cannot be saved"
            );
            *item = located(crate::api::json::text(item), &here).into();
        }
        fields.insert(field_of(flag), value);
    }
    let (folder, yaml) = (folder()?, super::to_yaml(&fields)?);
    let (path, draft) = (
        folder.join(format!("{name}.yaml")),
        folder.join(format!(".{name}.new")),
    );
    let written = fs::create_dir_all(&folder)
        .and_then(|()| fs::write(&draft, yaml))
        .and_then(|()| fs::rename(&draft, &path));
    written.with_context(|| format!("cannot write {}", path.display()))?;
    Ok(path)
}
