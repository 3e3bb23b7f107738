//! Choosing rules, and the commands that compare them.

use serde_json::json;

use super::{Folder, Outcome, file, invalid, pair, undecided, valid};

const MANUAL: &str = include_str!("../../docs/semantics.md");
const DOUBLING: &str = include_str!("../../laws/double-by-adding.ll");
const BRANCH_TO_SELECT: &str = include_str!("../../laws/branch-to-select.ll");
const SELECT_TO_AND: &str = include_str!("../../laws/select-to-and.ll");
const SPECULATION: &str = include_str!("../../laws/speculate-shift-into-select.ll");
const SUCCESSOR: &str = include_str!("../../laws/less-than-successor.ll");

#[test]
fn the_manual_has_the_tables_as_they_are_printed() {
    for command in ["laws", "semantics"] {
        let Outcome { status, out, .. } = file("").run(&format!("{command} --format markdown"));
        assert_eq!(status, 0);
        assert!(MANUAL.contains(&out), "docs/semantics.md should have this:\n{out}");
    }
}

/// Each example is a pair, after comments such as `; undef=once: valid`.
#[test]
fn the_examples_in_the_manual_hold() {
    let examples = MANUAL.split("```llvm\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let mut checked = 0;
    for example in examples {
        for (rule, verdict) in example.lines().filter_map(|line| line.strip_prefix("; ")?.split_once(": ")) {
            assert_eq!(
                file(example).json(&format!("a.ll --rule {rule}")).column("verdict"),
                [verdict],
                "{rule}\n{example}"
            );
            checked += 1;
        }
    }
    assert!(checked >= bezoar::Rule::ALL.iter().map(|rule| rule.settings().len()).sum::<usize>());
}

#[test]
fn rules_come_from_presets_files_and_flags() {
    let files = [
        ("a.ll", DOUBLING),
        ("flat.toml", "\u{feff}undef = 'once'\r\n"),
        ("own.toml", "name = 'mine'\nbase = 'no-undef'\n[rules]\nselect = 'any'\n"),
    ];
    let folder = Folder::with(&files);
    let outcome = folder.json("a.ll --semantics llvm22,flat.toml --semantics own.toml");
    outcome.is(1, &["src invalid", "src valid", "src valid"]);
    assert_eq!(outcome.column("semantics"), ["llvm22", "flat", "mine"]);
    let outcome = folder.json("a.ll --semantics no-undef --rule undef=per-use");
    assert_eq!(outcome.is(1, &["src invalid"]).column("semantics"), ["no-undef+undef=per-use"]);
    let changes = &folder.run("semantics own.toml --format json").rows()[0]["changes"];
    assert_eq!(*changes, json!({ "select": "any", "undef": "poison" }));
    assert_eq!(folder.json("a.ll --semantics all").rows().len(), bezoar::Preset::ALL.len());
}

#[test]
fn an_unknown_name_gets_the_known_ones() {
    let files = [
        ("key.toml", "\nselekt = 'any'"),
        ("value.toml", "select = 'all'"),
        ("type.toml", "select = 1"),
        ("twice.toml", "undef = 'once'\n[rules]\nundef = 'poison'"),
        ("broken.toml", "select = "),
    ];
    let faults = [
        ("check a.ll --semantics llvm23", "llvm22, langref-2014"),
        ("check a.ll --rule selekt=any", "select, branch, poison"),
        ("check a.ll --rule select", "chosen, any, branch"),
        ("check a.ll --semantics missing.toml", "cannot read missing.toml"),
        ("semantics key.toml", "key.toml:2:1"),
        ("semantics value.toml", "chosen, any, branch"),
        ("semantics type.toml", "expected a string"),
        ("semantics twice.toml", "`undef` is set twice"),
        ("semantics broken.toml", "broken.toml:1"),
        ("laws --explain nothing", "select-to-and, select-to-branch"),
        ("impact a.ll", "say what changes"),
    ];
    for (args, message) in faults {
        assert_eq!(Folder::with(&files).run(args).says(message).status, 2, "{args}");
    }
}

#[test]
fn verdicts_stand_side_by_side() {
    let folder = Folder::with(&[("a|<b>.ll", DOUBLING)]);
    let table = folder.text(". --semantics llvm22,no-undef --format markdown").out;
    let row = "| `@src -> @tgt in ./a\\|<b>.ll` | invalid | valid |";
    assert_eq!(table, format!("| pair | llvm22 | no-undef |\n| --- | --- | --- |\n{row}\n"));
    let text = folder.text(". --semantics llvm22,no-undef").out;
    assert!(
        text.contains("\nllvm22     invalid  the target") && text.contains("\nno-undef   valid\n"),
        "{text}"
    );
}

#[test]
fn laws_are_any_pairs() {
    let files = [
        ("kept.ll", valid("")),
        ("refused.ll", format!("; wish: invalid\n{}", invalid(""))),
        ("open.ll", undecided("")),
    ];
    let outcome = Folder::with(&files).run("laws . --semantics llvm22 --format json");
    let rows = Vec::from_iter(outcome.rows().iter().map(|row| json!([row["law"], row["holds"]["llvm22"]])));
    assert_eq!(rows, [json!(["kept", true]), json!(["open", null]), json!(["refused", true])]);
    assert_eq!(outcome.status, 3);
    assert_eq!(file(format!("; wish: maybe\n{}", valid(""))).run("laws a.ll").says("a.ll:1:9").status, 2);
}

#[test]
fn a_law_is_explained_by_its_counterexample() {
    let text = file("").run("laws --explain less-than-successor --semantics overflow-undef").out;
    assert!(text.contains("the law fails") && text.contains("%n = 2147483647"), "{text}");
}

#[test]
fn the_search_finds_what_cannot_be_had() {
    let files = [("and.ll", SELECT_TO_AND), ("shift.ll", SPECULATION), ("successor.ll", SUCCESSOR)];
    let found = &Folder::with(&files).run("laws . --search --rule undef=per-use --format json").rows()[0];
    assert_eq!([&found["combinations"], &found["undecided"]], [162, 0]);
    assert_eq!(found["conflicts"], json!([["and", "shift", "successor"]]));
    let lost = Vec::from_iter(found["largest"].as_array().unwrap().iter().map(|set| &set["without"][0]));
    assert_eq!(lost, ["successor", "shift", "and"]);
}

#[test]
fn impact_names_the_instruction_and_the_rule() {
    let shift = pair("", "and i8 %x, 0", "lshr exact i8 %x, 8");
    let files = [
        ("a.ll", SPECULATION),
        ("b.ll", SELECT_TO_AND),
        ("c.ll", &undecided("")),
        ("d.ll", &shift),
        ("e.ll", &valid("")),
    ];
    let outcome = Folder::with(&files).run("impact . --semantics langref-2014 --format json");
    let found = &outcome.rows()[0];
    for change in ["broken", "allowed", "undecided", "still_valid", "still_invalid"] {
        assert_eq!(found["counts"][change], 1, "{change}");
    }
    for (change, file) in [("broken", "./a.ll"), ("allowed", "./b.ll")] {
        let group = &found[change][0];
        assert_eq!(json!([group["instruction"], group["rules"]]), json!(["select", ["select=any"]]));
        assert_eq!(group["witness"]["report"]["file"], file);
        assert!(group["witness"]["report"]["counterexample"].is_object());
    }
    assert_eq!(outcome.status, 1);
    let reverse = file(BRANCH_TO_SELECT)
        .run("impact a.ll --against branch-either-way --rule branch=ub --format markdown");
    assert!(
        reverse.status == 0 && reverse.out.contains("| allowed | `br` | `branch=ub` | 1 |"),
        "{reverse:#?}"
    );
}
