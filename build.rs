//! The laws are built into the library, which is stale once a file is added to them.

fn main() {
    println!("cargo::rerun-if-changed=laws");
}
