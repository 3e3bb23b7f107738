//! What every operation that computes a float has in common, and the arithmetic itself.

use std::cell::RefCell;

use bezoar_ir::Flags;
use bezoar_num::{Domain, FloatOp, Format, Rounding};
use smallvec::SmallVec;

use super::flags::Numbers;
use super::library::Specification;
use super::{Context, Library};
use crate::{Choice, Doubt, Exec, FastMathRule, Lane};

/// An operation from floats of one format to another of it. Those that scale end with an integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Operation {
    Negate,
    Abs,
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Fma,
    /// Fused or not.
    MulAdd,
    Sqrt,
    Round(Rounding),
    Scale,
    /// The operand, which no rewrite may look into.
    Fence,
    Library(Library),
}

impl Operation {
    /// Whether the last operand is an integer.
    pub fn takes_integer(self) -> bool {
        matches!(self, Self::Scale | Self::Library(Library::PowI))
    }

    /// Whether the sign of a zero at this operand can change more than the sign of a zero result.
    fn magnifies_zero_sign(self, index: usize) -> bool {
        matches!(
            (self, index),
            (Self::Div, 1)
                | (Self::Library(Library::ATan2), _)
                | (Self::Library(Library::Pow | Library::PowI), 0)
        )
    }
}

/// One run of an operation, for a machine that reasons about how it may be rewritten.
pub struct Arithmetic<'a, D: Domain> {
    pub operation: Operation,
    pub format: Format,
    pub flags: Flags,
    pub operands: &'a [&'a Lane<D>],
}

impl<D: Domain> Exec<'_, D> {
    pub(super) fn arithmetic(&mut self, cx: Context, operation: Operation, operands: &[&Lane<D>]) -> Lane<D> {
        let (floats, integer) = operands.split_at(operands.len() - usize::from(operation.takes_integer()));
        let given: SmallVec<[_; 3]> = operands.iter().map(|lane| &lane.bits).collect();
        let result = match operation {
            Operation::Negate => self.set_sign(cx, operands, self.d.not(self.d.is_negative(given[0]))),
            Operation::Abs => self.set_sign(cx, operands, self.d.truth(false)),
            Operation::Fence => self.set_sign(cx, operands, self.d.is_negative(given[0])),
            _ => self.float_result(cx, cx.format, operands, floats.len(), |s, mut numbers| {
                for (index, number) in numbers.iter_mut().enumerate() {
                    if operation.magnifies_zero_sign(index) {
                        *number = s.loosen_zero(cx, number, &given);
                    }
                }
                numbers.extend(integer.iter().map(|lane| lane.bits.clone()));
                s.operate(cx.format, operation, &numbers, &given)
            }),
        };
        let flags = if operation == Operation::Fence {
            cx.flags & (Flags::NNAN | Flags::NINF | Flags::NSZ)
        } else {
            cx.flags
        };
        self.machine.computed(Arithmetic { operation, format: cx.format, flags, operands }, result)
    }

    /// The result, of format `to`, of an operation whose first `floats` operands are floats. `compute`
    /// takes those and gives the number, without regard to denormal modes, flags or a NaN's bits.
    pub(super) fn float_result(
        &mut self,
        cx: Context,
        to: Format,
        operands: &[&Lane<D>],
        floats: usize,
        compute: impl FnOnce(&mut Self, Numbers<D>) -> D::Bits,
    ) -> Lane<D> {
        let d = self.d;
        let given: SmallVec<[_; 3]> = operands.iter().map(|lane| &lane.bits).collect();
        let numbers: Numbers<D> =
            given[..floats].iter().map(|bits| self.read_float(cx.format, bits)).collect();
        let number = d.up_to_nan(to, &compute(self, numbers.clone()));
        let flushed = self.may_flush(to, number.clone(), &given);
        let mut bits = self.loosen_zero(Context { format: to, ..cx }, &flushed, &given);
        if !cx.flags.contains(Flags::NNAN) || self.program.rules.fast_math != FastMathRule::Poison {
            bits = self.choose_nan([cx.format, to], &bits, &given, floats);
        }
        let lane = Lane::new(bits, d.any(operands.iter().map(|lane| lane.poison)));
        let checked = numbers.iter().map(|number| (cx.format, number)).chain([(to, &number)]);
        self.check_flags(cx.flags, lane, checked, &given)
    }

    fn operate(
        &mut self,
        format: Format,
        operation: Operation,
        numbers: &[D::Bits],
        given: &[&D::Bits],
    ) -> D::Bits {
        let d = self.d;
        let all = |op| d.float(op, &numbers.iter().collect::<SmallVec<[_; 3]>>());
        match operation {
            Operation::Add => all(FloatOp::Add(format)),
            Operation::Sub => {
                d.float(FloatOp::Add(format), &[&numbers[0], &format.on(d).negate(&numbers[1])])
            }
            Operation::Mul => all(FloatOp::Mul(format)),
            Operation::Div => all(FloatOp::Div(format)),
            Operation::Rem => all(FloatOp::Rem(format)),
            Operation::Fma => all(FloatOp::Fma(format)),
            Operation::MulAdd => {
                let product = d.float(FloatOp::Mul(format), &[&numbers[0], &numbers[1]]);
                let product = self.may_flush(format, product, given);
                let product = self.read_float(format, &product);
                let separate = d.float(FloatOp::Add(format), &[&product, &numbers[2]]);
                d.ite(self.may(d.truth(true), Choice::Open, given), &all(FloatOp::Fma(format)), &separate)
            }
            Operation::Sqrt => all(FloatOp::Sqrt(format)),
            Operation::Round(rounding) => all(FloatOp::Round(format, rounding)),
            Operation::Negate | Operation::Abs | Operation::Fence => {
                unreachable!("{operation:?} does not round")
            }
            Operation::Scale => all(FloatOp::Scale(format)),
            Operation::Library(function) => self.library(format, function, numbers, given),
        }
    }

    fn library(
        &mut self,
        format: Format,
        function: Library,
        numbers: &[D::Bits],
        given: &[&D::Bits],
    ) -> D::Bits {
        let (d, f) = (self.d, format.on(self.d));
        let machine = RefCell::new(&mut *self.machine);
        let implementation =
            |function, operands: &[D::Bits]| machine.borrow_mut().library(d, function, format, operands);
        let estimate = Specification { f, implementation: &implementation }.call(function, numbers);
        self.doubt_if(d.not(estimate.specified), Doubt::Implementation("the rounding of a library function"));
        // A power that ignores a quiet NaN need not ignore a signalling one.
        let floats = match function {
            Library::Pow => given,
            Library::PowI => &given[..1],
            _ => return estimate.value,
        };
        let signals =
            self.may(d.any(floats.iter().map(|bits| f.is_signaling_nan(bits))), Choice::Open, given);
        d.ite(signals, &f.nan(), &estimate.value)
    }
}
