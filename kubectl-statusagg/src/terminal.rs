//! The edge towards the user: data on stdout, everything else on stderr.

use std::{
    fmt::Display,
    io::{self, Write},
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

use crate::api::{Paint, text, yaml};

static LOST_OUTPUT: AtomicBool = AtomicBool::new(false);

/// Writes data in which no CI runner finds a command, and returns whether anyone is still reading.
/// A closed pipe is no error: `| head` must not stop the writes to a hub halfway.
pub fn print(data: &str) -> bool {
    let mut stdout = io::stdout().lock();
    let result = stdout
        .write_all(text::without_ci_commands(data).as_bytes())
        .and_then(|()| stdout.flush());
    if let Err(cause) = &result
        && cause.kind() != io::ErrorKind::BrokenPipe
        && !LOST_OUTPUT.swap(true, Ordering::Relaxed)
    {
        tracing::error!("cannot write the output: {cause}");
    }
    result.is_ok()
}

/// Whether output was lost for another reason than a closed pipe, such as a full disk.
pub fn lost_output() -> bool {
    LOST_OUTPUT.load(Ordering::Relaxed)
}

/// Writes one line of data that may hold text from a cluster.
pub fn print_line(line: impl Display) -> bool {
    print(&(text::printable(&line.to_string()) + "\n"))
}

pub fn print_json(value: &impl Serialize) -> anyhow::Result<()> {
    print(&(text::escape(&serde_json::to_string_pretty(value)?) + "\n"));
    Ok(())
}

pub fn print_yaml(value: &impl Serialize) -> anyhow::Result<()> {
    print(&yaml::to_yaml(value)?);
    Ok(())
}

/// Colour where stdout is a terminal that takes it, and `NO_COLOR` is not set.
pub fn paint() -> Paint {
    match anstream::stdout().current_choice() {
        anstream::ColorChoice::AlwaysAnsi => Paint::Colour,
        _ => Paint::Plain,
    }
}

/// A bar on stderr that shows only on a terminal, and leaves nothing behind.
pub fn progress(what: &'static str, total: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {prefix} {pos}/{len} {wide_msg}");
    let bar = ProgressBar::new(total as u64)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_prefix(what)
        .with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(120));
    }
    bar
}
