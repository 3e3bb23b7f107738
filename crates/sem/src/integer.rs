//! Integer arithmetic and comparison.

use bezoar_ir::{Flags, IntOp, IntPredicate, IntRange};
use bezoar_num::{BinaryOp, Bits, Domain, Relation};
use smallvec::{SmallVec, smallvec};

use crate::{Exec, Lane, OverflowRule, PoisonCause, Ub};

/// The ways in which one operation may overflow, each with its condition.
pub(crate) type Faults<D> = SmallVec<[(<D as Domain>::Bool, PoisonCause); 3]>;

impl<D: Domain> Exec<'_, D> {
    pub(crate) fn binary(&mut self, op: IntOp, flags: Flags, lhs: &Lane<D>, rhs: &Lane<D>) -> Lane<D> {
        let d = self.d;
        let (a, b) = (&lhs.bits, &rhs.bits);
        let bits = d.binary(operation(op), a, b);
        let mut faults = Faults::<D>::new();
        match op {
            IntOp::UDiv | IntOp::URem => self.check_divisor(rhs),
            IntOp::SDiv | IntOp::SRem => {
                self.check_divisor(rhs);
                let width = d.width(a);
                let least = d.or(lhs.poison, d.eq(a, &d.constant(&Bits::signed_min(width))));
                self.ub_if(d.and(least, d.eq(b, &d.ones(width))), Ub::DivisionOverflow);
            }
            IntOp::Shl | IntOp::LShr | IntOp::AShr => {
                faults.push((shifts_too_far(d, b), PoisonCause::ShiftTooWide))
            }
            _ => {}
        }
        faults.extend(flags.iter().map(|flag| (breaks(d, op, flag, a, b, &bits), PoisonCause::Flag(flag))));
        self.overflow_if_any(Lane::new(bits, d.or(lhs.poison, rhs.poison)), &faults)
    }

    pub(crate) fn check_divisor(&mut self, divisor: &Lane<D>) {
        self.ub_if(divisor.poison, Ub::DivisionByPoison);
        self.ub_if(self.d.is_zero(&divisor.bits), Ub::DivisionByZero);
    }

    pub(crate) fn icmp(
        &mut self,
        predicate: IntPredicate,
        flags: Flags,
        a: &Lane<D>,
        b: &Lane<D>,
    ) -> Lane<D> {
        let d = self.d;
        if a.provenance.is_some() {
            self.observe_comparison(a, b);
        }
        if self.is_bitwise([a, b]) {
            return self.bitwise_icmp(predicate, flags, a, b);
        }
        let result = Lane::new(d.to_bit(compare(d, predicate, &a.bits, &b.bits)), d.or(a.poison, b.poison));
        if !flags.contains(Flags::SAMESIGN) {
            return result;
        }
        let differ = d.xor(d.is_negative(&a.bits), d.is_negative(&b.bits));
        self.overflow_if(result, differ, PoisonCause::Flag(Flags::SAMESIGN))
    }

    /// The lane, or under `condition` what the overflow rule gives. A poison lane stays as it is.
    pub(crate) fn overflow_if(&mut self, lane: Lane<D>, condition: D::Bool, cause: PoisonCause) -> Lane<D> {
        self.overflow_if_any(lane, &[(condition, cause)])
    }

    /// As [`Self::overflow_if`]. An operation gives one undef, whichever of its `faults` hold.
    pub(crate) fn overflow_if_any(&mut self, lane: Lane<D>, faults: &[(D::Bool, PoisonCause)]) -> Lane<D> {
        let d = self.d;
        match self.program.rules.overflow {
            _ if !faults.iter().any(|&(condition, _)| self.may_hold(condition)) => lane,
            OverflowRule::Poison => {
                faults.iter().fold(lane, |lane, &(condition, cause)| self.poison_if(lane, condition, cause))
            }
            OverflowRule::Ub => {
                for &(condition, cause) in faults {
                    self.ub_if(d.and(condition, d.not(lane.poison)), Ub::Overflow(cause));
                }
                lane
            }
            OverflowRule::Undef => {
                let condition = d.any(faults.iter().map(|&(condition, _)| condition));
                let undef = self.undef(lane.shape(d), 0);
                let mut uses = [smallvec![lane, Lane::defined(d, d.to_bit(condition))], smallvec![undef]];
                self.machine.separate(&mut uses);
                let (lane, condition) = (&uses[0][0], d.bit(&uses[0][1].bits, 0));
                let undef = &uses[1][0];
                let result = Lane { bits: d.ite(condition, &undef.bits, &lane.bits), ..lane.clone() };
                result.or_poison(d, d.and(condition, undef.poison))
            }
        }
    }
}

pub(crate) fn operation(op: IntOp) -> BinaryOp {
    match op {
        IntOp::Add => BinaryOp::Add,
        IntOp::Sub => BinaryOp::Sub,
        IntOp::Mul => BinaryOp::Mul,
        IntOp::UDiv => BinaryOp::UDiv,
        IntOp::SDiv => BinaryOp::SDiv,
        IntOp::URem => BinaryOp::URem,
        IntOp::SRem => BinaryOp::SRem,
        IntOp::Shl => BinaryOp::Shl,
        IntOp::LShr => BinaryOp::LShr,
        IntOp::AShr => BinaryOp::AShr,
        IntOp::And => BinaryOp::And,
        IntOp::Or => BinaryOp::Or,
        IntOp::Xor => BinaryOp::Xor,
    }
}

/// Whether `op` on `a` and `b`, giving `result`, breaks one `flag`.
pub(crate) fn breaks<D: Domain>(
    d: &D,
    op: IntOp,
    flag: Flags,
    a: &D::Bits,
    b: &D::Bits,
    result: &D::Bits,
) -> D::Bool {
    let leaves = |remainder| d.not(d.is_zero(&d.binary(remainder, a, b)));
    match (op, flag) {
        (IntOp::Add, Flags::NUW) => d.relates(Relation::UAddOverflows, a, b),
        (IntOp::Add, Flags::NSW) => d.relates(Relation::SAddOverflows, a, b),
        (IntOp::Sub, Flags::NUW) => d.ult(a, b),
        (IntOp::Sub, Flags::NSW) => d.relates(Relation::SSubOverflows, a, b),
        (IntOp::Mul, Flags::NUW) => d.relates(Relation::UMulOverflows, a, b),
        (IntOp::Mul, Flags::NSW) => d.relates(Relation::SMulOverflows, a, b),
        (IntOp::Shl, Flags::NUW) => d.ne(&d.lshr(result, b), a),
        (IntOp::Shl, Flags::NSW) => d.ne(&d.ashr(result, b), a),
        (IntOp::LShr | IntOp::AShr, Flags::EXACT) => d.ne(&d.shl(result, b), a),
        (IntOp::UDiv, Flags::EXACT) => leaves(BinaryOp::URem),
        (IntOp::SDiv, Flags::EXACT) => leaves(BinaryOp::SRem),
        (IntOp::Or, Flags::DISJOINT) => leaves(BinaryOp::And),
        _ => unreachable!("the verifier refuses `{flag}` on `{op}`"),
    }
}

pub(crate) fn shifts_too_far<D: Domain>(d: &D, amount: &D::Bits) -> D::Bool {
    let width = d.width(amount);
    d.ule(&d.int(width, width.into()), amount)
}

pub(crate) fn compare<D: Domain>(d: &D, predicate: IntPredicate, a: &D::Bits, b: &D::Bits) -> D::Bool {
    match predicate {
        IntPredicate::Eq => d.eq(a, b),
        IntPredicate::Ne => d.ne(a, b),
        IntPredicate::Ult => d.ult(a, b),
        IntPredicate::Ule => d.ule(a, b),
        IntPredicate::Ugt => d.ult(b, a),
        IntPredicate::Uge => d.ule(b, a),
        IntPredicate::Slt => d.slt(a, b),
        IntPredicate::Sle => d.sle(a, b),
        IntPredicate::Sgt => d.slt(b, a),
        IntPredicate::Sge => d.sle(b, a),
    }
}

/// `a` if it stands in `predicate` to `b`, and otherwise `b`: a minimum or a maximum.
pub(crate) fn extremum<D: Domain>(d: &D, predicate: IntPredicate, a: &D::Bits, b: &D::Bits) -> D::Bits {
    d.ite(compare(d, predicate, a, b), a, b)
}

pub(crate) fn in_range<D: Domain>(d: &D, bits: &D::Bits, range: &IntRange) -> D::Bool {
    let length = range.high.binary(BinaryOp::Sub, &range.low);
    d.ult(&d.sub(bits, &d.constant(&range.low)), &d.constant(&length))
}

/// Whether an unsigned number of any width is `value`.
pub(crate) fn equals<D: Domain>(d: &D, bits: &D::Bits, value: u64) -> D::Bool {
    let width = d.width(bits);
    if value.unbounded_shr(width) == 0 { d.eq(bits, &d.int(width, value)) } else { d.truth(false) }
}

/// Whether an unsigned number of any width is below `limit`.
pub(crate) fn is_below<D: Domain>(d: &D, bits: &D::Bits, limit: u64) -> D::Bool {
    let width = d.width(bits);
    if limit.unbounded_shr(width) == 0 { d.ult(bits, &d.int(width, limit)) } else { d.truth(true) }
}

/// Whether truncating to `width` changes the unsigned or `signed` value.
pub(crate) fn loses_bits<D: Domain>(d: &D, bits: &D::Bits, width: u32, signed: bool) -> D::Bool {
    let full = d.width(bits);
    match signed {
        _ if width >= full => d.truth(false),
        true => d.ne(&d.sext(&d.extract(bits, 0, width), full), bits),
        false => d.not(d.is_zero(&d.extract(bits, width, full - width))),
    }
}

pub(crate) fn swap_bytes<D: Domain>(d: &D, bits: &D::Bits) -> D::Bits {
    let bytes = (0..d.width(bits) / 8).map(|index| d.extract(bits, 8 * index, 8));
    bytes.reduce(|high, low| d.concat(&high, &low)).expect("a byte or more")
}
