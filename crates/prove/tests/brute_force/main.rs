//! The prover against brute force, on seeded random functions of one to four bits.

mod generate;
mod scalar;
mod sets;

use std::time::Duration;

use bezoar_prove::{Both, Options, Subject, Verdict, check};
use bezoar_sem::{OverflowRule, PoisonRule, Preset, Rules};

fn verdict(text: &str, rules: Rules) -> Verdict {
    let module = &bezoar_ir::parse(text).unwrap();
    assert!(module.errors().next().is_none(), "{text}");
    let [source, target] = ["src", "tgt"].map(|name| Subject { module, id: module.lookup(name).unwrap() });
    check(Both { source, target }, &Options { rules, timeout: Duration::from_secs(2), ..Options::default() })
}

/// Compares some pairs, each under the `rules` for its seed. `BEZOAR_SEEDS` sets another number of them.
fn compare(pairs: u64, rules: impl Fn(u64) -> Rules) {
    let pairs = std::env::var("BEZOAR_SEEDS").map_or(pairs, |seeds| seeds.parse().unwrap());
    let (mut valid, mut invalid, mut undecided) = (0, 0, 0);
    for seed in 0.. {
        if valid + invalid + undecided == pairs {
            break;
        }
        let ((source, target), rules) = (generate::pair(seed), rules(seed));
        let Some(refines) = sets::refines(rules, &source, &target) else { continue };
        let text = format!("{}{}", source.text("src"), target.text("tgt"));
        match (verdict(&text, rules), refines) {
            (Verdict::Valid(_), true) => valid += 1,
            (Verdict::Invalid(_), false) => invalid += 1,
            (Verdict::Unknown(_), _) => undecided += 1,
            (verdict, _) => {
                panic!("seed {seed}, {rules:?}: {verdict:?}, but refinement is {refines}\n{text}")
            }
        }
    }
    let summary = format!("{valid} valid, {invalid} invalid, {undecided} undecided, from {:?}", rules(0));
    println!("{summary}");
    assert!(undecided <= pairs / 30 && valid.min(invalid) > pairs / 6, "{summary}");
}

#[test]
fn the_prover_agrees_with_enumerated_sets() {
    compare(1000, |_| Rules::default());
}

#[test]
fn it_does_so_under_each_preset() {
    Preset::ALL[1..].iter().for_each(|preset| compare(200, |_| preset.rules()));
}

#[test]
fn it_does_so_where_rules_meet() {
    let mut all = Rules::all();
    // The sets have no way to mix undef with the poison bits that propagate past it.
    all.retain(|rules| (rules.poison, rules.overflow) != (PoisonRule::Bitwise, OverflowRule::Undef));
    compare(500, |seed| all[fastrand::Rng::with_seed(!seed).usize(..all.len())]);
}
