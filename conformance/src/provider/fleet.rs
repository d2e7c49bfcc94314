//! Any provider's clusters, made ready for scenarios.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use super::kubeconfig::{self, ClusterConfig};
use super::operator::Operator;
use super::webhooks::Webhooks;
use super::{Error, Kind, Options, Provider, SetupLog, kill_command, remove_command};
use crate::api::Client;
use crate::crds::{self, Crds};
use crate::deadline::Deadline;
use crate::parallel::in_parallel;
use crate::process::{Process, TempDir, is_executable, log_tail, read_log, read_log_from};
use crate::scenario::HUB;
use crate::scenario::steps::Outage;
use crate::workloads::is_simulated;

const READY_TIMEOUT: Duration = Duration::from_secs(300);
const SETUP_TIMEOUT: Duration = Duration::from_secs(30 * 60);

/// Clusters that answer, serve the CRDs and have been set up.
pub struct Fleet {
    // Fields are dropped in this order: what the setup left running ends before its cluster does.
    operator: Option<Operator>,
    background: Mutex<Vec<Background>>,
    clusters: Vec<Cluster>,
    provider: Box<dyn Provider>,
    kind: Kind,
    crds: Crds,
    workloads: Vec<String>,
    webhooks: Option<Webhooks>,
    /// Whether an operator is meant to listen for admission requests.
    has_admission: bool,
    temp_dir: TempDir,
}

/// How much each log held at some moment.
#[derive(Default)]
pub struct LogPosition(BTreeMap<PathBuf, u64>);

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
        let webhooks = Webhooks::prepare(options, temp_dir.path())?;
        let options = &mut options.clone();
        if let Some(webhooks) = &webhooks {
            webhooks.redirect_conversions(&mut options.crds);
        }
        let provider = super::start(options, names, temp_dir.path())?;
        let prepared = in_parallel(names, |name| {
            Cluster::prepare(
                name,
                provider.as_ref(),
                options,
                webhooks.as_ref(),
                temp_dir.path(),
            )
        });
        let (clusters, setups): (Vec<Cluster>, Vec<_>) =
            prepared.into_iter().collect::<Result<_, _>>()?;
        let mut workloads = options.workloads.clone();
        if options.provider == Kind::Existing {
            let simulated = clusters.iter().filter(|it| is_simulated(&it.client));
            workloads.extend(simulated.map(|it| it.client.name().to_owned()));
        }
        let mut fleet = Self {
            operator: None,
            background: Mutex::new(setups.into_iter().flatten().collect()),
            clusters,
            provider,
            kind: options.provider,
            crds: options.crds.clone(),
            workloads,
            webhooks,
            has_admission: !options.webhooks.is_empty(),
            temp_dir,
        };
        fleet.write_kubeconfig(
            &fleet.kubeconfig(),
            "default",
            names.iter().map(|name| (name, name)),
        )?;
        if let Some(line) = &options.start {
            let mut command = Command::new("/bin/sh");
            command
                .args(["-ec", line])
                .current_dir(&options.working_dir)
                .env(
                    "KUBECONFIG",
                    fleet.folder().join(format!("{HUB}.kubeconfig")),
                )
                .envs(fleet.env());
            let temp_dir = fleet.webhooks.as_ref().and_then(Webhooks::temp_dir);
            command.envs(temp_dir.map(|folder| ("TMPDIR", folder)));
            fleet.operator = Some(Operator::start(command, fleet.folder().join("start.log"))?);
        }
        Ok(fleet)
    }

    /// What a command needs to know to serve the webhooks.
    pub fn env(&self) -> Vec<(&'static str, OsString)> {
        self.webhooks.iter().flat_map(Webhooks::env).collect()
    }

    /// Whether `--start` is running. A command that has ended has left the operator to others.
    pub fn runs_operator(&self) -> bool {
        let operator = self.operator.as_ref();
        operator.is_some_and(|operator| operator.exit_status().is_none())
    }

    /// Fails if the command of `--start` has.
    pub fn check_operator(&self) -> Result<(), Error> {
        match self.operator.as_ref().and_then(Operator::exit_status) {
            Some(status) if !status.success() => Err(Error::Ended(status)),
            _ => Ok(()),
        }
    }

    /// Kills the command of `--start`, and runs it again.
    pub(crate) fn restart_operator(&self, deadline: Deadline) -> Result<(), Error> {
        if let Some(operator) = &self.operator {
            drop(operator.take());
            while self.webhooks.as_ref().is_some_and(Webhooks::is_served) && deadline.pause() {}
            operator.run()?;
        }
        self.await_webhooks(deadline)
    }

    /// Waits until the operator listens for admission requests, if it is meant to.
    pub(crate) fn await_webhooks(&self, deadline: Deadline) -> Result<(), Error> {
        let Some(webhooks) = self.webhooks.as_ref().filter(|_| self.has_admission) else {
            return Ok(());
        };
        while !webhooks.is_served() {
            self.check_operator()?;
            if !deadline.pause() {
                return Err(Error::WebhooksNotServed(webhooks.port));
            }
        }
        Ok(())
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

    /// All that `--setup`, `--start` and the scripts that were left running have printed.
    pub fn setup_logs(&self) -> Vec<SetupLog> {
        self.logs_since(&LogPosition::default())
    }

    pub fn log_position(&self) -> LogPosition {
        let files = self.log_files().into_iter().flat_map(|(_, files)| files);
        let sized = files.filter_map(|file| Some((file.clone(), file.metadata().ok()?.len())));
        LogPosition(sized.collect())
    }

    pub fn logs_since(&self, position: &LogPosition) -> Vec<SetupLog> {
        let rest = |file: &PathBuf| read_log_from(file, *position.0.get(file).unwrap_or(&0));
        let log = |(name, files): (String, Vec<PathBuf>)| SetupLog {
            name,
            text: files.iter().map(rest).collect(),
        };
        self.log_files().into_iter().map(log).collect()
    }

    fn log_files(&self) -> Vec<(String, Vec<PathBuf>)> {
        let background = self
            .background
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let left = background.iter();
        let started = self.operator.iter();
        left.map(|command| (command.name.clone(), command.outputs.clone()))
            .chain(started.map(|operator| ("start".to_owned(), vec![operator.log.clone()])))
            .collect()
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
        let operator = self.operator.as_ref().and_then(Operator::take);
        let groups: Vec<_> = self
            .background
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner)
            .into_iter()
            .map(|command| command.process)
            .chain(operator)
            .map(Process::leave_running)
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
        webhooks: Option<&Webhooks>,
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
        let install_webhooks = |is_time: bool| match webhooks {
            Some(webhooks) if is_time && name == HUB => {
                webhooks.install(&client, &options.webhooks)
            }
            _ => Ok(()),
        };
        // Until the operator runs, its webhooks would refuse what the set-up applies.
        install_webhooks(options.start.is_none())?;
        let set_up = |script: &PathBuf| {
            let mut command = Command::new(std::path::absolute(script)?);
            command
                .current_dir(&options.working_dir)
                .env("KIND_CLUSTER_NAME", provider.own_name(name))
                .envs(webhooks.into_iter().flat_map(Webhooks::env));
            run_setup(command, script, name, &kubeconfig)
        };
        let setup = options.setup.as_ref().map(set_up).transpose()?;
        install_webhooks(options.start.is_some())?;
        Ok((Self { client, access }, setup))
    }
}

fn await_ready(client: &Client) -> Result<(), Error> {
    Deadline::after(READY_TIMEOUT).retry(|| client.get_text("/readyz"))?;
    Ok(())
}

fn run_setup(
    mut command: Command,
    script: &Path,
    name: &str,
    kubeconfig: &Path,
) -> Result<Background, Error> {
    let log = kubeconfig.with_extension("setup.log");
    command
        .env("KUBECONFIG", kubeconfig)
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
        None => Err(failed(
            "it did not end; give a server to --start".to_owned(),
        )),
    }
}
