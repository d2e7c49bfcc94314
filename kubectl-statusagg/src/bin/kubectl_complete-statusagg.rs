//! kubectl completes a plugin's arguments by running a program of this name. This one hands the
//! question to the plugin beside it, and links none of the plugin's code.

use std::{
    env,
    process::{Command, ExitCode, Stdio},
};

fn main() -> ExitCode {
    let name = format!("kubectl-statusagg{}", env::consts::EXE_SUFFIX);
    let beside = env::current_exe()
        .ok()
        .map(|this| this.with_file_name(&name));
    let status = Command::new(beside.filter(|path| path.exists()).unwrap_or(name.into()))
        .args(["__complete", "--"])
        .args(env::args_os().skip(1))
        // A credential plugin must neither prompt nor write over the line that is being typed.
        .stdin(Stdio::null())
        .stderr(Stdio::null())
        .status();
    match status {
        Ok(status) if status.success() => ExitCode::SUCCESS,
        _ => ExitCode::FAILURE,
    }
}
