//! Looking for a model by evaluating the goal on edge values and on its own constants.

use std::hash::{Hash, Hasher};
use std::time::Instant;

use bezoar_num::{BinaryOp, Bits, UnaryOp};
use fastrand::Rng;
use rustc_hash::{FxHashMap, FxHasher};

use crate::term::{Cone, Op};
use crate::{GaveUp, Model, Terms};

/// A seeded walk through assignments, which stays near the one that satisfies most conjuncts.
pub(super) struct Simulation {
    rng: Rng,
    runs: u64,
    /// The value of each term of the cone in the last run.
    values: Vec<Bits>,
    constants: Vec<usize>,
    /// The variables and applications, each with its hint.
    unknowns: Vec<(usize, Option<Bits>)>,
    best: Vec<Bits>,
    best_score: usize,
}

impl Simulation {
    pub(super) fn new(terms: &Terms, cone: &Cone) -> Self {
        let (mut constants, mut unknowns) = (Vec::new(), Vec::new());
        let initial = |position: usize| {
            let entry = &cone.entries[position];
            match entry.op {
                Op::Constant if entry.width > 1 => constants.push(position),
                Op::Variable | Op::Apply(_) => unknowns.push((position, terms.preferred(entry.term))),
                _ => {}
            }
            terms.value(entry.term).unwrap_or_else(|| Bits::zero(entry.width))
        };
        let values: Vec<Bits> = (0..cone.len()).map(initial).collect();
        let best = unknowns
            .iter()
            .map(|(position, hint)| hint.as_ref().unwrap_or(&values[*position]).clone())
            .collect();
        Self { rng: Rng::with_seed(1), runs: 0, values, constants, unknowns, best, best_score: 0 }
    }

    /// Makes up to `runs` more runs.
    pub(super) fn search(
        &mut self,
        terms: &Terms,
        cone: &Cone,
        runs: u64,
        deadline: Instant,
    ) -> Result<Option<Model>, GaveUp> {
        let between_checks = 1 + 10_000 / cone.len().max(1) as u64;
        for run in 1..=runs {
            self.choose_inputs(cone);
            self.evaluate(cone);
            let score = cone.roots.iter().filter(|&&root| !self.values[root].is_zero()).count();
            if score == cone.roots.len() {
                return Ok(Model::satisfying(terms, &cone.root_terms(), |term| {
                    Some(self.values[cone.position(term)?].clone())
                }));
            }
            self.climb(score);
            if run % between_checks == 0 {
                GaveUp::check(deadline)?;
            }
        }
        Ok(None)
    }

    fn climb(&mut self, score: usize) {
        if score >= self.best_score {
            self.best_score = score;
            self.best
                .iter_mut()
                .zip(&self.unknowns)
                .for_each(|(best, &(at, _))| best.clone_from(&self.values[at]));
        }
    }

    /// The values of all terms in the runs that come nearest to satisfying the goal. The conjunct that
    /// holds least often is ignored: it says that two results differ.
    pub(super) fn samples(mut self, cone: &Cone, deadline: Instant) -> Result<Vec<Vec<Bits>>, GaveUp> {
        const RUNS: usize = 64;
        let mut runs = Vec::with_capacity(RUNS);
        for _ in 0..RUNS {
            GaveUp::check(deadline)?;
            self.choose_inputs(cone);
            self.evaluate(cone);
            let holds: Vec<bool> = cone.roots.iter().map(|&root| !self.values[root].is_zero()).collect();
            self.climb(holds.iter().filter(|&&holds| holds).count());
            runs.push((holds, self.values.clone()));
        }
        let rarest = (0..cone.roots.len())
            .rev()
            .min_by_key(|&root| runs.iter().filter(|(holds, _)| holds[root]).count());
        let faults =
            |holds: &[bool]| (0..holds.len()).filter(|&root| !holds[root] && Some(root) != rarest).count();
        runs.sort_by_cached_key(|(holds, _)| faults(holds));
        let tolerated = faults(&runs[RUNS / 6].0);
        Ok(runs
            .into_iter()
            .filter(|(holds, _)| faults(holds) <= tolerated)
            .map(|(_, values)| values)
            .collect())
    }

    /// Starts with the hints, then takes turns at changing all unhinted inputs and a few of any.
    fn choose_inputs(&mut self, cone: &Cone) {
        let count = self.unknowns.len();
        for index in 0..count {
            let (position, hint) = self.unknowns[index].clone();
            let is_fresh = self.runs % 2 == 1;
            let changes = match is_fresh {
                true => hint.is_none() || self.runs > 4 && self.rng.usize(..2 * count) == 0,
                false => self.runs > 0 && self.rng.usize(..count + 1) < 2,
            };
            self.values[position] = match hint {
                _ if changes => self.edge_value(cone.entries[position].width),
                Some(hint) if is_fresh => hint,
                _ => self.best[index].clone(),
            };
        }
        self.runs += 1;
    }

    fn edge_value(&mut self, width: u32) -> Bits {
        let Self { rng, values, constants, unknowns, .. } = self;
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

    fn evaluate(&mut self, cone: &Cone) {
        let values = &mut self.values;
        // The first application at each point, by the point's hash.
        let mut points = FxHashMap::default();
        for (position, entry) in cone.entries.iter().enumerate() {
            let args = cone.args(position);
            values[position] = match entry.op {
                Op::Constant | Op::Variable => continue,
                Op::Apply(function) => {
                    let mut hasher = FxHasher::default();
                    args.iter().for_each(|&arg| values[arg].hash(&mut hasher));
                    let first = *points.entry((function, hasher.finish())).or_insert(position);
                    let is_same = args.iter().zip(cone.args(first)).all(|(&a, &b)| values[a] == values[b]);
                    values[if is_same { first } else { position }].clone()
                }
                op => op.evaluate(entry.width, args.len(), |index| &values[args[index]]),
            };
        }
    }
}
