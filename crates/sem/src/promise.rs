//! The promises of a function whose breaches the rules do not all find as it runs, and whether its text
//! shows that it keeps them.

use bezoar_ir::{
    Access, Attribute, BlockId, Body, Call, CaptureParts, Captures, CastOp, Constant, EntityRef, Function,
    Instruction, Intrinsic, Location, Op, Operand, Ordering, Type, ValueId,
};

use crate::Program;
use crate::frame::param_access;

/// The promises that are neither checked as `function` runs nor plain from its text, each with its
/// parameter. A proof cannot show that a target keeps one of these unless the source makes it too.
pub fn unchecked_promises<'m>(
    program: Program<'m>,
    function: &'m Function,
) -> Vec<(Option<usize>, &'m Attribute)> {
    let Some(body) = function.body() else { return Vec::new() };
    let text = Text { program, function, body };
    let attributes = &function.attributes;
    let fresh_result = attributes.result.iter().filter(|attribute| **attribute == Attribute::NoAlias);
    let own = attributes.function.iter().filter(|attribute| !text.keeps(attribute)).chain(fresh_result);
    let params =
        attributes.params.iter().enumerate().flat_map(|(index, set)| set.iter().map(move |it| (index, it)));
    let params = params.filter(|&(index, attribute)| !text.keeps_of(ValueId::new(index), attribute));
    own.map(|attribute| (None, attribute))
        .chain(params.map(|(index, attribute)| (Some(index), attribute)))
        .collect()
}

struct Text<'m> {
    program: Program<'m>,
    function: &'m Function,
    body: &'m Body,
}

/// What may be done with a pointer, other than by the function's own loads and stores.
#[derive(Default)]
struct Uses {
    captures: Captures,
    read_by_others: bool,
    written_by_others: bool,
}

impl<'m> Text<'m> {
    fn instructions(&self) -> impl Iterator<Item = &'m Instruction> + use<'m> {
        self.body.all_instructions().map(|(_, instruction)| instruction)
    }

    /// Whether every call of anything but a known intrinsic has an attribute that passes `test`.
    fn callees_are(&self, test: impl Fn(&Attribute) -> bool) -> bool {
        let module = self.program.module;
        self.instructions().filter_map(|instruction| instruction.op.call()).all(|call| {
            let callee = module.callee(call).filter(|&callee| !std::ptr::eq(callee, self.function));
            let declared = callee.into_iter().flat_map(|callee| &callee.attributes.function);
            module.intrinsic(call).is_some_and(|it| it != Intrinsic::Other)
                || declared.chain(&call.attributes.function).any(&test)
        })
    }

    fn keeps(&self, attribute: &Attribute) -> bool {
        use Attribute as A;
        match attribute {
            A::NoFree => self.callees_are(|it| {
                matches!(it, A::NoFree) || matches!(it, A::Memory(all) if !all.anywhere().writes())
            }),
            A::NoRecurse => self.callees_are(|it| matches!(it, A::NoRecurse | A::NoCallback)),
            A::NoCallback => self.callees_are(|it| matches!(it, A::NoCallback)),
            A::NoSync => {
                !self.instructions().any(|it| self.synchronizes(&it.op))
                    && self.callees_are(|it| matches!(it, A::NoSync))
            }
            A::Speculatable | A::NoCreateUndefOrPoison => false,
            _ => true,
        }
    }

    fn synchronizes(&self, op: &Op) -> bool {
        match op {
            Op::Load { volatile, atomic, .. } | Op::Store { volatile, atomic, .. } => {
                *volatile || atomic.as_ref().is_some_and(|atomic| atomic.ordering != Ordering::Unordered)
            }
            Op::Call(call) if self.is_block_operation(call) => {
                call.args[3].as_int().is_none_or(|volatile| !volatile.is_zero())
            }
            _ => matches!(op, Op::Fence { .. } | Op::CmpXchg(_) | Op::AtomicRmw { .. }),
        }
    }

    fn is_block_operation(&self, call: &Call) -> bool {
        matches!(
            self.program.module.intrinsic(call),
            Some(Intrinsic::MemCpy | Intrinsic::MemMove | Intrinsic::MemSet)
        )
    }

    fn keeps_of(&self, param: ValueId, attribute: &Attribute) -> bool {
        use Attribute as A;
        let alone = || self.callees_are(|_| false);
        match attribute {
            A::Captures(allowed) => {
                let Captures { returned, other } = self.uses(param).captures;
                allowed.returned.contains(returned) && allowed.other.contains(other)
            }
            A::ReadOnly => alone() || !self.uses(param).written_by_others,
            A::WriteOnly => alone() || !self.uses(param).read_by_others,
            A::ReadNone => self.keeps_of(param, &A::ReadOnly) && self.keeps_of(param, &A::WriteOnly),
            A::NoFree => self.keeps(attribute) || self.keeps_of(param, &A::ReadOnly),
            A::NoAlias => alone(),
            A::Initializes(ranges) => ranges.iter().all(|&(low, high)| self.first_writes(param, low, high)),
            _ => true,
        }
    }

    fn uses(&self, param: ValueId) -> Uses {
        let (mut uses, mut derived) = (Uses::default(), vec![param]);
        let mut next = 0;
        while let Some(&pointer) = derived.get(next) {
            next += 1;
            for instruction in self.instructions() {
                for (position, _) in instruction
                    .op
                    .operands()
                    .iter()
                    .enumerate()
                    .filter(|(_, it)| it.as_local() == Some(pointer))
                {
                    let passes_on = self.note_use(&instruction.op, position, &mut uses);
                    derived
                        .extend(instruction.result.filter(|result| passes_on && !derived.contains(result)));
                }
            }
        }
        if uses.captures.other.intersects(CaptureParts::PROVENANCE) {
            uses.read_by_others = true;
            uses.written_by_others |= uses.captures.other.contains(CaptureParts::PROVENANCE);
        }
        uses
    }

    /// Notes what `op` does with its operand at `position`, and says whether its result may be based on it.
    fn note_use(&self, op: &Op, position: usize, uses: &mut Uses) -> bool {
        let is_null = |operand: &Operand| operand.as_constant() == Some(&Constant::Null);
        match op {
            Op::GetElementPtr { .. }
            | Op::Phi { .. }
            | Op::Select { .. }
            | Op::Cast { op: CastOp::BitCast, .. } => return true,
            Op::Load { volatile: false, .. } => {}
            Op::Store { volatile: false, .. } if position == 1 => {}
            Op::ICmp { lhs, rhs, .. } if is_null(lhs) || is_null(rhs) => {
                uses.captures.other |= CaptureParts::ADDRESS_IS_NULL
            }
            Op::ICmp { .. } => uses.captures.other |= CaptureParts::ADDRESS,
            Op::Ret { .. } => uses.captures.returned = CaptureParts::all(),
            Op::Call(call) if self.is_block_operation(call) && !self.synchronizes(op) => {}
            Op::Call(call) | Op::Invoke { call, .. } if position < call.args.len() => {
                return self.note_argument(call, position, uses);
            }
            _ => uses.captures.other = CaptureParts::all(),
        }
        false
    }

    fn note_argument(&self, call: &Call, position: usize, uses: &mut Uses) -> bool {
        let (mut access, mut captures) = (Access::ReadWrite, Captures::ALL);
        for attributes in self
            .program
            .module
            .callee(call)
            .map(|callee| &callee.attributes)
            .into_iter()
            .chain([&call.attributes])
        {
            let (param, memory) =
                (attributes.param(position), attributes.function.memory().unwrap_or_default());
            access = access.intersect(param_access(param)).intersect(memory.get(Location::ArgMem));
            let allowed = param.captures().unwrap_or(Captures::ALL);
            captures = Captures {
                returned: captures.returned & allowed.returned,
                other: captures.other & allowed.other,
            };
        }
        uses.read_by_others |= access.reads();
        uses.written_by_others |= access.writes();
        uses.captures.other |= captures.other;
        !captures.returned.is_empty() && call.signature.result.contains(&Type::is_ptr)
    }

    /// Whether the function starts by writing the bytes from `low` up to `high` of `param`, before any read.
    fn first_writes(&self, param: ValueId, low: i64, high: i64) -> bool {
        let mut written = Vec::new();
        for (_, instruction) in self.body.block_instructions(BlockId::ENTRY) {
            let (pointer, size) = match &instruction.op {
                Op::Store { pointer, value, volatile: false, atomic: None, .. } => {
                    (pointer, Some(self.program.store_size(&value.ty)))
                }
                op @ Op::Call(call)
                    if self.program.module.intrinsic(call) == Some(Intrinsic::MemSet)
                        && !self.synchronizes(op) =>
                {
                    (&call.args[0], call.args[2].as_int().and_then(|size| size.to_u64()))
                }
                Op::Load { .. }
                | Op::Store { .. }
                | Op::Call(_)
                | Op::CmpXchg(_)
                | Op::AtomicRmw { .. }
                | Op::VaArg { .. } => break,
                _ => continue,
            };
            written.extend(
                self.offset_from(param, pointer)
                    .zip(size)
                    .map(|(start, size)| (start, start.saturating_add_unsigned(size))),
            );
        }
        written.sort_unstable();
        written.into_iter().fold(low, |end, (start, stop)| if start <= end { end.max(stop) } else { end })
            >= high
    }

    /// How many bytes past `param` a pointer plainly is.
    fn offset_from(&self, param: ValueId, pointer: &Operand) -> Option<i64> {
        let value = pointer.as_local()?;
        let Some(instruction) = self.body[value].instruction else { return (value == param).then_some(0) };
        let Op::GetElementPtr { source, base, indices, .. } = &self.body[instruction].op else { return None };
        let [index] = &indices[..] else { return None };
        let step = index.as_int()?.to_i64()?.checked_mul(self.program.alloc_size(source).try_into().ok()?)?;
        self.offset_from(param, base)?.checked_add(step)
    }
}
