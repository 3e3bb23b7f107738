//! `bezoar impact`.

use std::collections::BTreeMap;
use std::sync::Arc;

use bezoar::semantics::{Cause, Change, Comparer, Comparison, Semantics};
use bezoar::{Answer, Both, Diagnostic, Report};
use serde::Serialize;

use crate::document::Document;
use crate::inputs::Inputs;
use crate::output::{Format, Output, Status, json_line};
use crate::prover::Prover;
use crate::semantics::quoted;

/// The most pairs of a group that are named, but in JSON.
const NAMED_PAIRS: usize = 5;

#[derive(clap::Args)]
pub(crate) struct Impact {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    prover: Prover,
    /// The preset or TOML file that --semantics and --rule would replace
    #[arg(long, value_name = "PRESET|FILE", default_value = "llvm22")]
    against: String,
    /// How to print
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

#[derive(Default, Serialize)]
struct Findings {
    semantics: String,
    against: String,
    counts: Counts,
    broken: Vec<Group>,
    allowed: Vec<Group>,
    undecided: Vec<Undecided>,
}

#[derive(Default, Serialize)]
struct Counts {
    pairs: usize,
    broken: usize,
    allowed: usize,
    still_valid: usize,
    still_invalid: usize,
    undecided: usize,
    decided_before: usize,
    decided_after: usize,
}

/// The pairs whose verdict changes in one direction, for one cause.
#[derive(Serialize)]
struct Group {
    instruction: String,
    rules: Vec<String>,
    pairs: Vec<Name>,
    /// That of the pair with the least code.
    witness: Witness,
}

#[derive(Serialize)]
struct Name {
    file: String,
    function: String,
}

#[derive(Serialize)]
struct Witness {
    source: String,
    target: String,
    /// Under the rules that make the pair invalid.
    report: Report,
}

#[derive(Serialize)]
struct Undecided {
    #[serde(flatten)]
    name: Name,
    before: Answer,
    after: Answer,
    reason: Option<String>,
}

impl Impact {
    pub(crate) fn run(self, output: &mut Output) -> Result<(), Diagnostic> {
        let old = Semantics::find(&self.against)?;
        let new = self.prover.choice.changing(&old)?;
        let options = self.prover.options_under(&[old.clone(), new.clone()])?.remove(0);
        let mut findings = Findings { semantics: new.name, against: old.name, ..Findings::default() };
        self.inputs.for_each_pair(
            output,
            |unit| Comparer::new(Arc::new(unit), options.clone(), new.rules),
            |comparer, index| {
                let (comparison, pair) = (comparer.compare(index)?, comparer.unit().pair(index));
                let code = |side| pair[side].module.printer().global(pair[side].id).to_string();
                Ok((comparison.cause.is_some().then(|| Both::new(code)), comparison))
            },
            |_, (code, comparison)| findings.add(comparison, code),
        )?;
        if findings.counts.pairs == 0 {
            return Ok(());
        }
        for groups in [&mut findings.broken, &mut findings.allowed] {
            groups.sort_by_key(|group| std::cmp::Reverse(group.pairs.len()));
        }
        output.raise(if findings.counts.broken > 0 { Status::Invalid } else { Status::Valid });
        output.raise(if findings.counts.undecided > 0 { Status::Undecided } else { Status::Valid });
        output.print(&if self.format == Format::Json {
            json_line(&findings)
        } else {
            findings.show(self.format)
        });
        Ok(())
    }
}

impl Findings {
    fn add(&mut self, Comparison { change, old, new, cause }: Comparison, code: Option<Both<String>>) {
        let counts = &mut self.counts;
        counts.pairs += 1;
        counts.decided_before += usize::from(old.verdict.is_decided());
        counts.decided_after += usize::from(new.verdict.is_decided());
        *match change {
            Change::Broken => &mut counts.broken,
            Change::Allowed => &mut counts.allowed,
            Change::Undecided => &mut counts.undecided,
            Change::StillValid => &mut counts.still_valid,
            Change::StillInvalid => &mut counts.still_invalid,
        } += 1;
        let name = Name { file: old.file.clone(), function: old.function.clone() };
        let (groups, report) = match change {
            Change::Broken => (&mut self.broken, Report { semantics: Some(self.semantics.clone()), ..new }),
            Change::Allowed => (&mut self.allowed, Report { semantics: Some(self.against.clone()), ..old }),
            Change::Undecided => {
                let reason = if new.verdict.is_decided() { old.reason } else { new.reason };
                return self.undecided.push(Undecided {
                    name,
                    before: old.verdict,
                    after: new.verdict,
                    reason,
                });
            }
            Change::StillValid | Change::StillInvalid => return,
        };
        let Some((Cause { instruction, settings }, Both { source, target })) = cause.zip(code) else {
            return;
        };
        let (rules, witness) =
            (settings.iter().map(ToString::to_string).collect(), Witness { source, target, report });
        match groups.iter_mut().find(|group| group.instruction == instruction && group.rules == rules) {
            None => groups.push(Group { instruction, rules, pairs: vec![name], witness }),
            Some(group) => {
                group.pairs.push(name);
                if witness.size() < group.witness.size() {
                    group.witness = witness;
                }
            }
        }
    }

    fn show(&self, format: Format) -> String {
        let (mut document, counts) = (Document::new(format), &self.counts);
        document.heading(&format!("`{}` against `{}`", self.semantics, self.against));
        let totals = [
            ("broken", counts.broken),
            ("newly allowed", counts.allowed),
            ("valid under both", counts.still_valid),
            ("invalid under both", counts.still_invalid),
            ("undecided under either", counts.undecided),
            ("all", counts.pairs),
        ];
        document.table(
            &["transformations", "count"],
            totals.map(|(what, count)| vec![what.into(), count.to_string()]),
        );
        let groups = [("broken", &self.broken), ("allowed", &self.allowed)];
        let groups = Vec::from_iter(
            groups.iter().flat_map(|(change, groups)| groups.iter().map(move |it| (change, it))),
        );
        if !groups.is_empty() {
            let row = |(change, group): &(&&str, &Group)| {
                vec![
                    change.to_string(),
                    quoted([&group.instruction]),
                    quoted(&group.rules),
                    group.pairs.len().to_string(),
                ]
            };
            document.table(&["change", "instruction", "rule", "count"], groups.iter().map(row));
        }
        groups.iter().for_each(|(change, group)| group.show(&mut document, change));
        if !self.undecided.is_empty() {
            let mut kinds = BTreeMap::<_, usize>::new();
            self.undecided.iter().for_each(|pair| *kinds.entry((pair.before, pair.after)).or_default() += 1);
            let row = |((before, after), count): ((Answer, Answer), usize)| {
                vec![before.to_string(), after.to_string(), count.to_string()]
            };
            document.heading("Undecided");
            document.table(&[&self.against, &self.semantics, "count"], kinds.into_iter().map(row));
        }
        document.finish()
    }
}

impl Group {
    fn show(&self, document: &mut Document, change: &str) {
        let Self { instruction, rules, pairs, witness: Witness { source, target, report } } = self;
        document.heading(&format!("{} {change} at `{instruction}` by {}", pairs.len(), quoted(rules)));
        let named = pairs.iter().take(NAMED_PAIRS).map(|it| format!("`@{}` in `{}`", it.function, it.file));
        document.list(
            named.chain(
                (pairs.len() > NAMED_PAIRS).then(|| format!("and {} more", pairs.len() - NAMED_PAIRS)),
            ),
        );
        document.paragraph(&format!("The smallest is `@{}` in `{}`:", report.function, report.file));
        document.code("llvm", &format!("{}\n; becomes\n{target}", source.trim_end()));
        let Some(example) = &report.counterexample else { return };
        let inputs = example.inputs.iter().map(|input| format!("{} = {}", input.name, input.value));
        let given =
            if example.inputs.is_empty() { String::new() } else { format!(", with {}", quoted(inputs)) };
        let mut text = format!("Under {}{given}, {}.", quoted(&report.semantics), example.summary);
        if !example.story.trim_end_matches('.').eq_ignore_ascii_case(&example.summary) {
            text += &format!(" {}", example.story);
        }
        document.paragraph(&text);
    }
}

impl Witness {
    fn size(&self) -> (usize, usize) {
        (self.source.lines().count() + self.target.lines().count(), self.source.len() + self.target.len())
    }
}
