//! Loopback ports that stay ours while their server is down.

use std::io;
use std::net::{Ipv4Addr, TcpListener, UdpSocket};
use std::ops::Range;

/// Below the ports that the kernel hands to outgoing connections.
const RANGE: Range<u16> = 20_000..30_000;

/// A TCP port for a server that has yet to bind it.
#[derive(Debug)]
pub struct Port {
    pub number: u16,
    /// Holding the UDP port of the same number keeps every other fleet off this one.
    _claim: UdpSocket,
}

impl Port {
    pub fn reserve() -> io::Result<Self> {
        std::iter::repeat_with(|| fastrand::u16(RANGE))
            .take(1000)
            .find_map(|number| {
                let claim = UdpSocket::bind((Ipv4Addr::LOCALHOST, number)).ok()?;
                TcpListener::bind((Ipv4Addr::LOCALHOST, number)).ok()?;
                Some(Self {
                    number,
                    _claim: claim,
                })
            })
            .ok_or_else(|| io::Error::other("no port is free on 127.0.0.1"))
    }
}
