//! The circuits of word operations. A word lists its least significant bit first.

use bezoar_num::{BinaryOp, Bits, Relation, UnaryOp};

use super::{Gates, Wire};

pub(super) type Word = Vec<Wire>;

pub(super) fn constant(value: &Bits) -> Word {
    (0..value.width()).map(|index| Wire::constant(value.bit(index))).collect()
}

pub(super) fn complement(a: &[Wire]) -> Word {
    a.iter().map(|&bit| !bit).collect()
}

pub(super) fn extended(a: &[Wire], width: usize, fill: Wire) -> Word {
    a.iter().copied().chain(std::iter::repeat(fill)).take(width).collect()
}

pub(super) fn sign(a: &[Wire]) -> Wire {
    a[a.len() - 1]
}

fn reversed(a: &[Wire]) -> Word {
    a.iter().rev().copied().collect()
}

impl Gates {
    pub(super) fn bitwise(
        &mut self,
        gate: impl Fn(&mut Self, Wire, Wire) -> Wire,
        a: &[Wire],
        b: &[Wire],
    ) -> Word {
        a.iter().zip(b).map(|(&a, &b)| gate(self, a, b)).collect()
    }

    pub(super) fn select(&mut self, condition: Wire, then: &[Wire], otherwise: &[Wire]) -> Word {
        self.bitwise(|gates, a, b| gates.mux(condition, a, b), then, otherwise)
    }

    fn any(&mut self, bits: &[Wire]) -> Wire {
        bits.iter().fold(Wire::FALSE, |any, &bit| self.or(any, bit))
    }

    /// A balanced tree, so that tests for nearby constants share most of their gates.
    pub(super) fn equals_constant(&mut self, a: &[Wire], value: &Bits) -> Wire {
        let mut level: Word =
            a.iter().zip(0..).map(|(bit, index)| bit.negated_if(!value.bit(index))).collect();
        while level.len() > 1 {
            level = level.chunks(2).map(|pair| self.and(pair[0], pair[pair.len() - 1])).collect();
        }
        level[0]
    }

    /// Adds `addend` and a carry into `sum`, and returns the carry out.
    fn accumulate(&mut self, sum: &mut [Wire], addend: &[Wire], mut carry: Wire) -> Wire {
        for (a, &b) in sum.iter_mut().zip(addend) {
            let half = self.xor(*a, b);
            (*a, carry) = (self.xor(half, carry), self.majority(*a, b, carry));
        }
        carry
    }

    fn carry_out(&mut self, a: &[Wire], b: &[Wire], carry: Wire) -> Wire {
        a.iter().zip(b).fold(carry, |carry, (&a, &b)| self.majority(a, b, carry))
    }

    fn negate_if(&mut self, condition: Wire, a: &[Wire]) -> Word {
        let mut lower = Wire::FALSE;
        let flip = |&bit: &Wire| {
            let flips = self.and(condition, lower);
            lower = self.or(lower, bit);
            self.xor(bit, flips)
        };
        a.iter().map(flip).collect()
    }

    /// Adds `coefficient * a` into `sum`. A run of ones costs one addition and one subtraction.
    pub(super) fn add_multiple(&mut self, sum: &mut [Wire], coefficient: &Bits, a: &[Wire]) {
        let mut carry = false;
        for shift in 0..coefficient.width() {
            if coefficient.bit(shift) == carry {
                continue;
            }
            let ones_follow = (1..if carry { 2 } else { 3 }).all(|ahead| coefficient.bit(shift + ahead));
            carry = ones_follow || shift + 2 == coefficient.width() && coefficient.is_negative();
            let addend: Word = a.iter().map(|bit| bit.negated_if(carry)).collect();
            self.accumulate(&mut sum[shift as usize..], &addend, Wire::constant(carry));
        }
    }

    pub(super) fn multiply(&mut self, a: &[Wire], b: &[Wire]) -> Word {
        let open = |word: &[Wire]| word.iter().filter(|&&bit| bit != Wire::FALSE).count();
        let (a, b) = if (open(a), a) < (open(b), b) { (a, b) } else { (b, a) };
        let mut product = vec![Wire::FALSE; a.len()];
        for (shift, &bit) in a.iter().enumerate().filter(|&(_, &bit)| bit != Wire::FALSE) {
            let row: Word = b[..b.len() - shift].iter().map(|&other| self.and(bit, other)).collect();
            self.accumulate(&mut product[shift..], &row, Wire::FALSE);
        }
        product
    }

    /// The quotient and remainder, by long division.
    fn divide(&mut self, a: &[Wire], b: &[Wire]) -> (Word, Word) {
        let width = a.len();
        let mut exceeds = vec![Wire::FALSE; width + 1];
        for index in (0..width).rev() {
            exceeds[index] = self.or(exceeds[index + 1], b[index]);
        }
        // A remainder is no longer than a divisor that cannot be zero.
        let longest = match b.contains(&Wire::TRUE) {
            true => exceeds.iter().take_while(|&&bit| bit != Wire::FALSE).count(),
            false => width,
        };
        let (mut quotient, mut remainder, negated) = (vec![Wire::FALSE; width], Word::new(), complement(b));
        for index in (0..width).rev() {
            remainder.insert(0, a[index]);
            let mut difference = remainder.clone();
            let no_borrow = self.accumulate(&mut difference, &negated, Wire::TRUE);
            quotient[index] = self.and(no_borrow, !exceeds[remainder.len()]);
            remainder = self.select(quotient[index], &difference, &remainder);
            remainder.truncate(longest);
        }
        (quotient, extended(&remainder, width, Wire::FALSE))
    }

    fn shift_right(&mut self, a: &[Wire], amount: &[Wire], fill: Wire) -> Word {
        let stages = a.len().next_power_of_two().ilog2() as usize;
        let mut result = a.to_vec();
        for (stage, &bit) in amount[..stages].iter().enumerate() {
            result = self.select(bit, &extended(&result[1 << stage..], a.len(), fill), &result);
        }
        let too_far = self.any(&amount[stages..]);
        self.select(too_far, &vec![fill; a.len()], &result)
    }

    /// A division, remainder or shift.
    pub(super) fn binary(&mut self, op: BinaryOp, a: &[Wire], b: &[Wire]) -> Word {
        match op {
            BinaryOp::UDiv => self.divide(a, b).0,
            BinaryOp::URem => self.divide(a, b).1,
            BinaryOp::SDiv | BinaryOp::SRem => {
                let (x, y) = (self.negate_if(sign(a), a), self.negate_if(sign(b), b));
                let (quotient, remainder) = self.divide(&x, &y);
                let signs_differ = self.xor(sign(a), sign(b));
                match op {
                    BinaryOp::SDiv => self.negate_if(signs_differ, &quotient),
                    _ => self.negate_if(sign(a), &remainder),
                }
            }
            BinaryOp::Shl => reversed(&self.shift_right(&reversed(a), b, Wire::FALSE)),
            BinaryOp::LShr => self.shift_right(a, b, Wire::FALSE),
            BinaryOp::AShr => self.shift_right(a, b, sign(a)),
            _ => unreachable!("{op:?} has a node of its own"),
        }
    }

    fn count_ones(&mut self, a: &[Wire]) -> Word {
        if a.len() == 1 {
            return a.to_vec();
        }
        let (low, high) = a.split_at(a.len() / 2);
        let (low, mut sum) = (self.count_ones(low), self.count_ones(high));
        let addend = extended(&low, sum.len(), Wire::FALSE);
        let carry = self.accumulate(&mut sum, &addend, Wire::FALSE);
        sum.push(carry);
        sum
    }

    fn trailing_zeros(&mut self, a: &[Wire]) -> Word {
        let count = |value: usize| constant(&Bits::new(a.len().ilog2() + 1, value as u128));
        a.iter()
            .enumerate()
            .rfold(count(a.len()), |above, (index, &bit)| self.select(bit, &count(index), &above))
    }

    /// A count or a reversal of bits.
    pub(super) fn unary(&mut self, op: UnaryOp, a: &[Wire]) -> Word {
        let result = match op {
            UnaryOp::CountOnes => self.count_ones(a),
            UnaryOp::LeadingZeros => self.trailing_zeros(&reversed(a)),
            UnaryOp::TrailingZeros => self.trailing_zeros(a),
            UnaryOp::ReverseBits => reversed(a),
            UnaryOp::Not | UnaryOp::Neg => unreachable!("{op:?} has a node of its own"),
        };
        extended(&result, a.len(), Wire::FALSE)
    }

    pub(super) fn relates(&mut self, relation: Relation, a: &[Wire], b: &[Wire]) -> Wire {
        let top = a.len() - 1;
        match relation {
            Relation::Eq => {
                let differences = self.bitwise(Self::xor, a, b);
                !self.any(&differences)
            }
            Relation::Ult => !self.carry_out(a, &complement(b), Wire::TRUE),
            Relation::Slt => {
                let below = self.relates(Relation::Ult, &a[..top.max(1)], &b[..top.max(1)]);
                self.majority(a[top], !b[top], if top == 0 { Wire::FALSE } else { below })
            }
            Relation::UAddOverflows => self.carry_out(a, b, Wire::FALSE),
            Relation::SAddOverflows => self.signed_carry(a, b, Wire::FALSE),
            Relation::SSubOverflows => self.signed_carry(a, &complement(b), Wire::TRUE),
            Relation::UMulOverflows => {
                let product =
                    self.multiply(&extended(a, top + 2, Wire::FALSE), &extended(b, top + 2, Wire::FALSE));
                let too_long = self.lengths_exceed(a, b);
                self.or(too_long, sign(&product))
            }
            Relation::SMulOverflows => {
                let product = self.multiply(&extended(a, top + 2, sign(a)), &extended(b, top + 2, sign(b)));
                let [x, y] = [a, b].map(|word| self.bitwise(Self::xor, &word[..top], &vec![sign(word); top]));
                let (too_long, sign_lost) =
                    (self.lengths_exceed(&x, &y), self.xor(product[top], product[top + 1]));
                self.or(too_long, sign_lost)
            }
        }
    }

    /// Whether the carries into and out of the sign bit differ.
    fn signed_carry(&mut self, a: &[Wire], b: &[Wire], carry: Wire) -> Wire {
        let into = self.carry_out(&a[..a.len() - 1], b, carry);
        let out = self.majority(sign(a), sign(b), into);
        self.xor(into, out)
    }

    /// Whether the product of the highest set bits alone is out of range.
    fn lengths_exceed(&mut self, a: &[Wire], b: &[Wire]) -> Wire {
        let (mut high, mut exceeds) = (Wire::FALSE, Wire::FALSE);
        for (&x, &y) in a.iter().rev().zip(b.iter().skip(1)) {
            high = self.or(high, x);
            let both = self.and(high, y);
            exceeds = self.or(exceeds, both);
        }
        exceeds
    }
}
