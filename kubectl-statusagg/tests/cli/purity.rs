//! The core has no client, file or clock, and does not reach for the edges that do.

use std::{fs, path::Path};

use regex::Regex;

const PURE: [&str; 5] = ["api", "rules", "status", "check", "printers"];

/// It reads a clock, to stop a script that runs too long.
const EXCEPTION: &str = "script/budget.rs";

fn impurity() -> Regex {
    // `kube::core` has no client, so it is allowed.
    let io = r"\b(tokio|http|fs|process|env)::|\bkube::(\{|[A-Z]|api|client|config)|\b(Tcp|Udp)[A-Z]|\b(e?print(ln)?|dbg)!";
    let clock = r"\b(Timestamp|Zoned|Instant|SystemTime)::now\b";
    let edges = r"\b(client|fleet|controller|terminal|cmd|files)::";
    Regex::new(&[io, clock, edges].join("|")).unwrap()
}

/// The impure lines below a folder, tests and comments aside.
fn impure_lines(path: &Path) -> Vec<String> {
    if path.file_stem().is_some_and(|name| name == "tests") || path.ends_with(EXCEPTION) {
        return Vec::new();
    }
    if path.is_dir() {
        let entries = fs::read_dir(path).unwrap();
        return entries
            .flat_map(|entry| impure_lines(&entry.unwrap().path()))
            .collect();
    }
    let source = if path.extension().is_some_and(|e| e == "rs") {
        fs::read_to_string(path).unwrap()
    } else {
        String::new()
    };
    let (code, impurity) = (
        source.split("#[cfg(test)]\nmod tests {").next().unwrap(),
        impurity(),
    );
    let lines = code
        .lines()
        .filter(|line| !line.trim_start().starts_with("//") && impurity.is_match(line));
    lines
        .map(|line| format!("{}: {}", path.display(), line.trim()))
        .collect()
}

fn source(folder: &str) -> std::path::PathBuf {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("src")
        .join(folder);
    assert!(path.is_dir(), "{folder} has moved");
    path
}

#[test]
fn the_core_is_pure() {
    let found: Vec<String> = PURE
        .into_iter()
        .flat_map(|folder| impure_lines(&source(folder)))
        .collect();
    assert_eq!(found, Vec::<String>::new());
}

#[test]
fn the_same_search_finds_the_edges_impure() {
    for edge in ["client", "files", "controller"] {
        assert!(!impure_lines(&source(edge)).is_empty(), "{edge}");
    }
}
