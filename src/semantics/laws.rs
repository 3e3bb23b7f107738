//! Transformations, each with the verdict that is wished for it.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use bezoar_ir::Span;
use include_dir::{Dir, include_dir};
use rustc_hash::FxHashMap;

use crate::{Answer, Checker, Diagnostic, File, Options, Report, Unit, workers};

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/laws");

/// A pair of functions. Comments in the source's file give the wish, as `; wish: invalid`, and what the
/// law is about, as `; why: ...`.
#[derive(Clone)]
pub struct Law {
    /// That of its file, and of its source if the file has several pairs.
    pub name: String,
    /// Valid, unless the file wishes otherwise.
    pub wish: Answer,
    pub why: Option<String>,
    unit: Arc<Unit>,
    pair: usize,
}

impl Law {
    pub fn built_in() -> Vec<Self> {
        let read = |file: &include_dir::File| {
            let text = file.contents_utf8().expect("a law is text");
            let file = File::parse(format!("laws/{}", file.path().display()), text).expect("a law parses");
            Self::new(Arc::new(Unit::within(file)), 0).expect("a law has a wish")
        };
        let mut laws: Vec<_> = BUILT_IN.files().map(read).collect();
        laws.sort_by(|a, b| a.name.cmp(&b.name));
        laws
    }

    pub fn new(unit: Arc<Unit>, pair: usize) -> Result<Self, Diagnostic> {
        let file = &unit.files.source;
        let text = file.module.source.text();
        let comment = |key: &str| {
            let mut comments = text.lines().filter_map(|line| line.trim_start().strip_prefix(';'));
            comments.find_map(|comment| Some(comment.trim_start().strip_prefix(key)?.trim()))
        };
        let wish = match comment("wish:") {
            None | Some("valid") => Answer::Valid,
            Some("invalid") => Answer::Invalid,
            Some(other) => {
                let start = (other.as_ptr().addr() - text.as_ptr().addr()) as u32;
                let span = Span { start, end: start + other.len() as u32 };
                return Err(Diagnostic::error("a wish is `valid` or `invalid`").at(file, span));
            }
        };
        let stem = Path::new(&file.name).file_stem().unwrap_or_default().to_string_lossy();
        let mut name = stem.strip_suffix(".src").unwrap_or(&stem).to_owned();
        if unit.pairs.len() > 1 {
            name += &format!("@{}", file.module[unit.pairs[pair].source].name);
        }
        Ok(Self { name, wish, why: comment("why:").map(Into::into), unit, pair })
    }

    pub fn file(&self) -> &str {
        &self.unit.files.source.name
    }

    /// Whether the wish comes true with this verdict, if that decides it.
    pub fn holds(&self, verdict: Answer) -> Option<bool> {
        verdict.is_decided().then_some(verdict == self.wish)
    }

    /// The report under each of `options`.
    pub fn reports(
        &self,
        options: &[Options],
        jobs: Option<NonZeroUsize>,
    ) -> Result<Vec<Report>, Diagnostic> {
        check_each(options.iter().map(|options| (self, options.clone())).collect(), jobs, |report| report)
    }
}

/// For each law, its verdict under each of `options`, which differ only in their rules. Those that give a
/// law the same meaning share one check.
pub fn verdicts(
    laws: &[Law],
    options: &[Options],
    jobs: Option<NonZeroUsize>,
) -> Result<Vec<Vec<Answer>>, Diagnostic> {
    let (mut tasks, mut known) = (Vec::new(), FxHashMap::default());
    let row = |index: usize| {
        let law @ Law { unit, .. } = &laws[index];
        let cell = |options: &Options| {
            let rules = options.rules.as_met_in(&[&unit.files.source.module, &unit.files.target.module]);
            *known.entry((index, rules)).or_insert_with(|| {
                tasks.push((law, Options { rules, ..options.clone() }));
                tasks.len() - 1
            })
        };
        Vec::from_iter(options.iter().map(cell))
    };
    let rows = Vec::from_iter((0..laws.len()).map(row));
    let verdicts = check_each(tasks, jobs, |report| report.verdict)?;
    Ok(rows.iter().map(|row| row.iter().map(|&task| verdicts[task]).collect()).collect())
}

fn check_each<T: Send>(
    tasks: Vec<(&Law, Options)>,
    jobs: Option<NonZeroUsize>,
    keep: impl Fn(Report) -> T + Sync,
) -> Result<Vec<T>, Diagnostic> {
    let mut results = Vec::new();
    workers::run(
        jobs,
        tasks,
        |task| vec![task],
        |(law, options)| Checker::new(law.unit.clone(), options).report(law.pair).map(&keep),
        |result| {
            let failed = result.is_err();
            results.push(result);
            if failed { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        },
    );
    results.into_iter().collect()
}
