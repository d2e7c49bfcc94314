//! Compiles one script, and calls its function in a fresh, bounded Lua state.

use std::cell::Cell;
use std::fmt;
use std::rc::Rc;
use std::sync::Arc;

use k8s_openapi::jiff::Timestamp;
use mlua::chunk::ChunkMode;
use mlua::{HookTriggers, Lua, MultiValue, VmState};
use serde_json::Value;

use super::budget::{Budget, MEMORY_MIB};
use super::{Cause, Error, Failure, Operation, convert, environment, error, ordering};

/// The name under which Lua reports positions in the user's script.
const CHUNK: &str = "=script";
/// Lua's own words for a refused allocation.
const NO_MEMORY: &str = "not enough memory";
/// A message ends up in tables and logs, and a script can raise one of any size.
const MESSAGE_CHARS: usize = 500;

#[derive(Clone)]
pub struct Program {
    rule: String,
    operation: Operation,
    bytecode: Arc<[u8]>,
    /// Whether it names the one library that tells the time.
    pub may_read_clock: bool,
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {}", self.operation.key(), self.rule)
    }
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

    /// Calls the operation's function, and hands what it returns to `read`.
    pub fn call<T>(
        &self,
        arguments: &[&Value],
        now: Timestamp,
        read: impl FnOnce(mlua::Value) -> Result<T, Cause>,
    ) -> Result<T, Error> {
        let call = Call::start(self.operation, now)
            .map_err(|error| self.failure(None, Cause::Raised(error::message(&error))))?;
        let outcome = call.run(self, arguments);
        call.lua.remove_hook();
        let line = call.line.get();
        if call.budget.is_spent() {
            return Err(self.failure(line, Cause::OutOfTime));
        }
        match outcome {
            Ok(Some(result)) => read(result).map_err(|cause| self.failure(line, cause)),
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

    fn failure(&self, line: Option<usize>, cause: Cause) -> Error {
        Error::Failed(Failure {
            rule: self.rule.clone(),
            operation: self.operation,
            line,
            cause,
        })
    }
}

/// The state of one call.
struct Call {
    lua: Lua,
    budget: Rc<Budget>,
    /// The script's latest line. Lua has no position for a failed allocation or a bad result.
    line: Rc<Cell<Option<usize>>>,
}

impl Call {
    fn start(operation: Operation, now: Timestamp) -> mlua::Result<Self> {
        let budget = Rc::new(Budget::start()?);
        Ok(Self {
            lua: environment::new(&budget, operation, now)?,
            budget,
            line: Rc::default(),
        })
    }

    /// Returns `None` if the script does not define the function.
    fn run(&self, program: &Program, arguments: &[&Value]) -> mlua::Result<Option<mlua::Value>> {
        let arguments = arguments
            .iter()
            .map(|argument| convert::to_lua(&self.lua, argument))
            .collect::<mlua::Result<MultiValue>>()?;
        self.enforce_limits()?;
        let chunk = self
            .lua
            .load(&*program.bytecode)
            .set_mode(ChunkMode::Binary);
        let Some(function) = program.operation.function() else {
            self.lua.globals().raw_set("obj", arguments.front())?;
            return chunk.call(()).map(Some);
        };
        chunk.exec()?;
        match self.lua.globals().raw_get(function)? {
            mlua::Value::Function(function) => function.call(arguments).map(Some),
            _ => Ok(None),
        }
    }

    fn enforce_limits(&self) -> mlua::Result<()> {
        self.lua
            .set_memory_limit(self.lua.used_memory() + (MEMORY_MIB << 20))?;
        let (budget, line) = (Rc::clone(&self.budget), Rc::clone(&self.line));
        // A line event also fires on entering a function and on each turn of a one-line loop.
        self.lua
            .set_hook(HookTriggers::EVERY_LINE, move |_, frame| {
                budget.check()?;
                if frame.source().source.as_deref() == Some(CHUNK) {
                    line.set(frame.current_line());
                }
                Ok(VmState::Continue)
            })
    }
}

/// Splits Lua's `chunk:line: message`. A line of the prelude would mean nothing to the user.
fn locate(text: &str) -> (Option<usize>, String) {
    let position_in = |chunk: &str| {
        let rest = text
            .strip_prefix(chunk.trim_start_matches('='))?
            .strip_prefix(':')?;
        let (line, message) = rest.split_once(": ")?;
        Some((line.parse::<usize>().ok()?, message))
    };
    let (line, message) = match (position_in(CHUNK), position_in(environment::CHUNK)) {
        (Some((line, message)), _) => (Some(line), message),
        (_, Some((_, message))) => (None, message),
        _ => (None, text),
    };
    (line, message.chars().take(MESSAGE_CHARS).collect())
}
