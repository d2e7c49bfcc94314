//! An Argo CD health script: it reads the global `obj`, and returns a status and a message.

use k8s_openapi::jiff::Timestamp;
use serde_json::Value;

use super::{Cause, Error, Operation, Program};
use crate::api::text;

/// A message ends up in conditions and tables, and a script can return one of any size.
const MESSAGE_BYTES: usize = 2048;

/// One compiled `health.lua`.
#[derive(Debug, Clone)]
pub struct ArgoScript(Program);

/// What a script returns.
#[derive(Debug, PartialEq)]
pub struct ArgoHealth {
    /// `Healthy`, `Degraded`, `Progressing`, `Suspended`, `Missing` or `Unknown`.
    pub status: &'static str,
    pub message: String,
}

const STATUSES: [&str; 5] = ["Healthy", "Degraded", "Progressing", "Suspended", "Missing"];

impl ArgoScript {
    /// Compiles a script without running it. `name` stands for it in errors.
    ///
    /// # Errors
    /// If its syntax is wrong.
    pub fn compile(name: &str, source: &str) -> Result<Self, Error> {
        Program::compile(name, Operation::ArgoHealth, source).map(Self)
    }

    pub fn may_read_clock(&self) -> bool {
        self.0.may_read_clock
    }

    /// As in Argo CD, nil and a status that it does not have are Unknown.
    ///
    /// # Errors
    /// If the script fails, passes a limit or returns neither a table nor nil.
    pub fn health(&self, object: &Value, now: Timestamp) -> Result<ArgoHealth, Error> {
        self.0.call(&[object], now, |result| {
            if !result.is_table() && !result.is_nil() {
                return Err(Cause::expected("a table", &result));
            }
            let field = |name: &str| {
                let field: mlua::LuaString = result.as_table()?.raw_get(name).ok()?;
                Some(field.to_string_lossy())
            };
            let (status, message) = (field("status"), field("message").unwrap_or_default());
            let known = STATUSES
                .into_iter()
                .find(|it| Some(*it) == status.as_deref());
            Ok(ArgoHealth {
                status: known.unwrap_or("Unknown"),
                message: text::shorten(&message, MESSAGE_BYTES).into_owned(),
            })
        })
    }
}
