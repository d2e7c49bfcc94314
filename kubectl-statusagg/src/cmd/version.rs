//! `version`.

use serde_json::json;

use super::Exit;
use crate::terminal;

/// Print the plugin's version
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  kubectl statusagg version -o json")]
pub struct Args {
    /// The output format
    #[arg(short, long, value_name = "FORMAT", value_parser = ["json", "yaml"])]
    output: Option<String>,
}

pub fn run(args: &Args) -> anyhow::Result<Exit> {
    let version = concat!("v", env!("CARGO_PKG_VERSION"));
    match args.output.as_deref() {
        Some("json") => terminal::print_json(&json!({"version": version}))?,
        Some(_) => terminal::print_yaml(&json!({"version": version}))?,
        None => _ = terminal::print(&format!("kubectl statusagg {version}\n")),
    }
    Ok(Exit::Done)
}
