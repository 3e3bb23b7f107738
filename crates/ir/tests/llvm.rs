//! Compares us with LLVM: what we print must be, to `opt-22`, the module that we read.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// What `opt-22` makes of `text`, as lines without comments or attribute groups, the declarations last.
fn as_llvm_reads(text: &str) -> Result<Vec<String>, String> {
    let mut opt = Command::new("opt-22");
    opt.arg("-S").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = opt.spawn().expect("opt-22 is on the path");
    child.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    // Upgrading an intrinsic moves its declaration, which can renumber the groups.
    let printed = String::from_utf8(output.stdout).unwrap();
    let groups: Vec<_> =
        printed.lines().filter_map(|line| line.strip_prefix("attributes ")?.split_once(" = ")).collect();
    let expand = |word| groups.iter().find(|group| group.0 == word).map_or(word, |group| group.1);
    let lines = printed.lines().filter(|line| !line.starts_with(';') && !line.starts_with("attributes "));
    let lines = lines.map(|line| {
        line.split("; preds").next().unwrap().split([' ', ',']).map(expand).collect::<Vec<_>>().join(" ")
    });
    let (mut declarations, rest): (Vec<_>, Vec<_>) =
        lines.filter(|line| !line.is_empty()).partition(|line| line.starts_with("declare"));
    // An upgrade can also leave behind the declaration of an intrinsic that nothing calls.
    let is_called = |name| rest.iter().any(|line| line.contains(&format!("@llvm.{name}(")));
    declarations.retain(|line| {
        line.split_once("@llvm.")
            .and_then(|(_, rest)| rest.split_once('('))
            .is_none_or(|(name, _)| is_called(name.to_owned()))
    });
    declarations.sort();
    Ok([rest, declarations].concat())
}

/// How we and LLVM differ on a file, if we do. A file that LLVM refuses only has to parse.
fn disagreement(path: &Path) -> Option<String> {
    let text = std::fs::read_to_string(path).unwrap();
    let module = match bezoar_ir::parse(text.as_str()) {
        Ok(module) => module,
        Err(error) => return Some(error.to_string()),
    };
    if let Some((_, error)) = module.errors().next() {
        return Some(error.to_string());
    }
    let expected = as_llvm_reads(&text).ok()?;
    match as_llvm_reads(&module.to_string()) {
        Ok(found) if found == expected => None,
        Ok(found) => {
            Some(format!("{:#?}", expected.iter().zip(&found).find(|(expected, found)| expected != found)))
        }
        Err(refusal) => Some(refusal),
    }
}

fn ir_files(folder: &Path, files: &mut Vec<PathBuf>) {
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            ir_files(&path, files);
        } else if path.extension().is_some_and(|extension| extension == "ll") {
            files.push(path);
        }
    }
}

fn assert_agreement(folder: &str, step: usize) {
    let mut files = Vec::new();
    ir_files(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder), &mut files);
    files.sort();
    assert!(!files.is_empty());
    let report = |path: &PathBuf| Some(format!("{}: {}\n", path.display(), disagreement(path)?));
    let reports: String = files.iter().step_by(step).filter_map(report).collect();
    assert!(reports.is_empty(), "{reports}");
}

#[test]
#[ignore = "needs opt-22"]
fn our_inputs_print_as_the_same_module() {
    for text in [include_str!("inputs/language.ll"), include_str!("inputs/older.ll")] {
        as_llvm_reads(text).unwrap();
    }
    assert_agreement("tests/inputs", 1);
}

/// Takes every 16th file. `IR_STEP=1` takes all, and `IR_FOLDER` names another folder.
#[test]
#[ignore = "needs opt-22 and ../shared"]
fn the_corpus_prints_as_the_same_module() {
    let step = std::env::var("IR_STEP").map_or(16, |step| step.parse().unwrap());
    assert_agreement(&std::env::var("IR_FOLDER").unwrap_or("../../../shared".into()), step);
}
