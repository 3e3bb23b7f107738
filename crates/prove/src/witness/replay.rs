//! Running both functions on the inputs of a model.

use std::collections::BTreeSet;
use std::time::Instant;

use bezoar_interp::{Ending, Location, Run, Script, Settings, World};
use bezoar_sem::{Doubt, Program};
use bezoar_smt::{GaveUp, Model};

use super::compare;
use super::extract::extract;
use super::guide::Hints;
use crate::check::Checker;
use crate::encode::Encoding;
use crate::{Both, Difference, Pair, Reason, Side, Witness};

/// How many runs are tried for the target's choices.
pub(super) const SEEDS: u64 = 200;
const MAX_STEPS: u64 = 2_000_000;

pub(super) struct Replay<'t> {
    pair: Pair<'t>,
    programs: Both<Program<'t>>,
    pub world: World,
    scripts: Both<Script>,
    hints: Both<Hints>,
    pub deadline: Instant,
    pub max_steps: u64,
    /// The ending of a side that is known never to finish.
    endless: Both<Option<Ending>>,
}

pub(super) struct Attempt {
    pub runs: Both<Run>,
    pub watched: Vec<Location>,
    /// A difference between these two runs, and whether every run of the source has it.
    pub difference: Option<(Difference, bool)>,
    /// Why any difference would prove nothing.
    pub doubt: Option<Reason>,
    pub target_chose: bool,
}

impl<'t> Replay<'t> {
    pub(super) fn new(encoding: &mut Encoding<'t>, models: Both<&Model>, deadline: Instant) -> Self {
        let (world, scripts) = extract(encoding, models);
        let hints = Both::new(|side| Hints::new(encoding, side, models[side]));
        Self {
            pair: encoding.inputs.pair,
            programs: encoding.inputs.programs,
            world,
            scripts,
            hints,
            deadline,
            max_steps: MAX_STEPS,
            endless: Both::default(),
        }
    }

    pub(super) fn unguided(
        checker: Checker<'t>,
        programs: Both<Program<'t>>,
        world: World,
        max_steps: u64,
        endless: Both<Option<Ending>>,
    ) -> Self {
        let Checker { pair, deadline, .. } = checker;
        Self {
            pair,
            programs,
            world,
            scripts: Both::default(),
            hints: Both::default(),
            deadline,
            max_steps,
            endless,
        }
    }

    fn run(&self, side: Side, seed: u64, watched: &[Location], trace: bool) -> Run {
        let (program, script) = (self.programs[side], &self.scripts[side]);
        let settings =
            Settings { program, world: &self.world, script, watched, max_steps: self.max_steps, trace };
        let seed = if side == Side::Source { 0 } else { seed };
        let run = bezoar_interp::run(self.pair[side].id, settings, &mut self.hints[side].guide(seed));
        Run { ending: self.endless[side].clone().unwrap_or(run.ending), ..run }
    }

    pub(super) fn attempt(&self, seed: u64, trace: bool) -> Result<Attempt, Reason> {
        if Instant::now() > self.deadline {
            return Err(GaveUp::Timeout.into());
        }
        let mut runs = Both::new(|side| self.run(side, seed, &[], trace));
        let watched: Vec<_> =
            runs.iter().flat_map(|run| &run.written).copied().collect::<BTreeSet<_>>().into_iter().collect();
        if !watched.is_empty() {
            runs = Both::new(|side| self.run(side, seed, &watched, trace));
        }
        let finished = |run: &Run| !matches!(run.ending, Ending::Exhausted | Ending::Unsupported(..));
        let comparable = runs.iter().all(finished) && !matches!(runs.source.ending, Ending::Undefined(..));
        let difference = if comparable { compare::difference(&runs) } else { None };
        let strips = difference.is_some_and(|(it, _)| compare::only_strips_pointer(&runs, it, &watched));
        let doubt = compare::doubt(&runs, difference.map(|(difference, _)| difference))
            .or(strips.then_some(Reason::Doubt(Doubt::StrippedPointer)));
        let target_chose = comparable && (runs.target.chose || compare::shows_undef(&runs.target));
        Ok(Attempt { runs, watched, difference, doubt, target_chose })
    }

    pub(super) fn into_witness(mut self, seed: u64, vscale: u32) -> Result<Witness, Reason> {
        // This repeats an attempt that has been made in time.
        self.deadline = Instant::now() + std::time::Duration::from_secs(1);
        let Attempt { runs, watched, difference, .. } = self.attempt(seed, true)?;
        let (difference, _) = difference.ok_or(Reason::Unconfirmed)?;
        Ok(Witness { world: self.world, vscale, runs, watched, difference })
    }
}
