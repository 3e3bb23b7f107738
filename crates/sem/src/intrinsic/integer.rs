//! The intrinsics that compute on each lane of integers.

use bezoar_ir::{Flags, IntOp, IntPredicate, Intrinsic};
use bezoar_num::{BinaryOp, Bits, Domain, UnaryOp};

use crate::call::Site;
use crate::exec::Result;
use crate::integer::{breaks, compare, extremum, loses_bits, shifts_too_far, swap_bytes};
use crate::{Choice, Exec, Lane, PoisonCause, Ub, Value};

impl<D: Domain> Exec<'_, D> {
    pub(super) fn integer_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        site: &Site,
        args: &[Value<D>],
    ) -> Result<Option<Value<D>>> {
        use {IntPredicate as P, Intrinsic as I};
        let d = self.d;
        let (nsw, nuw) = (Flags::NSW, Flags::NUW);
        Ok(Some(match intrinsic {
            I::Abs => self.excluding(site, args, Bits::signed_min, |a| d.ite(d.is_negative(a), &d.neg(a), a)),
            I::Ctlz => self.excluding(site, args, Bits::zero, |a| d.unary(UnaryOp::LeadingZeros, a)),
            I::Cttz => self.excluding(site, args, Bits::zero, |a| d.unary(UnaryOp::TrailingZeros, a)),
            I::CtPop => self.total(args, |[a]| d.unary(UnaryOp::CountOnes, a)),
            I::BitReverse => self.total(args, |[a]| d.unary(UnaryOp::ReverseBits, a)),
            I::BSwap => self.total(args, |[a]| swap_bytes(d, a)),
            I::SMax => self.total(args, |[a, b]| extremum(d, P::Sgt, a, b)),
            I::SMin => self.total(args, |[a, b]| extremum(d, P::Slt, a, b)),
            I::UMax => self.total(args, |[a, b]| extremum(d, P::Ugt, a, b)),
            I::UMin => self.total(args, |[a, b]| extremum(d, P::Ult, a, b)),
            I::SCmp | I::UCmp => {
                let (less, width) = (
                    if intrinsic == I::SCmp { P::Slt } else { P::Ult },
                    self.program.shape(site.ty())?.width,
                );
                self.total(args, |[a, b]| {
                    d.ite(compare(d, less, a, b), &d.ones(width), &d.zext(&d.to_bit(d.ne(a, b)), width))
                })
            }
            I::FShl | I::FShr => {
                self.total(args, |[a, b, amount]| funnel(d, intrinsic == I::FShl, a, b, amount))
            }
            I::ClMul => self.total(args, |[a, b]| carryless_product(d, a, b)),
            I::SAddWithOverflow => self.with_overflow(IntOp::Add, nsw, args),
            I::UAddWithOverflow => self.with_overflow(IntOp::Add, nuw, args),
            I::SSubWithOverflow => self.with_overflow(IntOp::Sub, nsw, args),
            I::USubWithOverflow => self.with_overflow(IntOp::Sub, nuw, args),
            I::SMulWithOverflow => self.with_overflow(IntOp::Mul, nsw, args),
            I::UMulWithOverflow => self.with_overflow(IntOp::Mul, nuw, args),
            I::SAddSat => self.saturating(IntOp::Add, nsw, args),
            I::UAddSat => self.saturating(IntOp::Add, nuw, args),
            I::SSubSat => self.saturating(IntOp::Sub, nsw, args),
            I::USubSat => self.saturating(IntOp::Sub, nuw, args),
            I::SShlSat => self.saturating(IntOp::Shl, nsw, args),
            I::UShlSat => self.saturating(IntOp::Shl, nuw, args),
            I::SMulFix
            | I::UMulFix
            | I::SDivFix
            | I::UDivFix
            | I::SMulFixSat
            | I::UMulFixSat
            | I::SDivFixSat
            | I::UDivFixSat => {
                self.lanewise(args, |s, [a, b]| s.fixed_point(intrinsic, site.immediate(2) as u32, a, b))
            }
            _ => return Ok(None),
        }))
    }

    /// An operation that is poison exactly where an operand is.
    fn total<const N: usize>(
        &mut self,
        args: &[Value<D>],
        rule: impl Fn([&D::Bits; N]) -> D::Bits,
    ) -> Value<D> {
        let d = self.d;
        self.lanewise(args, |_, lanes: [_; N]| {
            Lane::new(rule(lanes.map(|lane| &lane.bits)), d.any(lanes.map(|lane| lane.poison)))
        })
    }

    /// An operation whose second argument says whether one `excluded` operand gives poison.
    fn excluding(
        &mut self,
        site: &Site,
        args: &[Value<D>],
        excluded: fn(u32) -> Bits,
        rule: impl Fn(&D::Bits) -> D::Bits,
    ) -> Value<D> {
        let d = self.d;
        self.lanewise(args, |s, [a]| {
            let result = a.with_bits(rule(&a.bits));
            if site.immediate(1) == 0 {
                return result;
            }
            s.poison_if(
                result,
                d.eq(&a.bits, &d.constant(&excluded(d.width(&a.bits)))),
                PoisonCause::ExcludedOperand,
            )
        })
    }

    fn with_overflow(&mut self, op: IntOp, flag: Flags, args: &[Value<D>]) -> Value<D> {
        let d = self.d;
        let mut result = self.lanewise(args, |s, [a, b]| s.binary(op, Flags::empty(), a, b));
        let overflows = |((a, b), result): ((&Lane<D>, &Lane<D>), &Lane<D>)| {
            result.with_bits(d.to_bit(breaks(d, op, flag, &a.bits, &b.bits, &result.bits)))
        };
        let flags: Value<D> = args[0].iter().zip(&args[1]).zip(&result).map(overflows).collect();
        result.extend(flags);
        result
    }

    fn saturating(&mut self, op: IntOp, flag: Flags, args: &[Value<D>]) -> Value<D> {
        let d = self.d;
        self.lanewise(args, |s, [lhs, rhs]| {
            let (a, b, width) = (&lhs.bits, &rhs.bits, d.width(&lhs.bits));
            let wrapped = match op {
                IntOp::Add => d.add(a, b),
                IntOp::Sub => d.sub(a, b),
                _ => d.shl(a, b),
            };
            let limit = match (flag, op) {
                (Flags::NSW, _) => signed_limit(d, d.is_negative(a), width),
                (_, IntOp::Sub) => d.int(width, 0),
                _ => d.ones(width),
            };
            let result = Lane::new(
                d.ite(breaks(d, op, flag, a, b, &wrapped), &limit, &wrapped),
                d.or(lhs.poison, rhs.poison),
            );
            if op == IntOp::Shl {
                s.overflow_if(result, shifts_too_far(d, b), PoisonCause::ShiftTooWide)
            } else {
                result
            }
        })
    }

    /// A product or quotient with `scale` fraction bits, rounded either way.
    fn fixed_point(&mut self, intrinsic: Intrinsic, scale: u32, lhs: &Lane<D>, rhs: &Lane<D>) -> Lane<D> {
        use Intrinsic as I;
        let d = self.d;
        let signed = matches!(intrinsic, I::SMulFix | I::SDivFix | I::SMulFixSat | I::SDivFixSat);
        let divides = matches!(intrinsic, I::SDivFix | I::UDivFix | I::SDivFixSat | I::UDivFixSat);
        let saturates = matches!(intrinsic, I::SMulFixSat | I::UMulFixSat | I::SDivFixSat | I::UDivFixSat);
        let width = d.width(&lhs.bits);
        let wide = 2 * width + 2;
        let [a, b] =
            [&lhs.bits, &rhs.bits].map(|bits| if signed { d.sext(bits, wide) } else { d.zext(bits, wide) });
        let unit = d.constant(&Bits::power_of_two(wide, scale));
        let (dividend, divisor) = if divides { (d.mul(&a, &unit), b) } else { (d.mul(&a, &b), unit) };
        if divides {
            self.check_divisor(rhs);
        }
        let truncated = d.binary(BinaryOp::SDiv, &dividend, &divisor);
        let inexact = d.not(d.is_zero(&d.binary(BinaryOp::SRem, &dividend, &divisor)));
        let negative = d.xor(d.is_negative(&dividend), d.is_negative(&divisor));
        let outward = self.choose_if(inexact, Choice::Open, &d.int(1, 0), &[&lhs.bits, &rhs.bits]);
        let result = d.add(&truncated, &d.ite(negative, &d.sext(&outward, wide), &d.zext(&outward, wide)));
        let (overflows, poison) = (loses_bits(d, &result, width, signed), d.or(lhs.poison, rhs.poison));
        if !saturates {
            self.ub_if(d.and(overflows, d.not(poison)), Ub::FixedPointOverflow);
        }
        let limit = if signed { signed_limit(d, negative, width) } else { d.ones(width) };
        Lane::new(d.ite(overflows, &limit, &d.extract(&result, 0, width)), poison)
    }
}

fn signed_limit<D: Domain>(d: &D, negative: D::Bool, width: u32) -> D::Bits {
    d.ite(negative, &d.constant(&Bits::signed_min(width)), &d.constant(&Bits::signed_max(width)))
}

fn funnel<D: Domain>(d: &D, left: bool, high: &D::Bits, low: &D::Bits, amount: &D::Bits) -> D::Bits {
    let width = d.width(amount);
    let width = d.int(width, width.into());
    let amount = d.binary(BinaryOp::URem, amount, &width);
    let rest = d.sub(&width, &amount);
    let (up, down) = if left { (&amount, &rest) } else { (&rest, &amount) };
    d.bit_or(&d.shl(high, up), &d.lshr(low, down))
}

fn carryless_product<D: Domain>(d: &D, a: &D::Bits, b: &D::Bits) -> D::Bits {
    let width = d.width(a);
    let zero = d.int(width, 0);
    (0..width).fold(zero.clone(), |sum, bit| {
        d.bit_xor(&sum, &d.ite(d.bit(b, bit), &d.shl(a, &d.int(width, bit.into())), &zero))
    })
}
