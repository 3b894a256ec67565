//! A function's parameters as they are written: required ones, `&optional`, `&key` and `:inout`.

use clsl_base::{Fault, Symbol, known, words};

use crate::check::Checker;
use crate::syntax::{Form, List};

/// How a call gives a parameter its argument.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Passing {
    Required,
    Optional,
    Key,
}

/// One parameter of a function.
#[derive(Clone, Copy)]
pub(super) struct Formal {
    /// The name alone, or the list of the name, the type and the options.
    pub form: Form,
    pub name: Form,
    /// The parameter's type. If there is none, the function is generic.
    pub ty: Option<Form>,
    pub is_inout: bool,
    pub passing: Passing,
    /// The form that gives its value if the call does not.
    pub default: Option<Form>,
    /// The variable that says whether the call gave it a value.
    pub supplied: Option<Form>,
}

impl Checker<'_> {
    pub(in crate::check) fn parameter_list(&self, form: Form) -> Result<List, Fault> {
        let list = self.forms().list(form).ok_or_else(|| {
            self.fault(form, "a list of parameters must stand here")
                .help("write `((name type) ...)`, or `()` for none")
        })?;
        match list.get(1).and_then(|second| self.forms().symbol(second)) {
            Some(second) if self.lower.module.names.is_keyword(second) => Err(self
                .fault(form, "this is a list of parameters, each a list itself")
                .help("write a second pair of parentheses, as in `((n :int))`")),
            _ => Ok(list),
        }
    }

    /// Calls `each` with every parameter of a list, or with the form and the error of a malformed one.
    pub(super) fn read_formals(
        &self,
        list: List,
        each: &mut dyn FnMut(Result<Formal, (Form, Fault)>),
    ) {
        let mut passing = Passing::Required;
        for form in list.iter() {
            match self.forms().symbol(form).filter(|word| self.name(*word).starts_with('&')) {
                Some(marker) => match self.section(marker, form, passing) {
                    Ok(next) => passing = next,
                    Err(fault) => each(Err((form, fault))),
                },
                None if passing == Passing::Required => {
                    each(self.required_formal(form).map_err(|fault| (form, fault)));
                }
                None => {
                    let head = self.forms().list(form).and_then(|list| list.get(0));
                    let formal = self.defaulted(form, passing);
                    each(formal.map_err(|fault| (head.unwrap_or(form), fault)));
                }
            }
        }
    }

    /// The parameters of a list, or `None` if any is malformed.
    pub(super) fn formals(&self, list: List) -> Option<Vec<Formal>> {
        let mut formals = Some(Vec::with_capacity(list.len()));
        self.read_formals(list, &mut |formal| match (formal, &mut formals) {
            (Ok(formal), Some(formals)) => formals.push(formal),
            _ => formals = None,
        });
        formals
    }

    /// How the parameters after `marker` are passed. `before` is how the preceding ones are passed.
    fn section(&self, marker: Symbol, form: Form, before: Passing) -> Result<Passing, Fault> {
        let next = match marker {
            known::AND_OPTIONAL => Passing::Optional,
            known::AND_KEY => Passing::Key,
            _ => {
                let name = self.name(marker);
                let help = words::suggest(name, ["&optional", "&key"]).unwrap_or_else(|| {
                    "it takes `&optional` and `&key` only; read a uniform of `define-uniform`, or write a macro"
                        .to_owned()
                });
                return Err(self.fault(form, format!("a function takes no `{name}`")).help(help));
            }
        };
        if next > before {
            return Ok(next);
        }
        Err(self
            .fault(form, format!("`{}` cannot stand here", self.name(marker)))
            .help("write the required parameters, then `&optional` once, and then `&key` once"))
    }

    /// `name` or `(name type)`, and either with `:inout t` at its end.
    #[inline]
    fn required_formal(&self, form: Form) -> Result<Formal, Fault> {
        let mut formal = Formal {
            form,
            name: form,
            ty: None,
            is_inout: false,
            passing: Passing::Required,
            default: None,
            supplied: None,
        };
        if self.forms().symbol(form).is_some() {
            return Ok(formal);
        }
        let Some(([name, second], rest)) = self.forms().list(form).and_then(List::split) else {
            return Err(self.malformed(form, "a parameter", "(name type)"));
        };
        let qualifier = self.forms().symbol(name).map(|word| self.name(word));
        if let (Some("inout" | "out"), Some([ty])) = (qualifier, rest.exactly())
            && self
                .forms()
                .symbol(second)
                .is_some_and(|word| !self.lower.module.names.is_keyword(word))
        {
            let (name, ty) = (self.lower.brief(second), self.lower.brief(ty));
            let fault = self.fault(form, "a parameter starts with its name");
            return Err(fault.help(format!("write `({name} {ty} :inout t)`")));
        }
        formal.name = name;
        let mut options = rest;
        if self.forms().symbol(second) == Some(known::KEY_INOUT) {
            options = self.forms().list(form).unwrap_or_default().skip(1);
        } else {
            formal.ty = Some(second);
        }
        if let Some(first) = options.get(0) {
            if !self.forms().symbol(first).is_some_and(|key| self.name(key).starts_with(':')) {
                return Err(self.malformed(form, "a parameter", "(name type)"));
            }
            let [inout] = self.options(options, [known::KEY_INOUT], "a parameter")?;
            formal.is_inout = self.switch_option(inout, ":inout")?;
        }
        Ok(formal)
    }

    /// `((name type) default [supplied])`.
    fn defaulted(&self, form: Form, passing: Passing) -> Result<Formal, Fault> {
        let list = self.forms().list(form).unwrap_or_default();
        let parts = list.split().filter(|(_, rest)| rest.len() <= 1);
        if let Some(([head, default], rest)) = parts
            && self.forms().list(head).is_some_and(|head| !head.is_empty())
            && let formal @ Formal { ty: Some(_), .. } = self.required_formal(head)?
        {
            return Ok(Formal { passing, default: Some(default), supplied: rest.get(0), ..formal });
        }
        let marker = if passing == Passing::Key { "&key" } else { "&optional" };
        Err(self
            .fault(form, format!("a parameter after `{marker}` needs a type and a default"))
            .help("write `((name type) default)`, as in `((gain :float) 1.0)`"))
    }

    /// How a function with these parameters is called, as in `(blur image [radius] [:gain gain])`.
    #[cold]
    pub(super) fn call_usage(&self, function: Symbol, formals: &[Formal]) -> String {
        let mut usage = format!("({}", self.name(function));
        for formal in formals {
            let name = self.formal_name(formal);
            usage += &match formal.passing {
                Passing::Required => format!(" {name}"),
                Passing::Optional => format!(" [{name}]"),
                Passing::Key => format!(" [:{name} {name}]"),
            };
        }
        usage + ")"
    }

    pub(super) fn formal_name(&self, formal: &Formal) -> &str {
        self.forms().symbol(formal.name).map_or("", |name| self.name(name))
    }
}
