//! Directions in which a polytope is thin, found by lattice reduction.
//!
//! Branching on single unknowns takes astronomically long where coefficients are huge, as in a
//! multiplication by a modular inverse. Floating point only guides the choice: the directions are
//! exact, and any integer directions are sound to branch on.

use dashu_int::IBig;
use num_traits::FromPrimitive;

use super::simplex::Budget;

/// A linear form, and the length of the interval that it lies in.
pub(super) struct Slab {
    pub(super) form: Vec<IBig>,
    pub(super) thickness: IBig,
}

struct Reduction {
    weights: Vec<f64>,
    /// For each basis vector, the value of every form at it.
    basis: Vec<Vec<IBig>>,
    /// For each basis vector, the form that gives a point's coordinate along it.
    coordinates: Vec<Vec<IBig>>,
    /// The weighted basis vectors reduced so far, made orthogonal.
    orthogonal: Vec<Vec<f64>>,
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(x, y)| x * y).sum()
}

/// Forms that are all integers exactly where the `count` unknowns are, thinnest first. The slabs must
/// bound every unknown.
pub(super) fn thin_directions(slabs: &[Slab], count: usize, budget: &mut Budget) -> Option<Vec<Vec<IBig>>> {
    let weight = |slab: &Slab| 1.0 / (slab.thickness.to_f64().value() + 1e-4);
    let unit = |index| (0..count).map(|other| if other == index { IBig::ONE } else { IBig::ZERO }).collect();
    let mut reduction = Reduction {
        weights: slabs.iter().map(weight).collect(),
        basis: (0..count).map(|index| slabs.iter().map(|slab| slab.form[index].clone()).collect()).collect(),
        coordinates: (0..count).map(unit).collect(),
        orthogonal: Vec::new(),
    };
    for _ in 0..400 * count * count {
        let index = reduction.orthogonal.len();
        if index == count {
            break;
        }
        budget.spend(slabs.len() / 2)?;
        let (vector, along_previous) = reduction.shorten(index);
        let previous = reduction.orthogonal.last().map_or(0.0, |previous| dot(previous, previous));
        if dot(&vector, &vector) < (0.75 - along_previous * along_previous) * previous {
            reduction.basis.swap(index - 1, index);
            reduction.coordinates.swap(index - 1, index);
            reduction.orthogonal.pop();
        } else {
            reduction.orthogonal.push(vector);
        }
    }
    reduction.coordinates.reverse();
    Some(reduction.coordinates)
}

impl Reduction {
    /// Subtracts earlier vectors from vector `index` for as long as that shortens it much. Returns
    /// its part orthogonal to them, and its component along the last.
    fn shorten(&mut self, index: usize) -> (Vec<f64>, f64) {
        let mut length = f64::INFINITY;
        loop {
            let mut vector = self.weighted(index);
            let before = std::mem::replace(&mut length, dot(&vector, &vector));
            let mut changed = false;
            for earlier in (0..index).rev().filter(|_| length < 0.5 * before) {
                let axis = &self.orthogonal[earlier];
                let times = (dot(&vector, axis) / dot(axis, axis)).round();
                if let Some(exact) = IBig::from_f64(times).filter(|exact| !exact.is_zero()) {
                    vector.iter_mut().zip(self.weighted(earlier)).for_each(|(x, y)| *x -= times * y);
                    add_multiple(&mut self.basis, index, &-&exact, earlier);
                    add_multiple(&mut self.coordinates, earlier, &exact, index);
                    changed = true;
                }
            }
            if !changed {
                let mut along = 0.0;
                for axis in &self.orthogonal {
                    along = dot(&vector, axis) / dot(axis, axis);
                    vector.iter_mut().zip(axis).for_each(|(x, y)| *x -= along * y);
                }
                return (vector, along);
            }
        }
    }

    fn weighted(&self, index: usize) -> Vec<f64> {
        self.basis[index]
            .iter()
            .zip(&self.weights)
            .map(|(value, weight)| value.to_f64().value() * weight)
            .collect()
    }
}

fn add_multiple(vectors: &mut [Vec<IBig>], target: usize, times: &IBig, source: usize) {
    let [target, source] = vectors.get_disjoint_mut([target, source]).expect("the vectors differ");
    target.iter_mut().zip(source).filter(|(_, y)| !y.is_zero()).for_each(|(x, y)| *x += times * &*y);
}
