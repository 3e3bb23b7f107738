//! What differs between the two runs, and how it came about, in words.

use bezoar_interp::{Cell, Ending, Seen};
use bezoar_ir::{EntityRef, ValueId};
use bezoar_prove::{Both, Difference, Side};
use bezoar_sem::{Ub, Use};

use super::flow::{Extent, Lead, Origin, Path, Taint};
use super::listed;
use super::view::{Moment, View};

/// The most steps that a story names between an origin and its effect.
const NAMED_LINKS: usize = 4;

/// Of a longer vector, a summary gives only the lane that differs.
const NAMED_LANES: usize = 4;

pub(super) struct Story {
    pub summary: String,
    pub text: String,
    pub focus: Both<Focus>,
}

/// The parts of a run that a story is about.
#[derive(Default)]
pub(super) struct Focus {
    /// The latest first.
    pub moments: Vec<Moment>,
    /// Moments to point at, and what to say of them.
    pub remarks: Vec<(Moment, String)>,
}

struct Teller<'v, 'a> {
    source: &'v View<'a>,
    target: &'v View<'a>,
    focus: Both<Focus>,
}

impl Story {
    pub(super) fn tell(views: &Both<View>) -> Self {
        let mut teller = Teller { source: &views.source, target: &views.target, focus: Both::default() };
        let (summary, cause) = match views.target.witness.difference {
            Difference::Undefined => teller.undefined(),
            Difference::Ending => teller.ending(),
            Difference::Result { lane } => teller.result(lane),
            Difference::Callee { call } => teller.callee(call),
            Difference::Argument { call, argument, lane } => teller.argument(call, argument, lane),
            Difference::Permissions { call } => teller.permissions(call),
            Difference::Memory { call, cell } => teller.memory(call, cell),
        };
        let mut text = cause.unwrap_or_else(|| summary.clone()) + ".";
        text[..1].make_ascii_uppercase();
        Self { summary, text, focus: teller.focus }
    }
}

/// What differs, and how that came about if more can be said.
type Account = (String, Option<String>);

impl<'a> Teller<'_, 'a> {
    fn undefined(&mut self) -> Account {
        let (target, at) = (self.target, self.target.end());
        let Ending::Undefined(ub, _) = target.run.ending else { return self.ending() };
        self.focus.source.moments.push(self.source.end());
        self.point(Side::Target, at, format!("undefined behaviour: {ub}"));
        let summary =
            format!("the target has undefined behaviour where the source {}", self.source.outcome());
        let culprit = target.title(at);
        let cause = match target.cause_of(ub, at) {
            Some((taint, lead)) => self.trail(taint, lead, at, &format!("reaches {culprit}, which {ub}")),
            None if ub == Ub::Poison(Use::NoUndef) => {
                let origin = target.origin(Taint::Poison, Origin::Made(at, target.run.last_poison));
                format!("in the target, {origin} for a `noundef` value")
            }
            None => format!("in the target, {culprit} {ub}{}", target.circumstances(at)),
        };
        (summary, Some(format!("{cause}; that is undefined behaviour")))
    }

    fn ending(&mut self) -> Account {
        let summary = self.endings();
        let cause = self.parting(&summary);
        (summary, cause)
    }

    fn result(&mut self, lane: usize) -> Account {
        let (source, target, at) = (self.source, self.target, self.target.end());
        let (Ending::Returned(old), Ending::Returned(new)) = (&source.run.ending, &target.run.ending) else {
            return self.ending();
        };
        let result = target.module.function(target.function).map(|function| &function.signature.result);
        let vector = result.filter(|ty| ty.is_vector() && new.len() > 1);
        let mut summary = self.endings();
        match vector {
            Some(ty) if new.len() > NAMED_LANES => {
                let (was, is) =
                    (source.seen(ty.scalar(), &old[lane..]), target.seen(ty.scalar(), &new[lane..]));
                summary = format!("the target returns {is} in lane {lane} where the source returns {was}");
            }
            Some(_) => summary += &format!(" (see lane {lane})"),
            None => {}
        }
        let cause = match new_taint(old.get(lane), new.get(lane)) {
            Some(taint) => {
                let part = vector.map(|_| format!("lane {lane} of ")).unwrap_or_default();
                Some(self.trail(
                    taint,
                    Lead::Result(at, Some(lane)),
                    at,
                    &format!("reaches {part}the result"),
                ))
            }
            None => self
                .parting(&summary)
                .or_else(|| self.contrast("result", Both { source: source.end(), target: at }, 0)),
        };
        (summary, cause)
    }

    /// Points at how the runs end, and sets that side by side.
    fn endings(&mut self) -> String {
        self.focus.source.moments.push(self.source.end());
        self.point(Side::Target, self.target.end(), self.target.outcome());
        format!("the target {} where the source {}", self.target.outcome(), self.source.outcome())
    }

    fn callee(&mut self, call: Both<Option<usize>>) -> Account {
        let mut acts = Both::<String>::default();
        for view in [self.source, self.target] {
            let side = view.side;
            acts[side] = match call[side] {
                Some(call) => {
                    self.point(side, view.call_moment(call), "has no counterpart".into());
                    view.call_act(call)
                }
                None => {
                    self.focus[side].moments.push(view.end());
                    "does not".into()
                }
            };
        }
        let Both { source, target } = acts;
        let summary = match call.target {
            Some(_) => format!("the target {target} where the source {source}"),
            None => format!("the source {source} where the target {target}"),
        };
        let cause = self.parting(&summary);
        (summary, cause)
    }

    fn argument(&mut self, call: Both<usize>, argument: usize, lane: usize) -> Account {
        let (source, target, at) = (self.source, self.target, self.target.call_moment(call.target));
        let (old, new) = (&source.run.calls[call.source], &target.run.calls[call.target]);
        let [was, is] = [source.argument_text(old, argument), target.argument_text(new, argument)];
        let place = format!("argument {} of {}", argument + 1, new.signature.callee);
        self.point(Side::Source, source.call_moment(call.source), format!("passes {was}"));
        self.point(Side::Target, at, format!("passes {is}"));
        let summary = format!("the target passes {is} as {place} where the source passes {was}");
        let taint = new_taint(old.args[argument].get(lane), new.args[argument].get(lane));
        let operand = target.argument(at, ValueId::new(argument));
        let cause = match taint
            .zip(operand)
            .filter(|&(taint, operand)| target.carries(taint, at, operand, Some(lane)))
        {
            Some((taint, operand)) => Some(self.trail(
                taint,
                Lead::Operand(at, operand, Some(lane)),
                at,
                &format!("reaches {place}"),
            )),
            None => self.parting(&summary).or_else(|| {
                self.contrast("argument", Both::new(|side| self.view(side).call_moment(call[side])), argument)
            }),
        };
        (summary, cause)
    }

    fn permissions(&mut self, call: Both<usize>) -> Account {
        self.point(Side::Source, self.source.call_moment(call.source), "allows more".into());
        self.point(Side::Target, self.target.call_moment(call.target), "allows less".into());
        let callee = &self.target.run.calls[call.target].signature.callee;
        (format!("the target's attributes forbid {callee} something that the source's allow it"), None)
    }

    fn memory(&mut self, call: Option<Both<usize>>, cell: usize) -> Account {
        let location = self.target.witness.watched[cell];
        let extent = Extent { object: location.object, offsets: location.offset..location.offset + 1 };
        let [(old, _), (new, at)] = [self.source, self.target].map(|view| {
            let at = call.map_or_else(|| view.end(), |call| view.call_moment(call[view.side]));
            let byte = view.observed().get(cell).unwrap_or(&Cell::Unreachable);
            self.focus[view.side].moments.push(at);
            if let Some(writer) = view.last_writer(at, &extent) {
                self.point(
                    view.side,
                    writer,
                    format!("leaves {} at {}", view.byte_in_words(byte), view.location(location)),
                );
            }
            (byte, at)
        });
        let when = match call {
            Some(call) => format!("at the call of {}", self.target.run.calls[call.target].signature.callee),
            None => "at the end".into(),
        };
        let (place, was, is) =
            (self.target.location(location), self.source.byte_in_words(old), self.target.byte_in_words(new));
        let summary = format!("{when}, the byte at {place} is {is} in the target but {was} in the source");
        let seen = |cell: &'a Cell| if let Cell::Byte(seen) = cell { Some(seen) } else { None };
        let cause = match new_taint(seen(old), seen(new)) {
            Some(taint) => {
                self.trail(taint, Lead::Memory(at.index, extent), at, &format!("is in {place} {when}"))
            }
            None => {
                let [source, target] =
                    [Side::Source, Side::Target].map(|side| match self.focus[side].remarks.first() {
                        Some(&(writer, _)) => {
                            format!("last writes it with {}", self.view(side).title(writer))
                        }
                        None if self.view(side).run.written.contains(&location) => "writes it".into(),
                        None => "leaves it as it was".into(),
                    });
                format!("{summary}: the target {target}, and the source {source}")
            }
        };
        (summary, Some(cause))
    }

    /// Tells where a taint in the target comes from, and how it comes to have its `effect` at `end`.
    fn trail(&mut self, taint: Taint, lead: Lead<'a>, end: Moment, effect: &str) -> String {
        let target = self.target;
        let Path { origin, mut links } = target.follow(taint, lead);
        self.focus.target.moments.extend(&links);
        let start = match origin {
            Origin::Made(at, _) | Origin::Literal(at) | Origin::Padding(at) | Origin::Callee(at) => Some(at),
            Origin::Argument(_) | Origin::FirstContents(_) | Origin::Memory(_) => None,
        };
        links.retain(|link| {
            link.site.instruction.is_some() && start.is_none_or(|start| start.site != link.site)
        });
        if let Some(start) = start.filter(|&start| start != end) {
            let remark = match origin {
                Origin::Made(_, Some(cause)) if taint == Taint::Poison => format!("makes poison: {cause}"),
                _ => format!("the {taint} starts here"),
            };
            self.point(Side::Target, start, remark);
        }
        let mut names = Vec::new();
        for name in links.iter().rev().map(|&link| target.short_title(link)) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        if names.len() > NAMED_LINKS {
            let skipped = names.len() - NAMED_LINKS + 1;
            names.splice(NAMED_LINKS - 1.., [format!("{skipped} more")]);
        }
        let route =
            if names.is_empty() { String::new() } else { format!("passes through {} and ", listed(&names)) };
        let nature = if taint == Taint::Undef { ", which may differ at each use," } else { "" };
        format!("in the target, {}; the {taint}{nature} {route}{effect}", target.origin(taint, origin))
    }

    /// Adds to `summary` the first place where values with one name differ between the runs.
    fn parting(&mut self, summary: &str) -> Option<String> {
        let [source, target] = [self.source, self.target].map(View::single_values);
        let by_name: rustc_hash::FxHashMap<_, _> =
            source.iter().map(|(at, value)| (&value.name, (at, value))).collect();
        let ((&old_at, old), new_at, new) = target.iter().find_map(|(at, new)| {
            let old = by_name.get(&new.name).filter(|(_, old)| old.ty == new.ty && old.value != new.value)?;
            Some((*old, *at, new))
        })?;
        self.focus.source.moments.push(old_at);
        self.focus.target.moments.push(new_at);
        let (title, given) = (self.target.title(new_at), self.target.circumstances(new_at));
        Some(format!(
            "{summary}. The runs first differ at {title}: it is {}{given}, but {} in the source",
            new.value, old.value
        ))
    }

    /// Says where the same operand of two moments comes from on each side.
    fn contrast(&self, noun: &str, at: Both<Moment>, operand: usize) -> Option<String> {
        let Both { source, target } = Both::new(|side| self.view(side).operand_origin(at[side], operand));
        Some(format!("the target's {noun} is {}, while the source's is {}", target?, source?))
    }

    fn view(&self, side: Side) -> &View<'a> {
        if side == Side::Source { self.source } else { self.target }
    }

    fn point(&mut self, side: Side, at: Moment, remark: String) {
        self.focus[side].moments.push(at);
        self.focus[side].remarks.push((at, remark));
    }
}

/// The poison or undef that the target has and the source lacks.
fn new_taint(source: Option<&Seen>, target: Option<&Seen>) -> Option<Taint> {
    let varies = |seen: &Seen| seen.looks[0] != seen.looks[1];
    let is_new = |&taint: &Taint| source.and_then(Taint::of) != Some(taint) || target.is_some_and(varies);
    Taint::of(target?).filter(is_new)
}
