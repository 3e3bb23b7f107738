//! What is known of a term's value from its structure: fixed bits, and an interval.

use bezoar_num::{BinaryOp, Bits, UnaryOp};

use super::{Op, Term};

/// An over-approximation of a term's values. It says nothing of a term wider than [`Self::MAX_WIDTH`].
#[derive(Clone, Copy, Debug)]
#[repr(Rust, packed(4))]
pub(crate) struct Facts {
    width: u32,
    zeros: u128,
    ones: u128,
    /// The value is `start + n` for some `n` up to `span`. The sum may wrap, so that one interval
    /// serves both the signed and the unsigned reading.
    start: u128,
    span: u128,
}

fn mask(width: u32) -> u128 {
    !u128::MAX.unbounded_shl(width)
}

impl Facts {
    pub(crate) const MAX_WIDTH: u32 = u128::BITS;

    pub(super) fn unknown(width: u32) -> Self {
        Self { width, zeros: 0, ones: 0, start: 0, span: mask(width) }
    }

    pub(super) fn of_constant(value: &Bits) -> Self {
        let width = value.width();
        match value.to_u128() {
            Some(ones) if width <= Self::MAX_WIDTH => {
                Self { width, zeros: !ones & mask(width), ones, start: ones, span: 0 }
            }
            _ => Self::unknown(width),
        }
    }

    #[inline]
    pub(super) fn value(&self) -> Option<Bits> {
        (self.width <= Self::MAX_WIDTH && self.known() == self.mask())
            .then(|| Bits::new(self.width, self.ones))
    }

    pub(crate) fn zeros(&self) -> u128 {
        self.zeros
    }

    pub(crate) fn ones(&self) -> u128 {
        self.ones
    }

    pub(crate) fn known(&self) -> u128 {
        self.zeros | self.ones
    }

    pub(crate) fn mask(&self) -> u128 {
        mask(self.width)
    }

    pub(crate) fn unsigned(&self) -> (u128, u128) {
        let (min, max) = (self.ones, self.mask() & !self.zeros);
        if self.span > self.mask() - self.start {
            (min, max)
        } else {
            (min.max(self.start), max.min(self.start + self.span))
        }
    }

    pub(crate) fn signed(&self) -> (i128, i128) {
        let sign = 1 << (self.width - 1);
        let swap = (self.zeros ^ self.ones) & sign;
        let biased =
            Self { zeros: self.zeros ^ swap, ones: self.ones ^ swap, start: self.start ^ sign, ..*self };
        let (min, max) = biased.unsigned();
        (min.wrapping_sub(sign) as i128, max.wrapping_sub(sign) as i128)
    }

    /// Whether the two can have no value in common.
    pub(crate) fn excludes(&self, other: &Self) -> bool {
        let starts_outside = |a: &Self, b: &Self| a.start.wrapping_sub(b.start) & a.mask() > b.span;
        self.zeros & other.ones | self.ones & other.zeros != 0
            || starts_outside(self, other) && starts_outside(other, self)
    }

    fn with_bits(self, zeros: u128, ones: u128) -> Self {
        Self { zeros: zeros & self.mask(), ones: ones & self.mask(), ..self }
    }

    fn with_span(self, start: u128, span: Option<u128>) -> Self {
        match span {
            Some(span) if span < self.span => Self { start: start & self.mask(), span, ..self },
            _ => self,
        }
    }

    fn between(self, min: u128, max: u128) -> Self {
        self.with_span(min, Some(max.wrapping_sub(min)))
    }

    fn between_signed(self, min: i128, max: i128) -> Self {
        self.between(min as u128, max as u128)
    }

    /// Lets the bits and the interval sharpen each other.
    fn tightened(self) -> Self {
        let (min, max) = self.unsigned();
        let shared = !mask(u128::BITS - (min ^ max).leading_zeros());
        self.with_bits(self.zeros | !min & shared, self.ones | min & shared).between(min, max)
    }

    pub(super) fn of<'a>(op: Op, width: u32, args: &[Term], facts: impl Fn(Term) -> &'a Self) -> Self {
        let any = Self::unknown(width);
        if width == 1 && op != Op::Ite && !matches!(op, Op::Extract(_))
            || width > Self::MAX_WIDTH
            || args.iter().any(|&arg| facts(arg).width > Self::MAX_WIDTH)
        {
            return any;
        }
        let arg = |index: usize| facts(args[index]);
        let fold =
            |step: fn(Self, &Self) -> Self| args[1..].iter().map(|&arg| facts(arg)).fold(*arg(0), step);
        let result = match op {
            Op::Not => {
                let a = arg(0);
                any.with_bits(a.ones, a.zeros).with_span(!a.start.wrapping_add(a.span), Some(a.span))
            }
            Op::And => fold(Self::and),
            Op::Xor => fold(Self::xor),
            Op::Product => fold(Self::times),
            Op::Concat => fold(Self::below),
            Op::Sum => {
                args[1..].chunks(2).fold(*arg(0), |sum, pair| sum.plus(facts(pair[0]).ones, facts(pair[1])))
            }
            Op::Unary(UnaryOp::ReverseBits) => any,
            Op::Unary(_) => any.between(0, width.into()),
            Op::Binary(op) => arg(0).binary(op, arg(1)),
            Op::Extract(low) => arg(0).extract(low, width),
            Op::SignExtend => {
                let (a, (min, max)) = (arg(0), arg(0).signed());
                any.with_bits(a.zeros, a.ones).between_signed(min, max)
            }
            Op::Ite => arg(1).either(arg(2)),
            Op::Float(op)
                if crate::float::is_positive(op, |index| arg(index).zeros >> (arg(index).width - 1) == 1) =>
            {
                any.with_bits(1 << (width - 1), 0)
            }
            Op::Constant | Op::Variable | Op::Apply(_) | Op::Relation(_) | Op::Float(_) => any,
        };
        result.tightened()
    }

    fn and(self, other: &Self) -> Self {
        Self::unknown(self.width)
            .with_bits(self.zeros | other.zeros, self.ones & other.ones)
            .between(0, self.unsigned().1.min(other.unsigned().1))
    }

    fn xor(self, other: &Self) -> Self {
        let (known, value) = (self.known() & other.known(), self.ones ^ other.ones);
        Self::unknown(self.width).with_bits(known & !value, known & value)
    }

    fn times(self, other: &Self) -> Self {
        let low_zeros = mask(self.zeros.trailing_ones() + other.zeros.trailing_ones());
        let mut result = Self::unknown(self.width).with_bits(low_zeros, self.ones & other.ones & 1);
        let ((a_min, a_max), (b_min, b_max)) = (self.unsigned(), other.unsigned());
        if let Some(max) = a_max.checked_mul(b_max) {
            result = result.between(a_min * b_min, max);
        }
        match self.signed_products(other) {
            Some((min, max)) => result.between_signed(min, max),
            None => result,
        }
    }

    /// The bounds of the exact signed product, if they fit 128 bits.
    pub(crate) fn signed_products(&self, other: &Self) -> Option<(i128, i128)> {
        let ((a, b), (c, d)) = (self.signed(), other.signed());
        let corners = [a.checked_mul(c)?, a.checked_mul(d)?, b.checked_mul(c)?, b.checked_mul(d)?];
        corners.into_iter().min().zip(corners.into_iter().max())
    }

    /// `self + coefficient * other`.
    fn plus(self, coefficient: u128, other: &Self) -> Self {
        let low = mask(
            self.known().trailing_ones().min(coefficient.trailing_zeros() + other.known().trailing_ones()),
        );
        let value = self.ones.wrapping_add(coefficient.wrapping_mul(other.ones));
        let negated = coefficient.wrapping_neg() & self.mask();
        let first = if negated < coefficient { other.start.wrapping_add(other.span) } else { other.start };
        let span =
            coefficient.min(negated).checked_mul(other.span).and_then(|span| span.checked_add(self.span));
        Self::unknown(self.width)
            .with_bits(low & !value, low & value)
            .with_span(self.start.wrapping_add(coefficient.wrapping_mul(first)), span)
    }

    fn below(self, high: &Self) -> Self {
        let join = |high: u128, low: u128| high << self.width | low;
        let (min, max) = self.unsigned();
        Self::unknown(self.width + high.width)
            .with_bits(join(high.zeros, self.zeros), join(high.ones, self.ones))
            .with_span(join(high.start, min), Some(join(high.span, max - min)))
    }

    fn extract(&self, low: u32, width: u32) -> Self {
        let ((min, max), (least, greatest)) = (self.unsigned(), self.signed());
        Self::unknown(width)
            .with_bits(self.zeros >> low, self.ones >> low)
            .between(min >> low, max >> low)
            .between_signed(least >> low, greatest >> low)
    }

    fn either(&self, other: &Self) -> Self {
        let (a, b, c, d) = (self.unsigned(), other.unsigned(), self.signed(), other.signed());
        Self::unknown(self.width)
            .with_bits(self.zeros & other.zeros, self.ones & other.ones)
            .between(a.0.min(b.0), a.1.max(b.1))
            .between_signed(c.0.min(d.0), c.1.max(d.1))
    }

    fn binary(&self, op: BinaryOp, other: &Self) -> Self {
        let any = Self::unknown(self.width);
        let ((min, max), (other_min, other_max)) = (self.unsigned(), other.unsigned());
        let (least, greatest) = self.signed();
        let amount = |bound: u128| bound.min(self.width.into()) as u32;
        match op {
            BinaryOp::UDiv if other_min > 0 => any.between(min / other_max, max / other_min),
            BinaryOp::URem if other_min > 0 => any.between(0, max.min(other_max - 1)),
            BinaryOp::URem => any.between(0, max),
            BinaryOp::SDiv => match other.signed() {
                (divisor @ 1.., _) => any.between_signed(least.min(0) / divisor, greatest.max(0) / divisor),
                _ => any,
            },
            BinaryOp::SRem => match other.signed() {
                (1.., divisor) => {
                    any.between_signed(least.clamp(1 - divisor, 0), greatest.clamp(0, divisor - 1))
                }
                _ => any.between_signed(least.min(0), greatest.max(0)),
            },
            BinaryOp::Shl => {
                let high = !mask(u128::BITS - max.leading_zeros() + amount(other_max));
                any.with_bits(high | mask(self.zeros.trailing_ones() + amount(other_min)), 0)
            }
            BinaryOp::LShr => {
                any.between(min.unbounded_shr(amount(other_max)), max.unbounded_shr(amount(other_min)))
            }
            BinaryOp::AShr => any.between_signed(least.min(0), greatest.max(-1)),
            _ => any,
        }
    }
}
