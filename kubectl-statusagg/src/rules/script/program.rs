//! Compiles one script, and calls its function in a fresh, bounded Lua state.

use std::{cell::Cell, rc::Rc, sync::Arc};

use itertools::Itertools;
use k8s_openapi::jiff::Timestamp;
use mlua::{HookTriggers, Lua, MultiValue, VmState, chunk::ChunkMode};
use serde_json::Value;

use super::budget::{Budget, MEMORY_MIB};
use super::{Cause, Error, Failure, Operation, convert, environment, error, ordering};

/// The name under which Lua reports positions in the user's script.
const CHUNK: &str = "=script";
/// Lua's own words for a refused allocation.
const NO_MEMORY: &str = "not enough memory";
/// A message ends up in tables and logs, and a script can raise one of any size.
const MESSAGE_CHARS: usize = 500;

#[derive(Clone, Debug)]
pub struct Program {
    rule: String,
    operation: Operation,
    bytecode: Arc<[u8]>,
    /// Whether it names the one library that tells the time.
    pub may_read_clock: bool,
}

impl Program {
    pub fn compile(rule: &str, operation: Operation, source: &str) -> Result<Self, Error> {
        let mut program = Self {
            rule: rule.to_owned(),
            operation,
            bytecode: Arc::default(),
            may_read_clock: (source.split(|c: char| !c.is_alphanumeric())).any(|word| word == "os"),
        };
        // The source as written goes first, so that a syntax error quotes the user's own text.
        let compiled = environment::compile(CHUNK, source)
            .and_then(|_| environment::compile(CHUNK, &ordering::instrument(source)));
        let bytecode = compiled.map_err(|error| {
            let (line, message) = locate(&error::message(&error));
            program.failure(line, Cause::Syntax(message))
        })?;
        program.bytecode = bytecode.into();
        Ok(program)
    }

    /// Calls the operation's function, and hands what it returns to `read`, which may refuse it.
    pub fn call<T>(
        &self,
        arguments: &[&Value],
        now: Timestamp,
        read: impl FnOnce(mlua::Value) -> Result<T, String>,
    ) -> Result<T, Error> {
        let not_started = |error| self.failure(None, Cause::Raised(error::message(&error)));
        let budget = Rc::new(Budget::start().map_err(not_started)?);
        let lua = environment::new(&budget, self.operation, now).map_err(not_started)?;
        let line = LatestLine::default();
        let arguments = arguments.iter().map(|it| convert::to_lua(&lua, it));
        let outcome = arguments.try_collect().and_then(|arguments| {
            enforce_limits(&lua, Rc::clone(&budget), Rc::clone(&line))?;
            self.run(&lua, arguments)
        });
        lua.remove_hook();
        let line = line.get();
        match outcome {
            _ if budget.is_spent() => Err(self.failure(line, Cause::OutOfTime)),
            Ok(Some(result)) => read(result).map_err(|it| self.failure(line, Cause::BadResult(it))),
            Ok(None) => {
                let function = self.operation.function().unwrap_or_default();
                Err(self.failure(None, Cause::MissingFunction(function)))
            }
            Err(error) => Err(match locate(&error::message(&error)) {
                (_, message) if message == NO_MEMORY => self.failure(line, Cause::OutOfMemory),
                (raised_at, message) => self.failure(raised_at.or(line), Cause::Raised(message)),
            }),
        }
    }

    /// Returns `None` if the script does not define the function.
    fn run(&self, lua: &Lua, arguments: MultiValue) -> mlua::Result<Option<mlua::Value>> {
        let chunk = lua.load(&*self.bytecode).set_mode(ChunkMode::Binary);
        let Some(function) = self.operation.function() else {
            lua.globals().raw_set("obj", arguments.front())?;
            return chunk.call(()).map(Some);
        };
        chunk.exec()?;
        match lua.globals().raw_get(function)? {
            mlua::Value::Function(function) => function.call(arguments).map(Some),
            _ => Ok(None),
        }
    }

    fn failure(&self, line: Option<usize>, cause: Cause) -> Error {
        Error::Failed(Failure {
            rule: self.rule.clone(),
            operation: self.operation,
            line,
            cause,
        })
    }
}

/// Where the script last was. Lua has no position for a failed allocation or a bad result.
type LatestLine = Rc<Cell<Option<usize>>>;

fn enforce_limits(lua: &Lua, budget: Rc<Budget>, line: LatestLine) -> mlua::Result<()> {
    lua.set_memory_limit(lua.used_memory() + (MEMORY_MIB << 20))?;
    // A line event also fires on entering a function and on each turn of a one-line loop.
    lua.set_hook(HookTriggers::EVERY_LINE, move |_, frame| {
        budget.check()?;
        if frame.source().source.as_deref() == Some(CHUNK) {
            line.set(frame.current_line());
        }
        Ok(VmState::Continue)
    })
}

/// Splits Lua's `chunk:line: message`. A line of the prelude would mean nothing to the user.
fn locate(text: &str) -> (Option<usize>, String) {
    let position_in = |chunk: &str| {
        let rest = text.strip_prefix(chunk.trim_start_matches('='))?;
        let (line, message) = rest.strip_prefix(':')?.split_once(": ")?;
        Some((line.parse::<usize>().ok()?, message))
    };
    let (line, message) = match (position_in(CHUNK), position_in(environment::CHUNK)) {
        (Some((line, message)), _) => (Some(line), message),
        (_, Some((_, message))) => (None, message),
        _ => (None, text),
    };
    (line, message.chars().take(MESSAGE_CHARS).collect())
}
