//! Operations, as instructions and as constant expressions. Their types are left to the verifier.

use smallvec::SmallVec;

use super::attribute::flag_named;
use super::lexer::Kind;
use super::{Parser, Result};
use crate::{Atomic, BlockId, CastOp, CmpXchg, Constant, Error, Flags, Op, Operand, Span, Type, verify};

/// The two ways to write an operation.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    /// `add i8 %a, %b`
    Instruction,
    /// `add (i8 1, i8 2)`
    Expression,
}

impl Parser<'_> {
    /// An instruction after the name of its result, and the type of that result.
    pub(super) fn operation(&mut self) -> Result<(Op, Type)> {
        let first = self.token.span;
        if matches!(self.token.kind, Kind::Label | Kind::Mark(b'}')) {
            return Err(self.error("the block before this needs a terminator such as `ret` or `br`"));
        }
        let op = match self.expect_kind(Kind::Word, "an instruction")? {
            "call" => self.call(None)?,
            "load" => return self.load(),
            "store" => self.store()?,
            "br" => self.branch()?,
            "ret" => {
                let ty = self.ty()?;
                Op::Ret { value: (ty != Type::Void).then(|| self.value(ty)).transpose()? }
            }
            "phi" => return self.phi(),
            "alloca" => return self.alloca(),
            "freeze" => Op::Freeze { value: self.operand()? },
            "undef" => return Ok((Op::Undef, self.ty()?)),
            "va_arg" => return Ok((Op::VaArg { list: self.operand()? }, self.then(Self::ty)?)),
            "fence" => Op::Fence { atomic: self.atomic()? },
            "cmpxchg" => self.cmpxchg()?,
            "atomicrmw" => self.atomicrmw()?,
            "switch" => self.switch()?,
            "indirectbr" => Op::IndirectBr { address: self.operand()?, targets: self.then(Self::targets)? },
            "unreachable" => Op::Unreachable,
            "landingpad" => return self.landingpad(),
            word => match self.computation(word, first, Form::Instruction)? {
                Some(typed) => return Ok(typed),
                None => self.call_or_unwinding(word, first)?,
            },
        };
        self.with_type(op, first)
    }

    /// A constant expression, if one is next, and its type.
    pub(super) fn expression(&mut self) -> Result<Option<(Op, Type)>> {
        let first = self.token.span;
        if self.token.kind != Kind::Word {
            return Ok(None);
        }
        let word = self.bump();
        let expression = self.computation(word, first, Form::Expression)?;
        match expression {
            Some(_) => self.expect(b')')?,
            None => self.seek(first.start),
        }
        Ok(expression)
    }

    fn with_type(&self, op: Op, first: Span) -> Result<(Op, Type)> {
        let ty = verify::result_type(&op).map_err(|cause| Error::new(self.since(first), cause))?;
        Ok((op, ty.unwrap_or_default()))
    }

    /// The rest of an operation that both forms have; `None` if `word` starts no such operation.
    fn computation(&mut self, word: &str, first: Span, form: Form) -> Result<Option<(Op, Type)>> {
        let op = match word {
            "getelementptr" => self.getelementptr(form)?,
            "icmp" => {
                let (flags, predicate) = (self.flags(), self.expect_keyword("a predicate such as `eq`")?);
                self.pair(form).map(|(lhs, rhs)| Op::ICmp { predicate, flags, lhs, rhs })?
            }
            "fcmp" => {
                let (flags, predicate) = (self.flags(), self.expect_keyword("a predicate such as `oeq`")?);
                self.pair(form).map(|(lhs, rhs)| Op::FCmp { predicate, flags, lhs, rhs })?
            }
            "select" => Op::Select {
                flags: self.flags(),
                condition: self.first(form)?,
                if_true: self.next(form)?,
                if_false: self.next(form)?,
            },
            "fneg" => Op::FNeg { flags: self.flags(), value: self.first(form)? },
            "extractelement" => Op::ExtractElement { vector: self.first(form)?, index: self.next(form)? },
            "insertelement" => Op::InsertElement {
                vector: self.first(form)?,
                element: self.next(form)?,
                index: self.next(form)?,
            },
            "shufflevector" => self.shufflevector(form)?,
            "extractvalue" => Op::ExtractValue { aggregate: self.first(form)?, indices: self.indices()? },
            "insertvalue" => Op::InsertValue {
                aggregate: self.first(form)?,
                element: self.next(form)?,
                indices: self.indices()?,
            },
            _ if let Ok(op) = word.parse() => {
                let flags = self.flags();
                self.pair(form).map(|(lhs, rhs)| Op::Binary { op, flags, lhs, rhs })?
            }
            _ if let Ok(op) = word.parse() => {
                let flags = self.flags();
                self.pair(form).map(|(lhs, rhs)| Op::FloatBinary { op, flags, lhs, rhs })?
            }
            _ if let Ok(op) = word.parse::<CastOp>() => {
                let op = Op::Cast { op, flags: self.flags(), value: self.first(form)? };
                self.expect_word("to")?;
                return Ok(Some((op, self.ty()?)));
            }
            _ => return Ok(None),
        };
        self.with_type(op, first).map(Some)
    }

    pub(super) fn flags(&mut self) -> Flags {
        let mut flags = Flags::empty();
        loop {
            flags |= match self.word() {
                "fast" => Flags::FAST,
                "inbounds" => Flags::INBOUNDS | Flags::NUSW,
                word if let Some(flag) = flag_named(word) => flag,
                _ => return flags,
            };
            self.bump();
        }
    }

    fn open(&mut self, form: Form) -> Result<()> {
        if form == Form::Expression { self.expect(b'(') } else { Ok(()) }
    }

    fn operand_in(&mut self, form: Form) -> Result<Operand> {
        if form == Form::Expression { self.constant_operand() } else { self.operand() }
    }

    fn first(&mut self, form: Form) -> Result<Operand> {
        self.open(form)?;
        self.operand_in(form)
    }

    fn next(&mut self, form: Form) -> Result<Operand> {
        self.then(|p| p.operand_in(form))
    }

    /// Two operands of one type, which an instruction writes once.
    fn pair(&mut self, form: Form) -> Result<(Operand, Operand)> {
        let lhs = self.first(form)?;
        let rhs =
            if form == Form::Expression { self.next(form) } else { self.then(|p| p.value(lhs.ty.clone())) }?;
        Ok((lhs, rhs))
    }

    fn indices(&mut self) -> Result<SmallVec<[u32; 4]>> {
        std::iter::from_fn(|| self.eat_operand_comma().then(|| self.number())).collect()
    }

    fn getelementptr(&mut self, form: Form) -> Result<Op> {
        let flags = self.flags();
        let in_range =
            if form == Form::Expression { self.after("inrange", Self::offset_range)? } else { None };
        self.open(form)?;
        let (source, base) = (self.ty()?, self.next(form)?);
        let mut indices = Vec::new();
        while self.eat_operand_comma() {
            // The mark on an index, from before LLVM 19, is dropped as LLVM drops it from bitcode.
            self.eat_word("inrange");
            indices.push(self.operand_in(form)?);
        }
        Ok(Op::GetElementPtr { flags, source, base, indices, in_range })
    }

    fn shufflevector(&mut self, form: Form) -> Result<Op> {
        let (lhs, rhs) = (self.first(form)?, self.next(form)?);
        self.expect(b',')?;
        let first = self.token.span;
        let scalable = lhs.ty.is_scalable();
        let fits =
            |ty: &Type| ty.is_vector() && *ty.scalar() == Type::Int(32) && ty.is_scalable() == scalable;
        let ty = self.type_for("this shuffle mask", fits)?;
        let constant = self.constant(&ty)?;
        let lane = |index| match constant.member(&ty, index)? {
            Constant::Undef | Constant::Poison => Some(None),
            lane => Some(Some(lane.as_int()?.to_u64()? as u32)),
        };
        let mask = (0..ty.member_count()).map(lane).collect::<Option<_>>();
        let mask =
            mask.ok_or_else(|| Error::new(self.since(first), "a shuffle mask must hold plain integers"))?;
        Ok(Op::ShuffleVector { lhs, rhs, mask })
    }

    fn phi(&mut self) -> Result<(Op, Type)> {
        let (flags, ty) = (self.flags(), self.ty()?);
        let mut incoming = Vec::with_capacity(2);
        while if incoming.is_empty() { self.at(b'[') } else { self.eat_operand_comma() } {
            self.expect(b'[')?;
            incoming.push((self.value(ty.clone())?, self.then(Self::use_block)?));
            self.expect(b']')?;
        }
        Ok((Op::Phi { flags, incoming }, ty))
    }

    fn alloca(&mut self) -> Result<(Op, Type)> {
        let (inalloca, swifterror) = (self.eat_word("inalloca"), self.eat_word("swifterror"));
        let allocated = self.ty()?;
        let (mut count, mut align, mut space) = (Operand::int(bezoar_num::Bits::new(32, 1)), None, 0);
        while self.eat_operand_comma() {
            if self.eat_word("align") {
                align = Some(self.alignment()?);
            } else if let Some(written) = self.address_space()? {
                space = written;
            } else {
                count = self.operand()?;
            }
        }
        let align = align.unwrap_or_else(|| self.module.layout.preferred_align(&allocated));
        Ok((Op::Alloca { allocated, count, align, inalloca, swifterror }, Type::Ptr(space)))
    }

    fn written_align(&mut self) -> Result<Option<u64>> {
        if !self.eat_operand_comma() {
            return Ok(None);
        }
        self.expect_word("align")?;
        self.alignment().map(Some)
    }

    /// The ordering and alignment of a load or a store of `ty`.
    fn access(&mut self, is_atomic: bool, ty: &Type) -> Result<(Option<Atomic>, u64)> {
        let atomic = is_atomic.then(|| self.atomic()).transpose()?;
        match self.written_align()? {
            None if is_atomic => Err(self.expected("the alignment that an atomic access must have")),
            align => Ok((atomic, align.unwrap_or_else(|| self.module.layout.abi_align(ty)))),
        }
    }

    fn load(&mut self) -> Result<(Op, Type)> {
        let (is_atomic, volatile) = (self.eat_word("atomic"), self.eat_word("volatile"));
        let (ty, pointer) = (self.ty()?, self.then(Self::operand)?);
        let (atomic, align) = self.access(is_atomic, &ty)?;
        Ok((Op::Load { pointer, align, volatile, atomic }, ty))
    }

    fn store(&mut self) -> Result<Op> {
        let (is_atomic, volatile) = (self.eat_word("atomic"), self.eat_word("volatile"));
        let (value, pointer) = (self.operand()?, self.then(Self::operand)?);
        let (atomic, align) = self.access(is_atomic, &value.ty)?;
        Ok(Op::Store { value, pointer, align, volatile, atomic })
    }

    fn atomic(&mut self) -> Result<Atomic> {
        let scope =
            self.after("syncscope", |p| p.parenthesized(Self::string))?.filter(|scope| !scope.is_empty());
        Ok(Atomic { scope, ordering: self.expect_keyword("an ordering such as `seq_cst`")? })
    }

    /// An update of memory is aligned to its size unless it says otherwise.
    fn update_align(&mut self, ty: &Type) -> Result<u64> {
        Ok(self
            .written_align()?
            .unwrap_or_else(|| self.module.layout.store_size(ty).min(1 << 32).next_power_of_two()))
    }

    fn cmpxchg(&mut self) -> Result<Op> {
        let (weak, volatile) = (self.eat_word("weak"), self.eat_word("volatile"));
        let (pointer, expected, new) =
            (self.operand()?, self.then(Self::operand)?, self.then(Self::operand)?);
        let (success, failure) = (self.atomic()?, self.expect_keyword("the ordering on failure")?);
        let align = self.update_align(&new.ty)?;
        Ok(Op::CmpXchg(Box::new(CmpXchg { pointer, expected, new, align, weak, volatile, success, failure })))
    }

    fn atomicrmw(&mut self) -> Result<Op> {
        let (volatile, op) = (self.eat_word("volatile"), self.expect_keyword("an operation such as `xchg`")?);
        let (pointer, value, atomic) = (self.operand()?, self.then(Self::operand)?, self.atomic()?);
        Ok(Op::AtomicRmw { op, pointer, align: self.update_align(&value.ty)?, value, volatile, atomic })
    }

    fn branch(&mut self) -> Result<Op> {
        if self.word() == "label" {
            return Ok(Op::Br { target: self.target()? });
        }
        Ok(Op::CondBr {
            condition: self.operand()?,
            if_true: self.then(Self::target)?,
            if_false: self.then(Self::target)?,
        })
    }

    pub(super) fn targets(&mut self) -> Result<Vec<BlockId>> {
        self.list(b"[]", Self::target)
    }

    fn switch(&mut self) -> Result<Op> {
        let ty = self.type_for("the value of a switch", Type::is_int)?;
        let width = ty.int_width().unwrap_or(1);
        let (value, default) = (self.value(ty)?, self.then(Self::target)?);
        self.expect(b'[')?;
        let mut cases = Vec::new();
        while !self.eat(b']') {
            self.expect_type(&value.ty)?;
            cases.push((self.int(width)?, self.then(Self::target)?));
        }
        Ok(Op::Switch { value, default, cases })
    }
}
