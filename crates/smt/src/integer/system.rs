//! Integer unknowns with their definitions, and Boolean combinations of inequalities over them.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed};
use rustc_hash::FxHashMap;

use super::polynomial::{Bound, Interval, Monomial, Polynomial, Unknown, Value};
use crate::bit::{Gates, Wire};

struct Definition {
    range: Interval,
    /// What always holds of the unknown.
    axiom: Wire,
    /// Inequalities to decide along with any that mentions the unknown: the signs of factors.
    signs: Vec<Wire>,
    /// The dividend and the constant divisor, if the unknown is their rounded-down quotient.
    quotient_of: Option<(Value, BigInt)>,
}

#[derive(Default)]
pub(super) struct System {
    pub(super) gates: Gates,
    definitions: Vec<Definition>,
    /// For each form, the inputs that stand for its lower bounds.
    bounds: FxHashMap<Polynomial, Vec<(BigInt, Wire)>>,
    /// For each such input, the polynomial that it says is not negative.
    atoms: FxHashMap<usize, Polynomial>,
    quotients: FxHashMap<(Polynomial, BigInt), Value>,
    /// The forms that something has been multiplied by.
    pub(super) factors: Vec<Polynomial>,
}

impl System {
    pub(super) fn atom(&self, wire: Wire) -> Option<&Polynomial> {
        self.atoms.get(&wire.gate())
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

    /// The definitions, and the order among the bounds of each form. Where there are products, whether
    /// a value wraps becomes a case, so that the wrap drops out of them.
    pub(super) fn axioms(&mut self) -> Vec<Wire> {
        let is_nonlinear = !self.factors.is_empty();
        for index in (0..self.definitions.len()).filter(|_| is_nonlinear) {
            let Definition { range, quotient_of, .. } = &self.definitions[index];
            if quotient_of.is_some() && range.min.bits().max(range.max.bits()) <= 1 {
                self.add_signs(&Polynomial::unknown(Unknown(index as u32)));
            }
        }
        let mut axioms: Vec<Wire> = self.definitions.iter().map(|definition| definition.axiom).collect();
        for bounds in self.bounds.values() {
            axioms.extend(bounds.windows(2).map(|pair| self.gates.or(pair[0].1, !pair[1].1)));
        }
        axioms
    }

    /// Makes a case of the sign of `a - b` wherever there is `a * f - b * f`.
    pub(super) fn split_on_cofactors(&mut self) {
        let cofactors = self
            .atoms
            .values()
            .flat_map(|atom| self.factors.iter().filter_map(|factor| atom.cofactor(factor)));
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
        value
    }

    fn not_negative(&mut self, polynomial: &Polynomial) -> Wire {
        if polynomial.is_constant() {
            return Wire::constant(!polynomial.offset().is_negative());
        }
        let (form, limit, negate) = match polynomial.as_bound() {
            (form, Bound::AtLeast(limit)) => (form, limit, false),
            (form, Bound::AtMost(limit)) => (form, limit + 1, true),
        };
        let range = self.range_of(&form);
        if limit <= range.min || limit > range.max {
            return Wire::constant((limit <= range.min) != negate);
        }
        let bounds = self.bounds.entry(form.clone()).or_default();
        let index = bounds.binary_search_by(|(other, _)| other.cmp(&limit)).unwrap_or_else(|index| {
            let wire = self.gates.input();
            self.atoms.insert(wire.gate(), &form - &Polynomial::constant(limit.clone()));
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
            self.definitions[newest.0 as usize].signs.extend(signs);
        }
    }

    fn add_factor(&mut self, factor: &Polynomial) {
        self.add_signs(factor);
        let (form, _) = factor.as_bound();
        if !self.factors.contains(&form) {
            self.factors.push(form);
        }
    }

    /// The quotient by a positive constant, rounded down.
    pub(super) fn floor(&mut self, dividend: &Value, divisor: &BigInt) -> Value {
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
    pub(super) fn wrap(&mut self, a: &Value, width: u32, least: BigInt) -> Value {
        let modulus = BigInt::one() << width;
        let turns = self.floor(&(a - &Value::constant(least.clone())), &modulus);
        (a - &(&turns * &Value::power_of_two(width)))
            .within(&Interval::new(least.clone(), least + modulus - 1))
    }
}
