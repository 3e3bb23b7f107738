//! Steering the interpreter toward the choices of a model.

use bezoar_interp::Oracle;
use bezoar_num::Bits;
use bezoar_sem::Choice;
use bezoar_smt::Model;

use crate::Side;
use crate::choices::Purpose;
use crate::encode::Encoding;

/// The values that one side's choices have in a model.
#[derive(Default)]
pub(super) struct Hints {
    /// Those of the rules' choices, by what each was given.
    chosen: Vec<(Choice, Vec<Bits>, Bits)>,
    /// Those of all choices. Which use of undef is which is left to chance.
    pool: Vec<Bits>,
}

impl Hints {
    pub(super) fn new(encoding: &Encoding, side: Side, model: &Model) -> Self {
        let (d, choices) = (encoding.inputs.d, &encoding.inputs.choices);
        let chosen = choices.settled[side].iter().filter_map(|(variable, purpose)| match purpose {
            Purpose::Rule { choice, given, .. } => Some((
                *choice,
                given.iter().map(|&operand| model.eval(d, operand)).collect(),
                model.eval(d, *variable),
            )),
            Purpose::Member { .. } => None,
        });
        let mut pool = Vec::new();
        for (variable, pick) in
            choices.picks().into_iter().filter(|(_, pick)| model.holds(d, choices.varies(pick.leaf)))
        {
            for value in [variable, choices.base(pick.leaf)].map(|term| model.eval(d, term)) {
                // The interpreter chooses the undef in memory byte by byte.
                let bytes = (0..value.width() / 8)
                    .map(|index| value.extract(8 * index, 8))
                    .filter(|_| !encoding.has_no_objects());
                pool.extend(bytes.chain([value.clone()]));
            }
        }
        pool.sort_by(|a, b| a.width().cmp(&b.width()).then_with(|| a.cmp_unsigned(b)));
        pool.dedup();
        Self { chosen: chosen.collect(), pool }
    }

    pub(super) fn guide(&self, seed: u64) -> Guide<'_> {
        Guide { hints: self, random: fastrand::Rng::with_seed(seed), used: Vec::new(), strays: seed % 4 == 3 }
    }
}

pub(super) struct Guide<'h> {
    hints: &'h Hints,
    random: fastrand::Rng,
    used: Vec<usize>,
    /// Whether it now and then leaves the hints.
    strays: bool,
}

impl Oracle for Guide<'_> {
    fn undef(&mut self, width: u32) -> Bits {
        let fitting: Vec<_> = self.hints.pool.iter().filter(|value| value.width() == width).collect();
        match self.random.choice(fitting) {
            Some(value) if !(self.strays && self.random.bool()) => value.clone(),
            _ => Bits::from_words(width, || self.random.u64(..)),
        }
    }

    fn choose(&mut self, choice: Choice, width: u32, given: &[Bits]) -> Bits {
        let hints = self.hints.chosen.iter().enumerate();
        let fitting = hints.filter(|(_, (kind, operands, value))| {
            *kind == choice && operands == given && value.width() == width
        });
        let fitting: Vec<_> = fitting.map(|(index, _)| index).collect();
        let index = match self.strays {
            true => self.random.choice(fitting),
            false => {
                fitting.iter().copied().find(|index| !self.used.contains(index)).or(fitting.last().copied())
            }
        };
        self.used.extend(index);
        index.map(|index| self.hints.chosen[index].2.clone()).unwrap_or_else(|| self.undef(width))
    }
}
