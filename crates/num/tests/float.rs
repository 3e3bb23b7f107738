//! The circuits and the bit-level tests agree with software and hardware arithmetic.

use bezoar_num::float::Class;
use bezoar_num::{BinaryOp, Bits, Concrete, FloatOp, Format, Rounding};
use fastrand::Rng;
use strum::VariantArray;

fn check(op: FloatOp, operands: &[&Bits]) {
    assert_eq!(op.circuit(&Concrete, operands), op.apply(operands), "{op:?} of {operands:?}");
}

fn every(width: u32) -> Vec<Bits> {
    (0..1 << width).map(|value| Bits::new(width, value)).collect()
}

/// Long runs of equal bits, which make ties and carries likely.
fn runs(rng: &mut Rng, width: u32) -> Bits {
    let start = if rng.bool() { Bits::zero(width) } else { Bits::from_words(width, || rng.u64(..)) };
    (0..rng.u32(..4)).fold(start, |value, _| {
        let op = [BinaryOp::Or, BinaryOp::Xor, BinaryOp::And][rng.usize(..3)];
        let run = Bits::ones(width).shl(rng.u32(..width));
        value.binary(op, &if rng.bool() { run } else { run.lshr(rng.u32(..width)) })
    })
}

/// Edge values, and numbers near one, near the ends of the range and anywhere.
fn samples(rng: &mut Rng, format: Format, count: usize) -> Vec<Bits> {
    let (bias, spread) = (format.max_exponent(), format.precision() as i32 + 3);
    let random = (0..count).map(|_| {
        let centre = [bias, bias, 0, 2 * bias, bias / 2, rng.i32(0..=2 * bias)][rng.usize(..6)];
        let exponent = centre.saturating_add(rng.i32(-spread..=spread)).clamp(0, 2 * bias);
        let mut value =
            Bits::from_bool(rng.bool()).concat(&Bits::signed(format.exponent_bits(), exponent.into()));
        if format == Format::X87 {
            value = value.concat(&Bits::from_bool((exponent != 0) != (rng.u32(..50) == 0)));
        }
        value.concat(&runs(rng, format.fraction_bits()))
    });
    format.edge_values().into_iter().chain(random).collect()
}

fn check_unary(format: Format, a: &Bits) {
    check(FloatOp::Sqrt(format), &[a]);
    Rounding::VARIANTS.iter().for_each(|&rounding| check(FloatOp::Round(format, rounding), &[a]));
    Format::VARIANTS.iter().for_each(|&to| check(FloatOp::Convert { from: format, to }, &[a]));
    for (width, signed) in [1, 2, 5, 8, 9, 32, 64, 128, 200].into_iter().flat_map(|w| [(w, false), (w, true)])
    {
        check(FloatOp::ToInt { from: format, width, signed }, &[a]);
    }
}

fn check_binary(format: Format, a: &Bits, b: &Bits) {
    for op in [FloatOp::Add, FloatOp::Mul, FloatOp::Div, FloatOp::Rem] {
        check(op(format), &[a, b]);
    }
}

#[test]
fn circuits_agree_on_every_tiny_operand() {
    let all = every(8);
    for a in &all {
        check_unary(Format::Tiny, a);
        for b in &all {
            check_binary(Format::Tiny, a, b);
            check(FloatOp::Scale(Format::Tiny), &[a, b]);
        }
    }
}

#[test]
fn fused_circuit_agrees_on_tiny_operands() {
    // The factors commute, and the addend's sign covers theirs.
    let all = every(8);
    for (index, a) in all[..=0x79].iter().enumerate() {
        for b in &all[..=index] {
            all.iter().for_each(|c| check(FloatOp::Fma(Format::Tiny), &[a, b, c]));
        }
    }
}

#[test]
fn circuits_agree_on_edge_values_of_each_format() {
    let mut rng = Rng::with_seed(1);
    for &format in Format::VARIANTS {
        let values = samples(&mut rng, format, 400);
        for a in &values {
            check_unary(format, a);
            for _ in 0..12 {
                let (b, c) = (&values[rng.usize(..values.len())], &values[rng.usize(..values.len())]);
                check_binary(format, a, b);
                let cancelling = format.on(&Concrete).negate(&FloatOp::Mul(format).apply(&[a, b]));
                check(FloatOp::Fma(format), &[a, b, c]);
                check(FloatOp::Fma(format), &[a, b, &cancelling]);
                let power = rng.i128(-70_000..70_000) >> rng.u32(..17);
                check(FloatOp::Scale(format), &[a, &Bits::signed([3, 32, 130][rng.usize(..3)], power)]);
            }
        }
    }
}

#[test]
fn integer_conversion_circuits_agree() {
    let mut rng = Rng::with_seed(2);
    let wide = (0..2000).map(|index| runs(&mut rng, [16, 25, 32, 64, 128, 300][index % 6]));
    for a in [1, 2, 9].into_iter().flat_map(every).chain(wide) {
        for &to in Format::VARIANTS {
            check(FloatOp::FromInt { to, signed: false }, &[&a]);
            check(FloatOp::FromInt { to, signed: true }, &[&a]);
        }
    }
}

#[test]
fn order_and_classes_agree_with_the_hardware() {
    let f = Format::Double.on(&Concrete);
    let values = samples(&mut Rng::with_seed(3), Format::Double, 100);
    let native = |value: &Bits| f64::from_bits(value.to_u64().unwrap());
    for a in &values {
        let x = native(a);
        let signed = |negative, positive| if x.is_sign_negative() { negative } else { positive };
        let class = match x.classify() {
            std::num::FpCategory::Nan if a.bit(51) => Class::QuietNan,
            std::num::FpCategory::Nan => Class::SignalingNan,
            std::num::FpCategory::Infinite => signed(Class::NegativeInfinity, Class::PositiveInfinity),
            std::num::FpCategory::Zero => signed(Class::NegativeZero, Class::PositiveZero),
            std::num::FpCategory::Subnormal => signed(Class::NegativeSubnormal, Class::PositiveSubnormal),
            std::num::FpCategory::Normal => signed(Class::NegativeNormal, Class::PositiveNormal),
        };
        (0..1024).for_each(|mask| assert_eq!(f.is_in_classes(a, mask), mask >> class as u32 & 1 == 1));
        for b in &values {
            assert_eq!((f.less(a, b), f.equal(a, b)), (x < native(b), x == native(b)), "{a:?} and {b:?}");
        }
    }
}
