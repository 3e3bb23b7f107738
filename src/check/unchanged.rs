//! Whether two modules say the same of a global.

use bezoar_ir::{Module, Name, Type};
use rustc_hash::FxHashMap;

use crate::Unit;
use crate::extract::{canonical_text, mentioned};

/// The globals that `name` mentions, if its text is the same in both modules.
pub(super) fn references(unit: &Unit, name: &Name) -> Option<Vec<Name>> {
    let (source, target) = (&unit.files.source.module, &unit.files.target.module);
    let (old, new) = (source.global_named(name)?, target.global_named(name)?);
    let is_broken =
        |module: &Module, id| module.function(id).is_some_and(|function| function.error().is_some());
    let is_same = !is_broken(source, old)
        && !is_broken(target, new)
        && canonical_text(source, &[old]) == canonical_text(target, &[new])
        && types_agree(source, target);
    is_same.then(|| mentioned(source, old).into_iter().map(|id| source[id].name.clone()).collect())
}

/// Whether each struct that both modules name has the same fields in both.
fn types_agree(source: &Module, target: &Module) -> bool {
    let known: FxHashMap<String, &Type> = source.types.iter().map(|ty| (ty.to_string(), ty)).collect();
    target.types.iter().all(|ty| known.get(&ty.to_string()).is_none_or(|&other| other == ty))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::File;

    fn references_of_f(source: &str, target: &str) -> Option<Vec<Name>> {
        let [source, target] = [source, target].map(|text| File::parse("test", text).unwrap());
        references(&Unit::by_name(source, target), &"f".into())
    }

    #[test]
    fn only_numbering_may_differ() {
        let text = r#"
            %T = type { i8 }
            @g = global i8 0
            define i8 @f() #0 {
              %slot = alloca %T
              call void asm "!0", ""()
              %r = load i8, ptr @g, !range !0
              ret i8 %r
            }
            attributes #0 = { nounwind }
            !0 = !{i8 0, i8 5}"#;
        let renumbered = format!("!7 = !{{}}\n{}", text.replace("#0", "#3"));
        assert_eq!(references_of_f(text, &renumbered), Some(vec!["g".into()]));
        for (old, new) in [("i8 5", "i8 6"), ("nounwind", "nofree"), ("{ i8 }", "{ i9 }"), ("\"!0", "\"!1")] {
            assert_eq!(references_of_f(text, &text.replace(old, new)), None, "{new}");
        }
    }
}
