//! SAT solving with lazy refinement of applications and float operations.

use std::time::Instant;

use bezoar_num::{Bits, Domain};
use rustc_hash::FxHashMap;

use crate::bit::{Blaster, Sat};
use crate::term::Op;
use crate::{GaveUp, Model, Term, Terms, float};

pub(super) fn solve(terms: &Terms, goal: Term, deadline: Instant) -> Result<Option<Model>, GaveUp> {
    let (mut blaster, mut sat) = (Blaster::default(), Sat::default());
    let floats: Vec<Term> =
        terms.reachable(&[goal]).into_iter().filter(|&t| terms.as_float(t).is_some()).collect();
    let mut pending = vec![goal];
    for (&node, (op, operands)) in floats.iter().zip(floats.iter().filter_map(|&node| terms.as_float(node))) {
        let others: Vec<Term> = floats.iter().copied().filter(|&other| other != node).collect();
        pending.extend(float::lemmas(terms, node, op, &operands, &others));
    }
    while !pending.is_empty() {
        for fact in pending.drain(..) {
            let wire = blaster.blast(terms, fact, deadline)?;
            sat.assert(&blaster.gates, wire, deadline)?;
        }
        if !sat.is_satisfiable(deadline)? {
            return Ok(None);
        }
        let solution = sat.solution(&blaster.gates);
        let value = |term: Term| {
            let word = blaster.word(term).expect("all below a fact is blasted");
            let mut chunks = word.chunks(64);
            let pack = |all, wire: &crate::bit::Wire| {
                all << 1 | u64::from(solution[wire.gate()] != wire.is_negated())
            };
            Bits::from_words(word.len() as u32, || {
                chunks.next().map_or(0, |chunk| chunk.iter().rfold(0, pack))
            })
        };
        let mut model = Model::default();
        model.extend(terms, &[goal], |term| Some(value(term)));
        if model.holds(terms, goal) {
            return Ok(Some(model));
        }
        let mut points = FxHashMap::default();
        for &term in &blaster.abstracted {
            let (op, args) = (terms.op(term), terms.children(term));
            let values: Vec<Bits> = args.iter().map(|&arg| value(arg)).collect();
            if let Op::Float(float) = op
                && op.evaluate(terms.width_of(term), args.len(), |index| &values[index]) != value(term)
            {
                pending.push(terms.equal(term, float::lower(terms, float, &args)));
            }
            let first = *points.entry((op, values)).or_insert(term);
            if value(first) != value(term) {
                let same = terms.all(args.iter().zip(terms.children(first)).map(|(&a, b)| terms.equal(a, b)));
                pending.push(terms.implies(same, terms.equal(term, first)));
            }
        }
    }
    Err(GaveUp::WrongModel)
}
