//! Attributes of functions, calls, parameters and results.

use std::sync::Arc;

use strum::{EnumString, IntoStaticStr};

use crate::{AllocKind, Captures, FloatClasses, IntRange, MemoryEffects, Text, Type};

/// An attribute of LLVM 22. Older spellings are read as these: `nocapture` is `Captures`, and
/// `readnone`, `argmemonly` and the like on a function are `Memory`. `FromStr` reads the keyword
/// alone, and leaves any payload at its default.
#[derive(Clone, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Attribute {
    // Of parameters and results.
    Align(u64),
    AllocAlign,
    AllocPtr,
    ByRef(Type),
    ByVal(Type),
    Captures(Captures),
    #[strum(serialize = "dead_on_return")]
    DeadOnReturn,
    #[strum(serialize = "dead_on_unwind")]
    DeadOnUnwind,
    Dereferenceable(u64),
    #[strum(serialize = "dereferenceable_or_null")]
    DereferenceableOrNull(u64),
    ElementType(Type),
    ImmArg,
    InAlloca(Type),
    /// Half-open ranges of byte offsets, in order and apart.
    Initializes(Vec<(i64, i64)>),
    InReg,
    Nest,
    NoAlias,
    NoExt,
    NoFpClass(FloatClasses),
    NonNull,
    NoUndef,
    Range(IntRange),
    ReadNone,
    ReadOnly,
    Returned,
    SignExt,
    SRet(Type),
    SwiftAsync,
    SwiftError,
    SwiftSelf,
    Writable,
    WriteOnly,
    ZeroExt,

    // Of those and of functions.
    AlignStack(u64),
    NoFree,
    Preallocated(Type),
    /// `"key"="value"`; the value is empty where there is none.
    #[strum(serialize = "string attribute")]
    String {
        key: Text,
        value: Text,
    },

    // Of functions.
    AllocKind(AllocKind),
    /// The indices of the parameters whose product is the size.
    AllocSize {
        size: u32,
        count: Option<u32>,
    },
    AlwaysInline,
    Builtin,
    Cold,
    Convergent,
    #[strum(serialize = "coro_elide_safe")]
    CoroElideSafe,
    #[strum(serialize = "coro_only_destroy_when_complete")]
    CoroOnlyDestroyWhenComplete,
    #[strum(serialize = "disable_sanitizer_instrumentation")]
    DisableSanitizerInstrumentation,
    #[strum(serialize = "fn_ret_thunk_extern")]
    FnRetThunkExtern,
    Hot,
    #[strum(serialize = "hybrid_patchable")]
    HybridPatchable,
    InlineHint,
    JumpTable,
    Memory(MemoryEffects),
    MinSize,
    MustProgress,
    Naked,
    NoBuiltin,
    NoCallback,
    #[strum(serialize = "nocf_check")]
    NoCfCheck,
    NoCreateUndefOrPoison,
    NoDivergenceSource,
    NoDuplicate,
    NoImplicitFloat,
    NoInline,
    NoMerge,
    NonLazyBind,
    NoProfile,
    NoRecurse,
    NoRedZone,
    NoReturn,
    #[strum(serialize = "nosanitize_bounds")]
    NoSanitizeBounds,
    #[strum(serialize = "nosanitize_coverage")]
    NoSanitizeCoverage,
    NoSync,
    NoUnwind,
    #[strum(serialize = "null_pointer_is_valid")]
    NullPointerIsValid,
    OptDebug,
    OptForFuzzing,
    OptNone,
    OptSize,
    PresplitCoroutine,
    #[strum(serialize = "returns_twice")]
    ReturnsTwice,
    SafeStack,
    #[strum(serialize = "sanitize_address")]
    SanitizeAddress,
    #[strum(serialize = "sanitize_alloc_token")]
    SanitizeAllocToken,
    #[strum(serialize = "sanitize_hwaddress")]
    SanitizeHwAddress,
    #[strum(serialize = "sanitize_memory")]
    SanitizeMemory,
    #[strum(serialize = "sanitize_memtag")]
    SanitizeMemTag,
    #[strum(serialize = "sanitize_numerical_stability")]
    SanitizeNumericalStability,
    #[strum(serialize = "sanitize_realtime")]
    SanitizeRealtime,
    #[strum(serialize = "sanitize_realtime_blocking")]
    SanitizeRealtimeBlocking,
    #[strum(serialize = "sanitize_thread")]
    SanitizeThread,
    #[strum(serialize = "sanitize_type")]
    SanitizeType,
    ShadowCallStack,
    SkipProfile,
    Speculatable,
    #[strum(serialize = "speculative_load_hardening")]
    SpeculativeLoadHardening,
    Ssp,
    SspReq,
    SspStrong,
    StrictFp,
    UwTable {
        sync: bool,
    },
    /// A `max` of 0 is no bound.
    #[strum(serialize = "vscale_range")]
    VScaleRange {
        min: u32,
        max: u32,
    },
    WillReturn,
}

impl Attribute {
    pub fn keyword(&self) -> &'static str {
        self.into()
    }

    /// Whether a set can hold only one of the two.
    pub fn same_kind(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::String { key, .. }, Self::String { key: other, .. }) => key == other,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

/// The attributes at one place, at most one of each kind, in the order written. Cheap to clone.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct AttributeSet(Option<Arc<[Attribute]>>);

impl AttributeSet {
    pub const EMPTY: &Self = &Self(None);

    pub fn iter(&self) -> std::slice::Iter<'_, Attribute> {
        self.0.as_deref().unwrap_or_default().iter()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn has(&self, attribute: &Attribute) -> bool {
        self.iter().any(|held| held == attribute)
    }

    /// Adds an attribute, in place of any of the same kind.
    pub fn insert(&mut self, attribute: Attribute) {
        *self = self.iter().cloned().chain([attribute]).collect();
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&Attribute) -> bool) {
        *self = self.iter().filter(|attribute| keep(attribute)).cloned().collect();
    }

    pub fn align(&self) -> Option<u64> {
        self.iter().find_map(|attribute| match attribute {
            Attribute::Align(align) => Some(*align),
            _ => None,
        })
    }

    pub fn range(&self) -> Option<&IntRange> {
        self.iter().find_map(|attribute| match attribute {
            Attribute::Range(range) => Some(range),
            _ => None,
        })
    }

    pub fn byval(&self) -> Option<&Type> {
        self.iter().find_map(|attribute| match attribute {
            Attribute::ByVal(ty) => Some(ty),
            _ => None,
        })
    }

    pub fn captures(&self) -> Option<Captures> {
        self.iter().find_map(|attribute| match attribute {
            Attribute::Captures(captures) => Some(*captures),
            _ => None,
        })
    }

    pub fn memory(&self) -> Option<MemoryEffects> {
        self.iter().find_map(|attribute| match attribute {
            Attribute::Memory(effects) => Some(*effects),
            _ => None,
        })
    }

    /// The value of the string attribute `key`.
    pub fn string(&self, key: &str) -> Option<&str> {
        self.iter().find_map(|attribute| match attribute {
            Attribute::String { key: held, value } if held == key => Some(value.as_str()),
            _ => None,
        })
    }
}

/// Of two attributes of one kind, the later wins.
impl FromIterator<Attribute> for AttributeSet {
    fn from_iter<I: IntoIterator<Item = Attribute>>(attributes: I) -> Self {
        let mut set = smallvec::SmallVec::<[Attribute; 8]>::new();
        for attribute in attributes {
            match set.iter_mut().find(|held| held.same_kind(&attribute)) {
                Some(held) => *held = attribute,
                None => set.push(attribute),
            }
        }
        Self((!set.is_empty()).then(|| set.into_iter().collect()))
    }
}

impl<'a> IntoIterator for &'a AttributeSet {
    type Item = &'a Attribute;
    type IntoIter = std::slice::Iter<'a, Attribute>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

/// All the attributes of a function or a call, with attribute groups resolved.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Attributes {
    pub function: AttributeSet,
    pub result: AttributeSet,
    /// One for each parameter or argument.
    pub params: Vec<AttributeSet>,
}

impl Attributes {
    /// The attributes of a parameter; none for one past the end, such as a variadic argument.
    pub fn param(&self, index: usize) -> &AttributeSet {
        self.params.get(index).unwrap_or(AttributeSet::EMPTY)
    }
}
