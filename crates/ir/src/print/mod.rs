//! Writes IR back as text. Attributes are written in place, so there are no attribute groups.

mod attribute;
mod global;
mod instruction;
mod metadata;
mod value;

use std::fmt::{self, Display};

use crate::{Function, Module};

/// Shows the parts of a module that refer to others by id. `Module` itself implements `Display`.
#[derive(Clone, Copy)]
pub struct Printer<'a> {
    module: &'a Module,
    function: Option<&'a Function>,
}

impl Module {
    pub fn printer(&self) -> Printer<'_> {
        Printer { module: self, function: None }
    }
}

impl<'a> Printer<'a> {
    /// A printer that knows the values and blocks of `function`. Without it they are shown as ids.
    pub fn within(self, function: &'a Function) -> Self {
        Self { function: Some(function), ..self }
    }
}

/// `word` if `present`.
fn when(present: bool, word: &'static str) -> &'static str {
    if present { word } else { "" }
}

/// `item` between `before` and `after`, or nothing at all.
fn maybe(before: &'static str, item: Option<impl Display>, after: &'static str) -> impl Display {
    fmt::from_fn(move |f| item.iter().try_for_each(|item| write!(f, "{before}{item}{after}")))
}

/// Each item with `before` in front of it.
fn each(before: &'static str, items: impl IntoIterator<Item: Display> + Clone) -> impl Display {
    fmt::from_fn(move |f| items.clone().into_iter().try_for_each(|item| write!(f, "{before}{item}")))
}

/// ` addrspace(1)`, or nothing where the space is 0 and that is also the `default`.
fn address_space(space: u32, default: u32) -> impl Display {
    maybe(" addrspace(", (space != 0 || default != 0).then_some(space), ")")
}
