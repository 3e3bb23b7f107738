//! How each loop is to be cut. A scheme is only a guess: the encoding checks all that it says.

use bezoar_ir::{InstId, LoopId, ValueId};
use bezoar_num::Bits;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Cell, Nest};
use crate::Both;

#[derive(Clone)]
pub(crate) struct Scheme<'n> {
    pub nests: &'n Both<Nest<'n>>,
    /// The loops that are left out are unrolled.
    pub loops: Both<FxHashMap<LoopId, Handling>>,
    /// Whether the target's variables get symbols of their own, to see how they move.
    pub survey: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Handling {
    /// The source's loop of the pair that this is in. A loop of the source may be in none.
    pub pair: Option<LoopId>,
    pub pace: Pace,
    /// Whether loads from invariant addresses are taken to be invariant, until that is lost.
    pub steady_loads: bool,
    pub losses: FxHashSet<Loss>,
    /// For the target's variables, the likeliest first. Those that are left out are guessed.
    pub relations: FxHashMap<Variable, Vec<Relation>>,
}

/// Where the cut lies, and how far it is to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Pace {
    /// The trips before the first cut.
    pub peel: u32,
    pub stride: u32,
    /// Whether the cut is after the header rather than before it.
    pub rotated: bool,
}

impl Default for Pace {
    fn default() -> Self {
        Self { peel: 0, stride: 1, rotated: false }
    }
}

/// Something that a loop carries from one cut to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Variable {
    Value(ValueId),
    Cell(Cell),
    /// What this load, whose address is invariant, would give.
    Loaded(InstId),
    /// The number of steps so far.
    Steps,
    /// Whether there has been none.
    First,
}

/// Something that is taken to stay as it was on entry, unless a trip is seen to change it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Loss {
    /// That the variable does not depend on undef.
    Fixed(Variable),
    /// That its provenance does not.
    FixedOrigin(Variable),
    Object(Variable),
    Tags(Variable),
    /// That it does not point to the local with this index.
    Apart(Variable, usize),
    PublicMemory,
    /// That nothing is freed.
    Lives,
    Contents(usize),
    Privacy(usize),
    PrivateTags,
    Load(InstId),
}

/// What a variable of the target refines.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Relation {
    /// The source's variable, extended or truncated.
    Image {
        of: Variable,
        signed: bool,
    },
    /// Its first value, plus `scale` times the way that such an image has come. It is poison with the
    /// source's variable if `tolerant`.
    Affine {
        of: Variable,
        signed: bool,
        scale: Scale,
        tolerant: bool,
    },
    /// What the source has in memory that the target leaves unwritten while the loop runs.
    Promoted(InstId),
    Poison,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Scale {
    pub factor: Bits,
    pub value: Option<ValueId>,
}
