//! Looking for a model by evaluating the goal on edge values and on its own constants, and by
//! repairing the conjuncts that come out false.

mod repair;

use std::time::Instant;

use bezoar_num::{BinaryOp, Bits, Format, UnaryOp};
use fastrand::Rng;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::term::{Cone, Op};
use crate::{GaveUp, Model, Terms, float};

/// A seeded walk through assignments.
pub(super) struct Simulation {
    rng: Rng,
    starts: u64,
    /// The repairs left before the next fresh start.
    patience: usize,
    values: Vec<Bits>,
    /// For an application, the first one at the same point.
    twins: Vec<usize>,
    /// For an application, the one of its function before it.
    previous: Vec<Option<usize>>,
    changed: Vec<bool>,
    constants: Vec<usize>,
    /// The formats that float operations take.
    formats: SmallVec<[Format; 2]>,
    /// The variables and applications, each with its hint.
    unknowns: Vec<(usize, Option<Bits>)>,
}

impl Simulation {
    pub(super) fn new(terms: &Terms, cone: &Cone) -> Self {
        let (mut constants, mut unknowns) = (Vec::new(), Vec::new());
        let (mut previous, mut latest) = (vec![None; cone.len()], FxHashMap::default());
        let mut formats = SmallVec::new();
        let initial = |position: usize| {
            let entry = &cone.entries[position];
            if let Op::Apply(function) = entry.op {
                previous[position] = latest.insert(function, position);
            }
            match entry.op {
                Op::Constant if entry.width > 1 => constants.push(position),
                Op::Variable | Op::Apply(_) => unknowns.push((position, terms.preferred(entry.term))),
                Op::Float(op) => {
                    formats.extend(op.operand_format().filter(|format| !formats.contains(format)))
                }
                _ => {}
            }
            terms.value(entry.term).unwrap_or_else(|| Bits::zero(entry.width))
        };
        let values = (0..cone.len()).map(initial).collect();
        let (twins, changed) = ((0..cone.len()).collect(), vec![false; cone.len()]);
        Self {
            rng: Rng::with_seed(1),
            starts: 0,
            patience: 0,
            values,
            twins,
            previous,
            changed,
            constants,
            formats,
            unknowns,
        }
    }

    /// A model that a few repairs make of an earlier one.
    pub(super) fn adapt(
        terms: &Terms,
        cone: &Cone,
        earlier: &Model,
        deadline: Instant,
    ) -> Result<Option<Model>, GaveUp> {
        const MOVES: usize = 12;
        let mut this = Self::new(terms, cone);
        for (position, hint) in &mut this.unknowns {
            *hint = Some(earlier.eval(terms, cone.entries[*position].term));
        }
        this.start(cone);
        this.patience = MOVES;
        this.search(terms, cone, MOVES as u64, deadline)
    }

    /// Makes up to `moves` more fresh starts and repairs.
    pub(super) fn search(
        &mut self,
        terms: &Terms,
        cone: &Cone,
        moves: u64,
        deadline: Instant,
    ) -> Result<Option<Model>, GaveUp> {
        let between_checks = 1 + 2000 / cone.len().max(1) as u64;
        for step in 1..=moves {
            match self.patience.checked_sub(1) {
                Some(left) => {
                    self.patience = left;
                    self.repair_any(cone, &cone.roots);
                }
                None => self.start(cone),
            }
            if cone.roots.iter().all(|&root| !self.values[root].is_zero()) {
                return Ok(Model::satisfying(terms, &cone.root_terms(), |term| {
                    Some(self.values[cone.position(term)?].clone())
                }));
            }
            if step % between_checks == 0 {
                GaveUp::check(deadline)?;
            }
        }
        Ok(None)
    }

    /// The values of all terms under varied inputs that come nearest to satisfying the goal. The
    /// largest conjunct is ignored: it says that two results differ.
    pub(super) fn samples(mut self, cone: &Cone, deadline: Instant) -> Result<Vec<Vec<Bits>>, GaveUp> {
        const RUNS: usize = 24;
        let context = &cone.roots[..cone.roots.len().saturating_sub(1)];
        let mut runs = Vec::with_capacity(RUNS);
        for _ in 0..RUNS {
            self.start(cone);
            for _ in 0..=context.len().min(12) {
                GaveUp::check(deadline)?;
                self.repair_any(cone, context);
            }
            runs.push((
                context.iter().filter(|&&root| self.values[root].is_zero()).count(),
                self.values.clone(),
            ));
        }
        runs.sort_by_key(|(faults, _)| *faults);
        let tolerated = runs[RUNS / 3].0;
        Ok(runs.into_iter().filter(|(faults, _)| *faults <= tolerated).map(|(_, values)| values).collect())
    }

    /// Takes the hints at first, and later edge values for all but most of the hinted inputs.
    fn start(&mut self, cone: &Cone) {
        let count = self.unknowns.len();
        for index in 0..count {
            let (position, hint) = self.unknowns[index].clone();
            match hint {
                Some(hint) if self.starts < 3 || self.rng.usize(..2 * count) > 0 => {
                    self.values[position] = hint
                }
                None if self.starts == 0 => {}
                _ => self.values[position] = self.edge_value(cone.entries[position].width),
            }
        }
        self.changed.fill(true);
        self.evaluate(cone, 0);
        self.patience = (2 * cone.roots.len()).saturating_sub(1) << (self.starts + 1).trailing_zeros().min(4);
        self.starts += 1;
    }

    fn repair_any(&mut self, cone: &Cone, roots: &[usize]) {
        let failing: SmallVec<[usize; 8]> =
            roots.iter().copied().filter(|&root| self.values[root].is_zero()).collect();
        if let Some(input) = self.rng.choice(failing).and_then(|root| self.repair(cone, root)) {
            self.changed.fill(false);
            self.changed[input] = true;
            self.evaluate(cone, input);
        }
    }

    fn edge_value(&mut self, width: u32) -> Bits {
        let Self { rng, values, constants, formats, unknowns, .. } = self;
        if let Some(&format) = formats.iter().find(|format| format.width() == width)
            && rng.bool()
        {
            return float::edge_value(format, rng);
        }
        let base = match rng.u8(..16) {
            _ if width == 1 => return Bits::from_bool(rng.bool()),
            0..=2 => return Bits::new(width, rng.u32(..=width.min(8)).into()),
            3 => return Bits::new(width, rng.u32(..width).into()),
            4 => return Bits::signed(width, rng.i128(-2..0)),
            5 | 6 => Bits::signed_min(width),
            7 => Bits::power_of_two(width, rng.u32(..width)),
            8 => Bits::ones(width).shl(rng.u32(..width)),
            9..=11 if !constants.is_empty() => values[constants[rng.usize(..constants.len())]].sext(width),
            12 => values[unknowns[rng.usize(..unknowns.len())].0].zext(width),
            13 => Bits::from_words(width, || rng.u64(..)).lshr(rng.u32(..width)),
            _ => return Bits::from_words(width, || rng.u64(..)),
        };
        match rng.u8(..8) {
            0 | 1 => base.binary(BinaryOp::Sub, &Bits::new(width, 1)),
            2 => base.binary(BinaryOp::Add, &Bits::new(width, 1)),
            3 => base.unary(UnaryOp::Neg),
            _ => base,
        }
    }

    /// Updates all that depends on what has changed, from position `first` on.
    fn evaluate(&mut self, cone: &Cone, first: usize) {
        let mut points_moved = false;
        for (position, entry) in cone.entries.iter().enumerate().skip(first) {
            let args = cone.args(position);
            let is_stale = args.iter().any(|&arg| self.changed[arg]);
            let value = match entry.op {
                Op::Apply(_) => {
                    points_moved |= is_stale || self.starts == 0;
                    if points_moved {
                        self.twins[position] = self.first_at_same_point(cone, position);
                    }
                    if self.twins[position] == position {
                        continue;
                    }
                    self.values[self.twins[position]].clone()
                }
                op if is_stale => op.evaluate(entry.width, args.len(), |index| &self.values[args[index]]),
                _ => continue,
            };
            self.changed[position] |= value != self.values[position];
            self.values[position] = value;
        }
    }

    fn first_at_same_point(&self, cone: &Cone, position: usize) -> usize {
        let is_same = |&other: &usize| {
            cone.args(position)
                .iter()
                .zip(cone.args(other))
                .rev()
                .all(|(&a, &b)| a == b || self.values[a] == self.values[b])
        };
        let mut earlier = std::iter::successors(self.previous[position], |&other| self.previous[other]);
        earlier.find(is_same).map_or(position, |other| self.twins[other])
    }
}
