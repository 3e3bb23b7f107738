//! Running one instruction.

use bezoar_ir::{self as ir, BlockId, Flags, Instruction, MetadataKind, Op, Operand, Type};
use bezoar_num::Domain;
use smallvec::{SmallVec, smallvec};

use crate::{
    Choice, Doubt, Frame, Lane, Machine, PoisonCause, PoisonRule, Program, Provenance, Rules, SelectRule, Ub,
    Unsupported, Use, Value,
};

pub(crate) type Result<T> = std::result::Result<T, Unsupported>;

/// The rules, applied to one machine in one activation of a function.
pub struct Exec<'a, D: Domain> {
    pub(crate) d: &'a D,
    pub(crate) machine: &'a mut dyn Machine<D>,
    pub(crate) program: Program<'a>,
    pub(crate) frame: &'a mut Frame<D>,
    /// The condition under which what the rules do now has any effect.
    pub(crate) guard: D::Bool,
}

/// The result of an instruction, and what follows it.
pub struct Step<D: Domain> {
    pub value: Value<D>,
    pub next: Next<D>,
}

pub enum Next<D: Domain> {
    Continue,
    /// Leave the function by unwinding under this condition, and otherwise continue.
    UnwindIf(D::Bool),
    /// Take the edge whose condition holds. If none does, the run has ended.
    Jump(SmallVec<[(BlockId, D::Bool); 2]>),
    /// Unwind under this condition, and otherwise jump.
    UnwindOrJump(D::Bool, SmallVec<[(BlockId, D::Bool); 2]>),
    /// Return the value.
    Return,
}

impl<'a, D: Domain> Exec<'a, D> {
    pub fn new(
        d: &'a D,
        machine: &'a mut dyn Machine<D>,
        program: Program<'a>,
        frame: &'a mut Frame<D>,
    ) -> Self {
        Self { d, machine, program, frame, guard: d.truth(true) }
    }

    /// Runs any instruction but a phi.
    pub fn step(&mut self, instruction: &Instruction) -> Result<Step<D>> {
        if !self.has_unknowns() {
            return self.apply_rule(instruction);
        }
        let Step { value, next } = self.apply_rule(instruction)?;
        Ok(Step { value: self.with_unknowns(value), next })
    }

    fn apply_rule(&mut self, instruction: &Instruction) -> Result<Step<D>> {
        self.doubt_unknown_metadata(instruction);
        let (op, ty) = (&instruction.op, &instruction.ty);
        let value = match op {
            Op::Call(call) => {
                let returned = self.call(instruction, call)?;
                return Ok(Step { value: returned.value, next: Next::UnwindIf(returned.unwinds) });
            }
            _ if op.is_terminator() => return self.terminator(instruction),
            Op::Freeze { value } => self.freeze(instruction, value)?,
            Op::Undef => self.arbitrary(ty)?,
            Op::CleanupPad { .. } => Value::new(),
            Op::CatchPad { args, .. } => self.catch_pad(args)?,
            Op::LandingPad { clauses, .. } => self.landing_pad(ty, clauses)?,
            Op::Alloca { allocated, count, align, inalloca: false, swifterror: false } => {
                smallvec![self.alloca(instruction, allocated, count, *align)?]
            }
            Op::Load { .. } | Op::Store { .. } | Op::Fence { .. } | Op::CmpXchg(_) | Op::AtomicRmw { .. } => {
                self.memory_instruction(instruction)?
            }
            Op::VaArg { list } => self.va_arg(list, ty)?,
            _ => self.compute(op, ty)?,
        };
        Ok(Step { value, next: Next::Continue })
    }

    /// The result of a phi, given the value that came along the edge taken.
    pub fn phi(&mut self, instruction: &Instruction, incoming: Value<D>) -> Result<Value<D>> {
        let value = self.apply_float_flags(instruction.op.flags(), &instruction.ty, incoming)?;
        let value = self.after_detour(value, self.frame.detours.rejoined);
        Ok(self.with_unknowns(value))
    }

    /// An operation that needs only its operands, in an instruction or a constant.
    pub(crate) fn compute(&mut self, op: &Op, ty: &Type) -> Result<Value<D>> {
        let uses = match op {
            Op::Select { flags, condition, if_true, if_false }
                if self.looks_at_one_arm(*flags, condition) =>
            {
                self.exclusive_uses(condition, if_true, if_false)?
            }
            _ => self.uses(op.operands())?,
        };
        Ok(match op {
            Op::Binary { op, flags, .. } => self.lanewise(&uses, |s, [a, b]| match s.is_bitwise([a, b]) {
                true => s.bitwise_binary(*op, *flags, a, b),
                false => s.binary(*op, *flags, a, b),
            }),
            Op::ICmp { predicate, flags, .. } => {
                self.lanewise(&uses, |s, [a, b]| s.icmp(*predicate, *flags, a, b))
            }
            Op::Cast { op: cast, flags, value } => match self.cast(*cast, *flags, &value.ty, ty, &uses[0])? {
                Some(result) => result,
                None => self.float_instruction(op, ty, &uses)?,
            },
            Op::FloatBinary { .. } | Op::FNeg { .. } | Op::FCmp { .. } => {
                self.float_instruction(op, ty, &uses)?
            }
            Op::Select { flags, .. } => {
                let chosen = self.select(*flags, &uses[0], &uses[1], &uses[2]);
                self.apply_float_flags(*flags, ty, chosen)?
            }
            Op::ExtractElement { .. } => smallvec![self.extract_element(&uses[0], &uses[1][0])],
            Op::InsertElement { .. } => self.insert_element(&uses[0], &uses[1][0], &uses[2][0]),
            Op::ShuffleVector { mask, .. } => self.shuffle(&uses[0], &uses[1], mask, ty),
            Op::ExtractValue { aggregate, indices } => uses[0][self.field(&aggregate.ty, indices)].into(),
            Op::InsertValue { indices, .. } => {
                let mut result = uses[0].clone();
                result[self.field(ty, indices)].clone_from_slice(&uses[1]);
                result
            }
            Op::GetElementPtr { flags, source, base, indices, in_range } => {
                self.doubt_if(self.d.truth(in_range.is_some()), Doubt::Promise("inrange"));
                self.gep(*flags, source, &base.ty, indices, &uses)?
            }
            _ => return Err(Unsupported::construct(op.mnemonic())),
        })
    }

    pub fn operand(&mut self, operand: &Operand) -> Result<Value<D>> {
        match &operand.value {
            ir::Value::Local(id) => Ok(self.machine.local(*id)),
            ir::Value::Constant(constant) => {
                self.constant(constant, &operand.ty).map(|it| self.with_unknowns(it))
            }
            ir::Value::Metadata(_) | ir::Value::Asm(_) => Ok(Value::new()),
        }
    }

    /// The values of `operands`, each a use of its own.
    pub(crate) fn uses<'o>(
        &mut self,
        operands: impl IntoIterator<Item = &'o Operand>,
    ) -> Result<SmallVec<[Value<D>; 3]>> {
        let mut uses = SmallVec::new();
        for operand in operands {
            uses.push(self.operand(operand)?);
        }
        self.machine.separate(&mut uses);
        Ok(uses)
    }

    /// Whether a `select` depends on nothing of the arm that it does not choose.
    fn looks_at_one_arm(&self, flags: Flags, condition: &Operand) -> bool {
        let Rules { select, poison, .. } = *self.program.rules;
        (select, poison) == (SelectRule::Chosen, PoisonRule::Value)
            && !flags.contains(Flags::VILE)
            && !condition.ty.is_vector()
    }

    /// The uses of such a `select`. Its arms need not be independent, so they stay as a phi has them.
    fn exclusive_uses(
        &mut self,
        condition: &Operand,
        a: &Operand,
        b: &Operand,
    ) -> Result<SmallVec<[Value<D>; 3]>> {
        let mut arms = self.operand(a)?;
        let lanes = arms.len();
        arms.extend(self.operand(b)?);
        let mut condition = self.operand(condition)?;
        condition[0].bits = self.machine.selector(&condition[0].bits);
        let mut uses = [arms, condition];
        self.machine.separate(&mut uses);
        let [arms, condition] = uses;
        Ok(smallvec![condition, arms[..lanes].into(), arms[lanes..].into()])
    }

    /// Applies `rule` to each lane of the first `N` uses. A scalar among vectors goes to every lane.
    pub(crate) fn lanewise<const N: usize>(
        &mut self,
        uses: &[Value<D>],
        mut rule: impl FnMut(&mut Self, [&Lane<D>; N]) -> Lane<D>,
    ) -> Value<D> {
        let count = uses[..N].iter().map(Value::len).max().unwrap_or(0);
        (0..count).map(|lane| rule(self, std::array::from_fn(|n| &uses[n][lane % uses[n].len()]))).collect()
    }

    /// Runs `rules` so that they have an effect only under `condition`.
    pub(crate) fn when<T>(&mut self, condition: D::Bool, rules: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.guard;
        self.guard = self.d.and(outer, condition);
        let result = rules(self);
        self.guard = outer;
        result
    }

    /// Whether `condition` is not plainly false.
    pub(crate) fn may_hold(&self, condition: D::Bool) -> bool {
        self.d.known_truth(condition) != Some(false)
    }

    pub(crate) fn ub_if(&mut self, condition: D::Bool, ub: Ub) {
        if self.may_hold(condition) {
            self.machine.ub_if(self.d.and(self.guard, condition), ub);
        }
    }

    pub(crate) fn doubt_if(&mut self, condition: D::Bool, doubt: Doubt) {
        if self.may_hold(condition) {
            self.machine.doubt_if(self.d.and(self.guard, condition), doubt);
        }
    }

    /// The lane, made poison under `condition`.
    pub(crate) fn poison_if(&mut self, lane: Lane<D>, condition: D::Bool, cause: PoisonCause) -> Lane<D> {
        self.machine.poisons_if(condition, cause);
        lane.or_poison(self.d, condition)
    }

    /// `bits`, or under `condition` any value. See [`Machine::choose`].
    pub(crate) fn choose_if(
        &mut self,
        condition: D::Bool,
        choice: Choice,
        bits: &D::Bits,
        given: &[&D::Bits],
    ) -> D::Bits {
        if !self.may_hold(condition) {
            return bits.clone();
        }
        let chosen = self.machine.choose(choice, self.d.width(bits), given);
        self.d.ite(condition, &chosen, bits)
    }

    /// The one value of a lane that must be well defined.
    pub(crate) fn well_defined(&mut self, lane: &Lane<D>, role: Use) -> Lane<D> {
        let poison = if role == Use::NoUndef { self.is_poison(lane) } else { lane.poison };
        self.ub_if(poison, Ub::Poison(role));
        let mut pin = |bits| {
            let (member, varies) = self.machine.pin(bits);
            self.ub_if(varies, Ub::Undef(role));
            member
        };
        let bits = pin(&lane.bits);
        let provenance =
            lane.provenance.as_ref().map(|old| Provenance { object: pin(&old.object), tags: pin(&old.tags) });
        // Where the guard fails there is no UB, and the caller must not use the result.
        Lane { provenance, ..Lane::defined(self.d, bits) }
    }

    pub(crate) fn well_defined_operand(&mut self, operand: &Operand, role: Use) -> Result<Lane<D>> {
        let value = self.operand(operand)?;
        Ok(self.well_defined(&value[0], role))
    }

    fn doubt_unknown_metadata(&mut self, instruction: &Instruction) {
        use MetadataKind as K;
        for (kind, node) in instruction.metadata.iter() {
            match kind {
                K::Other(name) if is_hint(name) => {}
                K::FpMath => self.doubt_accuracy(*node),
                K::Other(_)
                | K::InvariantGroup
                | K::NoAliasAddrSpace
                | K::Captures
                | K::Callees
                | K::NoFree => {
                    self.doubt_if(self.d.truth(true), Doubt::Metadata(kind.to_string().into()));
                }
                _ => {}
            }
        }
    }
}

/// Whether metadata of this name only guides optimization or code generation.
fn is_hint(name: &str) -> bool {
    ["make.implicit", "heapallocsite", "memprof", "callsite", "pcsections", "alloc_token", "callee_type"]
        .contains(&name)
}
