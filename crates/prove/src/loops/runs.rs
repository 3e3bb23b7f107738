//! Looking for a difference that shows only after many trips, by running both sides.

use std::time::{Duration, Instant};

use bezoar_interp::{Ending, Run, World};
use bezoar_ir::Type;
use bezoar_num::Bits;
use bezoar_sem::Program;

use super::worlds::worlds;
use super::{Nest, endless};
use crate::check::Checker;
use crate::fast_math::REWRITING;
use crate::witness::{Trial, try_world};
use crate::{Both, Side, Witness};

/// The trip counts that are always tried, and one past what 16 bits can count.
const SHORT_COUNTS: [u64; 4] = [1, 3, 24, 300];
const LONG_COUNT: u64 = 70_001;
const SHORT_STEPS: u64 = 10_000;
const LONG_STEPS: u64 = 800_000;
/// The steps after which no run is started, and the most proofs that a run never ends.
const BUDGET: u64 = 1_500_000;
const ENDLESS_PROOFS: u32 = 2;
/// Ample time for a step of each side.
const STEP_TIME: Duration = Duration::from_micros(2);

/// Running goes on until it finds a witness.
type Outcome<T = ()> = Result<T, Box<Witness>>;

pub(super) struct Runner<'a> {
    checker: Checker<'a>,
    programs: Both<Program<'a>>,
    nests: &'a Both<Nest<'a>>,
    worlds: Vec<World>,
    /// The worlds and arguments whose runs got longer with the argument, and their steps for each unit.
    growing: Vec<(usize, usize, u64)>,
    spent: u64,
    proofs: u32,
}

impl<'a> Runner<'a> {
    /// `hint` holds arguments on which a step of an induction failed.
    pub(super) fn new(
        checker: Checker<'a>,
        programs: Both<Program<'a>>,
        nests: &'a Both<Nest<'a>>,
        hint: &[Vec<Bits>],
    ) -> Option<Self> {
        // A run cannot tell a difference from a rewrite that the flags allow.
        let bodies = programs.source.module.functions().filter_map(|(_, function)| function.body());
        let rewrites = bodies
            .flat_map(|body| body.all_instructions())
            .any(|(_, it)| it.op.flags().intersects(REWRITING));
        let worlds = worlds(checker.pair, programs, hint).filter(|_| !rewrites)?;
        Some(Self { checker, programs, nests, worlds, growing: Vec::new(), spent: 0, proofs: 0 })
    }

    /// Tries each number among the arguments as a count of up to a few hundred.
    pub(super) fn short_runs(&mut self) -> Outcome {
        let params = &self.checker.pair.source.function().signature.params;
        let counters: Vec<_> =
            (0..params.len()).filter(|&arg| matches!(params[arg], Type::Int(2..))).take(4).collect();
        if counters.is_empty() {
            self.run(self.worlds[0].clone(), SHORT_STEPS)?;
        }
        let mut seen = Vec::new();
        for (world, arg) in
            (0..self.worlds.len()).flat_map(|world| counters.iter().map(move |&arg| (world, arg)))
        {
            let first = self.with_count(world, arg, 0);
            let inputs = (first.args, first.bytes.len());
            if seen.contains(&inputs) {
                continue;
            }
            seen.push(inputs);
            let mut steps = Vec::new();
            for count in SHORT_COUNTS {
                let Some(runs) = self.run(self.with_count(world, arg, count), SHORT_STEPS)? else { break };
                // Calls and stores are costly to record.
                let cheap = runs.iter().all(|run| run.calls.len() + run.written.len() < 100);
                steps.push(if cheap { runs.source.steps.max(runs.target.steps) } else { 0 });
            }
            if let ([_, _, few, many], [.., count]) = (&steps[..], SHORT_COUNTS)
                && *many > 4 * few
            {
                self.growing.push((world, arg, many / count + 1));
            }
        }
        Ok(())
    }

    /// Tries counts just past the constants of the code, where that takes few enough steps.
    pub(super) fn long_runs(&mut self) -> Outcome {
        let instructions = self.nests.iter().flat_map(|nest| nest.body.all_instructions());
        let operands = instructions.flat_map(|(_, it)| it.op.operands());
        let constants = operands.filter_map(|operand| operand.as_int()?.to_u64()?.checked_add(2));
        let mut counts: Vec<_> = constants.filter(|count| (300..LONG_STEPS).contains(count)).collect();
        counts.sort_unstable();
        counts.dedup();
        counts.push(LONG_COUNT);
        for count in counts {
            for (world, arg, steps) in self.growing.clone() {
                // A run cannot be stopped at the deadline.
                let time = STEP_TIME * (count * steps).min(LONG_STEPS) as u32;
                if count * steps < LONG_STEPS && Instant::now() + time < self.checker.deadline {
                    self.run(self.with_count(world, arg, count), 2 * count * steps)?;
                }
            }
        }
        Ok(())
    }

    fn with_count(&self, world: usize, arg: usize, count: u64) -> World {
        let mut world = self.worlds[world].clone();
        let bits = &mut world.args[arg][0].bits;
        *bits = Bits::new(bits.width(), count.into());
        world
    }

    /// The runs, if both finished and the source had no UB.
    fn run(&mut self, world: World, max_steps: u64) -> Outcome<Option<Box<Both<Run>>>> {
        if self.spent > BUDGET {
            return Ok(None);
        }
        let runs = match try_world(self.checker, self.programs, world.clone(), max_steps, Both::default()) {
            Trial::Refuted(witness) => return Err(witness),
            Trial::Inconclusive(runs) => runs,
            Trial::OutOfTime => return Ok(None),
        };
        self.spent += runs.source.steps + runs.target.steps;
        let cut_short = Both::new(|side| runs[side].ending == Ending::Exhausted);
        if matches!(runs.source.ending, Ending::Undefined(..)) {
            return Ok(None);
        }
        if cut_short == Both::default() {
            return Ok(Some(runs));
        }
        if runs.iter().all(|run| run.calls.is_empty()) {
            self.prove_endless(world, cut_short)?;
        }
        Ok(None)
    }

    /// Tries to show that the runs that were cut short never end, if that would tell the sides apart.
    fn prove_endless(&mut self, world: World, cut_short: Both<bool>) -> Outcome {
        let promises = |side: Side| {
            self.nests[side].cfg.loops().iter().any(|(id, _)| self.nests[side].must_progress(id))
        };
        let differ =
            cut_short.source != cut_short.target || promises(Side::Target) && !promises(Side::Source);
        if !differ || self.proofs == ENDLESS_PROOFS {
            return Ok(());
        }
        self.proofs += 1;
        let ending =
            |side| endless::ending(self.checker, self.programs[side], self.checker.pair[side], &world);
        let endless = Both::new(|side| cut_short[side].then(|| ending(side)).flatten());
        if Both::new(|side| endless[side].is_some()) == cut_short
            && let Trial::Refuted(witness) =
                try_world(self.checker, self.programs, world, SHORT_STEPS, endless)
        {
            return Err(witness);
        }
        Ok(())
    }
}
