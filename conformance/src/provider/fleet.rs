//! Any provider's clusters, made ready for scenarios.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::kubeconfig::{self, Access};
use super::{Error, Kind, Options, Provider, kill_command, remove_command};
use crate::api::Client;
use crate::crds::{self, Crds};
use crate::deadline::Deadline;
use crate::process::{Process, Scratch, is_executable, log_tail, side_by_side};
use crate::scenario::steps::Outage;

const READY_TIMEOUT: Duration = Duration::from_secs(300);
const SETUP_TIMEOUT: Duration = Duration::from_secs(30 * 60);

/// Clusters that answer, serve the CRDs and have been set up.
pub struct Fleet {
    // Fields are dropped in this order: what the setup left running ends before its cluster does.
    clusters: Vec<Cluster>,
    provider: Box<dyn Provider>,
    kind: Kind,
    crds: Crds,
    scratch: Scratch,
}

struct Cluster {
    client: Client,
    access: Access,
    setup: Option<Process>,
}

impl Fleet {
    /// Gets the named clusters, side by side.
    pub fn start(options: &Options, names: &[&str]) -> Result<Self, Error> {
        if let Some(script) = options
            .setup
            .as_ref()
            .filter(|script| !is_executable(script))
        {
            return Err(Error::Lacking(format!(
                "--setup: {} is not a file that can be run",
                script.display()
            )));
        }
        let scratch = Scratch::new()?;
        let provider = super::start(options, names, scratch.path())?;
        let prepared = side_by_side(names, |name| {
            Cluster::prepare(name, provider.as_ref(), options, scratch.path())
        });
        let clusters = prepared.into_iter().collect::<Result<_, _>>()?;
        let fleet = Self {
            clusters,
            provider,
            kind: options.provider,
            crds: options.crds.clone(),
            scratch,
        };
        fleet.write_kubeconfig(&fleet.kubeconfig(), "default", names)?;
        Ok(fleet)
    }

    pub fn provider(&self) -> Kind {
        self.kind
    }

    /// A kubeconfig with a context named after each cluster.
    pub fn kubeconfig(&self) -> PathBuf {
        self.scratch.path().join("kubeconfig")
    }

    /// Writes a kubeconfig with only some of the clusters.
    pub fn write_kubeconfig(
        &self,
        path: &Path,
        namespace: &str,
        names: &[impl AsRef<str>],
    ) -> Result<(), Error> {
        let context = |name| Ok((name, self.cluster(name)?.access.clone()));
        let contexts = names
            .iter()
            .map(AsRef::as_ref)
            .map(context)
            .collect::<Result<Vec<_>, Error>>()?;
        Ok(kubeconfig::write_with_namespace(
            path, namespace, &contexts,
        )?)
    }

    pub fn client(&self, name: &str) -> Result<&Client, Error> {
        Ok(&self.cluster(name)?.client)
    }

    pub fn disconnect(&self, name: &str, outage: Outage) -> Result<(), Error> {
        self.provider.disconnect(name, outage)
    }

    /// Ends an outage, and waits until the cluster is as it was.
    pub fn reconnect(&self, name: &str, outage: Outage) -> Result<(), Error> {
        self.provider.reconnect(name, outage)?;
        let client = self.client(name)?;
        await_ready(client)?;
        if matches!(outage, Outage::Stop) {
            crds::await_served(client, self.crds.iter())?;
        }
        Ok(())
    }

    /// Lets everything outlive the run, and returns the commands that remove it.
    pub fn keep(self) -> Vec<String> {
        let groups: Vec<_> = self
            .clusters
            .into_iter()
            .filter_map(|cluster| cluster.setup)
            .map(Process::leave_running)
            .collect();
        let mut commands = Vec::from_iter((!groups.is_empty()).then(|| kill_command(&groups)));
        commands.extend(self.provider.keep());
        self.scratch.keep();
        commands.push(remove_command(self.scratch.path()));
        commands
    }

    fn cluster(&self, name: &str) -> Result<&Cluster, Error> {
        let found = self
            .clusters
            .iter()
            .find(|cluster| cluster.client.name() == name);
        found.ok_or_else(|| Error::Lacking(format!("no --cluster names {name}")))
    }
}

impl Cluster {
    fn prepare(
        name: &str,
        provider: &dyn Provider,
        options: &Options,
        folder: &Path,
    ) -> Result<Self, Error> {
        let access = provider.access(name)?;
        let kubeconfig = folder.join(format!("{name}.kubeconfig"));
        kubeconfig::write(&kubeconfig, &[(name, access.clone())])?;
        let client = Client::connect(&kubeconfig, name)?;
        match options.provider {
            // It has come up with its CRDs.
            Kind::Local => {}
            Kind::Kind => {
                await_ready(&client).and_then(|()| Ok(options.crds.install(&client)?))?
            }
            // It is up or it is not, so there is nothing to wait for.
            Kind::Existing => client
                .get_text("/version")
                .and_then(|_| options.crds.install(&client))?,
        }
        let set_up =
            |script: &PathBuf| run_setup(script, name, &provider.own_name(name), &kubeconfig);
        let setup = options.setup.as_ref().map(set_up).transpose()?;
        Ok(Self {
            client,
            access,
            setup,
        })
    }
}

fn await_ready(client: &Client) -> Result<(), Error> {
    Deadline::after(READY_TIMEOUT).retry(|| client.get_text("/readyz"))?;
    Ok(())
}

/// Returns the script's process, whose group holds whatever it left running.
fn run_setup(
    script: &Path,
    name: &str,
    own_name: &str,
    kubeconfig: &Path,
) -> Result<Process, Error> {
    let log = kubeconfig.with_extension("setup.log");
    let mut command = Command::new(std::path::absolute(script)?);
    command
        .env("KUBECONFIG", kubeconfig)
        .env("KIND_CLUSTER_NAME", own_name)
        .env("STATUSAGG_CLUSTER", name);
    let failed = |output| Error::Command {
        command: format!("STATUSAGG_CLUSTER={name} {}", script.display()),
        output,
    };
    let mut process =
        Process::spawn_logged(&mut command, &log).map_err(|error| failed(error.to_string()))?;
    match process.wait(Deadline::after(SETUP_TIMEOUT))? {
        Some(status) if status.success() => Ok(process),
        Some(status) => Err(failed(format!("{}\n{status}", log_tail(&log)))),
        None => Err(failed(format!(
            "{}\nit did not end; start a server with `&`",
            log_tail(&log)
        ))),
    }
}
