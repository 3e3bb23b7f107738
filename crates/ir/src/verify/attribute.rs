//! Where each attribute may stand, and on which types.

use super::{Check, require};
use crate::{Attribute, AttributeSet, Attributes, Function, Type, takes_fast_math};

#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
enum Place {
    Function,
    Parameter,
    Result,
}

/// Checks a function's signature and attributes.
pub(crate) fn header(function: &Function, defined: bool) -> Check {
    let signature = &function.signature;
    if function.intrinsic.is_some() {
        require(!defined, || "an intrinsic cannot be defined")?;
    } else {
        let ordinary = |ty: &Type| !matches!(ty, Type::Metadata | Type::Token);
        let plain = signature.params.iter().chain([&signature.result]).all(ordinary);
        require(plain, || "only an intrinsic can take or return metadata or a token")?;
    }
    check(&function.attributes, &signature.result, signature.params.iter())
}

pub(super) fn check<'a>(
    attributes: &Attributes,
    result: &Type,
    params: impl Iterator<Item = &'a Type> + Clone,
) -> Check {
    check_set(&attributes.function, Place::Function, &Type::Void)?;
    check_set(&attributes.result, Place::Result, result)?;
    for (set, ty) in attributes.params.iter().zip(params.clone()).filter(|(set, _)| !set.is_empty()) {
        check_set(set, Place::Parameter, ty)?;
        let same_bits =
            ty == result || ty.is_vector() && result.is_vector() && bit_size(ty) == bit_size(result);
        require(
            same_bits || !set.has(&Attribute::Returned),
            || "a `returned` parameter must have the result's type",
        )?;
    }
    let returned = attributes.params.iter().filter(|set| set.has(&Attribute::Returned));
    require(returned.count() <= 1, || "only one parameter can be `returned`")?;
    for attribute in &attributes.function {
        if let Attribute::AllocSize { size, count } = *attribute {
            let is_int = |index: u32| params.clone().nth(index as usize).is_some_and(Type::is_int);
            require(is_int(size) && count.is_none_or(is_int), || "`allocsize` must name integer parameters")?;
        }
    }
    Ok(())
}

fn bit_size(ty: &Type) -> u64 {
    crate::DataLayout::default().width(ty)
}

fn check_set(set: &AttributeSet, place: Place, ty: &Type) -> Check {
    for attribute in set {
        let keyword = || attribute.keyword();
        require(may_stand(attribute, place), || format!("`{}` is no attribute of a {place}", keyword()))?;
        require(place == Place::Function || fits(attribute, ty), || {
            format!("this `{}` does not fit the type `{ty}`", keyword())
        })?;
        require(is_well_formed(attribute), || format!("what this `{}` holds is not valid", keyword()))?;
    }
    let accesses = set
        .iter()
        .filter(|held| matches!(held, Attribute::ReadNone | Attribute::ReadOnly | Attribute::WriteOnly));
    require(accesses.count() <= 1, || "`readnone`, `readonly` and `writeonly` exclude one another")
}

fn may_stand(attribute: &Attribute, place: Place) -> bool {
    use Attribute::*;
    match attribute {
        String { .. } | AlignStack(_) => true,
        NoFree | Preallocated(_) => place != Place::Result,
        Align(_)
        | Dereferenceable(_)
        | DereferenceableOrNull(_)
        | InReg
        | NoAlias
        | NoExt
        | NoFpClass(_)
        | NonNull
        | NoUndef
        | Range(_)
        | SignExt
        | ZeroExt => place != Place::Function,
        AllocAlign | AllocPtr | ByRef(_) | ByVal(_) | Captures(_) | DeadOnReturn | DeadOnUnwind
        | ElementType(_) | ImmArg | InAlloca(_) | Initializes(_) | Nest | ReadNone | ReadOnly | Returned
        | SRet(_) | SwiftAsync | SwiftError | SwiftSelf | Writable | WriteOnly => place == Place::Parameter,
        _ => place == Place::Function,
    }
}

fn fits(attribute: &Attribute, ty: &Type) -> bool {
    use Attribute::*;
    match attribute {
        AllocAlign | SignExt | ZeroExt => ty.is_int(),
        Range(range) => *ty.scalar() == Type::Int(range.low.width()),
        NoFpClass(_) => takes_fast_math(ty),
        Align(_) => ty.scalar().is_ptr(),
        NoUndef => *ty != Type::Void,
        AllocPtr
        | ByRef(_)
        | ByVal(_)
        | Captures(_)
        | DeadOnReturn
        | DeadOnUnwind
        | Dereferenceable(_)
        | DereferenceableOrNull(_)
        | ElementType(_)
        | InAlloca(_)
        | Initializes(_)
        | Nest
        | NoAlias
        | NonNull
        | Preallocated(_)
        | ReadNone
        | ReadOnly
        | SRet(_)
        | SwiftError
        | Writable => ty.is_ptr(),
        _ => true,
    }
}

fn is_well_formed(attribute: &Attribute) -> bool {
    use Attribute::*;
    match attribute {
        ByRef(ty) | ByVal(ty) | InAlloca(ty) | Preallocated(ty) | SRet(ty) => ty.is_sized(),
        Dereferenceable(bytes) | DereferenceableOrNull(bytes) => *bytes > 0,
        Range(range) => range.low != range.high || range.low.is_zero(),
        Initializes(ranges) => {
            !ranges.is_empty()
                && ranges.iter().flat_map(|&(low, high)| [low, high]).is_sorted_by(|a, b| a < b)
        }
        VScaleRange { min, max } => {
            min.is_power_of_two() && (*max == 0 || max.is_power_of_two() && min <= max)
        }
        _ => true,
    }
}
