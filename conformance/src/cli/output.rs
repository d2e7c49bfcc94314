//! Where the reports of `run` go.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::ValueEnum;

use super::{Error, note, print};
use crate::provider::SetupLog;
use crate::redact::printable;
use crate::report::{junit, markdown, scorecard, text};
use crate::runner::{Outcome, Verdict};

#[derive(Debug, clap::Args)]
pub struct OutputArgs {
    /// The form of the report
    #[arg(short, long, default_value = "text")]
    output: Format,
    /// Also write the report to a file, such as junit=junit.xml or markdown=summary.md
    #[arg(long = "report", value_name = "FORMAT=FILE", value_parser = report_file)]
    reports: Vec<(Format, PathBuf)>,
    /// Save the objects and output of each scenario that does not pass, and the output of --setup and --start
    #[arg(long, value_name = "DIR")]
    pub artifacts: Option<PathBuf>,
    /// Show the values that can be secret, such as those of variables, ConfigMaps and custom resources. A Secret's stay hidden
    #[arg(long)]
    pub show_values: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    /// The operator scorecard's v1alpha3 TestList
    Json,
    /// JUnit XML
    #[value(alias = "junit")]
    Xunit,
    /// For a CI job's summary
    Markdown,
}

fn report_file(text: &str) -> Result<(Format, PathBuf), String> {
    let parts = text.split_once('=').filter(|(_, file)| !file.is_empty());
    parts
        .and_then(|(format, file)| Some((Format::from_str(format, false).ok()?, file.into())))
        .ok_or_else(|| {
            "expected FORMAT=FILE, with the format text, json, junit or markdown".to_owned()
        })
}

impl Format {
    fn render(self, outcomes: &[Outcome], elapsed: Duration) -> Result<String, Error> {
        let report = match self {
            Self::Text => text::render(outcomes, elapsed),
            Self::Json => format!("{:#}", scorecard::test_list(outcomes)),
            Self::Xunit => junit::render(outcomes, elapsed).map_err(std::io::Error::other)?,
            Self::Markdown => markdown::render(outcomes, elapsed),
        };
        Ok(report.trim_end().to_owned())
    }
}

impl OutputArgs {
    pub fn progress(&self, outcome: &Outcome) {
        if outcome.verdict.why_not_run().is_some() {
            // The report counts these.
        } else if self.output == Format::Text && !matches!(outcome.verdict, Verdict::Skipped(_)) {
            // If standard output is broken, the report will say so.
            let _ = print(text::line(outcome));
        } else {
            note(text::line(outcome));
        }
    }

    /// Prints the report, and writes its files. `logs` count only if a scenario did not pass.
    pub fn report(
        &self,
        outcomes: &[Outcome],
        logs: &[SetupLog],
        elapsed: Duration,
    ) -> Result<(), Error> {
        let has_failed = outcomes.iter().any(|it| it.verdict.failure().is_some());
        if self.output != Format::Text {
            note(Format::Text.render(outcomes, elapsed)?);
        }
        print(self.output.render(outcomes, elapsed)?)?;
        for (format, file) in &self.reports {
            let mut content = format.render(outcomes, elapsed)? + "\n";
            if *format == Format::Text {
                let lines: String = outcomes
                    .iter()
                    .map(|outcome| text::line(outcome) + "\n")
                    .collect();
                content.insert_str(0, &lines);
            }
            write(file, &content)?;
        }
        if let Some(folder) = self.artifacts.as_ref().filter(|_| has_failed) {
            for log in logs {
                write(
                    &folder.join(format!("{}.log", log.name)),
                    &printable(&log.text),
                )?;
            }
        }
        Ok(())
    }
}

fn write(file: &Path, content: &str) -> Result<(), Error> {
    std::fs::create_dir_all(file.with_file_name(""))
        .and_then(|()| std::fs::write(file, content))
        .map_err(|error| Error::BadInput(format!("cannot write {}: {error}", file.display())))
}
