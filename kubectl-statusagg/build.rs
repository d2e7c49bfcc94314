//! `include_dir!` cannot tell cargo that a file was added to the library of rules.

fn main() {
    println!("cargo::rerun-if-changed=src/rules/library");
}
