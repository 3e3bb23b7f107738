//! A change of variables that makes a much-used difference a variable of its own. Tests on two
//! addresses then become tests on their distance, which need no adders.

use bezoar_num::{Domain, Relation};
use rustc_hash::FxHashMap;

use crate::term::{Cone, Op};
use crate::{Term, Terms};

const MIN_WIDTH: u32 = 16;
/// How many more nodes must get simpler than get more complex.
const MIN_GAIN: i32 = 2;

/// A variable, and a fresh one plus another term to replace it with.
pub(super) fn rebase(terms: &Terms, cone: &Cone) -> Option<(Term, Term)> {
    let (mut uses, mut differences) = (FxHashMap::<Term, i32>::default(), FxHashMap::<_, i32>::default());
    for (position, entry) in cone.entries.iter().enumerate() {
        let is_wide = |&arg: &usize| cone.entries[arg].width >= MIN_WIDTH;
        let sum = match (entry.op, cone.args(position)) {
            (Op::Sum, [constant, _, _, _, _, ..]) if is_wide(constant) => terms.linear_as_written(entry.term),
            (Op::Relation(Relation::Eq), &[a, b]) if is_wide(&a) && cone.entries[a].op != Op::Constant => {
                terms.difference_as_written(cone.entries[a].term, cone.entries[b].term)
            }
            _ => continue,
        };
        let with = |sign: i64| {
            sum.summands.iter().filter(move |(_, c)| c.to_i64() == Some(sign)).map(|(atom, _)| *atom).take(3)
        };
        for (a, b) in with(1).flat_map(|a| with(-1).flat_map(move |b| [(a, b), (b, a)])) {
            *differences.entry((a, b)).or_default() += 1;
        }
        sum.summands.iter().for_each(|(atom, _)| *uses.entry(*atom).or_default() += 1);
    }
    let candidates = differences.into_iter().filter(|&((variable, _), _)| terms.is_variable(variable));
    let gains = candidates.map(|((variable, base), count)| (2 * count - uses[&variable], variable, base));
    let is_free_of = |base: Term, variable: Term| {
        !terms.reachable_until(&[base], |term| term < variable).contains(&variable)
    };
    let (_, variable, base) =
        gains.filter(|&(gain, variable, base)| gain >= MIN_GAIN && is_free_of(base, variable)).max()?;
    Some((variable, terms.add(&base, &terms.variable(terms.width_of(variable)))))
}
