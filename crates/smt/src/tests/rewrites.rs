//! Terms mean what plain arithmetic means, however they were rewritten.

use bezoar_num::{Bits, Concrete};
use fastrand::Rng;

use super::random::{VARIABLES, all_inputs, edge_value, program, scale};
use crate::{Model, Terms};

fn check_rewrites(seed: u64, width: u32, inputs: impl Iterator<Item = [Bits; VARIABLES]>) {
    let terms = Terms::default();
    let variables = [(); VARIABLES].map(|()| terms.variable(width));
    let built = program(&terms, seed, &variables, 24);
    for input in inputs {
        let mut model = Model::default();
        variables.iter().zip(&input).for_each(|(&variable, value)| model.set(variable, value.clone()));
        for (step, (&term, expected)) in built.iter().zip(program(&Concrete, seed, &input, 24)).enumerate() {
            let (min, max) = terms.unsigned_bounds(term);
            let is_right = model.eval(&terms, term) == expected;
            let is_within = min.cmp_unsigned(&expected).is_le() && expected.cmp_unsigned(&max).is_le();
            assert!(is_right && is_within, "seed {seed}, step {step}, {input:?}:\n{}", terms.display(term));
        }
    }
}

#[test]
fn rewrites_keep_every_value_at_small_widths() {
    for seed in 0..1500 * scale() {
        let width = [1, 2, 2, 2, 3][seed as usize % 5];
        check_rewrites(seed, width, all_inputs(width));
    }
}

#[test]
fn rewrites_keep_edge_values_at_large_widths() {
    for seed in 0..4000 * scale() {
        let (width, mut rng) = ([4, 5, 8, 32, 64, 127, 128, 130][seed as usize % 8], Rng::with_seed(!seed));
        check_rewrites(seed, width, (0..12).map(|_| [(); VARIABLES].map(|()| edge_value(&mut rng, width))));
    }
}
