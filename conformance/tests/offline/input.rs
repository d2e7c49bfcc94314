//! Files as people have them, and the limits.

use serde_json::{Value, json};
use statusagg_conformance::input::{self, MAX_BYTES, MAX_DEPTH, MAX_VALUES};

use crate::common::{Folder, scenario};

const CLEAN: &str = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: café\nstatus:\n  conditions:\n  - {type: Ready, status: \"True\"}\n";

fn pod() -> Value {
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "café"}, "status": {"conditions": [{"type": "Ready", "status": "True"}]}})
}

fn read(bytes: impl AsRef<[u8]>) -> Result<Vec<Value>, String> {
    let text = input::read(&Folder::new().write("my file.yaml", bytes))
        .map_err(|error| error.to_string())?;
    input::objects(&text).map_err(|fault| fault.to_string())
}

#[track_caller]
fn assert_refused(bytes: impl AsRef<[u8]>, cause: &str) {
    let message = read(bytes).unwrap_err();
    assert!(message.contains(cause), "{message}");
}

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}

#[test]
fn every_form_gives_the_clean_files_objects() {
    let marked = format!("\u{feff}{CLEAN}");
    let bare_item = json!({"metadata": pod()["metadata"], "status": pod()["status"]});
    let forms: [(&str, Vec<u8>); 14] = [
        ("clean", CLEAN.into()),
        ("CRLF", CLEAN.replace('\n', "\r\n").into()),
        ("BOM", marked.clone().into()),
        (
            "UTF-16 LE",
            utf16(&marked.replace('\n', "\r\n"), u16::to_le_bytes),
        ),
        ("UTF-16 BE", utf16(&marked, u16::to_be_bytes)),
        (
            "chain of merge keys",
            CLEAN
                .replace(
                    "apiVersion: v1",
                    "<<: [{<<: {apiVersion: v1}}, {apiVersion: v2}]",
                )
                .into(),
        ),
        (
            "Helm's comments",
            format!("---\n# Source: a.yaml\n---\n{CLEAN}---\n# Source: b.yaml\n").into(),
        ),
        ("unquoted True", CLEAN.replace("\"True\"", "True").into()),
        (
            "merge key",
            CLEAN
                .replace("apiVersion: v1", "<<: {apiVersion: v1, kind: Other}")
                .into(),
        ),
        (
            "List",
            json!({"kind": "List", "items": [pod()]}).to_string().into(),
        ),
        (
            "typed list",
            json!({"apiVersion": "v1", "kind": "PodList", "items": [bare_item]})
                .to_string()
                .into(),
        ),
        ("JSON", format!("{:#}", pod()).into()),
        (
            "JSON with tabs",
            format!("{:#}", pod()).replace("  ", "\t").into(),
        ),
        ("JSON array", json!([pod()]).to_string().into()),
    ];
    for (form, bytes) in forms {
        assert_eq!(read(bytes), Ok(vec![pod()]), "{form}");
    }
    assert_eq!(read(format!("{0}\n{0}", pod())), Ok(vec![pod(), pod()]));
    assert_eq!(
        read(format!("{marked}---\n{marked}")),
        Ok(vec![pod(), pod()])
    );
}

#[test]
fn scenarios_and_their_files_go_through_the_same_reader() {
    let folder = Folder::new();
    let yaml = scenario("\n  description:\n  steps:\n  - apply: {file: mes données.yaml}");
    let as_json = input::items(&yaml).unwrap().remove(0);
    folder.write(
        "mes données.yaml",
        utf16(&format!("\u{feff}{CLEAN}"), u16::to_le_bytes),
    );
    for bytes in [
        utf16(
            &format!("\u{feff}# note\r\n---\r\n{}", yaml.replace('\n', "\r\n")),
            u16::to_le_bytes,
        ),
        as_json.to_string().into(),
        json!({"kind": "List", "items": [as_json]})
            .to_string()
            .into(),
    ] {
        folder.write("mon cas.YAML", bytes);
        assert_eq!(folder.run("validate .").exits(0).stdout, "case is valid\n");
    }
}

#[test]
fn something_else_is_refused_with_its_cause() {
    assert_refused("NAME    AGE\nrates   2d\n", "is this a table");
    assert_refused("apiVersion: v1\nkind: Pod\nmetadata:\n", "cut short");
    assert_refused(&pod().to_string()[..30], "line 1");
    assert_refused(b"name: caf\xe9\n", "neither UTF-8 nor UTF-16");
    assert_refused(utf16("a: b", u16::to_le_bytes), "with a byte order mark");
    assert_refused("a: 1\nb: {<<: text}\n", "a map or a list of maps at line 2");
    assert_refused(format!("```yaml\n{CLEAN}```\n"), "Markdown fence");
    assert_refused(CLEAN.replacen(' ', "\u{a0}", 1), "no-break spaces");
    assert_refused("a:\n\tb: 1\n", "not tabs");
    assert_refused(format!("{CLEAN}kind: Secret\n"), "`kind` appears twice");
    assert_refused("name: {{ .Values.name }}\n", "template");
}

#[test]
fn size_is_limited() {
    let padded = |size: usize| format!("{CLEAN}#{}", " ".repeat(size - CLEAN.len() - 1));
    assert_eq!(read(padded(MAX_BYTES)), Ok(vec![pod()]));
    assert_refused(padded(MAX_BYTES + 1), "larger than 16 MiB");
}

#[test]
fn nesting_is_limited() {
    let nested = |depth: usize| {
        format!(
            "{CLEAN}spec: {}{}",
            "[".repeat(depth - 1),
            "]".repeat(depth - 1)
        )
    };
    assert!(read(nested(MAX_DEPTH)).is_ok());
    for text in [
        nested(MAX_DEPTH + 1),
        nested(1_000_000),
        "- ".repeat(10_000),
        "[".repeat(1_000_000),
    ] {
        assert_refused(text, "nested more than 100 levels");
    }
}

#[test]
fn aliases_cost_what_they_expand_to() {
    let repeated =
        |value: &str, times: usize| format!("{CLEAN}a: &a {value}\nb: [{}]", "*a,".repeat(times));
    let long_text = "x".repeat(1 << 20);
    assert!(read(repeated(&long_text, 14)).is_ok());
    assert_refused(repeated(&long_text, 16), "expand to more than 16 MiB");
    assert_refused(
        repeated(&format!("[{}]", "[],".repeat(1000)), MAX_VALUES / 1000),
        "more than 1000000 values",
    );

    let levels = (1..30).map(|level| {
        format!(
            "l{level}: &l{level} [{}]\n",
            format!("*l{},", level - 1).repeat(9)
        )
    });
    assert_refused(
        format!("l0: &l0 x\n{}", levels.collect::<String>()),
        "aliases expand",
    );
}
