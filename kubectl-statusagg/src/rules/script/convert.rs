//! Carries values between JSON and Lua, by Karmada's rules.

use std::collections::HashSet;
use std::ffi::c_void;

use mlua::{IntoLua, Lua, Table};
use serde_json::{Map, Number, Value};

/// A script can name one large string many times, so Lua's memory limit does not bound a result.
/// This is more than an API server accepts.
const RESULT_MIB: usize = 8;
/// What a value counts for, beside its text.
const VALUE_BYTES: usize = 8;
const DEPTH: usize = 100;

/// Nulls vanish, from lists too, and every number becomes a float.
pub fn to_lua(lua: &Lua, value: &Value) -> mlua::Result<mlua::Value> {
    Ok(match value {
        Value::Null => mlua::Value::Nil,
        Value::Bool(truth) => mlua::Value::Boolean(*truth),
        Value::Number(number) => number
            .as_f64()
            .map_or(mlua::Value::Nil, mlua::Value::Number),
        Value::String(text) => mlua::Value::String(lua.create_string(text)?),
        Value::Array(items) => {
            let table = lua.create_table_with_capacity(items.len(), 0)?;
            for item in items.iter().filter(|item| !item.is_null()) {
                table.raw_push(to_lua(lua, item)?)?;
            }
            mlua::Value::Table(table)
        }
        Value::Object(fields) => {
            let table = lua.create_table_with_capacity(0, fields.len())?;
            for (key, field) in fields {
                table.raw_set(key.as_str(), to_lua(lua, field)?)?;
            }
            mlua::Value::Table(table)
        }
    })
}

/// Says that a script's result is of the wrong type.
pub fn expected(what: &str, found: &mlua::Value) -> String {
    // mlua calls whole numbers integers, a type that scripts do not know.
    let found = found.type_name().replace("integer", "number");
    format!("expected {what}, got {found}")
}

/// Reads a table of fields as a status.
pub fn status(value: mlua::Value) -> Result<Value, String> {
    if !value.is_table() {
        return Err(expected("the status to be a table", &value));
    }
    match to_json(&value, "status")? {
        Value::Array(_) => Err("status is a list, not a table of fields".into()),
        status => Ok(status),
    }
}

/// Reads the status of a whole object, and nothing else of it.
pub fn status_of_object(value: mlua::Value) -> Result<Option<Value>, String> {
    let mlua::Value::Table(object) = value else {
        return Err(expected("the object", &value));
    };
    let found = get(&object, "status")?;
    // A script that returns the bare status would otherwise seem to have cleared it.
    if found.is_nil() && get(&object, "kind")?.is_nil() {
        return Err("expected the object, got a table with no kind and no status".into());
    }
    if found.is_nil() || is_empty_table(&found) {
        return Ok(None);
    }
    status(found).map(Some)
}

/// Converts a value, or says which part of it has no JSON form. `name` begins that path.
pub fn to_json(value: &mlua::Value, name: &str) -> Result<Value, String> {
    let mut encoder = Encoder {
        path: Vec::new(),
        seen: HashSet::new(),
        room: RESULT_MIB << 20,
    };
    let converted = encoder.value(value);
    converted.map_err(|problem| format!("{name}{} {problem}", encoder.path.concat()))
}

fn get(table: &Table, key: impl IntoLua) -> Result<mlua::Value, String> {
    table.raw_get(key).map_err(|error| error.to_string())
}

fn is_empty_table(value: &mlua::Value) -> bool {
    value.as_table().is_some_and(Table::is_empty)
}

struct Encoder {
    /// Where the encoder is; after a failure, where it stopped.
    path: Vec<String>,
    seen: HashSet<*const c_void>,
    room: usize,
}

impl Encoder {
    fn value(&mut self, value: &mlua::Value) -> Result<Value, String> {
        self.take(VALUE_BYTES)?;
        match value {
            mlua::Value::Nil => Ok(Value::Null),
            mlua::Value::Boolean(truth) => Ok(Value::Bool(*truth)),
            // mlua hands over each whole number that fits as an integer.
            mlua::Value::Integer(whole) => Ok(Value::from(*whole)),
            mlua::Value::Number(number) if *number == 0.0 => Ok(Value::from(0)),
            mlua::Value::Number(number) => Number::from_f64(*number)
                .map(Value::Number)
                .ok_or_else(|| "is not a finite number".into()),
            mlua::Value::String(text) => self.text(text).map(Value::String),
            mlua::Value::Table(table) => self.table(table),
            other => Err(format!("is a {}", other.type_name())),
        }
    }

    fn text(&mut self, text: &mlua::LuaString) -> Result<String, String> {
        self.take(text.as_bytes().len())?;
        Ok(text.to_string_lossy())
    }

    fn table(&mut self, table: &Table) -> Result<Value, String> {
        if self.path.len() >= DEPTH {
            self.path.truncate(1);
            return Err(format!("is nested more than {DEPTH} deep"));
        }
        if !self.seen.insert(table.to_pointer()) {
            return Err("is a table that is referenced twice".into());
        }
        let mut names = Vec::new();
        let (mut count, mut last) = (0, 0);
        for pair in table.pairs::<mlua::Value, mlua::Value>() {
            match pair.map_err(|error| error.to_string())?.0 {
                mlua::Value::Integer(index @ 1..) => (count, last) = (count + 1, last.max(index)),
                mlua::Value::String(name) => {
                    self.take(name.as_bytes().len())?;
                    names.push(name.as_bytes().to_vec());
                }
                _ => return Err("has a key that is neither a name nor a list index".into()),
            }
        }
        match (count, names.is_empty()) {
            (0, _) => self.object(table, names),
            (_, false) => Err("mixes list items with named fields".into()),
            _ if count != last => Err("is a list with gaps".into()),
            // An empty table keeps its place in a list, as an empty object.
            _ => (1..=count)
                .map(|index| self.child(format!("[{index}]"), &get(table, index)?))
                .collect(),
        }
    }

    /// An empty table could be a list or an object, so a field that holds one is left out.
    fn object(&mut self, table: &Table, mut names: Vec<Vec<u8>>) -> Result<Value, String> {
        // Lua's order varies, and the same fault should always give the same message.
        names.sort();
        let mut fields = Map::new();
        for name in names {
            let value = get(table, mlua::LuaString::wrap(&name))?;
            if !is_empty_table(&value) {
                let name = String::from_utf8_lossy(&name).into_owned();
                let value = self.child(format!(".{name:.64}"), &value)?;
                fields.insert(name, value);
            }
        }
        Ok(Value::Object(fields))
    }

    fn child(&mut self, step: String, value: &mlua::Value) -> Result<Value, String> {
        self.path.push(step);
        let value = self.value(value)?;
        self.path.pop();
        Ok(value)
    }

    fn take(&mut self, bytes: usize) -> Result<(), String> {
        let Some(room) = self.room.checked_sub(bytes) else {
            self.path.clear();
            return Err(format!("is larger than {RESULT_MIB} MiB"));
        };
        self.room = room;
        Ok(())
    }
}
