use std::io::{self, Read};

use super::*;

#[test]
fn a_file_past_the_size_limit_is_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len((128 << 20) + 1).unwrap();
    let message = crate::files::read(file.path()).unwrap_err().to_string();
    assert!(
        message.contains("larger than the limit of 128 MiB"),
        "{message}"
    );
}

#[test]
fn an_endless_stream_is_refused() {
    let fault = text::read(b"a: ".chain(io::repeat(b'a')), 0).unwrap_err();
    assert!(
        fault
            .cause
            .to_string()
            .contains("larger than the limit of 128 MiB")
    );
}

#[test]
fn nesting_is_accepted_up_to_the_limit_and_refused_past_it() {
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    assert!(spec(&nested(99)).is_array());
    for text in [
        format!("spec: {}\n", nested(100)),
        format!("spec: {}\n", nested(100_000)),
        format!("{}a\n", "- ".repeat(100_000)),
        nested(100_000),
    ] {
        assert_refused(text, "deeper than the limit of 100 levels");
    }
}

#[test]
fn aliases_cannot_nest_past_the_limit() {
    let chain: String = (1..200)
        .map(|n| format!("a{n}: &a{n} [*a{}]\n", n - 1))
        .collect();
    assert_refused(format!("a0: &a0 []\n{chain}"), "deeper than the limit");
}

#[test]
fn an_alias_bomb_is_refused() {
    let level = |n: usize| {
        format!(
            "a{n}: &a{n} [{}]\n",
            vec![format!("*a{}", n - 1); 9].join(",")
        )
    };
    let levels: String = (1..12).map(level).collect();
    assert_refused(
        format!("a0: &a0 lol\n{levels}"),
        "aliases expand past the limit of 64 MiB",
    );
    let long = format!(
        "a: &a {}\nb: [{}]\n",
        "x".repeat(1 << 20),
        "*a,".repeat(100)
    );
    assert_refused(long, "aliases expand past the limit of 64 MiB");
}

#[test]
fn a_small_file_that_would_fill_memory_is_refused() {
    assert_refused(
        format!("[{}{{}}]", "{},".repeat(2_000_000)),
        "limit of 640 MiB of memory",
    );
}

#[test]
fn a_dump_of_ten_thousand_objects_is_within_every_limit() {
    assert_eq!(objects(dump(10_000)).len(), 10_000);
}

#[test]
fn a_long_json_stream_is_within_every_limit() {
    assert_eq!(
        objects(format!("{}\n", route()).repeat(20_000)).len(),
        20_000
    );
}
