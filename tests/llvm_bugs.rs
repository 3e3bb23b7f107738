//! The inputs behind `docs/llvm-bugs.md`. The first line of each names its passes.

use std::fs;
use std::process::Command;

#[test]
#[ignore = "needs opt-22"]
fn each_known_miscompilation_is_refuted() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/llvm-bugs");
    let paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!paths.is_empty());
    for path in paths {
        let text = fs::read_to_string(&path).unwrap();
        let passes = text.lines().next().and_then(|line| line.strip_prefix("; passes: "));
        let passes = passes.unwrap_or_else(|| panic!("{} does not name its passes", path.display()));
        let mut command = Command::new(env!("CARGO_BIN_EXE_bezoar"));
        command.arg("check").arg(&path).args(["--passes", passes, "--opt", "opt-22", "--timeout", "60"]);
        let output = command.output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{}: {output:?}", path.display());
    }
}
