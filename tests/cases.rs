//! Checks each file under `tests/cases` and `laws` against its `; expect:` and `; under RULES:` lines.
//!
//! A wrong verdict always fails. So does no verdict, unless `tests/cases/undecided.txt` lists the case.

use std::path::Path;
use std::time::Duration;

use bezoar::{Answer, Options, Preset, Rules};
use libtest_mimic::{Arguments, Failed, Trial};

/// Far above what any decided case takes, so that a busy machine fails nothing.
const TIMEOUT: Duration = Duration::from_secs(60);
const UNDECIDED_TIMEOUT: Duration = Duration::from_millis(300);

fn main() -> std::process::ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    let list = std::fs::read_to_string(root.join("undecided.txt")).unwrap();
    let undecided: Vec<_> = list.lines().filter(|line| !line.starts_with('#')).collect();
    let mut trials = Vec::new();
    let laws = walkdir::WalkDir::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("laws")).min_depth(1);
    let folders = [walkdir::WalkDir::new(&root).min_depth(2), laws];
    for entry in folders.into_iter().flat_map(walkdir::WalkDir::sort_by_file_name) {
        let path = entry.unwrap().into_path();
        let name = path.strip_prefix(path.ancestors().nth(2).unwrap()).unwrap();
        let name = name.with_extension("").display().to_string();
        let may_be_undecided = undecided.contains(&name.as_str());
        trials.push(Trial::test(name, move || run(&path, may_be_undecided)));
    }
    for name in undecided {
        assert!(
            trials.iter().any(|trial| trial.name() == name),
            "undecided.txt lists `{name}`, which is no case"
        );
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn run(path: &Path, may_be_undecided: bool) -> Result<(), Failed> {
    let text = std::fs::read_to_string(path)?;
    let expected =
        text.lines().find_map(|line| line.strip_prefix("; expect: ")).ok_or("no `; expect:` line")?;
    check(&text, Rules::default(), expected.parse()?, may_be_undecided)?;
    for line in text.lines().filter_map(|line| line.strip_prefix("; under ")) {
        let (preset, expected) = line.split_once(": ").ok_or("expected `; under PRESET: VERDICT`")?;
        check(&text, rules(preset)?, expected.parse()?, may_be_undecided)?;
    }
    Ok(())
}

/// A preset, or some `NAME=VALUE`.
fn rules(text: &str) -> Result<Rules, Failed> {
    if !text.contains('=') {
        return Ok(Preset::named(text)?.rules());
    }
    text.split(' ').try_fold(Rules::default(), |rules, setting| Ok(rules.with(setting.parse()?)))
}

fn check(text: &str, rules: Rules, expected: Answer, may_be_undecided: bool) -> Result<(), Failed> {
    let timeout = if may_be_undecided { UNDECIDED_TIMEOUT } else { TIMEOUT };
    for report in bezoar::check(text, &Options { rules, timeout, ..Options::default() })? {
        let shown = report.render(false);
        let is_excused =
            may_be_undecided && !report.verdict.is_decided() && !shown.contains("internal error");
        if report.verdict != expected && !is_excused {
            return Err(format!("expected {expected}, but got\n{shown}").into());
        }
    }
    Ok(())
}
