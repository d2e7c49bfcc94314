//! Messages for a name that is not known.

/// More names than this are no help in a message.
const MOST_LISTED: usize = 24;

/// Such as "unknown step `aply`; did you mean `apply`?". If no name is near, it lists them.
pub fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let mut known: Vec<&str> = known.into_iter().collect();
    match nearest(name, known.iter().copied()) {
        None => format!("unknown {what} `{name}`"),
        Some(nearest) if is_near(name, nearest) || known.len() > MOST_LISTED => {
            format!("unknown {what} `{name}`; did you mean `{nearest}`?")
        }
        Some(_) => {
            known.sort_unstable();
            known.dedup();
            format!("unknown {what} `{name}`; there are: {}.", known.join(", "))
        }
    }
}

pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    known.into_iter().min_by_key(|known| distance(name, known))
}

/// Whether `name` could be a slip of the finger for `known`.
pub fn is_near(name: &str, known: &str) -> bool {
    distance(name, known) <= known.len().div_ceil(3)
}

/// The number of slips between two names, whatever their case.
pub fn distance(name: &str, known: &str) -> usize {
    strsim::osa_distance(&name.to_lowercase(), &known.to_lowercase())
}
