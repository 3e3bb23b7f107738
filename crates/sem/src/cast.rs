//! Conversions that involve no rounding.

use bezoar_ir::{CastOp, Flags, Type};
use bezoar_num::Domain;

use crate::exec::Result;
use crate::integer::loses_bits;
use crate::{Doubt, Exec, Lane, Value};

impl<D: Domain> Exec<'_, D> {
    /// The result of a cast, or `None` for one that rounds.
    pub(crate) fn cast(
        &mut self,
        op: CastOp,
        flags: Flags,
        from: &Type,
        to: &Type,
        value: &Value<D>,
    ) -> Result<Option<Value<D>>> {
        let d = self.d;
        let width = self.program.shape(to)?.width;
        let convert = |s: &mut Self, lane: &Lane<D>| match op {
            CastOp::Trunc => s.convert_bits(
                lane,
                flags,
                |bits| d.extract(bits, 0, width),
                |flag, bits| loses_bits(d, bits, width, flag == Flags::NSW),
            ),
            CastOp::ZExt => {
                s.convert_bits(lane, flags, |bits| d.zext(bits, width), |_, bits| d.is_negative(bits))
            }
            CastOp::SExt => lane.rearranged(d, |bits| d.sext(bits, width)),
            CastOp::PtrToInt | CastOp::PtrToAddr => {
                s.machine.observe_address(lane);
                if op == CastOp::PtrToInt {
                    s.machine.expose(lane);
                }
                s.resized(lane, width)
            }
            CastOp::IntToPtr => {
                let address = s.resized(lane, width);
                Lane { provenance: s.pointer_at(address.bits.clone()).provenance, ..address }
            }
            _ => {
                // How addresses map between spaces is up to the target.
                s.doubt_if(d.truth(true), Doubt::Opaque("addrspacecast".into()));
                lane.with_bits(d.resize(&lane.bits, width))
            }
        };
        Ok(match op {
            CastOp::BitCast if from.scalar().is_ptr() => Some(value.clone()),
            CastOp::BitCast => Some(self.regroup(value, width)),
            CastOp::FpTrunc
            | CastOp::FpExt
            | CastOp::FpToUi
            | CastOp::FpToSi
            | CastOp::UiToFp
            | CastOp::SiToFp => None,
            _ => Some(value.iter().map(|lane| convert(self, lane)).collect()),
        })
    }

    /// The bits of a lane as a number of `width`.
    fn resized(&mut self, lane: &Lane<D>, width: u32) -> Lane<D> {
        let d = self.d;
        self.convert_bits(lane, Flags::empty(), |bits| d.resize(bits, width), |_, _| d.truth(false))
    }

    /// The pointer that an integer stands for.
    pub(crate) fn pointer_at(&mut self, address: D::Bits) -> Lane<D> {
        let provenance = self.machine.resolve(&self.d.resize(&address, self.program.address_width()));
        Lane::pointer(self.d, address, provenance)
    }

    /// The same bits in lanes of `width`, each with the poison of those that it draws on.
    pub(crate) fn regroup(&self, lanes: &[Lane<D>], width: u32) -> Value<D> {
        let d = self.d;
        let big_endian = self.program.module.layout.big_endian;
        let old = u64::from(d.width(&lanes[0].bits));
        let nth =
            |index: u64| &lanes[if big_endian { lanes.len() - 1 - index as usize } else { index as usize }];
        let gather = |start: u64| {
            let end = start + u64::from(width);
            let pieces = (start / old..end.div_ceil(old)).map(|index| {
                let (low, high) = (start.max(index * old), end.min((index + 1) * old));
                nth(index)
                    .rearranged(d, |bits| d.extract(bits, (low - index * old) as u32, (high - low) as u32))
            });
            let join = |low: Lane<D>, high: Lane<D>| low.below(d, self.program.rules, &high);
            pieces.reduce(join).expect("a lane has bits")
        };
        let mut result: Value<D> =
            (0..old * lanes.len() as u64).step_by(width as usize).map(gather).collect();
        if big_endian {
            result.reverse();
        }
        result
    }
}
