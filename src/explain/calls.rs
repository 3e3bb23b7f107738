//! What each call of unknown code was given, and what it did.

use bezoar_interp::{CallRecord, Ending, Location, Outcome, Response};
use bezoar_ir::{Attribute, Type};
use bezoar_sem::{Callee, Ub};
use serde::Serialize;

use super::View;

/// A call of unknown code, or a volatile or atomic access.
#[derive(Clone, Debug, Serialize)]
pub struct Call {
    pub line: u32,
    pub callee: String,
    pub args: Vec<String>,
    pub outcome: CallOutcome,
    /// What a callee returns. The result of an access is that of its step.
    pub result: Option<String>,
    pub writes: Vec<Write>,
    /// The names of the objects that it frees.
    pub frees: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum CallOutcome {
    Returns,
    Unwinds,
    #[strum(serialize = "never returns")]
    Diverges,
    #[strum(serialize = "has undefined behaviour")]
    Undefined,
}

/// Adjacent bytes that a callee writes.
#[derive(Clone, Debug, Serialize)]
pub struct Write {
    /// Where the first goes, such as `obj1+4`.
    pub at: String,
    pub bytes: Vec<String>,
}

impl View<'_> {
    pub(super) fn calls(&self) -> Vec<Call> {
        let nothing = Response::default();
        let call = |(index, record): (usize, &CallRecord)| {
            let response = record.response.map_or(&nothing, |index| &self.witness.world.responses[index]);
            let (outcome, ty) = (self.call_outcome(index, response), &record.signature.result);
            let write = |run: &[Location]| Write {
                at: self.location(run[0]),
                bytes: run.iter().map(|at| self.given_byte(response.writes.get(at))).collect(),
            };
            let is_adjacent = |a: &Location, b: &Location| a.object == b.object && a.offset + 1 == b.offset;
            let is_call = self.op(record.site).is_some_and(|op| op.call().is_some());
            let may_free = !self.call_has(record, &Attribute::NoFree);
            let freed = response
                .frees
                .iter()
                .filter(|&&object| may_free && self.run.written.iter().any(|at| at.object == object));
            Call {
                line: self.line(record.site),
                callee: record.signature.callee.to_string(),
                args: (0..record.args.len()).map(|argument| self.argument_text(record, argument)).collect(),
                outcome,
                result: (is_call && outcome == CallOutcome::Returns && *ty != Type::Void)
                    .then(|| self.given(ty, &response.value)),
                writes: record.wrote.chunk_by(is_adjacent).map(write).collect(),
                frees: freed.map(|&object| self.object_name(object)).collect(),
            }
        };
        self.run.calls.iter().enumerate().map(call).collect()
    }

    pub(super) fn argument_text(&self, record: &CallRecord, argument: usize) -> String {
        let lanes = &record.args[argument];
        match &record.signature.params[argument] {
            (ty, None) => self.seen(ty, lanes),
            (_, Some(_)) => format!(
                "byval[{}]",
                lanes.iter().map(|byte| self.seen_byte(byte)).collect::<Vec<_>>().join(" ")
            ),
        }
    }

    /// A call as a verb phrase, such as "calls @f".
    pub(super) fn call_act(&self, call: usize) -> String {
        match &self.run.calls[call].signature.callee {
            callee @ Callee::Named(_) => format!("calls {callee}"),
            callee @ (Callee::Asm(_) | Callee::Builtin(_)) => format!("runs {callee}"),
            callee => format!("makes {callee}"),
        }
    }

    /// What became of a call, which does only as much of its response as it may.
    fn call_outcome(&self, index: usize, response: &Response) -> CallOutcome {
        let (record, is_last) = (&self.run.calls[index], index + 1 == self.run.calls.len());
        let ends_here = is_last && self.end().site == record.site;
        match (response.outcome, &self.run.ending) {
            (Outcome::Unwinds, _) if !self.call_has(record, &Attribute::NoUnwind) => CallOutcome::Unwinds,
            (Outcome::Unwinds, Ending::Undefined(..)) if ends_here => CallOutcome::Unwinds,
            (Outcome::Diverges, Ending::Diverged(_) | Ending::Undefined(..)) if ends_here => {
                CallOutcome::Diverges
            }
            (_, Ending::Undefined(Ub::InCallee, _)) if ends_here => CallOutcome::Undefined,
            _ => CallOutcome::Returns,
        }
    }

    /// Whether the call or its callee has an attribute. An access that is no call has them all.
    fn call_has(&self, record: &CallRecord, attribute: &Attribute) -> bool {
        self.op(record.site).and_then(|op| op.call()).is_none_or(|call| {
            let declared = self.module.callee(call).map(|callee| &callee.attributes);
            declared
                .into_iter()
                .chain([&call.attributes])
                .any(|attributes| attributes.function.has(attribute))
        })
    }
}
