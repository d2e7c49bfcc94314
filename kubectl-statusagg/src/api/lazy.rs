//! JSON that stays text until it is read.

use std::{
    borrow::Cow,
    sync::{Arc, OnceLock},
};

use serde::{Deserialize, Deserializer, de::Error as _};
use serde_json::{Value, value::RawValue};

/// serde_json builds no tree that is this deep.
const TOO_DEEP: usize = 128;

/// A value as text, as a tree, or as both. The default is null.
#[derive(Clone, Debug, Default)]
pub(super) struct Lazy {
    text: Option<Arc<str>>,
    tree: OnceLock<Value>,
}

impl Lazy {
    pub fn from_text(text: impl Into<Arc<str>>) -> Self {
        Self {
            text: Some(text.into()),
            tree: OnceLock::new(),
        }
    }

    /// Text that no tree can hold, such as `1e999`, reads as a string: malformed, but not absent.
    pub fn tree(&self) -> &Value {
        let parse = |text: &str| serde_json::from_str(text).unwrap_or_else(|_| text.into());
        self.tree
            .get_or_init(|| self.text.as_deref().map(parse).unwrap_or_default())
    }

    pub fn tree_mut(&mut self) -> &mut Value {
        self.tree();
        self.text = None;
        self.tree.get_mut().expect("it has just been parsed")
    }

    pub fn is_absent(&self) -> bool {
        match self.text.as_deref() {
            Some(text) => text == "null",
            None => self.tree().is_null(),
        }
    }

    /// False only if no string in it has these words. They must need no escape in JSON.
    pub fn may_hold(&self, words: &str) -> bool {
        self.tree.get().is_some() || self.text().contains(words)
    }

    pub fn text(&self) -> Cow<'_, str> {
        match &self.text {
            Some(text) => Cow::Borrowed(text),
            None if self.tree().is_null() => Cow::Borrowed("null"),
            None => Cow::Owned(serde_json::to_string(self.tree()).unwrap_or_default()),
        }
    }
}

impl From<Value> for Lazy {
    fn from(tree: Value) -> Self {
        Self {
            text: None,
            tree: tree.into(),
        }
    }
}

/// API servers spell equal values alike, so the trees are seldom needed.
impl PartialEq for Lazy {
    fn eq(&self, other: &Self) -> bool {
        (self.text.is_some() && self.text == other.text) || self.tree() == other.tree()
    }
}

impl<'de> Deserialize<'de> for Lazy {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let lazy = Self::from_text(<&RawValue>::deserialize(deserializer)?.get());
        // An API server does store such depth, and a merge would replace a status that it cannot read.
        if memchr::memchr2_iter(b'{', b'[', lazy.text().as_bytes()).count() >= TOO_DEEP {
            let tree: Value = serde_json::from_str(&lazy.text()).map_err(D::Error::custom)?;
            lazy.tree.get_or_init(|| tree);
        }
        Ok(lazy)
    }
}
