//! Saved fleets.

use std::{fs, path::Path};

use crate::{
    Folder,
    common::{Ran, plugin},
};

const HEAD: &str = "apiVersion: statusagg.io/v1alpha1\nkind: Fleet\n";

/// In the folder, which is the user's configuration too.
fn run(folder: &Folder, variable: Option<&str>, arguments: &str) -> Ran {
    let mut command = plugin();
    command
        .current_dir(folder.0.path())
        .env("XDG_CONFIG_HOME", folder.0.path());
    command.envs(variable.map(|it| ("STATUSAGG_FLEET", it)));
    Ran::of(command.args(arguments.split(' ')))
}

fn with_members(more: &[(&str, &str)]) -> Folder {
    let members = [
        (
            "team/members/edge-1.yaml",
            include_str!("../../examples/fleet/members/edge-1.yaml"),
        ),
        (
            "team/members/edge-2.yaml",
            include_str!("../../examples/fleet/members/edge-2.yaml"),
        ),
    ];
    Folder::with(&[&members, more].concat())
}

#[test]
fn a_saved_fleet_stands_for_its_flags_unless_others_override_them() {
    let folder = with_members(&[]);
    let flags = "--member-file team/members --no-hub --allow-unreachable 1 --allow-member-exec --token hunter2";
    run(
        &folder,
        Some("other"),
        &format!("members {flags} --save prod"),
    )
    .exits(0)
    .says("--fleet prod");
    let home = folder.0.path().canonicalize().unwrap();
    assert_eq!(
        fs::read_to_string(home.join("statusagg/prod.yaml")).unwrap(),
        format!(
            "{HEAD}memberFile: {}\nnoHub: true\nallowUnreachable: \"1\"\n",
            home.join("team/members").display()
        )
    );

    run(&folder, None, "status --fleet prod")
        .exits(0)
        .prints("edge-2  Failing");
    run(&folder, None, "--fleet=prod members")
        .exits(0)
        .prints("edge-2");
    run(&folder, Some("prod"), "status")
        .exits(0)
        .prints("edge-2  Failing");
    run(
        &folder,
        Some("prod"),
        "status --member-file team/members/edge-1.yaml",
    )
    .prints("All is healthy: 4 objects on 1 member");
    let hub = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/fleet/hub.yaml");
    run(
        &folder,
        Some("prod"),
        &format!("get --local -f {}", hub.display()),
    )
    .exits(0)
    .prints("1/2");
    run(&folder, Some("prod"), "aggregate")
        .exits(2)
        .says("the fleet prod has no hub, and aggregate needs one");
    run(&folder, Some("prdo"), "status")
        .exits(2)
        .says(r#"no fleet is named "prdo"; there are: prod"#);
    run(&folder, Some("prdo"), "version").exits(0);
    run(&folder, Some("prdo"), "status --help").exits(0);
    run(&folder, None, "__complete -- status --fleet pr").prints("prod\n");
}

#[test]
fn a_files_paths_start_at_the_file_and_no_file_is_read_unasked() {
    let fleet =
        format!("\u{feff}{HEAD}memberFile: [west=members/edge-2.yaml]\n").replace('\n', "\r\n");
    let folder = with_members(&[
        ("team/fleet.yaml", &fleet),
        ("prod.yaml", &fleet),
        ("prod", &fleet),
    ]);
    run(&folder, None, "status --fleet team/fleet.yaml")
        .exits(0)
        .prints("west  Failing");
    run(&folder, None, "status --fleet prod")
        .exits(2)
        .says("none is saved");
}

#[test]
fn a_bad_file_is_refused_by_its_line() {
    for (fields, words) in [
        (
            "members: a\nnoHob: true",
            r#"fleet.yaml:4: unknown field "noHob"; did you mean "noHub"?"#,
        ),
        (
            "members: a\nallowMemberExec: true",
            "fleet.yaml:4: only the command line can give --allow-member-exec",
        ),
        (
            "members: a\ntoken: b",
            r#"fleet.yaml:4: unknown field "token""#,
        ),
        (
            "members: a\n\ngrace: soon",
            "fleet.yaml:5: grace: invalid value 'soon'",
        ),
        ("members:", "fleet.yaml:3: members needs a value"),
        ("members: []", "the fleet has no members"),
    ] {
        let folder = Folder::with(&[("fleet.yaml", &format!("{HEAD}{fields}"))]);
        folder.run("status --fleet fleet.yaml").exits(2).says(words);
    }
    let newer = Folder::with(&[("fleet.yaml", "apiVersion: statusagg.io/v2\nkind: Fleet")]);
    newer
        .run("status --fleet fleet.yaml")
        .exits(2)
        .says("fleet.yaml:1: expected `apiVersion: statusagg.io/v1alpha1`");
}

#[test]
fn a_pipe_is_not_saved() {
    let folder = Folder::with(&[]);
    for pipe in ["-", "edge=-", "edge=/dev/fd/63"] {
        let mut command = plugin();
        command.env("XDG_CONFIG_HOME", folder.0.path());
        command.args(["members", "--save", "prod", "--member-file", pipe]);
        Ran::of(&mut command)
            .exits(2)
            .says("or a pipe, which cannot be saved");
    }
}
