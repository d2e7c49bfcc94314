//! A temporary folder that is removed even if this process is killed.

use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::cleanup::CleanupGuard;

/// A private temporary folder.
#[derive(Debug)]
pub struct TempDir {
    path: PathBuf,
    cleanup: CleanupGuard,
}

impl TempDir {
    pub fn new() -> io::Result<Self> {
        let owner_only = std::fs::Permissions::from_mode(0o700);
        let folder = tempfile::Builder::new()
            .prefix("statusagg-")
            .permissions(owner_only)
            .tempdir()?;
        // Processes that are killed at the same moment may still be writing there.
        let script = r#"rm -rf "$1" || { sleep 2; rm -rf "$1"; }"#;
        let cleanup = CleanupGuard::new(script, &[folder.path().as_os_str()])?;
        Ok(Self {
            path: folder.keep(),
            cleanup,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Lets the folder outlive this process.
    pub fn keep(&self) {
        self.cleanup.dismiss();
    }
}
