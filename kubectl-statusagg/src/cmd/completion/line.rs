//! Reading a command line that is not finished, and so cannot be parsed.

use clap::{Arg, Command};

/// What the word under the cursor is.
#[derive(Clone, Copy, Debug)]
pub enum Slot<'a> {
    Command,
    Flag,
    Value(&'a Arg),
}

#[derive(Debug)]
pub struct Line<'a> {
    /// The innermost command so far.
    pub command: &'a Command,
    pub positionals: Vec<&'a str>,
    pub slot: Slot<'a>,
    /// What has been typed of the word; of `--flag=value`, only the value.
    pub partial: &'a str,
    flags: Vec<(&'a Arg, Option<&'a str>)>,
}

impl<'a> Line<'a> {
    pub fn read(root: &'a Command, words: &'a [String]) -> Self {
        let (partial, done) = words
            .split_last()
            .map_or(("", words), |(last, done)| (last, done));
        let mut line = Self {
            command: root,
            positionals: Vec::new(),
            slot: Slot::Command,
            partial,
            flags: Vec::new(),
        };
        let mut awaiting = None;
        for word in done {
            if let Some(arg) = awaiting.take() {
                line.flags.push((arg, Some(word)));
            } else if word.starts_with('-') {
                match line.flag(word) {
                    Some((arg, None))
                        if arg.get_action().takes_values() && !arg.is_require_equals_set() =>
                    {
                        awaiting = Some(arg)
                    }
                    flag => line.flags.extend(flag),
                }
            } else if let Some(command) = line.command.find_subcommand(word) {
                line.command = command;
            } else {
                line.positionals.push(word);
            }
        }
        (line.slot, line.partial) = match (awaiting, line.flag(partial)) {
            (Some(arg), _) => (Slot::Value(arg), partial),
            (_, Some((arg, Some(value)))) if partial.contains('=') => (Slot::Value(arg), value),
            _ if partial.starts_with('-') => (Slot::Flag, partial),
            _ if line.command.has_subcommands() => (Slot::Command, partial),
            _ => (
                line.next_positional().map_or(Slot::Flag, Slot::Value),
                partial,
            ),
        };
        line
    }

    pub fn has(&self, long: &str) -> bool {
        self.flags
            .iter()
            .any(|(arg, _)| arg.get_long() == Some(long))
    }

    /// The flags so far that say which cluster and namespace are meant.
    pub fn connection_flags(&self) -> Vec<String> {
        let global = self.flags.iter().filter(|(arg, _)| arg.is_global_set());
        global
            .filter_map(|(arg, value)| Some(format!("--{}={}", arg.get_long()?, (*value)?)))
            .collect()
    }

    fn next_positional(&self) -> Option<&'a Arg> {
        let takes_many = |arg: &&Arg| {
            arg.get_num_args()
                .is_some_and(|count| count.max_values() > 1)
        };
        let positionals = || self.command.get_positionals();
        positionals()
            .nth(self.positionals.len())
            .or_else(|| positionals().find(takes_many))
    }

    /// The flag in a word, and the value that is attached to it. In `-Al`, that is the last one.
    fn flag(&self, word: &'a str) -> Option<(&'a Arg, Option<&'a str>)> {
        let args = || self.command.get_arguments();
        if let Some(flag) = word.strip_prefix("--") {
            let (long, value) = flag
                .split_once('=')
                .map_or((flag, None), |(long, value)| (long, Some(value)));
            return Some((args().find(|arg| arg.get_long() == Some(long))?, value));
        }
        let mut letters = word.strip_prefix('-')?.chars();
        loop {
            let letter = letters.next()?;
            let arg = args().find(|arg| arg.get_short() == Some(letter))?;
            match letters.as_str() {
                "" => return Some((arg, None)),
                rest if arg.get_action().takes_values() => {
                    return Some((arg, Some(rest.trim_start_matches('='))));
                }
                _ => {}
            }
        }
    }
}
