//! The functions on integers, and those that read one from a string.

use bezoar_ir::Type;
use bezoar_num::{Bits, Domain, UnaryOp};

use super::Request;
use crate::exec::Result;
use crate::integer::{is_below, swap_bytes};
use crate::{Exec, Lane, PoisonCause, Use};

#[derive(Clone, Copy)]
pub(super) enum Number {
    Abs,
    FirstSet,
    LastSet,
    IsDigit,
    IsAscii,
    ToAscii,
    NetworkOrder,
}

impl<D: Domain> Exec<'_, D> {
    pub(super) fn number(&mut self, number: Number, request: &Request<D>) -> Result<Lane<D>> {
        let (d, argument) = (self.d, request.args[0]);
        let (x, width) = (&argument.bits, d.width(&argument.bits));
        let int = |value| d.int(width, value);
        let bits = match number {
            Number::Abs => {
                let least = d.eq(x, &d.constant(&Bits::signed_min(width)));
                let magnitude = argument.with_bits(d.ite(d.is_negative(x), &d.neg(x), x));
                return Ok(self.poison_if(magnitude, least, PoisonCause::DoesNotFit));
            }
            Number::FirstSet => d.ite(d.is_zero(x), x, &d.add(&d.unary(UnaryOp::TrailingZeros, x), &int(1))),
            Number::LastSet => d.sub(&int(width.into()), &d.unary(UnaryOp::LeadingZeros, x)),
            Number::IsDigit => d.to_bit(is_below(d, &d.sub(x, &int(b'0'.into())), 10)),
            Number::IsAscii => d.to_bit(is_below(d, x, 128)),
            Number::ToAscii => d.bit_and(x, &int(127)),
            Number::NetworkOrder if self.program.module.layout.big_endian => x.clone(),
            Number::NetworkOrder => swap_bytes(d, x),
        };
        Ok(argument.with_bits(d.resize(&bits, self.program.shape(request.site.ty())?.width)))
    }

    /// `atoi`, `strtol` and their like, on a plain string whose number fits.
    pub(super) fn parse(&mut self, signed: bool, request: &Request<D>) -> Result<Option<Lane<D>>> {
        let (d, args) = (self.d, &request.args);
        let width = self.program.shape(request.site.ty())?.width;
        let base = match args.get(2) {
            Some(base) => d.known(&self.well_defined(base, Use::NoUndef).bits).and_then(|base| base.to_u64()),
            None => Some(10),
        };
        let Some((text, base)) = self.text(request, args[0])?.zip(base) else { return Ok(None) };
        let Some(Numeral { negative, magnitude, end }) = Numeral::read(&text, base) else { return Ok(None) };
        let bound = if signed { (1 << (width - 1)) + u128::from(negative) } else { 1 << width };
        if u128::from(magnitude) >= bound {
            return Ok(None);
        }
        if let Some(slot) = args.get(1) {
            let (slot, end) =
                (self.well_defined(slot, Use::Address), self.advance(args[0], &self.size(end as u64)));
            let (wanted, metadata) = (d.not(d.is_zero(&slot.bits)), &request.site.instruction.metadata);
            if self.may_hold(wanted) {
                let align = self.program.module.layout.abi_align(&Type::PTR);
                self.when(wanted, |s| s.store(&slot, &Type::PTR, &[end], align, metadata))?;
            }
        }
        let magnitude = d.int(width, magnitude);
        Ok(Some(Lane::defined(d, if negative { d.neg(&magnitude) } else { magnitude })))
    }
}

/// The number at the start of a string.
#[derive(Debug, PartialEq)]
struct Numeral {
    negative: bool,
    magnitude: u64,
    /// The offset past it, or 0 if there is none.
    end: usize,
}

impl Numeral {
    /// `None` if it is too large, or if C libraries differ on it.
    fn read(text: &[u8], base: u64) -> Option<Self> {
        let blanks = text.iter().take_while(|byte| b" \t\n\x0b\x0c\r".contains(byte)).count();
        let (negative, rest) = match &text[blanks..] {
            [sign @ (b'+' | b'-'), rest @ ..] => (*sign == b'-', rest),
            rest => (false, rest),
        };
        let (base, rest) = match (base, rest) {
            (0 | 16, [b'0', b'x' | b'X', rest @ ..]) => {
                (16, rest.first()?.is_ascii_hexdigit().then_some(rest)?)
            }
            (0 | 2, [b'0', b'b' | b'B', ..]) | (1 | 37.., _) => return None,
            (0, [b'0', ..]) => (8, rest),
            (0, _) => (10, rest),
            _ => (base, rest),
        };
        let mut digits = rest.iter().map_while(|&byte| char::from(byte).to_digit(base as u32));
        let count = digits.clone().count();
        let magnitude =
            digits.try_fold(0u64, |sum, digit| sum.checked_mul(base)?.checked_add(digit.into()))?;
        Some(Self { negative, magnitude, end: if count == 0 { 0 } else { text.len() - rest.len() + count } })
    }
}

#[cfg(test)]
mod tests {
    use super::Numeral;

    #[test]
    fn reads_signs_bases_and_ends() {
        let read = |text: &str, base| {
            Numeral::read(text.as_bytes(), base).map(|it| (it.negative, it.magnitude, it.end))
        };
        assert_eq!(read(" \t-0x1Fg", 0), Some((true, 31, 7)));
        assert_eq!(read("+0178", 0), Some((false, 15, 4)));
        assert_eq!(read("zZ!", 36), Some((false, 1295, 2)));
        assert_eq!(read("  + 1", 10), Some((false, 0, 0)));
        for (text, base) in [("0x", 16), ("0b1", 0), ("1", 1), ("1", 37), ("18446744073709551616", 10)] {
            assert_eq!(read(text, base), None, "{text}");
        }
    }
}
