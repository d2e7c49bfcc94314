//! Builds the globals that a script sees. What needs no help from Rust is in `prelude.lua`.

use std::{rc::Rc, sync::LazyLock};

use k8s_openapi::jiff::Timestamp;
use mlua::{
    Error, Function, IntoLua, Lua, LuaOptions, LuaString, MultiValue, Result, StdLib, Table, Value,
    Variadic, chunk::ChunkMode,
};

use super::{
    Operation,
    budget::Budget,
    calendar, convert, error,
    pattern::{self, Capture, Match},
    pod,
};
use crate::api::Quantity;

/// The name under which Lua reports positions in the prelude.
pub const CHUNK: &str = "=prelude";

static PRELUDE: LazyLock<std::result::Result<Vec<u8>, String>> =
    LazyLock::new(|| compile(CHUNK, include_str!("prelude.lua")).map_err(|it| it.to_string()));

/// Compiles source text. Bytecode is refused, because Lua does not verify it.
pub fn compile(chunk: &str, source: &str) -> Result<Vec<u8>> {
    let lua = Lua::new_with(StdLib::NONE, LuaOptions::default())?;
    let chunk = lua.load(source).set_name(chunk).set_mode(ChunkMode::Text);
    Ok(chunk.into_function()?.dump(false))
}

/// A state with Karmada's libraries and nothing else, but for two more functions that Argo CD has.
pub fn new(budget: &Rc<Budget>, operation: Operation, now: Timestamp) -> Result<Lua> {
    let libraries = StdLib::TABLE | StdLib::STRING | StdLib::MATH;
    let lua = Lua::new_with(libraries, LuaOptions::default())?;
    lua.globals().set("os", os(&lua, now)?)?;
    let string: Table = lua.globals().get("string")?;
    string.set("find", find(&lua, Rc::clone(budget))?)?;

    let open_kube = lua.create_function(|lua, ()| kube(lua))?;
    // An error from Rust reaches `pcall` as userdata, where scripts expect a string.
    let as_text = lua.create_function(|lua, caught: Value| match caught {
        Value::Error(caught) => error::message(&caught).into_lua(lua),
        other => Ok(other),
    })?;
    lua.load(PRELUDE.as_deref().map_err(Error::runtime)?)
        .set_mode(ChunkMode::Binary)
        .call::<()>((open_kube, as_text, operation == Operation::ArgoHealth))?;
    Ok(lua)
}

fn os(lua: &Lua, now: Timestamp) -> Result<Table> {
    let time = lua.create_function(move |_, date: Option<Table>| {
        date.map_or(Ok(now.as_second()), |date| calendar::seconds(&date))
    })?;
    let date = lua.create_function(move |lua, (format, at): (Option<String>, Option<i64>)| {
        let format = format.as_deref().unwrap_or("%c");
        calendar::date(lua, format, at.unwrap_or(now.as_second()))
    })?;
    lua.create_table_from([("time", time), ("date", date)])
}

/// `string.find`, on which the prelude builds `match` and `gmatch`.
fn find(lua: &Lua, budget: Rc<Budget>) -> Result<Function> {
    type Arguments = (LuaString, LuaString, Option<i64>, bool);
    lua.create_function(move |lua, (text, pattern, from, plain): Arguments| {
        let (text, pattern) = (text.as_bytes(), pattern.as_bytes());
        let from = offset(from.unwrap_or(1), text.len());
        let found = if plain {
            memchr::memmem::find(&text[from..], &pattern).map(|at| Match {
                range: from + at..from + at + pattern.len(),
                captures: Vec::new(),
            })
        } else {
            pattern::find(&pattern, &text, from, &budget)?
        };
        let Some(Match { range, captures }) = found else {
            return Ok(MultiValue::from_iter([Value::Nil]));
        };
        let captures = captures.into_iter().map(|capture| match capture {
            Capture::Position(at) => (at + 1).into_lua(lua),
            Capture::Text(range) => lua.create_string(&text[range]).map(Value::String),
        });
        let ends = [(range.start + 1).into_lua(lua), range.end.into_lua(lua)];
        ends.into_iter().chain(captures).collect()
    })
}

/// Lua counts from 1, or back from the end if the position is negative.
fn offset(position: i64, length: usize) -> usize {
    let distance = usize::try_from(position.unsigned_abs()).unwrap_or(usize::MAX);
    if position < 0 {
        length.saturating_sub(distance)
    } else {
        distance.saturating_sub(1).min(length)
    }
}

fn kube(lua: &Lua) -> Result<Table> {
    let add = lua.create_function(|_, terms: Variadic<Option<LuaString>>| {
        let mut sum = Quantity::default();
        for term in terms {
            sum = sum.plus(quantity(term.as_ref())?)?;
        }
        Ok(sum.to_string())
    })?;
    let number = lua.create_function(|_, text: Option<LuaString>| {
        let number = quantity(text.as_ref())?.to_f64();
        if number < 0.0 {
            let problem = "getResourceQuantity does not take a negative quantity";
            return Err(Error::runtime(problem));
        }
        Ok(number)
    })?;
    let requirements = lua.create_function(|lua, template: Table| {
        convert::to_lua(lua, &pod::requirements(&pod_spec(template)?)?)
    })?;
    let dependencies =
        lua.create_function(|lua, (template, namespace): (Table, Option<String>)| {
            let namespace = namespace.as_deref().unwrap_or("default");
            convert::to_lua(lua, &pod::dependencies(&pod_spec(template)?, namespace)?)
        })?;
    lua.create_table_from([
        ("resourceAdd", add),
        ("getResourceQuantity", number),
        ("accuratePodRequirements", requirements),
        ("getPodDependencies", dependencies),
    ])
}

/// Nil counts as zero.
fn quantity(text: Option<&LuaString>) -> Result<Quantity> {
    text.map_or(Ok(Quantity::default()), |text| {
        Ok(text.to_str()?.parse()?)
    })
}

fn pod_spec(template: Table) -> Result<serde_json::Value> {
    convert::to_json(&template.raw_get("spec")?, "spec").map_err(Error::runtime)
}
