//! Finding what changes with the unknowns, by running twice.
//!
//! The first run of a pair has zero for each unknown, and the second has the oracle's values. All other
//! choices are the same in both.

use std::mem::discriminant;

use bezoar_num::{Bits, Concrete, Domain};
use bezoar_sem::{Choice, Doubt, Lane, Rejoin, Signature, Tracker, Ub, Unsupported};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::interpreter::Interpreter;
use crate::lazy::{Lazy, Number, Truth};
use crate::{Cell, Ending, Oracle, Run, Seen, Site};

/// The most lanes that are found to change on the way, each of which costs another pair of runs.
const MAX_CHANGING: usize = 64;

/// Something that an instruction does, and how often it has done so before.
type Occasion = (Site, u32);

/// What all the runs of one function on one input share.
#[derive(Default)]
pub(crate) struct Shared {
    /// The choices of each instruction. It repeats them, so that runs agree whatever way they go.
    pub choices: FxHashMap<(Site, Choice, u32), Bits>,
    unknowns: FxHashMap<(Occasion, u32), Bits>,
    changing: FxHashSet<Occasion>,
}

/// What one run keeps track of.
#[derive(Default)]
pub(crate) struct Tracked {
    awaited: FxHashSet<Rejoin>,
    /// Present if the run is one of a pair.
    pub shared: Option<Shared>,
    is_second: bool,
    made: FxHashMap<Site, u32>,
    asked: FxHashMap<Site, u32>,
    /// The lanes of which the rules asked whether they change.
    probes: Vec<(Occasion, Lane<Concrete>)>,
    effects: Vec<Effect>,
}

struct Effect {
    site: Site,
    call: Option<Signature>,
    lanes: Vec<Lane<Concrete>>,
}

/// Gives all uses of undef of one width the same value.
struct Steady<'o> {
    oracle: &'o mut dyn Oracle,
    values: FxHashMap<u32, Bits>,
}

impl Oracle for Steady<'_> {
    fn undef(&mut self, width: u32) -> Bits {
        self.values.entry(width).or_insert_with(|| self.oracle.undef(width)).clone()
    }

    fn choose(&mut self, choice: Choice, width: u32, given: &[Bits]) -> Bits {
        self.oracle.choose(choice, width, given)
    }
}

/// A run, in which what changes with the unknowns is poison or UB. `once` runs the function.
pub(crate) fn run(oracle: &mut dyn Oracle, once: impl Fn(&mut dyn Oracle, Tracked) -> (Run, Tracked)) -> Run {
    let (plain, tracked) = once(oracle, Tracked::default());
    if tracked.made.is_empty() || matches!(plain.ending, Ending::Undefined(..)) {
        return plain;
    }
    let oracle = &mut Steady { oracle, values: FxHashMap::default() };
    let mut shared = Some(Shared::default());
    loop {
        let [(first, own), (second, other)] = [false, true].map(|is_second| {
            let (run, mut tracked) =
                once(oracle, Tracked { shared: shared.take(), is_second, ..Tracked::default() });
            shared = tracked.shared.take();
            (run, tracked)
        });
        let Shared { changing, choices, .. } = shared.as_mut().expect("a run hands it back");
        let theirs: FxHashMap<_, _> = other.probes.iter().map(|(occasion, lane)| (occasion, lane)).collect();
        let is_new = |(occasion, lane): &&(Occasion, Lane<Concrete>)| {
            !changing.contains(occasion) && theirs.get(occasion).is_some_and(|other| differ(lane, other))
        };
        match own.probes.iter().find(is_new) {
            Some(_) if changing.len() == MAX_CHANGING => return Run { ending: Ending::Exhausted, ..first },
            Some(&(occasion, _)) => drop(changing.insert(occasion)),
            None => {
                // The plain run is free in its other choices, so it may show what the pair does not.
                let anyway = !changing.is_empty() || choices.is_empty() && oracle.values.is_empty();
                return compare([first, second], [&own, &other], anyway).unwrap_or(plain);
            }
        }
    }
}

fn differ(a: &Lane<Concrete>, b: &Lane<Concrete>) -> bool {
    a.shape(&Concrete) != b.shape(&Concrete) || a.differs_from(&Concrete, b)
}

/// One run for the pair, unless that shows nothing new and is not to be kept `anyway`.
fn compare([mut first, second]: [Run; 2], [own, other]: [&Tracked; 2], anyway: bool) -> Option<Run> {
    let is_cut =
        |run: &Run| matches!(run.ending, Ending::Undefined(..) | Ending::Exhausted | Ending::Unsupported(..));
    if is_cut(&first) || is_cut(&second) {
        return Some(if is_cut(&first) { first } else { second });
    }
    first.doubts.extend(second.doubts.iter().cloned());
    // The world says what each call of such code gives in one run, not what it gives on other arguments.
    let pure = |run: &Run| {
        Vec::from_iter(run.calls.iter().filter(|call| !call.ordered).map(|call| call.args.clone()))
    };
    if pure(&first) != pure(&second) {
        first.doubts.push(Doubt::Rule("what a call gives for each value of poison"));
    }
    mark_trace(&mut first, &second);
    let alike = |(a, b): &(&Effect, &Effect)| {
        a.call == b.call
            && a.lanes.len() == b.lanes.len()
            && !a.lanes.iter().zip(&b.lanes).any(|(a, b)| differ(a, b))
    };
    let common = own.effects.iter().zip(&other.effects).take_while(alike).count();
    if let Some(effect) = own.effects.get(common) {
        return Some(Run { ending: Ending::Undefined(Ub::Dependence, effect.site), ..first });
    }
    if let Some(effect) = other.effects.get(common) {
        return Some(Run {
            ending: Ending::Undefined(Ub::Dependence, effect.site),
            doubts: first.doubts,
            ..second
        });
    }
    if discriminant(&first.ending) != discriminant(&second.ending) {
        let site = *own.made.keys().next()?;
        let site = first.trace.last().map_or(site, |step| step.site);
        return Some(Run { ending: Ending::Undefined(Ub::Dependence, site), ..first });
    }
    let mut changed = anyway;
    if let (Ending::Returned(lanes), Ending::Returned(others)) = (&mut first.ending, &second.ending) {
        changed |= mark(lanes, others);
    }
    let calls = first
        .calls
        .iter_mut()
        .filter(|call| call.ordered)
        .zip(second.calls.iter().filter(|call| call.ordered));
    let memories =
        calls.map(|(a, b)| (&mut a.memory, &b.memory)).chain([(&mut first.memory, &second.memory)]);
    for cells in memories.flat_map(|(a, b)| a.iter_mut().zip(b)) {
        if let (Cell::Byte(byte), Cell::Byte(other)) = cells {
            changed |= mark(std::slice::from_mut(byte), std::slice::from_ref(other));
        }
    }
    changed.then_some(first)
}

/// Makes the lanes that differ poison, and says whether any do.
fn mark(lanes: &mut [Seen], others: &[Seen]) -> bool {
    let looks = lanes.iter_mut().zip(others).flat_map(|(a, b)| a.looks.iter_mut().zip(&b.looks));
    looks.filter(|(look, other)| differ(look, other)).map(|(look, _)| look.poison = true).count() > 0
}

fn mark_trace(first: &mut Run, second: &Run) {
    let mut counts = [FxHashMap::default(), FxHashMap::default()];
    let others: FxHashMap<_, _> =
        second.trace.iter().map(|step| (next(&mut counts[1], step.site), step)).collect();
    for step in &mut first.trace {
        let Some(other) = others.get(&next(&mut counts[0], step.site)) else { continue };
        for ((_, lanes), (_, others)) in step.values.iter_mut().zip(&other.values) {
            mark(lanes, others);
        }
    }
}

fn next(counts: &mut FxHashMap<Site, u32>, site: Site) -> Occasion {
    let count = counts.entry(site).or_default();
    *count += 1;
    (site, *count - 1)
}

impl Tracker<Lazy> for Interpreter<'_> {
    fn awaits(&self, rejoin: Rejoin) -> Truth {
        Truth::Known(self.tracked.awaited.contains(&rejoin))
    }

    fn set_awaits(&mut self, rejoin: Rejoin, awaits: Truth) {
        match self.holds(awaits) {
            true => self.tracked.awaited.insert(rejoin),
            false => self.tracked.awaited.remove(&rejoin),
        };
    }

    fn is_public(&mut self, id: &Number) -> Truth {
        let id = self.id(id);
        self.spread_escapes(Vec::new());
        Truth::Known(self.memory.get(id).is_some_and(|object| object.public))
    }

    fn unknown(&mut self, width: u32, _: &Number) -> Number {
        self.run.chose = true;
        let occasion = next(&mut self.tracked.made, self.site);
        match &mut self.tracked.shared {
            Some(shared) if self.tracked.is_second => {
                let value = shared.unknowns.entry((occasion, width));
                self.d.constant(value.or_insert_with(|| self.oracle.choose(Choice::Unknown, width, &[])))
            }
            _ => self.d.int(width, 0),
        }
    }

    fn changes(&mut self, lane: &Lane<Lazy>) -> Truth {
        let Some(shared) = self.tracked.shared.as_ref().filter(|_| self.stopped.is_none()) else {
            return Truth::Known(false);
        };
        let occasion = next(&mut self.tracked.asked, self.site);
        self.tracked.probes.push((occasion, self.d.look(self.oracle).lane(lane)));
        Truth::Known(shared.changing.contains(&occasion))
    }

    fn fix(&mut self, lane: &Lane<Lazy>) -> Result<(Lane<Lazy>, Truth), Unsupported> {
        Ok((lane.clone(), self.changes(lane)))
    }

    fn show(&mut self, when: Truth, call: Option<&Signature>, lanes: &[Lane<Lazy>]) {
        if self.tracked.shared.is_some() && self.holds(when) {
            let lanes = self.sample(lanes);
            self.tracked.effects.push(Effect { site: self.site, call: call.cloned(), lanes });
        }
    }

    fn search(&mut self, bits: &Number, wanted: Truth, needed: Truth) -> (Number, Truth) {
        self.search_members(bits, wanted, needed)
    }
}
