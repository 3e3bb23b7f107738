//! Answering a model with a choice of the source's that matches the target there.

use std::time::Instant;

use bezoar_num::Domain;
use bezoar_smt::{GaveUp, Model, Term};

use super::Refinement;
use super::family::{Assignment, substitution};
use super::matching::{Effort, Wanted};
use crate::behaviour::Observation;
use crate::facts;

/// The most of the target's choices that are candidates for one of the source's.
const MAX_PEERS: usize = 6;

/// Guesses that have not converged by now are constants, tried one by one.
const MAX_FAMILIES: usize = 64;

pub(super) enum Outcome {
    /// An instance was added that rules the model out.
    Repaired,
    Impossible,
    Stuck,
}

/// The source's variables under fresh names, so that the target's of the same names stay fixed.
struct Renamed {
    names: Assignment,
    /// That each is in its set.
    members: Vec<Term>,
}

impl Renamed {
    fn fresh(&self) -> impl Iterator<Item = Term> {
        self.names.iter().map(|&(_, fresh)| fresh)
    }
}

impl Refinement<'_> {
    pub(super) fn repair(&mut self, model: &Model, deadline: Instant) -> Result<Outcome, GaveUp> {
        let d = self.d;
        let mut stuck = false;
        for family in (self.first_family()..self.families.len()).rev() {
            let excused = self.excuse(model, family, deadline)?;
            let open = !excused && !model.holds(d, self.families[family].target_ub(d));
            let mut matched = false;
            for obligation in 0..self.obligations.len() {
                if open && model.holds(d, self.families[family].failures[obligation]) {
                    if !self.resample(model, family, obligation, Effort::Complete(deadline))? {
                        matched = false;
                        break;
                    }
                    matched = true;
                }
            }
            let holds = |term: &Term| model.holds(d, *term);
            if !holds(&self.families[family].failure(d)) || !self.assumptions.active().all(|it| holds(&it)) {
                return Ok(Outcome::Repaired);
            }
            stuck |= excused || matched;
        }
        if stuck || self.families.len() > MAX_FAMILIES {
            return Ok(Outcome::Stuck);
        }
        if self.choices().settled.source.is_empty() {
            Ok(Outcome::Impossible)
        } else {
            self.resettle(model, deadline)
        }
    }

    /// Adds an instance for the first failing obligation, if a likely one rules `model` out.
    pub(super) fn try_other_samples(&mut self, model: &Model, deadline: Instant) -> Result<bool, GaveUp> {
        let (d, family) = (self.d, self.families.len() - 1);
        let failing = self.families[family].failures.iter().position(|&fails| model.holds(d, fails));
        let Some(obligation) = failing.filter(|_| !model.holds(d, self.families[family].target_ub(d))) else {
            return Ok(false);
        };
        Ok(self.resample(model, family, obligation, Effort::Candidates(deadline))?
            && !model.holds(d, self.families[family].failures[obligation]))
    }

    fn rename(&self, guesses: &Assignment, variables: &[Term]) -> Renamed {
        let d = self.d;
        let names: Assignment =
            variables.iter().map(|&variable| (variable, d.variable(d.width(&variable)))).collect();
        let all = [&guesses[..], &names].concat();
        let members = names
            .iter()
            .map(|&(variable, fresh)| self.source_set(&all, variable).contains(d, fresh))
            .collect();
        Renamed { names, members }
    }

    /// The target's choices that could be the value of `variable`: those of its leaf, and then others.
    fn peers(&mut self, variable: Term, theirs: &[Term]) -> Vec<Term> {
        let (d, leaf) = (self.d, self.leaf_of(variable));
        let settled = self.choices().settled.target.iter().map(|&(variable, _)| variable).collect::<Vec<_>>();
        let mut peers: Vec<_> = theirs
            .iter()
            .chain(&settled)
            .copied()
            .filter(|other| d.width(other) == d.width(&variable))
            .collect();
        peers.sort_by_key(|&other| self.leaf_of(other) != leaf);
        let kin = peers.iter().filter(|&&other| self.leaf_of(other) == leaf).count();
        peers.truncate(kin.clamp(MAX_PEERS / 2, 4 * MAX_PEERS));
        peers.insert(kin.min(peers.len()), self.choices().base(leaf));
        peers
    }

    /// Samples that meet the goals that `goals` makes of their fresh names.
    fn find_samples(
        &mut self,
        model: &Model,
        family: usize,
        first: &Assignment,
        theirs: &[Term],
        (equations, effort): (&[(Term, Term)], Effort),
        goals: impl FnOnce(&Self, &Assignment) -> Vec<Term>,
    ) -> Result<Option<Assignment>, GaveUp> {
        let (d, guesses) = (self.d, self.families[family].guesses.clone());
        let renamed = self.rename(&guesses, &first.iter().map(|&(sample, _)| sample).collect::<Vec<_>>());
        let theirs: Vec<_> = theirs.iter().map(|&sample| self.copy(family, sample)).collect();
        let current = [&guesses[..], first].concat();
        let mut wanted = Vec::new();
        for (&(sample, guess), variable) in first.iter().zip(renamed.fresh()) {
            let (peers, width) = (self.peers(sample, &theirs), d.width(&sample));
            let others = peers
                .into_iter()
                .chain(self.solve_for(sample, &current, equations))
                .chain([d.int(width, 0), d.ones(width)]);
            let candidates =
                [guess].into_iter().chain(others.map(|other| self.member(&guesses, sample, other))).collect();
            wanted.push(Wanted { variable, candidates });
        }
        let mut own = substitution(guesses.iter().chain(&renamed.names));
        let equations: Vec<_> = equations.iter().map(|&(left, right)| (own.apply(d, left), right)).collect();
        let goals = [goals(self, &renamed.names), renamed.members].concat();
        let Some(found) = self.find_choices(model, &goals, &wanted, &[], &equations, effort)? else {
            return Ok(None);
        };
        let member = |((&(sample, _), (_, term)), wanted): ((&(_, _), (Term, _)), &Wanted)| {
            (
                sample,
                if wanted.candidates.contains(&term) { term } else { self.member(&guesses, sample, term) },
            )
        };
        Ok(Some(first.iter().zip(found).zip(&wanted).map(member).collect()))
    }

    /// Looks for samples that give the source UB, and rules them out.
    fn excuse(&mut self, model: &Model, family: usize, deadline: Instant) -> Result<bool, GaveUp> {
        let (d, guesses) = (self.d, self.families[family].guesses.clone());
        let excuses: Vec<_> =
            self.excuses.clone().into_iter().filter(|&excuse| !self.choices().is_fixed(excuse)).collect();
        if excuses.is_empty() {
            return Ok(false);
        }
        let samples = self.choices().samples(excuses.iter().copied());
        let first: Assignment =
            samples.iter().map(|&sample| (sample, self.usual_member(family, &guesses, sample))).collect();
        // Only the sets with several members leave anything to choose.
        let (first, single): (Assignment, Assignment) = first.into_iter().partition(|&(sample, _)| {
            let set = self.source_set(&guesses, sample);
            model.holds(d, set.varies(d))
        });
        let theirs: Vec<_> = self
            .choices()
            .picks()
            .into_iter()
            .filter(|(_, pick)| pick.sample.is_some())
            .map(|(sample, _)| sample)
            .collect();
        let theirs: Vec<_> = theirs
            .into_iter()
            .filter(|&other| first.iter().any(|&(sample, _)| self.leaf_of(sample) == self.leaf_of(other)))
            .collect();
        let goal = |_: &Self, names: &Assignment| {
            vec![
                substitution(guesses.iter().chain(names).chain(&single))
                    .apply(d, d.any(excuses.iter().copied())),
            ]
        };
        let found =
            self.find_samples(model, family, &first, &theirs, (&[], Effort::Complete(deadline)), goal)?;
        if let Some(samples) = &found {
            self.assume_safe_with(family, &[&samples[..], &single].concat(), |safe| !model.holds(d, safe));
        }
        Ok(found.is_some())
    }

    /// Looks for samples that meet an obligation, and adds them as an instance.
    fn resample(
        &mut self,
        model: &Model,
        family: usize,
        obligation: usize,
        effort: Effort,
    ) -> Result<bool, GaveUp> {
        let (d, guesses) = (self.d, self.families[family].guesses.clone());
        let first = self.guess_samples(family, &guesses, obligation)?;
        if first.is_empty() {
            return Ok(false);
        }
        let target: Vec<_> = self.obligations[obligation].target.terms(d).collect();
        let (theirs, equations) = (self.choices().samples(target), self.equations(family, obligation));
        let goal = |this: &Self, names: &Assignment| vec![this.meets(family, obligation, &guesses, names)];
        let found = self.find_samples(model, family, &first, &theirs, (&equations, effort), goal)?;
        found.iter().for_each(|samples| self.add_instance(family, obligation, samples));
        Ok(found.is_some())
    }

    /// Looks for settled choices that match every family's target, and starts a family with them.
    fn resettle(&mut self, model: &Model, deadline: Instant) -> Result<Outcome, GaveUp> {
        let d = self.d;
        let last = self.families[self.families.len() - 1].guesses.clone();
        let renamed =
            self.rename(&Assignment::new(), &last.iter().map(|&(variable, _)| variable).collect::<Vec<_>>());
        let equations = self.settled_equations();
        let mut wanted = Vec::new();
        for (&(settled, guess), variable) in last.iter().zip(renamed.fresh()) {
            let (width, inverse) = (d.width(&settled), self.solve_for(settled, &last, &equations));
            let args = self
                .encoding
                .inputs
                .args
                .iter()
                .flatten()
                .map(|arg| arg.bits)
                .filter(|arg| d.width(arg) == width);
            let fallbacks: Vec<_> =
                [d.int(width, 0), d.ones(width)].into_iter().chain(args.take(MAX_PEERS)).collect();
            let candidates =
                [guess].into_iter().chain(inverse).chain(self.peers(settled, &[])).chain(fallbacks);
            wanted.push(Wanted { variable, candidates: candidates.collect() });
        }
        let mut own = substitution(&renamed.names);
        let equations: Vec<_> = equations.iter().map(|&(left, right)| (own.apply(d, left), right)).collect();
        // The likely samples leave fewer unknowns, but only free ones can show that nothing matches.
        let mut found = None;
        for free_samples in [false, true] {
            let (goals, free) = self.matching_goals(&renamed, free_samples)?;
            if found.is_none() && free_samples != free.is_empty() {
                found =
                    self.find_choices(model, &goals, &wanted, &free, &equations, Effort::Complete(deadline))?;
            }
        }
        let Some(found) = found else { return Ok(Outcome::Impossible) };
        let general: Assignment =
            last.iter().zip(&found).map(|(&(variable, _), &(_, term))| (variable, term)).collect();
        let constant =
            general.iter().map(|&(variable, term)| (variable, d.constant(&model.eval(d, term)))).collect();
        let kept = |wanted: Assignment| if wanted == last { wanted } else { self.as_members(wanted) };
        let novel = |guesses: &Assignment| self.families.iter().all(|family| family.guesses != *guesses);
        let Some(guesses) = [general, constant].into_iter().map(kept).find(novel) else {
            return Ok(Outcome::Stuck);
        };
        self.add_family(guesses);
        Ok(Outcome::Repaired)
    }

    /// That the source with these settled choices has UB or matches every family's target, and the samples
    /// that this leaves free.
    fn matching_goals(
        &mut self,
        settled: &Renamed,
        free_samples: bool,
    ) -> Result<(Vec<Term>, Vec<Term>), GaveUp> {
        let d = self.d;
        let (mut goals, mut free) = (settled.members.clone(), Vec::new());
        let mut loosen = |this: &mut Self, likely: Assignment| {
            if !free_samples {
                return likely;
            }
            let renamed =
                this.rename(&settled.names, &likely.iter().map(|&(sample, _)| sample).collect::<Vec<_>>());
            free.extend(renamed.fresh());
            goals.extend(renamed.members);
            renamed.names
        };
        let excuse = self.any_excuse();
        let samples = self.choices().samples([excuse]);
        let likely = samples
            .into_iter()
            .map(|sample| (sample, self.usual_member(0, &settled.names, sample)))
            .collect();
        let excused = substitution(settled.names.iter().chain(&loosen(self, likely))).apply(d, excuse);
        let mut matches = Vec::new();
        for family in 0..self.families.len() {
            matches.push(d.not(self.families[family].target_ub(d)));
            for obligation in 0..self.obligations.len() {
                let likely = self.guess_samples(family, &settled.names, obligation)?;
                let samples = loosen(self, likely);
                matches.push(self.meets(family, obligation, &settled.names, &samples));
            }
        }
        goals.extend(matches.into_iter().map(|matched| d.or(excused, matched)));
        Ok((goals, free))
    }

    fn any_excuse(&self) -> Term {
        self.d.any(self.excuses.iter().chain(&self.encoding.sides.source.behaviour.cutoffs).copied())
    }

    /// Whether, on the inputs of `model`, one run of the source can have UB, or else give all the `shown`
    /// observations of the target's in place of its own. With none, only UB counts.
    pub(crate) fn source_can(
        &mut self,
        model: &Model,
        shown: Option<&[(Observation, Observation)]>,
        deadline: Instant,
    ) -> Result<bool, GaveUp> {
        let d = self.d;
        let settled: Vec<_> = self.choices().settled.source.iter().map(|&(variable, _)| variable).collect();
        let settled = self.rename(&Assignment::new(), &settled);
        let (mut goals, mut free): (_, Vec<_>) = (settled.members.clone(), settled.fresh().collect());
        if self.encoding.sides.source.locals.iter().any(|local| local.address_seen) {
            let (addresses, limits) = facts::source_placement(&mut self.encoding);
            let mut names = substitution(&settled.names);
            goals.extend(limits.into_iter().map(|limit| names.apply(d, limit)));
            free.extend(addresses);
        }
        let mut own = |this: &mut Self, observation: &Observation| {
            let samples = this.choices().samples(observation.terms(d));
            let samples = this.rename(&settled.names, &samples);
            free.extend(samples.fresh());
            goals.extend(&samples.members);
            let mut names = substitution(settled.names.iter().chain(&samples.names));
            observation.map(d, |term| names.apply(d, term))
        };
        // Where the source is in doubt, the encoding may lack what it really does.
        let in_doubt = d.any(self.encoding.sides.source.behaviour.doubts.iter().map(|&(_, when)| when));
        let excuse = Observation { when: d.or(self.any_excuse(), in_doubt), lanes: Vec::new() };
        let excused = own(self, &excuse).when;
        let matches = shown.map(|shown| {
            d.all(shown.iter().map(|(source, target)| own(self, source).is_refined_by(d, target)))
        });
        goals.push(d.or(excused, matches.unwrap_or(d.truth(false))));
        Ok(self.find_choices(model, &goals, &[], &free, &[], Effort::Complete(deadline))?.is_some())
    }
}
