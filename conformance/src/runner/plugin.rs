//! The plugin under test, run as users run it: through kubectl.

use std::path::{Path, PathBuf};

use crate::process::{find_program, is_executable};

pub const NAME: &str = "kubectl-statusagg";

/// The programs behind `kubectl statusagg`.
#[derive(Debug, Clone)]
pub struct Plugin {
    program: PathBuf,
    pub(super) kubectl: PathBuf,
}

impl Plugin {
    /// Takes `path`, else the plugin beside this program, else the one on `PATH`. The error says what is missing.
    pub fn find(path: Option<&Path>) -> Result<Self, String> {
        let program = match path {
            Some(path) => std::path::absolute(path)
                .ok()
                .filter(|path| is_executable(path))
                .ok_or_else(|| {
                    format!("--plugin: {} is not a file that can be run", path.display())
                })?,
            None => std::env::current_exe()
                .ok()
                .map(|own| own.with_file_name(NAME))
                .filter(|path| is_executable(path))
                .or_else(|| find_program(NAME))
                .ok_or_else(|| {
                    format!("{NAME} is not on PATH; install it, or name it with --plugin")
                })?,
        };
        let kubectl = find_program("kubectl").ok_or(
            "kubectl, which runs the plugin, is neither in KUBEBUILDER_ASSETS nor on PATH",
        )?;
        Ok(Self { program, kubectl })
    }

    pub fn path(&self) -> &Path {
        &self.program
    }
}
