//! Finds what the head of a form names, and calls it.

use clsl_base::{DiagnosticKind, Fault, Help, Id, Symbol, known, words};

use super::form::{Located, Use};
use super::special::Site;
use super::{Meaning, NameKind};
use crate::builtins::{self, Kind, Row, foreign, glam};
use crate::check::schedule::Operand;
use crate::check::{Checked, Checker, Resolved, Stop};
use crate::definitions::{Definition, DefinitionKind, Facet, Namespace, is_definer};
use crate::lower::{Argument, Expression, Want};
use crate::syntax::{Datum, Form, List, Node};

impl Checker<'_> {
    pub(super) fn call(
        &mut self,
        head: Form,
        form: Form,
        rest: List,
        usage: Use,
    ) -> Checked<Located> {
        let Some(name) = self.forms().symbol(head) else {
            return self.call_lambda(head, form, rest, usage.want()).map(Located::Values);
        };
        let row = self.code.rows.get(name).unwrap_or_else(|| {
            let row = builtins::find(self.name(name))
                .filter(|row| !matches!(row.kind, Kind::Constant(_) | Kind::Infinity));
            self.code.rows.replace(name, Some(row));
            row
        });
        match row.filter(|row| !self.is_shadowed(row, head)) {
            Some(row) => match self.built_in(Site { row, form, rest }, usage) {
                Err(Stop::Fault(fault)) => Err(self.with_hidden_definition(fault, head).into()),
                located => located,
            },
            None => self.call_defined(name, head, form, rest, usage),
        }
    }

    fn call_defined(
        &mut self,
        name: Symbol,
        head: Form,
        form: Form,
        rest: List,
        usage: Use,
    ) -> Checked<Located> {
        let local = self.local_meaning(head);
        if let Some(Meaning::Function(function)) = local {
            self.begin_arguments(form);
            return self.call_local(function, form, rest).map(Located::Values);
        }
        let (name, is_passed) = match local {
            Some(Meaning::Global(name)) => (name, true),
            _ => (name, false),
        };
        if let Some(definition) =
            self.macro_of(head).filter(|_| self.context.prelude.is_none() && !is_passed)
        {
            let expansion = self.expand(definition, form)?;
            return self.locate(expansion, usage);
        }
        self.begin_arguments(form);
        let namespace = self.context.prelude.map_or(Namespace::Function, Namespace::Prelude);
        let found = match self.definitions.find_facet(namespace, name) {
            None if self.name(name).starts_with(glam::PREFIX) => {
                Some((self.glam_function(name, head)?, Facet::Itself))
            }
            found => found,
        };
        match found {
            Some((definition, Facet::Itself))
                if self.definitions.all[definition].prelude.is_none() =>
            {
                self.call_user(definition, form, rest).map(Located::Values)
            }
            Some((definition, Facet::Itself)) => {
                let arguments = self.arguments(rest)?;
                let values = self.call_prelude(definition, form, &arguments);
                self.recycle(arguments);
                values.map(Located::Values)
            }
            Some((definition, facet)) => {
                self.call_struct_function(definition, facet, form, rest, usage)
            }
            None if name == known::QUASIQUOTE => Err(self
                .fault(form, "a backquote cannot stand here")
                .help("it belongs in the body of a macro")
                .into()),
            None if matches!(name, known::UNQUOTE | known::UNQUOTE_SPLICING) => Err(self
                .fault(form, "a comma stands only inside a backquote")
                .help("separate arguments with spaces alone")
                .into()),
            // In `sqrt(gain)`, an error has already been reported for the name before the list.
            None if self.context.failed && self.sources.follows_a_name(self.span(form)) => {
                Err(Stop::Silent)
            }
            None => Err(self.undefined(name, head).into()),
        }
    }

    /// The function of a name that starts with `glam:`.
    pub(super) fn glam_function(
        &mut self,
        name: Symbol,
        form: Form,
    ) -> Result<Id<Definition>, Fault> {
        let is_users = self.context.prelude.is_none();
        self.loader().glam_function(name, form, is_users)
    }

    /// Calls a built-in that is written in clsl. Some of its parameters may have no types.
    pub(super) fn call_prelude(
        &mut self,
        definition: Id<Definition>,
        form: Form,
        arguments: &[Argument],
    ) -> Checked<Expression> {
        let Definition { name, rest, .. } = self.definitions.all[definition];
        let parameters = rest.get(0).and_then(|list| self.forms().list(list)).unwrap_or_default();
        let mut operands = Vec::new();
        for (position, (parameter, argument)) in parameters.iter().zip(arguments).enumerate() {
            if self.forms().symbol(parameter).is_some() {
                operands.resize(position, Operand::Plain);
                operands.push(Operand::Value(self.lower.typed(*argument)?.ty));
            }
        }
        let Resolved::Function(routine) = self.require(definition, operands, form)? else {
            return Err(Stop::Silent);
        };
        self.call_with_copies(name, routine, form, arguments)
    }

    fn call_struct_function(
        &mut self,
        definition: Id<Definition>,
        facet: Facet,
        form: Form,
        rest: List,
        usage: Use,
    ) -> Checked<Located> {
        let Resolved::Type(ty) = self.require(definition, Vec::new(), form)? else {
            return Err(Stop::Silent);
        };
        if facet == Facet::Constructor {
            return self.make_struct(ty, form, rest).map(Located::from);
        }
        let function = |checker: &Self| {
            checker
                .forms()
                .call(form)
                .map_or(String::new(), |(head, _)| checker.name(head).to_owned())
        };
        let Some([whole]) = rest.exactly() else {
            let name = function(self);
            return Err(self
                .malformed(
                    form,
                    &format!("`{name}`"),
                    &format!("({name} {})", self.types().spell(ty)),
                )
                .into());
        };
        // Only a slot's accessor names a place. A copy of the struct never does, however the result is used.
        let usage = if matches!(facet, Facet::Slot(_)) { usage } else { Use::Read(Want::One) };
        let base = self.whole(whole, usage)?;
        if self.place_type(base) != ty {
            let (name, found) = (function(self), self.lower.spell(self.place_type(base)));
            let help = match self.place_type(base).is_address() {
                true => format!(
                    "write `(deref {})` for what the pointer reaches",
                    self.lower.brief(whole)
                ),
                false => format!("give it a {}", self.lower.spell(ty)),
            };
            return Err(self
                .fault(
                    whole,
                    format!("`{name}` takes {}, and this is {found}", self.lower.spell(ty)),
                )
                .help(help)
                .into());
        }
        match facet {
            Facet::Slot(position) => {
                self.use_slot(ty, position, form);
                Ok(Located::Place(self.fixed_part(base, position)))
            }
            _ => self.read_place(base, whole).map(Located::from),
        }
    }

    #[cold]
    pub(super) fn undefined(&self, name: Symbol, head: Form) -> Fault {
        let text = self.name(name);
        let own = self
            .code
            .scope
            .names(NameKind::Function)
            .chain(self.definitions.names(Namespace::Function))
            .map(|name| self.name(name));
        let help = if self
            .definitions
            .find(DefinitionKind::LispFunction.namespace(), name)
            .is_some()
        {
            Some("`defun` defines a helper for macro bodies: write `define-function`, with typed parameters, for shader code".to_owned())
        } else if let Some(operand) = text.strip_prefix(['*', '/', '<', '>', '='])
            && operand.starts_with(|first: char| first.is_ascii_digit())
        {
            Some(format!("put a space after the operator: `({} {operand} ...)`", &text[..1]))
        } else if is_definer(name) {
            Some("a definition stands at top level: a `)` may be missing before it, or write `flet` for a local function".to_owned())
        } else if self.definitions.find(Namespace::Shader, name).is_some() {
            Some("it is a shader, which only a program can use: move the shared code to a `define-function`".to_owned())
        } else if let Some(defined) = self.definitions.find(Namespace::Type, name) {
            Some(match self.definitions.all[defined].kind {
                DefinitionKind::Enum => format!(
                    "it is an enum: write `(the {text} :member)`, and choose a member for a number with `case`"
                ),
                DefinitionKind::Flags => {
                    format!("it is a type of flags: write `(flags {text} :flag ...)`")
                }
                _ => format!("it is a type: make a struct with `(make-{text} :slot value ...)`"),
            })
        } else if matches!(
            self.code.scope.find(NameKind::Variable, name),
            Some(Meaning::Passed(_) | Meaning::Failed)
        ) {
            Some(format!("to call a function that was passed, write `(funcall {text} ...)`"))
        } else if self.code.scope.find(NameKind::Variable, name).is_some()
            || builtins::find(text).is_some()
        {
            Some(format!(
                "`{text}` is a value: write it without parentheses, and put an operator first, as in `(+ {text} 1)`"
            ))
        } else {
            None
        };
        let (written, known) = (self.written(), own.chain(builtins::rows().map(|row| row.name)));
        let help = (self.elsewhere(Namespace::Function, head).or(help).map(Help::from))
            .or_else(|| Some(written.translation(head, foreign::function(text)?)))
            .or_else(|| words::correct(text, written.editable(head), known));
        self.fault(head, format!("no function is named `{text}`"))
            .kind(DiagnosticKind::UndefinedFunction)
            .help(help.unwrap_or_else(|| "define it with `define-function`".into()))
    }

    /// The name or the lambda form in `#'name`, `name`, `(lambda ...)` or `#'(lambda ...)`.
    pub(super) fn designated(&self, form: Form) -> Checked<Form> {
        match self.variable_meaning(form) {
            Some(Meaning::Passed(head)) => return Ok(head),
            Some(Meaning::Failed) => return Err(Stop::Silent),
            _ => {}
        }
        let inner = self
            .forms()
            .call_of(form, known::FUNCTION)
            .and_then(List::exactly)
            .map(|[inner]| inner);
        let function = inner.or_else(|| self.forms().quoted(form)).unwrap_or(form);
        let is_function = match self.forms().symbol(function) {
            Some(_) => {
                (self.context.prelude.is_some() || self.macro_of(function).is_none())
                    && self.row_of(function).is_none_or(Row::is_function)
            }
            None => self.forms().call_of(function, known::LAMBDA).is_some(),
        };
        if is_function {
            return Ok(function);
        }
        Err(self.fault(form, format!("`{}` is not a function", self.lower.brief(function)))
            .help("write a function's name, as in `max` or `<`, or a `lambda` form, in which a macro or a special form may stand").into())
    }

    pub(super) fn funcall(&mut self, site: Site, want: Want) -> Checked<Expression> {
        let ([function], rest) = self.leading(site)?;
        let nodes: Vec<Node> = rest.iter().map(|form| self.forms().node(form)).collect();
        self.call_made_up(self.designated(function)?, site.form, nodes, want)
    }

    /// Calls any function with arguments that have already been evaluated.
    pub(super) fn call_with(
        &mut self,
        function: Form,
        form: Form,
        arguments: &[Argument],
        want: Want,
    ) -> Checked<Expression> {
        let seen = self.code.scope.seen();
        let stand_in = |argument: &Argument| {
            let name = self.lower.brief(argument.form);
            let name = self.lower.module.names.unique(&name);
            self.bind(name, Meaning::Evaluated(*argument));
            Node::made(Datum::Symbol(name), self.span(argument.form))
        };
        let nodes = arguments.iter().map(stand_in).collect();
        let values = self.call_made_up(function, form, nodes, want);
        self.code.scope.unwind(seen);
        values
    }

    fn call_made_up(
        &mut self,
        function: Form,
        form: Form,
        mut nodes: Vec<Node>,
        want: Want,
    ) -> Checked<Expression> {
        // The synthesized call must not be treated as an argument of the call that the user wrote.
        self.code.frame.call = None;
        nodes.insert(0, self.forms().node(function));
        let call = Node { datum: self.lower.forms.add_list(&nodes), ..self.forms().node(form) };
        let call = self.lower.forms.add_one(call);
        self.form(call, want)
    }
}
