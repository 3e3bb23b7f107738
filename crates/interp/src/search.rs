//! Looking through the members of a set.

use bezoar_num::{Bits, Domain};
use bezoar_sem::{Doubt, Machine};

use crate::Oracle;
use crate::interpreter::Interpreter;
use crate::lazy::{Number, Truth};

/// A set that takes no more bits of undef than this is searched in full.
const MAX_BITS: u32 = 12;
/// How many of the oracle's members are tried first.
const TRIES: usize = 8;

/// Hands out the bits of one number, and then zeros.
struct Digits {
    number: u128,
    used: u32,
}

impl Oracle for Digits {
    fn undef(&mut self, width: u32) -> Bits {
        let bits = Bits::new(width, self.number.unbounded_shr(self.used));
        self.used = self.used.saturating_add(width);
        bits
    }
}

impl Interpreter<'_> {
    /// See [`bezoar_sem::Tracker::search`].
    pub(crate) fn search_members(&mut self, bits: &Number, wanted: Truth, needed: Truth) -> (Number, Truth) {
        let d = self.d;
        if bits.known().is_some() || !self.holds(needed) {
            return (bits.clone(), wanted);
        }
        self.run.chose = true;
        let look = |oracle: &mut dyn Oracle| {
            let mut look = d.look(oracle);
            (!look.number(&d.to_bit(wanted)).is_zero()).then(|| look.number(bits))
        };
        let mut digits = Digits { number: 0, used: 0 };
        d.look(&mut digits).number(&d.concat(bits, &d.to_bit(wanted)));
        let exhaustive = digits.used <= MAX_BITS;
        let guessed = (0..TRIES).filter(|_| !exhaustive).find_map(|_| look(self.oracle));
        let mut numbers = 0..1 << digits.used.min(MAX_BITS);
        let found = guessed.or_else(|| numbers.find_map(|number| look(&mut Digits { number, used: 0 })));
        self.doubt_if(d.truth(found.is_none() && !exhaustive), Doubt::Metadata("constraint".into()));
        found.map_or((bits.clone(), d.truth(false)), |member| (d.constant(&member), d.truth(true)))
    }
}
