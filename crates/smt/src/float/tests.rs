//! Lemmas hold of, and normal forms agree with, concrete arithmetic.

use bezoar_num::{Bits, Concrete, Domain, FloatOp, Format, Rounding};
use fastrand::Rng;
use strum::VariantArray;

use super::{lemmas, relations};
use crate::{Model, Term, Terms};

const TINY: Format = Format::Tiny;
const BINARY: [fn(Format) -> FloatOp; 4] = [FloatOp::Add, FloatOp::Mul, FloatOp::Div, FloatOp::Rem];

fn every_byte() -> impl Iterator<Item = Bits> {
    (0..256).map(|value| Bits::new(8, value))
}

fn unary(format: Format) -> Vec<FloatOp> {
    let roundings = Rounding::VARIANTS.iter().map(|&rounding| FloatOp::Round(format, rounding));
    let conversions = Format::VARIANTS.iter().map(|&to| FloatOp::Convert { from: format, to });
    roundings.chain(conversions).chain([FloatOp::Sqrt(format)]).collect()
}

fn apply(op: FloatOp, operands: &[Bits]) -> Bits {
    op.apply(&operands.iter().collect::<Vec<_>>())
}

fn check_lemmas(op: FloatOp, operands: &[Bits]) {
    let facts = lemmas::of(&Concrete, op, operands, &apply(op, operands));
    assert!(!facts.is_empty() && facts.iter().all(|&fact| fact), "{op:?} of {operands:?}");
}

#[test]
fn lemmas_hold_of_every_tiny_operand() {
    let mut rng = Rng::with_seed(1);
    for a in every_byte() {
        let from_int = [false, true].map(|signed| FloatOp::FromInt { to: TINY, signed });
        unary(TINY).into_iter().chain(from_int).for_each(|op| check_lemmas(op, std::slice::from_ref(&a)));
        for b in every_byte() {
            for op in BINARY.into_iter().chain([FloatOp::Scale as fn(_) -> _]) {
                check_lemmas(op(TINY), &[a.clone(), b.clone()]);
            }
            for _ in 0..4 {
                check_lemmas(FloatOp::Fma(TINY), &[a.clone(), b.clone(), Bits::new(8, rng.u128(..))]);
            }
        }
    }
}

#[test]
fn lemmas_hold_of_edge_values() {
    for &format in Format::VARIANTS {
        let values = format.edge_values();
        for a in &values {
            unary(format).into_iter().for_each(|op| check_lemmas(op, std::slice::from_ref(a)));
            for b in &values {
                BINARY.into_iter().for_each(|op| check_lemmas(op(format), &[a.clone(), b.clone()]));
            }
        }
    }
}

#[test]
fn relations_hold_between_tiny_operations() {
    let mut rng = Rng::with_seed(2);
    let check = |first: FloatOp, xs: &[Bits], second: FloatOp, ys: &[Bits]| {
        let fact =
            relations::between(&Concrete, (first, xs, apply(first, xs)), (second, ys, apply(second, ys)));
        assert_eq!(fact, Some(true), "{first:?} of {xs:?} and {second:?} of {ys:?}");
    };
    let (unary, widening) = (unary(TINY), FloatOp::Convert { from: TINY, to: Format::Half });
    for (a, b) in every_byte().flat_map(|a| every_byte().map(move |b| (a.clone(), b))) {
        let (first, second) = (std::slice::from_ref(&a), std::slice::from_ref(&b));
        [widening, unary[rng.usize(..unary.len())]].into_iter().for_each(|op| check(op, first, op, second));
        let [x, y] = [&a, &b].map(|value| [value.extract(0, rng.u32(1..=8))]);
        let [p, q] = [(); 2].map(|()| FloatOp::FromInt { to: TINY, signed: rng.bool() });
        check(p, &x, q, &y);
        let xs = [a, b, Bits::new(8, rng.u128(..))];
        let mut ys = xs.clone().map(|value| TINY.on(&Concrete).with_sign(&value, rng.bool()));
        ys.swap(0, rng.usize(..2));
        BINARY.into_iter().for_each(|op| check(op(TINY), &xs[..2], op(TINY), &ys[..2]));
        check(FloatOp::Fma(TINY), &xs, FloatOp::Fma(TINY), &ys);
    }
}

/// A random float expression over two bytes. One seed gives the same expression in each domain.
fn expression<D: Domain>(d: &D, rng: &mut Rng, inputs: &[D::Bits; 2], format: Format, depth: u32) -> D::Bits {
    let f = format.on(d);
    let other = [TINY, TINY, Format::Half, Format::Single][rng.usize(..4)];
    let operand = |rng: &mut Rng, format| {
        let depth = depth.saturating_sub(rng.u32(1..3));
        expression(d, rng, inputs, format, depth)
    };
    let (input, signed) = (&inputs[rng.usize(..2)], rng.bool());
    match if depth == 0 { rng.u32(..5) } else { rng.u32(5..19) } {
        0 => d.constant(&rng.choice(format.edge_values()).unwrap()),
        1 => d.constant(&FloatOp::Convert { from: TINY, to: format }.apply(&[&Bits::new(8, rng.u128(..))])),
        2 => {
            let (low, width) = (d.extract(input, 0, rng.u32(1..=8)), rng.u32(8..12));
            let integer = if rng.bool() { d.sext(&low, width) } else { d.zext(&low, width) };
            d.float(FloatOp::FromInt { to: format, signed }, &[&integer])
        }
        3 | 4 if format == TINY => input.clone(),
        3 | 4 => d.float(FloatOp::Convert { from: TINY, to: format }, &[input]),
        5 => f.negate(&operand(rng, format)),
        6 => f.with_sign(&operand(rng, format), d.and(d.truth(signed), f.sign(&operand(rng, format)))),
        7 => d.ite(d.bit(input, 0), &operand(rng, format), &operand(rng, format)),
        8 => d.float(FloatOp::WithNan(format), &[&operand(rng, format), &operand(rng, format)]),
        9 | 10 => d.float(FloatOp::Convert { from: other, to: format }, &[&operand(rng, other)]),
        11 => d.float(
            FloatOp::Round(format, *rng.choice(Rounding::VARIANTS).unwrap()),
            &[&operand(rng, format)],
        ),
        12 => d.float(FloatOp::Sqrt(format), &[&operand(rng, format)]),
        13 => d.float(FloatOp::Fma(format), &[(); 3].map(|()| operand(rng, format)).each_ref()),
        14 => {
            let power =
                if signed { d.sext(input, 12) } else { d.constant(&Bits::signed(8, rng.i128(-12..12))) };
            d.float(FloatOp::Scale(format), &[&operand(rng, format), &power])
        }
        15 => {
            let op = FloatOp::ToInt { from: other, width: rng.u32(1..12), signed: rng.bool() };
            d.float(FloatOp::FromInt { to: format, signed }, &[&d.float(op, &[&operand(rng, other)])])
        }
        _ => d.float(BINARY[rng.usize(..4)](format), &[&operand(rng, format), &operand(rng, format)]),
    }
}

fn evaluate(terms: &Terms, term: Term, variables: [Term; 2], values: &[Bits; 2]) -> Bits {
    let mut model = Model::default();
    variables.into_iter().zip(values).for_each(|(variable, value)| model.set(variable, value.clone()));
    model.eval(terms, term)
}

#[test]
fn normal_forms_keep_the_value_of_random_expressions() {
    let edges = TINY.edge_values();
    for seed in 0..30_000 {
        let (terms, mut rng) = (Terms::default(), Rng::with_seed(!seed));
        let (variables, depth) = ([terms.variable(8), terms.variable(8)], 1 + seed as u32 % 4);
        let term = expression(&terms, &mut Rng::with_seed(seed), &variables, TINY, depth);
        for _ in 0..16 {
            let values = [(); 2].map(|()| match rng.bool() {
                true => edges[rng.usize(..edges.len())].clone(),
                false => Bits::new(8, rng.u128(..)),
            });
            let expected = expression(&Concrete, &mut Rng::with_seed(seed), &values, TINY, depth);
            assert_eq!(evaluate(&terms, term, variables, &values), expected, "seed {seed} on {values:?}");
        }
    }
}

#[test]
fn operations_with_a_constant_keep_their_value_on_every_tiny_operand() {
    let terms = Terms::default();
    let x = terms.variable(8);
    for value in every_byte() {
        let mut model = Model::default();
        model.set(x, value.clone());
        for (constant, op) in every_byte().flat_map(|constant| BINARY.map(|op| (constant.clone(), op(TINY))))
        {
            let c = terms.constant(&constant);
            assert_eq!(model.eval(&terms, terms.float(op, &[&x, &c])), op.apply(&[&value, &constant]));
            assert_eq!(model.eval(&terms, terms.float(op, &[&c, &x])), op.apply(&[&constant, &value]));
        }
    }
}

#[test]
fn narrowing_a_wide_result_is_the_narrow_operation() {
    let widen = FloatOp::Convert { from: TINY, to: Format::Half };
    let narrow = FloatOp::Convert { from: Format::Half, to: TINY };
    for op in BINARY {
        let terms = Terms::default();
        let [x, y] = [(); 2].map(|()| terms.variable(8));
        let wide = terms.float(op(Format::Half), &[&terms.float(widen, &[&x]), &terms.float(widen, &[&y])]);
        let [long, short] = [terms.float(narrow, &[&wide]), terms.float(op(TINY), &[&x, &y])];
        assert_eq!(long, short, "{:?}", op(TINY));
        for (a, b) in every_byte().flat_map(|a| every_byte().map(move |b| (a.clone(), b))) {
            let wide = op(Format::Half).apply(&[&widen.apply(&[&a]), &widen.apply(&[&b])]);
            assert_eq!(narrow.apply(&[&wide]), op(TINY).apply(&[&a, &b]));
        }
    }
}

#[test]
fn equal_computations_are_one_term() {
    let (terms, format) = (Terms::default(), Format::Double);
    let (f, [x, y]) = (format.on(&terms), [(); 2].map(|()| terms.variable(64)));
    let number = |value: f64| terms.int(64, value.to_bits());
    let [add, mul, div, _] = BINARY.map(|op| {
        let terms = &terms;
        move |a: Term, b: Term| terms.float(op(format), &[&a, &b])
    });
    assert_eq!(add(x, y), add(y, x));
    assert_eq!(add(x, x), mul(number(2.0), x));
    assert_eq!(div(x, number(8.0)), mul(x, number(0.125)));
    assert_eq!(div(f.negate(&x), f.negate(&y)), div(x, y));
    assert_eq!(mul(f.abs(&x), f.abs(&x)), mul(x, x));
    assert_eq!(mul(add(number(-0.0), f.negate(&x)), y), mul(x, f.negate(&y)));
    assert_eq!(add(div(y, number(-0.3)), x), add(x, f.negate(&div(y, number(0.3)))));
    assert_eq!(terms.float(FloatOp::Fma(format), &[&x, &number(1.0), &y]), add(x, y));
    assert_eq!(terms.float(FloatOp::Scale(format), &[&x, &terms.int(32, 3)]), mul(x, number(8.0)));
    for node in terms.reachable(&[add(mul(x, y), div(x, y))]) {
        let rebuilt =
            terms.as_float(node).map(|(op, operands)| terms.float(op, &super::by_reference(&operands)));
        assert_eq!(rebuilt.unwrap_or(node), node);
    }
    let integer = terms.variable(32);
    let converted = terms.float(FloatOp::FromInt { to: format, signed: true }, &[&integer]);
    assert_eq!(terms.float(FloatOp::ToInt { from: format, width: 32, signed: true }, &[&converted]), integer);
}
