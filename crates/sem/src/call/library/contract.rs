//! The prototype of a library function, and the attributes that hold of it unsaid.

use bezoar_ir::{
    Access, Attribute, AttributeSet, Attributes, CaptureParts, Captures, Constant, Location, MemoryEffects,
    Type,
};

use super::Model;
use crate::Program;
use crate::call::Site;
use crate::frame::{may_keep, param_access};

/// The type of a parameter or result, and for a pointer what is done with it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Void,
    Int,
    /// At least as wide as `int`.
    Long,
    Size,
    Bits(u32),
    /// Of any width.
    Integer,
    Float,
    /// The `...` of a variadic function.
    More,
    /// A pointer of which nothing is promised.
    Ptr,
    /// A new object, or null.
    Fresh,
    /// Read and written, and not kept.
    Used,
    In,
    Out,
    /// Written, and perhaps kept.
    Filled,
    /// [`Self::In`], of at least one byte.
    Text,
    /// [`Self::Out`], of at least one byte.
    Buffer,
    /// Read, and kept only by way of the next argument.
    Parsed,
    /// Read, and the result may point into it.
    Searched,
    /// Written, and the result may point into it.
    Target,
    /// Read and written, and the result may point into it.
    Extended,
}

/// What a function may do besides what its parameters say. None frees the program's memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Conduct {
    /// Nothing.
    Arguments,
    Allocates,
    /// Reads any memory, such as the locale.
    Reads,
    /// [`Self::Reads`], with arguments and a result that are well defined.
    Environment,
    /// Reads and writes any memory, and returns.
    Returns,
    /// [`Self::Returns`], with arguments and a result that are well defined.
    Calendar,
    /// Reads and writes any memory, and may block. Its arguments and result are well defined.
    Stream,
    /// [`Self::Stream`], and may unwind.
    Cancellable,
}

#[derive(Clone, Copy)]
pub(super) struct Contract {
    pub conduct: Conduct,
    pub result: Kind,
    pub params: &'static [Kind],
    pub model: Model,
    /// Whether it is a `_chk` form.
    pub fortified: bool,
}

impl Kind {
    fn fits(self, ty: &Type, program: Program) -> bool {
        let narrow = |triple: &str| triple.starts_with("avr") || triple.starts_with("msp430");
        let int = if program.module.triple.as_deref().is_some_and(narrow) { 16 } else { 32 };
        match self {
            Self::Void => *ty == Type::Void,
            Self::Int => *ty == Type::Int(int),
            Self::Long => ty.int_width().is_some_and(|width| (int..=u64::BITS).contains(&width)),
            Self::Size => *ty == Type::Int(program.address_width()),
            Self::Bits(width) => *ty == Type::Int(width),
            Self::Integer => ty.is_int(),
            Self::Float => ty.is_float(),
            _ => *ty == Type::PTR,
        }
    }

    /// What may be done through it, if it is a pointer.
    fn access(self) -> Option<Access> {
        match self {
            Self::Ptr | Self::Fresh | Self::Used | Self::Extended => Some(Access::ReadWrite),
            Self::In | Self::Text | Self::Parsed | Self::Searched => Some(Access::Read),
            Self::Out | Self::Filled | Self::Buffer | Self::Target => Some(Access::Write),
            _ => None,
        }
    }
}

impl Contract {
    pub(super) fn new(conduct: Conduct, result: Kind, params: &'static [Kind]) -> Self {
        Self { conduct, result, params, model: Model::Outside, fortified: false }
    }

    pub(super) fn meaning(self, model: Model) -> Self {
        Self { model, ..self }
    }

    /// The parameters before any `...`.
    pub(super) fn named(&self) -> &'static [Kind] {
        self.params.strip_suffix(&[Kind::More]).unwrap_or(self.params)
    }

    pub(super) fn fits(&self, site: &Site, program: Program) -> bool {
        let (signature, named) = (&site.call.signature, self.named());
        let same_width = !matches!(self.model, Model::Number(super::Number::Abs))
            || signature.params.first() == Some(&signature.result);
        signature.params.len() == named.len()
            && signature.variadic == (named.len() < self.params.len())
            && self.result.fits(&signature.result, program)
            && named.iter().zip(&signature.params).all(|(kind, ty)| kind.fits(ty, program))
            && same_width
    }

    fn memory(&self) -> MemoryEffects {
        let through = |kind: fn(Access) -> bool| self.params.iter().filter_map(|it| it.access()).any(kind);
        let arguments = Access::new(through(Access::reads), through(Access::writes));
        let arguments = MemoryEffects::all(Access::None).with(Location::ArgMem, arguments);
        match self.conduct {
            Conduct::Arguments => arguments,
            Conduct::Allocates => arguments.with(Location::InaccessibleMem, Access::ReadWrite),
            Conduct::Reads | Conduct::Environment => MemoryEffects::all(Access::Read),
            _ => MemoryEffects::default(),
        }
    }

    fn captures(&self, index: usize, site: &Site) -> Captures {
        match self.params[index] {
            Kind::Ptr | Kind::Filled => Captures::ALL,
            Kind::Parsed if site.call.args[index + 1].as_constant() != Some(&Constant::Null) => Captures::ALL,
            Kind::Searched | Kind::Target | Kind::Extended => {
                Captures { returned: CaptureParts::all(), ..Captures::NONE }
            }
            _ => Captures::NONE,
        }
    }

    /// The attributes that every call has.
    pub(super) fn attributes(&self, site: &Site) -> Attributes {
        use Attribute as A;
        let defined = !matches!(
            self.conduct,
            Conduct::Arguments | Conduct::Allocates | Conduct::Reads | Conduct::Returns
        );
        let returns = !self.fortified && !matches!(self.conduct, Conduct::Stream | Conduct::Cancellable);
        let set = |attributes: &[(bool, A)]| -> AttributeSet {
            attributes.iter().filter(|(holds, _)| *holds).map(|(_, attribute)| attribute.clone()).collect()
        };
        let param = |(index, kind): (usize, &Kind)| {
            set(&[
                (defined, A::NoUndef),
                (kind.access() == Some(Access::Read), A::ReadOnly),
                (kind.access() == Some(Access::Write), A::WriteOnly),
                (kind.access().is_some(), A::Captures(self.captures(index, site))),
                (matches!(kind, Kind::Text | Kind::Buffer), A::Dereferenceable(1)),
            ])
        };
        Attributes {
            function: set(&[
                (true, A::Memory(self.memory())),
                (true, A::NoFree),
                (self.conduct != Conduct::Cancellable, A::NoUnwind),
                (returns, A::WillReturn),
            ]),
            result: set(&[(defined, A::NoUndef), (self.result == Kind::Fresh, A::NoAlias)]),
            params: self.named().iter().enumerate().map(param).collect(),
        }
    }

    /// A promise at `site` that the function need not keep, and that a model of it does not check.
    pub(super) fn excess(&self, site: &Site) -> Option<&'static str> {
        let needed = self.memory();
        let narrows =
            |a: &Attribute| matches!(a, Attribute::Memory(given) if given.intersect(needed) != needed);
        if site.attributes().any(narrows) {
            return Some("memory");
        }
        if self.result != Kind::Fresh && site.result().iter().any(|set| set.has(&Attribute::NoAlias)) {
            return Some("noalias");
        }
        let overlaps = matches!(self.model, Model::Block(super::Block::Move | super::Block::MoveFrom));
        let excess = |index: usize, access: Access, set: &AttributeSet| {
            let needed = self.captures(index, site);
            let hides = set.captures().is_some_and(|given| !given.returned.contains(needed.returned));
            let found = [
                (access.intersect(param_access(set)) != access, "memory"),
                (hides || !needed.other.is_empty() && !may_keep(set), "captures"),
                (overlaps && set.has(&Attribute::NoAlias), "noalias"),
                (set.iter().any(|a| matches!(a, Attribute::Initializes(_))), "initializes"),
                (set.byval().is_some(), "byval"),
            ];
            found.into_iter().find_map(|(broken, promise)| broken.then_some(promise))
        };
        self.named().iter().enumerate().find_map(|(index, kind)| {
            let access = kind.access()?;
            site.param(index).into_iter().find_map(|set| excess(index, access, set))
        })
    }
}
