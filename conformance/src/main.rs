//! The `statusagg-conformance` command.

fn main() -> std::process::ExitCode {
    statusagg_conformance::cli::main()
}
