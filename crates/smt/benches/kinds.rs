//! Times the solver on typical kinds of query, from an empty graph to the answer. Each is a theorem.
//! An argument selects the kinds whose name contains it.

use std::time::{Duration, Instant};

use bezoar_num::BinaryOp::{SDiv, UDiv, URem};
use bezoar_num::Relation::{SAddOverflows, SMulOverflows, UMulOverflows};
use bezoar_num::UnaryOp::{CountOnes, LeadingZeros, TrailingZeros};
use bezoar_num::{Bits, Domain};
use bezoar_smt::{Answer, Options, Solver, Term, Terms};

/// Premises and a conclusion, over variables of one width.
type Kind = fn(&Terms, u32, [Term; 4]) -> (Vec<Term>, Term);

fn in_range(t: &Terms, amount: Term) -> Term {
    let width = t.width(&amount);
    t.ult(&amount, &t.int(width, width.into()))
}

fn repeated(t: &Terms, width: u32, byte: u8) -> Term {
    t.constant(&Bits::from_words(width, || u64::from_le_bytes([byte; 8])))
}

fn max(t: &Terms, a: Term, b: Term) -> Term {
    t.ite(t.slt(&a, &b), &b, &a)
}

const KINDS: &[(&str, Kind)] = &[
    ("sum of and and or", |t, _, [x, y, ..]| {
        (vec![], t.eq(&t.add(&t.bit_and(&x, &y), &t.bit_or(&x, &y)), &t.add(&x, &y)))
    }),
    ("compare after nsw add", |t, _, [x, y, z, _]| {
        let fits = [x, y].map(|a| t.not(t.relates(SAddOverflows, &a, &z)));
        (fits.to_vec(), t.eq(&t.slt(&t.add(&x, &z), &t.add(&y, &z)), &t.slt(&x, &y)))
    }),
    ("maximum regrouped", |t, _, [x, y, z, u]| {
        (vec![], t.eq(&max(t, max(t, x, y), max(t, z, u)), &max(t, max(t, max(t, u, x), z), y)))
    }),
    ("shift out and back", |t, w, [x, s, ..]| {
        (vec![in_range(t, s)], t.eq(&t.lshr(&t.shl(&x, &s), &s), &t.bit_and(&x, &t.lshr(&t.ones(w), &s))))
    }),
    ("shift twice", |t, _, [x, r, s, _]| {
        (
            vec![in_range(t, r), in_range(t, s)],
            t.eq(&t.lshr(&t.lshr(&x, &r), &s), &t.lshr(&x, &t.add(&r, &s))),
        )
    }),
    ("shift of a sum", |t, _, [x, y, s, _]| {
        (vec![in_range(t, s)], t.eq(&t.shl(&t.add(&x, &y), &s), &t.add(&t.shl(&x, &s), &t.shl(&y, &s))))
    }),
    ("shift across a test", |t, _, [x, y, s, _]| {
        let (left, right) = (t.bit_and(&t.shl(&x, &s), &y), t.bit_and(&x, &t.lshr(&y, &s)));
        (vec![in_range(t, s)], t.eq(&t.is_zero(&left), &t.is_zero(&right)))
    }),
    ("shift as a product", |t, w, [x, s, ..]| {
        (vec![in_range(t, s)], t.eq(&t.mul(&x, &t.shl(&t.int(w, 1), &s)), &t.shl(&x, &s)))
    }),
    ("shift as a remainder", |t, w, [x, s, ..]| {
        let power = t.shl(&t.int(w, 1), &s);
        (
            vec![in_range(t, s)],
            t.eq(&t.binary(URem, &x, &power), &t.bit_and(&x, &t.sub(&power, &t.int(w, 1)))),
        )
    }),
    ("shift of a divisor", |t, _, [x, y, s, _]| {
        let shifted = t.shl(&y, &s);
        let premises = vec![in_range(t, s), t.eq(&t.lshr(&shifted, &s), &y), t.not(t.is_zero(&y))];
        (premises, t.eq(&t.binary(UDiv, &x, &shifted), &t.lshr(&t.binary(UDiv, &x, &y), &s)))
    }),
    ("count of one bit", |t, w, [x, ..]| {
        let lowest_cleared = t.bit_and(&x, &t.sub(&x, &t.int(w, 1)));
        (vec![], t.eq(&t.ult(&t.unary(CountOnes, &x), &t.int(w, 2)), &t.is_zero(&lowest_cleared)))
    }),
    ("count of and and or", |t, _, [x, y, ..]| {
        let both = |a, b| t.add(&t.unary(CountOnes, &a), &t.unary(CountOnes, &b));
        (vec![], t.eq(&both(t.bit_and(&x, &y), t.bit_or(&x, &y)), &both(x, y)))
    }),
    ("count by masks", |t, w, [x, ..]| {
        let (down, mask) =
            (|a, by| t.lshr(&a, &t.int(w, by)), |a, byte| t.bit_and(&a, &repeated(t, w, byte)));
        let pairs = t.sub(&x, &mask(down(x, 1), 0x55));
        let nibbles = t.add(&mask(pairs, 0x33), &mask(down(pairs, 2), 0x33));
        let bytes = mask(t.add(&nibbles, &down(nibbles, 4)), 0x0f);
        (vec![], t.eq(&down(t.mul(&bytes, &repeated(t, w, 1)), u64::from(w) - 8), &t.unary(CountOnes, &x)))
    }),
    ("count of zeros", |t, w, [x, ..]| {
        let leading = t.unary(LeadingZeros, &t.bit_and(&x, &t.neg(&x)));
        (
            vec![t.not(t.is_zero(&x))],
            t.eq(&t.bit_xor(&leading, &t.int(w, u64::from(w) - 1)), &t.unary(TrailingZeros, &x)),
        )
    }),
    ("product of magnitudes", |t, _, [x, ..]| {
        let magnitude = t.ite(t.is_negative(&x), &t.neg(&x), &x);
        (vec![], t.eq(&t.mul(&magnitude, &magnitude), &t.mul(&x, &x)))
    }),
    ("product with a bit", |t, w, [x, y, ..]| {
        let sign = t.lshr(&y, &t.int(w, u64::from(w) - 1));
        (vec![], t.eq(&t.mul(&x, &sign), &t.bit_and(&x, &t.sext(&t.is_negative(&y), w))))
    }),
    ("product of and and or", |t, _, [x, y, z, _]| {
        let (both, either) = (t.bit_and(&x, &y), t.bit_or(&x, &y));
        (vec![], t.eq(&t.mul(&t.sub(&either, &both), &z), &t.mul(&t.bit_xor(&x, &y), &z)))
    }),
    ("product by a constant, divided", |t, w, [x, ..]| {
        let (factor, divisor) = (t.int(w, 3003), t.int(w, 77));
        let quotient = t.binary(SDiv, &t.mul(&x, &factor), &divisor);
        (vec![t.not(t.relates(SMulOverflows, &x, &factor))], t.eq(&quotient, &t.mul(&x, &t.int(w, 39))))
    }),
    ("product, divided", |t, _, [x, y, ..]| {
        let premises = vec![t.not(t.relates(UMulOverflows, &x, &y)), t.not(t.is_zero(&y))];
        (premises, t.eq(&t.binary(UDiv, &t.mul(&x, &y), &y), &x))
    }),
    ("small changes in a long function", |t, w, [x, y, z, _]| {
        let run = |rewritten: bool| {
            (0..20).fold(x, |hash, round| {
                let mixed = t.bit_xor(&t.mul(&hash, &z), &t.lshr(&hash, &t.int(w, 7 + round % 5)));
                let plain = t.sub(&t.bit_or(&mixed, &y), &t.bit_and(&mixed, &y));
                t.add(&if rewritten { t.bit_xor(&mixed, &y) } else { plain }, &t.int(w, round))
            })
        };
        (vec![], t.eq(&run(false), &run(true)))
    }),
    ("stores to separate objects", |t, w, [address, ..]| {
        let objects = [(); 6].map(|()| [(); 4].map(|()| t.variable(w)));
        let end = |&[base, size, ..]: &[Term; 4]| t.add(&base, &size);
        let mut premises = Vec::new();
        for (index, object @ [base, size, offset, _]) in objects.iter().enumerate() {
            let stop = t.add(offset, &t.int(w, 4));
            premises.extend([t.ule(base, &end(object)), t.ule(offset, &stop), t.ule(&stop, size)]);
            let apart = |other: &[Term; 4]| t.or(t.ule(&end(object), &other[0]), t.ule(&end(other), base));
            premises.extend(objects[..index].iter().map(apart));
        }
        let store = |old: Term, [base, _, offset, value]: &[Term; 4]| {
            t.ite(t.ult(&t.sub(&address, &t.add(base, offset)), &t.int(w, 4)), value, &old)
        };
        let initial = t.apply(t.function(w), &[address]);
        (premises, t.eq(&objects.iter().fold(initial, store), &objects.iter().rfold(initial, store)))
    }),
];

/// The least time of a few runs, if the theorem is proved within two seconds.
fn time(kind: Kind, width: u32) -> Option<Duration> {
    let (begun, mut best) = (Instant::now(), Duration::MAX);
    while begun.elapsed() < Duration::from_millis(20) {
        let (start, terms) = (Instant::now(), Terms::default());
        let (mut conjuncts, conclusion) = kind(&terms, width, [(); 4].map(|()| terms.variable(width)));
        conjuncts.push(terms.not(conclusion));
        match Solver::new(&terms, &Options::default()).solve(&conjuncts, start + Duration::from_secs(2)) {
            Answer::Unsat => best = best.min(start.elapsed()),
            Answer::Sat(_) => panic!("a theorem was refuted"),
            Answer::Unknown(_) => return None,
        }
    }
    Some(best)
}

fn main() {
    let filter = std::env::args().skip(1).find(|arg| !arg.starts_with('-')).unwrap_or_default();
    println!("{:34}{:>12}{:>12}", "microseconds", "i32", "i64");
    for &(name, kind) in KINDS.iter().filter(|(name, _)| name.contains(&filter)) {
        let [narrow, wide] = [32, 64]
            .map(|width| time(kind, width).map_or("undecided".into(), |time| time.as_micros().to_string()));
        println!("{name:34}{narrow:>12}{wide:>12}");
    }
}
