//! The format and the level of what goes to stderr.

use std::{
    fmt,
    sync::atomic::{AtomicBool, Ordering},
};

use serde_json::{Map, Value};
use tracing::{Event, Level, Subscriber, field::Field};
use tracing_subscriber::{
    filter::Targets,
    fmt::{FmtContext, FormatEvent, FormatFields, format::Writer},
    prelude::*,
    registry::LookupSpan,
};

use crate::api::{Timestamp, json, text};

static IS_JSON: AtomicBool = AtomicBool::new(false);

/// `verbosity` is kubectl's `-v`: from 1 on it shows logins, lists and retries, and from 6 on each request.
pub fn start(verbosity: u8) {
    let level = match verbosity {
        0 => Level::INFO,
        1..6 => Level::DEBUG,
        6.. => Level::TRACE,
    };
    // A library's log may quote a header or a body, and so a token or a Secret.
    let only_ours = Targets::new().with_target(env!("CARGO_CRATE_NAME"), level);
    let lines = tracing_subscriber::fmt::layer()
        .event_format(Line)
        .with_writer(std::io::stderr);
    // There is nowhere to report that stderr is closed.
    tracing_subscriber::registry()
        .with(only_ours)
        .with(lines.log_internal_errors(false))
        .init();
}

/// From now on, each line is a JSON object.
pub fn use_json() {
    IS_JSON.store(true, Ordering::Relaxed);
}

pub fn is_json() -> bool {
    IS_JSON.load(Ordering::Relaxed)
}

/// `warning: words`, or an object with `time`, `level`, `message` and the event's other fields.
struct Line;

impl<S, N> FormatEvent<S, N> for Line
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(
        &self,
        _: &FmtContext<'_, S, N>,
        mut out: Writer<'_>,
        event: &Event<'_>,
    ) -> fmt::Result {
        let mut fields = Map::new();
        event.record(&mut |field: &Field, value: &dyn fmt::Debug| {
            let value = text::printable(&format!("{value:?}"));
            fields.insert(field.name().to_owned(), value.into());
        });
        let level = match *event.metadata().level() {
            Level::ERROR => "error",
            Level::WARN => "warning",
            Level::INFO => "info",
            _ => "debug",
        };
        let message = fields.get("message").map_or("", json::text);
        let line = match level {
            _ if is_json() => {
                fields.insert("time".to_owned(), Timestamp::now().to_string().into());
                fields.insert("level".to_owned(), level.into());
                Value::from(fields).to_string()
            }
            "info" => message.to_owned(),
            _ => format!("{level}: {message}"),
        };
        writeln!(out, "{}", text::without_ci_commands(&line))
    }
}
