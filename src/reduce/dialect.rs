//! The printer writes the language of LLVM 22. This undoes the upgrades that an older `opt` cannot read.

use std::sync::Arc;

use bezoar_ir::{Attribute, AttributeSet, Attributes, FunctionType, Intrinsic, Module, Operand};
use bezoar_num::Bits;

use super::draft;

#[derive(Clone, Copy, strum::VariantArray)]
pub(super) enum Dialect {
    Current,
    Older,
}

impl Dialect {
    pub(super) fn text(self, module: &Module) -> String {
        match self {
            Self::Current => draft::text(module),
            Self::Older => {
                let text = draft::text(&with_older_intrinsics(module));
                // The printer escapes the quotes in a string, so every second piece is inside one.
                let respell = |(index, piece): (usize, &str)| match index % 2 {
                    0 => piece.replace(" captures(none)", " nocapture"),
                    _ => piece.to_owned(),
                };
                text.split_inclusive('"').enumerate().map(respell).collect()
            }
        }
    }
}

fn with_older_intrinsics(current: &Module) -> Module {
    let mut module = current.clone();
    for function in module.globals.values_mut().filter_map(|global| global.function_mut()) {
        restore(function.intrinsic, &mut function.signature, &mut function.attributes);
        let instructions = function.body_mut().into_iter().flat_map(|body| body.instructions.values_mut());
        for call in instructions.filter_map(|instruction| instruction.op.call_mut()) {
            if let Some((index, argument)) =
                restore(current.intrinsic(call), &mut call.signature, &mut call.attributes)
            {
                call.args.insert(index, argument);
            }
        }
    }
    module
}

/// Gives an intrinsic back a parameter that it has lost, and says where that is and what to pass.
fn restore(
    intrinsic: Option<Intrinsic>,
    signature: &mut Arc<FunctionType>,
    attributes: &mut Attributes,
) -> Option<(usize, Operand)> {
    let mut alignment_after = |pointer: usize| {
        let set = attributes.params.get_mut(pointer)?;
        let align = set.align().unwrap_or(1);
        set.retain(|attribute| !matches!(attribute, Attribute::Align(_)));
        Some((pointer + 1, Bits::new(32, align.into())))
    };
    let (index, value) = match intrinsic? {
        Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd => (0, Bits::ones(64)),
        Intrinsic::MaskedLoad | Intrinsic::MaskedGather => alignment_after(0)?,
        Intrinsic::MaskedStore | Intrinsic::MaskedScatter => alignment_after(1)?,
        _ => return None,
    };
    let argument = Operand::int(value);
    Arc::make_mut(signature).params.insert(index, argument.ty.clone());
    attributes.params.insert(index, AttributeSet::default());
    Some((index, argument))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn older_forms_are_written_as_they_were_read() {
        let lines = [
            "define void @f(ptr nocapture %p, <2 x i1> %m) {",
            "%a = alloca i8, align 1",
            "call void @llvm.lifetime.start.p0(i64 -1, ptr %a)",
            "%v = call <2 x i8> @llvm.masked.load.v2i8.p0(ptr %p, i32 4, <2 x i1> %m, <2 x i8> poison)",
            "call void @llvm.masked.store.v2i8.p0(<2 x i8> %v, ptr %p, i32 2, <2 x i1> %m)",
            "ret void",
            "}",
        ];
        let module = draft::parse(&lines.join("\n")).unwrap();
        let text = Dialect::Older.text(&module);
        assert!(lines.iter().all(|line| text.contains(line)), "{text}");
        assert_eq!(draft::text(&draft::parse(&text).unwrap()), draft::text(&module));
    }
}
