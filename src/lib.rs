//! Proves or refutes LLVM IR transformations.
//!
//! ```
//! use bezoar::{Answer, Options};
//!
//! let text = "
//!     define i8 @src(i8 %x) {
//!       %r = mul i8 %x, 2
//!       ret i8 %r
//!     }
//!     define i8 @tgt(i8 %x) {
//!       %r = shl i8 %x, 1
//!       ret i8 %r
//!     }";
//! let reports = bezoar::check(text, &Options::default())?;
//! assert_eq!(reports[0].verdict, Answer::Valid);
//! # Ok::<(), bezoar::Diagnostic>(())
//! ```
//!
//! [`check`] is made of parts that can be used alone. A [`Loader`] reads each [`Input`] as a [`Unit`],
//! which lists pairs of functions. A [`Checker`] gives a [`Report`] on each pair. [`workers`] runs
//! both steps in parallel, on stacks that are large enough.

mod check;
mod diagnostic;
pub mod explain;
mod extract;
mod input;
pub mod pipeline;
pub mod reduce;
mod report;
pub mod semantics;
pub mod workers;

use std::ops::ControlFlow;
use std::sync::Arc;

pub use bezoar_ir as ir;
pub use bezoar_prove::{Both, Options, Side};
pub use bezoar_sem::{Preset, Rule, Rules, Setting, UnknownName};
pub use bezoar_smt::Backend;
pub use check::{Checker, probe_solver};
pub use diagnostic::{Diagnostic, Severity};
pub use input::{File, Input, Loader, Tools, Unit, create_folder, missing_program};
pub use report::{Answer, Assumption, Bound, Report};

/// Checks each `@src` in `text` against its `@tgt`.
pub fn check(text: &str, options: &Options) -> Result<Vec<Report>, Diagnostic> {
    check_all(Unit::within(File::parse("input", text)?), options)
}

/// Checks each function of the module `source` against its namesake in the module `target`.
pub fn check_modules(source: &str, target: &str, options: &Options) -> Result<Vec<Report>, Diagnostic> {
    check_all(Unit::between(File::parse("source", source)?, File::parse("target", target)?), options)
}

fn check_all(mut unit: Unit, options: &Options) -> Result<Vec<Report>, Diagnostic> {
    unit.require_pairs(Severity::Error);
    if let Some(error) = unit.diagnostics.iter().find(|found| found.severity == Severity::Error) {
        return Err(error.clone());
    }
    let pairs = 0..unit.pairs.len();
    let checker = Checker::new(Arc::new(unit), options.clone());
    let mut reports = Vec::new();
    let collect = |report| {
        reports.push(report);
        ControlFlow::Continue(())
    };
    workers::run(None, vec![pairs], Vec::from_iter, |pair| checker.report(pair), collect);
    reports.into_iter().collect()
}
