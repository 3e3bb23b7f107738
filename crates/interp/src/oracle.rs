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
