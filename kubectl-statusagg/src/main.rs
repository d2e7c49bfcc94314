/// A merge is mostly small allocations, which took a third of a watch's CPU time with glibc.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    kubectl_statusagg::cmd::main()
}
