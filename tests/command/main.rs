//! Runs the `bezoar` binary as a user does.

mod contract;
mod messages;
mod modules;
mod pipeline;
mod reduce;
mod semantics;
mod tools;

use std::io::{Seek, Write};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// A function of one `i8` whose result is `%r = {operation}`.
fn function(name: &str, operation: &str) -> String {
    format!("define i8 @{name}(i8 noundef %x) {{\n  %r = {operation}\n  ret i8 %r\n}}\n")
}

fn pair(suffix: &str, source: &str, target: &str) -> String {
    function(&format!("src{suffix}"), source) + &function(&format!("tgt{suffix}"), target)
}

fn valid(suffix: &str) -> String {
    pair(suffix, "mul i8 %x, 2", "shl i8 %x, 1")
}

fn invalid(suffix: &str) -> String {
    pair(suffix, "add i8 %x, 1", "add nsw i8 %x, 1")
}

/// A pair that turns on the meaning of inline assembly.
fn undecided(suffix: &str) -> String {
    pair(suffix, r#"call i8 asm "nop", "=r,0"(i8 %x)"#, "add i8 %x, 0")
}

/// A temporary folder to run in.
struct Folder(TempDir);

impl Folder {
    fn with<T: AsRef<[u8]>>(files: &[(&str, T)]) -> Self {
        let folder = TempDir::new().unwrap();
        for (name, contents) in files {
            let path = folder.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, contents).unwrap();
        }
        Self(folder)
    }

    /// Adds a shell script that can be run.
    fn script(self, name: &str, body: &str) -> Self {
        // Were it written by this process, another test's child could hold it open, and so busy.
        let mut write = Command::new("sh");
        write.args(["-c", r#"printf '#!/bin/sh\n%s\n' "$1" > "$0" && chmod +x "$0""#, name, body]);
        assert!(write.current_dir(&self.0).status().unwrap().success());
        self
    }

    /// `bezoar check`, with the arguments split at spaces.
    fn command(&self, args: &str) -> Command {
        self.bezoar(&format!("check {args}"))
    }

    fn run(&self, args: &str) -> Outcome {
        Outcome::of(&mut self.bezoar(args))
    }

    /// `bezoar`, with the arguments split at spaces.
    fn bezoar(&self, args: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_bezoar"));
        command.args(args.split_whitespace()).current_dir(&self.0);
        command.env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
        command
    }

    fn text(&self, args: &str) -> Outcome {
        Outcome::of(&mut self.command(args))
    }

    fn json(&self, args: &str) -> Outcome {
        Outcome::of(self.command(args).arg("--format=json"))
    }

    fn json_from_stdin(&self, args: &str, input: &str) -> Outcome {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(input.as_bytes()).unwrap();
        file.rewind().unwrap();
        Outcome::of(self.command(args).arg("--format=json").stdin(file))
    }
}

/// A folder with the one file `a.ll`.
fn file(contents: impl AsRef<[u8]>) -> Folder {
    Folder::with(&[("a.ll", contents)])
}

#[derive(Debug)]
struct Outcome {
    status: i32,
    out: String,
    errors: String,
}

impl Outcome {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code().expect("it was not killed"), out, errors }
    }

    fn rows(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    fn column(&self, key: &str) -> Vec<String> {
        self.rows().iter().map(|row| row[key].as_str().unwrap().to_owned()).collect()
    }

    /// Checks the exit status, and each row as `FUNCTION VERDICT`.
    #[track_caller]
    fn is(&self, status: i32, rows: &[&str]) -> &Self {
        let found = self.column("function").into_iter().zip(self.column("verdict"));
        let found: Vec<_> = found.map(|(function, verdict)| format!("{function} {verdict}")).collect();
        assert!(self.status == status && found == rows, "expected {status} {rows:?}, but got {self:#?}");
        self
    }

    #[track_caller]
    fn says(&self, message: &str) -> &Self {
        assert!(self.errors.contains(message), "expected `{message}` in\n{}", self.errors);
        self
    }
}
