//! Lua's string patterns. Its own matcher can backtrack for hours inside one C call, where no
//! hook runs; this one answers to the call's [`Budget`].

use std::ops::Range;

use mlua::{Error, Result};

use super::budget::Budget;

const PATTERN_BYTES: usize = 4096;
/// Each repeated item costs a stack frame.
const REPEATS: usize = 200;
const CAPTURES: usize = 32;
const STEPS_PER_CHECK: usize = 1024;

pub struct Match {
    pub range: Range<usize>,
    pub captures: Vec<Capture>,
}

#[derive(Clone)]
pub enum Capture {
    Text(Range<usize>),
    Position(usize),
}

enum Item {
    One(Set),
    /// `?`, `*` and `+`, with the least and the most repeats.
    Longest(Set, usize, usize),
    /// `-`.
    Shortest(Set),
    /// `(`, or `()`, which is never closed and so captures a position.
    Open(usize),
    Close(usize),
    /// `%1` to `%9`.
    SameAs(usize),
    /// `%bxy`.
    Balanced(u8, u8),
    /// `%f[set]`.
    Frontier(Set),
    End,
}

enum Set {
    Range(u8, u8),
    /// What follows a `%`: a class such as `d`, or else that byte itself.
    Escaped(u8),
    /// Any of these or, if it is negated, none.
    Union(Vec<Set>, bool),
}

impl Set {
    fn contains(&self, byte: u8) -> bool {
        match self {
            Self::Range(low, high) => (low..=high).contains(&&byte),
            Self::Union(members, negated) => {
                members.iter().any(|set| set.contains(byte)) != *negated
            }
            Self::Escaped(class) => {
                let in_class = match class.to_ascii_lowercase() {
                    b'a' => byte.is_ascii_alphabetic(),
                    b'c' => byte.is_ascii_control(),
                    b'd' => byte.is_ascii_digit(),
                    b'l' => byte.is_ascii_lowercase(),
                    b'p' => byte.is_ascii_punctuation(),
                    b's' => matches!(byte, b' ' | b'\t'..=b'\r'),
                    b'u' => byte.is_ascii_uppercase(),
                    b'w' => byte.is_ascii_alphanumeric(),
                    b'x' => byte.is_ascii_hexdigit(),
                    b'z' => byte == 0,
                    _ => return byte == *class,
                };
                in_class != class.is_ascii_uppercase()
            }
        }
    }

    /// Reads the set at the start of `source`, and returns what follows it.
    fn parse(source: &[u8]) -> Result<(Self, &[u8])> {
        match source {
            [] | [b'%'] => Err(malformed("ends with '%'")),
            [b'%', class, rest @ ..] => Ok((Self::Escaped(*class), rest)),
            [b'.', rest @ ..] => Ok((Self::Range(u8::MIN, u8::MAX), rest)),
            [b'[', b'^', rest @ ..] => Self::parse_union(rest, true),
            [b'[', rest @ ..] => Self::parse_union(rest, false),
            [byte, rest @ ..] => Ok((Self::Range(*byte, *byte), rest)),
        }
    }

    fn parse_union(mut source: &[u8], negated: bool) -> Result<(Self, &[u8])> {
        let mut members = Vec::new();
        loop {
            let (member, rest) = match source {
                [] => return Err(malformed("missing ']'")),
                [b']', rest @ ..] if !members.is_empty() => {
                    return Ok((Self::Union(members, negated), rest));
                }
                [b'%', class, rest @ ..] => (Self::Escaped(*class), rest),
                [low, b'-', high, rest @ ..] if *high != b']' => (Self::Range(*low, *high), rest),
                [byte, rest @ ..] => (Self::Range(*byte, *byte), rest),
            };
            members.push(member);
            source = rest;
        }
    }
}

impl Item {
    /// Reads a set and the quantifier after it, if there is one.
    fn parse_repeat(source: &[u8]) -> Result<(Self, &[u8])> {
        let (set, rest) = Set::parse(source)?;
        Ok(match rest {
            [b'?', rest @ ..] => (Self::Longest(set, 0, 1), rest),
            [b'*', rest @ ..] => (Self::Longest(set, 0, usize::MAX), rest),
            [b'+', rest @ ..] => (Self::Longest(set, 1, usize::MAX), rest),
            [b'-', rest @ ..] => (Self::Shortest(set), rest),
            _ => (Self::One(set), rest),
        })
    }
}

/// The first match of `pattern` that starts at or after `from`.
pub fn find(pattern: &[u8], text: &[u8], from: usize, budget: &Budget) -> Result<Option<Match>> {
    if pattern.len() > PATTERN_BYTES {
        return Err(malformed("too long"));
    }
    let is_anchored = pattern.starts_with(b"^");
    let (items, captures) = parse(&pattern[usize::from(is_anchored)..])?;
    let mut search = Search {
        text,
        captures: vec![Capture::Position(0); captures],
        budget,
        steps: 0,
    };
    let last_start = if is_anchored { from } else { text.len() };
    for start in from..=last_start {
        if let Some(end) = search.sequence(&items, start)? {
            let (range, captures) = (start..end, search.captures);
            return Ok(Some(Match { range, captures }));
        }
    }
    Ok(None)
}

/// A pattern's items, and how many captures they make.
fn parse(mut source: &[u8]) -> Result<(Vec<Item>, usize)> {
    let (mut items, mut open, mut captures) = (Vec::new(), Vec::new(), 0);
    while !source.is_empty() {
        let (item, rest) = match source {
            [b'(', b')', rest @ ..] => {
                captures += 1;
                (Item::Open(captures - 1), rest)
            }
            [b'(', rest @ ..] => {
                open.push(captures);
                captures += 1;
                (Item::Open(captures - 1), rest)
            }
            [b')', rest @ ..] => match open.pop() {
                Some(index) => (Item::Close(index), rest),
                None => return Err(malformed("unopened ')'")),
            },
            [b'$'] => (Item::End, &source[1..]),
            [b'%', b'b', left, right, rest @ ..] => (Item::Balanced(*left, *right), rest),
            [b'%', b'f', b'[', ..] => {
                Set::parse(&source[2..]).map(|(set, rest)| (Item::Frontier(set), rest))?
            }
            [b'%', b'b' | b'f', ..] => return Err(malformed("incomplete '%b' or '%f'")),
            [b'%', digit @ b'0'..=b'9', rest @ ..] => {
                let index = usize::from(*digit).wrapping_sub(b'1'.into());
                if index >= captures || open.contains(&index) {
                    return Err(malformed("invalid capture index"));
                }
                (Item::SameAs(index), rest)
            }
            _ => Item::parse_repeat(source)?,
        };
        items.push(item);
        source = rest;
    }
    if !open.is_empty() {
        return Err(malformed("unfinished capture"));
    }
    let is_repeat = |item: &&Item| matches!(item, Item::Longest(..) | Item::Shortest(_));
    if captures > CAPTURES || items.iter().filter(is_repeat).count() > REPEATS {
        return Err(malformed("too complex"));
    }
    Ok((items, captures))
}

fn malformed(problem: &str) -> Error {
    Error::runtime(format!("malformed pattern ({problem})"))
}

struct Search<'a> {
    text: &'a [u8],
    /// Patterns have no alternatives, so a match sets every capture anew and none needs undoing.
    captures: Vec<Capture>,
    budget: &'a Budget,
    steps: usize,
}

impl Search<'_> {
    /// Where `items` end, if they match at `at`.
    fn sequence(&mut self, mut items: &[Item], mut at: usize) -> Result<Option<usize>> {
        while let [item, rest @ ..] = items {
            self.spend(1)?;
            let end = match item {
                Item::Longest(set, least, most) => {
                    let mut run = 0;
                    while run < *most && self.has(set, at + run)? {
                        run += 1;
                    }
                    let mut ends = (*least..=run).rev().map(|it| self.sequence(rest, at + it));
                    return ends.find_map(Result::transpose).transpose();
                }
                Item::Shortest(set) => loop {
                    let end = self.sequence(rest, at)?;
                    if end.is_some() || !self.has(set, at)? {
                        return Ok(end);
                    }
                    at += 1;
                },
                Item::One(set) => self.has(set, at)?.then_some(at + 1),
                Item::End => (at == self.text.len()).then_some(at),
                Item::Open(index) => {
                    self.captures[*index] = Capture::Position(at);
                    Some(at)
                }
                Item::Close(index) => {
                    let (Capture::Position(start) | Capture::Text(Range { start, .. })) =
                        self.captures[*index];
                    self.captures[*index] = Capture::Text(start..at);
                    Some(at)
                }
                Item::SameAs(index) => self.same_as(*index, at)?,
                Item::Balanced(left, right) => self.balanced(*left, *right, at)?,
                Item::Frontier(set) => {
                    let previous = self.text[..at].last().copied().unwrap_or(0);
                    let current = self.text.get(at).copied().unwrap_or(0);
                    (!set.contains(previous) && set.contains(current)).then_some(at)
                }
            };
            let Some(end) = end else { return Ok(None) };
            (items, at) = (rest, end);
        }
        Ok(Some(at))
    }

    fn same_as(&mut self, index: usize, at: usize) -> Result<Option<usize>> {
        let Capture::Text(range) = self.captures[index].clone() else {
            return Ok(None);
        };
        let same = &self.text[range];
        self.spend(same.len())?;
        Ok(self.text[at..].starts_with(same).then_some(at + same.len()))
    }

    fn balanced(&mut self, left: u8, right: u8, at: usize) -> Result<Option<usize>> {
        if self.text.get(at) != Some(&left) {
            return Ok(None);
        }
        let mut depth = 1_usize;
        for (index, &byte) in self.text.iter().enumerate().skip(at + 1) {
            self.spend(1)?;
            if byte == right {
                depth -= 1;
            } else if byte == left {
                depth += 1;
            }
            if depth == 0 {
                return Ok(Some(index + 1));
            }
        }
        Ok(None)
    }

    fn has(&mut self, set: &Set, at: usize) -> Result<bool> {
        self.spend(1)?;
        Ok(self.text.get(at).is_some_and(|byte| set.contains(*byte)))
    }

    fn spend(&mut self, steps: usize) -> Result<()> {
        self.steps += steps;
        if self.steps >= STEPS_PER_CHECK {
            self.steps = 0;
            self.budget.check()?;
        }
        Ok(())
    }
}
