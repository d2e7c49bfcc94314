//! `os`, string patterns and `kube`.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

#[test]
fn the_time_is_the_one_passed_in() {
    assert_eq!(
        eval(
            "os.time(), os.date('!%Y-%m-%dT%H:%M:%SZ'), os.date(), os.date('%F %X %z %q 100%%', 86400)"
        ),
        json!([
            1_709_211_909,
            "2024-02-29T13:05:09Z",
            "29 Feb 24 13:05 UTC",
            "1970-01-02 00:00:00 +0000 %q 100%"
        ])
    );
    assert_eq!(
        eval("os.date('!*t')"),
        json!([{"year": 2024, "month": 2, "day": 29, "hour": 13, "min": 5, "sec": 9, "wday": 5, "yday": 60, "isdst": false}])
    );
}

#[test]
fn a_date_table_becomes_seconds() {
    assert_eq!(
        eval(
            "os.time(os.date('*t')), os.time{year = 1970, month = 1, day = 1}, os.time{year = 1969, month = 14, day = 0, hour = 0}"
        ),
        json!([1_709_211_909, 43_200, 2_592_000])
    );
    assert_eq!(
        cause("os.time{year = 2024}"),
        "the date table has no field 'month'"
    );
    assert_eq!(
        failure("os.time{year = 2e9, month = 1, day = 1}").line,
        Some(1)
    );
    assert_eq!(failure("os.date('%Y', 1e18)").line, Some(1));
}

#[test]
fn patterns_find_and_capture() {
    assert_eq!(
        eval("('v1.22-rc'):match('^v(%d+)%.(%d+)()')"),
        json!(["1", "22", 6])
    );
    assert_eq!(eval("('a.b.c'):find('.', -3, true)"), json!([4, 4]));
    assert_eq!(
        eval("('f(a(b))c'):match('%b()'), ('x = \"y\"'):match('([\"])(.-)%1')"),
        json!(["(a(b))", "\"", "y"])
    );
    let body = "local parts = {} for n, unit in ('1h30m'):gmatch('(%d+)(%a)') do parts[unit] = n end return parts";
    assert_eq!(run(body), json!({"h": "1", "m": "30"}));
}

#[test]
fn a_malformed_pattern_is_an_error() {
    for pattern in ["[a", "(a", "a)", "a%", "%1", "(%1)", "%b(", "%fa"] {
        assert!(
            cause(&format!("('a'):find('{pattern}')")).starts_with("malformed pattern"),
            "{pattern}"
        );
    }
}

fn patterns() -> impl Strategy<Value = String> {
    let item = r"(a|b|\.|%a|%D|%s|%-|\[ab\]|\[\^a\]|\[\]0-9-\])[*+?-]?|%b\(\)|%f\[%w\]|\(\)";
    let items = || prop::collection::vec(item, 0..3).prop_map(|items| items.concat());
    (
        r"\^?",
        items(),
        prop::option::of((items(), "(%1)?")),
        items(),
        r"\$?",
    )
        .prop_map(|(start, before, group, after, end)| {
            let group = group
                .map(|(inner, again)| format!("({inner}){again}"))
                .unwrap_or_default();
            format!("{start}{before}{group}{after}{end}")
        })
}

proptest! {
    #![proptest_config(Config { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn patterns_agree_with_the_matcher_of_lua(pattern in patterns(), text in r"[ab1 ()\]-]{0,8}", from in -3..2) {
        let body = format!(
            "local text, pattern, seen = '{text}', '{pattern}', {{}}
             local function see(a, b, c, d) seen[#seen + 1] = ('%s,%s,%s,%s'):format(a, b, c, d) end
             see(text:find(pattern, {from})) see(text:match(pattern))
             for a, b in text:gmatch(pattern) do see(a, b) end
             return {{seen = table.concat(seen, ';')}}"
        );
        let lua = mlua::Lua::new();
        let expected: String = lua.load(&body).eval::<mlua::Table>()?.get("seen")?;
        prop_assert_eq!(run(&body), json!({"seen": expected}));
    }
}

#[test]
fn quantities_add_exactly_and_keep_their_notation() {
    for (terms, sum) in [
        ("", "0"),
        ("nil, '100m', '0.2'", "300m"),
        ("'1500m', '500m'", "2"),
        ("'0', '1Gi', '512Mi'", "1536Mi"),
        ("'1Ki', '1'", "1025"),
        ("'1k', '1Ki'", "2024"),
        ("'0.5Ki', '488'", "1k"),
        ("'1e3', '2E3'", "3e3"),
        ("'1E', '-1P'", "999P"),
        ("'0.0000000001'", "1n"),
    ] {
        assert_eq!(
            eval(&format!("kube.resourceAdd({terms})")),
            json!([sum]),
            "{terms}"
        );
    }
}

#[test]
fn a_quantity_becomes_a_number() {
    assert_eq!(
        eval(
            "kube.getResourceQuantity('250m'), kube.getResourceQuantity('2Gi'), kube.getResourceQuantity(nil)"
        ),
        json!([0.25, 2_147_483_648_i64, 0])
    );
    for bad in ["", "Gi", "1.2.3", "1 Gi", "1e999", "--1"] {
        assert_eq!(
            cause(&format!("require('kube').getResourceQuantity('{bad}')")),
            format!("'{bad}' is not a quantity")
        );
    }
    assert_eq!(
        cause("require('kube').getResourceQuantity('-1')"),
        "getResourceQuantity does not take a negative quantity"
    );
}

#[test]
fn a_pod_has_requirements_and_dependencies() {
    let template = json!({"spec": {
        "serviceAccountName": "default",
        "nodeSelector": {"disk": "ssd"},
        "overhead": {"cpu": "50m"},
        "initContainers": [{"resources": {"requests": {"cpu": 1, "memory": "1Mi"}}}],
        "containers": [
            {"resources": {"requests": {"cpu": "100m"}, "limits": {"cpu": "4", "memory": "1Gi"}}, "envFrom": [{"secretRef": {"name": "token"}}]},
            {"resources": {"requests": {"cpu": "200m", "memory": "1073741824"}}},
        ],
        "volumes": [{"secret": {"secretName": "token"}}, {"projected": {"sources": [{"configMap": {"name": "settings"}}]}}],
    }});
    let body = "local kube = require('kube')
        return {asks = kube.accuratePodRequirements(obj), needs = kube.getPodDependencies(obj, 'shop')}";
    assert_eq!(
        reflect(body, &template),
        Ok(json!({
            "asks": {"nodeClaim": {"nodeSelector": {"disk": "ssd"}}, "resourceRequest": {"cpu": "1050m", "memory": "2Gi"}},
            "needs": [
                {"apiVersion": "v1", "kind": "ConfigMap", "namespace": "shop", "name": "settings"},
                {"apiVersion": "v1", "kind": "Secret", "namespace": "shop", "name": "token"},
            ],
        }))
    );
    assert_eq!(reflect(body, &json!({})), Ok(json!({})));
}
