//! What the variables of a loop hold at its cut.

use bezoar_num::Domain;
use bezoar_sem::{Lane, Provenance, Shape, Value};
use bezoar_smt::{Term, Terms};

use super::{Arrivals, Carried, Cut, Encoder, Symbol};
use crate::Side;
use crate::choices::Set;
use crate::inputs::COUNT_WIDTH;
use crate::loops::{Loss, Relation, Scale, Variable};

impl Encoder<'_, '_> {
    /// Adds a variable to a cut, and gives the value that the step starts from.
    pub(super) fn carry(&mut self, index: usize, variable: Variable, entry: Value<Terms>) -> Value<Terms> {
        let d = self.d;
        let mut carried = Carried {
            variable,
            head: entry.clone(),
            values: Arrivals::entered(entry),
            relation: None,
            mismatch: d.truth(false),
        };
        if self.side == Side::Source {
            carried.head = self.forget(index, &carried);
        } else if self.plan.loops.as_ref().is_some_and(|scheme| scheme.survey) {
            carried.head.iter_mut().for_each(|lane| lane.bits = d.variable(d.width(&lane.bits)));
        } else {
            carried.relation = Some(self.relation(index, &carried));
            let cut = &self.cuts.all[index];
            let partner = cut.partner.map(|at| &self.cuts.partners[at]);
            carried.head = image(d, cut, &carried, partner, |source| Some(&source.head));
            self.spoil_promoted(index, &carried);
        }
        let head = carried.head.clone();
        self.cuts.all[index].carried.push(carried);
        head
    }

    /// The scheme's relation, or else equality with the variable of the source that starts most alike.
    fn relation(&self, index: usize, own: &Carried) -> Relation {
        let (d, cut) = (self.d, &self.cuts.all[index]);
        if let Some(relations) = self.handling(cut.id).relations.get(&own.variable) {
            return relations[0].clone();
        }
        let Some(partner) = cut.partner.map(|at| &self.cuts.partners[at]) else { return Relation::Poison };
        let nests = self.plan.loops.as_ref().expect("there is a cut").nests;
        let name = |side: Side, variable| match variable {
            Variable::Value(value) => nests[side].body[value].name.as_str(),
            _ => None,
        };
        let image = |source: &Carried| Relation::Image { of: source.variable, signed: false };
        let shapes = |it: &Carried| it.head.iter().map(|lane| lane.shape(d)).collect::<Vec<_>>();
        let fits = |source: &&Carried| {
            !matches!(source.variable, Variable::Steps | Variable::First) && shapes(source) == shapes(own)
        };
        let unlikeness = |source: &&Carried| {
            let taken = cut.carried.iter().any(|other| other.relation == Some(image(source)));
            let bits = |it: &Carried| it.values.entry.first().map(|lane| lane.bits);
            (
                bits(source) != bits(own),
                taken,
                name(Side::Source, source.variable) != name(Side::Target, own.variable),
            )
        };
        partner.carried.iter().filter(fits).min_by_key(unlikeness).map_or(Relation::Poison, image)
    }

    /// What a value has lost of what it had on `entry`.
    fn losses(&self, variable: Variable, entry: &Value<Terms>, value: &Value<Terms>) -> Vec<Loss> {
        let varies = |term| !self.inputs().choices.is_fixed(term);
        let mut losses = Vec::new();
        for (entry, lane) in entry.iter().zip(value) {
            losses.extend(varies(lane.bits).then_some(Loss::Fixed(variable)));
            let Some((old, new)) = entry.provenance.as_ref().zip(lane.provenance.as_ref()) else { continue };
            if varies(new.object) || varies(new.tags) {
                losses.extend([Loss::FixedOrigin, Loss::Object, Loss::Tags].map(|loss| loss(variable)));
            }
            losses.extend((old.object != new.object).then_some(Loss::Object(variable)));
            losses.extend((old.tags != new.tags).then_some(Loss::Tags(variable)));
        }
        losses
    }

    fn locals_in(&self, value: &Value<Terms>) -> Vec<usize> {
        let objects = value.iter().filter_map(|lane| Some(lane.provenance.as_ref()?.object));
        objects.flat_map(|object| self.candidates(object)).map(|(local, _)| local).collect()
    }

    /// Any value that a variable of the source may have at the cut.
    fn forget(&mut self, index: usize, carried: &Carried) -> Value<Terms> {
        let (d, variable, entry) = (self.d, carried.variable, &carried.values.entry);
        let (handling, at_once) =
            (self.handling(self.cuts.all[index].id), self.losses(variable, entry, entry));
        let lost = |loss: fn(Variable) -> Loss| {
            at_once.contains(&loss(variable)) || handling.losses.contains(&loss(variable))
        };
        let mut locals = self.locals_in(entry);
        locals.extend(
            (0..self.locals.all.len())
                .filter(|&local| handling.losses.contains(&Loss::Apart(variable, local))),
        );
        locals.sort_unstable();
        locals.dedup();
        locals.iter().filter(|_| lost(Loss::Object)).for_each(|&local| self.show(local));
        let ghost = matches!(variable, Variable::Steps | Variable::First);
        // The parts that depend on undef are slices of one member of one set.
        let mut varying = Vec::new();
        let mut fresh = |width, varies: bool| {
            let part = d.variable(width);
            varying.extend(varies.then_some(part));
            part
        };
        let mut head = Value::new();
        for lane in entry {
            let bits = fresh(d.width(&lane.bits), lost(Loss::Fixed));
            let provenance = lane.provenance.as_ref().map(|old| Provenance {
                object: match lost(Loss::Object) {
                    true => self.admit(
                        fresh(COUNT_WIDTH, lost(Loss::FixedOrigin)),
                        locals.iter().map(|&local| (local, d.truth(true))),
                    ),
                    false => old.object,
                },
                tags: if lost(Loss::Tags) {
                    fresh(Shape::TAGS_WIDTH, lost(Loss::FixedOrigin))
                } else {
                    old.tags
                },
            });
            head.push(Lane {
                provenance,
                ..Lane::new(bits, if ghost { d.truth(false) } else { d.variable(1) })
            });
        }
        self.as_one_set(head, &varying)
    }

    /// `value`, in which the variables `parts` together stand for any set that has them as a member.
    fn as_one_set(&self, value: Value<Terms>, parts: &[Term]) -> Value<Terms> {
        let d = self.d;
        let Some(base) = parts.iter().copied().reduce(|low, high| d.concat(&high, &low)) else {
            return value;
        };
        let sample = self.inputs().choices.any_of(Set::Opaque { of: base, base, varies: d.variable(1) });
        let (mut slices, mut low) = (bezoar_smt::Substitution::default(), 0);
        for part in parts {
            slices.insert(*part, d.extract(&sample, low, d.width(part)));
            low += d.width(part);
        }
        value.iter().map(|lane| lane.map(d, d, |&part| slices.apply(d, part))).collect()
    }

    /// Notes what a variable holds after the step.
    pub(super) fn come_back(&mut self, index: usize, position: usize, mut value: Value<Terms>) {
        let (d, cut) = (self.d, &self.cuts.all[index]);
        let Carried { variable, head, values, .. } = cut.carried[position].clone();
        if variable == Variable::Steps {
            value[0].bits = d.add(&head[0].bits, &d.int(u64::BITS, 1));
        }
        if self.side == Side::Source {
            let (known, at_once) =
                (&self.handling(cut.id).losses, self.losses(variable, &values.entry, &values.entry));
            let mut losses = self.losses(variable, &head, &value);
            let possible = self.locals_in(&head);
            let strays = self.locals_in(&value).into_iter().filter(|local| !possible.contains(local));
            losses.extend(strays.map(|local| Loss::Apart(variable, local)));
            // A local that the loop itself makes has no symbol.
            let unnamed = |loss: &Loss| matches!(loss, Loss::Apart(..)) && known.contains(loss);
            self.cuts.all[index].flawed |= losses.iter().any(unnamed);
            losses.retain(|loss| !known.contains(loss) && !at_once.contains(loss));
            self.cuts.all[index].losses.extend(losses);
        }
        let symbols = self.symbols(&head, [&values.entry, &value]);
        let cut = &mut self.cuts.all[index];
        cut.symbols.extend(symbols);
        cut.carried[position].values.back = Some(value);
    }

    /// The symbols in `head`. Its bits stand for one member, and its poison for that of any.
    fn symbols(&self, head: &Value<Terms>, arrivals: [&Value<Terms>; 2]) -> Vec<Symbol> {
        let (d, choices) = (self.d, &mut self.inputs().choices);
        let mut symbols = Vec::new();
        let mut add = |term, [entry, back]: [Term; 2]| {
            symbols.push(Symbol { term, values: Arrivals { entry, back: Some(back) } })
        };
        for (index, lane) in head.iter().enumerate() {
            add(choices.canonical(lane.bits), arrivals.map(|value| choices.canonical(value[index].bits)));
            let any_poison = |value: &Value<Terms>| {
                let poison = value[index].poison;
                let by_chance = d.and(choices.may_vary([poison]), d.variable(1));
                d.or(choices.canonical(poison), by_chance)
            };
            add(lane.poison, arrivals.map(any_poison));
        }
        let mut varies = |value: &Value<Terms>| choices.may_vary(value.iter().flat_map(|lane| lane.parts(d)));
        add(varies(head), arrivals.map(varies));
        symbols.retain(|symbol| d.is_variable(symbol.term));
        symbols
    }
}

/// What the target's variable must refine, where the source's have the values that `pick` gives.
pub(super) fn image(
    d: &Terms,
    cut: &Cut,
    own: &Carried,
    partner: Option<&Cut>,
    pick: impl Fn(&Carried) -> Option<&Value<Terms>>,
) -> Value<Terms> {
    let first = &own.values.entry;
    let source = |variable| partner?.find(variable).filter(|source| source.head.len() == first.len());
    let resize = |lane: &Lane<Terms>, like: &Lane<Terms>, signed| {
        let width = d.width(&like.bits);
        if signed { d.resize_signed(&lane.bits, width) } else { d.resize(&lane.bits, width) }
    };
    let lane = |index: usize, first: &Lane<Terms>| match own.relation.as_ref()? {
        Relation::Poison => None,
        &Relation::Promoted(load) => Some(pick(source(Variable::Loaded(load))?)?[index].clone())
            .filter(|it| it.shape(d) == first.shape(d)),
        &Relation::Image { of, signed } => {
            let lane = &pick(source(of)?)?[index];
            (lane.shape(d).pointer == first.shape(d).pointer)
                .then(|| lane.with_bits(resize(lane, first, signed)))
        }
        Relation::Affine { of, signed, scale: Scale { factor, value }, tolerant } => {
            let source = source(*of)?;
            let (now, start) = (&pick(source)?[index], &source.values.entry[index]);
            let way = d.sub(&resize(now, first, *signed), &resize(start, first, *signed));
            let mut scale = d.constant(factor);
            if let Some(value) = value {
                let (_, bits) = cut.invariants.iter().find(|(id, _)| id == value)?;
                scale = d.mul(&scale, &d.resize_signed(bits, factor.width()));
            }
            let moved = first.with_bits(d.add(&first.bits, &d.mul(&scale, &way)));
            Some(moved.or_poison(d, d.and(d.truth(*tolerant), now.poison)))
        }
    };
    let lanes = first.iter().enumerate();
    lanes
        .map(|(index, first)| lane(index, first).unwrap_or_else(|| Lane::poison(d, first.shape(d))))
        .collect()
}
