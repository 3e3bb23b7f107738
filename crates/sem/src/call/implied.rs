//! The attributes that a callee has whether or not its declaration says so.

use bezoar_ir::{Access, Attribute, AttributeSet, Attributes, Captures, Intrinsic, Location, MemoryEffects};
use bezoar_num::Domain;

use super::Site;
use crate::Exec;

impl<D: Domain> Exec<'_, D> {
    /// The callee's attributes, if its name implies more than are written.
    pub(super) fn completed_attributes(&self, site: &Site) -> Option<Attributes> {
        let (_, function) = site.callee?;
        let implied = match function.intrinsic {
            Some(intrinsic) => built_in(intrinsic)?,
            None if function.body().is_some() => return None,
            None => self.library_attributes(site)?,
        };
        let written = &function.attributes;
        let params = (0..function.signature.params.len()).map(|n| both(implied.param(n), written.param(n)));
        Some(Attributes {
            function: both(&implied.function, &written.function),
            result: both(&implied.result, &written.result),
            params: params.collect(),
        })
    }
}

/// A set that says all that either does.
fn both(a: &AttributeSet, b: &AttributeSet) -> AttributeSet {
    let memory = a.memory().zip(b.memory()).map(|(a, b)| Attribute::Memory(a.intersect(b)));
    let captures = a.captures().zip(b.captures()).map(|(a, b)| {
        Attribute::Captures(Captures { returned: a.returned & b.returned, other: a.other & b.other })
    });
    a.iter().chain(b).cloned().chain(memory).chain(captures).collect()
}

/// The attributes of the intrinsics that may be left as calls of unknown code.
fn built_in(intrinsic: Intrinsic) -> Option<Attributes> {
    use {Attribute as A, Intrinsic as I};
    let only = |location, access| A::Memory(MemoryEffects::all(Access::None).with(location, access));
    let (function, borrowed) = match intrinsic {
        I::Trap | I::UbsanTrap => {
            (vec![A::NoReturn, A::NoUnwind, A::NoFree, only(Location::InaccessibleMem, Access::Write)], 0)
        }
        I::DebugTrap => (vec![A::NoUnwind], 0),
        I::SideEffect => (
            vec![A::NoUnwind, A::WillReturn, A::NoFree, only(Location::InaccessibleMem, Access::ReadWrite)],
            0,
        ),
        I::StackRestore => (vec![A::NoUnwind, A::WillReturn, A::NoFree], 0),
        I::MemSetPattern => (vec![A::NoUnwind, A::WillReturn, A::NoFree], 1),
        I::VaStart | I::VaEnd | I::VaCopy => {
            (vec![A::NoUnwind, A::WillReturn, only(Location::ArgMem, Access::ReadWrite)], 2)
        }
        _ => return None,
    };
    Some(Attributes {
        function: function.into_iter().collect(),
        result: AttributeSet::default(),
        params: vec![[A::Captures(Captures::NONE)].into_iter().collect(); borrowed],
    })
}
