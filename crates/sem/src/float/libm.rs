//! The functions of the C maths library that are intrinsics by another name.

use bezoar_ir::{Attribute, Flags, FloatKind, Intrinsic, Type};
use bezoar_num::Domain;

use super::intrinsic::Function;
use super::{Extremum, Operation};
use crate::call::Site;
use crate::exec::Result;
use crate::{Exec, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Errno {
    Kept,
    MayBeSet,
}

/// The `double` function of this name, the number of floats that it takes, and whether it reports errors.
fn lookup(name: &str) -> Option<(Function, usize, Errno)> {
    let (floats, errno) = match name {
        "fmin" => return Some((Function::Extremum(Extremum::MINNUM), 2, Errno::Kept)),
        "fmax" => return Some((Function::Extremum(Extremum::MAXNUM), 2, Errno::Kept)),
        "fmod" => return Some((Function::Arithmetic(Operation::Rem), 2, Errno::MayBeSet)),
        "fabs" | "floor" | "ceil" | "trunc" | "round" | "roundeven" | "rint" | "nearbyint" => {
            (1, Errno::Kept)
        }
        "copysign" => (2, Errno::Kept),
        "sqrt" | "sin" | "cos" | "tan" | "asin" | "acos" | "atan" | "sinh" | "cosh" | "tanh" | "exp"
        | "exp2" | "exp10" | "log" | "log2" | "log10" | "ldexp" => (1, Errno::MayBeSet),
        "pow" | "atan2" => (2, Errno::MayBeSet),
        "fma" => (3, Errno::MayBeSet),
        _ => return None,
    };
    Some((Function::of(name.parse::<Intrinsic>().ok()?)?, floats, errno))
}

impl<D: Domain> Exec<'_, D> {
    /// The result of the C library's maths function `name`, or `None` for any other. One that may set
    /// `errno` is known only where the call promises not to write to memory.
    pub(crate) fn float_library(
        &mut self,
        name: &str,
        site: &Site,
        args: &[Value<D>],
    ) -> Result<Option<Value<D>>> {
        let stem = match site.ty() {
            Type::Float(FloatKind::Float) => name.strip_suffix('f'),
            Type::Float(FloatKind::Double) => Some(name),
            Type::Float(FloatKind::X86Fp80 | FloatKind::Fp128) => name.strip_suffix('l'),
            _ => None,
        };
        let Some((function, floats, errno)) = stem.and_then(lookup) else { return Ok(None) };
        let integer = (stem == Some("ldexp")).then_some(&Type::Int(32));
        let has_signature =
            site.call
                .args
                .iter()
                .map(|arg| &arg.ty)
                .eq(std::iter::repeat_n(site.ty(), floats).chain(integer));
        let is_pure = site
            .attributes()
            .any(|attribute| matches!(attribute, Attribute::Memory(effects) if !effects.anywhere().writes()));
        if !has_signature || site.has(&Attribute::StrictFp) || errno == Errno::MayBeSet && !is_pure {
            return Ok(None);
        }
        // C lets `fmin` and `fmax` give either of two zeros.
        let loose = if matches!(function, Function::Extremum(_)) { Flags::NSZ } else { Flags::empty() };
        self.float_function(function, site.call.flags | loose, site, args).map(Some)
    }
}
