//! `poison=bitwise`: which bits of a result the poison bits of its operands can change.
//!
//! A *filling* gives each poison bit of an operand a value. A lane's own bits are one filling, so the
//! usual rules give the clean bits of a result, and only its poison bits are worked out here.

use bezoar_ir::{Flags, IntOp, IntPredicate};
use bezoar_num::{Bits, Domain};

use crate::integer::{Faults, breaks, compare, operation, shifts_too_far};
use crate::{Exec, Lane, OverflowRule, PoisonCause, PoisonRule, Ub};

/// The least and the greatest filling.
fn bounds<D: Domain>(d: &D, lane: &Lane<D>, signed: bool) -> [D::Bits; 2] {
    let mask = lane.poison_mask(d);
    let least = d.bit_and(&lane.bits, &d.bit_not(&mask));
    let greatest = d.bit_or(&lane.bits, &mask);
    if !signed {
        return [least, greatest];
    }
    let sign = d.bit_and(&mask, &d.constant(&Bits::signed_min(d.width(&mask))));
    [least, greatest].map(|bound| d.bit_xor(&bound, &sign))
}

/// The poison bits of the result of `op`.
fn spread<D: Domain>(d: &D, op: IntOp, a: &Lane<D>, b: &Lane<D>) -> D::Bits {
    let either = d.bit_or(&a.poison_mask(d), &b.poison_mask(d));
    let whole = |poison| d.sext(&d.to_bit(poison), d.width(&either));
    let ([a_least, a_most], [b_least, b_most]) = (bounds(d, a, false), bounds(d, b, false));
    let is_clean_zero = |most| d.is_zero(most);
    match op {
        IntOp::And => d.bit_and(&either, &d.bit_and(&a_most, &b_most)),
        IntOp::Or => d.bit_and(&either, &d.bit_not(&d.bit_or(&a_least, &b_least))),
        IntOp::Xor => either,
        // Each carry grows with the operands, so it can change only if it differs at the extremes.
        IntOp::Add => d.bit_or(&either, &d.bit_xor(&d.add(&a_least, &b_least), &d.add(&a_most, &b_most))),
        IntOp::Sub => d.bit_or(&either, &d.bit_xor(&d.sub(&a_least, &b_most), &d.sub(&a_most, &b_least))),
        IntOp::Shl | IntOp::LShr | IntOp::AShr => {
            d.bit_or(&d.binary(operation(op), &a.poison_mask(d), &b.bits), &whole(b.poison))
        }
        IntOp::Mul => whole(
            d.and(d.or(a.poison, b.poison), d.not(d.or(is_clean_zero(&a_most), is_clean_zero(&b_most)))),
        ),
        IntOp::UDiv | IntOp::SDiv | IntOp::URem | IntOp::SRem => whole(d.or(a.poison, b.poison)),
    }
}

/// Fillings among which one breaks `flag`, if any does.
fn worst_fillings<D: Domain>(d: &D, op: IntOp, flag: Flags, a: &Lane<D>, b: &Lane<D>) -> Vec<[D::Bits; 2]> {
    let signed = flag == Flags::NSW;
    let [a_least, a_most] = bounds(d, a, signed);
    let [b_least, b_most] = bounds(d, b, signed && op != IntOp::Shl);
    let fillings = match op {
        IntOp::Add if signed => vec![[&a_least, &b_least], [&a_most, &b_most]],
        IntOp::Sub if signed => vec![[&a_least, &b_most], [&a_most, &b_least]],
        IntOp::Sub => vec![[&a_least, &b_most]],
        IntOp::Mul if signed => {
            vec![[&a_least, &b_least], [&a_least, &b_most], [&a_most, &b_least], [&a_most, &b_most]]
        }
        IntOp::Shl if signed => vec![[&a_least, &b_most], [&a_most, &b_most]],
        // What divides the lowest poison bit divides the others.
        IntOp::UDiv | IntOp::SDiv => {
            let mask = a.poison_mask(d);
            let next = d.bit_xor(&a.bits, &d.bit_and(&mask, &d.neg(&mask)));
            return vec![[a.bits.clone(), b.bits.clone()], [next, b.bits.clone()]];
        }
        _ => vec![[&a_most, &b_most]],
    };
    fillings.into_iter().map(|pair| pair.map(Clone::clone)).collect()
}

impl<D: Domain> Exec<'_, D> {
    /// Whether an operation on these lanes has to tell their bits apart.
    pub(crate) fn is_bitwise<const N: usize>(&self, lanes: [&Lane<D>; N]) -> bool {
        self.program.rules.poison == PoisonRule::Bitwise
            && lanes.iter().any(|lane| self.may_hold(lane.poison))
    }

    pub(crate) fn bitwise_binary(&mut self, op: IntOp, flags: Flags, a: &Lane<D>, b: &Lane<D>) -> Lane<D> {
        let (d, width) = (self.d, self.d.width(&a.bits));
        let bits = d.binary(operation(op), &a.bits, &b.bits);
        let mut faults = Faults::<D>::new();
        match op {
            IntOp::UDiv | IntOp::URem => self.check_divisor(b),
            IntOp::SDiv | IntOp::SRem => {
                self.check_divisor(b);
                let least = d.eq(&bounds(d, a, true)[0], &d.constant(&Bits::signed_min(width)));
                self.ub_if(d.and(least, d.eq(&b.bits, &d.ones(width))), Ub::DivisionOverflow);
            }
            IntOp::Shl | IntOp::LShr | IntOp::AShr => {
                let too_far = shifts_too_far(d, &bounds(d, b, false)[1]);
                faults.push((too_far, PoisonCause::ShiftTooWide));
            }
            _ => {}
        }
        for flag in flags {
            let fillings = worst_fillings(d, op, flag, a, b);
            let broken =
                fillings.iter().map(|[a, b]| breaks(d, op, flag, a, b, &d.binary(operation(op), a, b)));
            faults.push((d.any(broken), PoisonCause::Flag(flag)));
        }
        self.filling_overflows_if(Lane::marked(d, bits, spread(d, op, a, b)), &faults)
    }

    pub(crate) fn bitwise_icmp(
        &mut self,
        predicate: IntPredicate,
        flags: Flags,
        a: &Lane<D>,
        b: &Lane<D>,
    ) -> Lane<D> {
        use IntPredicate as P;
        let d = self.d;
        let signed = matches!(predicate, P::Slt | P::Sle | P::Sgt | P::Sge);
        let ([a_least, a_most], [b_least, b_most]) = (bounds(d, a, signed), bounds(d, b, signed));
        let poison = if matches!(predicate, P::Eq | P::Ne) {
            let either = d.bit_or(&a.poison_mask(d), &b.poison_mask(d));
            d.and(d.or(a.poison, b.poison), d.eq(&d.bit_or(&a.bits, &either), &d.bit_or(&b.bits, &either)))
        } else {
            d.xor(compare(d, predicate, &a_least, &b_most), compare(d, predicate, &a_most, &b_least))
        };
        let result = Lane::new(d.to_bit(compare(d, predicate, &a.bits, &b.bits)), poison);
        if !flags.contains(Flags::SAMESIGN) {
            return result;
        }
        let signs = [d.bit_xor(&a.bits, &b.bits), a.poison_mask(d), b.poison_mask(d)];
        let differ = d.any(signs.iter().map(|bits| d.is_negative(bits)));
        self.filling_overflows_if(result, &[(differ, PoisonCause::Flag(Flags::SAMESIGN))])
    }

    /// A `select`. A poison condition changes the bits in which the arms may differ.
    pub(crate) fn bitwise_select(&self, condition: &Lane<D>, a: &Lane<D>, b: &Lane<D>) -> Lane<D> {
        let d = self.d;
        let chosen = Lane::ite(d, d.bit(&condition.bits, 0), a, b);
        let open = d.bit_or(&d.bit_or(&a.poison_mask(d), &b.poison_mask(d)), &d.bit_xor(&a.bits, &b.bits));
        let mask = d.ite(condition.poison, &open, &chosen.poison_mask(d));
        let origins = a.provenance.as_ref().zip(b.provenance.as_ref());
        let apart = origins.map_or(d.truth(false), |(a, b)| d.ne(&a.object, &b.object));
        Lane { provenance: chosen.provenance, ..Lane::marked(d, chosen.bits, mask) }
            .or_poison(d, d.and(condition.poison, apart))
    }

    /// A cast that moves bits by `convert`, and of whose `flags` each is broken where `broken` says.
    pub(crate) fn convert_bits(
        &mut self,
        lane: &Lane<D>,
        flags: Flags,
        convert: impl Fn(&D::Bits) -> D::Bits,
        broken: impl Fn(Flags, &D::Bits) -> D::Bool,
    ) -> Lane<D> {
        let d = self.d;
        if !self.is_bitwise([lane]) {
            let fault = |flag| (broken(flag, &lane.bits), PoisonCause::Flag(flag));
            let faults: Faults<D> = flags.iter().map(fault).collect();
            return self.overflow_if_any(Lane::new(convert(&lane.bits), lane.poison), &faults);
        }
        let fault = |flag| {
            let fillings = bounds(d, lane, flag == Flags::NSW);
            (d.any(fillings.iter().map(|filling| broken(flag, filling))), PoisonCause::Flag(flag))
        };
        let faults: Faults<D> = flags.iter().map(fault).collect();
        self.filling_overflows_if(
            Lane::marked(d, convert(&lane.bits), convert(&lane.poison_mask(d))),
            &faults,
        )
    }

    /// As [`Self::overflow_if_any`], but poison bits do not keep the rule from applying.
    fn filling_overflows_if(&mut self, lane: Lane<D>, faults: &[(D::Bool, PoisonCause)]) -> Lane<D> {
        if self.program.rules.overflow != OverflowRule::Ub {
            return self.overflow_if_any(lane, faults);
        }
        faults.iter().for_each(|&(condition, cause)| self.ub_if(condition, Ub::Overflow(cause)));
        lane
    }
}
