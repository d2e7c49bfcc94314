//! A script that would not end, or would fill the memory, is stopped.

use super::*;
use crate::rules::script::Cause;

/// Makes `big` a string of 4 MiB.
const BIG: &str = "local big = 'a' for _ = 1, 22 do big = big .. big end";

fn assert_stopped(second_line: &str, expected: Cause) {
    let failure = failure(&format!("{BIG}\n{second_line}\nreturn {{}}"));
    assert_eq!((failure.cause, failure.line), (expected, Some(2)));
}

#[test]
fn a_loop_runs_out_of_time() {
    assert_stopped("::again:: goto again", Cause::OutOfTime);
}

#[test]
fn a_loop_outside_the_function_runs_out_of_time() {
    let error = script("healthInterpretation", "while true do end").healthy(&json!({}), NOW);
    assert_eq!(
        error.expect_err("it loops").to_string(),
        "rule widgets: healthInterpretation line 1: the script used more than 1s of CPU time"
    );
}

#[test]
fn catching_the_error_buys_no_time() {
    assert_stopped(
        "local function spin() return spin() end while true do pcall(xpcall, spin, spin) end",
        Cause::OutOfTime,
    );
}

#[test]
fn a_slow_pattern_runs_out_of_time() {
    assert_stopped(
        "pcall(string.match, big:sub(1, 1000), '.-.*.-.*.-.*b')",
        Cause::OutOfTime,
    );
}

#[test]
fn a_slow_sort_runs_out_of_time() {
    assert_stopped(
        "local t = {} for i = 1, 50000 do t[i] = big end table.sort(t)",
        Cause::OutOfTime,
    );
}

#[test]
fn memory_runs_out_even_under_pcall() {
    assert_stopped("while true do big = big .. big end", Cause::OutOfMemory);
    assert_stopped(
        "pcall(function() while true do big = big .. big end end)",
        Cause::OutOfMemory,
    );
}

#[test]
fn garbage_does_not_count_as_memory() {
    assert_eq!(
        run(&format!(
            "{BIG} for i = 1, 20 do local _ = big .. i end return {{}}"
        )),
        json!({})
    );
}

#[test]
fn endless_recursion_is_an_error() {
    assert_eq!(
        failure("local function f() return 1 + f() end f()").line,
        Some(1)
    );
    assert!(cause("local function f() table.sort({1, 2}, f) end f()").contains("stack overflow"));
}

#[test]
fn results_and_messages_are_bounded() {
    assert_eq!(
        cause(&format!("{BIG} return {{a = big, b = big, c = big}}")),
        "bad result: status is larger than 8 MiB"
    );
    assert_eq!(
        cause("local t = {1} for _ = 1, 10000 do t = {inner = t} end return t"),
        "bad result: status.inner is nested more than 100 deep"
    );
    assert_eq!(cause(&format!("{BIG} error(big)")), "a".repeat(500));
}
