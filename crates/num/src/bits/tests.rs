//! Bit-vector arithmetic against unbounded integers.

use strum::VariantArray;

use super::*;

/// Every value at small widths, and edge values on both sides of each change of representation.
fn samples() -> impl Iterator<Item = Vec<Bits>> {
    let all = |width: u32| (0..1 << width).map(|value| Bits::new(width, value)).collect();
    let edges = |width: u32| {
        let pattern = Bits::from_words(width, || 0x9e37_79b9_7f4a_7c15);
        let small = [0, 1, 2, 7, width - 1, width].map(|value| Bits::new(width, value.into()));
        let large = [Bits::signed_min(width), Bits::power_of_two(width, width / 2), pattern.lshr(9), pattern];
        small.into_iter().chain(large).flat_map(|value| [value.unary(UnaryOp::Not), value]).collect()
    };
    (1..=4).map(all).chain([31, 63, 64, 65, 127, 128, 129, 257].map(edges))
}

fn pairs() -> impl Iterator<Item = (Bits, Bits)> {
    let square = |values: Vec<Bits>| -> Vec<_> {
        values.iter().flat_map(|a| values.iter().map(|b| (a.clone(), b.clone()))).collect()
    };
    samples().flat_map(square)
}

fn digits(a: &Bits) -> String {
    format!("{:01$b}", *a.to_unsigned(), a.width() as usize)
}

fn unsigned(a: &Bits) -> BigInt {
    a.to_unsigned().into_owned().into()
}

fn signed(a: &Bits) -> BigInt {
    unsigned(a) - (BigInt::from(u8::from(digits(a).starts_with('1'))) << a.width())
}

fn wrapped(value: BigInt, width: u32) -> BigInt {
    value & ((BigInt::one() << width) - 1)
}

#[test]
fn binary_operations() {
    for ((a, b), &op) in pairs().flat_map(|pair| BinaryOp::VARIANTS.iter().map(move |op| (pair.clone(), op)))
    {
        let (x, y, amount) = (unsigned(&a), unsigned(&b), unsigned(&b).min(1000.into()).to_u32().unwrap());
        let exact = match op {
            BinaryOp::Add => x + y,
            BinaryOp::Sub => x - y,
            BinaryOp::Mul => x * y,
            BinaryOp::UDiv if y.is_zero() => (-1).into(),
            BinaryOp::SDiv if y.is_zero() => if signed(&a) < y { 1 } else { -1 }.into(),
            BinaryOp::URem | BinaryOp::SRem if y.is_zero() => x,
            BinaryOp::UDiv => x / y,
            BinaryOp::SDiv => signed(&a) / signed(&b),
            BinaryOp::URem => x % y,
            BinaryOp::SRem => signed(&a) % signed(&b),
            BinaryOp::And => x & y,
            BinaryOp::Or => x | y,
            BinaryOp::Xor => x ^ y,
            BinaryOp::Shl => x << amount,
            BinaryOp::LShr => x >> amount,
            BinaryOp::AShr => signed(&a) >> amount,
        };
        assert_eq!(unsigned(&a.binary(op, &b)), wrapped(exact, a.width()), "{op:?} {a:?} {b:?}");
    }
}

#[test]
fn relations() {
    for ((a, b), &op) in pairs().flat_map(|pair| Relation::VARIANTS.iter().map(move |op| (pair.clone(), op)))
    {
        let exceeds = |exact: BigInt| wrapped(exact.clone(), a.width()) != exact;
        let half = BigInt::one() << (a.width() - 1);
        let expected = match op {
            Relation::Eq => unsigned(&a) == unsigned(&b),
            Relation::Ult => unsigned(&a) < unsigned(&b),
            Relation::Slt => signed(&a) < signed(&b),
            Relation::UAddOverflows => exceeds(unsigned(&a) + unsigned(&b)),
            Relation::UMulOverflows => exceeds(unsigned(&a) * unsigned(&b)),
            Relation::SAddOverflows => exceeds(signed(&a) + signed(&b) + half),
            Relation::SSubOverflows => exceeds(signed(&a) - signed(&b) + half),
            Relation::SMulOverflows => exceeds(signed(&a) * signed(&b) + half),
        };
        assert_eq!(a.relates(op, &b), expected, "{op:?} {a:?} {b:?}");
    }
}

#[test]
fn counts_and_reversal() {
    for a in samples().flatten() {
        let (text, count) = (digits(&a), |op| a.unary(op).to_u64().unwrap() as usize);
        assert_eq!(count(UnaryOp::CountOnes), text.matches('1').count());
        assert_eq!(count(UnaryOp::LeadingZeros), text.len() - text.trim_start_matches('0').len());
        assert_eq!(count(UnaryOp::TrailingZeros), text.len() - text.trim_end_matches('0').len());
        assert_eq!(digits(&a.unary(UnaryOp::ReverseBits)), text.chars().rev().collect::<String>());
        assert_eq!(unsigned(&a.unary(UnaryOp::Neg)), wrapped(-unsigned(&a), a.width()));
    }
}

#[test]
fn changes_of_width() {
    for (a, b) in pairs() {
        let (width, both) = (a.width(), a.concat(&b));
        assert_eq!(digits(&both), digits(&a) + &digits(&b));
        assert_eq!((both.extract(width, width), both.extract(0, width)), (a.clone(), b));
        assert_eq!((a.to_signed(), signed(&a.sext(2 * width))), (signed(&a), signed(&a)));
        assert_eq!(unsigned(&a.zext(2 * width)), unsigned(&a));
        assert_eq!(a.to_i64(), signed(&a).to_i64());
    }
}
