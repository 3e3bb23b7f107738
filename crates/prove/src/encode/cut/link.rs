//! What ties the target's cuts to the source's, besides memory.

use bezoar_interp::ObjectId;
use bezoar_num::Domain;
use bezoar_sem::{Lane, Machine, Mark, Shape, Ub, Value};
use bezoar_smt::{Term, Terms};

use super::Encoder;
use super::variables::image;
use crate::behaviour::{Aspect, Moment};
use crate::encode::Touch;
use crate::encode::state::State;
use crate::inputs::Watch;

/// Makes each relation an observation on both arrivals, and gives the source its cuts back.
pub(in crate::encode) fn link<'e, 't>(source: &mut Encoder<'e, 't>, target: &mut Encoder<'e, 't>) {
    for index in 0..target.cuts.all.len() {
        for position in 0..target.cuts.all[index].carried.len() {
            let mismatches = [false, true].map(|back| observe(source, target, index, position, back));
            target.cuts.all[index].carried[position].mismatch =
                source.d.any(mismatches.into_iter().flatten());
        }
    }
    source.cuts.all = std::mem::take(&mut target.cuts.partners);
    if !source.cuts.all.is_empty() {
        cover_marks(source, target);
    }
}

/// Observes one variable on one arrival, and gives a condition under which it differs.
fn observe(
    source: &mut Encoder,
    target: &mut Encoder,
    index: usize,
    position: usize,
    back: bool,
) -> Option<Term> {
    let (d, cut) = (source.d, &target.cuts.all[index]);
    let (partner, carried) = (&target.cuts.partners[cut.partner?], &cut.carried[position]);
    carried.relation.as_ref()?;
    // That the target arrives whenever the source does is a matter for their calls.
    let when = d.and(cut.arrivals.get(back)?.path, partner.arrivals.get(back)?.path);
    let wanted = with_tags(&image(d, cut, carried, Some(partner), |it| it.values.get(back)));
    let found = with_tags(carried.values.get(back)?);
    // Promoted bytes are not compared, which another copy of the loop might rely on.
    let only = target.cuts.all.iter().filter(|other| other.partner == cut.partner).count() == 1;
    if let Some((load, &Some(site))) =
        target.promoted(index, carried).filter(|_| only).zip(partner.sites.get(back))
    {
        source.state = source.calls[site].state.clone();
        load.spoil(source);
        source.calls[site].state.memory = source.state.memory;
    }
    let refines = d.all(wanted.iter().zip(&found).map(|(wanted, found)| wanted.is_refined_by(d, found)));
    let key = (Moment::Cut { index, back }, Aspect::Value(position));
    source.behaviour.observe(d, key, when, wanted);
    target.behaviour.observe(d, key, when, found);
    Some(d.and(when, d.not(refines)))
}

/// The lanes, and as further lanes their tags, which refinement passes over.
fn with_tags(value: &Value<Terms>) -> Vec<Lane<Terms>> {
    let tags = value.iter().filter_map(|lane| Some(Lane::new(lane.provenance.as_ref()?.tags, lane.poison)));
    value.iter().cloned().chain(tags).collect()
}

/// Accesses on different trips may conflict, which no one step shows. So each of the target's that could
/// must be matched by one of the source's, whose marks conflict wherever the target's do.
fn cover_marks(source: &Encoder, target: &mut Encoder) {
    let (d, module) = (source.d, target.program.module);
    let mut kinds: Vec<(Mark, bool)> = Vec::new();
    for touch in &target.touches {
        kinds.extend(Some((touch.mark, touch.writes)).filter(|kind| !kinds.contains(kind)));
    }
    let twin = |mark: Mark| {
        let same_place =
            |a: &Touch, b: &Touch| (a.object, a.address, a.writes) == (b.object, b.address, b.writes);
        let own = || target.touches.iter().filter(move |touch| touch.mark == mark);
        let alike = |it: &&Touch| std::mem::discriminant(&it.mark) == std::mem::discriminant(&mark);
        let by_node = matches!(mark, Mark::Tbaa(_) | Mark::Scoped { .. });
        let found = source
            .touches
            .iter()
            .filter(|_| by_node)
            .filter(alike)
            .find(|it| own().any(|own| same_place(own, it)));
        found.map(|it| it.mark).or(source.touches.iter().map(|it| it.mark).find(|&it| it == mark))
    };
    let twins: Vec<_> = kinds.iter().map(|&(mark, _)| twin(mark)).collect();
    let shared = target.inputs().watch();
    let first_local = d.int(Shape::OBJECT_WIDTH, ObjectId::FIRST_LOCAL.0.into());
    let local = Watch { object: d.bit_or(&shared.object, &first_local), ..shared };
    target.state = State::start();
    for (&(mark, writes), &twin) in kinds.iter().zip(&twins) {
        let rivals = kinds.iter().zip(&twins);
        let rivals: Vec<_> = rivals
            .filter(|&(&(other, wrote), _)| (writes || wrote) && mark.conflicts(other, module))
            .collect();
        if rivals.is_empty() && !matches!(mark, Mark::Transient { .. }) {
            continue;
        }
        let conflicts = |twin: &Mark| {
            rivals.iter().all(|(_, other)| other.is_some_and(|it| twin.conflicts(it, source.program.module)))
        };
        let twin = twin.filter(conflicts);
        let plain = |touch: &Touch| (touch.when, touch.object, touch.address, touch.size, touch.writes);
        let repeated =
            |own: &Touch| source.touches.iter().any(|it| Some(it.mark) == twin && plain(it) == plain(own));
        let new = target.touches.iter().filter(|it| (it.mark, it.writes) == (mark, writes) && !repeated(it));
        let new: Vec<_> = new.copied().collect();
        // No parameter points to a local.
        let of_parameter = matches!(mark, Mark::Exclusive(tag) | Mark::Foreign(tag) if tag < target.own_tags);
        for byte in
            [shared, local].into_iter().take(if of_parameter { 1 } else { 2 }).filter(|_| !new.is_empty())
        {
            let covered = twin.map_or(d.truth(false), |twin| source.touched(twin, byte, writes));
            target.ub_if(d.and(d.any(new.iter().map(|it| it.covers(d, byte))), d.not(covered)), Ub::Aliasing);
        }
    }
}
