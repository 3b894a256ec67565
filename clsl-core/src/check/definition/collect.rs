//! Finds the definitions in a source, and gives each its names.

use clsl_base::{DiagnosticKind, Fault, Faults, Id, Symbol, known, limits, words};

use crate::builtins::Prelude;
use crate::check::table::DEFINERS;
use crate::check::{Checker, Definition, DefinitionKind, Facet, Namespace};
use crate::syntax::{self, Form, List};

/// The top-level forms of sources that are loaded together.
struct Batch {
    /// The first of its definitions. Those before may be replaced, and these may not.
    first: usize,
    prelude: Option<Prelude>,
    /// Calls of what may be macros, each with how many expansions made it.
    calls: Vec<(Form, u32)>,
    replaces: bool,
    is_expanding: bool,
}

impl Checker<'_> {
    pub fn is_definer(head: Symbol) -> bool {
        DEFINERS.iter().any(|(definer, _)| *definer == head)
    }

    /// The forms of a text, unless it has a fault.
    pub fn read(&mut self, name: &str, text: &str) -> Option<List> {
        let mut faults = Faults::default();
        let forms = match self.sources.add(name, text) {
            Ok(base) => syntax::read(
                text,
                base,
                self.lower.forms,
                &mut self.lower.module.names,
                &mut faults,
            ),
            Err(fault) => {
                faults.push(fault);
                List::default()
            }
        };
        let whole = !faults.has_errors();
        self.faults.append(faults);
        whole.then_some(forms)
    }

    /// Adds the definitions among top-level forms. Says whether earlier ones must be checked again.
    pub fn collect(&mut self, sources: &[List]) -> bool {
        // A file that is loaded again may import more, and so change what its importers see.
        let sees_more = self.definitions.files.has_reread() && self.definitions.has_shadows();
        self.collect_for(sources, None) || sees_more
    }

    /// A function of a prelude, which is read now if it has not been.
    pub(in crate::check) fn prelude_function(
        &mut self,
        prelude: Prelude,
        name: &str,
    ) -> Option<Id<Definition>> {
        let name = self.lower.module.names.intern(name);
        if self.definitions.find(Namespace::Prelude(prelude), name).is_none() {
            let (file, text) = prelude.source();
            let forms = self.read(file, text)?;
            self.collect_for(&[forms], Some(prelude));
        }
        self.definitions.find(Namespace::Prelude(prelude), name)
    }

    pub(super) fn collect_for(&mut self, sources: &[List], prelude: Option<Prelude>) -> bool {
        let mut batch = Batch {
            first: self.definitions.all.len(),
            prelude,
            calls: Vec::new(),
            replaces: false,
            is_expanding: false,
        };
        self.definitions.reserve(sources.iter().map(|forms| forms.len()).sum());
        for form in sources.iter().flat_map(|forms| forms.iter()) {
            self.top_level(form, 0, &mut batch);
        }
        // A macro may follow its call, and may itself come out of another's.
        batch.is_expanding = true;
        let (mut expanded, mut rounds) = (true, 0);
        while std::mem::take(&mut expanded) {
            for (call, depth) in std::mem::take(&mut batch.calls) {
                if self.faults.is_full() {
                    break;
                }
                self.lisp.refuel();
                // A call that waits for its macro is as deep as the expansions that make that.
                let (before, depth) = (batch.calls.len(), depth.max(rounds));
                self.top_level_call(call, depth, &mut batch);
                expanded |= batch.calls.get(before) != Some(&(call, depth));
            }
            rounds += 1;
        }
        for (call, _) in batch.calls.into_iter().take(limits::ERRORS) {
            self.faults.push(self.not_a_definition(call));
        }
        batch.replaces
    }

    fn top_level(&mut self, form: Form, depth: u32, batch: &mut Batch) {
        let Some((head, rest)) = self.forms().call(form) else {
            if self.forms().symbol(form) != Some(known::NIL) && !self.faults.is_full() {
                self.faults.push(self.not_a_definition(form));
            }
            return;
        };
        match DEFINERS.iter().find(|(definer, _)| *definer == head) {
            Some(&(_, kind)) => {
                if let Err(fault) = self.add_definition(kind, form, rest, batch) {
                    self.faults.push(fault);
                }
            }
            None if head == known::PROGN => {
                rest.iter().for_each(|form| self.top_level(form, depth + 1, batch))
            }
            // Those in the text were followed when it was read.
            None if head == known::IMPORT && batch.is_expanding => self.faults.push(
                self.fault(form, "a macro cannot expand to an `import`")
                    .help("write the `import` in the file itself"),
            ),
            None if head == known::IMPORT => {}
            None if head == known::DEFPACKAGE || head == known::IN_PACKAGE => {}
            None => batch.calls.push((form, depth)),
        }
    }

    /// Expands a call and the calls that come of it, on one tank of fuel, if it names a macro.
    fn top_level_call(&mut self, call: Form, depth: u32, batch: &mut Batch) {
        let mut pending = vec![(call, depth)];
        while let Some((call, depth)) = pending.pop() {
            let Some(definition) = self.macro_called(call) else {
                match self.forms().call_of(call, known::DEFINE_MODIFY_MACRO) {
                    Some(rest) => match self.modify_macro(call, rest) {
                        Ok(form) => self.top_level(form, depth + 1, batch),
                        Err(fault) => self.faults.push(fault),
                    },
                    None => batch.calls.push((call, depth)),
                }
                continue;
            };
            let expansion = if depth < limits::NESTING {
                self.run_macro(definition, call)
            } else {
                Err(self.too_deep(call))
            };
            match expansion {
                Ok(form) => {
                    let before = batch.calls.len();
                    self.top_level(form, depth + 1, batch);
                    pending.extend(batch.calls.drain(before..).rev());
                }
                Err(fault) => return self.faults.push(fault),
            }
        }
    }

    #[cold]
    pub(in crate::check) fn too_deep(&self, form: Form) -> Fault {
        self.fault(form, "macro expansion nests deeper here than the limit of 256 levels")
            .kind(DiagnosticKind::Limit)
            .help("look for a macro that expands to a call of itself without end")
    }

    #[cold]
    fn not_a_definition(&self, form: Form) -> Fault {
        let head = self.forms().call(form).map_or("", |(head, _)| self.name(head));
        let macros = self
            .definitions
            .current()
            .filter(|(_, definition)| definition.kind == DefinitionKind::Macro);
        let known = DEFINERS
            .iter()
            .map(|(definer, _)| *definer)
            .chain(macros.map(|(_, definition)| definition.name));
        let help = match head {
            "defmacro" => Some("write `define-macro`".to_owned()),
            "defstruct" => Some("write `define-struct`".to_owned()),
            "deftype" => Some("write `define-type-alias`".to_owned()),
            "defvar" => Some(
                "write `define-uniform` for a shader's variable, or `defparameter` for a macro's"
                    .to_owned(),
            ),
            _ => words::suggest(head, known.map(|name| self.name(name))),
        };
        self.fault(
            form,
            format!(
                "`{}` is no definition, and only definitions stand at top level",
                if head.is_empty() { self.lower.brief(form) } else { format!("({head} ...)") }
            ),
        )
        .help(help.unwrap_or_else(|| {
            "put it in the body of a `define-function` or a `define-shader`".to_owned()
        }))
    }

    fn add_definition(
        &mut self,
        kind: DefinitionKind,
        form: Form,
        rest: List,
        batch: &mut Batch,
    ) -> Result<(), Fault> {
        let Some((name_form, rest)) = rest.split_first() else {
            return Err(self
                .fault(form, "this definition has no name")
                .help("write a symbol after its first word"));
        };
        let name = match self.forms().symbol(name_form) {
            Some(name) if kind == DefinitionKind::Group && self.is_group_name(name) => Ok(name),
            _ if kind == DefinitionKind::Group => Err(self
                .fault(name_form, "a group's name is a keyword")
                .help("write one, such as `:frame`")),
            _ => self.plain_name(name_form, "a definition"),
        };
        let name = name.map_err(|fault| match kind {
            DefinitionKind::Struct if self.forms().list(name_form).is_some() => {
                fault.help("`define-struct` takes no options: write the name alone")
            }
            _ => fault,
        })?;
        let definition = Definition {
            kind,
            name,
            form,
            name_form,
            rest,
            prelude: batch.prelude,
            replaced: false,
        };
        let id = self.definitions.all.push(definition);
        let namespace = batch.prelude.map_or(kind.namespace(), Namespace::Prelude);
        if let Err(fault) = self.claim(namespace, name, name_form, (id, Facet::Itself), batch) {
            self.definitions.all[id].replaced = true;
            return Err(fault.within(self.name(name)));
        }
        if kind == DefinitionKind::Struct {
            self.claim_struct_functions(id, batch);
        }
        if kind == DefinitionKind::Group {
            for (member, index) in self.group_parts(rest).2.iter().zip(0..) {
                let Some(own) = self.leading_name(member) else { continue };
                if let Err(fault) =
                    self.claim(Namespace::Variable, own, member, (id, Facet::Slot(index)), batch)
                {
                    self.faults.push(fault.within(self.name(name)));
                }
            }
        }
        Ok(())
    }

    fn claim_struct_functions(&mut self, id: Id<Definition>, batch: &mut Batch) {
        let Definition { name, name_form, rest, .. } = self.definitions.all[id];
        let name = self.name(name).to_owned();
        let mut functions = vec![
            (["make-", &name].concat(), name_form, Facet::Constructor),
            (["copy-", &name].concat(), name_form, Facet::Copier),
        ];
        for (index, slot) in self.documentation(rest).1.iter().enumerate() {
            if let Some(slot_name) = self.leading_name(slot) {
                functions.push((
                    [&name, "-", self.name(slot_name)].concat(),
                    slot,
                    Facet::Slot(index as u32),
                ));
            }
        }
        for (function, form, facet) in functions {
            let function = self.lower.module.names.intern(&function);
            // A slot written twice is the struct's own fault to report.
            let repeated = matches!(self.definitions.find_facet(Namespace::Function, function), Some((owner, Facet::Slot(_))) if owner == id);
            if !repeated
                && let Err(fault) =
                    self.claim(Namespace::Function, function, form, (id, facet), batch)
            {
                self.faults.push(fault.within(&name));
            }
        }
    }

    fn claim(
        &mut self,
        namespace: Namespace,
        name: Symbol,
        form: Form,
        (id, facet): (Id<Definition>, Facet),
        batch: &mut Batch,
    ) -> Result<(), Fault> {
        let takes_built_in = self.takes_built_in(namespace, name, form)?;
        if let Some((earlier, earlier_facet)) = self.definitions.find_facet(namespace, name) {
            // A later source replaces a whole definition, and never one function of a struct.
            if earlier.index() >= batch.first || earlier_facet != Facet::Itself {
                let first = self.definitions.all[earlier].name_form;
                let note = if earlier_facet == Facet::Itself || namespace == Namespace::Variable {
                    "it is first defined here"
                } else {
                    "this struct has a function of that name"
                };
                return Err(self
                    .fault(form, format!("`{}` is defined twice", self.name(name)))
                    .help("rename one of the two")
                    .note(self.span(first), note));
            }
            self.definitions.replace(earlier);
            batch.replaces = true;
        }
        // Code from an earlier load may have used the built-in that this shadows.
        // So may it have declared a uniform in the group that this fixes.
        batch.replaces |= batch.first > 0 && (takes_built_in || namespace == Namespace::Group);
        // The interpreter knows the built-ins of macro code, and asks only about their names.
        if takes_built_in || namespace == Namespace::LispFunction {
            self.definitions.shadow(namespace, name, self.forms().node(form));
        }
        self.definitions.bind(namespace, name, id, facet);
        Ok(())
    }

    /// The name in `name` or in `(name ...)`.
    pub(in crate::check) fn leading_name(&self, form: Form) -> Option<Symbol> {
        self.forms().call(form).map(|(name, _)| name).or_else(|| self.forms().symbol(form))
    }

    /// A symbol that may name `what`: no keyword, `t` or `nil`.
    pub(in crate::check) fn plain_name(&self, form: Form, what: &str) -> Result<Symbol, Fault> {
        let is_plain = |name: &Symbol| {
            !matches!(*name, known::NIL | known::T)
                && !self.name(*name).starts_with([':', '&'])
                && !self.name(*name).ends_with(':')
        };
        self.forms().symbol(form).filter(is_plain).ok_or_else(|| {
            let help = match self.forms().symbol(form) {
                Some(known::T) => "`t` is the constant for true: choose another name",
                Some(name) if self.name(name).ends_with(':') => {
                    "a colon starts a type, after a space, as in `(gain :float)`"
                }
                _ => "write a symbol, such as `light-count`",
            };
            self.fault(form, format!("`{}` cannot be the name of {what}", self.lower.brief(form)))
                .help(help)
        })
    }
}
