//! Names and strings.

use std::fmt::{self, Write};

/// A string from the IR. It may hold any bytes there, so backslashes and bytes that are not UTF-8
/// stay escaped here (`\5C`, `\FF`): two texts are equal exactly when their bytes are.
pub type Text = smol_str::SmolStr;

/// The name of a value, block, global or type, without its sigil. `Display` quotes it where needed.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Name {
    /// An unnamed entity, such as `%3`.
    Number(u32),
    Text(Text),
}

impl Name {
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Number(_) => None,
            Self::Text(text) => Some(text),
        }
    }
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Text(text) if is_bare(text) => f.write_str(text),
            Self::Text(text) => Quoted(text).fmt(f),
        }
    }
}

/// Whether a name may hold this byte without quotes.
pub(crate) const fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_')
}

fn is_bare(text: &str) -> bool {
    text.bytes().next().is_some_and(|first| !first.is_ascii_digit()) && text.bytes().all(is_name_byte)
}

/// Shows a [`Text`] as a string literal.
pub(crate) struct Quoted<'a>(pub &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        for c in self.0.chars() {
            if c == '"' || c.is_control() {
                c.encode_utf8(&mut [0; 4]).bytes().try_for_each(|byte| write!(f, "\\{byte:02X}"))?;
            } else {
                f.write_char(c)?;
            }
        }
        f.write_char('"')
    }
}

/// Shows items with commas between them.
pub(crate) fn commas<I>(items: I) -> impl fmt::Display
where
    I: IntoIterator<Item: fmt::Display> + Clone,
{
    separated(items, ", ")
}

pub(crate) fn separated<I>(items: I, separator: &'static str) -> impl fmt::Display
where
    I: IntoIterator<Item: fmt::Display> + Clone,
{
    fmt::from_fn(move |f| {
        let mut items = items.clone().into_iter().enumerate();
        items.try_for_each(|(index, item)| write!(f, "{}{item}", if index == 0 { "" } else { separator }))
    })
}

/// The keywords of a set of flags whose constants are named after them.
pub(crate) fn keywords(flags: &impl bitflags::Flags) -> Vec<String> {
    flags.iter_names().map(|(name, _)| name.to_ascii_lowercase()).collect()
}
