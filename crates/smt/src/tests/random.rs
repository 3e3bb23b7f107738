//! Seeded random programs, which run on numbers and on terms alike.

use bezoar_num::{BinaryOp, Bits, Concrete, Domain, Relation, UnaryOp};
use fastrand::Rng;
use strum::VariantArray;

use crate::{Term, Terms};

pub(crate) const VARIABLES: usize = 3;

pub(crate) fn edge_value(rng: &mut Rng, width: u32) -> Bits {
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
pub(crate) fn program<D: Domain>(d: &D, seed: u64, inputs: &[D::Bits], steps: usize) -> Vec<D::Bits> {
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

pub(crate) fn all_inputs(width: u32) -> impl Iterator<Item = [Bits; VARIABLES]> {
    (0..1u128 << (width * VARIABLES as u32))
        .map(move |all| [0, 1, 2].map(|index| Bits::new(width, all >> (index * width))))
}

/// How many times the usual number of seeds to try.
pub(crate) fn scale() -> u64 {
    std::env::var("BEZOAR_TEST_SCALE").map_or(1, |scale| scale.parse().unwrap())
}

/// Random queries over a few bits, each with whether brute force can satisfy it. Some seeds
/// extend the inputs first, so that operations are wide enough to be abstracted.
pub(crate) fn queries(terms: &Terms, seed: u64) -> Vec<(Vec<Term>, bool)> {
    fn run<D: Domain>(d: &D, seed: u64, inputs: [D::Bits; VARIABLES]) -> Vec<D::Bits> {
        let width = if seed % 4 == 3 { 10 } else { d.width(&inputs[0]) };
        program(d, seed, &inputs.map(|input| d.sext(&input, width)), 16)
    }
    let (width, mut rng) = (2 + seed as u32 % 2, Rng::with_seed(!seed));
    let built = run(terms, seed, [(); VARIABLES].map(|()| terms.variable(width)));
    let runs: Vec<_> = all_inputs(width).map(|input| run(&Concrete, seed, input)).collect();
    let query = |_| {
        let steps = [(); 3].map(|()| rng.usize(..built.len()));
        let wanted = steps.map(|step| (step, &runs[rng.usize(..runs.len())][step]));
        let (a, b) = (steps[0], rng.usize(..built.len()));
        let (kind, width) = (rng.u8(..3), terms.width(&built[a]));
        let tests = wanted.map(|(step, value)| terms.eq(&built[step], &terms.constant(value)));
        let twins = terms.eq(&built[a], &terms.resize(&built[b], width));
        let conjuncts = match kind {
            0 => tests.to_vec(),
            1 => vec![twins, tests[1], tests[2]],
            _ => vec![terms.or(twins, tests[0]), tests[1], terms.not(tests[2])],
        };
        let satisfies = |run: &Vec<Bits>| {
            let (tests, twins) =
                (wanted.map(|(step, value)| run[step] == *value), run[a] == run[b].zext(width));
            [tests[0] && tests[2], twins && tests[2], (twins || tests[0]) && !tests[2]][usize::from(kind)]
                && tests[1]
        };
        (conjuncts, runs.iter().any(satisfies))
    };
    (0..8).map(query).collect()
}
