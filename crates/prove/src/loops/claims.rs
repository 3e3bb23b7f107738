//! What may be true of the source's variables at a cut.

use bezoar_num::{Bits, Domain};
use bezoar_smt::{Substitution, Term, Terms};

use super::Variable;
use super::induction::{is_invariant, on_arrival};
use super::relate::Motion;
use crate::assumptions::atoms;
use crate::encode::{Cut, Encoding};

/// The most comparisons of one loop that suggest claims.
const MAX_BOUNDS: usize = 8;

/// Claims that may be inductive, and unsigned numbers that may fall on every step.
#[derive(Default)]
pub(super) struct Conjectures {
    pub claims: Vec<Term>,
    pub measures: Vec<Term>,
}

/// A scalar variable, with what it adds at each step if that is always the same.
struct Scalar {
    variable: Variable,
    motion: Motion,
    poison: Term,
    step: Option<Term>,
}

struct Proposer<'a> {
    d: &'a Terms,
    scalars: Vec<Scalar>,
    on_entry: Substitution,
    on_back: Substitution,
    found: Conjectures,
}

pub(super) fn propose(encoding: &mut Encoding, index: usize) -> Conjectures {
    let Encoding { inputs, sides, .. } = encoding;
    let (d, cut) = (inputs.d, &sides.source.cuts[index]);
    let mut scalars = Vec::new();
    for carried in
        cut.carried.iter().filter(|it| it.head.len() == 1 && !matches!(it.variable, Variable::Loaded(_)))
    {
        let Some(motion) = Motion::of(inputs, carried).filter(|_| cut.arrivals.back.is_some()) else {
            continue;
        };
        let step = Some(motion.step(d)).filter(|&step| is_invariant(d, &inputs.choices, cut, step, false));
        scalars.push(Scalar { variable: carried.variable, motion, poison: carried.head[0].poison, step });
    }
    let (on_entry, on_back) = (on_arrival(cut, false), on_arrival(cut, true));
    let mut proposer = Proposer { d, scalars, on_entry, on_back, found: Conjectures::default() };
    proposer.flags(cut);
    proposer.ranges();
    proposer.recurrences();
    let partners = sides.target.cuts.iter().filter(|it| it.partner == Some(index));
    let mut bounds = Vec::new();
    for &[a, b] in partners.chain([cut]).flat_map(|it| &it.compared) {
        for (value, limit) in [(a, b), (b, a)] {
            let value = inputs.choices.canonical(value);
            let holds = |term, allowed| is_invariant(d, &inputs.choices, cut, term, allowed);
            if holds(limit, false)
                && holds(value, true)
                && !holds(value, false)
                && !bounds.contains(&(value, limit))
            {
                bounds.push((value, limit));
            }
        }
    }
    bounds.into_iter().take(MAX_BOUNDS).for_each(|(value, limit)| proposer.bounds(value, limit));
    let steady = cut.conditions.iter().filter(|&&it| is_invariant(d, &inputs.choices, cut, it, false));
    steady.for_each(|&condition| proposer.after_a_step(condition));
    let mut found = proposer.found;
    found.claims.retain(|&claim| {
        d.known_truth(claim).is_none() && is_invariant(d, &inputs.choices, cut, claim, true)
    });
    found.claims.sort_unstable();
    found.claims.dedup();
    found
}

impl Proposer<'_> {
    /// Claims that `condition` stays true if it is so on entry, unless it is about poison.
    fn stays(&mut self, condition: Term) {
        let (d, used) = (self.d, atoms(self.d, &[condition]));
        let poison =
            d.any(self.scalars.iter().filter(|it| used.contains(&it.motion.head)).map(|it| it.poison));
        let at_first = self.on_entry.apply(d, condition);
        self.found.claims.push(d.or(poison, d.implies(at_first, condition)));
    }

    fn after_a_step(&mut self, condition: Term) {
        let first = self.scalars.iter().find(|it| it.variable == Variable::First);
        self.found.claims.extend(first.map(|first| self.d.or(first.motion.head, condition)));
    }

    /// That nothing becomes poison or undef, or stops being so.
    fn flags(&mut self, cut: &Cut) {
        let d = self.d;
        for symbol in cut.symbols.iter().filter(|it| d.width(&it.term) == 1) {
            self.found.claims.push(d.implies(symbol.term, symbol.values.entry));
            self.found.claims.push(d.implies(symbol.values.entry, symbol.term));
        }
    }

    fn ranges(&mut self) {
        let d = self.d;
        let first = self.scalars.iter().find(|it| it.variable == Variable::First).map(|it| it.motion.head);
        let mut conditions = Vec::new();
        for Scalar { motion: Motion { head, entry, back }, step, .. } in
            self.scalars.iter().filter(|it| it.variable != Variable::Steps)
        {
            let width = d.width(head);
            if width == 1 {
                continue;
            }
            self.found.claims.extend(first.map(|first| d.implies(first, d.eq(head, entry))));
            let step = step.and_then(|step| d.known(&step));
            let (rises, falls) =
                step.as_ref().map_or((true, true), |step| (!step.is_negative(), step.is_negative()));
            conditions.extend([d.sle(entry, head), d.ule(entry, head)].into_iter().filter(|_| rises));
            conditions.extend([d.sle(head, entry), d.ule(head, entry)].into_iter().filter(|_| falls));
            conditions.extend([d.not(d.is_negative(head)), d.eq(head, entry)]);
            let most = [*entry, *back]
                .map(|value| d.unsigned_bounds(value).1)
                .into_iter()
                .max_by(Bits::cmp_unsigned);
            conditions.extend(most.map(|most| d.ule(head, &d.constant(&most))));
            let zeros = (0..width.min(8))
                .take_while(|&bit| d.known_truth(d.bit(back, bit)) == Some(false))
                .count() as u32;
            conditions.extend((zeros > 0).then(|| d.is_zero(&d.extract(head, 0, zeros))));
            let twins = self.scalars.iter().filter(|it| {
                it.motion.entry == *entry && it.motion.head < *head && it.variable != Variable::Steps
            });
            conditions.extend(twins.take(2).map(|it| d.eq(&it.motion.head, head)));
            if let Some(low) = step.as_ref().map(Bits::trailing_zeros).filter(|low| (1..width).contains(low))
            {
                self.found.claims.push(d.eq(&d.extract(head, 0, low), &d.extract(entry, 0, low)));
            }
            let signed = d.bit_xor(head, &d.constant(&Bits::signed_min(width)));
            self.found.measures.extend([*head, signed].into_iter().filter(|_| falls));
            self.found
                .measures
                .extend([*head, signed].map(|it| d.bit_not(&it)).into_iter().filter(|_| rises));
        }
        conditions.into_iter().for_each(|condition| self.stays(condition));
    }

    /// That each sum of an invariant, or of a counter, is in step with the counters.
    fn recurrences(&mut self) {
        let d = self.d;
        let unit = |it: &Scalar| {
            it.step.and_then(|step| d.known(&step)?.to_i64()).filter(|step| step.unsigned_abs() == 1)
        };
        let counters = self
            .scalars
            .iter()
            .filter(|it| it.variable != Variable::First)
            .filter_map(|it| Some((it, unit(it)?)));
        for (counter, unit) in counters.take(3) {
            let count = |width, signed| {
                let resize = |bits| if signed { d.resize_signed(bits, width) } else { d.resize(bits, width) };
                let way = d.sub(&resize(&counter.motion.head), &resize(&counter.motion.entry));
                if unit == 1 { way } else { d.neg(&way) }
            };
            for it in self
                .scalars
                .iter()
                .filter(|it| it.variable != counter.variable && it.variable != Variable::First)
            {
                let Motion { head, entry, .. } = it.motion;
                let width = d.width(&head);
                let narrow = d.width(&counter.motion.head) < width;
                if let Some(step) = it.step {
                    for signed in [false, true] {
                        let exact = d.eq(&head, &d.add(&entry, &d.mul(&step, &count(width, signed))));
                        self.found.claims.push(d.or(exact, d.and(d.truth(narrow), counter.poison)));
                    }
                } else if unit == 1 && !narrow && it.motion.step(d) == counter.motion.head {
                    let triangle = |n: &Term| {
                        let product =
                            d.mul(&d.zext(n, 2 * width), &d.zext(&d.sub(n, &d.int(width, 1)), 2 * width));
                        d.extract(&product, 1, width)
                    };
                    let sum = d.sub(&triangle(&counter.motion.head), &triangle(&counter.motion.entry));
                    self.found.claims.push(d.eq(&head, &d.add(&entry, &sum)));
                }
            }
        }
    }

    /// That `value`, or what it was a step before, stays on one side of `limit`.
    fn bounds(&mut self, value: Term, limit: Term) {
        let d = self.d;
        let mut earlier = Substitution::default();
        for Scalar { motion, step, .. } in &self.scalars {
            step.inspect(|step| earlier.insert(motion.head, d.sub(&motion.head, step)));
        }
        let step = d.known(&d.sub(&self.on_back.apply(d, value), &value));
        self.found
            .measures
            .extend([d.sub(&limit, &value), d.sub(&value, &limit)].into_iter().filter(|_| step.is_some()));
        let mut heads =
            self.scalars.iter().map(|it| it.motion.head).filter(|head| atoms(d, &[value]) == [*head]);
        let plain = heads.next().filter(|head| d.width(head) == d.width(&limit));
        let counts = self.scalars.iter().any(|it| {
            it.step.is_some_and(|step| d.known(&step).is_some_and(|step| step.is_negative()))
                && atoms(d, &[value]).contains(&it.motion.head)
        });
        let (rises, falls) = step.map_or((!counts, true), |step| (!step.is_negative(), step.is_negative()));
        for value in [value, earlier.apply(d, value)].into_iter().chain(plain) {
            let orders = [(value, limit, rises), (limit, value, falls)];
            for (low, high, _) in orders.into_iter().filter(|&(.., wanted)| wanted) {
                [d.ult(&low, &high), d.ule(&low, &high), d.slt(&low, &high), d.sle(&low, &high)]
                    .into_iter()
                    .for_each(|it| self.stays(it));
            }
        }
    }
}
