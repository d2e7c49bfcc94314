//! Kubernetes resource quantities, with exact sums and the API server's canonical text.

use std::{fmt, str::FromStr};

use serde_json::Value;

use super::json;

/// The smallest unit is 10^-9.
const NANO_DIGITS: i32 = 9;
const UNIT: i128 = 1_000_000_000;
/// By power of 1000, from nano.
const DECIMAL: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
/// By power of 1024.
const BINARY: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

#[derive(Debug, Clone, Copy, Default)]
pub struct Quantity {
    nanos: i128,
    notation: Notation,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Notation {
    #[default]
    Decimal,
    Binary,
    Exponent,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("'{0:.64}' is not a quantity")]
    Malformed(String),
    #[error("the sum of the quantities is too large")]
    Overflow,
}

impl Quantity {
    /// Whether two values are spellings of one quantity, as `0.5` and `"500m"` are.
    pub fn same(left: &Value, right: &Value) -> bool {
        let nanos = |value| Some(Self::parse(&json::spelled(value))?.nanos);
        nanos(left).is_some_and(|left| Some(left) == nanos(right))
    }

    /// The sum keeps the notation of its first term that is not zero.
    pub fn plus(self, other: Self) -> Result<Self, Error> {
        let nanos = self.nanos.checked_add(other.nanos).ok_or(Error::Overflow)?;
        let first = if self.nanos == 0 { other } else { self };
        Ok(Self { nanos, ..first })
    }

    pub fn larger(self, other: Self) -> Self {
        std::cmp::max_by_key(other, self, |it| it.nanos)
    }

    pub fn written_in(self, notation: Notation) -> Self {
        Self { notation, ..self }
    }

    pub fn to_f64(self) -> f64 {
        if self.nanos % UNIT == 0 {
            (self.nanos / UNIT) as f64
        } else {
            self.nanos as f64 / UNIT as f64
        }
    }

    fn parse(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let digits_end = unsigned.find(|c: char| !c.is_ascii_digit() && c != '.');
        let (number, suffix) = unsigned.split_at(digits_end.unwrap_or(unsigned.len()));
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let digits: u128 = format!("{whole}{fraction}").parse().ok()?;

        let power_in = |all: &[&str]| Some(all.iter().position(|it| *it == suffix)? as i32);
        let (notation, factor, exponent): (_, u128, i32) = if let Some(power) = power_in(&DECIMAL) {
            (Notation::Decimal, 1, 3 * power - NANO_DIGITS)
        } else if let Some(power) = power_in(&BINARY) {
            (Notation::Binary, 1 << (10 * power), 0)
        } else {
            let exponent: i16 = suffix.strip_prefix(['e', 'E'])?.parse().ok()?;
            (Notation::Exponent, 1, exponent.into())
        };

        let shift = (exponent + NANO_DIGITS).checked_sub(i32::try_from(fraction.len()).ok()?)?;
        let digits = digits.checked_mul(factor)?;
        let scale = 10_u128.checked_pow(shift.unsigned_abs())?;
        // What is finer than a nano rounds away from zero.
        let nanos = if shift < 0 {
            digits.div_ceil(scale)
        } else {
            digits.checked_mul(scale)?
        };
        let nanos = i128::try_from(nanos).ok()?;
        Some(Self {
            nanos: if text.starts_with('-') { -nanos } else { nanos },
            notation,
        })
    }
}

impl FromStr for Quantity {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::parse(text).ok_or_else(|| Error::Malformed(text.to_owned()))
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.nanos == 0 {
            return f.write_str("0");
        }
        let whole = self.nanos / UNIT;
        if self.notation == Notation::Binary && self.nanos % UNIT == 0 && whole.abs() >= 1024 {
            let (number, power) = reduce(whole, 1024, BINARY.len());
            return write!(f, "{number}{}", BINARY[power]);
        }
        let (number, power) = reduce(self.nanos, 1000, DECIMAL.len());
        if self.notation == Notation::Exponent && !DECIMAL[power].is_empty() {
            return write!(f, "{number}e{}", 3 * power as i32 - NANO_DIGITS);
        }
        write!(f, "{number}{}", DECIMAL[power])
    }
}

/// Divides by `base` while that is exact and a suffix is left, and says how often it did.
fn reduce(mut number: i128, base: i128, suffixes: usize) -> (i128, usize) {
    let mut power = 0;
    while number % base == 0 && power + 1 < suffixes {
        (number, power) = (number / base, power + 1);
    }
    (number, power)
}
