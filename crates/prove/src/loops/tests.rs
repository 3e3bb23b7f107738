//! Induction proves what it should, and nothing that a run can refute.

use std::time::{Duration, Instant};

use bezoar_ir::{Module, parse};
use bezoar_sem::{Program, VScale};

use super::{Nest, Runner};
use crate::check::Checker;
use crate::{Both, Options, Pair, Subject, Verdict, check};

/// Each has a name that starts with its verdict, a source and a target. `wrong` must only not be proved.
const CASES: &str = include_str!("cases.ll");

/// Text to replace, and what to replace it by.
const EDITS: &[(&str, &str)] = &[
    (" add ", " sub "),
    (" add i", " add nuw i"),
    (" add i", " add nsw i"),
    (" add nsw", " add nuw nsw"),
    (" mul i", " mul nsw i"),
    (" xor ", " or "),
    (" sext ", " zext "),
    (" zext i", " sext i"),
    (" slt ", " sle "),
    (" slt ", " ult "),
    (" ult ", " ule "),
    (" ult ", " slt "),
    (" sgt ", " sge "),
    (" eq ", " ne "),
    (" eq ", " ugt "),
    (" ne ", " ult "),
    (", 1\n", ", 2\n"),
    (", 0\n", ", 1\n"),
    ("[ 0,", "[ 1,"),
    ("[ 0,", "[ undef,"),
    ("[ 0,", "[ poison,"),
    ("getelementptr i", "getelementptr nuw i"),
    ("  store ", "  ; store "),
    ("  call void", "  ; call void"),
    (") {\n", ") mustprogress {\n"),
];

fn options(milliseconds: u64) -> Options {
    Options { timeout: Duration::from_millis(milliseconds), unroll: 2, ..Options::default() }
}

/// The last function that each module defines.
fn subjects(modules: &Both<Module>) -> Option<Pair<'_>> {
    let subject = |module| {
        let defined = Module::functions(module)
            .filter(|(_, function)| function.body().is_some() || function.error().is_some());
        defined
            .last()
            .filter(|(_, function)| function.error().is_none())
            .map(|(id, _)| Subject { module, id })
    };
    Some(Both { source: subject(&modules.source)?, target: subject(&modules.target)? })
}

fn with_pair<T>(source: &str, target: &str, work: impl FnOnce(Pair) -> T) -> Option<T> {
    subjects(&Both { source: parse(source).ok()?, target: parse(target).ok()? }).map(work)
}

/// Whether the interpreter tells the sides apart, on plain inputs or on those that unrolling finds.
fn runs_differ(pair: Pair, options: &Options) -> bool {
    let (started, vscale) = (Instant::now(), &VScale::new(1));
    let checker = Checker { pair, options, vscale: 1, started, deadline: started + options.timeout };
    let programs = Both::new(|side| Program { module: pair[side].module, rules: &options.rules, vscale });
    let nests = Both::new(|side| Nest::new(pair[side], programs[side]));
    Runner::new(checker, programs, &nests, &[]).is_some_and(|mut runner| runner.short_runs().is_err())
        || matches!(checker.run(vscale, options.unroll), Verdict::Invalid(_))
}

#[derive(Debug, Default)]
struct Tally {
    mutants: usize,
    proved: usize,
    refuted: usize,
}

impl Tally {
    /// Checks so many mutants of a target that is proved.
    fn mutate(&mut self, source: &str, target: &str, count: usize, options: &Options) {
        let sites =
            EDITS.iter().flat_map(|&(old, new)| target.match_indices(old).map(move |(at, _)| (at, old, new)));
        let mut sites: Vec<_> = sites.collect();
        fastrand::Rng::with_seed(6).shuffle(&mut sites);
        for (at, old, new) in sites.into_iter().take(count) {
            let mutant = [&target[..at], new, &target[at + old.len()..]].concat();
            with_pair(source, &mutant, |pair| {
                let verdict = check(pair, options);
                let proved = matches!(verdict, Verdict::Valid(_));
                assert!(
                    !(proved && runs_differ(pair, options)),
                    "proved, but runs differ:\n{source}\n{mutant}"
                );
                self.mutants += 1;
                self.proved += usize::from(proved);
                self.refuted += usize::from(matches!(verdict, Verdict::Invalid(_)));
            });
        }
    }
}

/// The name, source and target of each case. What precedes its source is in both.
fn cases() -> impl Iterator<Item = (&'static str, String, String)> {
    CASES.split("; case ").skip(1).map(|case| {
        let (name, rest) = case.split_once('\n').expect("a case has a name");
        let (common, rest) = rest.split_once("; source\n").expect("a case has a source");
        let (source, target) = rest.split_once("; target\n").expect("a case has a target");
        (name, [common, source].concat(), [common, target].concat())
    })
}

#[test]
fn each_case_has_its_verdict() {
    let misjudged = cases().filter(|(name, source, target)| {
        let verdict = with_pair(source, target, |pair| check(pair, &options(10_000))).expect(name);
        match verdict {
            Verdict::Valid(_) => !name.starts_with("valid"),
            Verdict::Invalid(_) => name.starts_with("valid"),
            Verdict::Unsupported { .. } => true,
            _ => !name.starts_with("wrong"),
        }
    });
    assert_eq!(misjudged.map(|(name, ..)| name).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn no_mutant_that_runs_differently_is_proved() {
    let mut tally = Tally::default();
    for (_, source, target) in cases().filter(|(name, ..)| name.starts_with("valid")) {
        tally.mutate(&source, &target, 10, &options(300));
    }
    assert!(tally.proved > 0 && tally.refuted > 0, "{tally:?}");
}

#[test]
#[ignore = "needs ../shared"]
fn no_mutant_of_the_corpus_that_runs_differently_is_proved() {
    // Some of it recurses as deeply as the interpreter allows.
    let thread = std::thread::Builder::new().stack_size(256 << 20).spawn(mutate_corpus);
    thread.expect("a thread starts").join().expect("no mutant fails");
}

fn mutate_corpus() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/corpus/loops");
    let read =
        |file: String| std::fs::read_to_string(format!("{folder}/{file}")).expect("the corpus is there");
    let (mut tally, options) = (Tally::default(), options(150));
    for name in read("manifest.tsv".into()).lines().skip(1).filter_map(|line| line.split('\t').next()) {
        let [source, target] = ["src", "tgt"].map(|side| read(format!("{name}.{side}.ll")));
        if let Some(Verdict::Valid(_)) = with_pair(&source, &target, |pair| check(pair, &options)) {
            tally.mutate(&source, &target, 8, &options);
        }
    }
    println!("{tally:?}");
    assert!(tally.proved > 0 && tally.refuted > 0, "{tally:?}");
}
