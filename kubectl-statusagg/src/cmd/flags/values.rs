//! Flag values that need more than `FromStr`.

use std::{net::SocketAddr, time::Duration};

use crate::api::{
    condition,
    text::{is_dns_label, is_word},
};

/// Long enough to mean "never", and short enough to add to a clock.
const FOREVER: Duration = Duration::from_secs(10 * 365 * 24 * 60 * 60);

/// `500ms`, `1m30s`, or a number of seconds, as kubectl takes them.
pub fn duration(text: &str) -> Result<Duration, String> {
    let seconds = text
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let duration = seconds.or_else(|| humantime::parse_duration(text).ok());
    duration
        .map(|d| d.min(FOREVER))
        .ok_or_else(|| "expected a duration such as 10s or 2m".to_owned())
}

/// As [`duration`], where 0 means no limit.
pub fn timeout(text: &str) -> Result<Duration, String> {
    duration(text).map(|timeout| if timeout.is_zero() { FOREVER } else { timeout })
}

/// A Gateway API controllerName.
pub fn controller_name(text: &str) -> Result<String, String> {
    let is_valid = text.split_once('/').is_some_and(|(domain, path)| {
        domain.split('.').all(is_dns_label)
            && !path.is_empty()
            && is_word(path, "/-._~%!$&'()*+,;=:")
    });
    if is_valid && text.len() <= 253 {
        Ok(text.to_owned())
    } else {
        Err("expected DOMAIN/PATH, such as example.com/aggregator".to_owned())
    }
}

/// The type of a condition.
pub fn condition_type(text: &str) -> Result<String, String> {
    let valid = condition::is_valid_type(text).then(|| text.to_owned());
    valid.ok_or_else(|| "expected a condition type, such as Ready or example.com/Synced".to_owned())
}

/// `HOST:PORT`, or a port alone, which is on loopback.
pub fn listen_address(text: &str) -> Result<SocketAddr, String> {
    let port = text
        .trim_start_matches(':')
        .parse()
        .map(|port| SocketAddr::from(([127, 0, 0, 1], port)));
    port.or_else(|_| text.parse())
        .map_err(|_| "expected PORT or IP:PORT, such as 0.0.0.0:8080".to_owned())
}

/// An empty one, as from a variable that is not set, would stand for all namespaces.
pub fn namespace(text: &str) -> Result<String, &'static str> {
    Some(text.to_owned())
        .filter(|name| !name.is_empty())
        .ok_or("expected the name of a namespace")
}
