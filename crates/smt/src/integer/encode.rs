//! Terms as integers. A word becomes a residue: a polynomial congruent to it modulo `2^width`.

use std::time::Instant;

use bezoar_num::{BinaryOp, Relation};
use dashu_int::IBig;
use dashu_int::ops::BitTest;
use num_traits::Signed;
use rustc_hash::FxHashMap;

use super::polynomial::{Interval, Polynomial, Value, from_bits, power_of_two};
use super::system::System;
use crate::bit::Wire;
use crate::term::{Cone, Op};
use crate::{GaveUp, Term, Terms};

/// A residue with more summands, a wider range or a higher degree is forgotten.
const MAX_SUMMANDS: usize = 200;
const MAX_BITS: usize = 2100;
const MAX_DEGREE: usize = 6;
const MAX_SIZE: usize = 60_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Reading {
    Unsigned,
    Signed,
}

impl Reading {
    fn range(self, width: u32) -> Interval {
        let least = if self == Self::Signed { -power_of_two(width - 1) } else { IBig::ZERO };
        Interval::new(least.clone(), least + power_of_two(width) - 1)
    }
}

/// An integer that several terms may be built on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Shared {
    Residue(Term),
    /// Rounded toward zero.
    Quotient(Reading, Term, Term),
    /// Two to the power of a shift amount, or zero if the amount is too large.
    Power(Term),
    /// The bitwise "and" of two terms.
    Overlap(Term, Term),
}

pub(super) struct Encoder<'t> {
    terms: &'t Terms,
    pub(super) system: System,
    /// How to read words where either way would do.
    reading: Reading,
    values: FxHashMap<Shared, Value>,
    truths: FxHashMap<Term, Wire>,
}

impl<'t> Encoder<'t> {
    pub(super) fn new(terms: &'t Terms, cone: &Cone, deadline: Instant) -> Result<Self, GaveUp> {
        let vote = |op| match op {
            Op::Binary(BinaryOp::SDiv | BinaryOp::SRem) | Op::Relation(Relation::SMulOverflows) => 10,
            Op::Binary(BinaryOp::UDiv | BinaryOp::URem) | Op::Relation(Relation::UMulOverflows) => -10,
            Op::SignExtend | Op::Binary(BinaryOp::AShr) => 1,
            Op::Relation(Relation::Slt | Relation::SAddOverflows | Relation::SSubOverflows) => 1,
            Op::Relation(Relation::Ult) | Op::Binary(BinaryOp::LShr) => -1,
            _ => 0,
        };
        let is_signed = cone.entries.iter().map(|entry| vote(entry.op)).sum::<i32>() > 0;
        let reading = if is_signed { Reading::Signed } else { Reading::Unsigned };
        let mut this = Self {
            terms,
            system: System::default(),
            reading,
            values: FxHashMap::default(),
            truths: FxHashMap::default(),
        };
        // In this order, no translation recurses far.
        for entry in &cone.entries {
            GaveUp::check(deadline)?;
            if this.system.size > MAX_SIZE {
                return Err(GaveUp::TooLarge);
            }
            match entry.width {
                1 => drop(this.truth(entry.term)),
                width if width as usize > MAX_BITS / 2 => return Err(GaveUp::TooLarge),
                _ => drop(this.residue(entry.term)),
            }
        }
        Ok(this)
    }

    pub(super) fn known_truth(&self, term: Term) -> Option<Wire> {
        self.truths.get(&term).copied()
    }

    pub(super) fn known_residue(&self, term: Term) -> Option<&Polynomial> {
        self.values.get(&Shared::Residue(term)).map(|value| &value.polynomial)
    }

    fn shared(&mut self, key: Shared, make: impl FnOnce(&mut Self) -> Value) -> Value {
        self.values.get(&key).cloned().unwrap_or_else(|| {
            let value = make(self);
            self.values.insert(key, value.clone());
            value
        })
    }

    fn read(&mut self, reading: Reading, term: Term) -> Value {
        let (residue, width) = (self.residue(term), self.terms.width_of(term));
        self.system.wrap(&residue, width, reading.range(width).min)
    }

    fn read_operands(&mut self, reading: Reading, term: Term) -> [Value; 2] {
        [0, 1].map(|index| self.read(reading, self.terms.child(term, index)))
    }

    pub(super) fn truth(&mut self, term: Term) -> Wire {
        if let Some(wire) = self.known_truth(term) {
            return wire;
        }
        let args = self.terms.children(term);
        let wire = match self.terms.op(term) {
            Op::Constant => Wire::constant(term == Term::TRUE),
            op @ (Op::Not | Op::And | Op::Xor | Op::Ite) => {
                let inputs: Vec<Wire> = args.iter().map(|&arg| self.truth(arg)).collect();
                let gates = &mut self.system.gates;
                match op {
                    Op::Not => !inputs[0],
                    Op::And => inputs.iter().fold(Wire::TRUE, |all, &input| gates.and(all, input)),
                    Op::Xor => inputs.iter().fold(Wire::FALSE, |all, &input| gates.xor(all, input)),
                    _ => gates.mux(inputs[0], inputs[1], inputs[2]),
                }
            }
            Op::Relation(relation) => self.relation(relation, term),
            Op::Extract(index) => {
                let residue = self.residue(args[0]);
                let signed = self.system.wrap(&residue, index + 1, Reading::Signed.range(index + 1).min);
                self.system.less(&signed, &Value::constant(0))
            }
            _ => self.system.gates.input(),
        };
        self.truths.insert(term, wire);
        wire
    }

    fn relation(&mut self, relation: Relation, term: Term) -> Wire {
        let reading = match relation {
            Relation::Eq => self.reading,
            Relation::Ult | Relation::UAddOverflows | Relation::UMulOverflows => Reading::Unsigned,
            _ => Reading::Signed,
        };
        let [a, b] = self.read_operands(reading, term);
        let exact = match relation {
            Relation::Eq => return self.system.equal(&a, &b),
            Relation::Ult | Relation::Slt => return self.system.less(&a, &b),
            Relation::UAddOverflows | Relation::SAddOverflows => &a + &b,
            Relation::SSubOverflows => &a - &b,
            _ if a.polynomial.summands().len() * b.polynomial.summands().len() > MAX_SUMMANDS => {
                return self.system.gates.input();
            }
            Relation::UMulOverflows | Relation::SMulOverflows => self.system.multiply(&a, &b),
        };
        let range = reading.range(self.terms.width_of(self.terms.child(term, 0)));
        !self.system.between(&Value::constant(range.min), &exact, &Value::constant(range.max + 1))
    }

    fn residue(&mut self, term: Term) -> Value {
        let is_modest = |value: &Value| {
            value.polynomial.summands().iter().all(|(monomial, _)| monomial.len() <= MAX_DEGREE)
                && value.polynomial.summands().len() <= MAX_SUMMANDS
                && value.range.min.bit_len().max(value.range.max.bit_len()) <= MAX_BITS
        };
        self.shared(Shared::Residue(term), |this| {
            this.translate(term).filter(is_modest).unwrap_or_else(|| this.opaque(term))
        })
    }

    /// An unknown that has nothing but the term's bounds.
    fn opaque(&mut self, term: Term) -> Value {
        let (min, max) = self.terms.unsigned_bounds(term);
        let range = match self.reading {
            Reading::Signed if min.is_negative() != max.is_negative() => self.reading.range(min.width()),
            _ => Interval::new(from_bits(&min.zext(min.width() + 1)), from_bits(&max.zext(max.width() + 1))),
        };
        self.system.define(range, |_, _| Wire::TRUE)
    }

    fn translate(&mut self, term: Term) -> Option<Value> {
        let (terms, args) = (self.terms, self.terms.children(term));
        Some(match terms.op(term) {
            Op::Constant => Value::constant(from_bits(&terms.value(term)?)),
            Op::Not => &Value::constant(-1) - &self.residue(args[0]),
            Op::Extract(low) => {
                let whole = self.residue(args[0]);
                self.system.floor(&whole, &power_of_two(low))
            }
            _ if terms.width_of(term) == 1 => {
                let holds = self.truth(term);
                self.system.choose(holds, &Value::constant(1), &Value::constant(0))
            }
            Op::Sum => args[1..].chunks(2).fold(self.residue(args[0]), |sum, pair| {
                &sum + &(&self.residue(pair[0]) * &self.residue(pair[1]))
            }),
            Op::Product => args[1..].iter().try_fold(self.read(self.reading, args[0]), |product, &arg| {
                let factor = self.read(self.reading, arg);
                let size = product.polynomial.summands().len() * factor.polynomial.summands().len();
                (size <= MAX_SUMMANDS).then(|| self.system.multiply(&product, &factor))
            })?,
            Op::Concat => args.iter().rfold(Value::constant(0), |high, &part| {
                &(&high * &Value::power_of_two(terms.width_of(part))) + &self.read(Reading::Unsigned, part)
            }),
            Op::SignExtend => self.read(Reading::Signed, args[0]),
            Op::Ite => {
                let [then, otherwise] = [args[1], args[2]].map(|arm| self.read(self.reading, arm));
                let condition = self.truth(args[0]);
                self.system.choose(condition, &then, &otherwise)
            }
            op @ (Op::And | Op::Xor) if args.len() == 2 => self.bitwise(op, term),
            op @ Op::Binary(shift) if op.is_shift() => self.shift(shift, args[0], args[1]),
            Op::Binary(op) => self.division(op, term),
            _ => return None,
        })
    }

    /// `a ^ b` is `a + b - 2 * (a & b)`, and `!a & b` is `b - (a & b)`.
    fn bitwise(&mut self, op: Op, term: Term) -> Value {
        let mut operands = [0, 1].map(|index| self.terms.strip_not(self.terms.child(term, index)));
        operands.sort_unstable();
        let [(x, not_x), (y, not_y)] = operands;
        let [a, b] = [x, y].map(|operand| self.read(Reading::Unsigned, operand));
        let range = Reading::Unsigned.range(self.terms.width_of(term));
        let ones = Value::constant(range.max.clone());
        let both = self.shared(Shared::Overlap(x, y), |this| {
            this.system.define(Interval::new(0, (&a.range.max).min(&b.range.max).clone()), |system, both| {
                let facts = [
                    system.at_most(both, &a),
                    system.at_most(both, &b),
                    system.at_most(&(&(&a + &b) - both), &ones),
                ];
                facts.into_iter().fold(Wire::TRUE, |all, fact| system.gates.and(all, fact))
            })
        });
        let either = &(&a + &b) - &both;
        let result = match (op, not_x, not_y) {
            (Op::And, false, false) => both,
            (Op::And, true, false) => &b - &both,
            (Op::And, false, true) => &a - &both,
            (Op::And, true, true) => &ones - &either,
            _ if not_x == not_y => &either - &both,
            _ => &ones - &(&either - &both),
        };
        result.within(&range)
    }

    fn shift(&mut self, op: BinaryOp, a: Term, amount: Term) -> Value {
        let (width, zero) = (self.terms.width_of(a), Value::constant(0));
        let count = self.read(Reading::Unsigned, amount);
        let in_range = self.system.less(&count, &Value::constant(width));
        let power = self.shared(Shared::Power(amount), |this| {
            this.system.define(Interval::new(0, power_of_two(width - 1)), |system, power| {
                let (grows, vanishes) = (system.less(&count, power), system.at_most(power, &zero));
                system.gates.mux(in_range, grows, vanishes)
            })
        });
        let reading = match op {
            BinaryOp::Shl => self.reading,
            BinaryOp::LShr => Reading::Unsigned,
            _ => Reading::Signed,
        };
        let a = self.read(reading, a);
        if op == BinaryOp::Shl {
            return self.system.multiply(&a, &power);
        }
        self.system.define(a.range.hull(&zero.range), |system, quotient| {
            let remainder = &a - &system.multiply(quotient, &power);
            let divides = system.between(&zero, &remainder, &power);
            let [minus_one, zero] = [-1, 0].map(Value::constant);
            let (is_negative, all_ones, none) =
                (system.less(&a, &zero), system.equal(quotient, &minus_one), system.equal(quotient, &zero));
            let fills = system.gates.mux(is_negative, all_ones, none);
            system.gates.mux(in_range, divides, fills)
        })
    }

    fn division(&mut self, op: BinaryOp, term: Term) -> Value {
        let reading =
            if matches!(op, BinaryOp::UDiv | BinaryOp::URem) { Reading::Unsigned } else { Reading::Signed };
        let [a, b] = self.read_operands(reading, term);
        let key = Shared::Quotient(reading, self.terms.child(term, 0), self.terms.child(term, 1));
        let quotient = self.shared(key, |this| {
            match b.polynomial.is_constant() && b.range.min.is_positive() && !a.range.min.is_negative() {
                true => this.system.floor(&a, &b.polynomial.offset()),
                false => this.quotient(reading, this.terms.width_of(term), &a, &b),
            }
        });
        if matches!(op, BinaryOp::UDiv | BinaryOp::SDiv) {
            return quotient;
        }
        (&a - &(&quotient * &b)).within(&a.range.hull(&Interval::new(0, 0)))
    }

    /// The quotient rounded toward zero, with the result that [`BinaryOp`] gives for a zero divisor.
    fn quotient(&mut self, reading: Reading, width: u32, a: &Value, b: &Value) -> Value {
        let [zero, one] = [0, 1].map(Value::constant);
        let limits = reading.range(width);
        let (range, of_natural) = match reading {
            Reading::Unsigned => (limits.clone(), Value::constant(limits.max)),
            Reading::Signed => (Interval::new(limits.min, limits.max + 1), Value::constant(-1)),
        };
        let range = if b.range.min.is_positive() { a.range.hull(&zero.range) } else { range };
        self.system.define(range, |system, quotient| {
            let remainder = a - &system.multiply(quotient, b);
            let (a_negative, b_negative, b_positive) =
                (system.less(a, &zero), system.less(b, &zero), system.less(&zero, b));
            let mut by_dividend = |magnitude: &Value, applies: Wire| {
                let mut fits = |wanted: Wire, remainder: &Value| match system.gates.and(applies, wanted) {
                    Wire::FALSE => Wire::TRUE,
                    _ => system.between(&zero, remainder, magnitude),
                };
                let (below, above) = (fits(a_negative, &(&zero - &remainder)), fits(!a_negative, &remainder));
                system.gates.mux(a_negative, below, above)
            };
            let (by_positive, by_negative) =
                (by_dividend(b, b_positive), by_dividend(&(&zero - b), b_negative));
            let (is_one, is_ones) = (system.equal(quotient, &one), system.equal(quotient, &of_natural));
            let by_zero = system.gates.mux(a_negative, is_one, is_ones);
            let otherwise = system.gates.mux(b_negative, by_negative, by_zero);
            let shrinks = system.at_most(quotient, a);
            let shrinks = system.gates.or(a_negative, shrinks);
            let by_positive = system.gates.and(by_positive, shrinks);
            system.gates.mux(b_positive, by_positive, otherwise)
        })
    }
}
