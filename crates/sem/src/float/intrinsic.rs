//! The float intrinsics.

use bezoar_ir::{Flags, Intrinsic};
use bezoar_num::{Domain, Format, Rounding};
use smallvec::smallvec;

use super::{Context, Extremum, Library, Operation, format_of};
use crate::call::Site;
use crate::exec::Result;
use crate::{Exec, Lane, Value};

/// The kinds of float function, which intrinsics and the C library share.
#[derive(Clone, Copy)]
pub(super) enum Function {
    Arithmetic(Operation),
    Extremum(Extremum),
    CopySign,
    Canonicalize,
    IsClass,
    ToInt(Rounding),
    Saturate { signed: bool },
    Both(Library, Library),
    SplitExponent,
    SplitFraction,
    Reduce(Operation),
    ReduceExtremum(Extremum),
    ToHalf,
}

impl Function {
    pub(super) fn of(intrinsic: Intrinsic) -> Option<Self> {
        use Intrinsic as I;
        let library = |function| Self::Arithmetic(Operation::Library(function));
        let round = |rounding| Self::Arithmetic(Operation::Round(rounding));
        Some(match intrinsic {
            I::Sqrt => Self::Arithmetic(Operation::Sqrt),
            I::Fma => Self::Arithmetic(Operation::Fma),
            I::FMulAdd => Self::Arithmetic(Operation::MulAdd),
            I::LdExp => Self::Arithmetic(Operation::Scale),
            I::Floor => round(Rounding::Down),
            I::Ceil => round(Rounding::Up),
            I::Trunc => round(Rounding::TowardZero),
            I::Round => round(Rounding::NearestAway),
            I::RInt | I::NearbyInt | I::RoundEven => round(Rounding::NearestEven),
            I::Sin => library(Library::Sin),
            I::Cos => library(Library::Cos),
            I::Tan => library(Library::Tan),
            I::ASin => library(Library::ASin),
            I::ACos => library(Library::ACos),
            I::ATan => library(Library::ATan),
            I::ATan2 => library(Library::ATan2),
            I::SinH => library(Library::SinH),
            I::CosH => library(Library::CosH),
            I::TanH => library(Library::TanH),
            I::Exp => library(Library::Exp),
            I::Exp2 => library(Library::Exp2),
            I::Exp10 => library(Library::Exp10),
            I::Log => library(Library::Log),
            I::Log2 => library(Library::Log2),
            I::Log10 => library(Library::Log10),
            I::Pow => library(Library::Pow),
            I::PowI => library(Library::PowI),
            I::SinCos => Self::Both(Library::Sin, Library::Cos),
            I::SinCosPi => Self::Both(Library::SinPi, Library::CosPi),
            _ => return Self::of_exact(intrinsic),
        })
    }

    fn of_exact(intrinsic: Intrinsic) -> Option<Self> {
        use Intrinsic as I;
        Some(match intrinsic {
            I::MinNum => Self::Extremum(Extremum::MINNUM),
            I::MaxNum => Self::Extremum(Extremum::MAXNUM),
            I::Minimum => Self::Extremum(Extremum::MINIMUM),
            I::Maximum => Self::Extremum(Extremum::MAXIMUM),
            I::MinimumNum => Self::Extremum(Extremum::MINIMUMNUM),
            I::MaximumNum => Self::Extremum(Extremum::MAXIMUMNUM),
            I::FAbs => Self::Arithmetic(Operation::Abs),
            I::CopySign => Self::CopySign,
            I::Canonicalize => Self::Canonicalize,
            I::ArithmeticFence => Self::Arithmetic(Operation::Fence),
            I::IsFpClass => Self::IsClass,
            I::LRound | I::LlRound => Self::ToInt(Rounding::NearestAway),
            I::LRInt | I::LlRInt => Self::ToInt(Rounding::NearestEven),
            I::FpToUiSat => Self::Saturate { signed: false },
            I::FpToSiSat => Self::Saturate { signed: true },
            I::FrExp => Self::SplitExponent,
            I::ModF => Self::SplitFraction,
            I::ReduceFAdd => Self::Reduce(Operation::Add),
            I::ReduceFMul => Self::Reduce(Operation::Mul),
            I::ReduceFMin => Self::ReduceExtremum(Extremum::MINNUM),
            I::ReduceFMax => Self::ReduceExtremum(Extremum::MAXNUM),
            I::ReduceFMinimum => Self::ReduceExtremum(Extremum::MINIMUM),
            I::ReduceFMaximum => Self::ReduceExtremum(Extremum::MAXIMUM),
            I::ConvertToFp16 => Self::ToHalf,
            _ => return None,
        })
    }
}

impl<D: Domain> Exec<'_, D> {
    /// The result of a float intrinsic, or `None` for any other.
    pub(crate) fn float_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        site: &Site,
        args: &[Value<D>],
    ) -> Result<Option<Value<D>>> {
        if intrinsic == Intrinsic::ConvertFromFp16 {
            let (cx, to) = (Context { format: Format::Half, flags: site.call.flags }, format_of(site.ty())?);
            return Ok(Some(self.lanewise(args, |s, [a]| s.convert_float(cx, to, a))));
        }
        let function = Function::of(intrinsic);
        function.map(|function| self.float_function(function, site.call.flags, site, args)).transpose()
    }

    pub(super) fn float_function(
        &mut self,
        function: Function,
        flags: Flags,
        site: &Site,
        args: &[Value<D>],
    ) -> Result<Value<D>> {
        let (d, cx) = (self.d, Context::new(&site.call.args[0].ty, flags)?);
        let width = self.program.shapes(site.ty())?.last().map_or(0, |shape| shape.width);
        Ok(match function {
            Function::Arithmetic(operation) => match args.len() {
                1 => self.lanewise::<1>(args, |s, lanes| s.arithmetic(cx, operation, &lanes)),
                2 => self.lanewise::<2>(args, |s, lanes| s.arithmetic(cx, operation, &lanes)),
                _ => self.lanewise::<3>(args, |s, lanes| s.arithmetic(cx, operation, &lanes)),
            },
            Function::Extremum(extremum) => self.lanewise(args, |s, lanes| s.extremum(cx, extremum, lanes)),
            Function::CopySign => self.lanewise(args, |s, [a, b]| {
                let negative = d.is_negative(&s.loosen_zero(cx, &b.bits, &[&a.bits, &b.bits]));
                s.set_sign(cx, &[a, b], negative)
            }),
            Function::Canonicalize => self.lanewise(args, |s, [a]| s.canonicalize(cx, a)),
            Function::IsClass => {
                let mask = site.immediate(1) as u32;
                self.lanewise(args, |s, [a]| a.with_bits(d.to_bit(s.has_class(cx.format, &a.bits, mask))))
            }
            Function::ToInt(rounding) => self.lanewise(args, |s, [a]| s.round_to_int(cx, rounding, a, width)),
            Function::Saturate { signed } => {
                self.lanewise(args, |s, [a]| s.saturating_to_int(cx.format, a, width, signed))
            }
            Function::Both(first, second) => self.two_results(&args[0], |s, a| {
                [first, second].map(|function| s.arithmetic(cx, Operation::Library(function), &[a]))
            }),
            Function::SplitExponent => self.two_results(&args[0], |s, a| s.split_exponent(cx, a, width)),
            Function::SplitFraction => self.two_results(&args[0], |s, a| s.split_fraction(cx, a)),
            Function::Reduce(operation) => {
                smallvec![args[1].iter().fold(args[0][0].clone(), |all, lane| self.arithmetic(
                    cx,
                    operation,
                    &[&all, lane]
                ))]
            }
            Function::ReduceExtremum(extremum) => {
                let first = self.set_sign(cx, &[&args[0][0]], d.is_negative(&args[0][0].bits));
                smallvec![args[0][1..].iter().fold(first, |all, lane| self.extremum(
                    cx,
                    extremum,
                    [&all, lane]
                ))]
            }
            Function::ToHalf => self.lanewise(args, |s, [a]| s.convert_float(cx, Format::Half, a)),
        })
    }

    /// A struct of two members, from a rule that gives one lane of each.
    fn two_results(
        &mut self,
        operand: &Value<D>,
        mut rule: impl FnMut(&mut Self, &Lane<D>) -> [Lane<D>; 2],
    ) -> Value<D> {
        let (mut first, second): (Value<D>, Value<D>) =
            operand.iter().map(|lane| <(_, _)>::from(rule(self, lane))).unzip();
        first.extend(second);
        first
    }
}
