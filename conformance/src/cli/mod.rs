//! The command line.

mod author;
mod clusters;
mod mistakes;
mod output;
mod plan;
mod record;
mod run;
mod scorecard;
mod selection;
mod simulate;
mod up;
mod values;

use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::interrupt::interrupted;
use crate::{config, provider, redact, scenario};

const EXAMPLES: &str = "\
Examples:
  # Your operator, from the root of its repository
  statusagg-conformance init
  statusagg-conformance run

  # Where there is no statusagg-conformance.yaml: the plugin's own scenarios, on kind
  statusagg-conformance run

  # A Gateway controller that a script installs
  statusagg-conformance run --suite controller --setup ./install.sh --set gatewayClass=mine

  # A scenario of your own
  statusagg-conformance new my-case.yaml
  statusagg-conformance run my-case.yaml --provider local

Exit codes: 0 if all scenarios pass or are known to fail, 1 if not, 2 for bad input.";

/// Runs scenario YAMLs on Kubernetes clusters, and asserts that routes, policies and installations get populated status
#[derive(Parser)]
#[command(name = "statusagg-conformance", version, after_help = EXAMPLES)]
enum Command {
    /// Read an operator's repository, and write statusagg-conformance.yaml for `run`
    Init(author::InitArgs),
    /// Run scenarios
    Run(Box<run::Args>),
    /// Check scenarios and the configuration file, with no cluster
    Validate(author::ValidateArgs),
    /// Show scenarios with their labels and descriptions
    List(author::ListArgs),
    /// Write a scenario to start from
    New(author::NewArgs),
    /// Print the JSON Schema of a scenario or of the configuration file, for editors
    Schema {
        #[arg(default_value = "scenario")]
        of: SchemaOf,
    },
    /// Start clusters, run a command against them, and remove them
    Up(up::Args),
    /// Run as a custom test of the operator scorecard: print one TestStatus and nothing else
    Scorecard(scorecard::Args),
    #[command(hide = true)]
    Simulate(simulate::Args),
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum SchemaOf {
    Scenario,
    Config,
}

/// What ends a command early.
#[derive(Debug, thiserror::Error)]
enum Error {
    #[error("{0}")]
    BadInput(String),
    #[error("{}", .0.iter().map(ToString::to_string).collect::<Vec<_>>().join("\nerror: "))]
    Scenarios(Vec<scenario::Error>),
    #[error(transparent)]
    Clusters(#[from] provider::Error),
    #[error(transparent)]
    Host(#[from] std::io::Error),
}

/// The definition of the command line, from which the manual's reference is generated.
pub fn command() -> clap::Command {
    Command::command()
}

/// Runs the command that the process was given.
pub fn main() -> ExitCode {
    let result = match Command::try_parse() {
        Ok(Command::Run(args)) => run::run(&args),
        Ok(Command::Validate(args)) => author::validate(&args),
        Ok(Command::List(args)) => author::list(&args),
        Ok(Command::New(args)) => author::new(&args),
        Ok(Command::Init(args)) => author::init(&args),
        Ok(Command::Schema { of }) => {
            let schema = match of {
                SchemaOf::Scenario => scenario::json_schema(),
                SchemaOf::Config => config::json_schema(),
            };
            print(format!("{schema:#}")).map(|()| ExitCode::SUCCESS)
        }
        Ok(Command::Up(args)) => up::run(&args),
        Ok(Command::Scorecard(args)) => scorecard::run(&args),
        Ok(Command::Simulate(args)) => simulate::run(&args),
        Err(usage)
            if usage.use_stderr()
                && std::env::args_os()
                    .nth(1)
                    .is_some_and(|command| command == "scorecard") =>
        {
            scorecard::report_error(&Error::BadInput(usage.to_string()))
        }
        Err(usage) => usage.exit(),
    };
    if interrupted() {
        return ExitCode::from(130);
    }
    result.unwrap_or_else(|error| {
        note(format!("error: {error}"));
        error.exit_code()
    })
}

impl From<scenario::Error> for Error {
    fn from(error: scenario::Error) -> Self {
        Self::Scenarios(vec![error])
    }
}

impl Error {
    fn exit_code(&self) -> ExitCode {
        match self {
            Self::BadInput(_)
            | Self::Scenarios(_)
            | Self::Clusters(provider::Error::Lacking(_)) => ExitCode::from(2),
            Self::Clusters(_) | Self::Host(_) => ExitCode::FAILURE,
        }
    }
}

/// Writes data. A reader that has seen enough is no error.
fn print(text: impl AsRef<str>) -> Result<(), Error> {
    match writeln!(std::io::stdout(), "{}", redact::inert(text.as_ref())) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// Writes anything that is not data.
fn note(text: impl AsRef<str>) {
    // There is nowhere left to tell of a failure.
    let _ = writeln!(std::io::stderr(), "{}", redact::printable(text.as_ref()));
}

/// Parses a flag's `NAME=VALUE`.
fn assignment(text: &str) -> Result<(String, String), String> {
    match text.split_once('=') {
        Some((name, value))
            if scenario::variables::is_name(name) && !value.contains(['\n', '\r']) =>
        {
            Ok((name.to_owned(), value.to_owned()))
        }
        _ => Err("expected NAME=VALUE, on one line".to_owned()),
    }
}
