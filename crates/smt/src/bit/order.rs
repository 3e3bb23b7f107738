//! The order of inputs in a decision diagram.
//!
//! Words that meet in an operation form a group. A group's bits are interleaved, high first, and
//! aligned as the slices between them demand. Groups that steer others, and shift amounts, go on top.

use std::cmp::Reverse;

use super::{Blaster, Gate};
use crate::term::{Cone, Op};

/// Disjoint sets of words, each word at an offset in bits from its set's representative.
struct Alignment(Vec<(usize, i64)>);

impl Alignment {
    fn find(&mut self, mut word: usize) -> (usize, i64) {
        let mut total = 0;
        while self.0[word].0 != word {
            let (parent, offset) = self.0[word];
            self.0[word] = (self.0[parent].0, offset + self.0[parent].1);
            (word, total) = (self.0[word].0, total + self.0[word].1);
        }
        (word, total)
    }

    /// Puts bit 0 of `a` beside bit `offset` of `b`, unless the two are aligned already.
    fn align(&mut self, a: usize, b: usize, offset: i64) {
        let ((a, from_a), (b, from_b)) = (self.find(a), self.find(b));
        let offset = from_b + offset - from_a;
        if a != b {
            self.0[a.max(b)] = (a.min(b), if a > b { offset } else { -offset });
        }
    }
}

/// The input gates of the cone's variables and abstracted operations, from the top level down.
pub(crate) fn input_order(cone: &Cone, blaster: &Blaster) -> Vec<usize> {
    let mut alignment = Alignment((0..cone.len()).map(|word| (word, 0)).collect());
    let mut steers = vec![false; blaster.gates.len()];
    let mut sources = Vec::new();
    for (position, entry) in cone.entries.iter().enumerate() {
        let args = cone.args(position);
        if blaster.is_free(entry.term) {
            sources.push(position);
            continue;
        }
        let (anchor, mut offset) = match entry.op {
            Op::Relation(_) => (args[0], 0),
            Op::Extract(low) => (position, -i64::from(low)),
            _ => (position, 0),
        };
        let is_word =
            |position: usize| cone.entries[position].width > 1 && cone.entries[position].op != Op::Constant;
        for &arg in if entry.op.is_shift() { &args[..1] } else { args } {
            if is_word(arg) && is_word(anchor) {
                alignment.align(arg, anchor, offset);
            }
            offset += if entry.op == Op::Concat { cone.entries[arg].width.into() } else { 0 };
        }
        if entry.op.is_shift() {
            let amount =
                &blaster.word(cone.entries[args[1]].term)[..entry.width.next_power_of_two().ilog2() as usize];
            amount.iter().for_each(|wire| steers[wire.gate()] = true);
        }
    }
    if steers.contains(&true) {
        for index in (0..steers.len()).rev() {
            if steers[index] {
                blaster.gates.get(index).inputs().iter().for_each(|input| steers[input.gate()] = true);
            }
        }
    }
    let mut inputs = Vec::new();
    for source in sources {
        let ((group, offset), word) = (alignment.find(source), blaster.word(cone.entries[source].term));
        for (bit, wire) in
            word.iter().enumerate().filter(|(_, wire)| blaster.gates.get(wire.gate()) == Gate::Input)
        {
            let rank = if word.len() == 1 { 0 } else { 2 - u8::from(steers[wire.gate()]) };
            inputs.push((rank, group as u32, Reverse(offset + bit as i64), wire.gate()));
        }
    }
    inputs.sort_unstable();
    inputs.into_iter().map(|(.., gate)| gate).collect()
}
