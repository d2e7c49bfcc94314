use serde_json::json;

use super::{Place, learn, printable};

#[test]
fn an_object_keeps_its_shape_its_status_and_what_cannot_be_secret() {
    let container = |value: &str| json!({"name": "app", "image": "shop:1", "args": [value], "env": [{"name": "KEY", "value": value}]});
    let pod = |value: &str| json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"annotations": {"a": value}}, "spec": {"priority": 3, "containers": [container(value)]}});
    assert_eq!(Place::of(&pod("x")).mask(&pod("x")), pod("(hidden)"));
    let custom = |value: &str| json!({"apiVersion": "example.com/v1", "kind": "Db", "spec": {"pin": value, "replicas": 2}, "status": {"phase": "Up"}});
    assert_eq!(
        Place::of(&custom("x")).mask(&custom("x")),
        custom("(hidden)")
    );
}

#[test]
fn text_loses_credentials_and_commands() {
    learn(&json!({"apiVersion": "v1", "kind": "Secret", "data": {"a": "b3BlbiJzZXNhbWU="}}));
    learn(
        &json!({"apiVersion": "v1", "kind": "Pod", "spec": {"containers": [{"name": "memcached", "command": ["memcached", "--pin=0123456789"]}]}}),
    );
    for (raw, shown) in [
        (
            r#"open"sesame open\"sesame b3BlbiJzZXNhbWU="#,
            "(hidden) (hidden) (hidden)",
        ),
        ("memcached got 0123456789", "memcached got (hidden)"),
        (
            "https://me:p@ss@host/a@b?token=abcd&x=1",
            "https://(hidden)@host/a@b?token=(hidden)&x=1",
        ),
        (
            "Authorization: Bearer abc.def-ghi",
            "Authorization: Bearer (hidden)",
        ),
        (
            r#"spec.pin: Invalid value: "a\"b": too short"#,
            "spec.pin: Invalid value: (hidden): too short",
        ),
        (
            "a\n  ::error::x\n:::y fe80::1",
            "a\n  : :error::x\n: ::y fe80::1",
        ),
        (
            "x ###[error] ##vso[task.x] ##teamcity[y]",
            "x ## #[error] # #vso[task.x] # #teamcity[y]",
        ),
        ("a\r::error::\u{1b}[0K", r"a\u{d}::error::\u{1b}[0K"),
    ] {
        assert_eq!(printable(raw), shown);
        assert_eq!(printable(shown), shown);
    }
}
