//! What is true of all inputs, but left out of the encoding.

use bezoar_interp::ObjectId;
use bezoar_ir::{Attribute, Type};
use bezoar_num::{Domain, Relation};
use bezoar_sem::Object;
use bezoar_smt::{Model, Substitution, Term, Terms};

use crate::choices::Pick;
use crate::encode::{CallSite, Encoding, Local, Touch};
use crate::inputs::{COUNT_WIDTH, Inputs, Unknown, Watch};
use crate::{Both, Side};

/// An object, where it exists.
struct Extent {
    id: Term,
    object: Object<Terms>,
    /// Whether it holds its addresses alone.
    present: Term,
    mergeable: bool,
    /// The side that makes it, and its index there.
    local: Option<(Side, usize)>,
}

/// That each object is a range of addresses, and that a symbol is the same object under any name.
pub(crate) fn objects(encoding: &mut Encoding) -> Vec<Term> {
    let d = encoding.inputs.d;
    let null_is_valid = null_is_valid(&encoding.inputs);
    let mut facts = Vec::new();
    for Extent { id, object, present, .. } in extents(encoding) {
        let Object { base, size, writable, heap, .. } = object;
        let local = d.ule(&encoding.inputs.object_id(ObjectId::FIRST_LOCAL.0), &id);
        let exists = if d.known_truth(local) == Some(true) { present } else { d.truth(true) };
        let off_null =
            d.or(d.truth(null_is_valid), d.implies(d.is_zero(&base), d.and(d.is_zero(&size), d.not(local))));
        let fits = d.not(d.or(d.is_negative(&size), d.relates(Relation::UAddOverflows, &base, &size)));
        facts.extend([off_null, fits, d.implies(heap, writable)].map(|fact| d.implies(exists, fact)));
        if d.known(&id).is_none() {
            let nothing = d.all([d.is_zero(&base), d.is_zero(&size), d.not(heap)]);
            facts.push(d.ite_bool(
                d.is_zero(&id),
                nothing,
                d.or(d.truth(null_is_valid), d.not(d.is_zero(&base))),
            ));
        }
    }
    let inputs = &mut encoding.inputs;
    // The bounds of an object imply this, but only to a solver that works hard.
    for &(path, address) in encoding.sides.source.accessed.iter().filter(|_| !null_is_valid) {
        facts.push(d.implies(path, d.not(d.is_zero(&inputs.choices.resample(address, |_| Vec::new())))));
    }
    for index in (0..inputs.named.len()).filter(|_| !inputs.unnamed.is_empty()).collect::<Vec<_>>() {
        let (named, unnamed) =
            (inputs.named[index].object, inputs.unnamed_object(inputs.object_id(index as u32 + 1)));
        let fields = |object: Object<Terms>| [object.base, object.size, object.writable, object.heap];
        facts.extend(fields(named).iter().zip(&fields(unnamed)).map(|(a, b)| d.eq(a, b)));
    }
    facts.extend(
        lasting_objects(inputs)
            .into_iter()
            .map(|id| d.eq(&inputs.apply(Unknown::Death, COUNT_WIDTH, &[id]), &d.ones(COUNT_WIDTH))),
    );
    facts
}

/// The objects that are `dereferenceable` for as long as the source runs, so that no callee frees them.
fn lasting_objects(inputs: &Inputs) -> Vec<Term> {
    let (program, attributes) = (inputs.programs.source, &inputs.pair.source.function().attributes);
    let lasts =
        |index: usize| attributes.param(index).iter().any(|attribute| program.extent(attribute).is_some());
    inputs
        .args
        .iter()
        .enumerate()
        .filter(|&(index, _)| lasts(index))
        .filter_map(|(_, lanes)| lanes.first()?.object)
        .collect()
}

/// Whether an object may lie at address 0.
fn null_is_valid(inputs: &Inputs) -> bool {
    let function = inputs.pair.source.function();
    let elsewhere = |ty: &Type| ty.contains(&|part| matches!(part, Type::Ptr(1..)));
    let mut values = function.body().into_iter().flat_map(|body| body.values.values());
    function.attributes.function.has(&Attribute::NullPointerIsValid)
        || !inputs.unnamed.is_empty() && values.any(|value| elsewhere(&value.ty))
}

fn extents(encoding: &mut Encoding) -> Vec<Extent> {
    let inputs = &mut encoding.inputs;
    let d = inputs.d;
    let mut extents = Vec::new();
    for (id, named) in (1..).zip(&inputs.named) {
        extents.push(Extent {
            id: inputs.object_id(id),
            object: named.object,
            present: d.truth(true),
            mergeable: named.mergeable,
            local: None,
        });
    }
    for id in inputs.unnamed.clone() {
        let (object, death) = (inputs.unnamed_object(id), inputs.apply(Unknown::Death, COUNT_WIDTH, &[id]));
        extents.push(Extent {
            id,
            object,
            present: d.not(d.and(object.heap, d.is_zero(&death))),
            mergeable: false,
            local: None,
        });
    }
    let locals = Both::new(|side| {
        encoding.sides[side].locals.iter().enumerate().map(move |(index, local)| (side, index, local))
    });
    for (side, index, local) in locals.source.chain(locals.target) {
        let present = if local.foreign {
            local.path
        } else {
            d.and(local.path, d.not(d.is_negative(&local.placed.size)))
        };
        extents.push(Extent {
            id: inputs.object_id(local.slot.id),
            object: local.placed,
            present,
            mergeable: false,
            local: Some((side, index)),
        });
    }
    extents
}

/// The facts that `model` breaks, of those that are too many to state at once. Unless objects must be
/// `placed`, overlaps count only if some address is looked at.
pub(crate) fn broken(encoding: &mut Encoding, model: &Model, placed: bool) -> Vec<Term> {
    let d = encoding.inputs.d;
    let mut facts = constants(encoding, model);
    if placed || encoding.sides.iter().any(|side| side.sees_addresses) {
        let extents = extents(encoding);
        facts.extend(disjoint(encoding, &extents, model));
        facts.extend(owners(&mut encoding.inputs, &extents, model));
        facts.extend(hidden(encoding));
    }
    facts.retain(|&fact| !model.holds(d, fact));
    facts.extend(equal_calls(encoding, model));
    facts
}

/// That two objects lie apart if they are ever alive together.
fn apart(encoding: &Encoding, a: &Extent, b: &Extent) -> Term {
    let d = encoding.inputs.d;
    let together = match (a.local, b.local) {
        (Some((side, a)), Some((other, b))) if side == other => {
            let locals = &encoding.sides[side].locals;
            d.or(locals[a].starts_during(d, b), locals[b].starts_during(d, a))
        }
        (Some(_), Some(_)) => d.truth(false),
        _ => d.truth(!(a.mergeable && b.mergeable)),
    };
    let before = |a: &Extent, b: &Extent| {
        d.or(d.is_zero(&a.object.size), d.ule(&d.add(&a.object.base, &a.object.size), &b.object.base))
    };
    d.implies(d.all([together, a.present, b.present, d.ne(&a.id, &b.id)]), d.or(before(a, b), before(b, a)))
}

/// The addresses of the source's objects, and what limits its choice of them.
pub(crate) fn source_placement(encoding: &mut Encoding) -> (Vec<Term>, Vec<Term>) {
    let (d, extents) = (encoding.inputs.d, extents(encoding));
    let is_own = |extent: &&Extent| matches!(extent.local, Some((Side::Source, _)));
    let mut limits = Vec::new();
    for own in extents.iter().filter(is_own) {
        let Object { base, size, .. } = own.object;
        limits.push(d.implies(
            own.present,
            d.not(d.or(d.is_zero(&base), d.relates(Relation::UAddOverflows, &base, &size))),
        ));
        limits.extend(extents.iter().map(|other| apart(encoding, own, other)));
    }
    let ids: Vec<_> = encoding.sides.source.locals.iter().map(|local| local.slot.id).collect();
    (ids.into_iter().map(|id| encoding.inputs.local_base(id)).collect(), limits)
}

fn disjoint(encoding: &Encoding, extents: &[Extent], model: &Model) -> Vec<Term> {
    let d = encoding.inputs.d;
    let number = |term| model.eval(d, term).to_u64().unwrap_or(u64::MAX);
    let present = extents.iter().filter(|extent| model.holds(d, extent.present));
    let ranges: Vec<_> = present
        .map(|extent| (extent, number(extent.id), number(extent.object.base), number(extent.object.size)))
        .collect();
    let mut facts = Vec::new();
    for (index, &(a, a_id, a_base, a_size)) in ranges.iter().enumerate() {
        for &(b, b_id, b_base, b_size) in &ranges[..index] {
            let overlap = a_size.min(b_size) > 0
                && (a_base.wrapping_sub(b_base) < b_size || b_base.wrapping_sub(a_base) < a_size);
            facts.extend((overlap && a_id != b_id).then(|| apart(encoding, a, b)));
        }
    }
    facts
}

/// That an address in a shared object resolves to that object.
fn owners(inputs: &mut Inputs, extents: &[Extent], model: &Model) -> Vec<Term> {
    let d = inputs.d;
    let one = d.int(inputs.address_width(), 1);
    let mut facts = Vec::new();
    for address in inputs.resolved.clone() {
        let owner =
            d.zext(&inputs.apply(Unknown::Owner, COUNT_WIDTH, &[address]), bezoar_sem::Shape::OBJECT_WIDTH);
        facts.push(d.or(d.is_zero(&owner), inputs.object(owner).holds(d, &address, &one)));
        for extent in
            extents.iter().filter(|extent| !ObjectId::from_bits(&model.eval(d, extent.id)).is_local())
        {
            facts.push(d.implies(
                d.and(extent.present, extent.object.holds(d, &address, &one)),
                d.eq(&owner, &extent.id),
            ));
        }
    }
    facts
}

/// That the source puts an object whose address it keeps to itself where no pointer from outside points.
fn hidden(encoding: &Encoding) -> Vec<Term> {
    let (inputs, Both { source, target }) = (&encoding.inputs, &encoding.sides);
    let (d, width) = (inputs.d, inputs.address_width());
    let results = source.calls.iter().flat_map(|site| &site.result);
    let later = results.chain(inputs.reads.iter().map(|read| &read.value));
    let mut facts = Vec::new();
    for (index, local) in source.locals.iter().enumerate().filter(|(_, local)| local.address_seen) {
        let is_theirs = |(index, other): (usize, &Local)| {
            other.slot.id == local.slot.id && (other.address_seen || target.shown.contains(&index))
        };
        if target.locals.iter().enumerate().any(is_theirs) {
            continue;
        }
        let Object { base, size, .. } = local.placed;
        let small = d.is_zero(&d.lshr(&size, &d.int(width, u64::from(width / 2))));
        let scalars =
            inputs.args.iter().flatten().chain(later.clone().filter(|_| !source.shown.contains(&index)));
        let pointers = scalars.filter(|scalar| scalar.object.is_some() && d.width(&scalar.bits) == width);
        facts.extend(pointers.map(|pointer| d.implies(small, d.ult(&size, &d.sub(&pointer.bits, &base)))));
    }
    facts
}

/// That bytes of a constant global, read through an unknown pointer, are those of its initializer.
fn constants(encoding: &mut Encoding, model: &Model) -> Vec<Term> {
    let inputs = &mut encoding.inputs;
    let d = inputs.d;
    let mut facts = Vec::new();
    for read in inputs.reads.clone() {
        let id = d.constant(&model.eval(d, read.object));
        let Some(base) = inputs.named_object(id).map(|named| named.object.base) else { continue };
        let offset = d.sub(&read.address, &base);
        let at = model.eval(d, offset);
        let Some(bytes) =
            at.to_u64().and_then(|at| inputs.constant_bytes(id, at, d.width(&read.value.bits) / 8))
        else {
            continue;
        };
        let here = d.and(d.eq(&read.object, &id), d.eq(&offset, &d.constant(&at)));
        facts.push(d.implies(
            here,
            d.all([
                d.eq(&read.value.bits, &d.constant(&bytes)),
                d.is_zero(&read.value.undef),
                d.is_zero(&read.value.poison),
            ]),
        ));
    }
    facts
}

/// That unordered calls do the same if their arguments and the memory that they can read are the same.
/// If the memories differ they do so at some byte, which a fresh watch stands for.
fn equal_calls(encoding: &mut Encoding, model: &Model) -> Vec<Term> {
    let inputs = &mut encoding.inputs;
    let d = inputs.d;
    let sites: Vec<&CallSite> = encoding
        .sides
        .iter()
        .flat_map(|side| &side.calls)
        .filter(|site| !site.call.effects.ordered)
        .collect();
    let function = |site: &CallSite| d.as_application(site.varying_key).map(|(function, _)| function);
    let widths = |site: &CallSite| site.inputs.iter().map(|term| d.width(term)).collect::<Vec<_>>();
    let mut facts = Vec::new();
    for (index, a) in sites.iter().enumerate() {
        for b in sites[..index].iter().filter(|b| {
            b.instance.class == a.instance.class && function(a) != function(b) && widths(a) == widths(b)
        }) {
            let keys = d.eq(&a.instance.key, &b.instance.key);
            if model.holds(d, keys) || !inputs.related.insert((a.varying_key, b.varying_key)) {
                continue;
            }
            let same = d.all(a.inputs.iter().zip(&b.inputs).map(|(a, b)| d.eq(a, b)));
            let same = at_fresh_byte(inputs, same);
            facts.push(d.implies(same, d.and(keys, d.eq(&a.varying_key, &b.varying_key))));
        }
    }
    facts
}

/// `condition`, of another watched byte and other members of all sets.
fn at_fresh_byte(inputs: &mut Inputs, condition: Term) -> Term {
    let d = inputs.d;
    let mut members = Substitution::default();
    for sample in inputs.choices.samples([condition]) {
        let Some(Pick { leaf, .. }) = inputs.choices.pick(sample) else { continue };
        let (set, any) = (inputs.choices.set(leaf), d.variable(d.width(&sample)));
        members.insert(sample, d.ite(set.contains(d, any), &any, &inputs.choices.base(leaf)));
    }
    let (old, mut moved) = (inputs.watch(), Substitution::default());
    for variable in d.reachable(&[old.object, old.address]).into_iter().filter(|&term| d.is_variable(term)) {
        moved.insert(variable, d.variable(d.width(&variable)));
    }
    moved.apply(d, members.apply(d, condition))
}

/// The source's pairs of accesses that conflict in `model`, each as the condition that they do.
pub(crate) fn clashes(encoding: &Encoding, model: &Model) -> Vec<Term> {
    let d = encoding.inputs.d;
    let number = |term| model.eval(d, term).to_u64().unwrap_or(u64::MAX);
    let made = encoding.sides.source.touches.iter().filter(|touch| model.holds(d, touch.when));
    let made: Vec<_> =
        made.map(|touch| (touch, number(touch.object), number(touch.address), number(touch.size))).collect();
    let mut clashes = Vec::new();
    for (index, &(a, a_object, a_address, a_size)) in made.iter().enumerate() {
        for &(b, b_object, b_address, b_size) in &made[..index] {
            let overlap = a_object == b_object
                && (a_address.wrapping_sub(b_address) < b_size || b_address.wrapping_sub(a_address) < a_size);
            if overlap
                && (a.writes || b.writes)
                && a.mark.conflicts(b.mark, encoding.inputs.programs.source.module)
            {
                let starts_in = |a: &Touch, b: &Touch| {
                    d.all([
                        a.when,
                        d.not(d.is_zero(&a.size)),
                        b.covers(d, Watch { object: a.object, address: a.address }),
                    ])
                };
                clashes.push(d.or(starts_in(a, b), starts_in(b, a)));
            }
        }
    }
    clashes
}
