//! Whom to trust, and which certificate to show.

use std::sync::{Arc, LazyLock};

use kube::config;
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, InconsistentKeys, RootCertStore,
    SignatureScheme,
    client::{
        Resumption, WebPkiServerVerifier,
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
        verify_server_name,
    },
    crypto::{
        CryptoProvider,
        ring::{self, kx_group},
    },
    pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime, pem::PemObject},
    server::ParsedCertificate,
    sign::{CertifiedKey, SingleCertAndKey},
};

use crate::client::auth::{self, Identity};

type Verifier = Arc<dyn ServerCertVerifier>;

#[allow(
    deprecated,
    reason = "kube uses ring too, and a second provider would need CMake"
)]
static CRYPTO: LazyLock<Arc<CryptoProvider>> = LazyLock::new(|| {
    Arc::new(CryptoProvider {
        // In Go's order. rustls would offer P-384 first, which costs both sides many times as much.
        kx_groups: vec![kx_group::X25519, kx_group::SECP256R1, kx_group::SECP384R1],
        ..ring::default_provider()
    })
});

/// Loaded once, and only if some cluster names no certificate authority.
static SYSTEM_ROOTS: LazyLock<Result<Verifier, String>> = LazyLock::new(|| {
    let none = |error| format!("it has no certificate-authority, and the system has none: {error}");
    let verifier = rustls_platform_verifier::Verifier::new(CRYPTO.clone()).map_err(none)?;
    Ok(Arc::new(verifier))
});

/// Unless it `is_used`, no root is loaded.
pub fn config(
    cluster: &config::Cluster,
    identity: Option<&Identity>,
    is_used: bool,
) -> Result<ClientConfig, String> {
    let verifier = match is_used && cluster.insecure_skip_tls_verify != Some(true) {
        true => verifier(cluster)?,
        false => Arc::new(Trust::Anyone),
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
    let certificates: Vec<_> = CertificateDer::pem_slice_iter(&authority)
        .flatten()
        .collect();
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(certificates.iter().cloned());
    match WebPkiServerVerifier::builder_with_provider(roots.into(), CRYPTO.clone()).build() {
        Ok(verifier) => Ok(Arc::new(Trust::Authority(verifier, certificates))),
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

#[derive(Debug)]
enum Trust {
    /// `insecure-skip-tls-verify`.
    Anyone,
    /// What these certificates have signed, and as in Go, they themselves.
    Authority(Verifier, Vec<CertificateDer<'static>>),
}

impl ServerCertVerifier for Trust {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let Self::Authority(verifier, certificates) = self else {
            return Ok(ServerCertVerified::assertion());
        };
        let verified = verifier.verify_server_cert(leaf, chain, name, ocsp, now);
        // webpki finds these two only in a certificate whose dates it has accepted.
        let lacks_only_an_issuer = match &verified {
            Err(Error::InvalidCertificate(CertificateError::UnknownIssuer)) => true,
            Err(Error::InvalidCertificate(CertificateError::Other(error))) => {
                matches!(
                    error.0.downcast_ref(),
                    Some(webpki::Error::CaUsedAsEndEntity)
                )
            }
            _ => false,
        };
        if !lacks_only_an_issuer || !certificates.contains(leaf) {
            return verified;
        }
        verify_server_name(&ParsedCertificate::try_from(leaf)?, name)?;
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        match self {
            Self::Anyone => Ok(HandshakeSignatureValid::assertion()),
            Self::Authority(verifier, _) => verifier.verify_tls12_signature(message, leaf, signed),
        }
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        match self {
            Self::Anyone => Ok(HandshakeSignatureValid::assertion()),
            Self::Authority(verifier, _) => verifier.verify_tls13_signature(message, leaf, signed),
        }
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        CRYPTO.signature_verification_algorithms.supported_schemes()
    }
}
