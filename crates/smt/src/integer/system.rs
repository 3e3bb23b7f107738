//! Integer unknowns with their definitions, and Boolean combinations of inequalities over them.

use dashu_int::IBig;

use num_integer::Integer;
use num_traits::Signed;
use rustc_hash::{FxHashMap, FxHashSet};

use super::polynomial::{Interval, Monomial, Polynomial, Unknown, Value, power_of_two};
use super::simplex::Side;
use crate::bit::{Gates, Wire};

struct Definition {
    range: Interval,
    /// What always holds of the unknown.
    axiom: Wire,
    /// Inequalities to decide along with any that mentions the unknown: the signs of factors.
    signs: Vec<Wire>,
    /// The dividend and the constant divisor, if the unknown is their rounded-down quotient.
    quotient_of: Option<(Value, IBig)>,
}

#[derive(Default)]
pub(super) struct System {
    pub(super) gates: Gates,
    definitions: Vec<Definition>,
    /// For each form, the inputs that stand for its lower bounds.
    bounds: FxHashMap<Polynomial, Vec<(IBig, Wire)>>,
    /// For each such input, by its gate: the form and the bound.
    atoms: Vec<Option<(Polynomial, IBig)>>,
    /// How many unknowns the atoms mention, counting repeats.
    pub(super) size: usize,
    /// What holds always, and has not been handed out.
    axioms: Vec<Wire>,
    quotients: FxHashMap<(Polynomial, IBig), Value>,
    /// The forms that something has been multiplied by.
    pub(super) factors: Vec<Polynomial>,
    multiplied: FxHashSet<Polynomial>,
}

impl System {
    pub(super) fn atom(&self, wire: Wire) -> Option<&(Polynomial, IBig)> {
        self.atoms.get(wire.gate())?.as_ref()
    }

    pub(super) fn companions(&self, unknown: Unknown) -> impl Iterator<Item = Wire> {
        let definition = &self.definitions[unknown.0 as usize];
        definition.signs.iter().copied().chain([definition.axiom])
    }

    pub(super) fn range(&self, monomial: &Monomial) -> Interval {
        let ranges = monomial.iter().map(|unknown| &self.definitions[unknown.0 as usize].range);
        ranges.fold(Interval::new(1, 1), |all, range| all.times(range))
    }

    fn range_of(&self, form: &Polynomial) -> Interval {
        let ranges = form
            .summands()
            .iter()
            .map(|(monomial, c)| self.range(monomial).times(&Interval::new(c.clone(), c.clone())));
        ranges.fold(Interval::new(0, 0), |sum, range| Interval::new(sum.min + range.min, sum.max + range.max))
    }

    /// The new definitions, and the order among the bounds of each form.
    pub(super) fn take_axioms(&mut self) -> Vec<Wire> {
        std::mem::take(&mut self.axioms)
    }

    /// Makes a case of the sign of `a - b` wherever there is `a * f - b * f`.
    pub(super) fn split_on_cofactors(&mut self) {
        const MAX_PAIRS: usize = 10_000;
        let forms = self.bounds.keys().take(MAX_PAIRS / self.factors.len().max(1));
        let cofactors = forms.flat_map(|form| self.factors.iter().filter_map(|factor| form.cofactor(factor)));
        for cofactor in cofactors.filter(|cofactor| cofactor.summands().len() > 1).collect::<Vec<_>>() {
            self.add_signs(&cofactor);
        }
    }

    /// A new unknown, of which `axiom` holds.
    pub(super) fn define(&mut self, range: Interval, axiom: impl FnOnce(&mut Self, &Value) -> Wire) -> Value {
        let index = self.definitions.len();
        let value = Value { polynomial: Polynomial::unknown(Unknown(index as u32)), range: range.clone() };
        self.definitions.push(Definition { range, axiom: Wire::TRUE, signs: Vec::new(), quotient_of: None });
        self.definitions[index].axiom = axiom(self, &value);
        self.axioms.push(self.definitions[index].axiom);
        value
    }

    fn not_negative(&mut self, polynomial: &Polynomial) -> Wire {
        if polynomial.is_constant() {
            return Wire::constant(!polynomial.offset().is_negative());
        }
        let (form, limit, negate) = match polynomial.as_bound() {
            (form, Side::Low, limit) => (form, limit, false),
            (form, Side::High, limit) => (form, limit + 1, true),
        };
        let range = self.range_of(&form);
        if limit <= range.min || limit > range.max {
            return Wire::constant((limit <= range.min) != negate);
        }
        let bounds = self.bounds.entry(form.clone()).or_default();
        let index = bounds.binary_search_by(|(other, _)| other.cmp(&limit)).unwrap_or_else(|index| {
            let wire = self.gates.input();
            self.atoms.resize(wire.gate(), None);
            self.size += form.unknowns().count();
            self.atoms.push(Some((form, limit.clone())));
            self.axioms.extend(bounds[..index].last().map(|&(_, lower)| self.gates.or(lower, !wire)));
            self.axioms.extend(bounds.get(index).map(|&(_, higher)| self.gates.or(wire, !higher)));
            bounds.insert(index, (limit, wire));
            index
        });
        bounds[index].1.negated_if(negate)
    }

    pub(super) fn at_most(&mut self, a: &Value, b: &Value) -> Wire {
        match () {
            () if a.range.max <= b.range.min => Wire::TRUE,
            () if a.range.min > b.range.max => Wire::FALSE,
            () => self.not_negative(&(&b.polynomial - &a.polynomial)),
        }
    }

    pub(super) fn less(&mut self, a: &Value, b: &Value) -> Wire {
        !self.at_most(b, a)
    }

    /// `low <= a < high`.
    pub(super) fn between(&mut self, low: &Value, a: &Value, high: &Value) -> Wire {
        let (above, below) = (self.at_most(low, a), self.less(a, high));
        self.gates.and(above, below)
    }

    pub(super) fn equal(&mut self, a: &Value, b: &Value) -> Wire {
        let (above, below) = (self.at_most(b, a), self.at_most(a, b));
        self.gates.and(above, below)
    }

    pub(super) fn choose(&mut self, condition: Wire, then: &Value, otherwise: &Value) -> Value {
        self.define(then.range.hull(&otherwise.range), |system, result| {
            let (a, b) = (system.equal(result, then), system.equal(result, otherwise));
            system.gates.mux(condition, a, b)
        })
    }

    /// The product. Its factors' signs become cases, so that inequalities can be multiplied by them.
    pub(super) fn multiply(&mut self, a: &Value, b: &Value) -> Value {
        if !a.polynomial.is_constant() && !b.polynomial.is_constant() {
            for factor in [&a.polynomial, &b.polynomial] {
                self.add_factor(factor);
                factor.unknowns().for_each(|unknown| self.add_factor(&Polynomial::unknown(unknown)));
            }
        }
        a * b
    }

    fn add_signs(&mut self, factor: &Polynomial) {
        let signs = [0, 1].map(|least| self.not_negative(&(factor - &Polynomial::constant(least))));
        if let Some(newest) = factor.unknowns().max() {
            let known = &mut self.definitions[newest.0 as usize].signs;
            if !signs.iter().all(|sign| known.contains(sign)) {
                known.extend(signs);
            }
        }
    }

    fn add_factor(&mut self, factor: &Polynomial) {
        if self.multiplied.insert(factor.clone()) {
            self.add_signs(factor);
            self.factors.push(factor.as_bound().0);
        }
    }

    /// The quotient by a positive constant, rounded down.
    pub(super) fn floor(&mut self, dividend: &Value, divisor: &IBig) -> Value {
        let range =
            Interval::new(dividend.range.min.div_floor(divisor), dividend.range.max.div_floor(divisor));
        if range.min == range.max {
            return Value::constant(range.min);
        }
        let polynomial = &dividend.polynomial;
        match polynomial.summands() {
            [] => return Value::constant(polynomial.offset().div_floor(divisor)),
            _ if divisor.is_one() => return dividend.clone(),
            [(_, first), ..] if first.is_negative() => {
                let minus_one = Value::constant(-1);
                return &minus_one - &self.floor(&(&minus_one - dividend), divisor);
            }
            [(monomial, coefficient)] if monomial.len() == 1 && coefficient.is_one() => {
                if let Some((inner, by)) = self.definitions[monomial[0].0 as usize].quotient_of.clone() {
                    let shifted = &inner + &Value::constant(polynomial.offset() * &by);
                    return self.floor(&shifted, &(by * divisor)).within(&range);
                }
            }
            _ => {}
        }
        let key = (polynomial.clone(), divisor.clone());
        if let Some(known) = self.quotients.get(&key) {
            return known.clone();
        }
        let (index, by) = (self.definitions.len(), Value::constant(divisor.clone()));
        let quotient = self
            .define(range, |system, q| system.between(&Value::constant(0), &(dividend - &(q * &by)), &by));
        self.definitions[index].quotient_of = Some((dividend.clone(), divisor.clone()));
        self.quotients.insert(key, quotient.clone());
        quotient
    }

    /// The value that is congruent to `a` modulo `2^width`, from `least` up.
    pub(super) fn wrap(&mut self, a: &Value, width: u32, least: IBig) -> Value {
        let modulus = power_of_two(width);
        let turns = self.floor(&(a - &Value::constant(least.clone())), &modulus);
        // Whether a value wraps is a case for SAT, which keeps huge coefficients out of the way.
        self.add_signs(&turns.polynomial);
        (a - &(&turns * &Value::power_of_two(width)))
            .within(&Interval::new(least.clone(), least + modulus - 1))
    }
}
