//! Seeded random formulas, whose terms and answers are checked against plain arithmetic.

use std::time::{Duration, Instant};

use bezoar_num::{BinaryOp, Bits, Concrete, Domain, Relation, UnaryOp};
use bezoar_smt::{Answer, Model, Options, Solver, Term, Terms};
use fastrand::Rng;
use strum::VariantArray;

const VARIABLES: usize = 3;

fn edge_value(rng: &mut Rng, width: u32) -> Bits {
    let power = Bits::power_of_two(width, rng.u32(..width));
    match rng.u8(..7) {
        0 => Bits::signed(width, rng.i128(-3..=3)),
        1 => power,
        2 => power.unary(UnaryOp::Neg),
        3 => power.unary(UnaryOp::Neg).unary(UnaryOp::Not),
        4 => Bits::new(width, rng.u32(..=width).into()),
        _ => Bits::from_words(width, || rng.u64(..)),
    }
}

/// The values of a random program, which depends only on the seed and the inputs' width.
fn program<D: Domain>(d: &D, seed: u64, inputs: &[D::Bits], steps: usize) -> Vec<D::Bits> {
    let (rng, full) = (&mut Rng::with_seed(seed), d.width(&inputs[0]));
    let mut values = inputs.to_vec();
    let favourites = [(); 3].map(|()| BinaryOp::VARIANTS[rng.usize(..BinaryOp::VARIANTS.len())]);
    for _ in 0..steps {
        let a = values[rng.usize(..values.len()).max(rng.usize(..values.len()))].clone();
        let width = d.width(&a);
        let operand = |rng: &mut Rng, width| match (rng.u8(..7), &values[rng.usize(..values.len())]) {
            (0 | 1, _) => d.constant(&edge_value(rng, width)),
            (2, value) => d.resize_signed(value, width),
            (_, value) => d.resize(value, width),
        };
        let (b, c, bit) = (operand(rng, width), operand(rng, width), operand(rng, 1));
        let (x, y) = if rng.bool() { (&a, &b) } else { (&b, &a) };
        let relation = Relation::VARIANTS[rng.usize(..Relation::VARIANTS.len()).min(rng.usize(..10))];
        let low = rng.u32(..width);
        values.push(match rng.u8(..16) {
            0..=3 => d.binary(BinaryOp::VARIANTS[rng.usize(..BinaryOp::VARIANTS.len())], x, y),
            4..=6 => d.binary(favourites[rng.usize(..3)], x, y),
            7 => d.unary(UnaryOp::VARIANTS[rng.usize(..UnaryOp::VARIANTS.len()).min(rng.usize(..8))], &a),
            8..=10 => d.to_bit(d.relates(relation, x, y)),
            11 => d.ite(d.bit(&bit, 0), &b, &c),
            12 => d.ite(d.relates(relation, x, y), &a, &b),
            13 => d.extract(&a, low, rng.u32(1..=width - low)),
            14 if width <= full => d.concat(&operand(rng, low + 1), &a),
            _ => operand(rng, full),
        });
    }
    values
}

fn all_inputs(width: u32) -> impl Iterator<Item = [Bits; VARIABLES]> {
    (0..1u128 << (width * VARIABLES as u32))
        .map(move |all| [0, 1, 2].map(|index| Bits::new(width, all >> (index * width))))
}

fn scale() -> u64 {
    std::env::var("BEZOAR_TEST_SCALE").map_or(1, |scale| scale.parse().unwrap())
}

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

fn is_satisfiable(terms: &Terms, conjuncts: &[Term]) -> bool {
    match Solver::new(terms, &Options::default()).solve(conjuncts, Instant::now() + Duration::from_secs(60)) {
        Answer::Sat(_) => true,
        Answer::Unsat => false,
        Answer::Unknown(reason) => {
            panic!("{reason}:\n{}", terms.display(terms.all(conjuncts.iter().copied())))
        }
    }
}

#[test]
fn answers_agree_with_brute_force() {
    for seed in 0..400 * scale() {
        let (terms, width, mut rng) = (Terms::default(), 2 + seed as u32 % 2, Rng::with_seed(!seed));
        let built = program(&terms, seed, &[(); VARIABLES].map(|()| terms.variable(width)), 16);
        let runs: Vec<_> = all_inputs(width).map(|input| program(&Concrete, seed, &input, 16)).collect();
        for _ in 0..8 {
            let wanted = [(); 3]
                .map(|()| rng.usize(..built.len()))
                .map(|step| (step, &runs[rng.usize(..runs.len())][step]));
            let expected = runs.iter().any(|run| wanted.iter().all(|&(step, value)| run[step] == *value));
            let conjuncts = wanted.map(|(step, value)| terms.eq(&built[step], &terms.constant(value)));
            assert_eq!(is_satisfiable(&terms, &conjuncts), expected, "seed {seed}");
        }
    }
}
