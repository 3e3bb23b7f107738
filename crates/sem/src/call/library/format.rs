//! Format strings, and formatting into memory.

use bezoar_ir::{IntPredicate, Type};
use bezoar_num::Domain;

use super::Request;
use crate::exec::Result;
use crate::integer::{extremum, is_below};
use crate::{Doubt, Exec, Lane, Ub, Use};

/// A part of what is written.
pub(super) enum Piece<D: Domain> {
    Byte(Lane<D>),
    /// The string at this pointer.
    String(Lane<D>),
    /// Any other conversion as it is written, and the indices of its arguments.
    Conversion(String, std::ops::Range<usize>),
}

/// A piece, and its length.
type Measured<D> = (Piece<D>, <D as Domain>::Bits);

impl<D: Domain> Piece<D> {
    pub(super) fn literal(d: &D, byte: u8) -> Self {
        Self::Byte(Lane::defined(d, d.int(8, byte.into())))
    }
}

impl<D: Domain> Exec<'_, D> {
    /// What the last named argument makes of those after it, if it is a plain and ordinary format.
    pub(super) fn pieces(&mut self, request: &Request<D>) -> Result<Option<Vec<Piece<D>>>> {
        let (d, args) = (self.d, &request.args);
        let Some(format) = self.text(request, args[request.named - 1])? else { return Ok(None) };
        let (mut pieces, mut next, mut rest) = (Vec::new(), request.named, &format[..]);
        while let Some(&first) = rest.first() {
            if first != b'%' || matches!(rest, b"%" | [_, b'%', ..]) {
                pieces.push(Piece::literal(d, first));
                rest = &rest[rest.len().min(if first == b'%' { 2 } else { 1 })..];
                continue;
            }
            let options =
                rest[1..].iter().take_while(|byte| b"-+ #'0123456789.*hljztL".contains(byte)).count();
            let Some((spec, later)) = rest.split_at_checked(options + 2) else { return Ok(None) };
            let own = next..next + 1 + spec.iter().filter(|&&byte| byte == b'*').count();
            if own.end > args.len() || !b"diouxXfFeEgGaAcsp".contains(&spec[options + 1]) {
                return Ok(None);
            }
            pieces.push(match (spec, &request.site.call.args[next].ty) {
                (b"%c", Type::Int(_)) => Piece::Byte(Lane::defined(d, self.character(args[next]))),
                (b"%s", Type::Ptr(0)) => Piece::String(args[next].clone()),
                _ => Piece::Conversion(String::from_utf8_lossy(spec).into(), own.clone()),
            });
            (next, rest) = (own.end, later);
        }
        Ok(Some(pieces))
    }

    /// The digits that a conversion without options gives for a plain integer.
    fn digits(&mut self, spec: &str, argument: &Lane<D>) -> Option<String> {
        let sized = match &spec[1..spec.len() - 1] {
            "" => 32,
            "ll" => 64,
            _ => return None,
        };
        let value = self.well_defined(argument, Use::NoUndef);
        let value =
            self.d.known(&value.bits).filter(|bits| bits.width() == sized && value.provenance.is_none())?;
        let unsigned = value.to_u64()?;
        Some(match spec.chars().last()? {
            'd' | 'i' => value.to_i64()?.to_string(),
            'u' => unsigned.to_string(),
            'o' => format!("{unsigned:o}"),
            'x' => format!("{unsigned:x}"),
            'X' => format!("{unsigned:X}"),
            _ => return None,
        })
    }

    /// The pieces of the output, each with its length, unless a conversion stays open.
    fn measured_pieces(&mut self, request: &Request<D>) -> Result<Option<Vec<Measured<D>>>> {
        let Some(pieces) = self.pieces(request)? else { return Ok(None) };
        let mut measured = Vec::new();
        for piece in pieces {
            match &piece {
                Piece::Byte(_) => measured.push((piece, self.size(1))),
                Piece::String(string) => {
                    let length = self.length(request, string, None)?;
                    measured.push((piece, length));
                }
                Piece::Conversion(spec, own) => {
                    let Some(digits) = self.digits(spec, request.args[own.start]) else { return Ok(None) };
                    measured
                        .extend(digits.bytes().map(|digit| (Piece::literal(self.d, digit), self.size(1))));
                }
            }
        }
        Ok(Some(measured))
    }

    /// `sprintf` and `snprintf`. A `fortified` form has a flag and its room before the format.
    pub(super) fn format_into(&mut self, request: &Request<D>, fortified: bool) -> Result<Option<Lane<D>>> {
        let (d, args, named) = (self.d, &request.args, request.named);
        let limit = (named - 2 * usize::from(fortified) == 3).then(|| self.count(args[1]));
        let writes = limit.as_ref().map_or(d.truth(true), |limit| d.not(d.is_zero(limit)));
        let Some(pieces) = self.measured_pieces(request)? else {
            let buffer = self.when(writes, |s| s.well_defined(args[0], Use::Address));
            let fits = self.is_dereferenceable(&buffer, 1, true)?;
            self.ub_if(d.and(writes, d.not(fits)), Ub::OutOfBounds);
            return Ok(None);
        };
        let total = pieces.iter().fold(self.size(0), |sum, (_, length)| d.add(&sum, length));
        let room = fortified.then(|| self.count(args[named - 2]));
        let needed = limit.clone().unwrap_or_else(|| self.successor(&total));
        self.require_room(&Request { room, args: args.clone(), ..*request }, &needed);
        let last = limit.as_ref().map(|limit| d.sub(limit, &self.size(1)));
        let clip =
            |at: &D::Bits| last.as_ref().map_or(at.clone(), |last| extremum(d, IntPredicate::Ult, at, last));
        self.when(writes, |s| {
            let mut start = s.size(0);
            for (piece, length) in &pieces {
                let end = d.add(&start, length);
                let (to, size) = (s.advance(args[0], &start), d.sub(&clip(&end), &clip(&start)));
                match piece {
                    Piece::String(from) => {
                        s.check_apart((args[0], &s.successor(&clip(&total))), (from, &s.successor(length)));
                        s.copy_bytes(request, &to, from, &size)?;
                    }
                    Piece::Byte(byte) => s.fill(request.site, &to, byte, &Lane::defined(d, size))?,
                    Piece::Conversion(..) => unreachable!("conversions were spelled out"),
                }
                start = end;
            }
            s.zero(request, &s.advance(args[0], &clip(&total)), s.size(1))
        })?;
        let width = self.program.shape(request.site.ty())?.width;
        let too_long = d.not(is_below(d, &total, 1 << (width - 1)));
        self.doubt_if(too_long, Doubt::Implementation("output too long for an `int`"));
        Ok(Some(Lane::defined(d, d.resize(&total, width))))
    }
}
