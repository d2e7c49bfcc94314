//! JSON: one value, or a stream of them as `jq` and `kubectl get --watch` print.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::tree::{Builder, Key, Tree};
use super::{Cause, Fault, scalar};

pub(super) fn trees(text: &str) -> Result<Vec<Tree>, Fault> {
    let mut reader = Reader {
        unseen: text,
        builder: Builder::default(),
        fault: None,
    };
    reader.builder.line = 1;
    for value in serde_json::Deserializer::from_str(text).into_iter::<&RawValue>() {
        let value = value.map_err(|error| syntax(&error).at(error.line()))?;
        reader.move_to(value.get());
        if let Err(error) = value.deserialize_any(&mut reader) {
            let fault = syntax(&error).at(reader.builder.line);
            return Err(reader.fault.unwrap_or(fault));
        }
    }
    Ok(reader.builder.trees)
}

fn syntax(error: &serde_json::Error) -> Cause {
    if error.is_eof() {
        Cause::CutShort("the JSON ends before its brackets close")
    } else {
        Cause::Syntax("JSON", error.to_string())
    }
}

/// Passes what serde_json parses on to the builder.
struct Reader<'text> {
    /// The text whose lines have not been counted yet.
    unseen: &'text str,
    builder: Builder,
    /// Why the builder stopped, which serde's own error type cannot carry.
    fault: Option<Fault>,
}

#[derive(Deserialize)]
struct Name<'text>(#[serde(borrow)] Cow<'text, str>);

impl Reader<'_> {
    fn build<E: de::Error>(
        &mut self,
        step: impl FnOnce(&mut Builder) -> Result<(), Fault>,
    ) -> Result<(), E> {
        step(&mut self.builder).map_err(|fault| {
            self.fault = Some(fault);
            E::custom("refused")
        })
    }

    fn scalar<E: de::Error>(&mut self, value: impl Into<Value>) -> Result<(), E> {
        self.build(|builder| builder.scalar(value.into(), None))
    }

    /// serde_json tells no positions, but a raw value or a key without escapes is a slice of the text.
    fn move_to(&mut self, slice: &str) {
        let offset = (slice.as_ptr().addr()).wrapping_sub(self.unseen.as_ptr().addr());
        if let Some((passed, unseen)) = self.unseen.split_at_checked(offset) {
            self.builder.line += passed.bytes().filter(|&byte| byte == b'\n').count();
            self.unseen = unseen;
        }
    }
}

impl<'text> DeserializeSeed<'text> for &mut Reader<'text> {
    type Value = ();

    fn deserialize<D: Deserializer<'text>>(self, parser: D) -> Result<(), D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'text> Visitor<'text> for &mut Reader<'text> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        self.scalar(Value::Null)
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<(), E> {
        self.scalar(value)
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<(), E> {
        self.scalar(value)
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<(), E> {
        self.scalar(value)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<(), E> {
        self.scalar(scalar::number(value))
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<(), E> {
        self.scalar(value)
    }

    fn visit_seq<A: SeqAccess<'text>>(self, mut items: A) -> Result<(), A::Error> {
        self.build(|builder| builder.open(Value::Array(Vec::new()), None))?;
        while items.next_element_seed(&mut *self)?.is_some() {}
        self.build(Builder::close)
    }

    fn visit_map<A: MapAccess<'text>>(self, mut fields: A) -> Result<(), A::Error> {
        self.build(|builder| builder.open(Value::Object(Map::new()), None))?;
        while let Some(Name(name)) = fields.next_key()? {
            if let Cow::Borrowed(name) = name {
                self.move_to(name);
            }
            self.build(|builder| builder.key(Key::Named(name.into_owned())))?;
            fields.next_value_seed(&mut *self)?;
        }
        self.build(Builder::close)
    }
}
