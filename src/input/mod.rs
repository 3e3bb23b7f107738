//! From paths to pairs of functions.

mod file;
mod paths;
pub(crate) mod tools;
mod unit;

use std::path::Path;

use bezoar_prove::Both;
pub use file::File;
pub(crate) use file::read_text;
pub use paths::{Input, create_folder};
pub use tools::{Tools, missing_program};
pub use unit::Unit;
pub(crate) use unit::is_among;

use crate::{Diagnostic, Severity, workers};

/// How inputs are read.
#[derive(Clone, Debug, Default)]
pub struct Loader {
    pub tools: Tools,
    /// A pipeline for `opt`, whose output is then the target of each file.
    pub passes: Option<String>,
    /// The functions to check, by the name of either side. If empty, all are checked.
    pub functions: Vec<String>,
}

impl Loader {
    pub fn load(&self, input: &Input) -> Result<Unit, Diagnostic> {
        let (Input::Named(path) | Input::Found(path) | Input::Modules(Both { source: path, .. })) = input;
        let mut unit = workers::contain(|| self.pair(input))
            .unwrap_or_else(|cause| Err(Diagnostic::error(format!("{}: {cause}", path.display()))))?;
        unit.require_pairs(if matches!(input, Input::Found(_)) { Severity::Note } else { Severity::Error });
        if !self.functions.is_empty() {
            unit.select(&self.functions);
        }
        Ok(unit)
    }

    fn pair(&self, input: &Input) -> Result<Unit, Diagnostic> {
        let read = |path: &Path| File::read(path, &self.tools);
        match (input, &self.passes) {
            (Input::Modules(paths), _) => Ok(Unit::between(read(&paths.source)?, read(&paths.target)?)),
            (Input::Named(path) | Input::Found(path), None) => Ok(Unit::within(read(path)?)),
            (Input::Named(path) | Input::Found(path), Some(passes)) => self.optimize(read(path)?, passes),
        }
    }

    fn optimize(&self, mut source: File, passes: &str) -> Result<Unit, Diagnostic> {
        let text = source.module.source.text();
        let optimized = (self.tools.optimize(text, passes))
            .map_err(|cause| Diagnostic::error(format!("{}: {cause}", source.name)))?;
        let target = File::parse(format!("{} (after opt)", source.name), optimized)?;
        let layout = &target.module.layout;
        if *layout != source.module.layout {
            // `opt` infers a layout from a triple, and completes an old one. Read the source as it did.
            let text = format!("{text}\ntarget datalayout = \"{}\"\n", layout.text);
            source = File::parse(source.name, text)?;
        }
        Ok(Unit::by_name(source, target))
    }
}
