//! Messages for a name that is not known.

/// Such as "unknown step `aply`; did you mean `apply`?".
pub fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let nearest = known
        .into_iter()
        .min_by_key(|known| strsim::osa_distance(&name.to_lowercase(), &known.to_lowercase()));
    match nearest {
        Some(nearest) => format!("unknown {what} `{name}`; did you mean `{nearest}`?"),
        None => format!("unknown {what} `{name}`"),
    }
}
