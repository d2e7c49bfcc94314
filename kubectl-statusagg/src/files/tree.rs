//! Builds values from a parser's events, within the limits on depth, memory and aliases.

use std::collections::HashMap;

use serde_json::map::Entry;
use serde_json::{Map, Value};

use super::error::{MAX_ALIAS_MIB, MAX_DEPTH, MAX_MEMORY_MIB};
use super::{Cause, Fault};

/// What a key or value is charged. It is generous, so that the limit on memory bounds time too.
const NODE_BYTES: usize = 128;
/// What a mapping is charged on top: the first node of its B-tree has room for eleven entries.
const MAPPING_BYTES: usize = 256;

/// One YAML document or top-level JSON value.
pub(super) struct Tree {
    pub value: Value,
    pub line: usize,
    /// The line of each item, if the value is a sequence or has one under `items`.
    pub item_lines: Vec<usize>,
}

/// The parser's number for a YAML anchor.
pub(super) type Anchor = usize;

/// Where a mapping's next value goes.
pub(super) enum Key {
    Named(String),
    /// YAML's `<<`.
    Merge,
}

#[derive(Clone)]
struct Node {
    value: Value,
    line: usize,
    bytes: usize,
    height: usize,
}

/// A sequence or mapping whose end has not been seen.
struct Open {
    node: Node,
    anchor: Option<Anchor>,
    key: Option<(Key, usize)>,
    merged: Map<String, Value>,
}

#[derive(Default)]
pub(super) struct Builder {
    /// The line that the parser has reached.
    pub line: usize,
    open: Vec<Open>,
    anchors: HashMap<Anchor, Node>,
    item_lines: Vec<usize>,
    pub trees: Vec<Tree>,
    bytes: usize,
    alias_bytes: usize,
}

impl Builder {
    pub fn expects_key(&self) -> bool {
        matches!(self.open.last(), Some(Open { node, key: None, .. }) if node.value.is_object())
    }

    pub fn key(&mut self, key: Key) -> Result<(), Fault> {
        let bytes = match &key {
            Key::Named(name) => NODE_BYTES + name.len(),
            Key::Merge => NODE_BYTES,
        };
        self.spend(bytes)?;
        if let Some(open) = self.open.last_mut() {
            // JSON gives no position for a `{`, so a mapping starts where its first key does.
            if open.node.height == 0 {
                open.node.line = self.line;
            }
            open.node.bytes += bytes;
            open.key = Some((key, self.line));
        }
        Ok(())
    }

    pub fn scalar(&mut self, value: Value, anchor: Option<Anchor>) -> Result<(), Fault> {
        let node = self.node(value)?;
        self.complete(node, anchor)
    }

    /// Starts filling `empty`, an array or an object.
    pub fn open(&mut self, empty: Value, anchor: Option<Anchor>) -> Result<(), Fault> {
        if self.open.len() >= MAX_DEPTH {
            return Err(Cause::TooDeep.at(self.line));
        }
        let node = self.node(empty)?;
        self.open.push(Open {
            node,
            anchor,
            key: None,
            merged: Map::new(),
        });
        Ok(())
    }

    pub fn close(&mut self) -> Result<(), Fault> {
        let Some(mut open) = self.open.pop() else {
            return Ok(());
        };
        match &mut open.node.value {
            Value::Object(fields) => add_missing(fields, open.merged),
            Value::Array(items) => items.shrink_to_fit(),
            _ => {}
        }
        self.complete(open.node, open.anchor)
    }

    pub fn alias(&mut self, anchor: Anchor) -> Result<(), Fault> {
        let Some(node) = self.anchors.get(&anchor) else {
            return Err(Cause::yaml("an alias is inside its own anchor").at(self.line));
        };
        if self.open.len() + node.height > MAX_DEPTH {
            return Err(Cause::TooDeep.at(self.line));
        }
        let mut node = node.clone();
        node.line = self.line;
        self.spend_on_copy(node.bytes)?;
        self.complete(node, None)
    }

    fn node(&mut self, value: Value) -> Result<Node, Fault> {
        let bytes = match &value {
            Value::String(text) => NODE_BYTES + text.len(),
            Value::Object(_) => NODE_BYTES + MAPPING_BYTES,
            _ => NODE_BYTES,
        };
        self.spend(bytes)?;
        Ok(Node {
            value,
            line: self.line,
            bytes,
            height: 0,
        })
    }

    /// Hands a finished node to its parent.
    fn complete(&mut self, node: Node, anchor: Option<Anchor>) -> Result<(), Fault> {
        if let Some(anchor) = anchor {
            self.spend_on_copy(node.bytes)?;
            self.anchors.insert(anchor, node.clone());
        }
        if self.in_top_level_list() {
            self.item_lines.push(node.line);
        }
        let Some(parent) = self.open.last_mut() else {
            let item_lines = std::mem::take(&mut self.item_lines);
            // Helm leaves a document of only comments for each template that gave nothing.
            if !node.value.is_null() {
                self.trees.push(Tree {
                    value: node.value,
                    line: node.line,
                    item_lines,
                });
            }
            return Ok(());
        };
        parent.node.bytes += node.bytes;
        parent.node.height = parent.node.height.max(node.height + 1);
        match (&mut parent.node.value, parent.key.take()) {
            (Value::Array(items), _) => items.push(node.value),
            (Value::Object(fields), Some((Key::Named(name), line))) => {
                insert(fields, name, node.value).map_err(|it| it.at(line))?
            }
            (_, Some((_, line))) => {
                merge(&mut parent.merged, node.value).map_err(|it| it.at(line))?
            }
            (_, None) => return Err(Cause::yaml("a key must be plain text").at(node.line)),
        }
        Ok(())
    }

    fn in_top_level_list(&self) -> bool {
        match self.open.as_slice() {
            [list] => list.node.value.is_array(),
            [list, _] => matches!(&list.key, Some((Key::Named(key), _)) if key == "items"),
            _ => false,
        }
    }

    fn spend(&mut self, bytes: usize) -> Result<(), Fault> {
        self.bytes += bytes;
        if self.bytes > MAX_MEMORY_MIB << 20 {
            return Err(Cause::TooManyValues.at(self.line));
        }
        Ok(())
    }

    fn spend_on_copy(&mut self, bytes: usize) -> Result<(), Fault> {
        self.alias_bytes += bytes;
        if self.alias_bytes > MAX_ALIAS_MIB << 20 {
            return Err(Cause::TooManyAliases.at(self.line));
        }
        self.spend(bytes)
    }
}

/// Letting the last value win would silently drop the first of two dumps joined with `>>`.
fn insert(fields: &mut Map<String, Value>, name: String, value: Value) -> Result<(), Cause> {
    match fields.entry(name) {
        Entry::Vacant(entry) => {
            entry.insert(value);
            Ok(())
        }
        Entry::Occupied(entry) if *entry.get() == value => Ok(()),
        Entry::Occupied(entry) => Err(Cause::RepeatedKey(entry.key().chars().take(80).collect())),
    }
}

fn merge(merged: &mut Map<String, Value>, value: Value) -> Result<(), Cause> {
    match value {
        Value::Object(fields) => add_missing(merged, fields),
        Value::Array(sources) => sources.into_iter().try_for_each(|it| merge(merged, it))?,
        _ => return Err(Cause::yaml("`<<` takes a mapping or a list of mappings")),
    }
    Ok(())
}

fn add_missing(fields: &mut Map<String, Value>, defaults: Map<String, Value>) {
    for (name, value) in defaults {
        fields.entry(name).or_insert(value);
    }
}
