//! Clusters that the kind CLI makes.

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use kube::config::Kubeconfig;

use super::kubeconfig::ClusterConfig;
use super::{Error, Provider};
use crate::deadline::Deadline;
use crate::parallel::in_parallel;
use crate::process::{CleanupGuard, find_program};
use crate::scenario::steps::Outage;

/// The first run pulls a node image of about a gigabyte.
const CREATE_TIMEOUT: Duration = Duration::from_secs(20 * 60);
const ENGINE_TIMEOUT: Duration = Duration::from_secs(120);

/// Takes kind, a cluster's name and its kubeconfig. kind writes that file last, so without it the
/// engine may still be making a node. Unless it is given another file, kind edits the user's.
const DELETE: &str = r#"
    [ -e "$3" ] || sleep 3
    scratch=$(mktemp -d)
    "$1" delete cluster --name "$2" --kubeconfig "$scratch/kubeconfig"
    status=$?
    rm -r "$scratch"
    exit $status
"#;

pub struct Clusters {
    engine: PathBuf,
    /// Keeps this run's clusters apart from any others.
    prefix: String,
    folder: PathBuf,
    cleanups: Vec<(String, CleanupGuard)>,
}

impl Clusters {
    pub fn create(names: &[&str], image: Option<&str>, folder: &Path) -> Result<Self, Error> {
        let kind = find_program("kind").ok_or_else(|| lacking("kind is not on PATH"))?;
        let run: String = std::iter::repeat_with(fastrand::lowercase)
            .take(5)
            .collect();
        let prefix = format!("statusagg-{run}");
        let mut clusters = Self {
            engine: find_engine()?,
            prefix,
            folder: folder.to_owned(),
            cleanups: Vec::new(),
        };
        for name in names {
            let (own_name, kubeconfig) = (clusters.own_name(name), clusters.kubeconfig(name));
            let cleanup = CleanupGuard::new(
                DELETE,
                &[kind.as_os_str(), own_name.as_ref(), kubeconfig.as_os_str()],
            )?;
            clusters.cleanups.push((own_name, cleanup));
        }
        let created = in_parallel(names, |name| {
            let (own_name, kubeconfig) = (clusters.own_name(name), clusters.kubeconfig(name));
            let kubeconfig = kubeconfig.to_string_lossy();
            let mut args = vec![
                "create",
                "cluster",
                "--name",
                &own_name,
                "--kubeconfig",
                &kubeconfig,
            ];
            args.extend(image.iter().flat_map(|image| ["--image", image]));
            run_tool(&kind, &args, CREATE_TIMEOUT)
        });
        created.into_iter().collect::<Result<(), _>>()?;
        Ok(clusters)
    }

    /// One for each cluster, since kind gives up when another kind holds the file's lock.
    fn kubeconfig(&self, cluster: &str) -> PathBuf {
        self.folder.join(format!("kind-{cluster}"))
    }

    fn tell_engine(&self, verb: &str, cluster: &str) -> Result<(), Error> {
        run_tool(
            &self.engine,
            &[verb, &format!("{}-control-plane", self.own_name(cluster))],
            ENGINE_TIMEOUT,
        )
    }
}

fn lacking(cause: &str) -> Error {
    Error::Lacking(format!(
        "{cause}\nThe provider kind needs kind and a container engine; --provider local needs neither."
    ))
}

/// The first engine that answers, in the order in which kind looks for one.
fn find_engine() -> Result<PathBuf, Error> {
    let chosen = std::env::var("KIND_EXPERIMENTAL_PROVIDER")
        .ok()
        .filter(|name| !name.is_empty());
    let names = chosen
        .as_deref()
        .map_or(vec!["docker", "nerdctl", "podman"], |name| vec![name]);
    let mut first_failure = None;
    for engine in names.iter().filter_map(|name| find_program(name)) {
        match run_tool(&engine, &["ps", "--quiet"], ENGINE_TIMEOUT) {
            Ok(()) => return Ok(engine),
            Err(error) => first_failure = first_failure.or(Some(error.to_string())),
        }
    }
    Err(lacking(
        &first_failure.unwrap_or_else(|| format!("{} is not on PATH", names[0])),
    ))
}

fn run_tool(program: &Path, args: &[&str], timeout: Duration) -> Result<(), Error> {
    // kind starts the engine's CLI, which must end with it.
    let cleanup = CleanupGuard::for_group()?;
    let group = cleanup.group();
    let command = duct::cmd(program, args)
        .stdin_null()
        .stderr_to_stdout()
        .stdout_capture()
        .unchecked();
    let running = command
        .before_spawn(move |command| {
            command.process_group(group);
            Ok(())
        })
        .start()?;
    let deadline = Deadline::after(timeout);
    while running.try_wait()?.is_none() && deadline.pause() {}
    let output = match running.try_wait()? {
        Some(output) if output.status.success() => return Ok(()),
        Some(output) => String::from_utf8_lossy(&output.stdout)
            .trim_end()
            .to_owned(),
        None => format!(
            "it did not end within {}",
            humantime::format_duration(timeout)
        ),
    };
    let name = program.file_name().unwrap_or_default().to_string_lossy();
    Err(Error::Command {
        command: format!("{name} {}", args.join(" ")),
        output,
    })
}

impl Provider for Clusters {
    fn access(&self, cluster: &str) -> Result<ClusterConfig, Error> {
        let config =
            Kubeconfig::read_from(self.kubeconfig(cluster)).map_err(std::io::Error::other)?;
        let access =
            ClusterConfig::of_context(&config, &format!("kind-{}", self.own_name(cluster)));
        Ok(access
            .ok_or_else(|| std::io::Error::other(format!("kind wrote no context for {cluster}")))?)
    }

    fn own_name(&self, cluster: &str) -> String {
        format!("{}-{cluster}", self.prefix)
    }

    fn disconnect(&self, cluster: &str, outage: Outage) -> Result<(), Error> {
        match outage {
            Outage::Freeze => self.tell_engine("pause", cluster),
            Outage::Stop => self.tell_engine("stop", cluster),
        }
    }

    fn reconnect(&self, cluster: &str, outage: Outage) -> Result<(), Error> {
        match outage {
            Outage::Freeze => self.tell_engine("unpause", cluster),
            Outage::Stop => self.tell_engine("start", cluster),
        }
    }

    fn keep(self: Box<Self>) -> Vec<String> {
        let keep = |(name, cleanup): &(String, CleanupGuard)| {
            cleanup.dismiss();
            format!("kind delete cluster --name {name}")
        };
        self.cleanups.iter().map(keep).collect()
    }
}

impl Drop for Clusters {
    fn drop(&mut self) {
        in_parallel(&mut self.cleanups, |(name, cleanup)| {
            if !cleanup.finish().is_ok_and(|status| status.success()) {
                eprintln!(
                    "warning: the cluster may be left; remove it with: kind delete cluster --name {name}"
                );
            }
        });
    }
}
