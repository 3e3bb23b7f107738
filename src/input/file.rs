//! A module, and where it came from.

use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use bezoar_ir::{Module, Source, limits};

use super::paths::is_standard_input;
use crate::{Diagnostic, Severity, Tools};

/// How bitcode starts, bare and in its wrapper.
const BITCODE: [&[u8]; 2] = [b"BC\xC0\xDE", b"\xDE\xC0\x17\x0B"];

/// A module, with the name that messages call it by.
#[derive(Clone, Debug)]
pub struct File {
    pub name: String,
    pub module: Module,
}

impl File {
    /// Parses and verifies text. A fault inside a function is left in the module, as that function's.
    pub fn parse(name: impl Into<String>, text: impl Into<Arc<str>>) -> Result<Self, Diagnostic> {
        let (name, text) = (name.into(), text.into());
        match bezoar_ir::parse(text.clone()) {
            Ok(module) => Ok(Self { name, module }),
            Err(error) => {
                Err(Diagnostic::error(error.message).in_text(&name, &Source::new(text), error.span))
            }
        }
    }

    /// What the parser accepted, but doubts.
    pub fn warnings(&self) -> impl Iterator<Item = Diagnostic> {
        let warnings = self.module.warnings.iter();
        warnings.map(|warning| Diagnostic::new(Severity::Warning, &*warning.message).at(self, warning.span))
    }

    pub(crate) fn error(&self, error: &bezoar_ir::Error) -> Diagnostic {
        Diagnostic::error(&*error.message).at(self, error.span)
    }

    /// Reads text or bitcode, from a file or from `-`.
    pub fn read(path: &Path, tools: &Tools) -> Result<Self, Diagnostic> {
        let name = if is_standard_input(path) { "<stdin>".to_owned() } else { path.display().to_string() };
        let bytes =
            read_bytes(path).map_err(|error| Diagnostic::error(format!("cannot read {name}: {error}")))?;
        if BITCODE.iter().any(|magic| bytes.starts_with(magic)) {
            let text =
                tools.disassemble(&bytes).map_err(|cause| Diagnostic::error(format!("{name}: {cause}")))?;
            return Self::parse(name, text);
        }
        match str::from_utf8(&bytes) {
            Ok(text) => Self::parse(name, text),
            Err(error) => {
                let line = bytes[..error.valid_up_to()].split(|&byte| byte == b'\n').count();
                Err(Diagnostic::error(format!("{name}:{line}: the file is neither UTF-8 text nor bitcode")))
            }
        }
    }
}

/// A file that is not IR.
pub(crate) fn read_text(path: &Path) -> Result<String, Diagnostic> {
    let text = read_bytes(path).and_then(|bytes| String::from_utf8(bytes).map_err(io::Error::other));
    text.map_err(|error| Diagnostic::error(format!("cannot read {}: {error}", path.display())))
}

fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let limit = limits::FILE_SIZE as u64;
    let too_large = || io::Error::other(format!("it is larger than the limit of {limit} bytes"));
    let (reader, size): (Box<dyn Read>, _) = if is_standard_input(path) {
        (Box::new(io::stdin()), 0)
    } else {
        let file = std::fs::File::open(path)?;
        let size = file.metadata()?.len();
        (Box::new(file), size)
    };
    if size > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size as usize);
    if reader.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}
