//! Each circuit, and each rewrite of an operation with a constant, on every input at small widths.

use bezoar_num::{BinaryOp, Bits, Domain, Relation, UnaryOp};
use strum::VariantArray;

use super::far_deadline;
use crate::bit::{Blaster, Precision};
use crate::{Term, Terms};

/// Checks `build` on two variables, and on one variable and each constant, either way round.
fn check(build: impl Fn(&Terms, Term, Term) -> Term, expected: impl Fn(&Bits, &Bits) -> Bits) {
    for width in 1..=5 {
        let (terms, values) = (Terms::default(), || (0..1 << width).map(|value| Bits::new(width, value)));
        let (x, y) = (terms.variable(width), terms.variable(width));
        let constants = || values().map(|value| terms.constant(&value));
        for (a, b) in constants().flat_map(|constant| [(x, constant), (constant, y)]).chain([(x, y)]) {
            let (term, mut blaster) =
                (build(&terms, a, b), Blaster::new(&terms, Precision::Exact, far_deadline()));
            for term in [x, y, term] {
                blaster.blast(term).unwrap();
            }
            let range = |known: Option<Bits>| {
                values().filter(move |value| known.as_ref().is_none_or(|known| known == value))
            };
            for (left, right) in range(terms.known(&a))
                .flat_map(|left| range(terms.known(&b)).map(move |right| (left.clone(), right)))
            {
                let inputs = right.concat(&left);
                let solution = blaster.gates.solution(|input| inputs.bit(input as u32 - 1));
                assert_eq!(
                    solution.read(blaster.word(term)),
                    expected(&left, &right),
                    "{inputs:?}\n{}",
                    terms.display(term)
                );
            }
        }
    }
}

#[test]
fn unary_circuits() {
    UnaryOp::VARIANTS.iter().for_each(|&op| check(|terms, a, _| terms.unary(op, &a), |a, _| a.unary(op)));
}

#[test]
fn binary_circuits() {
    BinaryOp::VARIANTS
        .iter()
        .for_each(|&op| check(|terms, a, b| terms.binary(op, &a, &b), |a, b| a.binary(op, b)));
}

#[test]
fn offset_equality_circuits() {
    for offset in 1..8 {
        check(
            |t, a, b| t.eq(&a, &t.add(&b, &t.int(t.width(&b), offset))),
            |a, b| Bits::from_bool(*a == b.binary(BinaryOp::Add, &Bits::new(b.width(), offset.into()))),
        );
    }
}

#[test]
fn relation_circuits() {
    for &relation in Relation::VARIANTS {
        check(|terms, a, b| terms.relates(relation, &a, &b), |a, b| Bits::from_bool(a.relates(relation, b)));
    }
}
