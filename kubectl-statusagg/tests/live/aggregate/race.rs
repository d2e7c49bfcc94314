//! Another writer that comes between the plugin's read and its write, every time.

use std::{
    io::{self, Read, Write},
    net::{Shutdown, TcpListener, TcpStream},
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering},
    },
    thread,
};

use statusagg_conformance::provider::kubeconfig;

use super::requests;
use crate::{common::Ran, test_env::TestEnv};

/// Runs the plugin through a relay to the hub. Once the hub has listed `plural`, the relay holds
/// the next request back until `rival` is done. The test has to run alone, and the objects
/// selected by type: the hub counts a list of one name as a GET.
pub fn run(env: &TestEnv, arguments: &str, plural: &str, rival: impl FnOnce() + Send) -> Ran {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let relay = listener.local_addr().unwrap();
    let mut contexts = ["hub", "edge-1", "edge-2"].map(|name| (name, env.cluster(name).access()));
    contexts[0].1.cluster["server"] = format!("https://{relay}").into();
    let config = tempfile::NamedTempFile::new().unwrap();
    kubeconfig::write(config.path(), &contexts).unwrap();

    let lists = || requests(env, "hub", plural, r#"verb="LIST""#);
    let conflicts = || requests(env, "hub", plural, r#"code="409""#);
    let (lists_before, conflicts_before) = (lists(), conflicts());
    let (rival, is_over) = (Mutex::new(Some(rival)), AtomicBool::new(false));
    let let_rival_in = || {
        let mut waiting = rival.lock().unwrap();
        if let Some(rival) = waiting.take_if(|_| lists() > lists_before) {
            rival();
        }
    };
    let hub = env.cluster("hub").url().trim_start_matches("https://");
    let ran = thread::scope(|scope| {
        scope.spawn(|| {
            for plugin in listener
                .incoming()
                .take_while(|_| !is_over.load(Ordering::SeqCst))
            {
                scope.spawn(|| {
                    forward(
                        &plugin.unwrap(),
                        &TcpStream::connect(hub).unwrap(),
                        &let_rival_in,
                    )
                });
            }
        });
        let ran = Ran::of(env.command(arguments).env("KUBECONFIG", config.path()));
        is_over.store(true, Ordering::SeqCst);
        TcpStream::connect(relay).unwrap();
        ran
    });
    assert!(conflicts() > conflicts_before, "there was no race: {ran:?}");
    ran
}

fn forward(mut plugin: &TcpStream, mut hub: &TcpStream, before_sending: &impl Fn()) {
    thread::scope(|scope| {
        scope.spawn(move || io::copy(&mut hub, &mut plugin));
        let mut buffer = [0; 16384];
        while let Ok(length @ 1..) = plugin.read(&mut buffer) {
            before_sending();
            if hub.write_all(&buffer[..length]).is_err() {
                break;
            }
        }
        let _ = hub.shutdown(Shutdown::Both);
    });
}
