//! Which laws can hold together.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Rule, Rules, Setting};

/// The most sets of one size that are tried as conflicts.
const MAX_CANDIDATES: usize = 200_000;

/// Laws, by their indices.
type Laws = BTreeSet<usize>;

/// What all combinations of rules do to some laws. An undecided verdict supports neither kind of claim.
#[derive(Debug, PartialEq, Eq)]
pub struct Search {
    /// The largest first.
    pub optima: Vec<Optimum>,
    /// Sets of laws of which each combination is shown to break one, and of which no part is such a set.
    /// The smallest are first.
    pub conflicts: Vec<Laws>,
    /// If the search for conflicts was cut short, the size up to which it has them all.
    pub complete_to: Option<usize>,
}

/// Laws that hold together, and to which none can be added.
#[derive(Debug, PartialEq, Eq)]
pub struct Optimum {
    pub laws: Laws,
    /// The combinations under which they hold.
    pub rules: Vec<Rules>,
}

impl Search {
    /// `holds` has a row for each law, with a cell for each of the `combinations`.
    pub fn new(combinations: &[Rules], holds: &[Vec<Option<bool>>]) -> Self {
        let with =
            |column: usize, cell| (0..holds.len()).filter(move |&law| holds[law][column] == Some(cell));
        let mut achieved = BTreeMap::<Laws, Vec<Rules>>::new();
        for (column, &rules) in combinations.iter().enumerate() {
            achieved.entry(with(column, true).collect()).or_default().push(rules);
        }
        let is_best =
            |laws: &Laws| !achieved.keys().any(|other| other.len() > laws.len() && other.is_superset(laws));
        let optima = achieved.iter().filter(|(laws, _)| is_best(laws));
        let mut optima: Vec<_> =
            optima.map(|(laws, rules)| Optimum { laws: laws.clone(), rules: rules.clone() }).collect();
        optima.sort_by_key(|optimum| std::cmp::Reverse(optimum.laws.len()));
        let broken: BTreeSet<Laws> =
            (0..combinations.len()).map(|column| with(column, false).collect()).collect();
        let (conflicts, complete_to) = least_hitting_sets(broken.into_iter().collect());
        Self { optima, conflicts, complete_to }
    }
}

/// The minimal sets that meet each of `sets`, and the size at which the search stopped if it did.
fn least_hitting_sets(mut sets: Vec<Laws>) -> (Vec<Laws>, Option<usize>) {
    sets.sort_by_key(Laws::len);
    let (mut found, mut candidates) = (Vec::<Laws>::new(), BTreeSet::from([Laws::new()]));
    for size in 0.. {
        let mut open = Vec::new();
        for candidate in candidates {
            match sets.iter().find(|set| set.is_disjoint(&candidate)) {
                _ if found.iter().any(|smaller| smaller.is_subset(&candidate)) => {}
                Some(missed) => open.push((candidate, missed)),
                None => found.push(candidate),
            }
        }
        match open.iter().map(|(_, missed)| missed.len()).sum() {
            0 => break,
            MAX_CANDIDATES.. => return (found, Some(size)),
            _ => {}
        }
        let grown = |(candidate, missed): &(Laws, &Laws)| {
            Vec::from_iter(missed.iter().map(|&law| candidate.iter().copied().chain([law]).collect()))
        };
        candidates = open.iter().flat_map(grown).collect();
    }
    (found, None)
}

impl Optimum {
    /// The combinations in short. Each item lists values for every rule, and stands for all ways to pick
    /// one of each.
    pub fn products(&self) -> Vec<Vec<Vec<Setting>>> {
        let single = |rules: &Rules| rules.settings().map(|setting| vec![setting]).to_vec();
        (0..Rule::ALL.len()).rev().fold(self.rules.iter().map(single).collect(), |products, rule| {
            let mut merged: Vec<Vec<Vec<Setting>>> = Vec::new();
            for product in products {
                let agrees =
                    |other: &&mut Vec<_>| (0..product.len()).all(|at| at == rule || other[at] == product[at]);
                match merged.iter_mut().find(agrees) {
                    Some(other) => other[rule].extend(&product[rule]),
                    None => merged.push(product),
                }
            }
            merged
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LAWS: usize = 6;

    #[test]
    fn agrees_with_trying_every_set_of_laws() {
        let (all, mut random) = (Rules::all(), fastrand::Rng::with_seed(5));
        let sets =
            || (0..1 << LAWS).map(|bits| Laws::from_iter((0..LAWS).filter(|law| bits >> law & 1 == 1)));
        for _ in 0..200 {
            let combinations = &all[..random.usize(1..30)];
            let mut cell = || [None, Some(true), Some(true), Some(false), Some(false)][random.usize(..5)];
            let holds =
                Vec::from_iter((0..LAWS).map(|_| Vec::from_iter(combinations.iter().map(|_| cell()))));
            let search = Search::new(combinations, &holds);
            let columns = || 0..combinations.len();
            let can_hold =
                |laws: &Laws| columns().any(|at| laws.iter().all(|&law| holds[law][at] == Some(true)));
            let cannot =
                |laws: &Laws| columns().all(|at| laws.iter().any(|&law| holds[law][at] == Some(false)));
            let best = sets()
                .filter(|a| can_hold(a) && !sets().any(|b| b != *a && b.is_superset(a) && can_hold(&b)));
            let least =
                sets().filter(|a| cannot(a) && !sets().any(|b| b != *a && b.is_subset(a) && cannot(&b)));
            assert_eq!(BTreeSet::from_iter(search.optima.iter().map(|it| it.laws.clone())), best.collect());
            assert_eq!(BTreeSet::from_iter(search.conflicts), least.collect());
            for optimum in &search.optima {
                let products = optimum.products();
                let covers = |rules: &Rules| {
                    let has = |product: &Vec<Vec<Setting>>| {
                        rules.settings().iter().all(|it| product.concat().contains(it))
                    };
                    products.iter().any(has)
                };
                assert_eq!(Vec::from_iter(all.iter().copied().filter(covers)), optimum.rules);
            }
        }
    }
}
