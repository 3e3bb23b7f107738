//! Pairing the objects that the source makes with those that the target makes.

use bezoar_interp::ObjectId;
use bezoar_ir::Name;

use crate::Both;
use crate::encode::{Encoded, Local, Slot};

/// Slots in which counterparts have one number, and the source's is aligned at least as well. `None` if
/// that is so already. Any pairing is a choice that the source could make. So is the success of an
/// allocation that has no counterpart.
pub(crate) fn pair(sides: &Both<Encoded>) -> Option<Both<Vec<Slot>>> {
    let Both { source, target } = sides;
    let pairs = counterparts(sides);
    let mut slots = Both::new(|side| sides[side].locals.iter().map(|local| local.slot).collect::<Vec<_>>());
    let fit = |&(own, other): &(usize, usize)| {
        slots.source[own].id == slots.target[other].id && slots.source[own].align >= slots.target[other].align
    };
    let is_paired = |index: usize| pairs.iter().any(|&(own, _)| own == index);
    if pairs.iter().all(fit)
        && slots.source.iter().enumerate().all(|(index, slot)| !slot.may_fail || is_paired(index))
    {
        return None;
    }
    let spare = ObjectId::FIRST_LOCAL.0 + source.locals.len() as u32;
    (spare..).zip(&mut slots.target).for_each(|(id, slot)| slot.id = id);
    slots.source.iter_mut().enumerate().for_each(|(index, slot)| slot.may_fail &= is_paired(index));
    for &(own, other) in &pairs {
        slots.target[other].id = slots.source[own].id;
        slots.source[own].align = slots.source[own].align.max(target.locals[other].slot.align);
    }
    Some(slots)
}

/// Pairs of indices: of the objects that are shown, then of the others whose address or failure matters.
fn counterparts(sides: &Both<Encoded>) -> Vec<(usize, usize)> {
    let mut open = Both::new(|side| {
        let Encoded { locals, shown, .. } = &sides[side];
        let matters = |index: &usize| {
            (locals[*index].address_seen || locals[*index].is_on_heap()) && !shown.contains(index)
        };
        shown.iter().copied().chain((0..locals.len()).filter(matters)).collect::<Vec<_>>()
    });
    let likenesses: [fn(&Local, &Local) -> bool; 3] = [
        |a, b| matches!(a.name, Some(Name::Text(_))) && a.name == b.name,
        |a, b| a.placed.size == b.placed.size,
        |_, _| true,
    ];
    let mut pairs = Vec::new();
    for alike in likenesses {
        open.source.retain(|&own| {
            let local = &sides.source.locals[own];
            let fits = |&other: &usize| {
                local.storage == sides.target.locals[other].storage
                    && alike(local, &sides.target.locals[other])
            };
            let found = open.target.iter().position(fits);
            pairs.extend(found.map(|at| (own, open.target.remove(at))));
            found.is_none()
        });
    }
    pairs
}
