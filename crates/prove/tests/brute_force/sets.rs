//! The rules on explicit sets of values. It shares no code with the rules that it checks.

use bezoar_sem::{BranchRule, OverflowRule, PoisonRule, Rules, SelectRule, UndefRule};
use smallvec::{SmallVec, smallvec};

use crate::generate::{Function, Operand, Step};
use crate::scalar::{Fault, Scalar, apply};

/// The most scalars in a set, and values of the unknowns.
const MAX_SIZE: usize = 1 << 10;

/// A scalar for each value of the unknowns of `poison=dependence`. A short table repeats.
type Member = SmallVec<[Scalar; 8]>;
/// What undef may make of a value, sorted.
type Set = Vec<Member>;

enum Stop {
    Ub,
    /// There is too much to enumerate, or the answer turns on what sets do not record.
    Skip,
}

#[derive(Clone)]
struct Run {
    rules: Rules,
    width: u32,
    values: Vec<Set>,
    /// The number of values of all the unknowns so far.
    unknowns: usize,
}

fn at(member: &Member, unknowns: usize) -> Scalar {
    member[unknowns % member.len()]
}

/// The set of `members`, each as its shortest table.
fn set(members: impl IntoIterator<Item = Member>) -> Set {
    let shortest = |mut member: Member| {
        while member.len() > 1 && member[..member.len() / 2] == member[member.len() / 2..] {
            member.truncate(member.len() / 2);
        }
        member
    };
    let mut set: Set = members.into_iter().map(shortest).collect();
    set.sort();
    set.dedup();
    set
}

fn single(scalar: Scalar) -> Set {
    vec![smallvec![scalar]]
}

fn singles(set: Set) -> Vec<Set> {
    set.into_iter().map(|member| vec![member]).collect()
}

impl Run {
    /// The one scalar that an observer sees.
    fn seen(&self, member: &Member) -> Scalar {
        if member.len() > 1 { Scalar::poison(self.width) } else { member[0] }
    }

    fn undef(&self) -> Vec<Scalar> {
        match self.rules.undef {
            UndefRule::Poison => vec![Scalar::poison(self.width)],
            _ => (0..1 << self.width).map(Scalar::clean).collect(),
        }
    }

    /// A set that an operand or an instruction gives, with any new unknown in place of its poison.
    fn made(&mut self, mut members: Set) -> Result<Set, Stop> {
        if self.rules.poison == PoisonRule::Dependence && members.iter().flatten().any(|it| it.poison != 0) {
            let earlier = self.unknowns;
            self.unknowns <<= self.width;
            let filled = |member: &Member, index: usize| match at(member, index) {
                Scalar { poison: 0, value } => Scalar::clean(value),
                _ => Scalar::clean((index / earlier) as u8),
            };
            let table = |member: &Member| {
                (0..self.unknowns.min(2 * MAX_SIZE)).map(|index| filled(member, index)).collect()
            };
            members = members.iter().map(table).collect();
        }
        let members = set(members);
        let size = members.iter().map(Member::len).sum::<usize>().max(self.unknowns);
        if size > MAX_SIZE { Err(Stop::Skip) } else { Ok(members) }
    }

    fn operand(&mut self, operand: Operand) -> Result<Set, Stop> {
        match operand {
            Operand::Value(index) => Ok(self.values[index].clone()),
            Operand::Constant(value) => Ok(single(Scalar::clean(value))),
            Operand::Undef => self.made(self.undef().into_iter().flat_map(single).collect()),
            Operand::Poison => self.made(single(Scalar::poison(self.width))),
        }
    }

    fn binary(&mut self, op: &str, result_width: u32, a: Operand, b: Operand) -> Result<Set, Stop> {
        let (a, b, mut members) = (self.operand(a)?, self.operand(b)?, Set::new());
        for (a, b) in a.iter().flat_map(|a| b.iter().map(move |b| (a, b))) {
            let result =
                |index| apply(self.rules, [self.width, result_width], op, at(a, index), at(b, index));
            let results: SmallVec<[_; 8]> = (0..a.len().max(b.len())).map(result).collect();
            let stand_ins = match self.rules.overflow {
                _ if results.contains(&Err(Fault::Ub)) => return Err(Stop::Ub),
                OverflowRule::Ub if results.contains(&Err(Fault::Overflow)) => return Err(Stop::Ub),
                OverflowRule::Undef if results.contains(&Err(Fault::Overflow)) => self.undef(),
                _ => vec![Scalar::poison(result_width)],
            };
            members.extend(
                stand_ins.into_iter().map(|it| results.iter().map(|result| result.unwrap_or(it)).collect()),
            );
        }
        self.made(set(members))
    }

    /// What one member of each operand gives, under `rule`.
    fn select(&self, rule: SelectRule, condition: &Member, then: &Member, otherwise: &Member) -> Member {
        let operands = [condition, then, otherwise];
        let scalar = |index| match operands.map(|member| at(member, index)) {
            _ if rule == SelectRule::Any && operands.iter().any(|it| self.seen(it).poison != 0) => {
                Scalar::poison(self.width)
            }
            [Scalar { poison: 0, value }, then, otherwise] => [otherwise, then][usize::from(value)],
            [_, a, b] if rule == SelectRule::Chosen && self.rules.poison == PoisonRule::Bitwise => a.merge(b),
            _ => Scalar::poison(self.width),
        };
        (0..operands.map(Member::len).into_iter().max().unwrap()).map(scalar).collect()
    }

    /// What a choice between two `arms` may give, in each run.
    fn choose(&mut self, conditions: Set, arms: [Operand; 2], branch: bool) -> Result<Vec<Set>, Stop> {
        let rule = if branch { SelectRule::Branch } else { self.rules.select };
        let is_poison = conditions.iter().any(|member| member[0].poison != 0);
        let varies = conditions.len() > 1 && self.rules.undef == UndefRule::PerUse;
        let ways = match (rule, self.rules.branch) {
            (SelectRule::Chosen | SelectRule::Any, _) => vec![conditions],
            (_, BranchRule::Ub) if is_poison || varies => return Err(Stop::Ub),
            (_, BranchRule::Either) if is_poison => [0, 1].map(|way| single(Scalar::clean(way))).into(),
            _ => singles(conditions),
        };
        let [then, otherwise] = &[self.operand(arms[0])?, self.operand(arms[1])?];
        // The paths of a branch share their choices of undef, and a set forgets where those come from.
        if branch && then.len().min(otherwise.len()) > 1 && ways.iter().flatten().any(|way| way.len() > 1) {
            return Err(Stop::Skip);
        }
        let outcome = |conditions: &Set| {
            let arms = then.iter().flat_map(|a| otherwise.iter().map(move |b| (a, b)));
            let members = conditions
                .iter()
                .flat_map(|condition| arms.clone().map(|(a, b)| self.select(rule, condition, a, b)));
            self.made(set(members))
        };
        ways.iter().map(outcome).collect()
    }

    /// The result of each run that goes on from here.
    fn results(mut self, steps: &[Step]) -> Result<Vec<Vec<Scalar>>, Stop> {
        let Some((step, rest)) = steps.split_first() else {
            return Ok(vec![self.values.last().unwrap().iter().map(|member| self.seen(member)).collect()]);
        };
        let mut outcomes = match *step {
            Step::Binary { op, a, b } => vec![self.binary(op, self.width, a, b)?],
            Step::Spill(a) => vec![self.operand(a)?],
            Step::Freeze(a) => {
                let members = self.operand(a)?;
                singles(set(members
                    .iter()
                    .flat_map(|it| self.seen(it).fillings())
                    .flat_map(|it| single(Scalar::clean(it)))))
            }
            Step::Choose { predicate, a, b, arms, branch } => {
                let conditions = self.binary(predicate, 1, a, b)?;
                self.choose(conditions, arms, branch)?
            }
        };
        if self.rules.undef == UndefRule::Once {
            outcomes = singles(set(outcomes.concat()));
        }
        let go_on = |outcome| Self { values: [&self.values[..], &[outcome]].concat(), ..self }.results(rest);
        let mut results = outcomes.into_iter().map(go_on).collect::<Result<Vec<_>, _>>()?.concat();
        results.sort();
        results.dedup();
        Ok(results)
    }
}

/// The arguments of a parameter: every value, with any bits undef or poison that the rules allow.
fn arguments(rules: Rules, width: u32, noundef: bool) -> Vec<Set> {
    let masks = |all: bool| (0..1u8 << width).filter(move |&mask| mask == 0 || all && !noundef);
    let mut sets = Vec::from_iter((!noundef).then(|| single(Scalar::poison(width))));
    for poison in masks(rules.poison == PoisonRule::Bitwise) {
        for undef in masks(rules.undef == UndefRule::PerUse).filter(|undef| undef & poison == 0) {
            for value in (0..1u8 << width).filter(|value| value & (undef | poison) == 0) {
                let members = Scalar { value, poison: undef }.fillings();
                sets.push(members.map(|value| smallvec![Scalar { value, poison }]).collect());
            }
        }
    }
    sets
}

/// Whether the target refines the source, unless the sets cannot tell.
pub(crate) fn refines(rules: Rules, source: &Function, target: &Function) -> Option<bool> {
    let mut inputs = vec![Run { rules, width: source.width, values: Vec::new(), unknowns: 1 }];
    for &noundef in &source.params {
        let arguments = arguments(rules, source.width, noundef);
        let pass = |(run, argument): (&Run, &Set)| {
            let mut run = run.clone();
            let argument = run.made(argument.clone()).ok()?;
            run.values.push(argument);
            Some(run)
        };
        inputs = inputs
            .iter()
            .flat_map(|run| arguments.iter().map(move |it| (run, it)))
            .map(pass)
            .collect::<Option<_>>()?;
    }
    let covers = |own: &[Scalar], theirs: &[Scalar]| {
        theirs.iter().all(|&it| own.iter().any(|own| own.is_refined_by(it)))
    };
    for input in inputs {
        match [source, target].map(|function| input.clone().results(&function.steps)) {
            [Err(Stop::Ub), _] => {}
            [Err(Stop::Skip), _] | [_, Err(Stop::Skip)] => return None,
            [Ok(own), Ok(theirs)]
                if theirs.iter().all(|theirs| own.iter().any(|own| covers(own, theirs))) => {}
            _ => return Some(false),
        }
    }
    Some(true)
}
