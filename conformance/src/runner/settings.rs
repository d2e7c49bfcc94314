//! The options of a run.

use std::path::PathBuf;
use std::time::Duration;

use super::plugin::Plugin;

/// How scenarios are run.
#[derive(Debug, Clone)]
pub struct Settings {
    /// Needed only by scenarios that run it.
    pub plugin: Option<Plugin>,
    /// How long an expectation is polled, unless its step says otherwise.
    pub timeout: Duration,
    /// Skips a scenario whose `requires` is unmet, in place of failing it.
    pub allow_skips: bool,
    /// Where to save the objects of a scenario that did not pass.
    pub artifacts: Option<PathBuf>,
    /// Leaves the namespaced objects of a scenario that did not pass.
    pub keep: bool,
    /// The scenarios were bound to one namespace that exists.
    pub shared_namespace: bool,
    /// Gateway API features beside those that the GatewayClass lists.
    pub features: Vec<String>,
    /// Fails a scenario that has a warning.
    pub strict: bool,
    /// Starts no scenario after a failure that is not known.
    pub fail_fast: bool,
}

impl Settings {
    /// How long an operator gets to come up, which may include compiling it.
    pub fn start_timeout(&self) -> Duration {
        self.timeout.saturating_mul(4)
    }
}

impl Default for Settings {
    fn default() -> Self {
        let timeout = Duration::from_secs(30);
        Self {
            plugin: None,
            timeout,
            allow_skips: false,
            artifacts: None,
            keep: false,
            shared_namespace: false,
            features: Vec::new(),
            strict: false,
            fail_fast: false,
        }
    }
}
