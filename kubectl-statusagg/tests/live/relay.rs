//! Outages for one test alone: a TCP relay in front of a real server.

use std::{
    io::{ErrorKind, Read, Write},
    net::{Shutdown, SocketAddr, TcpListener, TcpStream},
    sync::{Arc, Mutex},
    thread,
    time::Duration,
};

const POLL: Duration = Duration::from_millis(50);

/// Passes bytes on until it is told otherwise.
pub struct Relay {
    address: SocketAddr,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    mode: Mode,
    /// A connection ends with the first cut after it began, however short that is.
    cuts: usize,
    refused: usize,
    /// Every connection is cut once, when the traffic has grown to this length.
    cut_at: Option<usize>,
    traffic: Vec<u8>,
}

impl State {
    fn record(&mut self, bytes: &[u8]) {
        self.traffic.extend(bytes);
        let due = self.cut_at.take_if(|at| *at <= self.traffic.len());
        self.cuts += usize::from(due.is_some());
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Mode {
    #[default]
    Open,
    Silent,
    Cut,
    Ended,
}

impl Relay {
    /// In front of the server at a loopback `url`.
    pub fn to(url: &str) -> Self {
        let server: SocketAddr = url.rsplit('/').next().unwrap().parse().unwrap();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let relay = Self {
            address: listener.local_addr().unwrap(),
            state: Arc::default(),
        };
        let state = relay.state.clone();
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let (mode, cuts) = position(&state);
                if mode == Mode::Ended {
                    return;
                }
                state.lock().unwrap().refused += usize::from(mode == Mode::Cut);
                if mode != Mode::Cut
                    && let Ok(server) = TcpStream::connect(server)
                {
                    let back = (server.try_clone().unwrap(), client.try_clone().unwrap());
                    for (from, to) in [(client, server), back] {
                        let state = state.clone();
                        thread::spawn(move || pump(from, to, &state, cuts));
                    }
                }
            }
        });
        relay
    }

    pub fn url(&self, scheme: &str) -> String {
        format!("{scheme}://{}", self.address)
    }

    /// Holds every byte back, and closes nothing.
    pub fn silence(&self) {
        self.state.lock().unwrap().mode = Mode::Silent;
    }

    /// Closes every connection, and each new one.
    pub fn cut(&self) {
        let mut state = self.state.lock().unwrap();
        (state.mode, state.cuts) = (Mode::Cut, state.cuts + 1);
    }

    /// Closes the connections that are open when this many more bytes have come, and no later one.
    pub fn cut_after(&self, bytes: usize) {
        let mut state = self.state.lock().unwrap();
        state.cut_at = Some(state.traffic.len() + bytes);
    }

    /// How many bytes have come, both ways.
    pub fn length(&self) -> usize {
        self.state.lock().unwrap().traffic.len()
    }

    pub fn cuts(&self) -> usize {
        self.state.lock().unwrap().cuts
    }

    pub fn open(&self) {
        self.state.lock().unwrap().mode = Mode::Open;
    }

    /// How many connections have come while it was cut.
    pub fn refused(&self) -> usize {
        self.state.lock().unwrap().refused
    }

    /// All that has passed, both ways.
    pub fn traffic(&self) -> String {
        String::from_utf8_lossy(&self.state.lock().unwrap().traffic).into_owned()
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.cut();
        self.state.lock().unwrap().mode = Mode::Ended;
        // Wakes the listener.
        let _ = TcpStream::connect(self.address);
    }
}

fn position(state: &Mutex<State>) -> (Mode, usize) {
    let state = state.lock().unwrap();
    (state.mode, state.cuts)
}

fn pump(mut from: TcpStream, mut to: TcpStream, state: &Mutex<State>, cuts: usize) {
    let _ = (from.set_read_timeout(Some(POLL)), to.set_nodelay(true));
    let mut buffer = [0; 16 * 1024];
    loop {
        let bytes = match from.read(&mut buffer) {
            Ok(length @ 1..) => &buffer[..length],
            Err(error)
                if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) =>
            {
                &[]
            }
            _ => break,
        };
        while position(state) == (Mode::Silent, cuts) {
            thread::sleep(POLL);
        }
        state.lock().unwrap().record(bytes);
        if position(state).1 != cuts || to.write_all(bytes).is_err() {
            break;
        }
    }
    let _ = to.shutdown(Shutdown::Both);
}
