//! The plugin as a process, and what the kernel says it costs.

use std::{
    fs,
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
    time::Duration,
};

pub fn plugin(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_kubectl-statusagg"));
    command
        .env_clear()
        .args(arguments.split_whitespace())
        .stdout(Stdio::null());
    command
}

/// Killed when dropped.
pub struct Running {
    child: Child,
    outages: Arc<AtomicUsize>,
}

impl Running {
    /// Starts a watch, and returns when it has read the fleet, with what it has said until then.
    pub fn watch(mut command: Command) -> (Self, String) {
        let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
        let outages = Arc::<AtomicUsize>::default();
        let counted = outages.clone();
        let mut lines = BufReader::new(child.stderr.take().unwrap())
            .lines()
            .map(Result::unwrap)
            .filter(move |line| {
                let is_outage = line.contains(" is unreachable: ");
                counted.fetch_add(is_outage.into(), Ordering::Relaxed);
                !is_outage
            });
        let said: Vec<String> = lines
            .by_ref()
            .take_while(|line| !line.starts_with("watching"))
            .collect();
        thread::spawn(|| lines.for_each(|line| eprintln!("{line}")));
        (Self { child, outages }, said.join("\n"))
    }

    pub fn start(mut command: Command) -> Self {
        Self {
            child: command.spawn().unwrap(),
            outages: Arc::default(),
        }
    }

    /// Runs to a successful end, and returns the most MiB that were resident.
    pub fn peak_of(command: Command) -> f64 {
        let (mut running, mut peak) = (Self::start(command), 0.0);
        loop {
            peak = running.mib("VmHWM").max(peak);
            if let Some(status) = running.child.try_wait().unwrap() {
                assert!(status.success());
                return peak;
            }
            thread::sleep(Duration::from_millis(5));
        }
    }

    /// `VmRSS`, or its peak, `VmHWM`.
    pub fn mib(&self, field: &str) -> f64 {
        let status =
            fs::read_to_string(format!("/proc/{}/status", self.child.id())).unwrap_or_default();
        let line = status.lines().find(|line| line.starts_with(field));
        line.map_or(0.0, |line| {
            line.split_whitespace()
                .nth(1)
                .unwrap()
                .parse::<f64>()
                .unwrap()
                / 1024.0
        })
    }

    /// The CPU time of the thread that runs the watches, to the nanosecond.
    pub fn main_thread_seconds(&self) -> f64 {
        let stat = fs::read_to_string(format!("/proc/{}/schedstat", self.child.id())).unwrap();
        stat.split(' ').next().unwrap().parse::<f64>().unwrap() / 1e9
    }

    /// User and system time since it started.
    pub fn cpu_seconds(&self) -> f64 {
        const TICKS_A_SECOND: f64 = 100.0;
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.child.id())).unwrap();
        let fields = stat.rsplit(") ").next().unwrap().split(' ');
        fields
            .skip(11)
            .take(2)
            .map(|ticks| ticks.parse::<f64>().unwrap())
            .sum::<f64>()
            / TICKS_A_SECOND
    }

    /// How often it has called a cluster unreachable.
    pub fn outages(&self) -> usize {
        self.outages.load(Ordering::Relaxed)
    }

    pub fn open_files(&self) -> usize {
        fs::read_dir(format!("/proc/{}/fd", self.child.id()))
            .unwrap()
            .count()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
