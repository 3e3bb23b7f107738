//! A quick first pass that finds where each top-level entity starts. With it, names may be used
//! before they are defined, and reading can go on after a function with an error.

use super::lexer::{Kind, Token, token_at};

/// The kinds of entity, in the order in which they are read: each may rely on those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    /// The target, the file name, module assembly, a comdat or a summary entry.
    Property,
    Type,
    Group,
    Node,
    NamedMetadata,
    Function,
    /// A variable, an alias or an ifunc.
    Variable,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Entity {
    pub stage: Stage,
    pub start: u32,
    /// Where the next entity starts.
    pub end: u32,
    pub name: Token,
}

/// The entities from `offset` on, in the order of the text.
pub(super) fn outline(text: &str, offset: u32) -> Vec<Entity> {
    let mut entities = Vec::<Entity>::with_capacity(8);
    let mut token = token_at(text, offset);
    while token.kind != Kind::End {
        let mut next = token_at(text, token.span.end);
        let function = entities.last_mut().filter(|entity| entity.stage == Stage::Function);
        if let Some(stage) = stage(text, token, next) {
            let (start, end) = (token.span.start, text.len() as u32);
            if let Some(previous) = entities.last_mut() {
                previous.end = start;
            }
            entities.push(Entity {
                stage,
                start,
                end,
                name: if stage == Stage::Group { next } else { token },
            });
        } else if let Some(function) = function {
            match (function.name.kind, token.kind) {
                (Kind::Word, Kind::Global) => function.name = token,
                (Kind::Global, Kind::Mark(b'{')) => next = token_at(text, skip_braces(text, token.span.end)),
                _ => {}
            }
        }
        token = next;
    }
    entities
}

/// The kind of entity that starts with these two tokens.
fn stage(text: &str, first: Token, second: Token) -> Option<Stage> {
    let spelling = |token: Token| &text[token.span.range()];
    Some(match (first.kind, second.kind) {
        (Kind::Word, _) => match spelling(first) {
            "define" | "declare" => Stage::Function,
            "attributes" => Stage::Group,
            "source_filename" | "module" => Stage::Property,
            "target" if second.kind == Kind::Word => Stage::Property,
            _ => return None,
        },
        (kind, Kind::Mark(b'=')) => match kind {
            Kind::Local if spelling(token_at(text, second.span.end)) == "type" => Stage::Type,
            Kind::Global => Stage::Variable,
            Kind::Comdat | Kind::Summary => Stage::Property,
            Kind::MetadataNumber => Stage::Node,
            Kind::MetadataName => Stage::NamedMetadata,
            _ => return None,
        },
        _ => return None,
    })
}

/// Skips to the brace that closes the one before `offset`, faster than tokens would. It also stops
/// at a line that looks top-level, so a stray brace or quote cannot swallow the rest of the file.
fn skip_braces(text: &str, offset: u32) -> u32 {
    let bytes = text.as_bytes();
    let (mut at, mut depth, mut in_string, mut in_comment) = (offset as usize, 1, false, false);
    let matters = |byte: &u8| matches!(byte, b'\n' | b'\r' | b'"' | b';' | b'{' | b'}' | b'/');
    while let Some(distance) = bytes[at..].iter().position(matters) {
        at += distance + 1;
        match bytes[at - 1] {
            b'\n' | b'\r' => {
                if ["}", "@", "define ", "declare "].iter().any(|start| text[at..].starts_with(start)) {
                    return at as u32;
                }
                in_comment = false;
            }
            _ if in_comment => {}
            b'"' => in_string = !in_string,
            _ if in_string => {}
            b';' => in_comment = true,
            b'{' => depth += 1,
            b'}' if depth > 1 => depth -= 1,
            _ => return at as u32 - 1,
        }
    }
    text.len() as u32
}
