//! Guessing how the target's variables follow from the source's, by watching both move.

use std::hash::BuildHasher;

use bezoar_ir::Op;
use bezoar_num::{BinaryOp, Bits, Domain};
use bezoar_smt::{Term, Terms};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Relation, Scale, Scheme, Variable};
use crate::encode::{Carried, Cut, Encoding};
use crate::inputs::Inputs;

const RUNS: u64 = 6;
const STEPS: usize = 4;
const MAX_STRIDE: u64 = 16;

/// The first lane of a variable: one member of it at the cut, on entry, and after a step.
pub(super) struct Motion {
    pub head: Term,
    pub entry: Term,
    pub back: Term,
}

impl Motion {
    pub(super) fn of(inputs: &mut Inputs, carried: &Carried) -> Option<Self> {
        let values =
            [&carried.head, &carried.values.entry, carried.values.back.as_ref().unwrap_or(&carried.head)];
        let [head, entry, back] = values.map(|value| Some(inputs.choices.canonical(value.first()?.bits)));
        Some(Self { head: head?, entry: entry?, back: back? })
    }

    pub(super) fn step(&self, d: &Terms) -> Term {
        d.sub(&self.back, &self.head)
    }
}

/// Whether the relations that were guessed from first values alone are borne out by the step.
pub(super) fn are_plausible(encoding: &mut Encoding) -> bool {
    let Encoding { inputs, sides, .. } = encoding;
    let d = inputs.d;
    sides.target.cuts.iter().all(|cut| {
        let Some(partner) = cut.partner.map(|at| &sides.source.cuts[at]) else { return true };
        cut.carried.iter().all(|carried| {
            let Some(Relation::Image { of, .. }) = carried.relation else { return false };
            let motions = [partner.find(of), Some(carried)].map(|it| Motion::of(inputs, it?));
            let [Some(source), Some(target)] = motions else { return false };
            let alike = |it: &&Carried| Motion::of(inputs, it).is_some_and(|it| it.entry == target.entry);
            let rivals =
                partner.carried.iter().filter(|it| it.variable != Variable::Steps).filter(alike).count();
            let counts = [&source, &target].iter().any(|it| d.known(&it.step(d)).is_some());
            source.entry == target.entry && (source.back == target.back || rivals == 1 && !counts)
        })
    })
}

/// Lists the relations worth trying, from an encoding in which the target has symbols of its own.
pub(super) fn relate(encoding: &mut Encoding, scheme: &mut Scheme) {
    let Encoding { inputs, sides, .. } = encoding;
    let carried = sides.iter().flat_map(|side| &side.cuts).flat_map(|cut| &cut.carried);
    let motions: Vec<_> = carried.filter_map(|it| Motion::of(inputs, it)).collect();
    let histories = simulate(inputs, &motions);
    for cut in &sides.target.cuts {
        let Some(partner) = cut.partner.map(|at| &sides.source.cuts[at]) else { continue };
        let stores =
            |side: crate::Side, id| scheme.nests[side].count(id, |op| matches!(op, Op::Store { .. }));
        let promotes = stores(crate::Side::Target, cut.id) < stores(crate::Side::Source, partner.id);
        let relations = cut.carried.iter().map(|carried| {
            let relations = Motion::of(inputs, carried).map(|own| {
                let sources =
                    partner.carried.iter().filter_map(|it| Some((it, Motion::of(inputs, it)?))).collect();
                Guess { d: inputs.d, cut, carried, own, sources, histories: &histories }.relations(promotes)
            });
            (carried.variable, relations.unwrap_or_else(|| vec![Relation::Poison]))
        });
        let relations = relations.collect();
        scheme.loops.target.entry(cut.id).and_modify(|handling| handling.relations = relations);
    }
}

/// Makes the source's loops take several trips at a step where the target's count that much faster, and
/// says whether any does.
pub(super) fn match_strides(encoding: &mut Encoding, scheme: &mut Scheme) -> bool {
    let Encoding { inputs, sides, .. } = encoding;
    let (d, mut changed) = (inputs.d, false);
    for cut in &sides.target.cuts {
        let Some(partner) = cut.partner.map(|at| &sides.source.cuts[at]) else { continue };
        let [own, theirs] = [partner, cut].map(|cut| {
            let counters = cut
                .carried
                .iter()
                .filter(|it| it.variable != Variable::Steps && it.variable != Variable::First);
            let steps =
                counters.filter_map(|it| d.known(&Motion::of(inputs, it)?.step(d))?.magnitude().to_u64());
            steps.filter(|&step| step > 0).min()
        });
        let size = |side: crate::Side, id| scheme.nests[side].ops(id).count();
        let lanes =
            scheme.nests.target.ops(cut.id).any(|(at, _)| scheme.nests.target.body[at].ty.is_vector());
        let grown =
            lanes || 4 * size(crate::Side::Target, cut.id) > 5 * size(crate::Side::Source, partner.id);
        let stride = own
            .zip(theirs)
            .filter(|(own, theirs)| grown && theirs % own == 0)
            .map(|(own, theirs)| theirs / own);
        if let Some(stride @ 2..=MAX_STRIDE) = stride
            && let Some(handling) = scheme.loops.source.get_mut(&partner.id).filter(|it| it.pace.stride == 1)
        {
            handling.pace.stride = stride as u32;
            changed = true;
        }
    }
    changed
}

/// The values of each symbol over a few steps from random inputs, whatever the loops' exits say.
fn simulate(inputs: &Inputs, motions: &[Motion]) -> FxHashMap<Term, Vec<Bits>> {
    let d = inputs.d;
    let motions: Vec<_> = motions.iter().filter(|it| d.is_variable(it.head)).collect();
    // Every choice is of its set's base, so that both sides choose alike.
    let choices =
        inputs.choices.picks().into_iter().map(|(variable, pick)| (variable, inputs.choices.base(pick.leaf)));
    let mut definitions: FxHashMap<_, _> = choices.collect();
    let mut histories = FxHashMap::<_, Vec<_>>::default();
    for run in 0..RUNS {
        definitions.extend(motions.iter().map(|it| (it.head, it.entry)));
        for _ in 0..STEPS {
            let values =
                evaluate(d, &definitions, motions.iter().flat_map(|it| [it.head, it.back]).collect(), run);
            for motion in &motions {
                histories.entry(motion.head).or_default().extend(d.known(&values[&motion.head]));
                definitions.insert(motion.head, values[&motion.back]);
            }
        }
    }
    histories
}

/// Constants for the `pending` terms, with random inputs but for those that have `definitions`.
fn evaluate(
    d: &Terms,
    definitions: &FxHashMap<Term, Term>,
    mut pending: Vec<Term>,
    run: u64,
) -> FxHashMap<Term, Term> {
    let mut values = FxHashMap::default();
    while let Some(&term) = pending.last() {
        let needed =
            definitions.get(&term).map_or_else(|| d.children(term), |&it| [it].into_iter().collect());
        if let Some(&missing) = needed.iter().find(|it| !values.contains_key(*it)) {
            pending.push(missing);
            continue;
        }
        let needed: Vec<_> = needed.iter().map(|it| values[it]).collect();
        let value = match d.as_application(term) {
            Some((function, _)) => random(d, term, run, (function, needed)),
            None if d.is_variable(term) => {
                needed.first().copied().unwrap_or_else(|| random(d, term, run, term))
            }
            None if needed.is_empty() => term,
            None => d.with_children(term, &needed),
        };
        values.insert(term, value);
        pending.pop();
    }
    values
}

/// A value for an input: small in every other run, so that comparisons go both ways. Nothing is poison.
fn random(d: &Terms, like: Term, run: u64, identity: impl std::hash::Hash) -> Term {
    let (width, mut random) =
        (d.width(&like), fastrand::Rng::with_seed(FxBuildHasher.hash_one((run, identity))));
    match width {
        1 if run < RUNS - 1 => d.truth(false),
        _ if run.is_multiple_of(2) => d.resize(&d.int(2, random.u64(0..4)), width),
        _ => d.constant(&Bits::from_words(width, || random.u64(..))),
    }
}

/// One variable of the target, beside all of the source's.
struct Guess<'a> {
    d: &'a Terms,
    cut: &'a Cut,
    carried: &'a Carried,
    own: Motion,
    sources: Vec<(&'a Carried, Motion)>,
    histories: &'a FxHashMap<Term, Vec<Bits>>,
}

impl Guess<'_> {
    fn relations(&self, promotes: bool) -> Vec<Relation> {
        let d = self.d;
        let shape = self.carried.head[0].shape(d);
        let alike = self.sources.iter().filter(|(it, _)| {
            it.head.len() == self.carried.head.len() && it.head[0].shape(d).pointer == shape.pointer
        });
        let mut ranked: Vec<_> = alike
            .clone()
            .filter(|(it, _)| matches!(it.variable, Variable::Value(_) | Variable::Cell(_)))
            .map(|(it, motion)| (self.disagreement(motion), *it, motion))
            .collect();
        ranked.sort_by_key(|(misses, it, motion)| {
            (
                *misses,
                it.head[0].shape(d) != shape,
                motion.entry != self.own.entry,
                motion.step(d) != self.own.step(d),
            )
        });
        let (exact, near): (Vec<_>, Vec<_>) = ranked.into_iter().partition(|(misses, ..)| *misses == 0);
        let images = |&(_, source, motion): &(usize, &Carried, &Motion)| {
            let of = source.variable;
            self.extensions(motion).into_iter().map(move |signed| Relation::Image { of, signed })
        };
        let mut relations: Vec<_> = exact.iter().take(2).flat_map(images).collect();
        for (source, _) in alike.filter(|(_, motion)| motion.entry == self.own.entry) {
            if let Variable::Loaded(load) = source.variable {
                relations.extend(promotes.then_some(Relation::Promoted(load)));
                relations.push(Relation::Image { of: source.variable, signed: false });
            }
        }
        // A variable that is never seen to move tells nothing.
        let still = exact.iter().all(|(_, source, _)| source.values.back.is_none());
        relations.extend(self.affine().into_iter().filter(|_| exact.is_empty() || !still));
        relations.extend(
            near.iter().take(1).filter(|(misses, ..)| *misses < RUNS as usize * (STEPS - 1)).flat_map(images),
        );
        relations.push(Relation::Poison);
        relations
    }

    /// The number of times that the low bits differed.
    fn disagreement(&self, source: &Motion) -> usize {
        let width = self.d.width(&source.head).min(self.d.width(&self.own.head));
        let [a, b] = [source.head, self.own.head].map(|head| self.histories.get(&head).into_iter().flatten());
        a.zip(b).filter(|(a, b)| a.extract(0, width) != b.extract(0, width)).count()
    }

    /// Whether to extend the source's variable by its sign, the likeliest first.
    fn extensions(&self, source: &Motion) -> Vec<bool> {
        let (d, width) = (self.d, self.d.width(&self.own.head));
        match d.width(&source.head) < width {
            false => vec![false],
            true if d.sext(&source.entry, width) == self.own.entry => vec![true, false],
            true => vec![false, true],
        }
    }

    /// The relations of a variable that moves by the same amount at each step.
    fn affine(&self) -> Vec<Relation> {
        let (d, step) = (self.d, self.own.step(self.d));
        let width = d.width(&step);
        let multiple = |&(value, bits): &(_, Term)| {
            let factors = [1, -1, 2, 4, 8].map(|factor| Bits::signed(width, factor));
            let moves = |factor: &Bits| d.mul(&d.constant(factor), &d.resize_signed(&bits, width)) == step;
            factors.into_iter().find(moves).map(|factor| Scale { factor, value: Some(value) })
        };
        let constant = d.known(&step).map(|factor| Scale { factor, value: None });
        let Some(step) = constant
            .or_else(|| self.cut.invariants.iter().find_map(multiple))
            .filter(|_| self.carried.head.len() == 1)
        else {
            return Vec::new();
        };
        let mut counters = Vec::new();
        for (source, motion) in
            self.sources.iter().filter(|(it, _)| it.variable != Variable::First && it.head.len() == 1)
        {
            let Some(unit) = d.known(&d.resize_signed(&motion.step(d), width)).filter(|unit| !unit.is_zero())
            else {
                continue;
            };
            if step.factor.binary(BinaryOp::SRem, &unit).is_zero() {
                counters.push((
                    source.variable,
                    motion,
                    Scale { factor: step.factor.binary(BinaryOp::SDiv, &unit), ..step },
                ));
            }
        }
        counters.sort_by_key(|(of, motion, _)| (*of == Variable::Steps, d.width(&motion.head) < width));
        let mut relations = Vec::new();
        for (of, motion, scale) in counters.iter().take(1).chain(counters.iter().skip(1).last()).cloned() {
            let signs = if d.width(&motion.head) < width { &[true, false][..] } else { &[false] };
            for (&signed, &tolerant) in signs.iter().flat_map(|signed| {
                [true, false].iter().skip((of == Variable::Steps).into()).map(move |it| (signed, it))
            }) {
                relations.push(Relation::Affine { of, signed, scale: scale.clone(), tolerant });
            }
        }
        relations
    }
}
