//! `nnan`, `ninf` and `nsz`, and the operations that change nothing but a sign.

use bezoar_ir::Flags;
use bezoar_num::{Domain, Format};
use smallvec::SmallVec;

use super::Context;
use crate::{Choice, Exec, FastMathRule, Lane, PoisonCause};

/// Operands and results, as far as bits go.
pub(super) type Numbers<D> = SmallVec<[<D as Domain>::Bits; 3]>;

impl<D: Domain> Exec<'_, D> {
    /// The first operand with the sign `negative`. The bits of a NaN are otherwise kept.
    pub(super) fn set_sign(&mut self, cx: Context, operands: &[&Lane<D>], negative: D::Bool) -> Lane<D> {
        let d = self.d;
        let given: SmallVec<[_; 2]> = operands.iter().map(|lane| &lane.bits).collect();
        let bits = self.loosen_zero(cx, &cx.format.on(d).with_sign(given[0], negative), &given);
        let lane = Lane::new(bits, d.any(operands.iter().map(|lane| lane.poison)));
        let numbers: Numbers<D> = given.iter().map(|bits| d.up_to_nan(cx.format, bits)).collect();
        self.check_flags(cx.flags, lane, numbers.iter().map(|number| (cx.format, number)), &given)
    }

    /// `bits`, but under `nsz` a zero may have either sign.
    pub(super) fn loosen_zero(&mut self, cx: Context, bits: &D::Bits, given: &[&D::Bits]) -> D::Bits {
        let (d, f) = (self.d, cx.format.on(self.d));
        if !cx.flags.contains(Flags::NSZ) {
            return bits.clone();
        }
        let flips = self.may(f.is_zero(&d.up_to_nan(cx.format, bits)), Choice::ZeroSign, given);
        f.with_sign(bits, d.xor(f.sign(bits), flips))
    }

    /// Whether something that is allowed under `condition` is done.
    pub(super) fn may(&mut self, condition: D::Bool, choice: Choice, given: &[&D::Bits]) -> D::Bool {
        let d = self.d;
        d.bit(&self.choose_if(condition, choice, &d.int(1, 0), given), 0)
    }

    /// Whether any of `numbers` is what `flag`, `nnan` or `ninf`, rules out.
    pub(super) fn breaks<'n>(
        &self,
        flag: Flags,
        numbers: impl Iterator<Item = (Format, &'n D::Bits)>,
    ) -> D::Bool
    where
        D::Bits: 'n,
    {
        self.d.any(numbers.map(|(format, number)| match flag {
            Flags::NNAN => format.on(self.d).is_nan(number),
            _ => format.on(self.d).is_infinite(number),
        }))
    }

    /// `lane`, unless one of `numbers` breaks `nnan` or `ninf`.
    pub(super) fn check_flags<'n>(
        &mut self,
        flags: Flags,
        lane: Lane<D>,
        numbers: impl Iterator<Item = (Format, &'n D::Bits)> + Clone,
        given: &[&D::Bits],
    ) -> Lane<D>
    where
        D::Bits: 'n,
    {
        (flags & (Flags::NNAN | Flags::NINF)).iter().fold(lane, |lane, flag| {
            let broken = self.breaks(flag, numbers.clone());
            match self.program.rules.fast_math {
                FastMathRule::Poison => self.poison_if(lane.whole(), broken, PoisonCause::Flag(flag)),
                FastMathRule::Unspecified => {
                    lane.with_bits(self.choose_if(broken, Choice::Open, &lane.bits, given))
                }
            }
        })
    }
}
