//! Comparisons, minima and maxima.

use bezoar_ir::FloatPredicate;
use bezoar_num::Domain;

use super::Context;
use crate::{Choice, Exec, Lane};

/// What a minimum or maximum does when just one operand is NaN.
#[derive(Clone, Copy, PartialEq, Eq)]
enum OnNan {
    Propagate,
    /// Gives the other operand, but may give NaN if that one is signalling.
    IgnoreQuiet,
    Ignore,
}

#[derive(Clone, Copy)]
pub(super) struct Extremum {
    greatest: bool,
    on_nan: OnNan,
}

impl Extremum {
    pub(super) const MINIMUM: Self = Self { greatest: false, on_nan: OnNan::Propagate };
    pub(super) const MAXIMUM: Self = Self { greatest: true, on_nan: OnNan::Propagate };
    pub(super) const MINNUM: Self = Self { greatest: false, on_nan: OnNan::IgnoreQuiet };
    pub(super) const MAXNUM: Self = Self { greatest: true, on_nan: OnNan::IgnoreQuiet };
    pub(super) const MINIMUMNUM: Self = Self { greatest: false, on_nan: OnNan::Ignore };
    pub(super) const MAXIMUMNUM: Self = Self { greatest: true, on_nan: OnNan::Ignore };
}

impl<D: Domain> Exec<'_, D> {
    pub(super) fn compare_floats(
        &mut self,
        cx: Context,
        predicate: FloatPredicate,
        a: &Lane<D>,
        b: &Lane<D>,
    ) -> Lane<D> {
        let (d, f) = (self.d, cx.format.on(self.d));
        let [x, y] = [a, b].map(|lane| self.read_float(cx.format, &lane.bits));
        // Every predicate is one of four relations, or `one`, or the negation of such.
        let relation = |outcomes: u8| match outcomes {
            0 => Some(d.truth(false)),
            1 => Some(f.equal(&x, &y)),
            2 => Some(f.less(&y, &x)),
            4 => Some(f.less(&x, &y)),
            _ => None,
        };
        let (ordered_outcomes, if_unordered) = (predicate as u8 & 7, predicate as u8 & 8 != 0);
        let holds = match (relation(ordered_outcomes), relation(7 - ordered_outcomes)) {
            (Some(holds), _) if if_unordered => d.or(holds, f.is_unordered(&x, &y)),
            (_, Some(fails)) if if_unordered => d.not(fails),
            (_, Some(fails)) => d.not(d.or(fails, f.is_unordered(&x, &y))),
            (holds, None) => holds.expect("of three outcomes, at most one holds or at most one fails"),
        };
        let lane = Lane::new(d.to_bit(holds), d.or(a.poison, b.poison));
        self.check_flags(cx.flags, lane, [(cx.format, &x), (cx.format, &y)].into_iter(), &[&a.bits, &b.bits])
    }

    pub(super) fn extremum(&mut self, cx: Context, extremum: Extremum, [a, b]: [&Lane<D>; 2]) -> Lane<D> {
        let (d, f) = (self.d, cx.format.on(self.d));
        self.float_result(cx, cx.format, &[a, b], 2, |s, numbers| {
            let (x, y) = (&numbers[0], &numbers[1]);
            let second = if extremum.greatest { f.precedes(x, y) } else { f.precedes(y, x) };
            let number = d.ite(d.or(f.is_nan(x), d.and(second, d.not(f.is_nan(y)))), y, x);
            let gives_nan = match extremum.on_nan {
                OnNan::Propagate => f.is_unordered(x, y),
                OnNan::IgnoreQuiet => {
                    let signals = d.or(f.is_signaling_nan(&a.bits), f.is_signaling_nan(&b.bits));
                    s.may(signals, Choice::Open, &[&a.bits, &b.bits])
                }
                OnNan::Ignore => d.truth(false),
            };
            d.ite(gives_nan, &f.nan(), &number)
        })
    }
}
