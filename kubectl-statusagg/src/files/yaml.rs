//! YAML, from the events of serde-saphyr's parser.
//!
//! Its serde layer takes twice as long, and types some scalars differently from kubectl. For
//! example, kubectl prints the commit hash `5e12345` without quotes, which that layer reads as infinity.

use serde_json::{Map, Value};
use serde_saphyr::granit_parser::{ErrorKind, Event, Options, Parser, ScalarStyle, ScanError};

use super::tree::{Builder, Key, Tree};
use super::{Cause, Fault, scalar};

pub(super) fn trees(text: &str) -> Result<Vec<Tree>, Fault> {
    let mut options = Options::default();
    options.set_emit_comments(false);
    let mut builder = Builder::default();
    for event in Parser::new_from_str_with_options(text, options) {
        let (event, span) = event.map_err(|error| syntax_fault(&error))?;
        builder.line = span.start.line();
        let anchor = event.anchor_id();
        match event {
            Event::Scalar(text, style, _, tag) => {
                let is_string = tag.is_some_and(|tag| tag.is_yaml_core_schema_tag("str"));
                let plain = style == ScalarStyle::Plain && !is_string;
                if builder.expects_key() {
                    let key = key(&text, plain).map_err(|cause| cause.at(builder.line))?;
                    builder.key(key)?;
                } else if plain {
                    builder.scalar(scalar::resolve(&text), anchor)?;
                } else {
                    builder.scalar(text.into(), anchor)?;
                }
            }
            Event::SequenceStart(..) => builder.open(Value::Array(Vec::new()), anchor)?,
            Event::MappingStart(..) => builder.open(Value::Object(Map::new()), anchor)?,
            Event::SequenceEnd | Event::MappingEnd => builder.close()?,
            Event::Alias(anchor) => builder.alias(anchor)?,
            _ => {}
        }
    }
    Ok(builder.trees)
}

fn key(text: &str, plain: bool) -> Result<Key, Cause> {
    if !plain {
        return Ok(Key::Named(text.to_owned()));
    }
    if text == "<<" {
        return Ok(Key::Merge);
    }
    // Pasted from a web page or a chat. YAML would take it as part of the key, a level too high.
    if text.starts_with('\u{a0}') {
        let problem = "the line is indented with non-breaking spaces; use plain ones";
        return Err(Cause::yaml(problem));
    }
    Ok(Key::Named(match scalar::resolve(text) {
        Value::String(name) => name,
        Value::Null => text.to_owned(),
        typed => typed.to_string(),
    }))
}

fn syntax_fault(error: &ScanError) -> Fault {
    let cause = match error.kind() {
        // The scanner reads ahead, so it can meet its own, higher limit before the builder meets ours.
        ErrorKind::RecursionLimitExceeded => Cause::TooDeep,
        _ => Cause::yaml(error.info().replace(char::is_control, "\u{fffd}")),
    };
    cause.at(error.marker().line())
}
