//! How many members may be down, or fall short of a goal.

use std::str::FromStr;

/// A number of members, written as a PodDisruptionBudget's `maxUnavailable` is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Count(usize),
    Percent(usize),
}

impl Limit {
    /// How many that is of `all` members. A percentage is rounded down.
    pub fn of(self, all: usize) -> usize {
        match self {
            Self::Count(count) => count,
            Self::Percent(percent) => all * percent / 100,
        }
    }
}

impl FromStr for Limit {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match (text.strip_suffix('%').map(str::parse), text.parse()) {
            (Some(Ok(percent @ ..=100)), _) => Ok(Self::Percent(percent)),
            (_, Ok(count)) => Ok(Self::Count(count)),
            _ => Err("expected a number of members, or a whole percentage from 0% to 100%"),
        }
    }
}

/// The members that may be down without voting.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Allowance {
    /// Any members, while no more than this many are down.
    UpTo(Limit),
    Named(Vec<String>),
}

impl Default for Allowance {
    fn default() -> Self {
        Self::UpTo(Limit::Count(0))
    }
}

impl Allowance {
    /// Whether `member` is excused, at a time when `down` of `all` members are unreachable.
    pub fn excuses(&self, member: &str, down: usize, all: usize) -> bool {
        match self {
            Self::UpTo(limit) => down <= limit.of(all),
            Self::Named(names) => names.iter().any(|name| name == member),
        }
    }
}

/// A limit, or names with commas between them.
impl FromStr for Allowance {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.parse() {
            Err(_) if !text.ends_with('%') => Ok(Self::Named(
                text.split(',').map(|name| name.trim().to_owned()).collect(),
            )),
            limit => limit.map(Self::UpTo),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_percentage_is_rounded_down() {
        let of = |text: &str, all| text.parse::<Limit>().unwrap().of(all);
        assert_eq!(
            [of("33%", 3), of("34%", 3), of("10%", 200), of("2", 1)],
            [0, 1, 20, 2]
        );
    }

    #[test]
    fn a_bad_percentage_is_not_taken_for_a_name() {
        for text in ["101%", "0.5%", "-1%", "%"] {
            assert!(text.parse::<Allowance>().is_err(), "{text}");
        }
    }
}
