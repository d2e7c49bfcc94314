//! `os.time` and `os.date`, always in UTC so that every machine computes the same status.

use k8s_openapi::jiff::{self, Span, Timestamp, civil::DateTime, tz::Offset};
use mlua::{Error, IntoLua, Lua, Result, Table, Value};

const FORMAT_BYTES: usize = 1024;

/// Seconds since the epoch. A field beyond its range carries over, as in C.
pub fn seconds(date: &Table) -> Result<i64> {
    let field = |name: &str, default: Option<i32>| {
        let value = date.get::<Option<i32>>(name)?.or(default);
        let missing = || Error::runtime(format!("the date table has no field '{name}'"));
        value.map(i64::from).ok_or_else(missing)
    };
    let months = (field("year", None)? - 1970) * 12 + field("month", None)? - 1;
    let hours = (field("day", None)? - 1) * 24 + field("hour", Some(12))?;
    let seconds = (hours * 60 + field("min", Some(0))?) * 60 + field("sec", Some(0))?;
    let start_of_month = || -> std::result::Result<Timestamp, jiff::Error> {
        let epoch = Offset::UTC.to_datetime(Timestamp::UNIX_EPOCH);
        Offset::UTC.to_timestamp(epoch.checked_add(Span::new().try_months(months)?)?)
    };
    Ok(start_of_month().map_err(Error::runtime)?.as_second() + seconds)
}

/// The time as text, or as a table if the format is `*t`.
pub fn date(lua: &Lua, format: &str, seconds: i64) -> Result<Value> {
    if format.len() > FORMAT_BYTES {
        let problem = format!("a date format may have {FORMAT_BYTES} bytes at most");
        return Err(Error::runtime(problem));
    }
    let time = Offset::UTC.to_datetime(Timestamp::from_second(seconds).map_err(Error::runtime)?);
    match format.trim_start_matches('!') {
        "*t" => fields(lua, time).map(Value::Table),
        format => text(format, time).into_lua(lua),
    }
}

fn fields(lua: &Lua, time: DateTime) -> Result<Table> {
    let table = lua.create_table_from([
        ("year", time.year()),
        ("month", time.month().into()),
        ("day", time.day().into()),
        ("hour", time.hour().into()),
        ("min", time.minute().into()),
        ("sec", time.second().into()),
        ("wday", time.weekday().to_sunday_one_offset().into()),
        ("yday", time.day_of_year()),
    ])?;
    table.set("isdst", false)?;
    Ok(table)
}

fn text(format: &str, time: DateTime) -> String {
    let strftime = |format: &str| time.strftime(format).to_string();
    let mut text = String::new();
    let mut characters = format.chars();
    while let Some(character) = characters.next() {
        if character != '%' {
            text.push(character);
            continue;
        }
        text += &match characters.next() {
            None | Some('%') => "%".to_owned(),
            Some('c') => strftime("%d %b %y %H:%M UTC"),
            Some('x') => strftime("%m/%d/%y"),
            Some('X') => strftime("%H:%M:%S"),
            Some('z') => "+0000".to_owned(),
            Some('Z') => "UTC".to_owned(),
            Some(known) if "aAbBdFHImMpPSwyY".contains(known) => strftime(&format!("%{known}")),
            Some(unknown) => format!("%{unknown}"),
        };
    }
    text
}
