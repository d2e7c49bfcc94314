//! A Secret's content as digests, which is all that a comparison needs of it.

use std::{
    hash::{BuildHasher, RandomState},
    sync::LazyLock,
};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, Value, json};

use super::{Object, record::LAST_APPLIED};

/// The key is new in each process, so that a digest is of no use for guessing a value elsewhere.
static KEY: LazyLock<RandomState> = LazyLock::new(RandomState::new);

/// The annotations and the top-level fields, with `stringData` laid over `data` as a server does.
pub(super) fn digests(secret: &Object) -> Value {
    let mut data = each(secret.field("data"), |text| {
        (BASE64_STANDARD.decode(text.replace(['\r', '\n'], ""))).unwrap_or_else(|_| text.into())
    });
    data.extend(each(secret.field("stringData"), |text| text.into()));
    let mut annotations = each(&secret.metadata()["annotations"], |text| text.into());
    annotations.remove(LAST_APPLIED);
    json!({
        "annotations": annotations,
        "fields": {"data": data, "type": secret.field("type"), "immutable": secret.field("immutable")},
    })
}

fn each(values: &Value, bytes: fn(&str) -> Vec<u8>) -> Map<String, Value> {
    let digest = |value: &Value| match value {
        Value::Null => KEY.hash_one(bytes("")),
        Value::String(text) => KEY.hash_one(bytes(text)),
        other => KEY.hash_one(bytes(&other.to_string())),
    };
    match values {
        Value::Null => Map::new(),
        Value::Object(all) => {
            (all.iter().map(|(key, it)| (key.clone(), digest(it).into()))).collect()
        }
        // No server stores this, so it has to differ from whatever one has.
        malformed => Map::from_iter([(String::new(), digest(malformed).into())]),
    }
}
