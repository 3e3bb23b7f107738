//! The bits of a NaN result.

use bezoar_num::{Domain, FloatOp, Format};

use crate::{Choice, Exec};

impl<D: Domain> Exec<'_, D> {
    /// `number`, of format `to`, with any NaN that the LangRef allows. The first `floats` of the
    /// `operands` are of format `from`.
    ///
    /// The choice is the whole pattern wished for, so a result that is to be matched can serve as the
    /// choice. A wish that is not allowed passes on the greatest NaN among the operands, if there is one.
    pub(super) fn choose_nan(
        &mut self,
        [from, to]: [Format; 2],
        number: &D::Bits,
        operands: &[&D::Bits],
        floats: usize,
    ) -> D::Bits {
        let (d, f) = (self.d, to.on(self.d));
        if !self.may_hold(f.is_nan(number)) {
            return number.clone();
        }
        let wish = self.machine.choose(Choice::Nan, to.width(), operands);
        let payload = |nan: &D::Bits| d.extract(nan, 0, to.fraction_bits() - 1);
        let (mut allowed, mut inherited) = (d.and(f.is_quiet_nan(&wish), d.is_zero(&payload(&wish))), None);
        for operand in &operands[..floats] {
            let is_nan = from.on(d).is_nan(&d.up_to_nan(from, operand));
            if !self.may_hold(is_nan) {
                continue;
            }
            let unchanged = f.nan_from(from, operand);
            let may_signal = d.and(f.is_nan(&wish), d.not(from.on(d).is_quiet_nan(operand)));
            let is_copy = d.eq(&payload(&wish), &payload(&unchanged));
            allowed = d.or(allowed, d.all([is_nan, is_copy, d.or(f.is_quiet_nan(&wish), may_signal)]));
            // A NaN's magnitude is above every number's.
            let own = f.magnitude(&unchanged);
            inherited = Some(inherited.map_or(own.clone(), |other| d.ite(d.ult(&other, &own), &own, &other)));
        }
        let inherited = inherited.unwrap_or_else(|| f.magnitude(&f.nan()));
        let nan = d.concat(&d.to_bit(f.sign(&wish)), &d.ite(allowed, &f.magnitude(&wish), &inherited));
        d.float(FloatOp::WithNan(to), &[number, &nan])
    }

    /// Whether `bits` is in one of the classes of `mask`. Most masks do not depend on a NaN's bits.
    pub(super) fn has_class(&self, format: Format, bits: &D::Bits, mask: u32) -> D::Bool {
        let tells_nans_apart = matches!(mask & 3, 1 | 2);
        let bits = if tells_nans_apart { bits.clone() } else { self.d.up_to_nan(format, bits) };
        format.on(self.d).is_in_classes(&bits, mask)
    }
}
