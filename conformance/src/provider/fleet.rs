//! Any provider's clusters, made ready for scenarios.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use super::kubeconfig::{self, ClusterConfig};
use super::{Error, Kind, Options, Provider, SetupLog, kill_command, remove_command};
use crate::api::Client;
use crate::crds::{self, Crds};
use crate::deadline::Deadline;
use crate::parallel::in_parallel;
use crate::process::{Process, TempDir, is_executable, log_tail, read_log};
use crate::scenario::steps::Outage;

const READY_TIMEOUT: Duration = Duration::from_secs(300);
const SETUP_TIMEOUT: Duration = Duration::from_secs(30 * 60);

/// Clusters that answer, serve the CRDs and have been set up.
pub struct Fleet {
    // Fields are dropped in this order: what the setup left running ends before its cluster does.
    background: Mutex<Vec<Background>>,
    clusters: Vec<Cluster>,
    provider: Box<dyn Provider>,
    kind: Kind,
    crds: Crds,
    workloads: Vec<String>,
    temp_dir: TempDir,
}

struct Cluster {
    client: Client,
    access: ClusterConfig,
}

/// A command that has ended, whose process group holds whatever it left running.
struct Background {
    name: String,
    process: Process,
    outputs: Vec<PathBuf>,
}

impl Fleet {
    /// Gets the named clusters, side by side.
    pub fn start(options: &Options, names: &[impl AsRef<str>]) -> Result<Self, Error> {
        let names = &Vec::from_iter(names.iter().map(AsRef::as_ref));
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
        let temp_dir = TempDir::new()?;
        let provider = super::start(options, names, temp_dir.path())?;
        let prepared = in_parallel(names, |name| {
            Cluster::prepare(name, provider.as_ref(), options, temp_dir.path())
        });
        let (clusters, setups): (_, Vec<_>) = prepared.into_iter().collect::<Result<_, _>>()?;
        let fleet = Self {
            background: Mutex::new(setups.into_iter().flatten().collect()),
            clusters,
            provider,
            kind: options.provider,
            crds: options.crds.clone(),
            workloads: options.workloads.clone(),
            temp_dir,
        };
        fleet.write_kubeconfig(
            &fleet.kubeconfig(),
            "default",
            names.iter().map(|name| (name, name)),
        )?;
        Ok(fleet)
    }

    pub fn provider(&self) -> Kind {
        self.kind
    }

    /// The clusters that run workloads on simulated nodes.
    pub fn with_workloads(&self) -> &[String] {
        &self.workloads
    }

    /// A private folder that lasts as long as the clusters.
    pub fn folder(&self) -> &Path {
        self.temp_dir.path()
    }

    /// The name that the provider's own tools know a cluster by.
    pub fn own_name(&self, cluster: &str) -> String {
        self.provider.own_name(cluster)
    }

    /// Keeps what `process` left running until the clusters end, and its output for [`Self::setup_logs`].
    pub fn adopt(&self, name: String, process: Process, outputs: Vec<PathBuf>) {
        let mut background = self
            .background
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        background.push(Background {
            name,
            process,
            outputs,
        });
    }

    pub fn setup_logs(&self) -> Vec<SetupLog> {
        let background = self
            .background
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let log = |command: &Background| SetupLog {
            name: command.name.clone(),
            text: command.outputs.iter().map(|file| read_log(file)).collect(),
        };
        background.iter().map(log).collect()
    }

    /// A kubeconfig with a context named after each cluster.
    pub fn kubeconfig(&self) -> PathBuf {
        self.temp_dir.path().join("kubeconfig")
    }

    /// Writes a kubeconfig with these contexts, each given as its name and its cluster's.
    pub fn write_kubeconfig(
        &self,
        path: &Path,
        namespace: &str,
        contexts: impl Iterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> Result<(), Error> {
        let contexts = contexts
            .map(|(name, cluster)| Ok((name, self.cluster(cluster.as_ref())?.access.clone())))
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
            .background
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner)
            .into_iter()
            .map(|command| command.process.leave_running())
            .collect();
        let mut commands = Vec::from_iter((!groups.is_empty()).then(|| kill_command(&groups)));
        commands.extend(self.provider.keep());
        self.temp_dir.keep();
        commands.push(remove_command(self.temp_dir.path()));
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
    ) -> Result<(Self, Option<Background>), Error> {
        let access = provider.access(name)?;
        crate::redact::learn_credentials(&access.user);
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
        Ok((Self { client, access }, setup))
    }
}

fn await_ready(client: &Client) -> Result<(), Error> {
    Deadline::after(READY_TIMEOUT).retry(|| client.get_text("/readyz"))?;
    Ok(())
}

fn run_setup(
    script: &Path,
    name: &str,
    own_name: &str,
    kubeconfig: &Path,
) -> Result<Background, Error> {
    let log = kubeconfig.with_extension("setup.log");
    let mut command = Command::new(std::path::absolute(script)?);
    command
        .env("KUBECONFIG", kubeconfig)
        .env("KIND_CLUSTER_NAME", own_name)
        .env("STATUSAGG_CLUSTER", name);
    let log_name = format!("setup-{name}");
    let failed = |ending: String| Error::Setup {
        command: format!("STATUSAGG_CLUSTER={name} {}", script.display()),
        output: format!("{}\n{ending}", log_tail(&log)),
        log: SetupLog {
            name: log_name.clone(),
            text: read_log(&log),
        },
    };
    let mut process =
        Process::spawn_logged(&mut command, &log).map_err(|error| failed(error.to_string()))?;
    match process.wait(Deadline::after(SETUP_TIMEOUT))? {
        Some(status) if status.success() => Ok(Background {
            name: log_name,
            process,
            outputs: vec![log],
        }),
        Some(status) => Err(failed(status.to_string())),
        None => Err(failed("it did not end; start a server with `&`".to_owned())),
    }
}
