//! Whole modules and their globals.

use std::fmt::{self, Display, Formatter};

use cranelift_entity::EntityRef;

use super::metadata::metadata_name;
use super::{Printer, address_space, each, maybe, when};
use crate::{
    Body, CallingConvention, Definition, Function, Global, GlobalId, GlobalKind, Linkage, Module, Name,
    Quoted, ThreadLocal, Type, ValueId, Variable, commas,
};

impl Display for Module {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let printer = self.printer();
        let layout = Some(&self.layout.text).filter(|text| !text.is_empty());
        let properties = [
            ("source_filename", self.source_filename.as_ref()),
            ("target datalayout", layout),
            ("target triple", self.triple.as_ref()),
        ];
        for (key, text) in properties {
            text.iter().try_for_each(|text| writeln!(f, "{key} = {}", Quoted(text)))?;
        }
        self.asm.iter().try_for_each(|line| writeln!(f, "module asm {}", Quoted(line)))?;
        for ty in &self.types {
            if let Type::Struct(layout) = ty {
                writeln!(f, "{ty} = type {layout}")?;
            }
        }
        for (name, kind) in &self.comdats {
            writeln!(f, "${} = comdat {kind}", Name::Text(name.clone()))?;
        }
        for (id, global) in &self.globals {
            writeln!(f, "{}{}", when(global.function().is_some(), "\n"), printer.global(id))?;
        }
        f.write_str(when(!self.nodes.is_empty(), "\n"))?;
        for (name, nodes) in &self.named_metadata {
            let numbers = commas(nodes.iter().map(|id| format!("!{}", id.as_u32())));
            writeln!(f, "!{} = !{{{numbers}}}", metadata_name(name))?;
        }
        self.nodes.keys().try_for_each(|id| writeln!(f, "!{} = {}", id.as_u32(), printer.node(id)))?;
        self.summary.iter().try_for_each(|entry| writeln!(f, "{entry}"))
    }
}

impl<'a> Printer<'a> {
    /// A whole declaration or definition. A broken function is shown as a declaration, under a comment.
    pub fn global(self, id: GlobalId) -> impl Display {
        fmt::from_fn(move |f| {
            let global = &self.module[id];
            let (keyword, ty, target) = match &global.kind {
                GlobalKind::Function(function) => {
                    return self.within(function).write_function(f, global, function);
                }
                GlobalKind::Variable(variable) => return self.write_variable(f, global, variable),
                GlobalKind::Alias { ty, target } => ("alias", ty, target),
                GlobalKind::IFunc { ty, resolver } => ("ifunc", ty, resolver),
            };
            write_name_and_linkage(f, global, false)?;
            write!(f, " {keyword} {ty}, {}", self.operand(target))?;
            write!(f, "{}{}", placement(global, ", "), self.attachments(", ", &global.metadata))
        })
    }

    fn write_variable(
        self,
        f: &mut Formatter<'_>,
        global: &'a Global,
        variable: &'a Variable,
    ) -> fmt::Result {
        let Variable { ty, initializer, .. } = variable;
        write_name_and_linkage(f, global, initializer.is_none())?;
        write!(
            f,
            "{}{}",
            address_space(global.address_space, 0),
            when(variable.externally_initialized, " externally_initialized")
        )?;
        write!(f, " {} {ty}", if variable.constant { "constant" } else { "global" })?;
        write!(f, "{}", maybe(" ", initializer.as_ref().map(|constant| self.constant(constant, ty)), ""))?;
        write!(
            f,
            "{}{}",
            maybe(", code_model ", variable.code_model.as_deref().map(Quoted), ""),
            each(", ", &variable.sanitizers)
        )?;
        write!(
            f,
            "{}{}{}",
            placement(global, ", "),
            self.attachments(", ", &global.metadata),
            each(" ", &variable.attributes)
        )
    }

    fn write_function(
        self,
        f: &mut Formatter<'_>,
        global: &'a Global,
        function: &'a Function,
    ) -> fmt::Result {
        let attachments = self.attachments(" ", &global.metadata);
        let placement = placement(global, " ");
        match &function.definition {
            Definition::Broken(error) => {
                writeln!(f, "; Left out: {}", error.message.replace(char::is_control, " "))?;
                f.write_str("declare")?;
                return self.write_signature(f, global, function);
            }
            Definition::Declared => write!(f, "declare{attachments}")?,
            Definition::Defined(_) => f.write_str("define")?,
        }
        write_linkage(f, global, false)?;
        self.write_signature(f, global, function)?;
        write!(f, "{placement}{}", maybe(" gc ", function.gc.as_deref().map(Quoted), ""))?;
        let extras = [
            (" prefix ", &function.prefix),
            (" prologue ", &function.prologue),
            (" personality ", &function.personality),
        ];
        for (keyword, extra) in extras {
            maybe(keyword, extra.as_ref().map(|extra| self.operand(extra)), "").fmt(f)?;
        }
        let Some(body) = function.body() else { return Ok(()) };
        writeln!(f, "{attachments} {{")?;
        self.write_blocks(f, body)?;
        f.write_str("}")
    }

    fn write_signature(
        self,
        f: &mut Formatter<'_>,
        global: &'a Global,
        function: &'a Function,
    ) -> fmt::Result {
        let Function { signature, attributes, convention, .. } = function;
        let params = signature.params.iter().enumerate().map(|(index, ty)| {
            let name = maybe(" ", function.body().map(|_| self.local(ValueId::new(index))), "");
            format!("{ty}{}{name}", each(" ", attributes.param(index)))
        });
        write!(f, "{}", maybe(" ", (*convention != CallingConvention::C).then_some(convention), ""))?;
        write!(f, "{} {} @{}", each(" ", &attributes.result), signature.result, global.name)?;
        write!(f, "({}{}){}", commas(params), signature.ellipsis(), maybe(" ", global.unnamed_addr, ""))?;
        write!(
            f,
            "{}{}",
            address_space(global.address_space, self.module.layout.program_space),
            each(" ", &attributes.function)
        )
    }

    fn write_blocks(self, f: &mut Formatter<'_>, body: &'a Body) -> fmt::Result {
        let numbers = body.params().filter_map(|param| match body[param].name {
            Name::Number(number) => Some(number + 1),
            Name::Text(_) => None,
        });
        let implied_entry = Name::Number(numbers.last().unwrap_or(0));
        for (id, block) in &body.blocks {
            if id.index() > 0 || block.name != implied_entry {
                writeln!(f, "{}:", block.name)?;
            }
            for (id, inst) in body.block_instructions(id) {
                body.debug_records[id]
                    .iter()
                    .try_for_each(|record| writeln!(f, "    {}", self.debug_record(record)))?;
                writeln!(f, "  {}", self.instruction(inst))?;
            }
        }
        Ok(())
    }
}

/// External linkage is written only to mark a variable as `declared`.
fn write_linkage(f: &mut Formatter<'_>, global: &Global, declared: bool) -> fmt::Result {
    let linkage = Some(global.linkage).filter(|&linkage| declared || linkage != Linkage::External);
    write!(f, "{}{}", maybe(" ", linkage, ""), when(global.dso_local, " dso_local"))?;
    write!(f, "{}{}", maybe(" ", global.visibility, ""), maybe(" ", global.dll_storage, ""))
}

fn write_name_and_linkage(f: &mut Formatter<'_>, global: &Global, declared: bool) -> fmt::Result {
    write!(f, "@{} =", global.name)?;
    write_linkage(f, global, declared)?;
    let model = global.thread_local.filter(|&model| model != ThreadLocal::GeneralDynamic);
    write!(f, "{}{}", when(global.thread_local.is_some(), " thread_local"), maybe("(", model, ")"))?;
    maybe(" ", global.unnamed_addr, "").fmt(f)
}

fn placement(global: &Global, before: &'static str) -> impl Display {
    let parts = [
        global.section.as_ref().map(|section| format!("section {}", Quoted(section))),
        global.partition.as_ref().map(|partition| format!("partition {}", Quoted(partition))),
        global.comdat.as_ref().map(|comdat| format!("comdat(${})", Name::Text(comdat.clone()))),
        global.align.map(|align| format!("align {align}")),
    ];
    each(before, parts.into_iter().flatten())
}
