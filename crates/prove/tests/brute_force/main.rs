//! The prover against brute force, on seeded random functions of one to four bits.

mod generate;
mod sets;

use std::time::Duration;

use bezoar_prove::{Both, Options, Subject, Verdict, check};

fn verdict(text: &str) -> Verdict {
    let module = &bezoar_ir::parse(text).unwrap();
    assert!(module.errors().next().is_none(), "{text}");
    let [source, target] = ["src", "tgt"].map(|name| Subject { module, id: module.lookup(name).unwrap() });
    check(Both { source, target }, &Options { timeout: Duration::from_secs(2), ..Options::default() })
}

/// `BEZOAR_SEEDS` sets the number of pairs.
#[test]
fn the_prover_agrees_with_enumerated_sets() {
    let seeds = std::env::var("BEZOAR_SEEDS").map_or(1000, |seeds| seeds.parse().unwrap());
    let (mut valid, mut invalid) = (0, 0);
    for seed in 0..seeds {
        let (source, target) = generate::pair(seed);
        let text = format!("{}{}", source.text("src"), target.text("tgt"));
        match (verdict(&text), sets::refines(&source, &target)) {
            (Verdict::Valid(_), true) => valid += 1,
            (Verdict::Invalid(_), false) => invalid += 1,
            (Verdict::Unknown(_), _) => {}
            (verdict, expected) => panic!("seed {seed}: {verdict:?}, but refinement is {expected}\n{text}"),
        }
    }
    assert!(
        valid + invalid >= seeds * 99 / 100 && valid.min(invalid) > seeds / 5,
        "{valid} valid, {invalid} invalid"
    );
}
