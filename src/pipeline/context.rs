//! What a pass may know of a module, and a check of one function does not.
//!
//! A check lets a function be called with anything, and lets unknown code reach every global. The rules
//! here withdraw a counterexample that the rest of the module may rule out. That loses refutations, and
//! never makes a proof.

use std::collections::BTreeSet;

use bezoar_interp::ObjectId;
use bezoar_ir::{GlobalId, Module, Name};
use bezoar_prove::{Both, Difference, Subject, Witness};
use rustc_hash::FxHashMap;

use super::steps::Step;
use crate::extract::mentioned;
use crate::{Answer, Diagnostic, Report};

/// The callers of each function that has no others: it is local, and its address is never taken.
#[derive(Default)]
pub(super) struct Callers(FxHashMap<GlobalId, BTreeSet<GlobalId>>);

impl Callers {
    pub(super) fn of(module: &Module) -> Self {
        if module.errors().next().is_some() {
            return Self::default();
        }
        let local = module.functions().filter(|&(id, _)| module[id].linkage.is_local());
        let mut known: FxHashMap<_, _> = local.map(|(id, _)| (id, BTreeSet::new())).collect();
        for user in module.globals.keys() {
            let mut other_uses = FxHashMap::<_, usize>::default();
            mentioned(module, user).into_iter().for_each(|id| *other_uses.entry(id).or_default() += 1);
            let body = module.function(user).and_then(|function| function.body());
            let instructions = body.into_iter().flat_map(|body| body.all_instructions());
            for callee in instructions.filter_map(|(_, it)| it.op.call()?.callee.as_global()) {
                other_uses.entry(callee).and_modify(|count| *count -= 1);
                known.entry(callee).and_modify(|callers| _ = callers.insert(user));
            }
            other_uses.iter().filter(|&(_, &count)| count > 0).for_each(|(id, _)| _ = known.remove(id));
        }
        Self(known)
    }

    /// The other functions from which known calls lead to `functions`.
    pub(super) fn above(&self, functions: impl Iterator<Item = GlobalId>) -> Vec<GlobalId> {
        let mut pending = Vec::from_iter(functions);
        let (mut seen, mut found) = (BTreeSet::from_iter(pending.clone()), Vec::new());
        while let Some(id) = pending.pop() {
            for &caller in self.0.get(&id).into_iter().flatten().filter(|&&caller| seen.insert(caller)) {
                pending.push(caller);
                found.push(caller);
            }
        }
        found
    }
}

/// A verdict that takes the module into account.
pub(super) struct Judgement {
    /// The pair that the report is on: a caller, if only that shows the fault.
    pub pair: usize,
    pub report: Report,
    /// Whether the proof is for the module's calls only.
    pub by_callers: bool,
}

impl Step {
    pub(super) fn judge(&self, pair: usize) -> Result<Judgement, Diagnostic> {
        let (report, unit) = (self.report(pair)?, self.checker.unit());
        let signatures = Both::new(|side| &unit.pair(pair)[side].function().signature);
        let differs = self.checker.witness(pair).is_some() || signatures.source != signatures.target;
        if differs && self.callers.0.contains_key(&unit.pairs[pair].source) {
            self.ask_callers(pair, report)
        } else {
            Ok(Judgement { pair, report, by_callers: false })
        }
    }

    /// A change is right if each way into the function passes a caller that is proved with the new body.
    fn ask_callers(&self, pair: usize, own: Report) -> Result<Judgement, Diagnostic> {
        let unit = self.checker.unit();
        let mut pending = Vec::from_iter(&self.callers.0[&unit.pairs[pair].source]);
        let mut seen = BTreeSet::from([unit.pairs[pair].source]);
        while let Some(&caller) = pending.pop() {
            if !seen.insert(caller) {
                continue;
            }
            let index = unit.pairs.iter().position(|ids| ids.source == caller);
            let found = index.map(|index| self.report(index)).transpose()?;
            match (index.zip(found), self.callers.0.get(&caller)) {
                (Some((_, report)), _) if report.verdict == Answer::Valid => {}
                (_, Some(above)) => pending.extend(above),
                (Some((pair, report)), None) if report.verdict == Answer::Invalid && pair >= self.changed => {
                    return Ok(Judgement { pair, report, by_callers: false });
                }
                (_, None) => {
                    let caller = &unit.files.source.module[caller].name;
                    let why = format!("that may be right given its callers, but `@{caller}` has no proof");
                    return Ok(Judgement { pair, report: withdrawn(own, &why), by_callers: false });
                }
            }
        }
        let report = Report { verdict: Answer::Valid, reason: None, counterexample: None, ..own };
        Ok(Judgement { pair, report, by_callers: true })
    }

    /// The report on a pair, without a counterexample that turns on what is private to the module.
    fn report(&self, pair: usize) -> Result<Report, Diagnostic> {
        let report = self.checker.report(pair)?;
        let Some(witness) = self.checker.witness(pair) else { return Ok(report) };
        let Subject { module, id } = self.checker.unit().pair(pair).source;
        if self.pass.interprocedural && module[id].linkage.is_local() && !self.callers.0.contains_key(&id) {
            return Ok(withdrawn(report, "that may be right given its callers, which are not all known"));
        }
        let mut symbols = witness.world.symbols.iter();
        Ok(match symbols.find(|&(symbol, &object)| self.knows_more(&symbol.global, object, &witness)) {
            Some((symbol, _)) => {
                withdrawn(report, &format!("the module's uses of `@{}` may rule that out", symbol.global))
            }
            None => report,
        })
    }

    /// Whether the pass may know something of a global that the witness goes against.
    fn knows_more(&self, name: &Name, object: ObjectId, witness: &Witness) -> bool {
        let Both { source, target } = Both::new(|side| {
            let module = &self.checker.unit().files[side].module;
            module.global_named(name).map(|id| &module[id])
        });
        let Some(global) = source.or(target) else { return false };
        let is_state = global.linkage.is_local() && global.variable().is_some_and(|it| !it.constant);
        if self.pass.interprocedural {
            // It sees every value that such a variable can hold, and can merge or split globals.
            is_state || source.is_none() || target.is_none()
        } else {
            is_state && is_shared(object, witness)
        }
    }
}

/// Whether the witness needs other code to know an object, or what it points to. Alias analysis tells
/// even a pass on one function that a variable's address never leaves the module.
fn is_shared(object: ObjectId, Witness { world, watched, difference, .. }: &Witness) -> bool {
    let replies = world.responses.iter().flat_map(|reply| reply.value.iter().chain(reply.writes.values()));
    let mut inputs = world.args.iter().flatten().chain(world.bytes.values()).chain(replies);
    inputs.any(|input| input.object == object)
        || world.bytes.iter().any(|(at, byte)| at.object == object && byte.object != ObjectId::NONE)
        || world.responses.iter().any(|reply| reply.writes.keys().any(|at| at.object == object))
        || matches!(*difference, Difference::Memory { call: Some(_), cell } if watched[cell].object == object)
}

fn withdrawn(report: Report, why: &str) -> Report {
    let reason = report.reason.as_ref().map(|reason| format!("{reason}; {why}"));
    Report { verdict: Answer::Unknown, reason, counterexample: None, ..report }
}
