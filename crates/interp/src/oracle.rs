//! Where a run's choices come from.

use bezoar_num::Bits;
use bezoar_sem::Choice;

pub trait Oracle {
    /// The value of one use of undef.
    fn undef(&mut self, width: u32) -> Bits;

    /// The value of a choice that an instruction makes on the operands `given`.
    fn choose(&mut self, _choice: Choice, width: u32, _given: &[Bits]) -> Bits {
        self.undef(width)
    }
}

/// Gives every bit of every choice this value.
#[derive(Clone, Copy, Debug)]
pub struct Uniform(pub bool);

impl Oracle for Uniform {
    fn undef(&mut self, width: u32) -> Bits {
        if self.0 { Bits::ones(width) } else { Bits::zero(width) }
    }
}

/// Makes each choice all zeros or all ones, as the next bit of a cycle says.
#[derive(Clone, Copy)]
pub(crate) struct Pattern(u8);

impl Pattern {
    /// The uniform ones, then those that tell the uses of one undef apart.
    pub(crate) const ALL: [Self; 6] = [Self(0), Self(0xFF), Self(0x55), Self(0xAA), Self(0x33), Self(0xCC)];
}

impl Oracle for Pattern {
    fn undef(&mut self, width: u32) -> Bits {
        let bit = self.0 & 1 == 1;
        self.0 = self.0.rotate_right(1);
        Uniform(bit).undef(width)
    }
}
