//! Steps over tokens: expecting them, reading names and numbers, and wording errors.

use std::fmt::Display;
use std::str::FromStr;

use super::lexer::{Kind, Token, token_at};
use super::{Parser, Result, literal};
use crate::{Error, Name, Span, Text, limits};

impl<'a> Parser<'a> {
    /// The text of the current token.
    pub(super) fn current(&self) -> &'a str {
        &self.text[self.token.span.range()]
    }

    /// The current token if it is a word, and otherwise nothing.
    pub(super) fn word(&self) -> &'a str {
        if self.token.kind == Kind::Word { self.current() } else { "" }
    }

    pub(super) fn lookahead(&self) -> Token {
        token_at(self.text, self.token.span.end)
    }

    /// Moves on, and returns the text of the token left behind.
    pub(super) fn bump(&mut self) -> &'a str {
        let text = self.current();
        self.seek(self.token.span.end);
        text
    }

    pub(super) fn seek(&mut self, offset: u32) {
        self.last_end = offset;
        self.token = token_at(self.text, offset);
    }

    /// Runs `read` at another place in the text, and comes back.
    pub(super) fn detour<T>(&mut self, offset: u32, read: impl FnOnce(&mut Self) -> T) -> T {
        let here = (self.token, self.last_end);
        self.seek(offset);
        let result = read(self);
        (self.token, self.last_end) = here;
        result
    }

    /// From the start of `first` to the end of the last token read.
    pub(super) fn since(&self, first: Span) -> Span {
        Span { start: first.start, end: self.last_end.max(first.start) }
    }

    pub(super) fn at(&self, mark: u8) -> bool {
        self.token.kind == Kind::Mark(mark)
    }

    pub(super) fn eat(&mut self, mark: u8) -> bool {
        self.at(mark).then(|| self.bump()).is_some()
    }

    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        (self.word() == word).then(|| self.bump()).is_some()
    }

    /// Eats a comma, unless what follows it is an instruction's metadata.
    pub(super) fn eat_operand_comma(&mut self) -> bool {
        self.at(b',') && self.lookahead().kind != Kind::MetadataName && self.eat(b',')
    }

    pub(super) fn expect(&mut self, mark: u8) -> Result<()> {
        if self.eat(mark) { Ok(()) } else { Err(self.expected(format_args!("`{}`", char::from(mark)))) }
    }

    pub(super) fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(format_args!("`{word}`"))) }
    }

    pub(super) fn expect_kind(&mut self, kind: Kind, what: &str) -> Result<&'a str> {
        if self.token.kind == kind { Ok(self.bump()) } else { Err(self.expected(what)) }
    }

    /// Eats a keyword of the enum `T`.
    pub(super) fn keyword<T: FromStr>(&mut self) -> Option<T> {
        self.word().parse().ok().inspect(|_| _ = self.bump())
    }

    pub(super) fn expect_keyword<T: FromStr>(&mut self, what: &str) -> Result<T> {
        self.keyword().ok_or_else(|| self.expected(what))
    }

    pub(super) fn number<T: FromStr>(&mut self) -> Result<T> {
        let span = self.token.span;
        let digits = self.expect_kind(Kind::Int, "a number")?;
        digits.parse().map_err(|_| Error::new(span, "this number is out of range"))
    }

    pub(super) fn string(&mut self) -> Result<Text> {
        Ok(literal::text(literal::unquote(self.expect_kind(Kind::String, "a string")?)))
    }

    /// Reads a name with a sigil.
    pub(super) fn name(&mut self, kind: Kind, what: &str) -> Result<Name> {
        let span = self.token.span;
        literal::name(&self.expect_kind(kind, what)?[1..], span)
    }

    pub(super) fn parenthesized<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect(b'(')?;
        let inside = read(self)?;
        self.expect(b')')?;
        Ok(inside)
    }

    /// Reads a comma, and then an item.
    pub(super) fn then<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect(b',')?;
        read(self)
    }

    /// Reads an item if `word` comes first.
    pub(super) fn after<T>(
        &mut self,
        word: &str,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        self.eat_word(word).then(|| read(self)).transpose()
    }

    /// Reads items with commas between them, inside the pair of `brackets`.
    pub(super) fn list<T>(
        &mut self,
        brackets: &[u8; 2],
        mut read: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.expect(brackets[0])?;
        let mut items = Vec::new();
        if !self.at(brackets[1]) {
            items.push(read(self)?);
            while self.eat(b',') {
                items.push(read(self)?);
            }
        }
        self.expect(brackets[1])?;
        Ok(items)
    }

    /// Runs `read` one level deeper. Every recursion goes through here, which bounds the stack.
    pub(super) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.reach(1)?;
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// Notes that something goes `levels` deeper than here.
    pub(super) fn reach(&mut self, levels: u32) -> Result<()> {
        self.deepest = self.deepest.max(self.depth + levels);
        if self.depth + levels > limits::NESTING {
            return Err(
                self.error(format!("this is nested deeper than the limit of {} levels", limits::NESTING))
            );
        }
        Ok(())
    }

    pub(super) fn error(&self, message: impl Into<Box<str>>) -> Error {
        Error::new(self.token.span, message)
    }

    #[cold]
    pub(super) fn expected(&self, what: impl Display) -> Error {
        let text = self.current();
        let shown = &text[..text.floor_char_boundary(40)];
        self.error(match self.token.kind {
            Kind::End => format!("expected {what}, found the end of the file"),
            Kind::Unclosed if text.starts_with('/') => "this comment is never closed".into(),
            Kind::Unclosed => "this string is never closed".into(),
            Kind::Mark(byte) if !byte.is_ascii_graphic() => {
                format!("expected {what}, found the character {}", text.escape_unicode())
            }
            _ => format!("expected {what}, found `{}`", shown.lines().next().unwrap_or_default()),
        })
    }
}
