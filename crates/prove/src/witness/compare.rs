//! Whether one run refines another.

use bezoar_interp::{CallRecord, Cell, Ending, Location, ObjectId, Run, Seen};
use bezoar_num::Concrete;
use bezoar_sem::{Callee, Doubt, Lane, Storage};

use crate::{Both, Difference, Reason};

/// The calls that must stay in order, with their indices. What other threads see is not compared.
pub(super) fn ordered(run: &Run) -> impl Iterator<Item = (usize, &CallRecord)> {
    run.calls.iter().enumerate().filter(|(_, call)| call.ordered && !is_atomic(call))
}

fn is_atomic(call: &CallRecord) -> bool {
    matches!(call.signature.callee, Callee::Atomic(..))
}

fn refines(source: &Seen, target: &Seen) -> bool {
    target.looks.iter().all(|look| source.looks[0].is_refined_by(&Concrete, look))
}

/// The lanes that differ, each with whether the source's is its only value.
fn lanes<'a>(source: &'a [Seen], target: &'a [Seen]) -> impl Iterator<Item = (usize, bool)> + 'a {
    let differing =
        source.iter().zip(target).enumerate().filter(|(_, (source, target))| !refines(source, target));
    differing.map(|(lane, (source, _))| (lane, !source.depends_on_undef))
}

fn cells<'a>(source: &'a [Cell], target: &'a [Cell]) -> impl Iterator<Item = (usize, bool)> + 'a {
    source.iter().zip(target).enumerate().filter_map(|(cell, pair)| match pair {
        (Cell::Unreachable, _) | (Cell::Freed, Cell::Freed) => None,
        (Cell::Byte(source), Cell::Byte(target)) => {
            (!refines(source, target)).then_some((cell, !source.depends_on_undef))
        }
        // A pointer to the object differs too, and tells more.
        (Cell::Byte(_), Cell::Unreachable) => None,
        _ => Some((cell, true)),
    })
}

/// A way in which the target's run fails to refine the source's, and whether it would for any run of
/// the source.
pub(super) fn difference(runs: &Both<Run>) -> Option<(Difference, bool)> {
    let all = differences(runs);
    let (difference, fixed) = all.iter().find(|(_, fixed)| *fixed).or(all.first())?;
    Some((*difference, *fixed && !runs.source.chose && !runs.source.saw_address))
}

fn differences(runs: &Both<Run>) -> Vec<(Difference, bool)> {
    let Both { source, target } = runs;
    if matches!(target.ending, Ending::Undefined(..)) {
        return vec![(Difference::Undefined, true)];
    }
    let mut found = Vec::new();
    let (mut ours, mut theirs) = (ordered(source), ordered(target));
    loop {
        let (a, b) = match (ours.next(), theirs.next()) {
            (None, None) => break,
            (Some(a), Some(b)) if a.1.signature == b.1.signature => (a, b),
            (a, b) => {
                let call = Both { source: a.map(|(index, _)| index), target: b.map(|(index, _)| index) };
                found.push((Difference::Callee { call }, true));
                return found;
            }
        };
        let (call, a, b) = (Both { source: a.0, target: b.0 }, a.1, b.1);
        for (argument, (a, b)) in a.args.iter().zip(&b.args).enumerate() {
            found.extend(
                lanes(a, b).map(|(lane, fixed)| (Difference::Argument { call, argument, lane }, fixed)),
            );
        }
        if a.permissions.iter().zip(&b.permissions).any(|(source, target)| *source && !*target) {
            found.push((Difference::Permissions { call }, true));
        }
        found.extend(
            cells(&a.memory, &b.memory)
                .map(|(cell, fixed)| (Difference::Memory { call: Some(call), cell }, fixed)),
        );
    }
    match (&source.ending, &target.ending) {
        (Ending::Returned(a), Ending::Returned(b)) => {
            found.extend(lanes(a, b).map(|(lane, fixed)| (Difference::Result { lane }, fixed)))
        }
        (Ending::Unwound, Ending::Unwound) | (Ending::Diverged(_), Ending::Diverged(_)) => {}
        _ => found.push((Difference::Ending, true)),
    }
    found.extend(
        cells(&source.memory, &target.memory)
            .map(|(cell, fixed)| (Difference::Memory { call: None, cell }, fixed)),
    );
    found
}

/// Whether the run shows anything that another look could see otherwise.
pub(super) fn shows_undef(run: &Run) -> bool {
    let bytes = run.calls.iter().flat_map(|call| &call.memory).chain(&run.memory).filter_map(as_byte);
    let result = if let Ending::Returned(lanes) = &run.ending { &lanes[..] } else { &[] };
    run.calls
        .iter()
        .flat_map(|call| call.args.iter().flatten())
        .chain(bytes)
        .chain(result)
        .any(|seen| seen.depends_on_undef)
}

pub(super) fn as_byte(cell: &Cell) -> Option<&Seen> {
    if let Cell::Byte(seen) = cell { Some(seen) } else { None }
}

/// Whether the only difference is that the target stored a number over a byte of a pointer that was
/// there on entry, and that has the same bits.
pub(super) fn only_strips_pointer(runs: &Both<Run>, difference: Difference, watched: &[Location]) -> bool {
    let Difference::Memory { cell, .. } = difference else { return false };
    let seen = Both::new(|side| seen_at(&runs[side], difference, side));
    let Both { source: Some(source), target: Some(target) } = seen else { return false };
    let same_bits = |look: &Lane<Concrete>| !look.poison && look.bits == source.looks[0].bits;
    !runs.source.written.contains(&watched[cell]) && target.looks.iter().all(same_bits)
}

/// Why `difference` would not show that the transformation is wrong.
pub(super) fn doubt(runs: &Both<Run>, difference: Option<Difference>) -> Option<Reason> {
    // A callee that need not read memory to tell the runs apart breaks no promise. Writing has its own doubt.
    let seen_in_memory =
        |it| matches!(it, Difference::Memory { call: Some(_), .. } | Difference::Permissions { .. });
    let blind =
        difference.is_some_and(|it| !seen_in_memory(it)) && unordered_calls_agree(runs, Sight::Arguments);
    let matters = |doubt: &&Doubt| !(blind && **doubt == Doubt::CalleeAccess);
    if let Some(doubt) = runs.iter().flat_map(|run| &run.doubts).find(matters) {
        return Some(Reason::Doubt(doubt.clone()));
    }
    let Some(difference) = difference else {
        return runs
            .iter()
            .flat_map(|run| &run.calls)
            .any(is_atomic)
            .then_some(Reason::Doubt(Doubt::Threads));
    };
    let is_local = |seen: Option<&Seen>| {
        let provenance = seen.and_then(|seen| {
            seen.looks[0]
                .provenance
                .as_ref()
                .filter(|_| !seen.looks[0].poison && !seen.looks[0].bits.is_zero())
        });
        provenance.is_some_and(|it| {
            runs.iter().any(|run| run.allocated.contains_key(&ObjectId::from_bits(&it.object)))
        })
    };
    let seen = Both::new(|side| seen_at(&runs[side], difference, side));
    let offset = |side| {
        let lane = &seen[side]?.looks[0];
        let object = runs[side].allocated.get(&ObjectId::from_bits(&lane.provenance.as_ref()?.object))?;
        Some((lane.provenance.as_ref()?.object.clone(), lane.bits.to_u64()?.wrapping_sub(object.base)))
    };
    // Two objects that the functions made may be counterparts, whatever their numbers and addresses.
    let same_object_elsewhere = matches!((offset(crate::Side::Source), offset(crate::Side::Target)), (Some(a), Some(b)) if a.0 == b.0 && a.1 != b.1);
    // A callee that does not keep a pointer to a slot could be given any other memory in its place.
    let lent = matches!(difference, Difference::Argument { call, argument, .. } if !runs.source.calls[call.source].kept[argument]);
    let replaced = seen.target.is_some_and(|seen| !seen.looks[0].poison && !seen.looks[0].bits.is_zero());
    if lent && is_local(seen.source) && replaced && !same_object_elsewhere {
        return Some(Reason::Placement);
    }
    // Allocations that fail in both may not be counterparts.
    let heap = |run: &Run| run.allocated.values().filter(|object| object.storage == Storage::Heap).count();
    let failed = runs.source.allocated.values().any(|object| object.unlucky);
    if failed && heap(&runs.source) != heap(&runs.target)
        || seen.iter().all(|seen| is_local(*seen)) && !same_object_elsewhere
    {
        return Some(Reason::Placement);
    }
    (!unordered_calls_agree(runs, Sight::Everything)).then_some(Reason::Unconfirmed)
}

fn seen_at(run: &Run, difference: Difference, side: crate::Side) -> Option<&Seen> {
    match (difference, &run.ending) {
        (Difference::Result { lane }, Ending::Returned(lanes)) => lanes.get(lane),
        (Difference::Argument { call, argument, lane }, _) => run.calls[call[side]].args[argument].get(lane),
        (Difference::Memory { call, cell }, _) => {
            as_byte(&call.map_or(&run.memory, |call| &run.calls[call[side]].memory)[cell])
        }
        _ => None,
    }
}

/// What a callee may look at.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sight {
    Arguments,
    Everything,
}

/// Whether unordered calls that see the same, or something more defined, got the same response.
fn unordered_calls_agree(runs: &Both<Run>, sight: Sight) -> bool {
    let sees_memory = sight == Sight::Everything;
    let unordered = runs.iter().flat_map(|run| {
        let earlier = |index: usize| run.calls[..index].iter().filter(|call| call.ordered).count();
        run.calls
            .iter()
            .enumerate()
            .filter(|(_, call)| !call.ordered)
            .map(move |(index, call)| (earlier(index), call))
    });
    let unordered: Vec<_> = unordered.collect();
    let alike = |a: &CallRecord, b: &CallRecord| {
        let certain = |(_, fixed): (usize, bool)| fixed;
        a.signature == b.signature
            && !a.args.iter().zip(&b.args).flat_map(|(a, b)| lanes(a, b)).any(certain)
            && !(sees_memory && cells(&a.memory, &b.memory).any(certain))
    };
    unordered.iter().enumerate().all(|(index, (time, a))| {
        unordered[index + 1..].iter().all(|(other_time, b)| {
            a.response == b.response || sees_memory && time != other_time || !alike(a, b)
        })
    })
}
