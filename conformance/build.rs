//! `include_dir!` cannot tell cargo that the built-in scenarios have changed.

fn main() {
    println!("cargo::rerun-if-changed=../scenarios");
}
