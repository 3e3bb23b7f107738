//! Deciding gates by trying every input, hundreds at a time.

use std::array;
use std::time::Instant;

use super::{Gate, Gates, Solution, Wire};
use crate::GaveUp;
use crate::solve::Outcome;

const WORDS: usize = 8;
/// The inputs that vary within one block of cases.
const INNER: usize = (64 * WORDS).ilog2() as usize;

type Block = [u64; WORDS];

/// The values of input `index` in the cases of block `number`: bit `index` of each case's number.
fn input_block(index: usize, number: u64) -> Block {
    array::from_fn(|word| match index.checked_sub(6) {
        None => !(u64::MAX / ((1 << (1 << index)) + 1)),
        Some(outer) => ((number * WORDS as u64 + word as u64) >> outer & 1).wrapping_neg(),
    })
}

/// Decides the conjunction, if that takes at most `budget` evaluations of a gate on a block.
pub(crate) fn enumerate(
    gates: &Gates,
    conjuncts: &[Wire],
    budget: u64,
    deadline: Instant,
) -> Result<Outcome<Solution>, GaveUp> {
    let (inputs, inner): (Vec<_>, Vec<_>) =
        gates.below(conjuncts).into_iter().partition(|&index| gates.get(index) == Gate::Input);
    let blocks = 2u64.saturating_pow(inputs.len().saturating_sub(INNER) as u32);
    if blocks.saturating_mul(1 + inner.len() as u64) > budget {
        return Ok(Outcome::Open);
    }
    let mut values = vec![[0; WORDS]; gates.len()];
    let read = |values: &[Block], wire: Wire, word: usize| {
        values[wire.gate()][word] ^ u64::from(wire.is_negated()).wrapping_neg()
    };
    for number in 0..blocks {
        if number % 32 == 31 {
            GaveUp::check(deadline)?;
        }
        inputs.iter().enumerate().for_each(|(index, &input)| values[input] = input_block(index, number));
        for &index in &inner {
            let gate = gates.get(index);
            values[index] = array::from_fn(|word| gate.evaluate(|wire| read(&values, wire, word)));
        }
        for word in 0..WORDS {
            let hits = conjuncts.iter().fold(u64::MAX, |hits, &wire| hits & read(&values, wire, word));
            if hits != 0 {
                return Ok(Outcome::Sat(
                    gates.solution(|input| values[input][word] >> hits.trailing_zeros() & 1 == 1),
                ));
            }
        }
    }
    Ok(Outcome::Unsat)
}
