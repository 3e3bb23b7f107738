//! The functions that allocate and free heap memory.

use bezoar_ir::{AllocKind, Attribute, Location, Type};
use bezoar_num::Domain;
use smallvec::smallvec;

use super::Site;
use crate::exec::Result;
use crate::integer::extremum;
use crate::{Contents, Doubt, Exec, Lane, Ub, Use, Value, Write};

/// How an allocator takes its arguments.
#[derive(Default)]
struct Allocator {
    /// The arguments whose product is the size of the new object. With none, it only frees.
    factors: Vec<usize>,
    freed: Option<usize>,
    /// The argument that gives the alignment.
    align: Option<usize>,
    zeroed: bool,
    /// Whether it returns null, and does not throw, when it fails.
    may_fail: bool,
}

impl Allocator {
    fn named(name: &str) -> Option<Self> {
        let malloc = Self { factors: vec![0], may_fail: true, ..Self::default() };
        Some(match name {
            "malloc" | "valloc" => malloc,
            "calloc" => Self { factors: vec![0, 1], zeroed: true, ..malloc },
            "realloc" => Self { factors: vec![1], freed: Some(0), ..malloc },
            "aligned_alloc" | "memalign" => Self { factors: vec![1], align: Some(0), ..malloc },
            "free" => Self { freed: Some(0), ..Self::default() },
            _ => return Self::operator(name),
        })
    }

    /// The replaceable forms of C++'s `new` and `delete`, by their Itanium names.
    fn operator(name: &str) -> Option<Self> {
        fn strip<'n>(text: &'n str, prefixes: &[&str]) -> (bool, &'n str) {
            let rest = prefixes.iter().find_map(|prefix| text.strip_prefix(prefix));
            (rest.is_some(), rest.unwrap_or(text))
        }
        let (allocates, rest) = strip(name, &["_Znw", "_Zna"]);
        let (frees, rest) = strip(rest, &["_ZdlPv", "_ZdaPv"]);
        let (sized, rest) = strip(rest, &["m", "j"]);
        let (aligned, rest) = strip(rest, &["St11align_val_t"]);
        let (may_fail, rest) = strip(rest, &["RKSt9nothrow_t"]);
        match (allocates && sized, frees, strip(rest, &["12__hot_cold_t"]).1) {
            (true, false, "") => {
                Some(Self { factors: vec![0], align: aligned.then_some(1), may_fail, ..Self::default() })
            }
            (false, true, "") => Some(Self { freed: Some(0), ..Self::default() }),
            _ => None,
        }
    }

    /// The allocator that `allockind` and its companions describe.
    fn described(site: &Site) -> Option<Self> {
        let kind = site
            .attributes()
            .find_map(|a| if let Attribute::AllocKind(kind) = a { Some(*kind) } else { None })?;
        let frees = kind.intersects(AllocKind::FREE | AllocKind::REALLOC);
        let known_contents = kind
            .intersects(AllocKind::FREE | AllocKind::REALLOC | AllocKind::ZEROED | AllocKind::UNINITIALIZED);
        known_contents.then_some(Self {
            factors: if kind.contains(AllocKind::FREE) { vec![] } else { size_factors(site)? },
            freed: if frees { Some(site.argument_with(&Attribute::AllocPtr)?) } else { None },
            align: None,
            zeroed: kind.contains(AllocKind::ZEROED),
            may_fail: true,
        })
    }

    fn fits(&self, site: &Site) -> bool {
        let ty = |index: usize| site.call.args.get(index).map(|arg| &arg.ty);
        *site.ty() == if self.factors.is_empty() { Type::Void } else { Type::PTR }
            && self.factors.iter().chain(&self.align).all(|&index| ty(index).is_some_and(Type::is_int))
            && self.freed.is_none_or(|index| ty(index) == Some(&Type::PTR))
    }
}

/// The arguments that `allocsize` names.
fn size_factors(site: &Site) -> Option<Vec<usize>> {
    site.attributes().find_map(|attribute| match *attribute {
        Attribute::AllocSize { size, count } => {
            Some([size].into_iter().chain(count).map(|n| n as usize).collect())
        }
        _ => None,
    })
}

pub(super) fn is_allocator(name: &str) -> bool {
    Allocator::named(name).is_some()
}

impl<D: Domain> Exec<'_, D> {
    pub(super) fn allocator(
        &mut self,
        name: &str,
        site: &Site,
        args: &[Value<D>],
    ) -> Result<Option<Value<D>>> {
        let d = self.d;
        let allocator = Allocator::named(name).or_else(|| Allocator::described(site));
        let Some(allocator) = allocator.filter(|allocator| allocator.fits(site)) else { return Ok(None) };
        let old = allocator.freed.map(|index| self.well_defined(&args[index][0], Use::Address));
        if let Some(old) = &old {
            let inert = |a: &Attribute| match a {
                Attribute::Memory(effects) => !effects.get(Location::ArgMem).writes(),
                _ => *a == Attribute::NoFree,
            };
            let broken = d.and(d.truth(site.attributes().any(inert)), d.not(d.is_zero(&old.bits)));
            self.ub_if(broken, Ub::BrokenPromise("nofree"));
        }
        let old_size = old.as_ref().map(|old| self.check_free(old)).transpose()?;
        if allocator.factors.is_empty() {
            old.iter().for_each(|old| self.release(old));
            return Ok(Some(Value::new()));
        }
        let (size, impossible) = self.requested_size(&allocator.factors, args);
        let align = self.heap_align(site, allocator.align);
        let new =
            self.heap_object(size.clone(), align, impossible, allocator.may_fail, site.instruction.result);
        let place = self.plain_place(&new)?;
        let succeeds = d.not(d.is_zero(&new.bits));
        if allocator.zeroed {
            let contents = Contents::Byte(Lane::defined(d, d.int(8, 0)));
            self.machine.write(self.guard, &place, Write::Fill { size: size.clone(), contents })?;
        }
        if let Some((old, old_size)) = old.zip(old_size) {
            let kept = extremum(d, bezoar_ir::IntPredicate::Ult, &old_size, &size);
            self.machine.write(
                d.and(self.guard, succeeds),
                &place,
                Write::Copy { size: kept, from: self.plain_place(&old)? },
            )?;
            self.when(d.or(succeeds, d.is_zero(&size)), |s| s.release(&old));
        }
        Ok(Some(smallvec![new]))
    }

    /// Checks that a `result` is null, or has the bytes left that `allocsize` says.
    pub(super) fn check_allocated_size(
        &mut self,
        site: &Site,
        args: &[Value<D>],
        result: &Lane<D>,
    ) -> Result<()> {
        let d = self.d;
        let Some(factors) = size_factors(site).filter(|_| *site.ty() == Type::PTR) else { return Ok(()) };
        let (size, impossible) = self.requested_size(&factors, args);
        let result = self.well_defined(result, Use::Address);
        let (id, address) = (&result.origin().object, self.address(&result)?);
        let object = self.machine.object(id);
        let exact = d.eq(&d.sub(&object.size, &d.sub(&address, &object.base)), &size);
        let kept = d.all([d.not(impossible), object.bounds(d, &address), exact, self.machine.is_alive(id)]);
        self.ub_if(d.not(d.or(kept, d.is_zero(&address))), Ub::BrokenPromise("allocsize"));
        Ok(())
    }

    /// The product of the arguments at `factors`, and whether no object is so large.
    fn requested_size(&mut self, factors: &[usize], args: &[Value<D>]) -> (D::Bits, D::Bool) {
        let (mut size, mut impossible) = (self.size(1), self.d.truth(false));
        for &index in factors {
            let factor = self.well_defined(&args[index][0], Use::Size);
            let (product, too_large) = self.product(&size, &self.to_size(&factor.bits));
            (size, impossible) = (product, self.d.or(impossible, too_large));
        }
        (size, impossible)
    }

    /// The alignment that is asked for, if that is a constant, or else the natural one.
    fn heap_align(&mut self, site: &Site, asked: Option<usize>) -> u64 {
        match asked.or_else(|| site.argument_with(&Attribute::AllocAlign)).map(|index| site.immediate(index))
        {
            Some(align) if align.is_power_of_two() => align,
            Some(_) => {
                self.doubt_if(self.d.truth(true), Doubt::Implementation("the alignment of an allocation"));
                1
            }
            None => self.natural_heap_align(),
        }
    }

    /// The alignment that suits any type.
    pub(super) fn natural_heap_align(&self) -> u64 {
        u64::from(self.program.address_width() / 4).next_power_of_two()
    }
}
