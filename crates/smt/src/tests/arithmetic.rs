//! The kinds of arithmetic that reasoning on bits cannot decide, at full width.

use bezoar_num::BinaryOp::{self, SDiv, SRem, UDiv, URem};
use bezoar_num::Relation::{self, SAddOverflows, SMulOverflows, SSubOverflows, UAddOverflows, UMulOverflows};
use bezoar_num::{Bits, Domain};
use num_bigint::BigUint;

use super::is_satisfiable;
use crate::rewrite::odd_inverse;
use crate::{Term, Terms};

fn at_each_width(check: impl Fn(&Terms, u32, [Term; 3])) {
    for width in [32, 64, 128] {
        let terms = Terms::default();
        check(&terms, width, [(); 3].map(|()| terms.variable(width)));
    }
}

#[track_caller]
fn follows(t: &Terms, premises: &[Term], conclusion: Term) -> bool {
    !is_satisfiable(t, &[premises, &[t.not(conclusion)]].concat())
}

fn fits(t: &Terms, overflow: Relation, a: Term, b: Term) -> Term {
    t.not(t.relates(overflow, &a, &b))
}

fn is_defined(t: &Terms, op: BinaryOp, a: Term, b: Term) -> Term {
    let width = t.width(&a);
    let overflows = t.and(t.eq(&a, &t.constant(&Bits::signed_min(width))), t.eq(&b, &t.ones(width)));
    t.not(t.or(t.is_zero(&b), t.and(t.truth(op == SDiv), overflows)))
}

#[test]
fn products_distribute_and_regroup() {
    at_each_width(|t, _, [x, y, z]| {
        let (xy, xz, yz, sum) = (t.mul(&x, &y), t.mul(&x, &z), t.mul(&y, &z), t.add(&y, &z));
        assert_eq!(t.add(&xy, &xz), t.mul(&sum, &x));
        assert_eq!(t.mul(&xy, &z), t.mul(&yz, &x));
        let unsigned =
            [fits(t, UMulOverflows, x, y), fits(t, UMulOverflows, x, z), fits(t, UAddOverflows, xy, xz)];
        assert!(follows(t, &unsigned, fits(t, UMulOverflows, x, sum)));
        assert!(!follows(t, &unsigned, fits(t, UAddOverflows, y, z)));
        let signed =
            [fits(t, SMulOverflows, x, y), fits(t, SMulOverflows, x, z), fits(t, SAddOverflows, xy, xz)];
        assert!(follows(
            t,
            &[&signed[..], &[fits(t, SAddOverflows, y, z)]].concat(),
            fits(t, SMulOverflows, x, sum)
        ));
        assert!(!follows(t, &signed, fits(t, SMulOverflows, x, sum)));
        assert!(follows(t, &[unsigned[0], fits(t, UMulOverflows, xy, z)], fits(t, UMulOverflows, x, yz)));
        let regrouped = [signed[0], fits(t, SMulOverflows, xy, z), fits(t, SMulOverflows, y, z)];
        assert!(follows(t, &regrouped, fits(t, SMulOverflows, x, yz)));
    });
}

#[test]
fn signs_cancel_in_products_of_magnitudes() {
    at_each_width(|t, _, [x, y, _]| {
        let magnitude = |a: Term| t.ite(t.is_negative(&a), &t.neg(&a), &a);
        let agree = t.eq(&t.mul(&magnitude(x), &magnitude(y)), &t.mul(&x, &y));
        assert!(follows(t, &[t.eq(&t.is_negative(&x), &t.is_negative(&y))], agree));
        assert!(!follows(t, &[], agree));
        assert!(follows(t, &[], t.eq(&t.mul(&magnitude(x), &magnitude(x)), &t.mul(&x, &x))));
    });
}

#[test]
fn division_undoes_a_product() {
    at_each_width(|t, _, [x, y, z]| {
        for (divide, rem, overflow) in [(UDiv, URem, UMulOverflows), (SDiv, SRem, SMulOverflows)] {
            let (xy, zy) = (t.mul(&x, &y), t.mul(&z, &y));
            let premises = [fits(t, overflow, x, y), is_defined(t, divide, xy, y)];
            assert!(follows(t, &premises, t.eq(&t.binary(divide, &xy, &y), &x)));
            assert!(follows(t, &premises, t.is_zero(&t.binary(rem, &xy, &y))));
            assert!(!follows(t, &premises[1..], t.eq(&t.binary(divide, &xy, &y), &x)));
            let premises = [premises[0], fits(t, overflow, z, y), is_defined(t, divide, xy, zy)];
            assert!(follows(t, &premises, t.eq(&t.binary(divide, &xy, &zy), &t.binary(divide, &x, &z))));
        }
    });
}

#[test]
fn quotient_and_remainder_rebuild_the_dividend() {
    at_each_width(|t, _, [x, y, _]| {
        for (divide, rem, overflow) in [(UDiv, URem, UMulOverflows), (SDiv, SRem, SMulOverflows)] {
            let (quotient, defined) = (t.binary(divide, &x, &y), is_defined(t, divide, x, y));
            let product = t.mul(&y, &quotient);
            assert_eq!(t.add(&product, &t.binary(rem, &x, &y)), x);
            assert!(follows(t, &[defined], fits(t, overflow, quotient, y)));
            assert!(divide == UDiv || follows(t, &[defined], fits(t, SSubOverflows, x, product)));
        }
    });
}

#[test]
fn divisions_compose() {
    at_each_width(|t, width, [x, y, z]| {
        let [a, b, c] = [x, y, z].map(|narrow| t.zext(&narrow, 2 * width));
        let twice = t.binary(UDiv, &t.binary(UDiv, &x, &y), &z);
        let once = t.binary(UDiv, &a, &t.mul(&b, &c));
        assert!(follows(
            t,
            &[t.not(t.is_zero(&y)), t.not(t.is_zero(&z))],
            t.eq(&t.zext(&twice, 2 * width), &once)
        ));
        assert!(follows(
            t,
            &[t.not(t.is_zero(&y)), t.not(t.is_zero(&z))],
            t.eq(&twice, &t.resize(&once, width))
        ));
        for divide in [UDiv, SDiv] {
            let by = |a: Term, divisor| t.binary(divide, &a, &t.int(width, divisor));
            assert!(follows(t, &[], t.eq(&by(by(x, 13), 1001), &by(x, 13013))));
        }
    });
}

#[test]
fn overflow_checks_agree() {
    at_each_width(|t, width, [x, y, _]| {
        let (product, nonzero) = (t.mul(&x, &y), t.not(t.is_zero(&x)));
        let agree = |a, b| t.not(t.xor(a, b));
        for (divide, overflow, extend) in
            [(UDiv, UMulOverflows, Terms::zext as fn(_, &_, _) -> _), (SDiv, SMulOverflows, Terms::sext)]
        {
            let (flag, wide) = (fits(t, overflow, x, y), |a| extend(t, &a, 2 * width));
            assert!(follows(
                t,
                &[is_defined(t, divide, product, x)],
                agree(flag, t.eq(&t.binary(divide, &product, &x), &y))
            ));
            assert!(follows(t, &[], agree(flag, t.eq(&t.mul(&wide(x), &wide(y)), &wide(product)))));
        }
        let limit = t.binary(UDiv, &t.ones(width), &x);
        assert!(follows(t, &[nonzero], agree(fits(t, UMulOverflows, x, y), t.ule(&y, &limit))));
        assert!(!follows(t, &[nonzero], agree(fits(t, UMulOverflows, x, y), t.ult(&y, &limit))));
    });
}

/// `2^shift / divisor`, rounded up, and by how much its product with the divisor is too large.
fn magic(divisor: u64, shift: u32) -> (BigUint, BigUint) {
    let power = BigUint::from(1u8) << shift;
    let multiplier = &power / divisor + 1u8;
    (multiplier.clone(), multiplier * divisor - power)
}

#[test]
fn magic_multipliers_divide_exactly_when_precise_enough() {
    at_each_width(|t, width, [x, ..]| {
        for (divisor, extra) in
            [3u64, 7, 10, 641, 1_000_003].into_iter().flat_map(|d| [(d, d.ilog2()), (d, d.ilog2() + 1)])
        {
            let (wide, shift) = (2 * width + 2, width + extra);
            let (multiplier, excess) = magic(divisor, shift);
            let product = t.mul(&t.zext(&x, wide), &t.constant(&Bits::from_unsigned(wide, multiplier)));
            let quotient = t.resize(&t.lshr(&product, &t.int(wide, shift.into())), width);
            let worst = (BigUint::from(1u8) << width) / divisor * divisor - 1u8;
            let is_exact = excess * worst < BigUint::from(1u8) << shift;
            assert_eq!(
                follows(t, &[], t.eq(&quotient, &t.binary(UDiv, &x, &t.int(width, divisor)))),
                is_exact
            );
        }
    });
}

#[test]
fn signed_magic_multipliers_and_the_halving_fixup_divide() {
    at_each_width(|t, width, [x, ..]| {
        for divisor in [7u64, 19, 1000] {
            let (wide, bits, by) = (2 * width, divisor.ilog2(), t.int(width, divisor));
            let times = |a: Term, multiplier| t.mul(&a, &t.constant(&Bits::from_unsigned(wide, multiplier)));
            let product = times(t.sext(&x, wide), magic(divisor, width + bits).0);
            let floor = t.resize(&t.ashr(&product, &t.int(wide, (width + bits).into())), width);
            let signed = t.add(&floor, &t.lshr(&x, &t.int(width, u64::from(width) - 1)));
            assert!(follows(t, &[], t.eq(&signed, &t.binary(SDiv, &x, &by))));
            let low_part = magic(divisor, width + bits + 1).0 - (BigUint::from(1u8) << width);
            let high = t.extract(&times(t.zext(&x, wide), low_part), width, width);
            let mean = t.add(&t.lshr(&t.sub(&x, &high), &t.int(width, 1)), &high);
            assert!(follows(
                t,
                &[],
                t.eq(&t.lshr(&mean, &t.int(width, bits.into())), &t.binary(UDiv, &x, &by))
            ));
        }
    });
}

#[test]
fn inverses_test_divisibility() {
    at_each_width(|t, width, [x, ..]| {
        for (odd, twos) in [(3, 0), (11, 0), (1_000_003, 0), (25, 2)] {
            let divisor = t.int(width, odd << twos);
            let product = t.mul(&x, &t.constant(&odd_inverse(&Bits::new(width, odd.into()))));
            let rotated = t.bit_or(
                &t.lshr(&product, &t.int(width, twos)),
                &t.shl(&product, &t.int(width, u64::from(width) - twos)),
            );
            let (divides, limit) =
                (t.is_zero(&t.binary(URem, &x, &divisor)), t.binary(UDiv, &t.ones(width), &divisor));
            assert!(follows(t, &[], t.eq(&divides, &t.ule(&rotated, &limit))));
            assert!(!follows(t, &[], t.eq(&divides, &t.ult(&rotated, &limit))));
        }
    });
}

#[test]
fn a_sum_that_fits_fits_in_any_order() {
    at_each_width(|t, width, _| {
        let addends = [(); 13].map(|()| t.variable(width));
        let all_fit = |stride: usize| {
            let step = |sum: &mut Term, index: usize| {
                let addend = addends[index * stride % addends.len()];
                Some(fits(t, UAddOverflows, std::mem::replace(sum, t.add(sum, &addend)), addend))
            };
            t.all((1..addends.len()).scan(addends[0], step))
        };
        assert!(follows(t, &[all_fit(1)], all_fit(5)));
        assert!(follows(t, &[all_fit(7)], all_fit(3)));
    });
}
