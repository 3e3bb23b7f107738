//! Attributes, with their older spellings.

use smallvec::SmallVec;

use super::lexer::Kind;
use super::{Parser, Result};
use crate::{
    Access, Attribute, AttributeSet, CallingConvention, CaptureParts, Captures, Error, FloatClasses,
    IntRange, Location, MemoryEffects, Type,
};

impl Parser<'_> {
    /// The attributes of a parameter or a result.
    pub(super) fn attributes(&mut self) -> Result<AttributeSet> {
        if !matches!(self.token.kind, Kind::Word | Kind::String) {
            return Ok(AttributeSet::default());
        }
        std::iter::from_fn(|| self.attribute().transpose()).collect()
    }

    /// The attributes of a function or a call, and the groups among them.
    pub(super) fn function_attributes(&mut self) -> Result<AttributeSet> {
        let mut written = SmallVec::<[Attribute; 4]>::new();
        let mut groups = SmallVec::<[AttributeSet; 1]>::new();
        let mut old_effects = None;
        loop {
            if self.token.kind == Kind::Group {
                groups.push(self.group_reference()?);
            } else if let Some(effects) = old_memory_attribute(self.word()) {
                self.bump();
                old_effects = Some(effects.intersect(old_effects.unwrap_or_default()));
            } else if let Some(attribute) = self.attribute()? {
                written.push(attribute);
            } else {
                break;
            }
        }
        written.extend(old_effects.map(Attribute::Memory));
        Ok(match groups.as_slice() {
            [only] if written.is_empty() => only.clone(),
            _ => written.into_iter().chain(groups.iter().flatten().cloned()).collect(),
        })
    }

    fn group_reference(&mut self) -> Result<AttributeSet> {
        let span = self.token.span;
        let name = self.name(Kind::Group, "an attribute group")?;
        let read_as_empty = |name: &_| {
            let message = format!("the attribute group `#{name}` is not defined, so it is read as empty");
            self.module.warnings.push(Error::new(span, message));
            Ok(AttributeSet::default())
        };
        self.groups.entry(name).or_insert_with_key(read_as_empty).clone()
    }

    /// `= { ... }`
    pub(super) fn group_contents(&mut self) -> Result<AttributeSet> {
        self.expect(b'=')?;
        self.expect(b'{')?;
        let attributes = self.function_attributes()?;
        if self.eat(b'}') { Ok(attributes) } else { Err(self.expected("a known attribute or `}`")) }
    }

    fn attribute(&mut self) -> Result<Option<Attribute>> {
        if self.token.kind == Kind::String {
            let key = self.string()?;
            let value = if self.eat(b'=') { self.string()? } else { Default::default() };
            return Ok(Some(Attribute::String { key, value }));
        }
        if self.eat_word("nocapture") {
            return Ok(Some(Attribute::Captures(Captures::NONE)));
        }
        let Some(mut attribute) = self.keyword() else { return Ok(None) };
        match &mut attribute {
            Attribute::Align(align) | Attribute::AlignStack(align) => {
                self.eat(b'=');
                *align = if self.at(b'(') { self.parenthesized(Self::alignment)? } else { self.alignment()? };
            }
            Attribute::UwTable { sync } if self.at(b'(') => {
                *sync = self
                    .parenthesized(|p| Ok(p.eat_word("sync") || p.expect_word("async").map(|()| false)?))?;
            }
            Attribute::ByRef(ty)
            | Attribute::ByVal(ty)
            | Attribute::ElementType(ty)
            | Attribute::InAlloca(ty)
            | Attribute::Preallocated(ty)
            | Attribute::SRet(ty) => *ty = self.parenthesized(Self::ty)?,
            Attribute::Dereferenceable(bytes) | Attribute::DereferenceableOrNull(bytes) => {
                *bytes = self.parenthesized(Self::number)?;
            }
            Attribute::Captures(captures) => *captures = self.captures()?,
            Attribute::Initializes(ranges) => *ranges = self.list(b"()", Self::offset_range)?,
            Attribute::NoFpClass(classes) => *classes = self.parenthesized(Self::float_classes)?,
            Attribute::Range(range) => *range = self.parenthesized(Self::range)?,
            Attribute::Memory(effects) => *effects = self.memory_effects()?,
            Attribute::AllocSize { size, count } => (*size, *count) = self.one_or_two_numbers()?,
            Attribute::VScaleRange { min, max } => {
                (*min, *max) = self.one_or_two_numbers().map(|(min, max)| (min, max.unwrap_or(min)))?;
            }
            Attribute::AllocKind(kind) => {
                let span = self.token.span;
                let words = self.parenthesized(Self::string)?;
                let kinds = words.split(',').map(flag_named::<crate::AllocKind>).collect::<Option<_>>();
                *kind = kinds.ok_or_else(|| Error::new(self.since(span), "this is no kind of allocation"))?;
            }
            _ => {}
        }
        Ok(Some(attribute))
    }

    pub(super) fn alignment(&mut self) -> Result<u64> {
        let span = self.token.span;
        let align: u64 = self.number()?;
        if align.is_power_of_two() && align <= 1 << 32 {
            Ok(align)
        } else {
            Err(Error::new(span, "an alignment must be a power of two, at most 2^32"))
        }
    }

    /// `(low, high)`
    pub(super) fn offset_range(&mut self) -> Result<(i64, i64)> {
        self.parenthesized(|p| Ok((p.number()?, p.then(Self::number)?)))
    }

    fn one_or_two_numbers(&mut self) -> Result<(u32, Option<u32>)> {
        self.parenthesized(|p| Ok((p.number()?, p.eat(b',').then(|| p.number()).transpose()?)))
    }

    fn range(&mut self) -> Result<IntRange> {
        let width = self.type_for("a range", Type::is_int)?.int_width().unwrap_or(1);
        Ok(IntRange { low: self.int(width)?, high: self.then(|p| p.int(width))? })
    }

    fn float_classes(&mut self) -> Result<FloatClasses> {
        if self.token.kind == Kind::Int {
            let span = self.token.span;
            let classes = FloatClasses::from_bits(self.number()?).filter(|classes| !classes.is_empty());
            return classes.ok_or_else(|| Error::new(span, "this is no mask of float classes"));
        }
        let mut classes = self.flag("a class of floats")?;
        while !self.at(b')') {
            classes |= self.flag("a class of floats")?;
        }
        Ok(classes)
    }

    fn flag<F: bitflags::Flags + Copy>(&mut self, what: &str) -> Result<F> {
        flag_named(self.word()).inspect(|_| _ = self.bump()).ok_or_else(|| self.expected(what))
    }

    fn captures(&mut self) -> Result<Captures> {
        let (mut other, mut returned) = (CaptureParts::empty(), None);
        self.list(b"()", |p| {
            if p.current() == "ret:" {
                p.bump();
                returned = Some(CaptureParts::empty());
            }
            if !p.eat_word("none") {
                *returned.as_mut().unwrap_or(&mut other) |=
                    p.flag("a part of a pointer such as `address`")?;
            }
            Ok(())
        })?;
        Ok(Captures { other, returned: returned.unwrap_or(other) })
    }

    fn memory_effects(&mut self) -> Result<MemoryEffects> {
        let mut effects = MemoryEffects::all(Access::None);
        let mut seen_location = false;
        self.list(b"()", |p| {
            let location = p.current().strip_suffix(':').and_then(|name| name.parse().ok());
            let location = location.filter(|&location| location != Location::Other).inspect(|_| _ = p.bump());
            if seen_location && location.is_none() {
                return Err(p.expected("a location such as `argmem:`"));
            }
            seen_location = location.is_some();
            let access = p.expect_keyword("`none`, `read`, `write` or `readwrite`")?;
            effects = location.map_or(MemoryEffects::all(access), |location| effects.with(location, access));
            Ok(())
        })?;
        Ok(effects)
    }

    pub(super) fn calling_convention(&mut self) -> Result<CallingConvention> {
        let word = self.word();
        if self.eat_word("cc") {
            return self.number().map(CallingConvention);
        }
        let numbered = word.strip_prefix("cc").and_then(|number| number.parse().ok()).map(CallingConvention);
        let Some(convention) = numbered.or_else(|| CallingConvention::named(word)) else {
            return Ok(CallingConvention::C);
        };
        self.bump();
        if word == "riscv_vls_cc" && self.at(b'(') {
            // There is one convention for each vector length, and the plain keyword stands for 128.
            let length = self.parenthesized(Self::alignment)?.clamp(32, 65536);
            return Ok(CallingConvention(convention.0 + length.ilog2() - 7));
        }
        Ok(convention)
    }
}

/// The flag that is named after the keyword `word`.
pub(super) fn flag_named<F: bitflags::Flags + Copy>(word: &str) -> Option<F> {
    let named =
        |name: &str| name.eq_ignore_ascii_case(word) && !word.bytes().any(|byte| byte.is_ascii_uppercase());
    F::FLAGS.iter().find(|flag| named(flag.name())).map(|flag| *flag.value())
}

/// What a function attribute from before `memory(...)` allows.
fn old_memory_attribute(word: &str) -> Option<MemoryEffects> {
    let only = |locations: &[Location]| {
        let allow = |effects: MemoryEffects, &location| effects.with(location, Access::ReadWrite);
        locations.iter().fold(MemoryEffects::all(Access::None), allow)
    };
    Some(match word {
        "readnone" => MemoryEffects::all(Access::None),
        "readonly" => MemoryEffects::all(Access::Read),
        "writeonly" => MemoryEffects::all(Access::Write),
        "argmemonly" => only(&[Location::ArgMem]),
        "inaccessiblememonly" => only(&[Location::InaccessibleMem]),
        "inaccessiblemem_or_argmemonly" => only(&[Location::ArgMem, Location::InaccessibleMem]),
        _ => return None,
    })
}
