//! Finds an invocation of `clsl!` in a Rust file that is being edited, and takes its text out.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use clsl_rust::tokens::{Position, Ruler, glue, is_punct, split_attribute, string_code};
use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};

use super::ReloadError;

/// What is known of the invocation that made a program.
pub struct Invocation {
    path: PathBuf,
    program: String,
    /// The modules around it, from the crate's root.
    modules: Vec<String>,
    /// The modules and functions around it in its file, once it has been found.
    scope: Option<Vec<Scope>>,
    /// Where it was last seen.
    line: usize,
}

#[derive(Clone, PartialEq)]
enum Scope {
    Module(String),
    Function(String),
    MacroRules(String),
}

/// An invocation of any macro, since `clsl!` may have been renamed.
struct Candidate {
    name: String,
    line: usize,
    scope: Vec<Scope>,
    body: Group,
}

fn candidates(file: TokenStream) -> Vec<Candidate> {
    let (mut pending, mut found) = (vec![(file, Vec::new())], Vec::new());
    while let Some((stream, scope)) = pending.pop() {
        let tokens: Vec<_> = stream.into_iter().collect();
        // An item's name comes before its braces, and perhaps long before.
        let mut item = None;
        for (index, token) in tokens.iter().enumerate() {
            match (&tokens[..index], token) {
                ([.., TokenTree::Ident(word)], TokenTree::Ident(name))
                    if word == "mod" || word == "fn" =>
                {
                    let name = name.to_string();
                    item = Some(if word == "mod" {
                        Scope::Module(name)
                    } else {
                        Scope::Function(name)
                    });
                }
                (
                    [.., TokenTree::Ident(word), bang, TokenTree::Ident(name)],
                    TokenTree::Group(body),
                ) if word == "macro_rules" && is_punct(bang, '!') => {
                    pending.push((
                        body.stream(),
                        [&scope[..], &[Scope::MacroRules(name.to_string())]].concat(),
                    ));
                }
                (before, TokenTree::Group(body)) => {
                    let inner =
                        if body.delimiter() == Delimiter::Brace { item.take() } else { None };
                    if let [.., TokenTree::Ident(name), bang] = before
                        && is_punct(bang, '!')
                    {
                        let (line, scope) = (name.span().start().line, scope.clone());
                        found.push(Candidate {
                            name: name.to_string(),
                            line,
                            scope,
                            body: body.clone(),
                        });
                    }
                    pending.push((body.stream(), scope.iter().cloned().chain(inner).collect()));
                }
                _ if is_punct(token, ';') => item = None,
                _ => {}
            }
        }
    }
    found
}

impl Invocation {
    /// `line` and `module` are as they were when the program was built.
    pub fn find(
        path: &Path,
        text: &str,
        line: usize,
        module: &str,
        program: &str,
    ) -> Result<Self, ReloadError> {
        // The last ones are the macro's own.
        let mut modules: Vec<_> = module.split("::").map(str::to_owned).collect();
        modules.truncate(modules.iter().rposition(|name| name.starts_with("__clsl_")).unwrap_or(0));
        let mut invocation =
            Self { path: path.into(), program: program.into(), modules, scope: None, line };
        // A file that is broken now may be mended, but a macro's output will never be in it.
        match invocation.extract(text) {
            Err(error @ ReloadError::MadeByMacro { .. }) => Err(error),
            _ => Ok(invocation),
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The shader code in `file`, with each form at the line and column that it has there.
    pub fn extract(&mut self, file: &str) -> Result<String, ReloadError> {
        // proc-macro2 keeps each text that a thread has read for as long as the thread lives.
        let extracted = std::thread::scope(|scope| {
            std::thread::Builder::new()
                .spawn_scoped(scope, || self.extract_here(file))
                .map(|thread| thread.join())
        });
        extracted
            .map_err(ReloadError::Thread)?
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    fn fault(&self, line: usize, message: &str) -> ReloadError {
        ReloadError::Rust { path: self.path.clone(), line, message: message.into() }
    }

    fn extract_here(&mut self, file: &str) -> Result<String, ReloadError> {
        // rustc reads a file so too.
        let tokens = file.replace("\r\n", "\n").parse::<TokenStream>().map_err(|error| {
            let message =
                "Rust cannot read this file: look for an unclosed bracket, string or comment";
            self.fault(error.span().start().line, message)
        })?;
        let best = candidates(tokens).into_iter().map(|one| (self.likeness(&one), one));
        let best =
            best.filter(|(likeness, _)| likeness.is_some()).max_by_key(|(likeness, _)| *likeness);
        let Some((_, found)) = best else {
            return Err(self.fault(
                self.line,
                &format!("the `clsl!` that defined `{}` is gone", self.program),
            ));
        };
        if let Some(Scope::MacroRules(name)) =
            found.scope.iter().find(|one| matches!(one, Scope::MacroRules(_)))
        {
            return Err(ReloadError::MadeByMacro {
                program: self.program.clone(),
                name: name.clone(),
            });
        }
        (self.line, self.scope) = (found.line, Some(found.scope));
        text_of(&found.body).map_err(|(line, message)| self.fault(line, &message))
    }

    /// How surely a candidate is this invocation, by signs that each outweigh those after them.
    fn likeness(&self, candidate: &Candidate) -> Option<([bool; 6], Reverse<usize>)> {
        let text = text_of(&candidate.body).unwrap_or_default().to_lowercase();
        let words: Vec<_> = text
            .split(|letter: char| letter.is_whitespace() || "()".contains(letter))
            .filter(|word| !word.is_empty())
            .collect();
        let defines = words.windows(2).any(|pair| {
            matches!(pair[0], "define-program" | "define-ray-program" | "define-shader")
                && Some(pair[1]) == self.program.rsplit(':').next()
        });
        let in_macro = candidate.scope.iter().any(|one| matches!(one, Scope::MacroRules(_)));
        let is_exact = self.scope.is_none() && candidate.line == self.line;
        let modules = candidate.scope.iter().filter_map(|one| match one {
            Scope::Module(name) => Some(name.clone()),
            _ => None,
        });
        let modules: Vec<_> = modules.collect();
        // Another module's or function's shader of this name is another shader.
        let in_place = self
            .scope
            .as_ref()
            .map_or(self.modules.ends_with(&modules), |own| *own == candidate.scope);
        let is_clsl = candidate.name == "clsl";
        let is_deepest = self.modules.last().is_some_and(|last| modules.last() == Some(last));
        let signs = [
            is_exact && (defines || in_macro),
            defines && !in_macro,
            is_exact,
            in_macro,
            is_deepest,
            is_clsl,
        ];
        let is_possible =
            (in_place || in_macro && self.scope.is_none()) && (defines || is_clsl || is_exact);
        is_possible.then_some((signs, Reverse(candidate.line.abs_diff(self.line))))
    }
}

/// Measures the tokens that proc-macro2 has read from a file's text.
struct Lines;

impl Ruler for Lines {
    fn measure(&self, span: Span) -> [Position; 2] {
        [span.start(), span.end()].map(|at| Position { line: at.line, column: at.column + 1 })
    }
}

/// The text that the macro makes of `body`, or the line of what it would refuse, and why.
fn text_of(body: &Group) -> Result<String, (usize, String)> {
    let tokens: Vec<_> = body.stream().into_iter().collect();
    let mut code = &tokens[..];
    while let Some((_, rest)) = split_attribute(code) {
        code = rest;
    }
    if let [literal] = code
        && let Some(text) = string_code(literal, Lines.measure(literal.span())[0])
    {
        return Ok(text);
    }
    let glued = glue(code, &Lines);
    match glued.errors.into_iter().next() {
        Some((span, message)) => Err((span.start().line, message)),
        None => Ok(glued.text),
    }
}
