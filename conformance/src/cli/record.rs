//! `--record-known-failures`, which writes a run's failures into the configuration file.

use std::io::Write;
use std::path::Path;

use super::{Error, note};
use crate::config::{Config, known_failures};
use crate::input;
use crate::runner::Outcome;

/// Updates the file, and the outcomes to what the file then says.
pub fn record(config: &Config, file: &Path, outcomes: &mut [Outcome]) -> Result<(), Error> {
    let list = known_failures::updated(config, outcomes);
    if list == config.known_failures {
        note(format!(
            "The known failures in {} are up to date.",
            file.display()
        ));
        return Ok(());
    }
    let failed = |problem: String| {
        Error::BadInput(format!(
            "cannot record the failures in {}: {problem}",
            file.display()
        ))
    };
    let bytes = input::read_bytes(file).map_err(|error| failed(error.to_string()))?;
    let text = input::decode(&bytes).map_err(|fault| failed(fault.to_string()))?;
    let mut text = known_failures::rewrite(&text, &list).map_err(failed)?;
    if bytes.contains(&b'\r') {
        text = text.replace('\n', "\r\n");
    }
    replace(file, &text).map_err(|error| failed(error.to_string()))?;
    let config = Config::load(file)?;
    for outcome in outcomes {
        let reason = known_failures::reason(&config, &outcome.title);
        outcome.title.known_failure = reason.map(str::to_owned);
    }
    note(format!(
        "Updated the known failures in {}. Reword each new reason as you like.",
        file.display()
    ));
    Ok(())
}

/// A write that fails half-way must not cost the user the file.
fn replace(file: &Path, text: &str) -> std::io::Result<()> {
    let file = file.canonicalize()?;
    let mut draft = tempfile::NamedTempFile::new_in(file.with_file_name(""))?;
    draft.write_all(text.as_bytes())?;
    draft
        .as_file()
        .set_permissions(file.metadata()?.permissions())?;
    draft.persist(file)?;
    Ok(())
}
