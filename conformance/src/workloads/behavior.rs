//! What a simulated container is asked to do.

use std::str::FromStr;

use k8s_openapi::jiff::SignedDuration;
use serde_json::Value;

use crate::api::text;

/// On a pod or its namespace: `[CONTAINER=|IMAGE=]BEHAVIOR`, or several with commas between them.
pub const ANNOTATION: &str = "statusagg.io/simulate";

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Behavior {
    /// A server becomes ready. A Job's container or an init container completes.
    #[default]
    Healthy,
    /// Healthy, without waiting for the end of a back-off.
    Recovered,
    BadImage,
    /// Exits with 1 after this long.
    Crash(SignedDuration),
    /// Is killed for its memory after this long.
    OutOfMemory(SignedDuration),
    FailingReadiness,
    FailingLiveness,
    /// Takes this long to become ready, or to complete.
    SlowStart(SignedDuration),
}

impl FromStr for Behavior {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        let time = |prefix| word.strip_prefix(prefix)?.parse::<SignedDuration>().ok();
        let behavior = match word {
            "healthy" => Some(Self::Healthy),
            "recovered" => Some(Self::Recovered),
            "bad-image" => Some(Self::BadImage),
            "crash" => Some(Self::Crash(SignedDuration::ZERO)),
            "oom" => Some(Self::OutOfMemory(SignedDuration::ZERO)),
            "failing-readiness" => Some(Self::FailingReadiness),
            "failing-liveness" => Some(Self::FailingLiveness),
            _ => time("crash-after-")
                .map(Self::Crash)
                .or(time("oom-after-").map(Self::OutOfMemory))
                .or(time("slow-start-").map(Self::SlowStart)),
        };
        behavior.ok_or_else(|| {
            format!(
                "unknown behavior `{word}`; there are: healthy, recovered, bad-image, crash, crash-after-TIME, oom, \
                 oom-after-TIME, failing-readiness, failing-liveness, slow-start-TIME"
            )
        })
    }
}

impl Behavior {
    /// The pod's annotation decides, then the namespace's, and then the image's tag. An entry that
    /// names no container or image leaves init containers alone, so that the others get to run.
    pub fn of(container: &Value, is_init: bool, annotated: [&Value; 2]) -> Result<Self, String> {
        let (name, image) = (text(&container["name"]), text(&container["image"]));
        let mut entries = annotated
            .into_iter()
            .flat_map(|object| text(&object["metadata"]["annotations"][ANNOTATION]).split(','));
        let asked = entries.find_map(|entry| match entry.trim().split_once('=') {
            Some((subject, word)) => (subject == name || subject == image).then_some(word),
            None => Some(entry.trim()).filter(|word| !word.is_empty() && !is_init),
        });
        let tagged = || image.rsplit_once(':')?.1.parse().ok();
        asked.map_or_else(|| Ok(tagged().unwrap_or_default()), str::parse)
    }
}
