//! The functions that compare.

use bezoar_num::Domain;

use super::Request;
use super::scan::{Found, Stop};
use crate::exec::Result;
use crate::{Choice, Doubt, Exec, Lane, Place, Shape, Value};

/// The first two bytes that differ, or else two that are equal.
type Pair<D> = [<D as Domain>::Bits; 2];

impl<D: Domain> Exec<'_, D> {
    /// `strcmp`, or `strncmp`.
    pub(super) fn compare_strings(
        &mut self,
        request: &Request<D>,
        limit: Option<&D::Bits>,
    ) -> Result<Lane<D>> {
        let found = self.scan(request, &request.args[..2], limit, &Stop::DifferenceOrEnd)?;
        Ok(self.order(self.last_pair(&found), self.program.shape(request.site.ty())?, true))
    }

    /// `memcmp`, or `bcmp` unless the result is `signed`.
    pub(super) fn compare_blocks(&mut self, request: &Request<D>, signed: bool) -> Result<Lane<D>> {
        let (d, pointers, shape) = (self.d, &request.args[..2], self.program.shape(request.site.ty())?);
        let size = self.count(request.args[2]);
        pointers.iter().try_for_each(|pointer| self.check_read(request, pointer, &size))?;
        let [a, b] = [0, 1].map(|side| self.when(d.not(d.is_zero(&size)), |s| s.start_of(pointers[side])));
        let places = [a?, b?];
        let extents = [0, 1].map(|side| self.extent(&places[side], Some(&size), 1));
        if let Some((most, _)) = extents.into_iter().filter(|&(_, small)| small).min() {
            let (pair, poison) = self.first_difference(&places, &size, most)?;
            return Ok(self.order(pair, shape, signed).or_poison(d, poison));
        }
        let found = self.scan_unchecked(pointers, Some(&size), &Stop::Difference)?;
        let mut result = self.order(self.last_pair(&found), shape, signed);
        let undef = d.all([found.early, found.at.undef, d.not(found.at.poison)]);
        if self.may_hold(undef) {
            self.doubt_if(undef, Doubt::Implementation("a comparison of long blocks that hold undef"));
            result = Lane::ite(d, undef, &self.undef(shape, 0), &result);
        }
        Ok(result.or_poison(d, d.and(found.early, found.at.poison)))
    }

    fn last_pair(&self, found: &Found<D>) -> Pair<D> {
        [0, 1].map(|side| self.d.ite(found.early, &found.at.characters[side], &self.d.int(8, 0)))
    }

    /// The deciding bytes of two blocks of at `most` so many, and whether poison comes first.
    fn first_difference(
        &mut self,
        places: &[Place<D>; 2],
        size: &D::Bits,
        most: u64,
    ) -> Result<(Pair<D>, D::Bool)> {
        let d = self.d;
        let mut bytes: Vec<Value<D>> = Vec::new();
        for place in (0..most).flat_map(|index| places.iter().map(move |place| place.offset(d, index))) {
            bytes.push([self.machine.read(&place, 1, false)?].into());
        }
        self.machine.separate(&mut bytes);
        let (mut pair, mut poison) = ([d.int(8, 0), d.int(8, 0)], d.truth(false));
        for (index, both) in bytes.chunks(2).enumerate().rev() {
            let (a, b, inside) = (&both[0][0], &both[1][0], d.ult(&self.size(index as u64), size));
            let decides = d.and(inside, d.ne(&a.bits, &b.bits));
            pair = [d.ite(decides, &a.bits, &pair[0]), d.ite(decides, &b.bits, &pair[1])];
            poison = d.or(d.and(inside, d.or(a.poison, b.poison)), d.and(d.not(decides), poison));
        }
        Ok((pair, poison))
    }

    /// Zero for equal bytes, and otherwise any other number, with the sign of their difference if `signed`.
    fn order(&mut self, [a, b]: Pair<D>, shape: Shape, signed: bool) -> Lane<D> {
        let d = self.d;
        let difference = d.sub(&d.zext(&a, shape.width), &d.zext(&b, shape.width));
        let other = self.choose_if(d.ne(&a, &b), Choice::Open, &d.int(shape.width, 0), &[]);
        let wrong_sign = d.and(d.truth(signed), d.xor(d.is_negative(&other), d.ult(&a, &b)));
        Lane::defined(d, d.ite(d.or(d.is_zero(&other), wrong_sign), &difference, &other))
    }
}
