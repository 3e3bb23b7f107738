//! The `denormal-fp-math` attributes.

use bezoar_ir::Function;
use bezoar_num::{Domain, Format};

use super::Library;
use crate::{Choice, Doubt, Exec};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Ieee,
    PreserveSign,
    PositiveZero,
    Dynamic,
}

/// The side of an operation that a mode applies to, in the order that the attribute lists them.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Output,
    Input,
}

fn mode(function: &Function, format: Format, side: Side) -> Mode {
    let attributes = &function.attributes.function;
    let for_single = attributes.string("denormal-fp-math-f32").filter(|_| format == Format::Single);
    let Some(text) = for_single.or_else(|| attributes.string("denormal-fp-math")) else { return Mode::Ieee };
    let (output, input) = text.split_once(',').unwrap_or((text, text));
    match if side == Side::Output || input.is_empty() { output } else { input } {
        "ieee" | "" => Mode::Ieee,
        "preserve-sign" => Mode::PreserveSign,
        "positive-zero" => Mode::PositiveZero,
        _ => Mode::Dynamic,
    }
}

/// Whether `target` may run in every floating-point environment that `source` may.
pub fn allows_same_environments(source: &Function, target: &Function) -> bool {
    let modes =
        [Format::Single, Format::Double].into_iter().flat_map(|f| [(f, Side::Output), (f, Side::Input)]);
    modes.into_iter().all(|(format, side)| mode(target, format, side) == mode(source, format, side))
}

impl<D: Domain> Exec<'_, D> {
    /// The number that an operation reads from `bits`, up to the bits of a NaN.
    pub(super) fn read_float(&mut self, format: Format, bits: &D::Bits) -> D::Bits {
        let number = self.d.up_to_nan(format, bits);
        self.flush(format, Side::Input, number, |_, subnormal| subnormal)
    }

    /// The result `number`, which may be flushed to zero.
    pub(super) fn may_flush(&mut self, format: Format, number: D::Bits, given: &[&D::Bits]) -> D::Bits {
        self.flush(format, Side::Output, number, |s, subnormal| s.may(subnormal, Choice::Open, given))
    }

    /// The result `number`, flushed to zero if the mode allows that.
    pub(super) fn must_flush(&mut self, format: Format, number: D::Bits) -> D::Bits {
        self.flush(format, Side::Output, number, |_, subnormal| subnormal)
    }

    fn flush(
        &mut self,
        format: Format,
        side: Side,
        number: D::Bits,
        decide: impl FnOnce(&mut Self, D::Bool) -> D::Bool,
    ) -> D::Bits {
        let (d, f) = (self.d, format.on(self.d));
        let (enabled, keeps_sign) = match mode(self.function(), format, side) {
            Mode::Ieee => return number,
            Mode::PreserveSign => (d.truth(true), d.truth(true)),
            Mode::PositiveZero => (d.truth(true), d.truth(false)),
            Mode::Dynamic => {
                self.doubt_if(f.is_subnormal(&number), Doubt::Implementation("the denormal mode"));
                let environment = self.machine.library(d, Library::DenormalMode, format, &[]);
                (d.bit(&environment, 2 * side as u32), d.bit(&environment, 2 * side as u32 + 1))
            }
        };
        let flushes = decide(self, d.and(enabled, f.is_subnormal(&number)));
        d.ite(flushes, &f.zero(d.and(keeps_sign, f.sign(&number))), &number)
    }
}
