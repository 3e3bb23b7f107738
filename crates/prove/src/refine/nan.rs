//! Guesses of the bits that the source gives its NaNs.
//!
//! Such a choice is the pattern wished for, so the target's NaN for the same number is the guess.

use bezoar_num::{Domain, FloatOp, Format};
use bezoar_sem::Choice;
use bezoar_smt::{Substitution, Term, Terms};
use rustc_hash::{FxHashMap, FxHashSet};

use super::family::{Assignment, substitution};
use super::{Obligation, Refinement};
use crate::choices::{Choices, Purpose, Set};

/// A number, with the bits that it has if it is NaN.
#[derive(Clone, Copy)]
struct Dressed {
    term: Term,
    format: Format,
    number: Term,
    wish: Term,
}

impl Dressed {
    fn of(d: &Terms, term: Term) -> Option<Self> {
        let (FloatOp::WithNan(format), operands) = d.as_float(term)? else { return None };
        let wish = *d.children(d.is_negative(&operands[1])).first()?;
        let is_choice = d.is_variable(wish) && d.width(&wish) == format.width();
        is_choice.then_some(Self { term, format, number: operands[0], wish })
    }

    /// The nearest NaNs from which this one may take its bits.
    fn operands(self, d: &Terms) -> Vec<Term> {
        let (mut pending, mut seen, mut found) =
            (vec![d.children(self.term)[1]], FxHashSet::default(), Vec::new());
        while let Some(term) = pending.pop() {
            match d.as_float(term) {
                _ if !seen.insert(term) => {}
                Some(_) => found.push(term),
                None => pending.extend(d.children(term)),
            }
        }
        found
    }

    fn all(d: &Terms, roots: &[Term]) -> Vec<Self> {
        d.reachable(roots).into_iter().filter_map(|term| Self::of(d, term)).collect()
    }
}

/// Better guesses than `guesses` for the source's wishes. `equations` pair its results with the target's.
/// `merges` tells the wishes of operations with several operands that may be NaN.
fn wishes(
    d: &Terms,
    equations: &[(Term, Term)],
    guesses: &Assignment,
    merges: impl Fn(Term) -> bool,
) -> Assignment {
    let (sources, targets): (Vec<_>, Vec<_>) = equations.iter().copied().unzip();
    let own = Dressed::all(d, &sources);
    if own.is_empty() {
        return Assignment::new();
    }
    let (mut theirs, mut guessed) = (Dressed::all(d, &targets), substitution(guesses));
    let mut shown = Assignment::new();
    equations.iter().for_each(|&(source, target)| follow(d, source, target, &mut guessed, &mut shown));
    let mut counterpart = |own: &Dressed| {
        let (f, number) = (own.format.on(d), guessed.apply(d, own.number));
        let is_alike = |other: &Dressed| {
            other.format == own.format && f.magnitude(&other.number) == f.magnitude(&number)
        };
        // Each is taken in turn, in case both sides compute one number several times.
        let twin = theirs.iter().position(is_alike).map(|index| theirs.remove(index));
        theirs.extend(twin);
        (number, twin)
    };
    let pairs: Vec<_> = own.iter().map(|own| (own, counterpart(own))).collect();
    let twins: Assignment =
        pairs.iter().filter_map(|(own, (_, twin))| Some((own.wish, twin.as_ref()?.wish))).collect();
    let others = guesses.iter().filter(|(variable, _)| twins.iter().all(|(wish, _)| wish != variable));
    let mut as_twins = substitution(others.chain(&twins));
    let mut wishes = Assignment::new();
    // Each NaN, with the one that some later operation is to make of it.
    let mut needed = FxHashMap::<Term, (Format, Term)>::default();
    for (own, (number, twin)) in pairs.into_iter().rev() {
        let f = own.format.on(d);
        let result = shown.iter().find(|&&(term, _)| term == own.term).map(|&(_, result)| result);
        let wanted = match (twin, result, needed.get(&own.term)) {
            (Some(twin), ..) if as_twins.apply(d, own.term) == twin.term => twin.wish,
            (_, Some(result), _) => result,
            (Some(twin), ..) if twin.number == f.negate(&number) => f.negate(&twin.term),
            (Some(twin), ..) => twin.term,
            (.., Some(&(format, later))) if merges(own.wish) => f.nan_from(format, &later),
            // A wish that is no NaN passes on the operand's.
            _ => f.zero(f.sign(&number)),
        };
        let is_nan = twin.is_some() || result.is_some() || merges(own.wish);
        let later = if is_nan { Some((own.format, wanted)) } else { needed.get(&own.term).copied() };
        needed.extend(
            later.into_iter().flat_map(|later| own.operands(d).into_iter().map(move |term| (term, later))),
        );
        if wishes.iter().all(|&(wish, _)| wish != own.wish) {
            wishes.push((own.wish, wanted));
        }
    }
    wishes
}

/// Notes what each NaN that can become `source` must be, for `source` to be `wanted`.
fn follow(d: &Terms, source: Term, wanted: Term, guessed: &mut Substitution, shown: &mut Assignment) {
    if shown.iter().any(|&(seen, _)| seen == source) || d.width(&source) < Format::Half.width() {
        return;
    }
    shown.push((source, wanted));
    if let Some([condition, then, otherwise]) = d.as_ite(source) {
        for (holds, arm) in [(true, then), (false, otherwise)] {
            let wanted = substitution(&[(guessed.apply(d, condition), d.truth(holds))]).apply(d, wanted);
            follow(d, arm, wanted, guessed, shown);
        }
        return;
    }
    let magnitude = d.extract(&source, 0, d.width(&source) - 1);
    if let Some(inner) = d.children(magnitude).first().and_then(|&inner| Dressed::of(d, inner))
        && d.width(&inner.term) == d.width(&source)
    {
        let f = inner.format.on(d);
        let flips = guessed.apply(d, d.xor(f.sign(&source), f.sign(&inner.term)));
        follow(d, inner.term, f.with_sign(&wanted, d.xor(f.sign(&wanted), flips)), guessed, shown);
    }
}

/// Has the target make each choice of a NaN or a zero's sign once, even for operands that undef varies.
/// Every single result is still covered. Without this, moving a `select` on undef into an operation
/// would count as a fault, as the uses of the result could then differ in more payloads than before.
pub(super) fn settle_in_targets(d: &Terms, choices: &Choices, obligations: &mut [Obligation]) {
    let is_float = |(_, purpose): &&(Term, Purpose)| {
        matches!(purpose, Purpose::Rule { choice: Choice::Nan | Choice::ZeroSign, .. })
    };
    let bases: FxHashSet<Term> =
        choices.settled.target.iter().filter(is_float).map(|&(base, _)| base).collect();
    if bases.is_empty() || obligations.iter().all(|it| it.source == it.target) {
        return;
    }
    let samples = choices.picks().into_iter().map(|(sample, pick)| (sample, choices.base(pick.leaf)));
    let samples: Assignment = samples.filter(|(_, base)| bases.contains(base)).collect();
    // A rewritten source has borrowed some of the target's.
    let own: FxHashSet<Term> = choices.settled.source.iter().map(|&(base, _)| base).collect();
    let mut borrowed = substitution(samples.iter().filter(|(_, base)| !own.contains(base)));
    let mut settled = substitution(&samples);
    for Obligation { source, target, .. } in obligations.iter_mut().filter(|it| it.source != it.target) {
        *source = source.map(d, |term| borrowed.apply(d, term));
        *target = target.map(d, |term| settled.apply(d, term));
    }
}

impl Refinement<'_> {
    /// That no float result is NaN and no argument undef. With objects and no floats, nothing.
    pub(super) fn calm_runs(&self) -> Vec<Term> {
        let (d, sides) = (self.d, self.obligations.iter().flat_map(|it| [&it.source, &it.target]));
        let terms = d.reachable(&sides.flat_map(|side| side.terms(d)).collect::<Vec<_>>());
        if !self.encoding.has_no_objects() && terms.iter().all(|&term| d.as_float(term).is_none()) {
            return Vec::new();
        }
        let results = terms.into_iter().filter_map(|term| Dressed::of(d, term));
        let numbers = results.map(|result| d.not(result.format.on(d).is_nan(&result.number)));
        numbers.chain(self.encoding.inputs.args.iter().flatten().map(|arg| d.is_zero(&arg.undef))).collect()
    }

    pub(super) fn nan_wishes(&self, equations: &[(Term, Term)], guesses: &Assignment) -> Assignment {
        let (d, choices) = (self.d, &self.encoding.inputs.choices);
        let has_several = |(_, purpose): &&(Term, Purpose)| match purpose {
            Purpose::Rule { given, .. } => {
                given.iter().filter(|operand| d.known(operand).is_none()).count() > 1
            }
            Purpose::Member { .. } => false,
        };
        let merging: FxHashSet<Term> =
            choices.settled.source.iter().filter(has_several).map(|&(wish, _)| wish).collect();
        let merges = |wish| {
            merging.contains(&wish)
                || choices.pick(wish).is_some_and(|pick| merging.contains(&choices.base(pick.leaf)))
        };
        wishes(d, equations, guesses, merges)
    }

    pub(super) fn chooses_nans(&self) -> bool {
        let settled = &self.encoding.inputs.choices.settled.source;
        settled.iter().any(|(_, purpose)| matches!(purpose, Purpose::Rule { choice: Choice::Nan, .. }))
    }

    /// Like [`Self::member`]. A choice that is made afresh for each value of its operands can follow
    /// any term that varies only when they do.
    pub(super) fn wished_member(&mut self, guesses: &Assignment, sample: Term, wanted: Term) -> Term {
        let (d, set) = (self.d, self.source_set(guesses, sample));
        let Set::Cube { base, mask } = set else { return wanted };
        let (choices, is_free) = (self.choices(), d.bit(&mask, 0));
        let leaves = choices.counts(wanted);
        let varies = d.any(leaves.iter().map(|&(leaf, _)| choices.varies(leaf)));
        let follows = mask == d.sext(&is_free, d.width(&mask)) && d.or(is_free, varies) == is_free;
        if follows && choices.canonical(wanted) == base { wanted } else { set.nearest(d, wanted) }
    }
}
