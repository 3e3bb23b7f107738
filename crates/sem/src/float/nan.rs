//! The bits of a NaN result.

use bezoar_num::{Domain, FloatOp, Format};

use crate::{Choice, Exec};

impl<D: Domain> Exec<'_, D> {
    /// `number`, of format `to`, with any NaN that the LangRef allows. The first `floats` of the
    /// `operands` are of format `from`.
    ///
    /// The choice is the whole pattern wished for. One that is not allowed gives the preferred NaN of
    /// its sign. So the choice does not depend on the order of operands, and a result that is to be
    /// matched can be used as the choice.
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
        let is_wished = |nan: &D::Bits| d.eq(&f.magnitude(&wish), &f.magnitude(nan));
        let allowed =
            d.any(operands[..floats].iter().filter_map(|operand| {
                let is_nan =
                    Some(from.on(d).is_nan(&d.up_to_nan(from, operand))).filter(|&nan| self.may_hold(nan))?;
                let unchanged = payload_in(d, [from, to], operand);
                // A signalling NaN that lost its whole payload would be an infinity.
                let survives = if to.contains(from) { d.truth(true) } else { f.is_nan(&unchanged) };
                Some(d.and(
                    is_nan,
                    d.or(d.and(survives, is_wished(&unchanged)), is_wished(&f.quieted(&unchanged))),
                ))
            }));
        let nan = f.with_sign(&d.ite(allowed, &wish, &f.nan()), f.sign(&wish));
        d.float(FloatOp::WithNan(to), &[number, &nan])
    }

    /// Whether `bits` is in one of the classes of `mask`. Most masks do not depend on a NaN's bits.
    pub(super) fn has_class(&self, format: Format, bits: &D::Bits, mask: u32) -> D::Bool {
        let tells_nans_apart = matches!(mask & 3, 1 | 2);
        let bits = if tells_nans_apart { bits.clone() } else { self.d.up_to_nan(format, bits) };
        format.on(self.d).is_in_classes(&bits, mask)
    }
}

/// The quiet bit and payload of `nan`, aligned at the top of another format's fraction.
fn payload_in<D: Domain>(d: &D, [from, to]: [Format; 2], nan: &D::Bits) -> D::Bits {
    if from == to {
        return nan.clone();
    }
    let (old, new) = (from.fraction_bits(), to.fraction_bits());
    let fraction = match old.checked_sub(new) {
        Some(dropped) => d.extract(nan, dropped, new),
        None => d.concat(&from.on(d).fraction(nan), &d.int(new - old, 0)),
    };
    d.concat(&d.constant(&to.infinity().extract(new, to.width() - new)), &fraction)
}
