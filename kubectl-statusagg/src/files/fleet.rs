//! Saved fleets: a file of the flags that describe one.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, bail, ensure};
use indexmap::IndexMap;
use itertools::chain;
use serde_json::{Value, json};

use super::{Document, Origin, origin::line_of};
use crate::api::{json, text};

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
    chain!(SOURCES, OF_SOURCES, others, OF_VERDICTS)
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
    let config = env::var_os("XDG_CONFIG_HOME").map(PathBuf::from);
    let default = env::home_dir().map(|home| home.join(".config"));
    let config = chain(config, default).find(|it| it.is_absolute());
    let config = config.context("neither XDG_CONFIG_HOME nor HOME is set")?;
    Ok(config.join("statusagg"))
}

/// The names of the saved fleets.
pub fn names() -> Vec<String> {
    let files = folder().ok().and_then(|it| super::files(&it).ok());
    let files = files.unwrap_or_default();
    let names = files.iter().filter_map(|path| path.file_name()?.to_str());
    let names = names.filter_map(|name| name.strip_suffix(".yaml"));
    names.map(str::to_owned).collect()
}

/// Whether this is a fleet's name, and so no path.
pub fn is_name(text: &str) -> bool {
    text.starts_with(char::is_alphanumeric)
        && text
            .chars()
            .all(|c| c.is_alphanumeric() || "-_.".contains(c))
        && !super::has_known_extension(Path::new(text))
}

/// `[NAME=]PATH`, with the path as seen from `folder`.
fn located(value: &str, folder: &Path) -> String {
    let whole = folder.join(value);
    match value.split_once('=') {
        Some((name, path)) if !whole.exists() => format!("{name}={}", folder.join(path).display()),
        _ => whole.display().to_string(),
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
    let (file, beside) = (path.display(), path.parent().unwrap_or(&path));
    if path.is_dir() {
        bail!("{file}: it is a folder, and a fleet is one file");
    }
    let documents = super::read_values(&path)?;
    let [Document { value, origin }] = &documents[..] else {
        bail!("{file}: expected one document, found {}", documents.len());
    };
    for (field, wanted) in TYPE {
        if value[field] != wanted {
            bail!("{}: expected `{field}: {wanted}`", line_of(origin, field));
        }
    }

    let mut settings = Vec::new();
    let is_type = |field: &str| TYPE.iter().any(|(name, _)| *name == field);
    for (field, value) in json::fields(value).filter(|(field, _)| !is_type(field)) {
        let origin = line_of(origin, field);
        if field == "allowMemberExec" {
            bail!("{origin}: only the command line can give --allow-member-exec");
        }
        let Some(flag) = flags().find(|it| field_of(it) == *field) else {
            let near = flags().map(field_of).filter(|it| text::is_near(field, it));
            let hint = text::did_you_mean(field, near);
            bail!("{origin}: unknown field {field:?}{hint}");
        };
        let items = value.as_array().map(Vec::as_slice);
        let mut words = Vec::new();
        for item in items.unwrap_or(std::slice::from_ref(value)) {
            words.push(match item {
                Value::Bool(false) => continue,
                Value::Bool(true) => format!("--{flag}"),
                Value::String(it) if PATHS.contains(&flag) => {
                    format!("--{flag}={}", located(it, beside))
                }
                Value::String(_) | Value::Number(_) => format!("--{flag}={}", json::spelled(item)),
                _ => bail!("{origin}: {field} needs a value, or a list of values"),
            });
        }
        if !words.is_empty() {
            settings.push(Setting {
                flag,
                words,
                origin,
            });
        }
    }
    // With none, `status` would call the current cluster the fleet.
    let has_members = settings.iter().any(|it| SOURCES.contains(&it.flag));
    ensure!(has_members, "{origin}: the fleet has no members");
    Ok(settings)
}

/// Saves flags with their values, in place of any fleet of this name, and returns where.
pub fn save(name: &str, flags: &[(&str, Value)]) -> anyhow::Result<PathBuf> {
    let here = env::current_dir()?;
    let mut fields = IndexMap::from(TYPE.map(|(field, value)| (field.to_owned(), json!(value))));
    for (flag, value) in flags {
        let mut value = value.clone();
        let items = match &mut value {
            Value::Array(items) => &mut items[..],
            one => std::slice::from_mut(one),
        };
        for item in items.iter_mut().filter(|_| PATHS.contains(flag)) {
            let path = json::text(item).rsplit('=').next().unwrap_or_default();
            let is_descriptor = path.starts_with("/dev/fd/") || path.starts_with("/proc/self/");
            if ["-", "/dev/stdin"].contains(&path) || is_descriptor {
                bail!("--{flag} reads standard input or a pipe, which cannot be saved");
            }
            *item = located(json::text(item), &here).into();
        }
        fields.insert(field_of(flag), value);
    }
    let (folder, yaml) = (folder()?, super::to_yaml(&fields)?);
    let path = folder.join(format!("{name}.yaml"));
    let draft = folder.join(format!(".{name}.new"));
    let written = fs::create_dir_all(&folder)
        .and_then(|()| fs::write(&draft, yaml))
        .and_then(|()| fs::rename(&draft, &path));
    written.with_context(|| format!("cannot write {}", path.display()))?;
    Ok(path)
}
