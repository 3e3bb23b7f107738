//! The functions that copy and fill.

use bezoar_ir::IntPredicate;
use bezoar_num::Domain;

use super::Request;
use crate::exec::Result;
use crate::integer::extremum;
use crate::{Exec, Lane, Write};

/// A function on a block, whose size is its last argument.
#[derive(Clone, Copy)]
pub(super) enum Block {
    Copy,
    CopyToEnd,
    CopyUntil,
    Move,
    /// With the source first.
    MoveFrom,
    Set,
    Zero,
}

/// A function that copies a string. Where a size follows its other arguments, that is its limit.
#[derive(Clone, Copy)]
pub(super) enum Copying {
    Copy,
    CopyToEnd,
    Append,
    Truncate,
    AppendTruncated,
    Duplicate,
}

impl<D: Domain> Exec<'_, D> {
    pub(super) fn block(&mut self, block: Block, request: &Request<D>) -> Result<Lane<D>> {
        let (d, site, args) = (self.d, request.site, &request.args);
        let size = Lane::defined(d, self.count(args[args.len() - 1]));
        self.require_room(request, &size.bits);
        match block {
            Block::Copy | Block::CopyToEnd => self.copy(site, args[0], args[1], &size, false)?,
            Block::Move => self.copy(site, args[0], args[1], &size, true)?,
            Block::MoveFrom => self.copy(site, args[1], args[0], &size, true)?,
            Block::Set => self.fill(site, args[0], &args[1].with_bits(d.resize(&args[1].bits, 8)), &size)?,
            Block::Zero => self.zero(request, args[0], size.bits.clone())?,
            Block::CopyUntil => {
                let last = self.sought(args[2], Some(&size.bits));
                let stop = self.stop_among(vec![last], false);
                let found = self.scan(request, &args[1..2], Some(&size.bits), &stop)?;
                let copied = d.ite(found.early, &self.successor(&found.length), &found.length);
                self.copy_bytes(request, args[0], args[1], &copied)?;
                return Ok(self.pointer_if(found.early, args[0], &copied));
            }
        }
        Ok(if matches!(block, Block::CopyToEnd) {
            self.advance(args[0], &size.bits)
        } else {
            args[0].clone()
        })
    }

    pub(super) fn copy_string(&mut self, copying: Copying, request: &Request<D>) -> Result<Lane<D>> {
        if matches!(copying, Copying::Duplicate) {
            return self.duplicate(request);
        }
        let (d, to, from) = (self.d, request.args[0], request.args[1]);
        let limit = request.args.get(2).map(|size| self.count(size));
        match (copying, limit) {
            (Copying::Append, limit) => {
                let (start, length) =
                    (self.length(request, to, None)?, self.length(request, from, limit.as_ref())?);
                self.require_room(request, &self.successor(&d.add(&start, &length)));
                self.put_string(request, &self.advance(to, &start), from, &length)?;
                Ok(to.clone())
            }
            (Copying::Truncate | Copying::AppendTruncated, Some(size)) => {
                self.require_room(request, &size);
                let start = match copying {
                    Copying::Truncate => self.size(0),
                    _ => self.length(request, to, Some(&size))?,
                };
                let length = self.length(request, from, None)?;
                let kept = extremum(d, IntPredicate::Ult, &length, &d.sub(&size, &self.successor(&start)));
                let written = d.ite(d.ult(&start, &size), &self.successor(&d.add(&start, &kept)), &start);
                self.check_apart((to, &written), (from, &self.successor(&length)));
                self.when(d.ult(&start, &size), |s| {
                    s.put_string(request, &s.advance(to, &start), from, &kept)
                })?;
                Ok(Lane::defined(d, d.add(&start, &length)))
            }
            (_, limit) => {
                limit.iter().for_each(|size| self.require_room(request, size));
                let length = self.length(request, from, limit.as_ref())?;
                let end = self.advance(to, &length);
                if let Some(size) = limit {
                    self.copy_bytes(request, to, from, &length)?;
                    self.zero(request, &end, d.sub(&size, &length))?;
                } else {
                    self.require_room(request, &self.successor(&length));
                    self.copy_bytes(request, to, from, &self.successor(&length))?;
                }
                Ok(if matches!(copying, Copying::CopyToEnd) { end } else { to.clone() })
            }
        }
    }

    fn duplicate(&mut self, request: &Request<D>) -> Result<Lane<D>> {
        let (d, from) = (self.d, request.args[0]);
        let limit = request.args.get(1).map(|size| self.count(size));
        let length = self.length(request, from, limit.as_ref())?;
        let (size, maker) = (self.successor(&length), request.site.instruction.result);
        let new = self.heap_object(size, self.natural_heap_align(), d.truth(false), true, maker);
        let (place, made) = (self.plain_place(&new)?, d.not(d.is_zero(&new.bits)));
        let from = self.when(d.not(d.is_zero(&length)), |s| s.start_of(from))?;
        let end = self.plain_place(&self.advance(&new, &length))?;
        self.when(made, |s| {
            s.write(&place, Write::Copy { size: length, from })?;
            s.write(&end, Write::Lane(Lane::defined(d, d.int(8, 0))))
        })?;
        Ok(new)
    }

    pub(super) fn copy_bytes(
        &mut self,
        request: &Request<D>,
        to: &Lane<D>,
        from: &Lane<D>,
        size: &D::Bits,
    ) -> Result<()> {
        self.copy(request.site, to, from, &Lane::defined(self.d, size.clone()), false)
    }

    pub(super) fn zero(&mut self, request: &Request<D>, to: &Lane<D>, size: D::Bits) -> Result<()> {
        let d = self.d;
        self.fill(request.site, to, &Lane::defined(d, d.int(8, 0)), &Lane::defined(d, size))
    }

    /// Copies `length` characters, and ends the string after them.
    fn put_string(
        &mut self,
        request: &Request<D>,
        to: &Lane<D>,
        from: &Lane<D>,
        length: &D::Bits,
    ) -> Result<()> {
        self.copy_bytes(request, to, from, length)?;
        self.zero(request, &self.advance(to, length), self.size(1))
    }
}
