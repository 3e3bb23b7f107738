//! Reduces an invalid pair.

use std::sync::Arc;

use bezoar_interp::Seen;
use bezoar_ir::{Constant, EntityRef, Module, Name, Type};
use bezoar_prove::{Both, Options, Witness};
use rustc_hash::FxHashMap;

use super::draft::{self, NAMES};
use super::edit::{self, Change, Edit};
use super::moves::{self, Scope};
use super::{Oracle, Reduced, Symptom, impatient, on_large_stack, shrink};
use crate::{Answer, Checker, Diagnostic, File, Report, Unit};

/// Reduces the first invalid pair of a unit, to one module with `@src` and `@tgt`.
pub fn pair(unit: Unit, options: &Options) -> Result<Reduced, Diagnostic> {
    on_large_stack(|| {
        let checker = Checker::new(Arc::new(unit), options.clone());
        for index in 0..checker.unit().pairs.len() {
            let report = checker.report(index)?;
            if report.verdict == Answer::Invalid {
                let text = draft::merged(checker.unit().pair(index));
                let lost =
                    || format!("{} is no longer invalid once both sides are in one module", report.subject());
                return reduce(&text, options).ok_or_else(|| Diagnostic::error(lost()));
            }
        }
        Err(Diagnostic::error("no pair is invalid, so there is nothing to reduce"))
    })
}

fn reduce(text: &str, options: &Options) -> Option<Reduced> {
    let module = draft::parse(text)?;
    let (report, witness) = check(&module, options)?;
    let witness = witness?;
    let (options, symptom) = (impatient(options, &report), Symptom::of(&witness));
    let mut oracle = SameFault { options, symptom, pins: pins(&module, &witness) };
    if oracle.failure(&module).is_none() {
        oracle.pins.clear();
    }
    let (module, report) = shrink(&oracle, module, report);
    Some(Reduced { text: module.source.text().to_string(), report, step: None })
}

struct SameFault {
    options: Options,
    symptom: Symptom,
    /// The source's values in the first counterexample. A pair must still fail with its parameters at
    /// these, or it could come to fail by a fold that was right for the values that could occur.
    pins: FxHashMap<Name, Constant>,
}

impl Oracle for SameFault {
    type Failure = Report;

    fn scopes<'m>(&self, module: &'m Module) -> Vec<Scope<'m>> {
        Vec::from_iter(ids(module).and_then(|ids| Scope::pair(module, ids)))
    }

    fn failure(&self, module: &Module) -> Option<Report> {
        let same_failure = |module: &Module| {
            let (report, witness) = check(module, &self.options)?;
            self.symptom.is_shown_by(&*witness?).then_some(report)
        };
        same_failure(&draft::parse(&draft::text(&self.pinned(module)?))?)?;
        same_failure(module)
    }

    fn are_equal(&self, module: &Module, edit: &Edit) -> bool {
        let returned = edit.iter().filter_map(|(id, change)| match change {
            Change::Abstract(value, _) => Some((*id, Change::Return(*value))),
            _ => None,
        });
        let module = draft::parse(&draft::text(&edit::apply(module, [&returned.collect()])));
        module
            .and_then(|module| check(&module, &self.options))
            .is_some_and(|(it, _)| it.verdict == Answer::Valid)
    }
}

impl SameFault {
    /// A parameter whose attributes differ between the sides stays, as they may be the fault.
    fn pinned(&self, module: &Module) -> Option<Module> {
        let ids = ids(module)?;
        let (source, target) = (module.function(ids.source)?, module.function(ids.target)?);
        let body = source.body()?;
        let pin = |param: bezoar_ir::ValueId| {
            let is_plain = source.attributes.param(param.index()) == target.attributes.param(param.index());
            let change =
                moves::constant(body, param, self.pins.get(&body[param].name).filter(|_| is_plain)?.clone());
            Some(Edit::from_iter(ids.iter().map(|&id| (id, change.clone()))))
        };
        Some(edit::apply(module, &Vec::from_iter(body.params().filter_map(pin))))
    }
}

fn ids(module: &Module) -> Option<Both<bezoar_ir::GlobalId>> {
    Some(Both { source: module.lookup(NAMES.source)?, target: module.lookup(NAMES.target)? })
}

fn check(module: &Module, options: &Options) -> Option<(Report, Option<Box<Witness>>)> {
    let file = Arc::new(File { name: "the reduced pair".into(), module: module.clone() });
    let unit =
        Unit { files: Both::new(|_| file.clone()), pairs: vec![ids(module)?], diagnostics: Vec::new() };
    let checker = Checker::new(Arc::new(unit), options.clone());
    Some((checker.report(0).ok()?, checker.witness(0)))
}

/// The last value of each number or vector of numbers in the source's run.
fn pins(module: &Module, witness: &Witness) -> FxHashMap<Name, Constant> {
    let steps = witness.runs.source.trace.iter().filter(|step| step.depth == 0);
    let values =
        steps.flat_map(|step| step.values.iter().map(|(id, lanes)| (step.site.function, *id, lanes)));
    let pin = |(function, id, lanes): (_, bezoar_ir::ValueId, &Vec<Seen>)| {
        let local = &module.function(function)?.body()?[id];
        let mut lanes = lanes.iter().map(|lane| number(local.ty.scalar(), lane));
        let constant = match local.ty.shape() {
            Some((_, false)) => Constant::Aggregate(lanes.collect::<Option<_>>()?),
            Some((_, true)) => return None,
            None => lanes.next()??,
        };
        Some((local.name.clone(), constant))
    };
    values.filter_map(pin).collect()
}

fn number(ty: &Type, seen: &Seen) -> Option<Constant> {
    let [lane, _] = &seen.looks;
    match ty {
        _ if seen.depends_on_undef => None,
        Type::Int(_) | Type::Float(_) if lane.poison => Some(Constant::Poison),
        Type::Int(_) => Some(Constant::Int(lane.bits.clone())),
        Type::Float(_) => Some(Constant::Float(lane.bits.clone())),
        _ => None,
    }
}
