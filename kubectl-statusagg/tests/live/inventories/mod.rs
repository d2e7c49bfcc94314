//! Members from the lists that a fleet already keeps.

mod entries;
mod shapes;
mod untrusted;

pub use self::shapes::{Inventory, Source};
use crate::{background::Background, common::Ran, rights::RbacEnv, test_env::eventually};

/// The hub has only the printed rights, and so have the members until `west` gets another account.
fn follows_with_the_printed_rights(source: Source) {
    let rbac = RbacEnv::new();
    let (env, list) = (&rbac.env, Inventory::new(&rbac, source));
    let flags = format!("httproutes {}", list.flags());
    env.report("edge-1", "rates", "Accepted");
    let grants = rbac.grant(&flags);
    let (hub, east, west) = (
        rbac.access("hub"),
        rbac.access("edge-1").1,
        rbac.access("edge-2").1,
    );
    let plugin =
        |verb: &str| rbac.plugin(std::slice::from_ref(&hub), &format!("{verb} {flags} -v 9"));
    let shows = |expected, message: &str| eventually(|| env.hub_shows("rates", expected), message);

    let empty = Ran::of(&mut plugin("aggregate"))
        .exits(2)
        .says("lists no member");
    let watch = Background::start(plugin("aggregate").args(["--watch", "--member-timeout", "5m"]));
    watch.says("lists no member");
    list.put("east", &east);
    shows("True Accepted", "1/1 clusters");
    env.report("edge-2", "rates", "NotAllowed");
    list.put("west", &west);
    shows("False NotAllowed", "1/2 clusters; west: NotAllowed");
    let once = Ran::of(&mut plugin("get")).exits(0).prints("west");
    let members = Ran::of(&mut rbac.plugin(
        std::slice::from_ref(&hub),
        &format!("members {} -o yaml -v 9", list.flags()),
    ));

    // An account with no rights shows, by its name in the refusal, which token is in use.
    let edge = env.cluster("edge-2");
    let rotate = |from: &str, token: &str| {
        list.put("west", &edge.access_with(token));
        env.object("edge-2", &format!("serviceaccount/{from}"))
            .delete()
            .unwrap();
    };
    env.apply(
        &["edge-2"],
        "{apiVersion: v1, kind: ServiceAccount, metadata: {name: nobody}}",
    );
    let nobody = edge
        .client()
        .service_account_token(&env.namespace, "nobody")
        .unwrap();
    rotate(rbac.account("edge-2"), &nobody);
    watch.says(&format!("system:serviceaccount:{}:nobody", env.namespace));
    let renewed = env.account("edge-2", "renewed");
    rotate("nobody", &renewed);
    env.report("edge-2", "rates", "NoMatchingParent");
    shows(
        "False NoMatchingParent",
        "1/2 clusters; west: NoMatchingParent",
    );

    list.remove("west");
    shows("True Accepted", "1/1 clusters");
    let watch = watch
        .stop()
        .exits(0)
        .says("west has joined")
        .says("west has left");
    let lists = watch
        .stderr
        .matches("listing httproutes.gateway.networking.k8s.io on east");
    assert_eq!(lists.count(), 1, "{}", watch.stderr);

    let outputs = format!(
        "{empty:?} {once:?} {:?} {watch:?} {}",
        members.exits(0),
        env.hub_route("rates")
    );
    let tokens = [&hub.1, &east, &west].map(|access| access.user["token"].as_str().unwrap());
    for token in tokens.into_iter().chain([nobody.as_str(), &renewed]) {
        let signature = token.rsplit('.').next().unwrap();
        assert!(!outputs.contains(signature), "{outputs}");
    }

    // No right to the list is to spare. That to watch it only saves requests.
    let is_for_list = |words: &str| words.contains(" secrets.") || words.contains(" cluster");
    for grant in grants
        .iter()
        .filter(|it| is_for_list(&it.words()) && !it.words().starts_with("watch"))
    {
        grant.without(&rbac, || {
            assert_ne!(Ran::of(&mut plugin("aggregate")).says("forbidden").code, 0)
        });
    }
}

#[test]
fn argo_cds_clusters_join_leave_and_have_their_tokens_rotated() {
    follows_with_the_printed_rights(Source::ArgoCd);
}

#[test]
fn cluster_apis_clusters_join_leave_and_have_their_tokens_rotated() {
    follows_with_the_printed_rights(Source::ClusterApi);
}

#[test]
fn cluster_profiles_join_leave_and_have_their_tokens_rotated() {
    follows_with_the_printed_rights(Source::ClusterProfiles);
}

#[test]
fn kubeconfig_secrets_join_leave_and_have_their_tokens_rotated() {
    follows_with_the_printed_rights(Source::Secrets);
}

#[test]
fn kubeconfig_files_join_leave_and_have_their_tokens_rotated() {
    follows_with_the_printed_rights(Source::Kubeconfigs);
}
