//! What a change of rules does to a transformation, and why.

use std::mem::discriminant;
use std::sync::Arc;

use bezoar_interp::{Ending, Run, Script, Seen, Settings, Site, TraceStep, Uniform};
use bezoar_ir::{Constant, Instruction, Module, Operand};
use bezoar_num::Concrete;
use bezoar_prove::{Subject, Witness};
use bezoar_sem::{Program, VScale};
use serde::Serialize;

use crate::{Answer, Checker, Diagnostic, Options, Report, Rules, Setting, Side, Unit, workers};

const MAX_STEPS: u64 = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Change {
    /// Valid before, and invalid after.
    Broken,
    /// Invalid before, and valid after.
    Allowed,
    /// There is no proof and no counterexample, before or after.
    Undecided,
    StillValid,
    StillInvalid,
}

/// What is responsible for a changed verdict.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cause {
    /// The first on the counterexample's way that the change gives another meaning.
    pub instruction: String,
    /// New settings that are enough to change the verdict, and of which none can be left out.
    pub settings: Vec<Setting>,
}

/// One pair, before and after.
pub struct Comparison {
    pub change: Change,
    pub old: Report,
    pub new: Report,
    /// Present if the pair is broken or allowed.
    pub cause: Option<Cause>,
}

/// Checks the pairs of one [`Unit`] under two sets of rules. See [`Checker`].
pub struct Comparer {
    unit: Arc<Unit>,
    old: Checker,
    new: Checker,
    /// With the old rules.
    options: Options,
    new_rules: Rules,
}

impl Comparer {
    pub fn new(unit: Arc<Unit>, old: Options, new_rules: Rules) -> Self {
        let checker = |rules| Checker::new(unit.clone(), Options { rules, ..old.clone() });
        Self { old: checker(old.rules), new: checker(new_rules), unit, options: old, new_rules }
    }

    pub fn unit(&self) -> &Unit {
        &self.unit
    }

    pub fn compare(&self, pair: usize) -> Result<Comparison, Diagnostic> {
        let (old, new) = (self.old.report(pair)?, self.new.report(pair)?);
        let (change, witness) = match (old.verdict, new.verdict) {
            (Answer::Valid, Answer::Invalid) => (Change::Broken, self.new.witness(pair)),
            (Answer::Invalid, Answer::Valid) => (Change::Allowed, self.old.witness(pair)),
            (Answer::Valid, Answer::Valid) => (Change::StillValid, None),
            (Answer::Invalid, Answer::Invalid) => (Change::StillInvalid, None),
            _ => (Change::Undecided, None),
        };
        let cause = witness.map(|witness| self.cause(pair, &witness, new.verdict)).transpose()?;
        Ok(Comparison { change, old, new, cause })
    }

    fn cause(&self, pair: usize, witness: &Witness, verdict: Answer) -> Result<Cause, Diagnostic> {
        let old = self.options.rules;
        let mut settings = self.new_rules.changes_from(&old);
        for setting in settings.clone() {
            let rest: Vec<_> = settings.iter().copied().filter(|&other| other != setting).collect();
            let options =
                Options { rules: rest.iter().copied().fold(old, Rules::with), ..self.options.clone() };
            if !rest.is_empty() && Checker::new(self.unit.clone(), options).report(pair)?.verdict == verdict {
                settings = rest;
            }
        }
        let rules = [old, settings.iter().copied().fold(old, Rules::with)];
        let instruction =
            workers::contain(|| self.culprit(pair, witness, rules)).map_err(Diagnostic::error)?;
        Ok(Cause { instruction, settings })
    }

    /// Runs both functions on the witness's input under both `rules`, and names where that first matters.
    /// A function whose result changes is looked at first.
    fn culprit(&self, pair: usize, witness: &Witness, rules: [Rules; 2]) -> String {
        let pair = self.unit.pair(pair);
        let mut sides = [Side::Source, Side::Target]
            .map(|side| (pair[side].module, rules.map(|rules| replay(pair[side], witness, &rules))));
        sides.sort_by_key(|(_, [old, new])| end_alike(&old.ending, &new.ending));
        let parting = sides
            .iter()
            .find_map(|(module, runs)| instruction(module, parting(runs)?).map(|it| (module, it)));
        let first_use = || sides.iter().find_map(|(module, runs)| Some((module, first_use(module, runs)?)));
        parting
            .or_else(first_use)
            .map_or_else(|| "ret".into(), |(module, instruction)| name(module, instruction))
    }
}

fn replay(subject: Subject, witness: &Witness, rules: &Rules) -> Run {
    let program = Program { module: subject.module, rules, vscale: &VScale::new(witness.vscale) };
    let (world, script) = (&witness.world, &Script::default());
    let settings = Settings { program, world, script, watched: &[], max_steps: MAX_STEPS, trace: true };
    bezoar_interp::run(subject.id, settings, &mut Uniform(true))
}

fn look_alike(a: &[Seen], b: &[Seen]) -> bool {
    let mut looks = a.iter().zip(b).flat_map(|(a, b)| a.looks.iter().zip(&b.looks));
    looks.all(|(a, b)| a.is_refined_by(&Concrete, b) && b.is_refined_by(&Concrete, a))
}

fn end_alike(a: &Ending, b: &Ending) -> bool {
    match (a, b) {
        (Ending::Returned(a), Ending::Returned(b)) => look_alike(a, b),
        _ => discriminant(a) == discriminant(b),
    }
}

/// The first instruction that gives another value, goes another way, or has UB in only one run.
fn parting([old, new]: &[Run; 2]) -> Option<Site> {
    let alike = |(a, b): &(&TraceStep, &TraceStep)| {
        let mut values = a.values.iter().zip(&b.values);
        a.site == b.site && (a.site.instruction.is_none() || values.all(|((_, a), (_, b))| look_alike(a, b)))
    };
    let common = old.trace.iter().zip(&new.trace).take_while(alike).count();
    match (old.trace.get(common), new.trace.get(common), &old.ending, &new.ending) {
        (Some(a), Some(b), ..) if a.site == b.site => Some(a.site),
        (Some(_), Some(_), ..) => Some(old.trace[common.checked_sub(1)?].site),
        (.., a, b) if a == b => None,
        (None, _, Ending::Undefined(_, site), _) | (_, None, _, Ending::Undefined(_, site)) => Some(*site),
        _ => None,
    }
}

/// The first instruction that has poison or undef for an operand.
fn first_use<'m>(module: &'m Module, runs: &[Run; 2]) -> Option<&'m Instruction> {
    let is_loose = |seen: &Seen| seen.depends_on_undef || seen.looks[0].poison;
    let steps = || runs.iter().flat_map(|run| &run.trace);
    let has_loose = |site: Site, operand: &Operand| {
        let mut found = false;
        if let Some(constant) = operand.as_constant() {
            constant.walk(&mut |part| found |= matches!(part, Constant::Undef | Constant::Poison));
        }
        let mut values =
            steps().filter(|step| step.site.function == site.function).flat_map(|step| &step.values);
        found || values.any(|(id, lanes)| operand.as_local() == Some(*id) && lanes.iter().any(is_loose))
    };
    let mut seen = rustc_hash::FxHashSet::default();
    steps().filter(|step| seen.insert(step.site)).find_map(|step| {
        instruction(module, step.site)
            .filter(|it| it.op.operands().into_iter().any(|it| has_loose(step.site, it)))
    })
}

fn instruction(module: &Module, site: Site) -> Option<&Instruction> {
    Some(&module.function(site.function)?.body()?[site.instruction?])
}

/// The opcode, or the intrinsic that is called.
fn name(module: &Module, instruction: &Instruction) -> String {
    match instruction.op.call().and_then(|call| module.intrinsic(call)) {
        Some(intrinsic) => format!("llvm.{intrinsic}"),
        None => instruction.op.mnemonic().to_string(),
    }
}
