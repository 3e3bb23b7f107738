//! Terms mean what plain arithmetic means, however they were rewritten.

use bezoar_num::{BinaryOp, Bits, Concrete, Domain, Relation, UnaryOp};
use fastrand::Rng;
use strum::VariantArray;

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

/// Operands in the shapes that rewrites look for.
fn shapes<D: Domain>(d: &D, x: &D::Bits, y: &D::Bits) -> Vec<D::Bits> {
    let width = d.width(x);
    let [zero, one, two, three] = [0, 1, 2, 3].map(|value| d.int(width, value));
    let (min, ones, less, odd) =
        (d.constant(&Bits::signed_min(width)), d.ones(width), d.ult(x, y), d.bit(y, 0));
    let mut shapes =
        vec![x.clone(), y.clone(), d.ite(less, &one, &two), d.ite(odd, x, &zero), d.ite(odd, y, x)];
    shapes.extend([d.zext(&d.to_bit(less), width), d.sext(&d.to_bit(odd), width), d.ite(d.slt(y, x), x, y)]);
    shapes.extend([d.shl(&two, y), d.shl(&one, y), d.sub(&two, x), d.bit_or(&d.shl(x, &one), &one)]);
    shapes.extend([x, y].map(|whole| d.sext(&d.extract(whole, 0, 2), width)));
    shapes.extend([d.concat(&d.extract(y, 1, 1), &d.extract(x, 1, width - 1)), d.bit_and(x, &d.bit_not(y))]);
    shapes.extend(UnaryOp::VARIANTS.iter().map(|&op| d.unary(op, x)));
    shapes.extend(
        BinaryOp::VARIANTS
            .iter()
            .flat_map(|&op| [d.binary(op, x, y), d.binary(op, y, &three), d.binary(op, x, &two)]),
    );
    shapes.extend([d.bit_not(&min), zero, one, two, three, min, ones]);
    shapes
}

/// Every operation on the shape at `index` and each other one.
fn combinations<D: Domain>(d: &D, x: &D::Bits, y: &D::Bits, index: usize) -> Vec<D::Bits> {
    let (shapes, width) = (shapes(d, x, y), d.width(x));
    let a = &shapes[index];
    let mut results: Vec<_> = UnaryOp::VARIANTS.iter().map(|&op| d.unary(op, a)).collect();
    for cut in 1..width {
        let (low, high) = (d.extract(a, 0, cut), d.extract(a, cut, width - cut));
        results.extend([d.concat(&high, &low), d.sext(&high, width), d.sext(a, width + cut), low]);
    }
    for b in &shapes {
        results.extend(BinaryOp::VARIANTS.iter().map(|&op| d.binary(op, a, b)));
        results.extend(Relation::VARIANTS.iter().map(|&relation| d.to_bit(d.relates(relation, a, b))));
        results.extend(
            [d.eq(a, b), d.ult(a, b), d.slt(b, a), d.bit(y, 0)].map(|condition| d.ite(condition, a, b)),
        );
    }
    results
}

#[test]
fn every_operation_on_every_pair_of_shapes_keeps_every_value() {
    for width in if scale() > 1 { 3..6 } else { 3..4 } {
        for index in 0..shapes(&Concrete, &Bits::zero(width), &Bits::zero(width)).len() {
            let terms = Terms::default();
            let (x, y) = (terms.variable(width), terms.variable(width));
            let built = combinations(&terms, &x, &y, index);
            for both in 0..1 << (2 * width) {
                let (a, b, mut model) =
                    (Bits::new(width, both), Bits::new(width, both >> width), Model::default());
                model.extend(&terms, &built, |variable| Some(if variable == x { &a } else { &b }.clone()));
                for (&term, expected) in built.iter().zip(combinations(&Concrete, &a, &b, index)) {
                    assert_eq!(
                        model.eval(&terms, term),
                        expected,
                        "shape {index}, {a:?}, {b:?}:\n{}",
                        terms.display(term)
                    );
                }
            }
        }
    }
}
