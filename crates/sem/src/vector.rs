//! Moving lanes and fields.

use std::ops::Range;

use bezoar_ir::Type;
use bezoar_num::Domain;

use crate::integer::{equals, is_below};
use crate::{Exec, Lane, PoisonCause, Value};

impl<D: Domain> Exec<'_, D> {
    pub(crate) fn extract_element(&mut self, vector: &[Lane<D>], index: &Lane<D>) -> Lane<D> {
        let d = self.d;
        let lane = match d.known(&index.bits).and_then(|index| vector.get(index.to_u64()? as usize)) {
            Some(lane) => lane.clone(),
            None => (1..).zip(&vector[1..]).fold(vector[0].clone(), |others, (position, lane)| {
                Lane::ite(d, equals(d, &index.bits, position), lane, &others)
            }),
        };
        self.require_lane(lane, index, vector.len())
    }

    pub(crate) fn insert_element(
        &mut self,
        vector: &[Lane<D>],
        element: &Lane<D>,
        index: &Lane<D>,
    ) -> Value<D> {
        let d = self.d;
        let lanes = (0..).zip(vector).map(|(at, old)| Lane::ite(d, equals(d, &index.bits, at), element, old));
        lanes.map(|lane| self.require_lane(lane, index, vector.len())).collect()
    }

    fn require_lane(&mut self, result: Lane<D>, index: &Lane<D>, len: usize) -> Lane<D> {
        let missing = self.d.not(is_below(self.d, &index.bits, len as u64));
        self.poison_if(result.or_poison(self.d, index.poison), missing, PoisonCause::NoSuchLane)
    }

    pub(crate) fn shuffle(
        &mut self,
        lhs: &[Lane<D>],
        rhs: &[Lane<D>],
        mask: &[Option<u32>],
        ty: &Type,
    ) -> Value<D> {
        // The mask of a scalable vector is the same in every lane.
        let mask = mask.iter().cycle().take(self.program.members(ty) as usize);
        let mut lanes: Value<D> = mask
            .clone()
            .map(|index| match index.map(|index| index as usize) {
                Some(index) => lhs.get(index).unwrap_or_else(|| &rhs[index - lhs.len()]).clone(),
                None => self.missing_lane(&lhs[0]),
            })
            .collect();
        // Each further copy of a lane is a use of its own, or a splat of undef could not be undef.
        let mut taken = vec![false; lhs.len() + rhs.len()];
        let repeats = mask.enumerate().filter(|(_, index)| {
            index.is_some_and(|index| std::mem::replace(&mut taken[index as usize], true))
        });
        let repeats: Vec<_> = repeats.map(|(lane, _)| lane).collect();
        let mut uses = vec![lanes.clone()];
        uses.extend(repeats.iter().map(|&lane| [lanes[lane].clone()].into()));
        self.machine.separate(&mut uses);
        repeats.iter().zip(uses.drain(1..).flatten()).for_each(|(&lane, copy)| lanes[lane] = copy);
        lanes
    }

    /// Poison in the shape of `like`.
    pub(crate) fn missing_lane(&mut self, like: &Lane<D>) -> Lane<D> {
        self.poison_if(Lane::zero(self.d, like.shape(self.d)), self.d.truth(true), PoisonCause::NoSuchLane)
    }

    /// The lanes of an aggregate that `indices` name.
    pub(crate) fn field(&self, mut ty: &Type, indices: &[u32]) -> Range<usize> {
        let mut start = 0;
        for &index in indices {
            let member = ty.member(index.into()).expect("the verifier checks the indices");
            start += match ty {
                Type::Struct(layout) => {
                    layout.fields[..index as usize].iter().map(|field| self.program.lane_count(field)).sum()
                }
                _ => u64::from(index) * self.program.lane_count(member),
            };
            ty = member;
        }
        start as usize..(start + self.program.lane_count(ty)) as usize
    }
}
