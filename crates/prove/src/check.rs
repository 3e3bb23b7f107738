//! The strategy: the cheapest encoding first, and a more exact one only where that finds no proof.

use std::time::{Duration, Instant};

use bezoar_ir::{Attribute, Flags, Type};
use bezoar_num::Domain;
use bezoar_sem::{Program, Unsupported, VScale, unchecked_promises};
use bezoar_smt::{GaveUp, Model, Terms};

use crate::behaviour::{Aspect, Moment};
use crate::encode::{Encoding, Plan, encode};
use crate::fast_math::{self, Treatment};
use crate::refine::{Finding, Refinement, Wishes};
use crate::{Both, Bound, Options, Pair, Proof, Reason, Side, Vacuity, Verdict, loops, slots, witness};

/// The largest `vscale` checked where the function states no bound.
const MAX_VSCALE: u32 = 4;
const VACUITY_TIME: Duration = Duration::from_millis(20);

/// Decides whether the target refines the source.
pub fn check(pair: Pair, options: &Options) -> Verdict {
    let started = Instant::now();
    if let Some(refuted) = refute_without_poison(pair, options) {
        return refuted;
    }
    let checker = |vscale| Checker { pair, options, vscale, started, deadline: started + options.timeout };
    if pair.source.module.layout.pointer_width(0) > u64::BITS {
        let span = pair.source.module[pair.source.id].name_span;
        return Verdict::Unsupported { side: Side::Source, what: Unsupported::Type(Type::PTR), span };
    }
    let (least, most) = vscale_range(pair);
    let mut value = least;
    loop {
        let vscale = VScale::new(value);
        match loops::check(checker(value), &vscale) {
            Verdict::Valid(_) if vscale.was_used() && value < most.unwrap_or(MAX_VSCALE) => value *= 2,
            Verdict::Valid(_) if vscale.was_used() && most.is_none() => {
                return Verdict::Bounded(Bound::VScale(value));
            }
            verdict => return verdict,
        }
    }
}

/// Where each poison argument is an unknown, a search among them can take long to come to a plain input.
fn refute_without_poison(pair: Pair, options: &Options) -> Option<Verdict> {
    let plain = || Options { assume_no_poison_args: true, timeout: options.timeout / 4, ..options.clone() };
    let verdict =
        (options.rules.has_unknowns() && !options.assume_no_poison_args).then(|| check(pair, &plain()));
    verdict.filter(|verdict| matches!(verdict, Verdict::Invalid(_)))
}

/// The least `vscale` that the source allows, and any greatest.
fn vscale_range(pair: Pair) -> (u32, Option<u32>) {
    let range = pair.source.function().attributes.function.iter().find_map(|attribute| match *attribute {
        Attribute::VScaleRange { min, max } => Some((min.max(1), (max != 0).then_some(max))),
        _ => None,
    });
    range.unwrap_or((1, None))
}

#[derive(Clone, Copy)]
pub(crate) struct Checker<'m> {
    pub pair: Pair<'m>,
    pub options: &'m Options,
    pub vscale: u32,
    pub started: Instant,
    pub deadline: Instant,
}

impl Checker<'_> {
    pub(crate) fn first_plan<'n>(&self, unroll: u32) -> Plan<'n> {
        Plan {
            bytewise: false,
            inline: false,
            merge: true,
            arithmetic: Treatment::Untried,
            unroll,
            slots: Both::default(),
            loops: None,
            deadline: self.deadline,
        }
    }

    /// The verdict with each loop unrolled so many times.
    pub(crate) fn run(&self, vscale: &VScale, unroll: u32) -> Verdict {
        let mut plan = self.first_plan(unroll);
        loop {
            let d = &Terms::default();
            let mut encoding = match self.encode(d, vscale, &mut plan) {
                Ok(encoding) => encoding,
                Err(verdict) => return verdict,
            };
            let rewrites = match fast_math::prepare(&mut encoding, plan.arithmetic, self.halfway()) {
                Ok(rewrites) => rewrites,
                Err(instead) => {
                    plan.arithmetic = instead;
                    continue;
                }
            };
            let Encoding { coarse, weakened, .. } = encoding;
            let modular = !plan.inline && !encoding.is_whole();
            let mut refinement = Refinement::new(encoding, self.options);
            let deadline = if rewrites.is_some() { self.halfway() } else { self.deadline };
            let found = match refinement.search(Wishes::default(), deadline) {
                Ok(Finding::Nothing) => Ok(None),
                Ok(_) if coarse || modular || weakened => {
                    plan.merge &= !weakened || coarse || modular;
                    // A callee's body has other allocations, and most often does not need single bytes.
                    plan.bytewise |= coarse && !modular;
                    plan.inline = true;
                    plan.slots = Both::default();
                    continue;
                }
                _ if rewrites.is_some() => {
                    plan.arithmetic = rewrites.map_or(Treatment::Exact, |rewrites| rewrites.fallback);
                    continue;
                }
                Ok(Finding::Counterexample(model) | Finding::Candidate(model)) => {
                    witness::find(&mut refinement, model, self.vscale, self.started, self.deadline)
                }
                Err(reason) => Err(reason.into()),
            };
            return match found {
                Ok(Some(witness)) => Verdict::Invalid(Box::new(witness)),
                Ok(None) => {
                    let flags = rewrites.map_or(Flags::empty(), |rewrites| rewrites.flags);
                    self.conclude(&mut refinement, &plan, flags).unwrap_or_else(Verdict::Unknown)
                }
                Err(reason) => Verdict::Unknown(reason),
            };
        }
    }

    fn halfway(&self) -> Instant {
        let now = Instant::now();
        now + self.deadline.saturating_duration_since(now) / 2
    }

    pub(crate) fn encode<'t>(
        &'t self,
        d: &'t Terms,
        vscale: &'t VScale,
        plan: &mut Plan,
    ) -> Result<Encoding<'t>, Verdict> {
        let encoding = encode(d, self.pair, self.options, vscale, plan)?;
        let Some(slots) = slots::pair(&encoding.sides) else { return Ok(encoding) };
        plan.slots = slots;
        encode(d, self.pair, self.options, vscale, plan)
    }

    /// The verdict, given that there is no difference within the bound.
    pub(crate) fn conclude(
        &self,
        refinement: &mut Refinement,
        plan: &Plan,
        fast_math: Flags,
    ) -> Result<Verdict, Reason> {
        match refinement.is_exhaustive(self.deadline) {
            Ok(true) => {}
            Ok(false) | Err(GaveUp::Timeout) => return Ok(Verdict::Bounded(Bound::Iterations(plan.unroll))),
            Err(reason) => return Err(reason.into()),
        }
        if let Some(promise) = added_promise(self.pair, refinement.encoding.inputs.programs) {
            return Err(Reason::AddedPromise(promise.keyword()));
        }
        if let Some(promise) = fast_math::added_permission(self.pair, &refinement.encoding) {
            return Err(Reason::AddedPromise(promise));
        }
        let shared = std::ptr::eq(self.pair.source.module, self.pair.target.module);
        let relies_on =
            if shared { Vec::new() } else { refinement.encoding.sides.target.passed_over.clone() };
        Ok(Verdict::Valid(Proof { fast_math, relies_on, vacuous: self.vacuity(refinement) }))
    }

    /// Whether the source leaves the target free. Where objects are involved, only if that is plain.
    fn vacuity(&self, refinement: &mut Refinement) -> Option<Vacuity> {
        let (d, source) = (refinement.encoding.inputs.d, &refinement.encoding.sides.source.behaviour);
        let simple = refinement.encoding.has_no_objects();
        let hazards =
            source.hazards.iter().filter(|hazard| simple || d.known_truth(hazard.condition) == Some(true));
        let safe = d.not(d.any(hazards.map(|hazard| d.and(hazard.path, hazard.condition))));
        let result = source
            .observations
            .get(&(Moment::Return, Aspect::Value(0)))
            .filter(|result| !result.lanes.is_empty());
        let poison = result.map_or(d.truth(false), |result| {
            d.all(result.lanes.iter().map(|lane| lane.poison).chain([result.when]))
        });
        let deadline = self.deadline.min(Instant::now() + VACUITY_TIME);
        let mut never = |condition| match d.known_truth(condition) {
            Some(holds) => !holds,
            None => {
                simple
                    && !Model::default().holds(d, condition)
                    && matches!(refinement.ask(&[condition], deadline), Ok(None))
            }
        };
        match never(d.and(safe, d.not(poison))) {
            true if never(safe) => Some(Vacuity::AlwaysUndefined),
            true => Some(Vacuity::AlwaysPoison),
            false => None,
        }
    }
}

/// A promise that only the target makes, and whose breaches the rules would not all find.
fn added_promise<'m>(pair: Pair<'m>, programs: Both<Program<'m>>) -> Option<&'m Attribute> {
    let made = &pair.source.function().attributes;
    if *made == pair.target.function().attributes {
        return None;
    }
    let in_source = |&(param, attribute): &(Option<usize>, &Attribute)| match param {
        Some(index) => made.param(index).has(attribute),
        None => made.function.has(attribute) || made.result.has(attribute),
    };
    unchecked_promises(programs.target, pair.target.function())
        .into_iter()
        .find(|promise| !in_source(promise))
        .map(|(_, it)| it)
}
