//! The functions that allocate and free heap memory.

use bezoar_ir::{AllocKind, Attribute, Type};
use bezoar_num::Domain;
use smallvec::smallvec;

use super::Site;
use crate::exec::Result;
use crate::integer::extremum;
use crate::{Contents, Exec, Lane, Use, Value, Write};

/// How an allocator takes its arguments.
#[derive(Default)]
struct Allocator {
    /// The arguments whose product is the size of the new object. With none, it only frees.
    factors: Vec<usize>,
    freed: Option<usize>,
    zeroed: bool,
    /// Whether it returns null, and does not throw, when it fails.
    may_fail: bool,
}

impl Allocator {
    fn named(name: &str) -> Option<Self> {
        let malloc = Self { factors: vec![0], may_fail: true, ..Self::default() };
        Some(match name {
            "malloc" => malloc,
            "calloc" => Self { factors: vec![0, 1], zeroed: true, ..malloc },
            "realloc" => Self { factors: vec![1], freed: Some(0), ..malloc },
            "_Znwm" | "_Znam" | "_Znwj" | "_Znaj" => Self { may_fail: false, ..malloc },
            "free" | "_ZdlPv" | "_ZdaPv" | "_ZdlPvm" | "_ZdaPvm" | "_ZdlPvj" | "_ZdaPvj" => {
                Self { freed: Some(0), ..Self::default() }
            }
            _ => return None,
        })
    }

    /// The allocator that `allockind` and its companions describe.
    fn described(site: &Site) -> Option<Self> {
        let kind = site
            .attributes()
            .find_map(|a| if let Attribute::AllocKind(kind) = a { Some(*kind) } else { None })?;
        let factors = site.attributes().find_map(|attribute| match *attribute {
            Attribute::AllocSize { size, count } => {
                Some([size].into_iter().chain(count).map(|n| n as usize).collect())
            }
            _ => None,
        });
        let position =
            |wanted| (0..site.call.args.len()).find(|&n| site.param(n).iter().any(|set| set.has(wanted)));
        let frees = kind.intersects(AllocKind::FREE | AllocKind::REALLOC);
        let known_contents = kind
            .intersects(AllocKind::FREE | AllocKind::REALLOC | AllocKind::ZEROED | AllocKind::UNINITIALIZED);
        known_contents.then_some(Self {
            factors: if kind.contains(AllocKind::FREE) { vec![] } else { factors? },
            freed: if frees { Some(position(&Attribute::AllocPtr)?) } else { None },
            zeroed: kind.contains(AllocKind::ZEROED),
            may_fail: true,
        })
    }

    fn fits(&self, site: &Site) -> bool {
        let ty = |index: usize| site.call.args.get(index).map(|arg| &arg.ty);
        *site.ty() == if self.factors.is_empty() { Type::Void } else { Type::PTR }
            && self.factors.iter().all(|&index| ty(index).is_some_and(Type::is_int))
            && self.freed.is_none_or(|index| ty(index) == Some(&Type::PTR))
    }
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
        let old_size = old.as_ref().map(|old| self.check_free(old)).transpose()?;
        if allocator.factors.is_empty() {
            old.iter().for_each(|old| self.release(old));
            return Ok(Some(Value::new()));
        }
        let (mut size, mut impossible) = (self.size(1), d.truth(false));
        for &index in &allocator.factors {
            let factor = self.well_defined(&args[index][0], Use::Size);
            let (product, too_large) = self.product(&size, &self.to_size(&factor.bits));
            (size, impossible) = (product, d.or(impossible, too_large));
        }
        let new = self.heap_object(
            size.clone(),
            self.heap_align(site),
            impossible,
            allocator.may_fail,
            site.instruction.result,
        );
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

    /// The alignment that is asked for, or else what suits any type.
    fn heap_align(&self, site: &Site) -> u64 {
        let asked = (0..site.call.args.len())
            .find(|&n| site.param(n).iter().any(|set| set.has(&Attribute::AllocAlign)));
        let asked = asked.map(|index| site.immediate(index)).filter(|align| align.is_power_of_two());
        asked.unwrap_or(u64::from(self.program.address_width() / 4).next_power_of_two())
    }
}

/// Whether LLVM knows a library function of this name, and so may fold calls of it.
pub(super) fn is_standard(name: &str) -> bool {
    const FAMILIES: &[&str] =
        &["str", "mem", "wcs", "stp", "_Zn", "_Zd", "__cxa_", "__sincos", "__sinpi", "__cospi"];
    const NAMES: &str = "abs labs llabs ffs ffsl ffsll fls flsl flsll isdigit isascii toascii atoi atol atoll bcmp \
        bcopy bzero printf fprintf sprintf snprintf vsprintf vsnprintf iprintf fiprintf siprintf puts putchar \
        fputs fputc fwrite perror exit _Exit malloc calloc realloc reallocf aligned_alloc valloc free";
    const MATH: &str = "acos acosh asin asinh atan atan2 atanh cabs cbrt ceil copysign cos cosh erf exp exp10 exp2 \
        expm1 fabs fdim floor fma fmax fmin fmod ilogb ldexp log log10 log1p log2 logb nearbyint pow remainder \
        remquo rint round roundeven scalbn sin sinh sqrt tan tanh tgamma trunc nan";
    let among = |names: &str, name: &str| names.split_whitespace().any(|known| known == name);
    FAMILIES.iter().any(|prefix| name.starts_with(prefix))
        || name.starts_with("__") && name.ends_with("_chk")
        || among(NAMES, name)
        || among(MATH, name)
        || name.strip_suffix(['f', 'l']).is_some_and(|stem| among(MATH, stem))
}
