//! `bezoar laws`.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use bezoar::semantics::{Law, Optimum, Search, Semantics, verdicts};
use bezoar::{Answer, Diagnostic, Loader, Options, Report, Rules, Setting, UnknownName};
use serde_json::json;

use crate::document::Document;
use crate::output::{Format, Output, Status, json_line};
use crate::prover::Prover;
use crate::semantics::{by_name, quoted};

#[derive(clap::Args)]
pub(crate) struct Laws {
    /// Files or folders of laws: pairs, each wished valid unless it says `; wish: invalid` [default: built in]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Show the verdicts on this law in full, with any counterexample
    #[arg(long, value_name = "LAW")]
    explain: Option<String>,
    /// Find which laws can hold together, under every combination of the rules that --rule leaves open
    #[arg(long, conflicts_with_all = ["explain", "semantics"])]
    search: bool,
    #[command(flatten)]
    prover: Prover,
    /// How many verdicts to work on at once [default: all cores]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// How to print
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

impl Laws {
    pub(crate) fn run(self, output: &mut Output) -> Result<(), Diagnostic> {
        let (laws, choice) = (self.laws(output)?, &self.prover.choice);
        let columns = if self.search {
            let fixed = |rules: &Rules| choice.settings.iter().copied().fold(*rules, Rules::with) == *rules;
            Rules::all().into_iter().filter(fixed).map(Semantics::from).collect()
        } else if choice.is_given() {
            choice.all()?
        } else {
            Semantics::presets()
        };
        let options = self.prover.options_under(&columns)?;
        let (text, decided) = match &self.explain {
            Some(name) => self.explain(&laws, name, &columns, &options, output.colour())?,
            None => {
                let cells = verdicts(&laws, &options, self.jobs)?;
                let table = Table { laws: &laws, columns: &columns, cells };
                (
                    if self.search { table.search(self.format) } else { table.show(self.format) },
                    table.undecided() == 0,
                )
            }
        };
        output.raise(if decided { Status::Valid } else { Status::Undecided });
        output.print(&text);
        Ok(())
    }

    fn laws(&self, output: &mut Output) -> Result<Vec<Law>, Diagnostic> {
        if self.paths.is_empty() {
            return Ok(Law::built_in());
        }
        let (loader, mut laws) = (Loader::default(), Vec::new());
        for input in loader.each_input(&self.paths) {
            let unit =
                input.and_then(|input| loader.load(&input)).inspect_err(|error| output.diagnose(error));
            let Ok(unit) = unit.map(Arc::new) else { continue };
            unit.diagnostics.iter().for_each(|diagnostic| output.diagnose(diagnostic));
            let own = (0..unit.pairs.len()).map(|pair| Law::new(unit.clone(), pair));
            laws.extend(
                own.collect::<Result<Vec<_>, _>>()
                    .inspect_err(|error| output.diagnose(error))
                    .unwrap_or_default(),
            );
        }
        let mut names = BTreeSet::new();
        for law in laws.iter_mut().filter(|law| !names.insert(law.name.clone())) {
            law.name = format!("{} in {}", law.name, law.file());
        }
        if laws.is_empty() { Err(Diagnostic::error("there is no law to check")) } else { Ok(laws) }
    }

    /// The text, and whether all its verdicts are decided.
    fn explain(
        &self,
        laws: &[Law],
        name: &str,
        columns: &[Semantics],
        options: &[Options],
        colour: bool,
    ) -> Result<(String, bool), Diagnostic> {
        let unknown =
            || Diagnostic::error(UnknownName::new("law", name, laws.iter().map(|law| &law.name)).to_string());
        let law = laws.iter().find(|law| law.name == name).ok_or_else(unknown)?;
        let reports = law.reports(options, self.jobs)?;
        let decided = reports.iter().all(|report| report.verdict.is_decided());
        let reports = reports
            .into_iter()
            .zip(columns)
            .map(|(report, it)| Report { semantics: Some(it.name.clone()), ..report });
        if self.format == Format::Json {
            let line = |report: Report| {
                let mut record = json!(report);
                [record["law"], record["wish"], record["holds"]] =
                    [json!(law.name), json!(law.wish), json!(law.holds(report.verdict))];
                json_line(&record)
            };
            return Ok((reports.map(line).collect(), decided));
        }
        let mut document = Document::new(self.format);
        document.heading(&law.name);
        document.paragraph(
            format!("The wish: {}. {}", law.wish, law.why.as_deref().unwrap_or_default()).trim_end(),
        );
        for (report, Semantics { name, .. }) in reports.zip(columns) {
            let state = law
                .holds(report.verdict)
                .map_or("is undecided", |holds| if holds { "holds" } else { "fails" });
            document.paragraph(&format!("Under `{name}` the law {state}:"));
            document.code("text", &report.render(colour && self.format == Format::Text));
        }
        Ok((document.finish(), decided))
    }
}

/// A verdict for each law under each semantics.
struct Table<'a> {
    laws: &'a [Law],
    columns: &'a [Semantics],
    cells: Vec<Vec<Answer>>,
}

impl Table<'_> {
    fn holds(&self) -> Vec<Vec<Option<bool>>> {
        let row = |(law, cells): (&Law, &Vec<_>)| cells.iter().map(|&verdict| law.holds(verdict)).collect();
        self.laws.iter().zip(&self.cells).map(row).collect()
    }

    fn undecided(&self) -> usize {
        self.cells.iter().flatten().filter(|verdict| !verdict.is_decided()).count()
    }

    fn show(&self, format: Format) -> String {
        let (names, holds) = (self.columns.iter().map(|column| column.name.as_str()), self.holds());
        if format == Format::Json {
            let line = |((law, verdicts), holds): ((&Law, &Vec<_>), &Vec<_>)| {
                let verdicts = BTreeMap::from_iter(names.clone().zip(verdicts));
                let holds = BTreeMap::from_iter(names.clone().zip(holds));
                json_line(&json!({ "law": law.name, "wish": law.wish, "verdicts": verdicts, "holds": holds }))
            };
            return self.laws.iter().zip(&self.cells).zip(&holds).map(line).collect();
        }
        let mark =
            |holds: &Option<bool>| holds.map_or("?", |holds| if holds { "yes" } else { "NO" }).to_owned();
        let row = |(law, holds): (&Law, &Vec<_>)| {
            [quoted([&law.name]), law.wish.to_string()].into_iter().chain(holds.iter().map(mark)).collect()
        };
        let count = |column: usize| holds.iter().filter(|row| row[column] == Some(true)).count().to_string();
        let totals =
            ["laws that hold".into(), String::new()].into_iter().chain((0..self.columns.len()).map(count));
        let mut document = Document::new(format);
        let headings = Vec::from_iter(["law", "wish"].into_iter().chain(names));
        document.table(&headings, self.laws.iter().zip(&holds).map(row).chain([totals.collect()]));
        document.paragraph(
            "`yes`: the verdict is the one wished for. `NO`: it is the other. `?`: it is undecided.",
        );
        document.finish()
    }

    fn search(&self, format: Format) -> String {
        let combinations = Vec::from_iter(self.columns.iter().map(|column| column.rules));
        let Search { optima, conflicts, complete_to } = Search::new(&combinations, &self.holds());
        let names = |laws: &BTreeSet<usize>| Vec::from_iter(laws.iter().map(|&law| &self.laws[law].name));
        let lost = |optimum: &Optimum| names(&(&BTreeSet::from_iter(0..self.laws.len()) - &optimum.laws));
        let (count, undecided) = (self.laws.len(), self.undecided());
        if format == Format::Json {
            let optimum = |it: &Optimum| {
                let rules = Vec::from_iter(it.rules.iter().map(|rules| by_name(rules.settings())));
                json!({ "laws": names(&it.laws), "without": lost(it), "rules": rules })
            };
            return json_line(&json!({
                "laws": count,
                "combinations": combinations.len(),
                "undecided": undecided,
                "largest": Vec::from_iter(optima.iter().map(optimum)),
                "conflicts": Vec::from_iter(conflicts.iter().map(names)),
                "conflicts_complete_to": complete_to,
            }));
        }
        let mut document = Document::new(format);
        document.paragraph(&format!(
            "Laws: {count}. Combinations of rules: {}. Undecided verdicts, which support no claim below: {undecided}.",
            combinations.len()
        ));
        document.heading("The largest sets of laws that hold together");
        document
            .paragraph("No law can be added to any of these. A rule that is not named may have any value.");
        for optimum in &optima {
            let without = Some(lost(optimum)).filter(|lost| !lost.is_empty());
            let without = without.map(|lost| format!(", all but {},", quoted(lost))).unwrap_or_default();
            document.paragraph(&format!("{} of {count}{without} under:", optimum.laws.len()));
            document.list(optimum.products().iter().map(|product| describe(product)));
        }
        document.heading("The smallest sets of laws that no combination satisfies");
        document.list(conflicts.iter().map(|laws| quoted(names(laws))));
        match complete_to {
            Some(size) => document.paragraph(&format!("The search stopped after the sets of {size} laws.")),
            None if conflicts.is_empty() => document.paragraph("There are none."),
            None => {}
        }
        document.finish()
    }
}

/// Such as `select=any|branch`, for each rule of which not every value will do.
fn describe(product: &[Vec<Setting>]) -> String {
    let limited = product.iter().filter(|values| values.len() < values[0].rule().settings().len());
    let rule = |values: &Vec<Setting>| {
        format!("{}={}", values[0].rule(), Vec::from_iter(values.iter().map(|it| it.value())).join("|"))
    };
    Some(quoted(limited.map(rule))).filter(|text| !text.is_empty()).unwrap_or_else(|| "any rules".into())
}
