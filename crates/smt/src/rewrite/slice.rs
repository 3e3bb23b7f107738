//! Extraction, concatenation and sign extension.

use bezoar_num::{Bits, Domain};

use super::Linear;
use crate::term::{Args, Op, Term, Terms};

/// A concatenation is flattened into another if it has at most this many parts.
const FLATTEN: usize = 256;

impl Terms {
    /// The term that `a` is cut from, and from which bit.
    pub(crate) fn as_slice(&self, a: Term) -> (Term, u32) {
        if let Op::Extract(low) = self.op(a) { (self.child(a, 0), low) } else { (a, 0) }
    }

    pub(crate) fn slice(&self, a: Term, low: u32, width: u32) -> Term {
        debug_assert!(width > 0 && low + width <= self.width_of(a));
        if width == self.width_of(a) {
            return a;
        }
        let rewritten = match self.op(a) {
            Op::Constant => self.value(a).map(|value| self.literal(&value.extract(low, width))),
            Op::Not => Some(self.complement(self.slice(self.child(a, 0), low, width))),
            Op::Extract(inner) => Some(self.slice(self.child(a, 0), inner + low, width)),
            Op::Concat => Some(self.slice_of_parts(a, low, width)),
            Op::SignExtend => Some(self.slice_of_extension(self.child(a, 0), low, width)),
            Op::Sum | Op::Product if low == 0 => self.truncate_arithmetic(a, width),
            Op::Ite => self.map_constant_arms(a, |arm| self.slice(arm, low, width)),
            Op::And | Op::Xor => self.slice_of_masked(a, low, width),
            _ => None,
        };
        rewritten.unwrap_or_else(|| self.intern(Op::Extract(low), width, &[a]))
    }

    fn slice_of_parts(&self, a: Term, low: u32, width: u32) -> Term {
        let (mut pieces, mut start) = (Args::new(), 0);
        for part in self.children(a) {
            let end = start + self.width_of(part);
            let (from, to) = (low.max(start), (low + width).min(end));
            if from < to {
                pieces.push(self.slice(part, from - start, to - from));
            }
            start = end;
        }
        self.join(&pieces)
    }

    fn slice_of_extension(&self, inner: Term, low: u32, width: u32) -> Term {
        let low = low.min(self.width_of(inner) - 1);
        self.sign_extend(self.slice(inner, low, width.min(self.width_of(inner) - low)), width)
    }

    /// A slice passes through a mask or a flip that is all zeros or all ones across it.
    fn slice_of_masked(&self, a: Term, low: u32, width: u32) -> Option<Term> {
        let &[x, y] = &self.children(a)[..] else { return None };
        let constant = self.value(x).or_else(|| self.value(y))?.extract(low, width);
        (constant.is_zero() || constant.is_ones()).then_some(())?;
        self.recursively(|| self.build(self.op(a), width, &[x, y].map(|arg| self.slice(arg, low, width))))
    }

    /// The low bits of a sum or product need only the low bits of its operands.
    fn truncate_arithmetic(&self, a: Term, width: u32) -> Option<Term> {
        if let Some(&known) = self.truncations.borrow().get(&(a, width)) {
            return Some(known);
        }
        let result = self.recursively(|| {
            let args: Args = self.children(a).iter().map(|&arg| self.slice(arg, 0, width)).collect();
            self.build(self.op(a), width, &args)
        })?;
        self.truncations.borrow_mut().insert((a, width), result);
        Some(result)
    }

    /// Concatenates `parts`, given least significant first.
    pub(crate) fn join(&self, parts: &[Term]) -> Term {
        let mut joined = Args::new();
        let mut push = |mut part: Term| {
            while let Some(fused) = joined.last().and_then(|&low| self.fuse(low, part)) {
                joined.pop();
                part = fused;
            }
            joined.push(part);
        };
        for &part in parts {
            match (self.op(part) == Op::Concat).then(|| self.children(part)) {
                Some(nested) if nested.len() <= FLATTEN => nested.into_iter().for_each(&mut push),
                _ => push(part),
            }
        }
        match joined[..] {
            [only] => only,
            _ => self.intern(Op::Concat, joined.iter().map(|&part| self.width_of(part)).sum(), &joined),
        }
    }

    /// Two neighbouring parts as one.
    fn fuse(&self, low: Term, high: Term) -> Option<Term> {
        if let Some((low, high)) = self.value(low).zip(self.value(high)) {
            return Some(self.literal(&high.concat(&low)));
        }
        self.fuse_slices(low, high).filter(|&fused| self.op(fused) != Op::Concat)
    }

    /// Adjacent slices of one term are one slice, even if the lower one has been rewritten.
    fn fuse_slices(&self, low: Term, high: Term) -> Option<Term> {
        let (inner, negated) = self.strip_not(high);
        let (source, start) = self.as_slice(inner);
        let (low_width, high_width) = (self.width_of(low), self.width_of(high));
        let start = start.checked_sub(low_width)?;
        let is_below = match self.op(source) {
            _ if self.is_constant(low) => {
                let known = self.facts(source);
                let value = self.value(self.complement_if(negated, low))?;
                let cut = |bits: u128| Bits::new(low_width, bits.unbounded_shr(start));
                cut(known.known()).is_ones() && cut(known.ones()) == value
            }
            Op::Sum | Op::Product if start == 0 => {
                let truncated = self.truncations.borrow().get(&(source, low_width)).copied();
                truncated.is_some_and(|truncated| self.complement_if(negated, truncated) == low)
            }
            _ => {
                let (low, low_negated) = self.strip_not(low);
                low_negated == negated && self.as_slice(low) == (source, start)
            }
        };
        is_below.then(|| self.complement_if(negated, self.slice(source, start, low_width + high_width)))
    }

    pub(crate) fn sign_extend(&self, a: Term, width: u32) -> Term {
        if width == self.width_of(a) {
            return a;
        }
        let rewritten = match self.op(a) {
            Op::Constant => self.value(a).map(|value| self.literal(&value.sext(width))),
            Op::Not => Some(self.complement(self.sign_extend(self.child(a, 0), width))),
            Op::SignExtend => Some(self.sign_extend(self.child(a, 0), width)),
            _ if self.leading_zeros(a) > 0 => Some(self.zext(&a, width)),
            _ => self.map_constant_arms(a, |arm| self.sign_extend(arm, width)),
        };
        rewritten.unwrap_or_else(|| self.intern(Op::SignExtend, width, &[a]))
    }

    /// A concatenation of constants around one other part, read as a sum.
    pub(super) fn linear_of_parts(&self, a: Term) -> Option<Linear> {
        let width = self.width_of(a);
        let (mut constant, mut open, mut offset) = (Bits::zero(width), None, 0);
        for part in self.children(a) {
            match self.value(part) {
                Some(value) => {
                    constant = constant.binary(bezoar_num::BinaryOp::Or, &value.zext(width).shl(offset))
                }
                None if open.is_none() => open = Some((part, offset)),
                None => return None,
            }
            offset += self.width_of(part);
        }
        let (part, offset) = open?;
        let (inner, negated) = self.strip_not(part);
        if offset == 0 && constant.is_zero() && !negated {
            return None;
        }
        let (scale, part_width) = (Bits::power_of_two(width, offset), self.width_of(part));
        let mut sum = Linear::constant(constant);
        if offset + part_width == width {
            sum.add(&scale, &self.recursively(|| self.linear_with_low_bits(part, width))?);
        } else if negated {
            sum.add(&scale, &Linear::constant(Bits::ones(part_width).zext(width)));
            sum.add(&scale.unary(bezoar_num::UnaryOp::Neg), &Linear::atom(self.zext(&inner, width), width));
        } else {
            sum.add(&scale, &Linear::atom(self.zext(&part, width), width));
        }
        Some(sum)
    }

    /// Some sum of `width` bits whose low bits are `a`. It undoes a truncation where it can.
    fn linear_with_low_bits(&self, a: Term, width: u32) -> Linear {
        match self.op(a) {
            Op::Not => self.linear_with_low_bits(self.child(a, 0), width).complemented(),
            Op::Extract(0) => self.linear(self.resize(&self.child(a, 0), width)),
            Op::SignExtend => self.linear(self.sign_extend(a, width)),
            _ => self.linear(self.zext(&a, width)),
        }
    }
}
