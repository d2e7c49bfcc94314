fn main() -> std::process::ExitCode {
    kubectl_statusagg::commands::main()
}
