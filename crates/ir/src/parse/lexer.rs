//! Splits text into tokens. A token is only a kind and a span, so nothing is allocated.

use crate::{Span, is_name_byte};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A keyword, a type such as `i32`, or `...`.
    Word,
    /// A word, number or string with a colon right after it.
    Label,
    Int,
    Float,
    String,
    /// `%x`
    Local,
    /// `@x`
    Global,
    /// `$x`
    Comdat,
    /// `!x`
    MetadataName,
    /// `!0`
    MetadataNumber,
    /// `#0`
    Group,
    /// `#dbg_value`
    Record,
    /// `^0`
    Summary,
    /// Any other single character, or the first byte of one.
    Mark(u8),
    /// The opening of a string or a comment that never closes.
    Unclosed,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub kind: Kind,
    pub span: Span,
}

const NAME_BYTES: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte] = is_name_byte(byte as u8);
        byte += 1;
    }
    table
};

/// The first token at or after `offset`.
pub(super) fn token_at(text: &str, offset: u32) -> Token {
    let mut lexer = Lexer { text, at: offset as usize };
    lexer.skip_blanks();
    let start = lexer.at as u32;
    let kind = lexer.kind();
    Token { kind, span: Span { start, end: lexer.at as u32 } }
}

struct Lexer<'a> {
    text: &'a str,
    at: usize,
}

impl Lexer<'_> {
    fn peek(&self, ahead: usize) -> u8 {
        self.text.as_bytes().get(self.at + ahead).copied().unwrap_or(0)
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek(0) == byte;
        self.at += usize::from(found);
        found
    }

    /// Skips bytes that pass `test`, and tells whether there were any.
    fn run(&mut self, test: impl Fn(u8) -> bool) -> bool {
        let length = self.text.as_bytes()[self.at..].iter().take_while(|&&byte| test(byte)).count();
        self.at += length;
        length > 0
    }

    fn digits(&mut self) -> bool {
        self.run(|byte| byte.is_ascii_digit())
    }

    fn name(&mut self) -> bool {
        self.run(|byte| NAME_BYTES[usize::from(byte)])
    }

    fn skip_blanks(&mut self) {
        loop {
            match self.peek(0) {
                b' ' | b'\t' | b'\n' | b'\r' => self.at += 1,
                b';' => _ = self.run(|byte| byte != b'\n' && byte != b'\r'),
                b'/' if self.peek(1) == b'*' => match self.text[self.at + 2..].find("*/") {
                    Some(length) => self.at += length + 4,
                    None => return,
                },
                _ => return,
            }
        }
    }

    fn kind(&mut self) -> Kind {
        let (start, first) = (self.at, self.peek(0));
        if start == self.text.len() {
            return Kind::End;
        }
        if NAME_BYTES[usize::from(first)] {
            self.name();
            if self.eat(b':') {
                return Kind::Label;
            }
            if !matches!(first, b'0'..=b'9' | b'-' | b'$') {
                return Kind::Word;
            }
        }
        let run_end = std::mem::replace(&mut self.at, start + 1);
        let kind = self.after_first_byte(first);
        if self.at < run_end && !self.peek(0).is_ascii_alphabetic() {
            // Something like `1-2-3` is one bad word, so that its end is not sought once for each part.
            self.at = run_end;
            return Kind::Word;
        }
        kind
    }

    fn after_first_byte(&mut self, first: u8) -> Kind {
        match first {
            b'%' => self.after_sigil(Kind::Local, first),
            b'@' => self.after_sigil(Kind::Global, first),
            b'$' => self.after_sigil(Kind::Comdat, first),
            b'"' => match self.rest_of_string(Kind::String) {
                Kind::String if self.eat(b':') => Kind::Label,
                kind => kind,
            },
            b'0'..=b'9' => self.rest_of_number(first),
            b'-' | b'+' if self.peek(0).is_ascii_digit() => self.rest_of_number(first),
            b'!' if self.digits() => Kind::MetadataNumber,
            b'!' if self.run(|byte| is_name_byte(byte) || byte == b'\\') => Kind::MetadataName,
            b'#' if self.digits() => Kind::Group,
            b'#' if self.name() => Kind::Record,
            b'^' if self.digits() => Kind::Summary,
            b'/' if self.eat(b'*') => {
                self.at = self.text.len();
                Kind::Unclosed
            }
            _ => {
                self.at = self.text.ceil_char_boundary(self.at);
                Kind::Mark(first)
            }
        }
    }

    fn after_sigil(&mut self, kind: Kind, sigil: u8) -> Kind {
        if self.eat(b'"') {
            self.rest_of_string(kind)
        } else if self.digits() || self.name() {
            kind
        } else {
            Kind::Mark(sigil)
        }
    }

    fn rest_of_string(&mut self, kind: Kind) -> Kind {
        let Some(length) = self.text[self.at..].find('"') else { return Kind::Unclosed };
        self.at += length + 1;
        kind
    }

    fn rest_of_number(&mut self, first: u8) -> Kind {
        if first == b'0' && self.eat(b'x') {
            self.run(|byte| byte.is_ascii_alphanumeric());
            return Kind::Float;
        }
        self.digits();
        if !self.eat(b'.') {
            return Kind::Int;
        }
        self.digits();
        let marks = if matches!(self.peek(1), b'-' | b'+') { 2 } else { 1 };
        if matches!(self.peek(0), b'e' | b'E') && self.peek(marks).is_ascii_digit() {
            self.at += marks;
            self.digits();
        }
        Kind::Float
    }
}
