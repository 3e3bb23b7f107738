//! What a list of paths means.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use bezoar_prove::{Both, Side};
use walkdir::WalkDir;

use crate::{Diagnostic, Loader};

/// What is read as one [`Unit`](crate::Unit). The path `-` is standard input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    /// A file that was asked for, and so must hold a pair.
    Named(PathBuf),
    /// A file in a folder.
    Found(PathBuf),
    /// A module before and after.
    Modules(Both<PathBuf>),
}

impl Loader {
    /// The inputs that `paths` stand for, in order, with an error in place of each unreadable folder.
    ///
    /// Two files are a source and its target. Otherwise folders are walked, and each file stands alone,
    /// except that `NAME.src.ll` goes with `NAME.tgt.ll`. With `passes`, every file stands alone.
    pub fn inputs(&self, paths: &[PathBuf]) -> Vec<Result<Input, Diagnostic>> {
        match (paths, &self.passes) {
            ([source, target], None)
                if !paths.iter().any(|path| is_folder(path))
                    && !paths.iter().all(|path| is_standard_input(path)) =>
            {
                vec![Ok(Input::Modules(Both { source: source.clone(), target: target.clone() }))]
            }
            _ => self.each_input(paths),
        }
    }

    /// As [`Self::inputs`], but two files are like any other number.
    pub fn each_input(&self, paths: &[PathBuf]) -> Vec<Result<Input, Diagnostic>> {
        if paths.iter().filter(|path| is_standard_input(path)).count() > 1 {
            return vec![Err(Diagnostic::error(
                "`-` is given twice, but standard input can be read only once",
            ))];
        }
        let files = paths.iter().flat_map(|path| files_at(path)).collect();
        if self.passes.is_some() { files } else { join_twins(files) }
    }
}

/// Makes sure that a folder exists.
pub fn create_folder(folder: &Path) -> Result<(), Diagnostic> {
    std::fs::create_dir_all(folder)
        .map_err(|error| Diagnostic::error(format!("cannot create {}: {error}", folder.display())))
}

pub(super) fn is_standard_input(path: &Path) -> bool {
    path.as_os_str() == "-"
}

fn is_folder(path: &Path) -> bool {
    !is_standard_input(path) && path.is_dir()
}

fn files_at(path: &Path) -> Vec<Result<Input, Diagnostic>> {
    if !is_folder(path) {
        return vec![Ok(Input::Named(path.to_owned()))];
    }
    let is_visible = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let is_ir = |path: &Path| path.extension().is_some_and(|ending| ending == "ll" || ending == "bc");
    let entries = WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_visible);
    let file = |entry: walkdir::Result<walkdir::DirEntry>| match entry {
        Ok(entry) if entry.file_type().is_dir() || !is_ir(entry.path()) => None,
        Ok(entry) => Some(Ok(Input::Found(entry.into_path()))),
        Err(error) => Some(Err(Diagnostic::error(error.to_string()))),
    };
    entries.filter_map(file).collect()
}

/// Makes one input of each `NAME.src.ll` and `NAME.tgt.ll` that are both listed.
fn join_twins(files: Vec<Result<Input, Diagnostic>>) -> Vec<Result<Input, Diagnostic>> {
    let listed: BTreeSet<_> = files.iter().filter_map(lone_path).map(|path| path.as_os_str()).collect();
    let join = |file: &Result<Input, Diagnostic>| match lone_path(file).and_then(twins) {
        Some((side, paths)) if paths.iter().all(|path| listed.contains(path.as_os_str())) => {
            (side == Side::Source).then_some(Ok(Input::Modules(paths)))
        }
        _ => Some(file.clone()),
    };
    files.iter().filter_map(join).collect()
}

fn lone_path(file: &Result<Input, Diagnostic>) -> Option<&Path> {
    match file {
        Ok(Input::Named(path) | Input::Found(path)) => Some(path),
        _ => None,
    }
}

/// For `NAME.src.ll` or `NAME.tgt.ll`, which of the two it is, and both paths.
fn twins(path: &Path) -> Option<(Side, Both<PathBuf>)> {
    let marks = Both { source: "src", target: "tgt" };
    let (stem, ending) = (path.with_extension(""), path.extension()?);
    let mark = stem.extension()?;
    let side = [Side::Source, Side::Target].into_iter().find(|&side| mark == marks[side])?;
    Some((side, Both::new(|side| stem.with_extension(marks[side]).with_added_extension(ending))))
}
