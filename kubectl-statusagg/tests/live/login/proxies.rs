//! `HTTPS_PROXY`, `NO_PROXY` and `proxy-url`, and how many connections are made.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
};

use super::User;
use crate::{
    background::Background, common::plugin, fixtures::route, front_end::RUNTIME,
    test_env::eventually,
};

/// An HTTP proxy that tunnels to the hub, whatever host it is asked for.
struct Tunnel {
    address: String,
    connections: Arc<AtomicUsize>,
}

impl Tunnel {
    fn to_hub(user: &User) -> Self {
        let hub = user.env.cluster("hub").url().replace("https://", "");
        let listener = RUNTIME.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let (address, connections) = (
            listener.local_addr().unwrap().to_string(),
            Arc::<AtomicUsize>::default(),
        );
        let counted = connections.clone();
        RUNTIME.spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                counted.fetch_add(1, Ordering::Relaxed);
                tokio::spawn(tunnel(client, hub.clone()));
            }
        });
        Self {
            address,
            connections,
        }
    }

    /// Since the last call.
    fn connections(&self) -> usize {
        self.connections.swap(0, Ordering::Relaxed)
    }
}

async fn tunnel(mut client: TcpStream, server: String) -> std::io::Result<()> {
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        head.push(client.read_u8().await?);
    }
    let mut server = TcpStream::connect(server).await?;
    client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
    tokio::io::copy_bidirectional(&mut client, &mut server)
        .await
        .map(drop)
}

#[test]
fn a_proxy_is_used_exactly_where_kubectl_uses_it() {
    let mut user = User::new();
    let proxy = Tunnel::to_hub(&user);
    let (url, bare) = (format!("http://{}", proxy.address), &proxy.address);
    let port = user.env.cluster("hub").url().rsplit(':').next().unwrap();
    // 0.0.0.0 leads to this machine, and Go does not count it as loopback.
    let with_port = format!("0.0.0.0:{port}");
    for (host, https_proxy, no_proxy, proxy_url, is_used) in [
        ("127.0.0.1", &*url, "", "", false),
        ("0.0.0.0", bare, "", "", true),
        ("0.0.0.0", &url, &with_port, "", false),
        ("0.0.0.0", &url, "0.0.0.0:1", "", true),
        ("api.localhost", &url, "", "", true),
        ("api.localhost", &url, "localhost", "", false),
        ("127.0.0.1", "", "*", &url, true),
    ] {
        user.set("HTTPS_PROXY", https_proxy);
        user.set("NO_PROXY", no_proxy);
        user.has(|access| {
            access.cluster["server"] = format!("https://{host}:{port}").into();
            access.cluster["tls-server-name"] = "localhost".into();
            access.cluster["proxy-url"] = proxy_url.into();
        });
        let case = format!("{host} with {https_proxy:?}, {no_proxy:?} and {proxy_url:?}");
        let kubectl = (user.kubectl("").code == 0, proxy.connections() > 0);
        let ours = (user.plugin("").code == 0, proxy.connections() > 0);
        assert_eq!([kubectl.1, ours.1], [is_used; 2], "{case}");
        // Only some resolvers know the names below localhost.
        assert!(
            (kubectl.0 && ours.0) || (host == "api.localhost" && !is_used),
            "{case}"
        );
    }
}

#[test]
fn watches_share_one_connection_until_it_is_full() {
    let user = User::new();
    let proxy = Tunnel::to_hub(&user);
    user.has(|access| access.cluster["proxy-url"] = format!("http://{}", proxy.address).into());
    user.env.apply(&["hub"], &route("other"));
    let watch = |selection: &str| {
        let arguments = format!("get {selection} --watch --unreachable-after 5m");
        Background::watching(&mut user.command(plugin(), &arguments))
    };
    drop(watch(""));
    assert_eq!(proxy.connections(), 1);

    // Each name of each kind is a watch of its own, and a server allows 100 on a connection.
    let kinds = "deploy,sts,ds,rs,rc,job,cj,pod,svc,ing,pvc,hpa,pdb,httproute";
    let watch = watch(&format!("{kinds} rates other c d e f g h"));
    eventually(|| watch.stdout().lines().count(), 3);
    assert_eq!(proxy.connections(), 2);
}
