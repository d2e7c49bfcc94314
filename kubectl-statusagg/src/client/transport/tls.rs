//! Whom to trust, and which certificate to show.

use std::sync::{Arc, LazyLock};

use kube::config;
use rustls::{
    ClientConfig, DigitallySignedStruct, Error, InconsistentKeys, RootCertStore, SignatureScheme,
    client::{
        Resumption, WebPkiServerVerifier,
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
    },
    crypto::{CryptoProvider, ring},
    pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime, pem::PemObject},
    sign::{CertifiedKey, SingleCertAndKey},
};

use crate::client::auth::{self, Identity};

type Verifier = Arc<dyn ServerCertVerifier>;

#[allow(
    deprecated,
    reason = "kube uses ring too, and a second provider would need CMake"
)]
static CRYPTO: LazyLock<Arc<CryptoProvider>> = LazyLock::new(|| ring::default_provider().into());

/// Loaded once, and only if some cluster names no certificate authority.
static SYSTEM_ROOTS: LazyLock<Result<Verifier, String>> =
    LazyLock::new(
        || match rustls_platform_verifier::Verifier::new(CRYPTO.clone()) {
            Ok(verifier) => Ok(Arc::new(verifier)),
            Err(error) => Err(format!(
                "it has no certificate-authority, and the system has none: {error}"
            )),
        },
    );

/// Unless it `is_used`, no root is loaded.
pub fn config(
    cluster: &config::Cluster,
    identity: Option<&Identity>,
    is_used: bool,
) -> Result<ClientConfig, String> {
    let verifier = match is_used && cluster.insecure_skip_tls_verify != Some(true) {
        true => verifier(cluster)?,
        false => Arc::new(TrustAnyone),
    };
    let builder = ClientConfig::builder_with_provider(CRYPTO.clone())
        .with_safe_default_protocol_versions()
        .map_err(|error| error.to_string())?
        .dangerous()
        .with_custom_certificate_verifier(verifier);
    let mut config = match identity {
        Some(identity) => {
            builder.with_client_cert_resolver(Arc::new(client_certificate(identity)?))
        }
        None => builder.with_no_client_auth(),
    };
    // A connection lasts for hours, so a cache of sessions would only cost memory.
    config.resumption = Resumption::disabled();
    Ok(config)
}

fn verifier(cluster: &config::Cluster) -> Result<Verifier, String> {
    let authority = auth::pem(
        "certificate-authority",
        cluster.certificate_authority_data.as_deref(),
        cluster.certificate_authority.as_deref(),
    )?;
    let Some(authority) = authority else {
        return SYSTEM_ROOTS.clone();
    };
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(CertificateDer::pem_slice_iter(&authority).flatten());
    match WebPkiServerVerifier::builder_with_provider(roots.into(), CRYPTO.clone()).build() {
        Ok(verifier) => Ok(verifier),
        Err(_) => Err("its certificate-authority holds no PEM certificate".to_owned()),
    }
}

fn client_certificate(identity: &Identity) -> Result<SingleCertAndKey, &'static str> {
    let chain: Vec<_> = CertificateDer::pem_slice_iter(&identity.certificate)
        .flatten()
        .collect();
    if chain.is_empty() {
        return Err("its client certificate is not PEM");
    }
    let key = PrivateKeyDer::from_pem_slice(&identity.key)
        .map_err(|_| "its client key is not an unencrypted PEM key")?;
    let key = CRYPTO.key_provider.load_private_key(key).map_err(|_| {
        "its client key is of a type that is not supported, such as P-521; \
         use RSA with 2048 to 4096 bits, P-256, P-384 or Ed25519"
    })?;
    let certified = CertifiedKey::new(chain, key);
    // rustls cannot parse an X.509 v1 certificate, and has no need to: the server can.
    match certified.keys_match() {
        Err(Error::InconsistentKeys(InconsistentKeys::KeyMismatch)) => {
            Err("its client key does not belong to its client certificate")
        }
        _ => Ok(certified.into()),
    }
}

/// `insecure-skip-tls-verify`.
#[derive(Debug)]
struct TrustAnyone;

impl ServerCertVerifier for TrustAnyone {
    fn verify_server_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn verify_tls13_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        CRYPTO.signature_verification_algorithms.supported_schemes()
    }
}
