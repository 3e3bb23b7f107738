//! Proving that a function never finishes on given arguments, where a run would take too long to repeat.

use bezoar_interp::{Ending, Site, World};
use bezoar_num::Domain;
use bezoar_sem::{Program, endless_run};
use bezoar_smt::Terms;

use super::claims::propose;
use super::induction::Induction;
use super::{Handling, Nest, Scheme, has_cuts};
use crate::check::Checker;
use crate::encode::{Arrival, Encoding, Plan, encode};
use crate::{Both, Subject};

/// How every run of `subject` in `world` ends, if each goes on for ever with no side effect and no other UB.
pub(super) fn ending(checker: Checker, program: Program, subject: Subject, world: &World) -> Option<Ending> {
    let nests = &Both::new(|_| Nest::new(subject, program));
    let (nest, loops) = (&nests.source, nests.source.cfg.loops());
    let source = loops.iter().map(|(id, _)| (id, Handling::default())).collect();
    let scheme = Scheme { nests, loops: Both { source, target: Default::default() }, survey: false };
    let plan = Plan { loops: Some(scheme), ..checker.first_plan(0) };
    (has_cuts(program.rules) && !nest.cfg.is_irreducible()).then_some(())?;
    let d = &Terms::default();
    let mut encoding = encode(d, Both::new(|_| subject), checker.options, program.vscale, &plan).ok()?;
    never_ends(checker, &mut encoding, world)?;
    let (first, cycle) = loops.iter().next()?;
    let site =
        Site { function: subject.id, instruction: nest.body[cycle.latches[0]].instructions.last().copied() };
    let alike = loops.iter().all(|(id, _)| nest.must_progress(id) == nest.must_progress(first));
    let ub = endless_run(subject.module, subject.function(), &[cycle.header]);
    alike.then_some(ub.map_or(Ending::Diverged(site), |ub| Ending::Undefined(ub, site)))
}

fn never_ends(checker: Checker, encoding: &mut Encoding, world: &World) -> Option<()> {
    let source = &encoding.sides.source;
    let exact = source.cuts.iter().all(|cut| !cut.flawed && cut.losses.is_empty());
    let closed =
        source.calls.is_empty() && source.behaviour.cutoffs.is_empty() && source.behaviour.doubts.is_empty();
    (exact && closed).then_some(())?;
    let claims = (0..source.cuts.len()).map(|index| propose(encoding, index).claims).collect();
    let (Encoding { inputs, sides, .. }, options) = (&*encoding, checker.options);
    let (d, source) = (inputs.d, &sides.source);
    let mut induction =
        Induction::new(d, (source, &inputs.choices), claims, options, checker.deadline).ok()?;
    let lanes = inputs.args.iter().flatten().zip(world.args.iter().flatten());
    let given = d.all(lanes.flat_map(|(lane, input)| {
        [d.eq(&lane.bits, &d.constant(&input.bits)), d.is_zero(&lane.undef), d.is_zero(&lane.poison)]
    }));
    let hazards = &source.behaviour.hazards;
    let undefined =
        hazards.iter().enumerate().map(|(index, hazard)| (index, d.and(hazard.path, hazard.condition)));
    let finishes =
        source.behaviour.observations.values().map(|observation| (hazards.len(), observation.when));
    let never = undefined.chain(finishes).all(|(hazards, path)| {
        let cuts = source.cuts.iter().take_while(|cut| cut.arrivals.entry.hazards <= hazards).count();
        induction.rules_out(&Arrival { path, literals: vec![path], hazards, cuts }, &[given, path])
    });
    never.then_some(())
}
