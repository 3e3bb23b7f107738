//! Pairing the objects that the source makes with those that the target makes.

use bezoar_interp::ObjectId;
use bezoar_ir::Name;

use crate::Both;
use crate::encode::{Encoded, Slot};

/// Slots in which each object that the source shows has the number of the target's counterpart, and
/// is aligned at least as well. `None` if that is so already. Any pairing is a choice that the source
/// could make.
pub(crate) fn pair(sides: &Both<Encoded>) -> Option<Both<Vec<Slot>>> {
    let Both { source, target } = sides;
    let name = |side: &Encoded, index: usize| {
        side.locals[index].name.clone().filter(|name| matches!(name, Name::Text(_)))
    };
    let watched = |side: &Encoded| {
        let seen = (0..side.locals.len())
            .filter(|index| side.locals[*index].address_seen && !side.shown.contains(index));
        side.shown.iter().copied().chain(seen).collect::<Vec<_>>()
    };
    let (mut ours, mut theirs, mut pairs) = (watched(source), watched(target), Vec::new());
    ours.retain(|&own| {
        let namesake = theirs
            .iter()
            .position(|&other| name(source, own).is_some() && name(source, own) == name(target, other));
        pairs.extend(namesake.map(|at| (own, theirs.remove(at))));
        namesake.is_none()
    });
    pairs.extend(ours.into_iter().zip(theirs));
    let mut slots = Both::new(|side| sides[side].locals.iter().map(|local| local.slot).collect::<Vec<_>>());
    if pairs.iter().all(|&(own, other)| {
        slots.source[own].id == slots.target[other].id && slots.source[own].align >= slots.target[other].align
    }) {
        return None;
    }
    let spare = ObjectId::FIRST_LOCAL.0 + source.locals.len() as u32;
    (spare..).zip(&mut slots.target).for_each(|(id, slot)| slot.id = id);
    for (own, other) in pairs {
        slots.target[other].id = slots.source[own].id;
        slots.source[own].align = slots.source[own].align.max(slots.target[other].align);
    }
    Some(slots)
}
