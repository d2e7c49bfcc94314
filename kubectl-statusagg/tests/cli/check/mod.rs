//! `check`, on dumps.

mod command;
mod general;
mod hub;
mod merged;
mod policies;
mod rules;
mod upstream;

use serde_json::{Value, json};

use crate::{Folder, common::yaml};

/// One cluster's objects, each under a label. Paths start with the label: `route/status/parents/0`.
#[derive(Clone)]
struct Dump(Value);

fn clean() -> Dump {
    Dump(yaml(include_str!("clean.yaml"))["objects"].take())
}

/// A well-formed, current condition, with `fields` laid over it.
fn condition(fields: &str) -> Value {
    let mut condition = clean().get("route/status/parents/0/conditions/0");
    condition
        .as_object_mut()
        .unwrap()
        .extend(yaml(fields).as_object().unwrap().clone());
    condition
}

impl Dump {
    fn get(&self, path: &str) -> Value {
        self.0.pointer(&format!("/{path}")).unwrap().clone()
    }

    /// Sets a field or an item. The index `-` appends, and null removes.
    fn put(mut self, path: &str, value: Value) -> Self {
        let path = format!("/{path}");
        let (holder, last) = path.rsplit_once('/').unwrap();
        match (self.0.pointer_mut(holder).unwrap(), value) {
            (Value::Array(items), Value::Null) => _ = items.remove(last.parse().unwrap()),
            (Value::Array(items), value) if last == "-" => items.push(value),
            (Value::Array(items), value) => items[last.parse::<usize>().unwrap()] = value,
            (holder, Value::Null) => _ = holder.as_object_mut().unwrap().remove(last).unwrap(),
            (holder, value) => holder[last] = value,
        }
        self
    }

    fn set(self, path: &str, value: &str) -> Self {
        self.put(path, yaml(value))
    }

    fn without(self, path: &str) -> Self {
        self.put(path, Value::Null)
    }

    fn copy(self, from: &str, to: &str) -> Self {
        let value = self.get(from);
        self.put(to, value)
    }

    /// A second Gateway, `internal`, to which no route is attached.
    fn with_second_gateway(self) -> Self {
        self.copy("gateway", "internal")
            .set("internal/metadata/name", "internal")
            .set("internal/status/listeners/0/attachedRoutes", "0")
    }

    fn text(&self) -> String {
        json!(self.0.as_object().unwrap().values().collect::<Vec<_>>()).to_string()
    }

    fn folder(&self) -> Folder {
        Folder::with(&[("dump.json", &self.text())])
    }

    fn report(&self) -> Value {
        self.folder()
            .run("check --local -f dump.json -o json")
            .json()
    }

    /// The findings are exactly these, each as `RULE[+ALSO] NAME PATH`.
    #[track_caller]
    fn finds(&self, expected: &[&str]) {
        let report = self.report();
        assert_eq!(
            lines(&report["findings"], &["name", "path"]),
            expected,
            "{report:#}"
        );
    }

    #[track_caller]
    fn passes(&self) {
        self.finds(&[]);
    }

    /// There is no finding, and exactly these are not checked, each as `RULE[+ALSO] NAME REASON`.
    #[track_caller]
    fn leaves_unchecked(&self, expected: &[&str]) {
        let report = self.report();
        assert_eq!(report["findings"], json!([]));
        assert_eq!(lines(&report["notChecked"], &["name", "reason"]), expected);
    }
}

/// Each item's rules and some of its fields, sorted.
fn lines(items: &Value, fields: &[&str]) -> Vec<String> {
    let line = |item: &Value| {
        let rules: Vec<&str> = ["rule", "also"]
            .iter()
            .filter_map(|field| item[field].as_str())
            .collect();
        let rest: Vec<&str> = fields
            .iter()
            .map(|field| item[field].as_str().unwrap())
            .collect();
        format!("{} {}", rules.join("+"), rest.join(" "))
    };
    let mut lines: Vec<String> = items.as_array().unwrap().iter().map(line).collect();
    lines.sort();
    lines
}
