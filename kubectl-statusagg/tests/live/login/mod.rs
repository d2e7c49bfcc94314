//! Logging in as kubectl does. Each test gives the same kubeconfig to real kubectl too.

mod plugins;
mod proxies;

use std::{fs, path::Path, process::Command};

use serde_json::{Value, json};
use statusagg_conformance::{
    process::find_program,
    provider::kubeconfig::{self, ClusterConfig},
};
use tempfile::TempDir;

use crate::{
    common::{Ran, plugin},
    front_end::{FrontEnd, Reply},
    relay::Relay,
    test_env::TestEnv,
};

/// A user with a folder of their own, who asks the hub for the route `rates`.
struct User {
    env: TestEnv,
    home: TempDir,
    environment: Vec<(String, String)>,
}

impl User {
    fn new() -> Self {
        let (env, home) = (TestEnv::new(), TempDir::new().unwrap());
        env.healthy_routes(&["rates"]);
        let mut user = Self {
            env,
            home,
            environment: Vec::new(),
        };
        let kubectl = find_program("kubectl").expect("kubectl is not installed");
        user.set(
            "PATH",
            &format!("{}:/usr/bin:/bin", kubectl.parent().unwrap().display()),
        );
        user.set("HOME", &user.path(""));
        user.set("KUBECONFIG", &user.path("config"));
        user.has(|_| ());
        user
    }

    fn path(&self, name: &str) -> String {
        self.home.path().join(name).display().to_string()
    }

    fn file(&self, name: &str, content: &str) -> String {
        fs::write(self.path(name), content).unwrap();
        self.path(name)
    }

    fn set(&mut self, name: &str, value: &str) {
        self.environment.push((name.to_owned(), value.to_owned()));
    }

    /// Writes a kubeconfig whose one context is the administrator's on the hub, but for `change`.
    fn has(&self, change: impl FnOnce(&mut ClusterConfig)) {
        let mut access = self.env.cluster("hub").access();
        change(&mut access);
        kubeconfig::write(Path::new(&self.path("config")), &[("hub", access)]).unwrap();
    }

    fn command(&self, mut program: Command, arguments: &str) -> Command {
        program.env_clear().envs(self.environment.clone());
        program
            .args(["-n", &self.env.namespace])
            .args(arguments.split_whitespace());
        program
    }

    fn kubectl(&self, flags: &str) -> Ran {
        let path = format!(
            "/apis/gateway.networking.k8s.io/v1/namespaces/{}/httproutes/rates",
            self.env.namespace
        );
        let kubectl = Command::new(find_program("kubectl").unwrap());
        Ran::of(&mut self.command(kubectl, &format!("get --raw {path} {flags}")))
    }

    fn plugin(&self, flags: &str) -> Ran {
        Ran::of(&mut self.command(plugin(), &format!("get httproute/rates {flags}")))
    }

    /// Returns the plugin's run.
    #[track_caller]
    fn both_succeed(&self, flags: &str) -> Ran {
        self.kubectl(flags).exits(0).prints("rates");
        self.plugin(flags).exits(0).prints("rates")
    }

    #[track_caller]
    fn both_fail(&self, flags: &str) -> Ran {
        self.kubectl(flags).exits(1);
        self.plugin(flags).exits(2)
    }

    fn token(&self) -> &str {
        self.env.cluster("hub").token()
    }
}

#[test]
fn an_empty_current_context_in_the_first_file_does_not_hide_the_second_files() {
    let mut user = User::new();
    let first = user.file(
        "first",
        "{apiVersion: v1, kind: Config, current-context: ''}",
    );
    user.set("KUBECONFIG", &format!("{first}:{}", user.path("config")));
    user.both_succeed("");
}

#[test]
fn a_token_file_is_trimmed_and_goes_before_a_token() {
    let user = User::new();
    let file = user.file("token", &format!("{}\n", user.token()));
    for login in [
        json!({"tokenFile": file}),
        json!({"tokenFile": file, "token": "expired"}),
    ] {
        user.has(|access| access.user = login);
        user.both_succeed("");
    }
}

#[test]
fn skipping_verification_needs_no_system_roots() {
    let mut user = User::new();
    user.set("SSL_CERT_FILE", &user.file("no-roots", ""));
    user.set("SSL_CERT_DIR", &user.path("none"));
    let server = user.env.cluster("hub").url();
    user.has(|access| access.cluster = json!({"server": server, "insecure-skip-tls-verify": true}));
    user.both_succeed("");
    user.has(|access| access.cluster = json!({"server": server}));
    user.both_fail("").says("no certificate-authority");
}

#[test]
fn kubectls_flags_take_the_place_of_parts_of_the_context() {
    let user = User::new();
    let (hub, token) = (user.env.cluster("hub"), user.token());
    let mut broken = user.env.cluster("edge-1").access();
    broken.user["token"] = "expired".into();
    kubeconfig::write(
        Path::new(&user.path("config")),
        &[("broken", broken), ("hub", hub.access())],
    )
    .unwrap();
    user.both_fail("");
    user.both_succeed("--cluster hub --user hub");
    user.both_succeed(&format!("--cluster hub --token {token}"));
    user.both_succeed(&format!(
        "--server {} --user hub --insecure-skip-tls-verify",
        hub.url()
    ));

    user.file("config", "");
    let authority = user.file("ca.crt", hub.certificate());
    let flags = format!(
        "-s {} --token {token} --certificate-authority {authority}",
        hub.url()
    );
    assert!(!user.both_succeed(&flags).stderr.contains("debug:"));
    let verbose = user
        .both_succeed(&format!("{flags} -v 9"))
        .says("debug: GET /apis on https://");
    assert!(!format!("{verbose:?}").contains(token));
}

#[test]
fn a_server_with_no_scheme_and_a_token_with_a_line_break_are_errors_that_say_so() {
    let user = User::new();
    let address = user.env.cluster("hub").url().trim_start_matches("https://");
    user.has(|access| access.cluster["server"] = address.into());
    user.both_fail("")
        .says("is not a URL that starts with https://");
    user.has(|access| access.user["token"] = format!("{}\n", user.token()).into());
    let ran = user.both_fail("").says("its token holds a line break");
    assert!(!ran.stderr.contains(user.token()));
}

#[test]
fn the_message_of_a_member_that_answers_503_is_shown() {
    let user = User::new();
    let member = FrontEnd::answering(Reply::refusal(503, "down for maintenance"));
    let contexts = [
        ("hub", user.env.cluster("hub").access()),
        ("edge", member.access("")),
    ];
    kubeconfig::write(Path::new(&user.path("config")), &contexts).unwrap();
    user.kubectl("--context edge")
        .exits(1)
        .says("down for maintenance");
    user.plugin("--members edge")
        .exits(3)
        .says("on edge: down for maintenance");
}

#[test]
fn a_user_whose_name_is_not_ascii_can_be_impersonated() {
    let user = User::new();
    user.has(|access| access.user["as"] = "jörg".into());
    user.both_fail("").says(r#"User "jörg""#);
    user.both_succeed("--as jörg --as-group system:masters");
}

#[test]
fn no_credentials_are_sent_without_tls() {
    let user = User::new();
    let relay = Relay::to(user.env.cluster("hub").url());
    let server = relay.url("http").replace("://", "://admin:in-the-url@");
    user.has(|access| access.cluster = json!({"server": server}));
    let said = format!("{:?}", user.plugin("-v 9").exits(2));
    let traffic = relay.traffic();
    assert!(traffic.contains("GET /api"), "{traffic}");
    for secret in [user.token(), "in-the-url", "uthorization"] {
        assert!(
            !traffic.contains(secret) && !said.contains(secret),
            "{traffic}{said}"
        );
    }
}

#[test]
fn a_token_that_an_error_page_repeats_is_masked() {
    let user = User::new();
    let page = format!(
        "bad gateway; Authorization: Bearer {0}; for {0}",
        user.token()
    );
    let proxy = FrontEnd::answering(Reply::Json(502, page.into()));
    user.has(|access| access.cluster = proxy.access("").cluster);
    let ran = user.plugin("-v 9").exits(2).says("Bearer ***; for ***");
    assert!(!ran.stderr.contains(user.token()));
}

/// An administrator's X.509 v1 certificate, with a key on this curve.
fn old_certificate(user: &User, curve: &str) -> Value {
    let [authority, signing_key] = user
        .env
        .cluster("hub")
        .client_authority()
        .map(|path| path.display().to_string());
    let [key, request, certificate] =
        ["key", "csr", "crt"].map(|extension| user.path(&format!("{curve}.{extension}")));
    let openssl =
        |arguments: String| Ran::of(Command::new("openssl").args(arguments.split_whitespace()));
    let new = format!(
        "req -new -newkey ec -pkeyopt ec_paramgen_curve:{curve} -nodes -keyout {key} -subj /O=system:masters/CN=old"
    );
    let signed = format!("-CA {authority} -CAkey {signing_key} -set_serial 2 -out {certificate}");
    // OpenSSL makes v1 only on request since 3.2, and before that only in this second way.
    if openssl(format!("{new} -x509 -x509v1 {signed}")).code != 0 {
        openssl(format!("{new} -out {request}")).exits(0);
        openssl(format!("x509 -req -in {request} {signed}")).exits(0);
    }
    openssl(format!("x509 -noout -text -in {certificate}")).prints("Version: 1 ");
    json!({"client-certificate": certificate, "client-key": key})
}

#[test]
fn an_x509_v1_certificate_logs_in_and_a_p521_key_is_named_as_the_cause() {
    let user = User::new();
    user.has(|access| access.user = old_certificate(&user, "P-256"));
    user.both_succeed("");
    user.has(|access| access.user = old_certificate(&user, "P-521"));
    user.kubectl("").exits(0);
    user.plugin("").exits(2).says("such as P-521");
}
