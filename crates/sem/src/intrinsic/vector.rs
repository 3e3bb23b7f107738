//! The intrinsics that work across the lanes of a vector.

use bezoar_ir::{IntPredicate, Intrinsic};
use bezoar_num::Domain;
use smallvec::smallvec;

use crate::call::Site;
use crate::exec::Result;
use crate::integer::{equals, extremum};
use crate::{Exec, Lane, PoisonCause, Value};

impl<D: Domain> Exec<'_, D> {
    pub(super) fn vector_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        site: &Site,
        args: &[Value<D>],
    ) -> Result<Option<Value<D>>> {
        use {IntPredicate as P, Intrinsic as I};
        let (d, program) = (self.d, self.program);
        let len = program.lane_count(site.ty()) as usize;
        let reduce = |join: &dyn Fn(&_, &_) -> _| {
            let bits = args[0][1..].iter().fold(args[0][0].bits.clone(), |all, lane| join(&all, &lane.bits));
            smallvec![Lane::new(bits, d.any(args[0].iter().map(|lane| lane.poison)))]
        };
        let joined = || args[0].iter().chain(&args[1]).cloned();
        // An index into a scalable part counts in units of `vscale`.
        let start = |index, scalable: bool| {
            (site.immediate(index) as usize).saturating_mul(if scalable {
                program.vscale.get() as usize
            } else {
                1
            })
        };
        Ok(Some(match intrinsic {
            I::ReduceAdd => reduce(&|a, b| d.add(a, b)),
            I::ReduceMul => reduce(&|a, b| d.mul(a, b)),
            I::ReduceAnd => reduce(&|a, b| d.bit_and(a, b)),
            I::ReduceOr => reduce(&|a, b| d.bit_or(a, b)),
            I::ReduceXor => reduce(&|a, b| d.bit_xor(a, b)),
            I::ReduceSMax => reduce(&|a, b| extremum(d, P::Sgt, a, b)),
            I::ReduceSMin => reduce(&|a, b| extremum(d, P::Slt, a, b)),
            I::ReduceUMax => reduce(&|a, b| extremum(d, P::Ugt, a, b)),
            I::ReduceUMin => reduce(&|a, b| extremum(d, P::Ult, a, b)),
            I::VectorReverse => args[0].iter().rev().cloned().collect(),
            I::VectorSpliceLeft => joined().skip(start(2, false).min(len)).take(len).collect(),
            I::VectorSpliceRight => joined().skip(len.saturating_sub(start(2, false))).take(len).collect(),
            I::VectorInterleave2 => {
                args[0].iter().zip(&args[1]).flat_map(|(a, b)| [a.clone(), b.clone()]).collect()
            }
            I::VectorDeinterleave2 => {
                args[0].iter().step_by(2).chain(args[0][1..].iter().step_by(2)).cloned().collect()
            }
            I::VectorExtract => {
                match args[0].get(start(1, site.ty().is_scalable())..).and_then(|rest| rest.get(..len)) {
                    Some(part) => part.into(),
                    None => smallvec![self.missing_lane(&args[0][0]); len],
                }
            }
            I::VectorInsert => {
                let mut result = args[0].clone();
                let rest = result.get_mut(start(2, site.call.args[1].ty.is_scalable())..);
                match rest.and_then(|rest| rest.get_mut(..args[1].len())) {
                    Some(part) => part.clone_from_slice(&args[1]),
                    None => result.fill(self.missing_lane(&args[0][0])),
                }
                result
            }
            I::VectorCompress => compress(d, &args[0], &args[1], &args[2]),
            I::CttzElts => smallvec![self.first_set_lane(
                &args[0],
                program.shape(site.ty())?.width,
                site.immediate(1) != 0
            )],
            I::GetActiveLaneMask => {
                let (base, count) = (&args[0][0], &args[1][0]);
                let wide = d.width(&base.bits) + u32::BITS;
                let active = |lane| {
                    d.ult(&d.add(&d.zext(&base.bits, wide), &d.int(wide, lane)), &d.zext(&count.bits, wide))
                };
                (0..len as u64)
                    .map(|lane| Lane::new(d.to_bit(active(lane)), d.or(base.poison, count.poison)))
                    .collect()
            }
            I::StepVector => {
                let width = program.shape(site.ty())?.width;
                (0..len as u64).map(|lane| Lane::defined(d, d.int(width, lane))).collect()
            }
            I::VScale => {
                let width = program.shape(site.ty())?.width;
                let vscale = Lane::defined(d, d.int(width, program.vscale.get().into()));
                smallvec![self.poison_if(
                    vscale,
                    d.truth(program.vscale.get().unbounded_shr(width) != 0),
                    PoisonCause::DoesNotFit
                )]
            }
            _ => return Ok(None),
        }))
    }

    fn first_set_lane(&mut self, lanes: &[Lane<D>], width: u32, needs_one: bool) -> Lane<D> {
        let d = self.d;
        let index =
            lanes.iter().enumerate().rfold(d.int(width, lanes.len() as u64), |later, (index, lane)| {
                d.ite(d.is_zero(&lane.bits), &later, &d.int(width, index as u64))
            });
        let none = d.and(d.truth(needs_one), d.all(lanes.iter().map(|lane| d.is_zero(&lane.bits))));
        self.poison_if(
            Lane::new(index, d.any(lanes.iter().map(|lane| lane.poison))),
            none,
            PoisonCause::ExcludedOperand,
        )
    }
}

/// The lanes that `mask` selects, packed at the start of `rest`.
fn compress<D: Domain>(d: &D, lanes: &[Lane<D>], mask: &[Lane<D>], rest: &Value<D>) -> Value<D> {
    let mut result = rest.clone();
    let mut count = d.int(u32::BITS, 0);
    for (index, (lane, selected)) in lanes.iter().zip(mask).enumerate() {
        for (position, slot) in (0..).zip(&mut result[..=index]) {
            *slot = Lane::ite(d, d.and(d.bit(&selected.bits, 0), equals(d, &count, position)), lane, slot);
        }
        count = d.add(&count, &d.zext(&selected.bits, u32::BITS));
    }
    let poison = d.any(mask.iter().map(|lane| lane.poison));
    result.into_iter().map(|lane| lane.or_poison(d, poison)).collect()
}
