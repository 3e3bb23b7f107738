//! What makes a witness easy to read and to run.

use bezoar_interp::ObjectId;
use bezoar_num::Domain;
use bezoar_smt::Term;

use crate::encode::Encoding;
use crate::inputs::{COUNT_WIDTH, Unknown};

/// In a tidy layout, objects are `2^SPACING` bytes apart.
const SPACING: u64 = 16;
const FIRST_LOCAL_PLACE: u64 = 1 << 12;
const SMALL_OBJECT: u64 = 64;

/// Lists of conditions, from the most to none.
pub(super) fn tiers(encoding: &mut Encoding) -> Vec<Vec<Term>> {
    let inputs = &encoding.inputs;
    let d = inputs.d;
    let sites = || encoding.sides.iter().flat_map(|side| &side.calls);
    let reads = inputs.reads.iter().map(|read| &read.value);
    let scalars: Vec<_> =
        inputs.args.iter().flatten().chain(reads).chain(sites().flat_map(|site| &site.result)).collect();
    let no_undef: Vec<_> = scalars.iter().map(|scalar| d.is_zero(&scalar.undef)).collect();
    let no_poison: Vec<_> = scalars.iter().map(|scalar| d.is_zero(&scalar.poison)).collect();
    let returning: Vec<_> =
        sites().flat_map(|site| [site.unwinds, site.diverges, site.undefined]).map(|it| d.not(it)).collect();
    let doubts = encoding.sides.iter().flat_map(|side| &side.behaviour.doubts);
    let sure: Vec<_> = doubts.map(|&(_, when)| d.not(when)).collect();
    let (layout, cosy) = layout(encoding);
    let mut tiers = vec![
        [&no_undef[..], &no_poison, &returning, &layout, &cosy].concat(),
        [&no_undef[..], &no_poison, &layout].concat(),
        [&no_undef[..], &layout].concat(),
        layout,
        Vec::new(),
    ];
    if !encoding.inputs.choices.settled.source.is_empty() {
        tiers.push(vec![shows_new_poison(encoding)]);
    }
    tiers.iter_mut().for_each(|tier| tier.extend(&sure));
    tiers.push(Vec::new());
    tiers.iter_mut().for_each(|tier| tier.retain(|&condition| d.known_truth(condition) != Some(true)));
    tiers.dedup();
    tiers
}

/// That the target shows poison where the source does not, which no choice of bits makes up for.
fn shows_new_poison(encoding: &Encoding) -> Term {
    let (d, sides) = (encoding.inputs.d, &encoding.sides);
    d.any(sides.source.behaviour.observations.iter().filter_map(|(key, own)| {
        let theirs = sides.target.behaviour.observations.get(key)?;
        let worse =
            own.lanes.iter().zip(&theirs.lanes).map(|(own, theirs)| d.and(d.not(own.poison), theirs.poison));
        Some(d.all([own.when, theirs.when, d.any(worse)]))
    }))
}

/// That objects lie at round addresses and are not huge; and that they are small, live and pointed to
/// at their starts.
fn layout(encoding: &mut Encoding) -> (Vec<Term>, Vec<Term>) {
    let inputs = &mut encoding.inputs;
    let (d, width) = (inputs.d, inputs.address_width());
    let (mut layout, mut cosy) = (Vec::new(), Vec::new());
    if width < u32::BITS {
        return (layout, cosy);
    }
    let place = |number: Term| d.shl(&d.resize(&number, width), &d.int(width, SPACING));
    let at_most = |size: Term, limit: u64| d.ule(&size, &d.int(width, limit));
    let bounded =
        |size: Term| if d.known(&size).is_some() { d.truth(true) } else { at_most(size, 1 << (SPACING - 1)) };
    for (id, named) in (1..).zip(&inputs.named) {
        layout.extend([
            d.or(d.eq(&named.object.base, &place(d.int(width, id))), d.is_zero(&named.object.size)),
            bounded(named.object.size),
        ]);
    }
    let symbols = inputs.object_id(inputs.named.len() as u32);
    for id in inputs.unnamed.clone() {
        let (object, named) = (inputs.unnamed_object(id), d.ule(&id, &symbols));
        let tidy = d.all([
            d.ult(&id, &inputs.object_id(FIRST_LOCAL_PLACE as u32)),
            d.eq(&object.base, &place(id)),
            bounded(object.size),
        ]);
        layout.push(d.or(named, tidy));
        let lasting = d.eq(&inputs.apply(Unknown::Death, COUNT_WIDTH, &[id]), &d.ones(COUNT_WIDTH));
        cosy.push(d.or(named, d.all([at_most(object.size, SMALL_OBJECT), object.writable, lasting])));
    }
    for arg in inputs.args.concat().into_iter().filter(|arg| d.width(&arg.bits) == width) {
        let starts = arg.object.map(|id| d.eq(&arg.bits, &place(id)));
        cosy.extend(starts);
    }
    let mut ids: Vec<_> =
        encoding.sides.iter().flat_map(|side| &side.locals).map(|local| local.slot.id).collect();
    ids.sort_unstable();
    ids.dedup();
    for (number, id) in (FIRST_LOCAL_PLACE..).zip(ids).filter(|&(_, id)| ObjectId(id).is_local()) {
        layout.push(d.eq(&inputs.local_base(id), &place(d.int(width, number))));
    }
    layout.extend(
        encoding
            .sides
            .iter()
            .flat_map(|side| &side.locals)
            .map(|local| d.implies(local.path, bounded(local.object.size))),
    );
    (layout, cosy)
}
