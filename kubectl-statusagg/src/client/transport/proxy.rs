//! Which proxy a cluster is reached through, by Go's rules, and dialling it.

use std::net::IpAddr;

use http::Uri;
use hyper_rustls::{HttpsConnectorBuilder, MaybeHttpsStream};
use hyper_util::{
    client::legacy::connect::{
        HttpConnector,
        proxy::{SocksV5, Tunnel},
    },
    rt::TokioIo,
};
use ipnet::IpNet;
use percent_encoding::percent_decode_str;
use rustls::ClientConfig;
use tokio::net::TcpStream;
use tower::{BoxError, ServiceExt, util::BoxCloneSyncService};

use crate::client::auth;

const SCHEMES: [&str; 4] = ["http", "https", "socks5", "socks5h"];

/// Opens a stream to an API server, over which TLS has yet to be started.
pub type Dialer = BoxCloneSyncService<Uri, MaybeHttpsStream<TokioIo<TcpStream>>, BoxError>;

/// The kubeconfig's `proxy-url`, which always holds, or else what the environment says.
pub fn choose(
    proxy_url: Option<&str>,
    server: &Uri,
    environment: impl Fn(&str) -> Option<String>,
) -> Result<Option<Uri>, String> {
    let given = |name: &str| environment(name).filter(|value| !value.is_empty());
    let variable = |name: &str| given(name).or_else(|| given(&name.to_lowercase()));
    let (name, port) = match server.scheme_str() {
        Some("https") => ("HTTPS_PROXY", 443),
        _ => ("HTTP_PROXY", 80),
    };
    let host = server.host().unwrap_or_default().to_lowercase();
    let port = server.port_u16().unwrap_or(port);
    let no_proxy = variable("NO_PROXY").unwrap_or_default();
    let is_exempt = || is_exempt(host.trim_matches(['[', ']']), port, &no_proxy);
    let (name, proxy) = match (proxy_url.filter(|url| !url.is_empty()), variable(name)) {
        (Some(url), _) => ("its proxy-url", url.to_owned()),
        (None, Some(_)) if is_exempt() => return Ok(None),
        (None, Some(url)) if url.contains("://") => (name, url),
        (None, Some(address)) => (name, format!("http://{address}")),
        (None, None) => return Ok(None),
    };
    // The URL is not quoted, since it may hold a password.
    match proxy.parse::<Uri>() {
        Ok(url) if SCHEMES.contains(&url.scheme_str().unwrap_or_default()) => Ok(Some(url)),
        _ => Err(format!("{name} is not an http, https or socks5 URL")),
    }
}

fn is_exempt(host: &str, port: u16, no_proxy: &str) -> bool {
    let (address, no_proxy) = (host.parse::<IpAddr>().ok(), no_proxy.to_lowercase());
    let covers = |entry: &str| {
        if let Ok(network) = entry.parse::<IpNet>() {
            return address.is_some_and(|address| network.contains(&address));
        }
        let (name, only_port) = match entry.rsplit_once(':') {
            Some((name, port)) if entry.parse::<IpAddr>().is_err() => (name, Some(port)),
            _ => (entry, None),
        };
        let name = name.trim_matches(['[', ']']);
        let is_host = match (name.parse::<IpAddr>(), name.trim_start_matches('*')) {
            (Ok(listed), _) => Some(listed) == address,
            (_, domain) if domain.is_empty() || address.is_some() => false,
            (_, domain) if domain.starts_with('.') => host.ends_with(domain),
            (_, domain) => host == domain || host.ends_with(&format!(".{domain}")),
        };
        entry == "*" || (is_host && only_port.is_none_or(|only| only.parse() == Ok(port)))
    };
    host == "localhost"
        || address.is_some_and(|address| address.is_loopback())
        || no_proxy.split(',').map(str::trim).any(covers)
}

/// As in client-go, a proxy's own certificate is checked against the cluster's `tls`.
pub fn dialer(proxy: Option<Uri>, tls: &ClientConfig) -> Result<Dialer, String> {
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    let Some(proxy) = proxy else {
        let direct = tcp.map_response(MaybeHttpsStream::Http);
        return Ok(Dialer::new(direct.map_err(BoxError::from)));
    };
    let login = proxy
        .authority()
        .and_then(|it| it.as_str().rsplit_once('@'));
    let login = login.map(|(login, _)| {
        let (name, password) = login.split_once(':').unwrap_or((login, ""));
        [name, password].map(|part| percent_decode_str(part).decode_utf8_lossy().into_owned())
    });
    if matches!(proxy.scheme_str(), Some("socks5" | "socks5h")) {
        let mut socks = SocksV5::new(proxy, tcp);
        if let Some([name, password]) = login {
            socks = socks.with_auth(name, password);
        }
        let socks = socks.map_response(MaybeHttpsStream::Http);
        return Ok(Dialer::new(socks.map_err(BoxError::from)));
    }
    let builder = HttpsConnectorBuilder::new().with_tls_config(tls.clone());
    let connector = builder.https_or_http().enable_http1().wrap_connector(tcp);
    let mut tunnel = Tunnel::new(proxy, connector);
    if let Some([name, password]) = login {
        tunnel = tunnel.with_auth(auth::basic(&name, &password)?);
    }
    Ok(Dialer::new(tunnel.map_err(BoxError::from)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(proxy_url: Option<&str>, server: &str, variables: &[(&str, &str)]) -> String {
        let environment = |name: &str| {
            let found = variables.iter().find(|(known, _)| *known == name);
            found.map(|(_, value)| (*value).to_owned())
        };
        match choose(proxy_url, &server.parse().unwrap(), environment) {
            Ok(proxy) => proxy.map_or("direct".to_owned(), |proxy| proxy.to_string()),
            Err(error) => error,
        }
    }

    #[test]
    fn no_proxy_is_read_as_go_reads_it() {
        for (server, no_proxy, is_direct) in [
            ("127.0.0.2:6443", "", true),
            ("localhost", "", true),
            ("[::1]:6443", "", true),
            ("api.corp.test", "", false),
            ("api.corp.test", "corp.test", true),
            ("corp.test", "corp.test", true),
            ("API.corp.test", " other.test, CORP.test ,", true),
            ("api.mycorp.test", "corp.test", false),
            ("api.corp.test", ".corp.test", true),
            ("api.corp.test", "*.corp.test", true),
            ("corp.test", ".corp.test", false),
            ("api.corp.test", "corp.test:443", true),
            ("api.corp.test:6443", "corp.test:443", false),
            ("192.0.2.1:6443", "192.0.2.1:6443", true),
            ("192.0.2.1:6443", "192.0.2.1:443", false),
            ("192.0.2.1:6443", "192.0.2.0/24", true),
            ("192.0.2.1:6443", "2.1", false),
            ("[2001:db8::1]:6443", "2001:db8::1", true),
            ("[2001:db8::1]:6443", "[2001:db8::1]:6443", true),
            ("api.corp.test", "*", true),
        ] {
            let variables = [("https_proxy", "proxy.test:3128"), ("NO_PROXY", no_proxy)];
            let expected = match is_direct {
                true => "direct",
                false => "http://proxy.test:3128/",
            };
            let chosen = chosen(None, &format!("https://{server}"), &variables);
            assert_eq!(chosen, expected, "{server} with {no_proxy:?}");
        }
    }

    #[test]
    fn the_kubeconfigs_proxy_always_holds_and_a_bad_one_is_not_quoted() {
        let (server, all) = ("https://127.0.0.1", [("NO_PROXY", "*")]);
        assert_eq!(
            chosen(Some("socks5://p.test:1"), server, &all),
            "socks5://p.test:1/"
        );
        assert_eq!(
            chosen(Some("ftp://me:secret@p.test"), server, &all),
            "its proxy-url is not an http, https or socks5 URL"
        );
        assert_eq!(
            chosen(None, "http://api.test", &[("HTTPS_PROXY", "p.test")]),
            "direct"
        );
    }
}
