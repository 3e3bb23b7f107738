//! The search for an input on which the target does what the source cannot.
//!
//! The source's choices are quantified: it takes just one way of choosing to match the target. So they
//! are guessed, which leaves a query without quantifiers whose UNSAT is a proof. A model is only a
//! candidate. If some choice matches it after all, that choice is added as an instance and the search
//! goes on; if none does, it is a counterexample.

mod family;
mod guess;
mod matching;
mod nan;
mod repair;
mod searches;

use std::time::Instant;

use bezoar_num::Domain;
use bezoar_sem::Doubt;
use bezoar_smt::{Answer, GaveUp, Model, Solver, Term, Terms};
use rustc_hash::{FxHashMap, FxHashSet};

use family::{Assignment, Family};

use crate::assumptions::{Assumptions, NEAR};
use crate::behaviour::{Aspect, Key, Observation};
use crate::choices::{Choices, Leaf};
use crate::encode::Encoding;
use crate::{Options, facts};

/// The rounds of one query in which only the assumptions that a model breaks come in.
const CAUTIOUS_ROUNDS: u32 = 3;

/// Part of an observation, whose samples in the source no other part shares.
#[derive(Clone)]
struct Obligation {
    source: Observation,
    target: Observation,
    /// Whether it is about the watched byte.
    watched: bool,
}

pub(crate) enum Finding {
    /// There is no counterexample.
    Nothing,
    /// No choice of the source's matches the target.
    Counterexample(Model),
    /// Some choice may match, but it cannot be expressed.
    Candidate(Model),
}

/// What a search asks for besides a difference.
#[derive(Clone, Copy, Default)]
pub(crate) struct Wishes<'w> {
    pub conditions: &'w [Term],
    /// Whether objects must lie apart even where no address is looked at.
    pub placed: bool,
}

pub(crate) struct Refinement<'t> {
    d: &'t Terms,
    pub encoding: Encoding<'t>,
    solver: Solver<'t>,
    /// The conditions under which the source excuses anything.
    excuses: Vec<Term>,
    obligations: Vec<Obligation>,
    families: Vec<Family>,
    assumptions: Assumptions,
    /// Whether the excuses and assumptions have been gathered, which most pairs never need.
    prepared: bool,
    usual_members: FxHashMap<(Leaf, usize, Assignment), Term>,
}

impl<'t> Refinement<'t> {
    pub(crate) fn new(mut encoding: Encoding<'t>, options: &Options) -> Self {
        let d = encoding.inputs.d;
        let mut obligations = obligations(&mut encoding);
        nan::settle_in_targets(d, &encoding.inputs.choices, &mut obligations);
        let mut refinement = Self {
            d,
            assumptions: Assumptions::new(encoding.deadline),
            encoding,
            solver: Solver::new(d, &options.solver),
            excuses: Vec::new(),
            obligations,
            families: Vec::new(),

            prepared: false,
            usual_members: FxHashMap::default(),
        };
        let guesses = refinement.guess_settled();
        refinement.add_family(guesses);
        refinement
    }

    fn choices(&mut self) -> &mut Choices<'t> {
        &mut self.encoding.inputs.choices
    }

    fn prepare(&mut self) {
        let d = self.d;
        self.prepared = true;
        let source = &self.encoding.sides.source.behaviour;
        self.excuses = source.hazards.iter().map(|hazard| d.and(hazard.path, hazard.condition)).collect();
        self.assume_safe(0, false);
        let choices = &self.encoding.inputs.choices;
        for (variable, pick) in choices.picks() {
            self.assumptions.add_member(d, variable, choices.set(pick.leaf));
        }
        for fact in facts::objects(&mut self.encoding) {
            self.assumptions.add(d, fact, false);
        }
    }

    /// The conjuncts that say that the target fails under every guess. Past the bound anything counts
    /// as a failure if `unbounded`, and otherwise nothing does.
    fn goal(&self, unbounded: bool) -> Vec<Term> {
        let d = self.d;
        let target = d.any(self.encoding.sides.target.behaviour.cutoffs.iter().copied());
        let conjuncts = |family: &Family| {
            let (failure, cut) = (family.failure(d), d.or(family.cutoff, target));
            if unbounded { [d.or(failure, cut), d.truth(true)] } else { [failure, d.not(cut)] }
        };
        self.families[self.first_family()..].iter().flat_map(conjuncts).collect()
    }

    /// The oldest family in the query. All share the watched byte, so several could each match the
    /// target at one byte and none at all; where memory may differ, one must do it alone.
    fn first_family(&self) -> usize {
        let differs = |family: &Family| {
            self.obligations
                .iter()
                .zip(&family.failures)
                .any(|(it, &fails)| it.watched && self.d.known_truth(fails) != Some(false))
        };
        if self.families.iter().any(differs) { self.families.len() - 1 } else { 0 }
    }

    /// Looks for a counterexample within the bound.
    pub(crate) fn search(&mut self, wishes: Wishes, deadline: Instant) -> Result<Finding, GaveUp> {
        let d = self.d;
        if self.is_plainly_false(&self.goal(false)) {
            return Ok(Finding::Nothing);
        }
        // Where objects are involved, each way to fail needs few of the assumptions, and is tried alone.
        while self.families.len() == 1 && !wishes.placed && !self.encoding.has_no_objects() {
            let Some(part) = self.families[0].next_part(d) else { return Ok(Finding::Nothing) };
            let goal = |this: &Self| match &this.families[..] {
                [family] => vec![family.part(part), this.goal(false)[1]],
                _ => this.goal(false),
            };
            match self.pursue(goal, false, deadline)? {
                Finding::Nothing if self.families.len() == 1 => self.families[0].rule_out(d, part),
                finding => return Ok(finding),
            }
        }
        self.pursue(|this| [&this.goal(false)[..], wishes.conditions].concat(), wishes.placed, deadline)
    }

    fn is_plainly_false(&self, goal: &[Term]) -> bool {
        goal.iter().any(|&conjunct| self.d.known_truth(conjunct) == Some(false))
    }

    /// Solves `goal`, and answers each model with an assumption, a fact or a choice that rules it out.
    fn pursue(
        &mut self,
        goal: impl Fn(&Self) -> Vec<Term>,
        placed: bool,
        deadline: Instant,
    ) -> Result<Finding, GaveUp> {
        let d = self.d;
        self.start_query(&goal(self), placed);
        let mut rounds = 0;
        // Matching by the source's choices is slow, so the runs without any come first.
        let mut calm: Option<Vec<Term>> = None;
        loop {
            let mut goal = goal(self);
            goal.extend(calm.iter().flatten());
            let Some(model) = self.solve(&goal, deadline)? else {
                match calm.as_mut().filter(|calm| !calm.is_empty()) {
                    Some(calm) => calm.clear(),
                    None => return Ok(Finding::Nothing),
                }
                continue;
            };
            if self.assumptions.enforce(d, &goal, &model, NEAR) {
                continue;
            }
            if calm.is_none() && !calm.insert(self.calm_runs()).iter().all(|&it| model.holds(d, it)) {
                continue;
            }
            rounds += 1;
            if rounds <= CAUTIOUS_ROUNDS && self.try_other_samples(&model, deadline)? {
                continue;
            }
            if self.assumptions.enforce(d, &goal, &model, usize::MAX) {
                if rounds > CAUTIOUS_ROUNDS || self.encoding.has_no_objects() {
                    self.assumptions.set_all(true);
                }
                continue;
            }
            if self.learn_facts(&model, placed) || self.correct_searches(&model, deadline)? {
                continue;
            }
            match self.repair(&model, deadline)? {
                repair::Outcome::Repaired => {}
                repair::Outcome::Impossible => return Ok(Finding::Counterexample(model)),
                repair::Outcome::Stuck => return Ok(Finding::Candidate(model)),
            }
        }
    }

    fn start_query(&mut self, goal: &[Term], all_assumptions: bool) {
        if !self.prepared {
            self.prepare();
        }
        match all_assumptions {
            true => self.assumptions.set_all(true),
            false => self.assumptions.focus(self.d, goal, usize::from(self.encoding.has_no_objects())),
        }
    }

    /// After a search that found nothing: whether no run goes past the bound.
    pub(crate) fn is_exhaustive(&mut self, deadline: Instant) -> Result<bool, GaveUp> {
        if self.encoding.sides.iter().all(|side| side.behaviour.cutoffs.is_empty()) {
            return Ok(true);
        }
        let goal = self.goal(true);
        self.start_query(&goal, false);
        while let Some(model) = self.solve(&goal, deadline)? {
            if !self.assumptions.enforce(self.d, &goal, &model, usize::MAX) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// A model of `goal` and of the active assumptions.
    fn solve(&mut self, goal: &[Term], deadline: Instant) -> Result<Option<Model>, GaveUp> {
        if self.is_plainly_false(goal) {
            return Ok(None);
        }
        self.ask(&goal.iter().copied().chain(self.assumptions.active()).collect::<Vec<_>>(), deadline)
    }

    pub(crate) fn ask(&mut self, conjuncts: &[Term], deadline: Instant) -> Result<Option<Model>, GaveUp> {
        match self.solver.solve(conjuncts, deadline) {
            Answer::Unsat => Ok(None),
            Answer::Sat(_) if Instant::now() > deadline => Err(GaveUp::Timeout),
            Answer::Sat(model) => Ok(Some(model)),
            Answer::Unknown(reason) => Err(reason),
        }
    }

    /// Adds the facts that `model` breaks, and says whether there were any.
    fn learn_facts(&mut self, model: &Model, placed: bool) -> bool {
        let broken = facts::broken(&mut self.encoding, model, placed);
        let mut learnt =
            broken.into_iter().filter(|&fact| self.assumptions.add(self.d, fact, true)).count() > 0;
        let clashes = facts::clashes(&self.encoding, model);
        if !clashes.is_empty() {
            self.excuses.extend(clashes);
            (0..self.families.len()).for_each(|family| self.assume_safe(family, false));
            learnt |= self.assumptions.enforce(self.d, &[], model, usize::MAX);
        }
        learnt
    }

    /// The one guess of the source's settled choices, unless there have been several.
    pub(crate) fn only_guesses(&self) -> Option<&[(Term, Term)]> {
        if let [family] = &self.families[..] { Some(&family.guesses) } else { None }
    }

    /// `model`, with the source's settled choices as last guessed.
    pub(crate) fn source_model(&self, model: &Model) -> Model {
        let mut own = model.clone();
        let guesses = self.families.last().into_iter().flat_map(|family| &family.guesses);
        guesses.for_each(|&(variable, guess)| own.set(variable, model.eval(self.d, guess)));
        own
    }
}

fn obligations(encoding: &mut Encoding) -> Vec<Obligation> {
    let d = encoding.inputs.d;
    let (source, target) = (&encoding.sides.source.behaviour, &encoding.sides.target.behaviour);
    let choices = &mut encoding.inputs.choices;
    let target_locals = &encoding.sides.target.locals;
    let fixed = choices.settled.source.is_empty();
    let mut obligations = Vec::new();
    for (key, own) in &source.observations {
        let missing = Observation { when: d.truth(false), lanes: Vec::new() };
        match target.observations.get(key as &Key) {
            Some(theirs) if fixed && own == theirs => {}
            Some(theirs) => obligations.extend(split(d, choices, own, theirs, key.1.is_memory())),
            // The target cannot know the address, so wherever the source gives it away the two differ.
            None if matches!(key.1, Aspect::LocalMemory(id) if target_locals.iter().all(|it| it.slot.id != id)) =>
                {}
            None => obligations.push(Obligation {
                source: Observation { when: own.when, lanes: vec![] },
                target: missing,
                watched: key.1.is_memory(),
            }),
        }
    }
    // The source must be in doubt wherever the target is.
    let mut doubts = FxHashSet::default();
    let binding = target
        .doubts
        .iter()
        .filter(|(doubt, _)| !matches!(doubt, Doubt::Implementation(_) | Doubt::IdleUndef));
    for (doubt, _) in binding.filter(|(doubt, _)| doubts.insert(doubt)) {
        let absent = |side: &crate::behaviour::Behaviour| Observation {
            when: d.not(side.doubt(d, doubt)),
            lanes: vec![],
        };
        obligations.push(Obligation { source: absent(source), target: absent(target), watched: false });
    }
    obligations
}

/// Groups the lanes so that no two groups share a leaf in the source.
fn split(
    d: &Terms,
    choices: &mut Choices,
    source: &Observation,
    target: &Observation,
    watched: bool,
) -> Vec<Obligation> {
    let mut groups: Vec<(Vec<Leaf>, Vec<usize>)> = Vec::new();
    for (index, lane) in source.lanes.iter().enumerate() {
        let mut leaves: Vec<_> =
            lane.parts(d).flat_map(|part| choices.counts(part).to_vec()).map(|(leaf, _)| leaf).collect();
        let mut lanes = vec![index];
        let shared: Vec<_> =
            groups.extract_if(.., |(others, _)| others.iter().any(|leaf| leaves.contains(leaf))).collect();
        for (more_leaves, more_lanes) in shared {
            leaves.extend(more_leaves);
            lanes.extend(more_lanes);
        }
        leaves.sort_unstable();
        leaves.dedup();
        groups.push((leaves, lanes));
    }
    if groups.is_empty() {
        groups.push(Default::default());
    }
    let part = |whole: &Observation, lanes: &[usize]| Observation {
        when: whole.when,
        lanes: lanes.iter().map(|&index| whole.lanes[index].clone()).collect(),
    };
    groups
        .iter()
        .map(|(_, lanes)| Obligation { source: part(source, lanes), target: part(target, lanes), watched })
        .collect()
}
