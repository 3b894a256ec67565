//! Finds global functions: the user's, the primitives, and those of the prelude.

use clsl_base::words;

use super::primitives::Primitive;
use super::trouble::{Run, Trouble};
use super::value::{Kind, NIL, Origin, Value};
use super::{GlobalKind, Lisp, Macro, derived, special};
use crate::syntax::{Form, List};

/// Each definition starts a line, so that it is found without reading the others.
const PRELUDE: &str = include_str!("prelude.lisp");
const DEFINITION: &str = "\n(defun ";

/// Standard functions that the standard allows to behave exactly like another, each with that other function.
const SYNONYMS: &[(&str, &str)] = &[
    ("delete", "remove"),
    ("delete-if", "remove-if"),
    ("delete-if-not", "remove-if-not"),
    ("delete-duplicates", "remove-duplicates"),
    ("nreconc", "revappend"),
    ("nunion", "union"),
    ("nintersection", "intersection"),
    ("nset-difference", "set-difference"),
    ("stable-sort", "sort"),
    ("svref", "aref"),
    ("char", "aref"),
    ("schar", "aref"),
    ("first", "car"),
    ("rest", "cdr"),
    ("not", "null"),
    ("eq", "eql"),
    ("arrayp", "vectorp"),
];

/// The name that a standard function is defined under.
pub(super) fn canonical(name: &str) -> &str {
    SYNONYMS.iter().find(|(synonym, _)| *synonym == name).map_or(name, |(_, defined)| defined)
}

fn prelude_definition(name: &str) -> Option<&'static str> {
    let rest = &PRELUDE[PRELUDE.find(&format!("{DEFINITION}{name} "))? + 1..];
    Some(rest.find(DEFINITION).map_or(rest, |end| &rest[..end]))
}

/// The name of every function and form that macro code may use.
pub fn operator_names() -> impl Iterator<Item = &'static str> {
    let prelude = PRELUDE.split(DEFINITION).skip(1).filter_map(|text| text.split(' ').next());
    (special::names().chain(derived::names()).chain(Primitive::names()).chain(prelude))
        .chain(SYNONYMS.iter().map(|(synonym, _)| *synonym))
        .filter(|name| !name.starts_with('%'))
}

/// What to write for the parts of Common Lisp that are left out.
fn advice(name: &str) -> Option<&'static str> {
    Some(match name {
        "print"
        | "princ"
        | "prin1"
        | "write"
        | "write-line"
        | "write-string"
        | "write-char"
        | "terpri"
        | "read"
        | "read-line"
        | "open"
        | "load"
        | "with-open-file"
        | "warn"
        | "with-output-to-string"
        | "read-from-string" => {
            "macro code has no streams: make text with `(format nil ..)`, and show it with `error`"
        }
        "random" | "get-universal-time" | "get-internal-real-time" => {
            "a macro must expand the same way each time: compute from a seed"
        }
        "catch" | "throw" | "unwind-protect" | "handler-case" | "handler-bind"
        | "ignore-errors" | "restart-case" | "signal" => {
            "an error ends the expansion: to leave a form, write `block` and `return-from`"
        }
        "defun" | "defparameter" | "defconstant" | "defvar" | "defmacro" => {
            "define it at top level, or bind it with `let`, `labels` or `macrolet`"
        }
        "defstruct" | "defclass" | "make-instance" | "get" | "symbol-plist" => {
            "keep the data in a list, a vector or a hash table"
        }
        "eval" | "compile" | "symbol-value" => "put the form in the expansion",
        _ => return None,
    })
}

/// What a global function's name stands for.
pub(super) enum Definition {
    User(Form, List),
    Ready(Value),
    Prelude(&'static str),
}

impl Lisp<'_> {
    /// Finds the global function `name`. The user's definitions take priority in the user's code,
    /// and come last in the prelude's.
    pub(super) fn definition(&mut self, name: Value) -> Option<Definition> {
        let symbol = name.symbol()?;
        let user = self.globals.function(symbol).map(|(list, body)| Definition::User(list, body));
        if user.is_some() && name.origin != Origin::None && self.sees(GlobalKind::Function, name) {
            return user;
        }
        if let Some(function) = self.state.provided.get(&symbol) {
            return Some(Definition::Ready(*function));
        }
        let text = canonical(self.names.name(symbol));
        if let Some(primitive) = Primitive::named(text) {
            let function = Value::new(Kind::Primitive(primitive));
            self.state.provided.insert(symbol, function);
            return Some(Definition::Ready(function));
        }
        self.state.heap.steps += 200;
        prelude_definition(text).map(Definition::Prelude).or(user)
    }

    pub(super) fn function(&mut self, name: Value) -> Run<Value> {
        match (self.definition(name), name.symbol()) {
            (Some(Definition::Ready(function)), _) => Ok(function),
            (Some(Definition::User(list, body)), _) => self.user_function(name, list, body, false),
            (Some(Definition::Prelude(text)), Some(symbol)) => {
                let form = self.read_own(text)?;
                let forms = &self.state.template_forms;
                let definition = self.state.heap.import(forms, form, |_| Origin::None);
                let lambda = self.template("(%lambda ,@0)", &[self.split(definition)?.1])?;
                let function = self.compile(lambda, None)?;
                self.state.provided.insert(symbol, function);
                Ok(function)
            }
            _ => Err(self.undefined(name, &[])),
        }
    }

    /// Compiles a macro into a function that takes a call and returns its expansion.
    pub(super) fn expander(&mut self, definition: Macro) -> Run<Value> {
        self.user_function(definition.name.into(), definition.lambda_list, definition.body, true)
    }

    fn user_function(&mut self, name: Value, list: Form, body: List, is_macro: bool) -> Run<Value> {
        if let Some(function) = self.state.compiled.get(&list) {
            return Ok(*function);
        }
        let parameters = self.state.heap.import(self.forms, list, Origin::Code);
        let body = self.state.heap.import_list(self.forms, body, NIL, Origin::Code);
        let lambda = match is_macro {
            true => self.template("(%expander ,0 ,1 ,@2)", &[name, parameters, body])?,
            false => self.template("(%lambda ,0 ,1 ,@2)", &[name, parameters, body])?,
        };
        let function = self.compile(Value { origin: parameters.origin, ..lambda }, None)?;
        self.state.compiled.insert(list, function);
        Ok(function)
    }

    /// The function that computes a global variable's first value.
    pub(super) fn initializer(&mut self, form: Form) -> Run<Value> {
        let form = self.state.heap.import(self.forms, form, Origin::Code);
        let lambda = self.template("(lambda () ,0)", &[form])?;
        self.compile(lambda, None)
    }

    pub(super) fn undefined(&self, name: Value, locals: &[&str]) -> Trouble {
        let text = self.name(name);
        let standard: Vec<&str> = operator_names().collect();
        let help = advice(text)
            .map(str::to_owned)
            .or_else(|| self.elsewhere(GlobalKind::Function, name))
            .or_else(|| words::suggest(text, locals.iter().chain(&standard)))
            .unwrap_or_else(|| {
                "define it with a top-level `defun`, or quote the form if it is shader code".into()
            });
        Trouble::new(format!("macro code has no function `{text}`")).help(help).at(name)
    }
}
