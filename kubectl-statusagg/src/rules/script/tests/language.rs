//! Lua 5.1 with `goto`, whichever Lua runs it.

use super::*;

#[test]
fn goto_skips_to_the_next_turn() {
    let body = "local odd = {}
        for n = 1, 5 do
          if n % 2 == 0 then goto continue end
          local kept = n
          table.insert(odd, kept)
          ::continue::
        end
        return {odd = odd}";
    assert_eq!(run(body), json!({"odd": [1, 3, 5]}));
}

#[test]
fn there_is_one_type_of_number() {
    assert_eq!(
        eval("6 / 2, 7 / 2, 2 ^ 40, 0 * -1, 6 / 2 .. '', '2' + 1, string.format('%d', 7 / 2)"),
        json!([3, 3.5, 1_099_511_627_776_i64, 0, "3", 3, "3"])
    );
    assert_eq!(
        eval("tostring(2 ^ 53), tostring(0.1), tostring(0.1 + 0.2), tostring(nil)"),
        json!(["9007199254740992", "0.1", "0.30000000000000004", "nil"])
    );
}

#[test]
fn the_functions_of_lua_5_1_are_there() {
    assert_eq!(
        eval(
            "table.getn({7, 8}), table.maxn({[9] = 1}), math.mod(7, 4), math.pow(2, 3), math.log10(1000), unpack({5, 6})"
        ),
        json!([2, 9, 3, 8, 3, 5, 6])
    );
    let body = "local t = {}
        table.insert(t, 2, 'c') table.insert(t, 1, 'a') table.insert(t, 2, 'b') table.insert(t, 'd')
        table.remove(t, 9) table.remove(t)
        table.sort(t, function(a, b) return a > b end)
        return {t = t}";
    assert_eq!(run(body), json!({"t": ["c", "b", "a"]}));
}

#[test]
fn a_table_that_began_empty_keeps_the_order_of_its_keys() {
    let body = "local t, by_pairs, by_next = {}, {}, {}
        t.running = 1 t.created = 1 t[2] = 1 t.failed = 1 t[1] = 1 t.running = 2
        for key in pairs(t) do table.insert(by_pairs, key) end
        for key in next, t do table.insert(by_next, key) end
        return {pairs = by_pairs, next = by_next}";
    let order = json!([1, 2, "running", "created", "failed"]);
    assert_eq!(run(body), json!({"pairs": order, "next": order}));
}

#[test]
fn other_keys_come_in_sorted_order() {
    let body =
        "local t, by_pairs, by_next = {'x', 'y', d = 1, b = 1, e = 1, a = 1, c = false}, {}, {}
        for key in next, t do table.insert(by_next, key) end
        for key in pairs(t) do table.insert(by_pairs, key) t.d = nil end
        return {pairs = by_pairs, next = by_next, empty = next({}) == nil}";
    assert_eq!(
        run(body),
        json!({"pairs": [1, 2, "a", "b", "c", "e"], "next": [1, 2, "a", "b", "c", "d", "e"], "empty": true})
    );
}

#[test]
fn ordinary_errors_can_be_caught() {
    assert_eq!(eval("pcall(math.max, 1, 2)"), json!([true, 2]));
    assert_eq!(
        eval("pcall(error, {code = 1})"),
        json!([false, {"code": 1}])
    );
    assert_eq!(
        eval("pcall(kube.resourceAdd, 'lots')"),
        json!([false, "'lots' is not a quantity"])
    );
    assert_eq!(
        eval("xpcall(function() error('no', 0) end, string.upper)"),
        json!([false, "NO"])
    );
}

#[test]
fn nothing_leads_outside_the_state() {
    let names = |table: &str| {
        let body = format!(
            "local names = {{}} for name in pairs({table}) do names[#names + 1] = name end return {{all = table.concat(names, ' ')}}"
        );
        run(&body)["all"].take()
    };
    assert_eq!(names("os"), "date time");
    assert_eq!(
        names("string"),
        "byte char find format gfind gmatch len lower match reverse sub upper"
    );
    assert_eq!(
        eval("type(io), type(debug), type(coroutine), type(package), type(('').rep)"),
        json!(vec!["nil"; 5])
    );
    for name in [
        "dofile",
        "load",
        "loadfile",
        "loadstring",
        "getmetatable",
        "setmetatable",
        "collectgarbage",
    ] {
        assert_eq!(
            cause(&format!("{name}()")),
            format!("{name} is not available to scripts")
        );
    }
    assert_eq!(cause("require('io')"), "module io not found");
}
