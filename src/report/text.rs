//! A report for people.

use annotate_snippets::{Group, Level};

use super::counterexample;
use crate::diagnostic::renderer;
use crate::{Answer, Report};

/// Lines of code and values are cut short one by one, so the renderer has nothing to trim.
const WIDTH: usize = 1000;

impl Report {
    /// Which pair this is, such as `@src -> @tgt in fold.ll`.
    pub fn subject(&self) -> String {
        let Self { file, function, target_function, .. } = self;
        if function == target_function {
            format!("@{function} in {file}")
        } else {
            format!("@{function} -> @{target_function} in {file}")
        }
    }

    /// The report as a compiler's diagnostic, ending in a newline.
    pub fn render(&self, colour: bool) -> String {
        let level = match self.verdict {
            Answer::Valid => Level::NOTE,
            Answer::Invalid => Level::ERROR,
            Answer::Bounded | Answer::Unknown | Answer::Unsupported => Level::WARNING,
        };
        let title = level.with_name(self.verdict.to_string()).primary_title(self.headline());
        if let Some(example) = &self.counterexample {
            return renderer(colour).term_width(WIDTH).render(&counterexample::groups(title, example))
                + "\n\n";
        }
        let warning = self.warning.as_ref().map(|warning| Level::WARNING.message(warning));
        renderer(colour).render(&[Group::with_title(title).elements(warning)]) + "\n"
    }

    fn headline(&self) -> String {
        let mut line = self.subject();
        line.extend(self.semantics.iter().flat_map(|name| [", under ", name]));
        if !self.assumptions.is_empty() {
            let assumptions: Vec<_> = self.assumptions.iter().map(ToString::to_string).collect();
            line += &format!(", assuming {}", assumptions.join(" and "));
        }
        if !self.fast_math.is_empty() {
            line += &format!(", by the fast-math flags `{}`", self.fast_math.join(" "));
        }
        line.extend(self.reason.iter().flat_map(|reason| [": ", reason]));
        line
    }
}
