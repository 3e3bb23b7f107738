//! The solver as its callers see it.

use std::time::{Duration, Instant};

use bezoar_num::{Bits, Domain};

use super::random::{program, queries, scale};
use super::{far_deadline, is_satisfiable, is_satisfiable_by};
use crate::{Answer, Backend, GaveUp, Model, Options, Solver, Substitution, Term, Terms};

fn model(terms: &Terms, conjuncts: &[Term]) -> Model {
    match Solver::new(terms, &Options::default()).solve(conjuncts, far_deadline()) {
        Answer::Sat(model) => model,
        other => panic!("{other:?}"),
    }
}

#[test]
fn one_solver_agrees_with_brute_force_on_query_after_query() {
    for seed in 0..400 * scale() {
        let terms = Terms::default();
        let mut solver = Solver::new(&terms, &Options::default());
        for (conjuncts, expected) in queries(&terms, seed) {
            let answer = solver.solve(&conjuncts, far_deadline());
            assert!(
                matches!((&answer, expected), (Answer::Sat(_), true) | (Answer::Unsat, false)),
                "seed {seed}: {answer:?}"
            );
        }
    }
}

#[test]
fn functions_are_congruent_and_otherwise_free() {
    let t = Terms::default();
    let (f, x, y) = (t.function(64), t.variable(64), t.variable(64));
    let differ = t.ne(&t.apply(f, &[t.apply(f, &[x])]), &t.apply(f, &[t.apply(f, &[y])]));
    assert!(!is_satisfiable(&t, &[differ, t.ule(&x, &y), t.ule(&y, &x)]));
    let model = model(&t, &[differ, t.ule(&x, &y)]);
    assert_eq!(model.call(&t, f, &[model.eval(&t, x)]), model.eval(&t, t.apply(f, &[x])));
    assert!(model.table(f).count() >= 2);
}

#[test]
fn what_is_unconstrained_has_its_preferred_value() {
    let t = Terms::default();
    let (f, x, y, byte) = (t.function(8), t.variable(8), t.variable(8), |value| Bits::new(8, value));
    let (hinted, plain) = (t.apply(f, &[t.int(8, 1)]), t.apply(f, &[t.int(8, 2)]));
    t.prefer(y, byte(7));
    t.prefer(hinted, byte(8));
    t.prefer_result(f, byte(9));
    let model = model(&t, &[t.eq(&x, &t.int(8, 3))]);
    assert_eq!([t.add(&x, &y), hinted, plain].map(|term| model.eval(&t, term)), [10, 8, 9].map(byte));
}

#[test]
fn one_faulty_lane_among_twins_is_found() {
    let t = Terms::default();
    let lane = |shift| {
        let (x, y, one) = (t.variable(32), t.variable(32), t.int(32, 1));
        let exact = t.extract(&t.add(&t.zext(&x, 33), &t.zext(&y, 33)), 1, 32);
        let rare = t.eq(&t.add(&x, &y), &t.int(32, 0x1234_5677));
        let halved = t.lshr(&t.bit_xor(&x, &y), &t.ite(rare, &t.int(32, shift), &one));
        t.ne(&exact, &t.add(&t.bit_and(&x, &y), &halved))
    };
    assert!(!is_satisfiable(&t, &[t.any((0..40).map(|_| lane(1)))]));
    assert!(is_satisfiable(&t, &[t.any((0..40).map(|index| lane(1 + u64::from(index == 17))))]));
}

#[test]
fn a_fault_at_any_one_shift_amount_is_found() {
    for faulty in (0..=33).chain([1 << 32]) {
        let t = Terms::default();
        let [x, y, amount] = [(); 3].map(|()| t.variable(32));
        let rare = t.and(
            t.eq(&t.zext(&amount, 64), &t.int(64, faulty)),
            t.eq(&t.bit_xor(&x, &y), &t.int(32, 0x1234_5677)),
        );
        let (left, right) = (t.bit_and(&t.shl(&x, &amount), &y), t.bit_and(&x, &t.lshr(&y, &amount)));
        assert_eq!(
            is_satisfiable(&t, &[t.xor(t.xor(t.is_zero(&left), t.is_zero(&right)), rare)]),
            faulty <= 33
        );
    }
}

#[test]
fn small_changes_in_a_long_computation_are_judged_one_by_one() {
    let t = Terms::default();
    let (f, [x, y, z]) = (t.function(32), [(); 3].map(|()| t.variable(32)));
    let run = |combine: &dyn Fn(u64, Term) -> Term| {
        (0..12).fold(x, |hash, round| combine(round, t.add(&t.apply(f, &[t.mul(&hash, &z)]), &hash)))
    };
    let spelled_out = run(&|_, mixed| t.sub(&t.bit_or(&mixed, &y), &t.bit_and(&mixed, &y)));
    assert!(!is_satisfiable(&t, &[t.ne(&spelled_out, &run(&|_, mixed| t.bit_xor(&mixed, &y)))]));
    let rare = |round, mixed| t.and(t.truth(round == 10), t.eq(&t.add(&mixed, &y), &t.int(32, 0x1234_5677)));
    let faulty = run(&|round, mixed| t.ite(rare(round, mixed), &mixed, &t.bit_xor(&mixed, &y)));
    assert!(is_satisfiable(&t, &[t.ne(&spelled_out, &faulty)]));
}

#[test]
fn addresses_are_solved_by_their_distance() {
    let t = Terms::default();
    let (p, q) = (t.variable(64), t.variable(64));
    let misses = |offset| t.ne(&t.add(&p, &t.int(64, offset)), &q);
    let goal =
        [t.ult(&t.sub(&q, &p), &t.int(64, 3)), misses(0), misses(2), t.ult(&t.int(64, 1000), &q), misses(1)];
    assert!(is_satisfiable(&t, &goal[..4]) && !is_satisfiable(&t, &goal));
}

#[test]
fn a_deep_graph_needs_no_deep_stack() {
    let t = Terms::default();
    let (x, y) = (t.variable(16), t.variable(16));
    let step = |value: Term, index: u64| match index % 4 {
        0 => t.add(&value, &y),
        1 => t.bit_xor(&value, &t.int(16, index)),
        2 => t.ite(t.ult(&value, &y), &x, &value),
        _ => t.mul(&value, &t.add(&x, &t.int(16, index))),
    };
    let deep = (0..100_000).fold(x, step);
    let mut substitution = Substitution::default();
    substitution.insert(x, t.int(16, 0));
    substitution.insert(y, t.int(16, 0));
    let at_zero = substitution.apply(&t, deep);
    assert_eq!(t.known(&at_zero), Some(Model::default().eval(&t, deep)));
    assert!(is_satisfiable(&t, &[t.eq(&deep, &at_zero)]));
}

#[test]
fn a_passed_deadline_stops_a_hard_query() {
    let t = Terms::default();
    let [x, y] = [(); 2].map(|()| t.zext(&t.variable(64), 128));
    let semiprime = t.constant(&Bits::new(128, 0xffff_ffff_ffff_ffc5 * 0xffff_ffff_ffff_ffad));
    let answer =
        Solver::new(&t, &Options::default()).solve(&[t.eq(&t.mul(&x, &y), &semiprime)], Instant::now());
    assert!(matches!(answer, Answer::Unknown(GaveUp::Timeout)));
}

#[test]
fn inversion_reaches_the_wanted_value() {
    let t = Terms::default();
    let [x, y, other] = [(); 3].map(|()| t.variable(6));
    let shapes: [fn(&Terms, Term, Term) -> Term; 6] = [
        |t, x, y| t.sub(&y, &t.mul(&x, &t.int(6, 6))),
        |t, x, y| t.bit_or(&t.bit_xor(&x, &t.int(6, 9)), &y),
        |t, x, y| t.shl(&x, &y),
        |t, x, _| t.concat(&t.extract(&x, 0, 2), &t.extract(&x, 2, 4)),
        |t, x, y| t.sext(&t.slt(&x, &y), 6),
        |t, x, y| t.ite(t.bit(&y, 0), &t.bit_and(&x, &y), &y),
    ];
    for shape in shapes {
        let wanted = shape(&t, other, y);
        let guess = t.invert(shape(&t, x, y), x, wanted).unwrap();
        assert!(!t.reachable(&[guess]).contains(&x));
        assert!(!is_satisfiable(&t, &[t.ne(&shape(&t, guess, y), &wanted)]), "{}", t.display(wanted));
    }
}

#[test]
fn offsets_from_one_base_differ_by_a_constant() {
    let t = Terms::default();
    let (base, other) = (t.variable(64), t.variable(64));
    let at = |offset| t.add(&t.add(&base, &t.int(64, offset)), &other);
    assert_eq!(t.constant_difference(at(4), at(12)), Some(Bits::signed(64, -8)));
    assert_eq!(t.constant_difference(at(4), base), None);
}

#[test]
fn each_query_is_written_to_a_file_of_its_own() {
    let (t, folder) = (Terms::default(), tempfile::tempdir().unwrap());
    let options = Options { emit: Some(folder.path().join("pair")), ..Options::default() };
    let x = t.variable(1);
    assert!(is_satisfiable_by(&options, &t, &[x]) && !is_satisfiable_by(&options, &t, &[x, t.not(x)]));
    let text = |name| std::fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!(
        text("pair-1.smt2"),
        "(set-logic QF_BV)\n(declare-fun t2 () (_ BitVec 1))\n(assert (= t2 #b1))\n(check-sat)\n"
    );
    assert!(text("pair-2.smt2").contains("(bvnot t2)"));
}

#[test]
fn a_missing_or_failing_program_is_named() {
    for (program, message) in
        [("no-such-solver", "`no-such-solver` cannot be run"), ("false", "`false` gave no answer")]
    {
        let (t, options) =
            (Terms::default(), Options { backend: Backend::External(program.into()), emit: None });
        let answer = Solver::new(&t, &options).solve(&[t.variable(1)], far_deadline());
        assert!(
            matches!(&answer, Answer::Unknown(GaveUp::External(text)) if text.contains(message)),
            "{answer:?}"
        );
    }
}

#[test]
#[ignore = "needs z3"]
fn z3_agrees() {
    let z3 = Options { backend: Backend::External("z3".into()), emit: None };
    let (seeds, mut compared) = (100 * scale(), 0);
    for seed in 0..seeds {
        let (t, width) = (Terms::default(), [8, 16, 32][seed as usize % 3]);
        let (f, mut inputs) = (t.function(width), [(); 3].map(|()| t.variable(width)).to_vec());
        inputs.extend([t.apply(f, &inputs[..1]), t.apply(f, &inputs[1..2])]);
        let values = program(&t, seed, &inputs, 40);
        let pairs = values.chunks_exact(2).map(|pair| [pair[0], t.resize(&pair[1], t.width(&pair[0]))]);
        let tests = pairs.enumerate().map(|(index, [a, b])| match index % 4 {
            0 => t.eq(&a, &b),
            1 => t.or(t.slt(&a, &b), t.is_zero(&a)),
            _ => t.ult(&a, &b),
        });
        // The longest prefix that we satisfy and the next one, which we must then refute.
        let tests: Vec<Term> = tests.filter(|&test| t.known_truth(test).is_none()).collect();
        let ask = |options, length| {
            Solver::new(&t, options).solve(&tests[..length], Instant::now() + Duration::from_secs(1))
        };
        let ours = Options::default();
        let Some(length) = (1..=tests.len()).find(|&length| matches!(ask(&ours, length), Answer::Unsat))
        else {
            continue;
        };
        match [length - 1, length].map(|length| ask(&z3, length)) {
            [Answer::Sat(_), Answer::Unsat] => compared += 1,
            [Answer::Unknown(GaveUp::Timeout), _] | [_, Answer::Unknown(GaveUp::Timeout)] => {}
            [Answer::Unsat, Answer::Unsat] if matches!(ask(&ours, length - 1), Answer::Unknown(_)) => {}
            answers => panic!("seed {seed}: {answers:?}"),
        }
    }
    assert!(2 * compared > seeds, "{compared}");
}
