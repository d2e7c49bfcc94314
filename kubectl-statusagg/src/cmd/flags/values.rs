//! Flag values that need more than `FromStr`.

use std::{net::SocketAddr, time::Duration};

use crate::api::{
    condition,
    text::{is_dns_label, is_word},
};

/// Long enough to mean "never", and short enough to add to a clock.
const FOREVER: Duration = Duration::from_secs(10 * 365 * 24 * 60 * 60);

/// `500ms`, `1m30s`, or a number of seconds, as kubectl takes them.
pub fn duration(text: &str) -> Result<Duration, &'static str> {
    let of_seconds = |seconds| Duration::try_from_secs_f64(seconds).ok();
    let seconds = text.parse().ok().and_then(of_seconds);
    let duration = seconds.or_else(|| humantime::parse_duration(text).ok());
    let duration = duration.ok_or("expected a duration such as 10s or 2m")?;
    Ok(duration.min(FOREVER))
}

/// As [`duration`], where 0 means no limit.
pub fn timeout(text: &str) -> Result<Duration, &'static str> {
    duration(text).map(|timeout| if timeout.is_zero() { FOREVER } else { timeout })
}

/// A Gateway API controllerName.
pub fn controller_name(text: &str) -> Result<String, &'static str> {
    let is_valid = text.split_once('/').is_some_and(|(domain, path)| {
        domain.split('.').all(is_dns_label)
            && !path.is_empty()
            && is_word(path, "/-._~%!$&'()*+,;=:")
    });
    let valid = (is_valid && text.len() <= 253).then(|| text.to_owned());
    valid.ok_or("expected DOMAIN/PATH, such as example.com/aggregator")
}

/// The type of a condition.
pub fn condition_type(text: &str) -> Result<String, &'static str> {
    let valid = condition::is_valid_type(text).then(|| text.to_owned());
    valid.ok_or("expected a condition type, such as Ready or example.com/Synced")
}

/// `HOST:PORT`, or a port alone, which is on loopback.
pub fn listen_address(text: &str) -> Result<SocketAddr, &'static str> {
    if let Ok(port) = text.trim_start_matches(':').parse() {
        return Ok(SocketAddr::from(([127, 0, 0, 1], port)));
    }
    let expected = "expected PORT or IP:PORT, such as 0.0.0.0:8080";
    text.parse().or(Err(expected))
}

/// An empty one, as from a variable that is not set, would stand for all namespaces.
pub fn namespace(text: &str) -> Result<String, &'static str> {
    let valid = (!text.is_empty()).then(|| text.to_owned());
    valid.ok_or("expected the name of a namespace")
}
