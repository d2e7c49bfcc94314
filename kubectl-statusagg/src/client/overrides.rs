//! kubectl's flags that take the place of parts of a context.

use kube::config::{AuthInfo, Cluster};

// They have no `Debug`, since one of them is a token.
/// They apply to the hub alone.
#[derive(Clone, Default, clap::Args)]
pub struct Overrides {
    /// A user to impersonate on the hub
    #[arg(long = "as", global = true, value_name = "USER")]
    pub as_user: Option<String>,

    /// A group to impersonate on the hub
    #[arg(long, global = true, value_name = "GROUP", requires = "as_user")]
    pub as_group: Vec<String>,

    /// A UID to impersonate on the hub
    #[arg(long, global = true, value_name = "UID", requires = "as_user")]
    pub as_uid: Option<String>,

    /// The kubeconfig's cluster to use as the hub
    #[arg(long, global = true, value_name = "NAME")]
    pub cluster: Option<String>,

    /// The kubeconfig's user to use on the hub
    #[arg(long, global = true, value_name = "NAME")]
    pub user: Option<String>,

    /// The address of the hub's API server
    #[arg(short, long, global = true, value_name = "URL")]
    pub server: Option<String>,

    /// A bearer token for the hub
    #[arg(long, global = true, value_name = "TOKEN")]
    pub token: Option<String>,

    /// A file with the hub's certificate authority
    #[arg(long, global = true, value_name = "PATH")]
    pub certificate_authority: Option<String>,

    /// A file with a client certificate for the hub
    #[arg(long, global = true, value_name = "PATH")]
    pub client_certificate: Option<String>,

    /// A file with that certificate's key
    #[arg(long, global = true, value_name = "PATH")]
    pub client_key: Option<String>,

    /// The name to expect in the hub's certificate
    #[arg(long, global = true, value_name = "NAME")]
    pub tls_server_name: Option<String>,

    /// Do not check the hub's certificate
    #[arg(long, global = true, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub insecure_skip_tls_verify: Option<bool>,
}

impl Overrides {
    pub(super) fn apply(&self, cluster: &mut Cluster, user: &mut AuthInfo) {
        let given = |flag: &Option<String>| flag.clone().filter(|value| !value.is_empty());
        if let Some(server) = given(&self.server) {
            (cluster.server, cluster.tls_server_name) = (Some(server), None);
        }
        if let Some(name) = given(&self.tls_server_name) {
            cluster.tls_server_name = Some(name);
        }
        if let Some(path) = given(&self.certificate_authority) {
            cluster.certificate_authority = Some(path);
            cluster.certificate_authority_data = None;
            cluster.insecure_skip_tls_verify = None;
        }
        if let Some(insecure) = self.insecure_skip_tls_verify {
            cluster.insecure_skip_tls_verify = Some(insecure);
        }
        if let Some(token) = given(&self.token) {
            (user.token, user.token_file) = (Some(token.into()), None);
        }
        if let Some(path) = given(&self.client_certificate) {
            (user.client_certificate, user.client_certificate_data) = (Some(path), None);
        }
        if let Some(path) = given(&self.client_key) {
            (user.client_key, user.client_key_data) = (Some(path), None);
        }
        if let Some(name) = given(&self.as_user) {
            user.impersonate = Some(name);
            user.impersonate_groups = Some(self.as_group.clone());
            user.impersonate_uid = given(&self.as_uid);
        }
    }
}
