//! Follows poison or undef back through a trace, to where it came from.

use std::ops::Range;

use bezoar_interp::{Input, Location, ObjectId, Seen, SymbolName};
use bezoar_ir::{Constant, EntityRef, Intrinsic, Op, Operand, ValueId};
use bezoar_sem::PoisonCause;

use super::lanes::{lanes_of, scalar_bytes};
use super::value::object_of;
use super::view::{Moment, View};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Taint {
    Poison,
    Undef,
}

impl Taint {
    pub(super) fn of(lane: &Seen) -> Option<Self> {
        [Self::Poison, Self::Undef].into_iter().find(|taint| taint.is_in(lane))
    }

    fn is_in(self, lane: &Seen) -> bool {
        match self {
            Self::Poison => lane.looks.iter().any(|look| look.poison),
            Self::Undef => lane.depends_on_undef,
        }
    }

    pub(super) fn is_in_input(self, input: &Input) -> bool {
        if self == Self::Poison { input.poison } else { !input.undef.is_zero() }
    }

    fn is_in_constant(self, constant: &Constant) -> bool {
        let (literal, mut found) =
            (if self == Self::Poison { Constant::Poison } else { Constant::Undef }, false);
        constant.walk(&mut |part| found |= *part == literal);
        found
    }
}

/// Where a taint starts.
#[derive(Clone, Copy, Debug)]
pub(super) enum Origin {
    /// An instruction or a parameter's attribute made it, for this reason if one is known.
    Made(Moment, Option<PoisonCause>),
    Argument(ValueId),
    /// An operand is the constant `poison` or `undef`, or holds it.
    Literal(Moment),
    /// It is the padding of an aggregate that was stored.
    Padding(Moment),
    /// Unknown code returned or wrote it.
    Callee(Moment),
    /// It was in memory from the start of the object's life.
    FirstContents(Location),
    /// It is in memory, and the trace does not say why.
    Memory(Location),
}

/// The way of a taint, and the moments that it passes, the latest first.
pub(super) struct Path {
    pub origin: Origin,
    pub links: Vec<Moment>,
}

/// Some bytes of an object.
#[derive(Clone)]
pub(super) struct Extent {
    pub object: ObjectId,
    pub offsets: Range<u64>,
}

/// Where the search is.
#[derive(Clone)]
pub(super) enum Lead<'a> {
    /// One lane, or any, of an operand at a moment.
    Operand(Moment, &'a Operand, Option<usize>),
    /// The result of a moment.
    Result(Moment, Option<usize>),
    /// Memory, as it is before a step.
    Memory(usize, Extent),
    Found(Origin),
}

impl<'a> View<'a> {
    pub(super) fn follow(&self, taint: Taint, mut lead: Lead<'a>) -> Path {
        let mut links = Vec::new();
        loop {
            lead = match lead {
                Lead::Found(origin) => return Path { origin, links },
                Lead::Operand(at, operand, lane) => self.behind_operand(taint, at, operand, lane, &mut links),
                Lead::Result(at, lane) => self.behind_result(taint, at, lane),
                Lead::Memory(before, extent) => self.behind_memory(taint, before, extent, &mut links),
            }
        }
    }

    /// Whether an operand has the taint, in one lane or in any.
    pub(super) fn carries(&self, taint: Taint, at: Moment, operand: &Operand, lane: Option<usize>) -> bool {
        if let Some(constant) = operand.as_constant() {
            let member = lane
                .filter(|_| operand.ty.is_vector())
                .and_then(|lane| constant.member(&operand.ty, lane as u64));
            return taint.is_in_constant(member.as_ref().unwrap_or(constant));
        }
        self.definition(at, operand).is_some_and(|(_, lanes)| match lane.and_then(|lane| lanes.get(lane)) {
            Some(lane) => taint.is_in(lane),
            None => lanes.iter().any(|lane| taint.is_in(lane)),
        })
    }

    fn behind_operand(
        &self,
        taint: Taint,
        at: Moment,
        operand: &Operand,
        lane: Option<usize>,
        links: &mut Vec<Moment>,
    ) -> Lead<'a> {
        let (Some(id), Some((made, lanes))) = (operand.as_local(), self.definition(at, operand)) else {
            return Lead::Found(Origin::Literal(at));
        };
        let lane = lane.or_else(|| lanes.iter().position(|lane| taint.is_in(lane)));
        links.push(made);
        if made.site.instruction.is_some() {
            return Lead::Result(made, lane);
        }
        if made.depth == 0 {
            let inputs = &self.witness.world.args[id.index()];
            if taint == Taint::Undef
                || lane.and_then(|lane| inputs.get(lane)).is_some_and(|input| input.poison)
            {
                return Lead::Found(Origin::Argument(id));
            }
        } else if let Some(call) = self.caller(made)
            && let Some(argument) = self.argument(call, id).filter(|arg| self.carries(taint, call, arg, lane))
        {
            return Lead::Operand(call, argument, lane);
        }
        self.made_at(made)
    }

    fn behind_result(&self, taint: Taint, at: Moment, lane: Option<usize>) -> Lead<'a> {
        let Some(instruction) = self.instruction(at.site) else { return self.made_at(at) };
        let has_cause = taint == Taint::Poison && self.step(at).is_some_and(|step| step.poison.is_some());
        if let Some(ret) = self.return_to(at).filter(|_| instruction.op.call().is_some()) {
            return if has_cause { self.made_at(at) } else { Lead::Result(ret, lane) };
        }
        if let Op::Load { pointer, .. } = &instruction.op
            && let Some(extent) = self.extent(at, pointer, self.module.layout.store_size(&instruction.ty))
        {
            let parts = scalar_bytes(&self.module.layout, &instruction.ty, extent.offsets.start);
            let offsets = lane.and_then(|lane| parts.get(lane).cloned()).unwrap_or(extent.offsets);
            return if has_cause {
                self.made_at(at)
            } else {
                Lead::Memory(at.index, Extent { offsets, ..extent })
            };
        }
        if self.run.calls.iter().any(|call| call.site == at.site) && !has_cause {
            return Lead::Found(Origin::Callee(at));
        }
        let mut sources = self.sources(at, lane).into_iter();
        match sources.find(|&(operand, lane)| self.carries(taint, at, operand, lane)) {
            Some((operand, lane)) => Lead::Operand(at, operand, lane),
            None => self.made_at(at),
        }
    }

    /// The operands, each with its lane if that is known, from which a lane of a result can come.
    fn sources(&self, at: Moment, lane: Option<usize>) -> Vec<(&'a Operand, Option<usize>)> {
        let Some(instruction) = self.instruction(at.site) else { return Vec::new() };
        let in_step = |operand: &'a Operand| {
            let is_whole = matches!(instruction.op, Op::Ret { .. }) || operand.ty == instruction.ty;
            let is_parallel = operand.ty.is_vector() && operand.ty.shape() == instruction.ty.shape();
            (operand, lane.filter(|_| is_whole || is_parallel))
        };
        match (&instruction.op, lane) {
            (Op::ShuffleVector { lhs, rhs, mask }, Some(lane)) => {
                let length = lhs.ty.member_count() as usize;
                let picked = mask.get(lane).copied().flatten().map(|index| index as usize);
                Vec::from_iter(
                    picked.map(|index| (if index < length { lhs } else { rhs }, Some(index % length))),
                )
            }
            (Op::ExtractElement { vector, index }, _) => {
                vec![(index, None), (vector, self.number(at, index).map(|index| index as usize))]
            }
            (Op::InsertElement { vector, element, index }, Some(lane)) => {
                let is_new = self.number(at, index) == Some(lane as u64);
                vec![(index, None), if is_new { (element, None) } else { (vector, Some(lane)) }]
            }
            (Op::ExtractValue { aggregate, indices }, Some(lane)) => {
                vec![(aggregate, Some(lanes_of(&aggregate.ty, indices).start + lane))]
            }
            (Op::InsertValue { aggregate, element, indices }, Some(lane)) => {
                let new = lanes_of(&aggregate.ty, indices);
                vec![if new.contains(&lane) {
                    (element, Some(lane - new.start))
                } else {
                    (aggregate, Some(lane))
                }]
            }
            (Op::Select { condition, if_true, if_false, .. }, _) => {
                let lanes = self.definition(at, condition).map_or(&[][..], |(_, lanes)| lanes);
                let chooser = lane.and_then(|lane| lanes.get(lane)).or(lanes.first());
                let is_false = chooser.is_some_and(|seen| seen.looks[0].bits.is_zero());
                let [chosen, other] = if is_false { [if_false, if_true] } else { [if_true, if_false] };
                [condition, chosen, other].map(in_step).into()
            }
            _ => self.operands(at).into_iter().map(in_step).collect(),
        }
    }

    fn made_at(&self, at: Moment) -> Lead<'a> {
        Lead::Found(Origin::Made(at, self.step(at).and_then(|step| step.poison)))
    }

    /// Finds the latest write of the taint to some byte of `extent`, that no other has covered since.
    fn behind_memory(
        &self,
        taint: Taint,
        before: usize,
        mut extent: Extent,
        links: &mut Vec<Moment>,
    ) -> Lead<'a> {
        for at in self.before(before) {
            let Some((written, lead)) = self.write(at, &extent) else { continue };
            let lead = match lead {
                Lead::Operand(_, value, _) => self.stored_taint(taint, at, value, &written, &extent.offsets),
                lead => Some(lead),
            };
            if let Some(lead) = lead {
                links.push(at);
                return lead;
            }
            let Range { start, end } = &mut extent.offsets;
            if written.start <= *start && written.end < *end {
                *start = written.end;
            } else if *start < written.start && *end <= written.end {
                *end = written.start;
            }
        }
        Lead::Found(self.first_contents(taint, extent))
    }

    /// The part of a `value`, stored at `written`, that puts the taint into some of the `wanted` bytes.
    fn stored_taint(
        &self,
        taint: Taint,
        at: Moment,
        value: &'a Operand,
        written: &Range<u64>,
        wanted: &Range<u64>,
    ) -> Option<Lead<'a>> {
        if !value.ty.is_aggregate() && !value.ty.is_vector() || value.ty.is_scalable() {
            return self.carries(taint, at, value, None).then_some(Lead::Operand(at, value, None));
        }
        let parts = scalar_bytes(&self.module.layout, &value.ty, written.start);
        let mut lanes = (0..parts.len()).filter(|&lane| overlap(&parts[lane], wanted));
        if let Some(lane) = lanes.find(|&lane| self.carries(taint, at, value, Some(lane))) {
            return Some(Lead::Operand(at, value, Some(lane)));
        }
        let mut bytes = wanted.start.max(written.start)..wanted.end.min(written.end);
        let is_padding =
            taint == Taint::Undef && bytes.any(|byte| !parts.iter().any(|part| part.contains(&byte)));
        is_padding.then_some(Lead::Found(Origin::Padding(at)))
    }

    fn first_contents(&self, taint: Taint, Extent { object, offsets }: Extent) -> Origin {
        let at = |offset| Location { object, offset };
        let found = if object.is_local() {
            offsets.clone().map(at).find(|byte| !self.run.written.contains(byte))
        } else {
            let mut given = self.witness.world.bytes.range(at(offsets.start)..at(offsets.end));
            given.find(|(_, byte)| taint.is_in_input(byte)).map(|(&byte, _)| byte)
        };
        found.map_or(Origin::Memory(at(offsets.start)), Origin::FirstContents)
    }

    pub(super) fn last_writer(&self, now: Moment, extent: &Extent) -> Option<Moment> {
        self.before(now.index).find(|&at| self.write(at, extent).is_some())
    }

    /// The offsets that a moment writes if they overlap `extent`, and where those bytes come from.
    fn write(&self, at: Moment, extent: &Extent) -> Option<(Range<u64>, Lead<'a>)> {
        let overlapping = |pointer, size| {
            let Extent { object, offsets } = self.extent(at, pointer, size)?;
            (object == extent.object && overlap(&offsets, &extent.offsets)).then_some(offsets)
        };
        let op = self.op(at.site)?;
        if let Op::Store { value, pointer, .. } | Op::AtomicRmw { value, pointer, .. } = op {
            return Some((
                overlapping(pointer, self.module.layout.store_size(&value.ty))?,
                Lead::Operand(at, value, None),
            ));
        }
        let call = op.call()?;
        match (self.module.intrinsic(call), call.args.as_slice()) {
            (Some(Intrinsic::MemSet | Intrinsic::MemSetInline), [to, value, length, ..]) => {
                Some((overlapping(to, self.number(at, length)?)?, Lead::Operand(at, value, None)))
            }
            (
                Some(Intrinsic::MemCpy | Intrinsic::MemCpyInline | Intrinsic::MemMove),
                [to, from, length, ..],
            ) => {
                let written = overlapping(to, self.number(at, length)?)?;
                let Extent { object, offsets: read } = self.extent(at, from, 0)?;
                let shifted =
                    |offset: u64| read.start + (offset.clamp(written.start, written.end) - written.start);
                let offsets = shifted(extent.offsets.start)..shifted(extent.offsets.end);
                Some((written, Lead::Memory(at.index, Extent { object, offsets })))
            }
            _ => {
                let calls = self.run.calls.iter().filter(|call| call.site == at.site);
                let mut wrote = calls.flat_map(|call| &call.wrote);
                let byte = wrote
                    .find(|byte| byte.object == extent.object && extent.offsets.contains(&byte.offset))?;
                Some((byte.offset..byte.offset + 1, Lead::Found(Origin::Callee(at))))
            }
        }
    }

    fn number(&self, at: Moment, operand: &Operand) -> Option<u64> {
        operand.as_int().or_else(|| Some(&self.definition(at, operand)?.1.first()?.looks[0].bits))?.to_u64()
    }

    /// The `size` bytes that a pointer points to, if it is a local value or a global's name.
    pub(super) fn extent(&self, at: Moment, pointer: &Operand, size: u64) -> Option<Extent> {
        let (object, start) = match pointer.as_global() {
            Some(id) => {
                let symbol = SymbolName { global: self.module[id].name.clone(), block: None };
                (*self.witness.world.symbols.get(&symbol)?, 0)
            }
            None => {
                let lane = &self.definition(at, pointer)?.1.first()?.looks[0];
                (object_of(lane), lane.bits.to_u64()?.checked_sub(self.base(object_of(lane))?)?)
            }
        };
        Some(Extent { object, offsets: start..start.checked_add(size)? })
    }
}

fn overlap(first: &Range<u64>, second: &Range<u64>) -> bool {
    first.start < second.end && second.start < first.end
}
