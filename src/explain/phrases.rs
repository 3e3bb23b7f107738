//! The parts of one run, in words.

use bezoar_interp::Ending;
use bezoar_ir::{Attribute, EntityRef, Op, Operand, ValueId};
use bezoar_sem::Ub;

use super::flow::{Lead, Origin, Taint};
use super::listed;
use super::view::{Moment, View};

/// The most operands whose values are given.
const NAMED_OPERANDS: usize = 3;

impl<'a> View<'a> {
    /// How the run ends, as a verb phrase.
    pub(super) fn outcome(&self) -> String {
        match &self.run.ending {
            Ending::Returned(_) => self.result().map_or("returns".into(), |value| format!("returns {value}")),
            Ending::Unwound => "unwinds".into(),
            Ending::Diverged(_) => "never finishes".into(),
            Ending::Undefined(..) => "has undefined behaviour".into(),
            Ending::Unsupported(..) | Ending::Exhausted => "goes on".into(),
        }
    }

    /// Where the value of an operand comes from, looking through phis.
    pub(super) fn operand_origin(&self, mut at: Moment, mut index: usize) -> Option<String> {
        loop {
            let operand = *self.operands(at).get(index)?;
            let Some((made, _)) = self.definition(at, operand) else {
                return Some(format!("the constant `{}`", self.module.printer().value(operand)));
            };
            (at, index) = (made, 0);
            match self.instruction(at.site).map(|instruction| (&instruction.op, &instruction.ty)) {
                None => {
                    let name = &self.body(at.site.function)[operand.as_local()?].name;
                    return Some(format!("the argument `%{name}`"));
                }
                Some((Op::Phi { .. }, _)) => {}
                Some((Op::Load { pointer, .. }, ty)) => {
                    let extent = self.extent(at, pointer, self.module.layout.store_size(ty));
                    let writer = extent.and_then(|extent| self.last_writer(at, &extent));
                    let after =
                        writer.map(|writer| format!(", which reads what {} wrote", self.title(writer)));
                    return Some(self.title(at) + &after.unwrap_or_default());
                }
                Some(_) => return Some(self.title(at) + &self.circumstances(at)),
            }
        }
    }

    /// The poison or undef that is behind some UB, and where to start looking for it.
    pub(super) fn cause_of(&self, ub: Ub, at: Moment) -> Option<(Taint, Lead<'a>)> {
        let taint = match ub {
            Ub::Poison(_) | Ub::DivisionByPoison | Ub::DivisionOverflow => Taint::Poison,
            Ub::Undef(_) | Ub::DivisionByZero | Ub::FalseAssumption => Taint::Undef,
            _ => return None,
        };
        let through = |at: Moment, operands: Vec<&'a Operand>| {
            // A divisor or an address comes last.
            let operand = operands.into_iter().rfind(|operand| self.carries(taint, at, operand, None))?;
            Some(Lead::Operand(at, operand, None))
        };
        let lead = match self.op(at.site) {
            Some(Op::Load { .. }) => through(at, self.operands(at)),
            Some(_) => through(at, self.operands(at)).or_else(|| {
                let ret = self.return_to(at).filter(|_| self.run.last_poison.is_none())?;
                Some(Lead::Result(ret, None))
            }),
            None if at.depth > 0 => self.caller(at).and_then(|call| through(call, self.operands(call))),
            None => self.undefined_argument(taint).map(|id| Lead::Found(Origin::Argument(id))),
        };
        Some((taint, lead?))
    }

    /// A `noundef` parameter whose argument has the taint.
    fn undefined_argument(&self, taint: Taint) -> Option<ValueId> {
        let attributes = &self.module.function(self.function)?.attributes;
        let mut tainted = (self.witness.world.args.iter().enumerate())
            .filter(|(_, lanes)| lanes.iter().any(|input| taint.is_in_input(input)));
        let (index, _) = tainted.find(|&(index, _)| attributes.param(index).has(&Attribute::NoUndef))?;
        Some(ValueId::new(index))
    }

    pub(super) fn origin(&self, taint: Taint, origin: Origin) -> String {
        match origin {
            Origin::Made(at, Some(cause)) if taint == Taint::Poison => {
                format!("{} {cause}{}, and so makes poison", self.title(at), self.circumstances(at))
            }
            Origin::Made(at, _) => format!("{} gives {taint}{}", self.title(at), self.circumstances(at)),
            Origin::Literal(at) => format!("{} uses the constant `{taint}`", self.title(at)),
            Origin::Padding(at) => format!("{} writes padding, which is {taint}", self.title(at)),
            Origin::Callee(at) => format!("the callee of {} gives {taint}", self.title(at)),
            Origin::Argument(id) => {
                let input = self.input_binding(id);
                format!("the argument `{}` is {}", input.name, input.value)
            }
            Origin::FirstContents(at) if at.object.is_local() => {
                format!("{} is not initialized", self.location(at))
            }
            Origin::FirstContents(at) => format!("{} holds {taint} from the start", self.location(at)),
            Origin::Memory(at) => format!("the memory at {} holds {taint}", self.location(at)),
        }
    }

    /// Such as "the `add` `%r` at line 3".
    pub(super) fn title(&self, at: Moment) -> String {
        let Some(instruction) = self.instruction(at.site) else {
            return format!(
                "a parameter of `@{}` (line {})",
                self.module[at.site.function].name,
                self.line(at.site)
            );
        };
        let callee = instruction.op.call().and_then(|call| call.callee.as_global());
        let callee = callee.map_or(String::new(), |id| format!(" @{}", self.module[id].name));
        let (mnemonic, line) = (instruction.op.mnemonic(), self.line(at.site));
        match instruction.result {
            Some(id) => {
                format!("`%{} = {mnemonic}{callee}` (line {line})", self.body(at.site.function)[id].name)
            }
            None => format!("the `{mnemonic}{callee}` (line {line})"),
        }
    }

    pub(super) fn short_title(&self, at: Moment) -> String {
        match self.instruction(at.site).and_then(|instruction| instruction.result) {
            Some(id) => format!("`%{}`", self.body(at.site.function)[id].name),
            None => self.title(at),
        }
    }

    /// The values of the operands, such as " when %x = 127".
    pub(super) fn circumstances(&self, at: Moment) -> String {
        let mut values = Vec::new();
        for operand in self.operands(at) {
            let (Some(id), Some((made, lanes))) = (operand.as_local(), self.definition(at, operand)) else {
                continue;
            };
            let value = self.value_at(made, id, lanes);
            let text = format!("{} = {}", value.name, value.value);
            if !values.contains(&text) && values.len() < NAMED_OPERANDS {
                values.push(text);
            }
        }
        if values.is_empty() { String::new() } else { format!(" when {}", listed(&values)) }
    }
}
