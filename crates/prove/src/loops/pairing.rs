//! Guessing which loops correspond, and at what pace.

use bezoar_ir::{LoopId, Name, Op};
use rustc_hash::FxHashMap;

use super::{Handling, Loss, Nest, Pace, Scheme};
use crate::Both;

/// The schemes worth trying, the likeliest first.
pub(super) fn schemes<'n>(nests: &'n Both<Nest<'n>>) -> Vec<Scheme<'n>> {
    if nests.iter().any(|nest| nest.cfg.is_irreducible()) {
        return Vec::new();
    }
    let mut pairs = Vec::new();
    pair_children(nests, Both::default(), &mut pairs);
    let is_paired = |id| pairs.iter().any(|pair| pair.source == id);
    let alone: Vec<_> = nests
        .source
        .cfg
        .loops()
        .iter()
        .map(|(id, _)| id)
        .filter(|&id| !is_paired(id) && nests.source.goes_round(id))
        .collect();
    let paces = |guess: fn(&Both<Nest>, Both<LoopId>) -> Both<Pace>| {
        pairs.iter().map(|&pair| guess(nests, pair)).collect::<Vec<_>>()
    };
    let mut pacings = vec![paces(likeliest)];
    for pacing in [paces(|_, _| Both::default()), paces(rotated), paces(source_peeled), paces(both_peeled)] {
        pacings.extend((!pacings.contains(&pacing)).then_some(pacing));
    }
    let mut schemes: Vec<_> = pacings.iter().map(|paces| scheme(nests, &pairs, paces, &alone)).collect();
    if !alone.is_empty() && !pairs.is_empty() {
        schemes.insert(1, scheme(nests, &pairs, &pacings[0], &[]));
    }
    schemes.retain(|scheme| !scheme.loops.source.is_empty());
    schemes
}

fn scheme<'n>(
    nests: &'n Both<Nest<'n>>,
    pairs: &[Both<LoopId>],
    paces: &[Both<Pace>],
    alone: &[LoopId],
) -> Scheme<'n> {
    let mut loops = Both::<FxHashMap<_, _>>::default();
    loops.source.extend(alone.iter().map(|&id| (id, Handling::default())));
    for (pair, pace) in pairs.iter().zip(paces) {
        let loads = Both::new(|side| nests[side].count(pair[side], |op| matches!(op, Op::Load { .. })));
        let handling = |pace| Handling {
            pair: Some(pair.source),
            pace,
            steady_loads: loads.target < loads.source && nests.source.cells(pair.source).is_empty(),
            losses: nests
                .source
                .writes_outside(pair.source)
                .then_some(Loss::PublicMemory)
                .into_iter()
                .collect(),
            relations: FxHashMap::default(),
        };
        loops.source.entry(pair.source).or_insert_with(|| handling(pace.source));
        loops.target.insert(pair.target, handling(pace.target));
    }
    Scheme { nests, loops, survey: false }
}

/// Pairs the loops directly in `parents`: in order if there are as many, and otherwise by likeness.
fn pair_children(nests: &Both<Nest>, parents: Both<Option<LoopId>>, pairs: &mut Vec<Both<LoopId>>) {
    let Both { source: mut open, target: theirs } = Both::new(|side| nests[side].children(parents[side]));
    let (own, in_order) = (open.clone(), open.len() == theirs.len());
    // A loop that has kept its name is not given to another.
    let claimed =
        |&source: &LoopId| theirs.iter().any(|&target| have_one_name(nests, Both { source, target }));
    open.sort_by_key(claimed);
    for target in theirs {
        let named = |&&source: &&LoopId| have_one_name(nests, Both { source, target });
        let nearest = |&&source: &&LoopId| distance(nests, Both { source, target });
        let source = match open.iter().find(named) {
            None if in_order => open.first(),
            None => own.iter().min_by_key(|it| (!named(it), nearest(it), !open.contains(it))),
            found => found,
        };
        let Some(&source) = source else { continue };
        open.retain(|&other| other != source);
        pairs.push(Both { source, target });
        pair_children(nests, Both { source: Some(source), target: Some(target) }, pairs);
    }
}

fn have_one_name(nests: &Both<Nest>, pair: Both<LoopId>) -> bool {
    let names = Both::new(|side| &nests[side].body[nests[side].get(pair[side]).header].name);
    matches!(names.source, Name::Text(_)) && names.source == names.target
}

/// The number of operations that only one of the loops has.
fn distance(nests: &Both<Nest>, pair: Both<LoopId>) -> u32 {
    let mut surplus = FxHashMap::<_, i32>::default();
    nests.source.ops(pair.source).for_each(|(_, op)| *surplus.entry(op.mnemonic()).or_default() += 1);
    nests.target.ops(pair.target).for_each(|(_, op)| *surplus.entry(op.mnemonic()).or_default() -= 1);
    surplus.values().map(|count| count.unsigned_abs()).sum()
}

fn likeliest(nests: &Both<Nest>, pair: Both<LoopId>) -> Both<Pace> {
    let tests_last = Both::new(|side| {
        nests[side].get(pair[side]).latches.iter().any(|&latch| nests[side].exits_from(pair[side], latch))
    });
    let differ = tests_last.source != tests_last.target && !have_one_name(nests, pair);
    Both::new(|side| Pace {
        rotated: differ && !tests_last[side] && nests[side].can_rotate(pair[side]),
        ..Pace::default()
    })
}

fn rotated(nests: &Both<Nest>, pair: Both<LoopId>) -> Both<Pace> {
    let tests = Both::new(|side| {
        nests[side]
            .body
            .all_instructions()
            .filter(|(_, it)| matches!(it.op, Op::Phi { .. } | Op::CondBr { .. }))
            .count()
    });
    let rotated =
        tests.target > tests.source && !have_one_name(nests, pair) && nests.source.can_rotate(pair.source);
    Both { source: Pace { rotated, ..Pace::default() }, target: Pace::default() }
}

/// For a target that has grown by a copy of the loop.
fn source_peeled(nests: &Both<Nest>, pair: Both<LoopId>) -> Both<Pace> {
    let outside =
        Both::new(|side| nests[side].body.all_instructions().count() - nests[side].ops(pair[side]).count());
    let work = nests.source.count(pair.source, |op| !matches!(op, Op::Phi { .. } | Op::Br { .. }));
    let copies = outside.target.saturating_sub(outside.source) / work.max(1);
    let paces = likeliest(nests, pair);
    Both { source: Pace { peel: copies.min(3) as u32, ..paces.source }, ..paces }
}

/// After one trip, all that would have been UB on it is known not to be so.
fn both_peeled(nests: &Both<Nest>, pair: Both<LoopId>) -> Both<Pace> {
    let (paces, innermost) = (likeliest(nests, pair), nests.source.get(pair.source).children.is_empty());
    Both::new(|side| Pace { peel: innermost.into(), ..paces[side] })
}
