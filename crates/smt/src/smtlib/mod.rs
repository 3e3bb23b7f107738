//! Queries as SMT-LIB: written to files, or decided by another solver.

mod print;

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use bezoar_num::Bits;
use num_bigint::BigUint;
use rustc_hash::FxHashMap;
use wait_timeout::ChildExt;

use crate::{GaveUp, Model, Term, Terms};
use print::Script;

/// Writes the query to `PREFIX-N.smt2`, for the first `N` that is free.
pub(crate) fn emit(terms: &Terms, conjuncts: &[Term], prefix: &Path) -> Result<(), GaveUp> {
    let mut number = 1;
    loop {
        let mut path = prefix.as_os_str().to_owned();
        path.push(format!("-{number}.smt2"));
        match File::create_new(&path)
            .and_then(|mut file| file.write_all(Script::new(terms, conjuncts).to_string().as_bytes()))
        {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
            result => {
                return result
                    .map_err(|error| GaveUp::External(format!("cannot write {}: {error}", path.display())));
            }
        }
    }
}

/// Has `program` decide the query. It gets the script's path as its one argument.
pub(crate) fn ask(
    terms: &Terms,
    conjuncts: &[Term],
    program: &Path,
    deadline: Instant,
) -> Result<Option<Model>, GaveUp> {
    let fail = |cause: String| GaveUp::External(format!("solver `{}` {cause}", program.display()));
    let script = Script::new(terms, conjuncts);
    let text = format!("(set-option :produce-models true)\n{script}{}", script.value_request());
    let output = run(program, &text, deadline)
        .map_err(|error| fail(format!("cannot be run: {error}")))?
        .ok_or(GaveUp::Timeout)?;
    let (verdict, rest) = output.split_once('\n').unwrap_or((&output, ""));
    match verdict.trim() {
        "unsat" => Ok(None),
        "sat" => {
            let (unknowns, literals) = (script.unknowns(), literals(rest));
            if literals.len() != unknowns.len() {
                return Err(fail("gave a model that cannot be read".into()));
            }
            let values: FxHashMap<Term, BigUint> = unknowns.into_iter().zip(literals).collect();
            let value = |term| Some(Bits::from_unsigned(terms.width_of(term), values.get(&term)?.clone()));
            Model::satisfying(terms, conjuncts, value)
                .map(Some)
                .ok_or_else(|| fail("gave a model that does not satisfy the query".into()))
        }
        "" => Err(fail("gave no answer".into())),
        other => Err(fail(format!("answered `{other}`"))),
    }
}

/// All that the program printed, or `None` if it had to be stopped.
fn run(program: &Path, script: &str, deadline: Instant) -> io::Result<Option<String>> {
    let mut input = tempfile::Builder::new().suffix(".smt2").tempfile()?;
    input.write_all(script.as_bytes())?;
    let (mut output, mut errors) = (tempfile::tempfile()?, tempfile::tempfile()?);
    let mut child = Command::new(program)
        .arg(input.path())
        .stdin(Stdio::null())
        .stdout(output.try_clone()?)
        .stderr(errors.try_clone()?)
        .spawn()?;
    if child.wait_timeout(deadline.saturating_duration_since(Instant::now()))?.is_none() {
        child.kill()?;
        return child.wait().map(|_| None);
    }
    output.rewind()?;
    errors.rewind()?;
    io::read_to_string(output.chain(errors)).map(Some)
}

/// The bit-vector literals of a response, in order: `#b101`, `#x5` or `(_ bv5 3)`.
fn literals(response: &str) -> Vec<BigUint> {
    let parse = |token: &str| {
        let (radix, digits) = [("#b", 2), ("#x", 16), ("bv", 10)]
            .into_iter()
            .find_map(|(prefix, radix)| Some((radix, token.strip_prefix(prefix)?)))?;
        BigUint::parse_bytes(digits.as_bytes(), radix)
    };
    response.split(|c: char| c.is_whitespace() || c == '(' || c == ')').filter_map(parse).collect()
}
