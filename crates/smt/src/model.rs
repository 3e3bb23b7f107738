//! Values for variables and functions, and the evaluation of terms under them.

use std::cell::RefCell;

use bezoar_num::Bits;
use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use crate::term::{Function, Op, Term, Terms};

/// A value for every variable and function. What is not fixed has its preferred value, or zero.
#[derive(Clone, Debug, Default)]
pub struct Model {
    variables: FxHashMap<Term, Bits>,
    tables: FxHashMap<Function, FxHashMap<Vec<Bits>, Bits>>,
    evaluated: RefCell<FxHashMap<Term, Bits>>,
}

impl Model {
    pub fn set(&mut self, variable: Term, value: Bits) {
        self.variables.insert(variable, value);
        self.evaluated.take();
    }

    /// Fixes the result of `function` at one point.
    pub fn set_result(&mut self, function: Function, args: &[Bits], result: Bits) {
        self.tables.entry(function).or_default().insert(args.to_vec(), result);
        self.evaluated.take();
    }

    pub fn eval(&self, terms: &Terms, term: Term) -> Bits {
        let values = &mut *self.evaluated.borrow_mut();
        if let Some(value) = values.get(&term) {
            return value.clone();
        }
        for term in terms.reachable_until(&[term], |term| values.contains_key(&term)) {
            let value = self.step(terms, term, values);
            values.insert(term, value);
        }
        values[&term].clone()
    }

    /// As [`Self::eval`], but each word that has not been evaluated before gets an arbitrary value.
    pub fn eval_scattered(&mut self, terms: &Terms, term: Term) -> Bits {
        self.extend(terms, &[term], |leaf| {
            let (width, bits) = (terms.width_of(leaf), fastrand::Rng::with_seed(leaf.index() as u64).u64(..));
            (width > 1).then(|| Bits::new(width, bits.into()))
        });
        self.eval(terms, term)
    }

    pub fn holds(&self, terms: &Terms, condition: Term) -> bool {
        !self.eval(terms, condition).is_zero()
    }

    pub fn call(&self, terms: &Terms, function: Function, args: &[Bits]) -> Bits {
        let fixed = self.tables.get(&function).and_then(|table| table.get(args));
        fixed.cloned().unwrap_or_else(|| terms.default_result(function))
    }

    /// The arguments and results at which `function` is fixed.
    pub fn table(&self, function: Function) -> impl Iterator<Item = (&[Bits], &Bits)> {
        self.tables.get(&function).into_iter().flatten().map(|(args, result)| (&args[..], result))
    }

    /// The model with the suggested values, if it satisfies the goal.
    pub(crate) fn satisfying(
        terms: &Terms,
        goal: &[Term],
        suggest: impl FnMut(Term) -> Option<Bits>,
    ) -> Option<Self> {
        let mut model = Self::default();
        model.extend(terms, goal, suggest);
        goal.iter().all(|&conjunct| model.holds(terms, conjunct)).then_some(model)
    }

    /// Takes over what a model of other variables and functions fixes.
    pub(crate) fn absorb(&mut self, other: Self) {
        self.variables.extend(other.variables);
        self.tables.extend(other.tables);
        self.evaluated.take();
    }

    /// Evaluates `roots`, taking the value of each variable and each new point of a function from
    /// `suggest`, or failing that from the hints. What has been evaluated keeps its value.
    pub(crate) fn extend(
        &mut self,
        terms: &Terms,
        roots: &[Term],
        mut suggest: impl FnMut(Term) -> Option<Bits>,
    ) {
        let mut values = self.evaluated.take();
        let order = terms.reachable_until(roots, |term| values.contains_key(&term));
        values.reserve(order.len());
        for term in order {
            match terms.op(term) {
                Op::Variable => self.variables.extend(suggest(term).map(|value| (term, value))),
                Op::Apply(function) => {
                    let args = terms.children(term).iter().map(|arg| values[arg].clone()).collect();
                    self.tables.entry(function).or_default().entry(args).or_insert_with(|| {
                        suggest(term)
                            .or_else(|| terms.preferred(term))
                            .unwrap_or_else(|| terms.default_result(function))
                    });
                }
                _ => {}
            }
            values.insert(term, self.step(terms, term, &values));
        }
        self.evaluated = values.into();
    }

    fn step(&self, terms: &Terms, term: Term, values: &FxHashMap<Term, Bits>) -> Bits {
        let (args, width) = (terms.children(term), terms.width_of(term));
        let leaf = match terms.op(term) {
            Op::Constant => terms.value(term),
            Op::Variable => self.variables.get(&term).cloned().or_else(|| terms.preferred(term)),
            Op::Apply(function) => {
                return self.call(
                    terms,
                    function,
                    &args.iter().map(|arg| values[arg].clone()).collect::<Vec<_>>(),
                );
            }
            op => return op.evaluate(width, args.len(), |index| &values[&args[index]]),
        };
        leaf.unwrap_or_else(|| Bits::zero(width))
    }
}
