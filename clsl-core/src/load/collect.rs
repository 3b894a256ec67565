//! Finds the definitions in a source, and gives each its names.

use clsl_base::{Fault, Id, Symbol, known, limits, words};

use super::Loader;
use crate::builtins::Prelude;
use crate::builtins::foreign::{self, Foreign};
use crate::definitions::{DEFINERS, Definition, DefinitionKind, Facet, Namespace, defined_by};
use crate::expand::{self, Expander, TopLevel, Visible};
use crate::syntax::{Form, List};

/// Collects the definitions of sources that are loaded together.
struct Collector<'a, 'l> {
    loader: &'a mut Loader<'l>,
    expander: Expander,
    /// The index of the load's first definition. Only the definitions before it may be replaced.
    first: usize,
    /// The prelude that the sources are, or `None` for the user's sources.
    prelude: Option<Prelude>,
    /// The calls that may be macro calls, each with the number of expansions that produced it.
    calls: Vec<(Form, u32)>,
    /// Whether the definitions of earlier loads must be checked again.
    replaces: bool,
    /// Whether the forms being collected come from macros.
    is_expanding: bool,
}

impl Loader<'_> {
    /// Adds the definitions among top-level forms. Says whether earlier ones must be checked again.
    pub fn collect(&mut self, sources: &[List]) -> bool {
        // A file that is loaded again may import more, and so change what its importers see.
        let sees_more = self.definitions.files.has_reread() && self.definitions.has_shadows();
        self.collect_for(sources, None) || sees_more
    }

    pub(super) fn collect_for(&mut self, sources: &[List], prelude: Option<Prelude>) -> bool {
        let first = self.definitions.all.len();
        let collector = Collector {
            loader: self,
            expander: Expander::default(),
            first,
            prelude,
            calls: Vec::new(),
            replaces: false,
            is_expanding: false,
        };
        collector.run(sources)
    }
}

impl Collector<'_, '_> {
    /// Says whether a definition has replaced an earlier one, or may change what one means.
    fn run(mut self, sources: &[List]) -> bool {
        self.loader.definitions.reserve(sources.iter().map(|forms| forms.len()).sum());
        for form in sources.iter().flat_map(|forms| forms.iter()) {
            self.top_level(form, 0);
        }
        // A macro may be defined after its call, or by another macro's expansion, so expand in rounds.
        self.is_expanding = true;
        let (mut expanded, mut rounds) = (true, 0);
        while std::mem::take(&mut expanded) {
            for (call, depth) in std::mem::take(&mut self.calls) {
                if self.loader.faults.is_full() {
                    break;
                }
                self.expander.refuel();
                // A call that had to wait for its macro counts as at least as deep as the
                // expansions that defined the macro.
                let (before, depth) = (self.calls.len(), depth.max(rounds));
                self.top_level_call(call, depth);
                expanded |= self.calls.get(before) != Some(&(call, depth));
            }
            rounds += 1;
        }
        for (call, _) in std::mem::take(&mut self.calls).into_iter().take(limits::ERRORS) {
            self.loader.faults.push(self.not_a_definition(call));
            self.define_as_meant(call);
        }
        self.replaces
    }

    /// Treats another language's definer as the clsl one, so that the uses of the defined name give
    /// no further errors.
    #[cold]
    fn define_as_meant(&mut self, form: Form) {
        let Some((head, rest)) = self.loader.forms.call(form) else { return };
        if let Some(Foreign::Same(meant)) = foreign::definer(self.loader.names.name(head))
            && let Some(kind) = defined_by(self.loader.names.intern(&meant))
        {
            self.loader.faults.distrust(self.loader.forms.span(form));
            self.define(kind, form, rest);
        }
    }

    fn top_level(&mut self, form: Form, depth: u32) {
        let Some((head, rest)) = self.loader.forms.call(form) else {
            if self.loader.forms.symbol(form) != Some(known::NIL) && !self.loader.faults.is_full() {
                self.loader.faults.push(self.not_a_definition(form));
            }
            return;
        };
        // A macro may shadow any definer that is not reserved, so such a form waits with the macro calls.
        match defined_by(head).filter(|kind| kind.is_reserved()) {
            Some(kind) => self.define(kind, form, rest),
            None if head == known::PROGN => {
                rest.iter().for_each(|form| self.top_level(form, depth + 1))
            }
            None if head == known::EVAL_WHEN => match self.check_situations(form, rest) {
                Ok(()) => {
                    for form in self.loader.forms.top_level_body(form).unwrap_or_default().iter() {
                        self.top_level(form, depth + 1);
                    }
                }
                Err(fault) => self.loader.faults.push(fault),
            },
            // Where these forms are written in the text, they were already handled when it was read.
            None if matches!(head, known::IMPORT | known::DEFPACKAGE | known::IN_PACKAGE) => {
                if self.is_expanding {
                    let (word, article) =
                        (known::name(head), if head == known::DEFPACKAGE { "a" } else { "an" });
                    let message = format!("a macro cannot expand to {article} `{word}`");
                    let fault = self.loader.written().fault(form, message);
                    self.loader
                        .faults
                        .push(fault.help(format!("write the `{word}` in the file itself")));
                }
            }
            None => self.calls.push((form, depth)),
        }
    }

    /// Refuses an `eval-when` whose situations are not Lisp's. `rest` follows its head.
    fn check_situations(&self, form: Form, rest: List) -> Result<(), Fault> {
        const SITUATIONS: [&str; 6] =
            [":compile-toplevel", ":load-toplevel", ":execute", "compile", "load", "eval"];
        let written = self.loader.written();
        let usage = "(eval-when (:compile-toplevel :load-toplevel :execute) definition ...)";
        let situations = rest.get(0).and_then(|list| self.loader.forms.list(list));
        for situation in
            situations.ok_or_else(|| written.malformed(form, "`eval-when`", usage))?.iter()
        {
            let name = self.loader.forms.symbol(situation).map_or("", |name| written.name(name));
            if !SITUATIONS.contains(&name) {
                let message =
                    format!("`{}` is not a situation of `eval-when`", written.brief(situation));
                return Err(written.fault(situation, message).help(format!("write `{usage}`")));
            }
        }
        Ok(())
    }

    /// If `call` names a macro, expands it and the calls that it produces, on a single budget of steps.
    fn top_level_call(&mut self, call: Form, depth: u32) {
        let mut pending = vec![(call, depth)];
        while let Some((call, depth)) = pending.pop() {
            let Some(definition) = Visible::new(self.loader.definitions, &TopLevel)
                .macro_called(self.loader.forms, call)
            else {
                if let Some((head, rest)) = self.loader.forms.call(call)
                    && let Some(kind) = defined_by(head)
                {
                    self.define(kind, call, rest);
                    continue;
                }
                match self.loader.forms.call_of(call, known::DEFINE_MODIFY_MACRO) {
                    Some(rest) => {
                        match expand::modify_macro(self.loader.forms, self.loader.names, call, rest)
                        {
                            Ok(form) => self.top_level(form, depth + 1),
                            Err(fault) => self.loader.faults.push(fault),
                        }
                    }
                    None => self.calls.push((call, depth)),
                }
                continue;
            };
            let expansion = if depth < limits::NESTING {
                let Loader { forms, names, definitions, faults, .. } = self.loader;
                let visible = Visible::new(definitions, &TopLevel);
                self.expander.expand((forms, names), &visible, definition, call, faults)
            } else {
                Err(expand::too_deep(self.loader.written(), call))
            };
            match expansion {
                Ok(form) => {
                    let before = self.calls.len();
                    self.top_level(form, depth + 1);
                    pending.extend(self.calls.drain(before..).rev());
                }
                Err(fault) => return self.loader.faults.push(fault),
            }
        }
    }

    #[cold]
    fn not_a_definition(&self, form: Form) -> Fault {
        let head =
            self.loader.forms.call(form).map_or("", |(head, _)| self.loader.written().name(head));
        let macros = self
            .loader
            .definitions
            .current()
            .filter(|(_, definition)| definition.kind == DefinitionKind::Macro);
        let known = DEFINERS
            .iter()
            .map(|(definer, _)| *definer)
            .chain(macros.map(|(_, definition)| definition.name));
        let elsewhere = || {
            let Loader { forms, names, definitions, .. } = &*self.loader;
            definitions.elsewhere(
                names,
                Namespace::Function,
                forms.call(form)?.0,
                forms.span(form).start,
            )
        };
        let written = self.loader.written();
        let first = written.forms.list(form).and_then(|items| items.get(0)).unwrap_or(form);
        let foreign =
            foreign::definer(written.forms.symbol(first).map_or("", |name| written.name(name)));
        let help = (foreign.map(|foreign| written.translation(first, foreign)))
            .or_else(|| elsewhere().map(Into::into))
            .or_else(|| {
                words::correct(head, written.editable(first), known.map(|name| written.name(name)))
            });
        self.loader
            .written()
            .fault(
                form,
                format!(
                    "`{}` is no definition, and only definitions stand at top level",
                    if head.is_empty() {
                        self.loader.written().brief(form)
                    } else {
                        format!("({head} ...)")
                    }
                ),
            )
            .help(help.unwrap_or_else(|| {
                "put it in the body of a `define-function` or a `define-shader`".into()
            }))
    }

    fn define(&mut self, kind: DefinitionKind, form: Form, rest: List) {
        if let Err(fault) = self.add_definition(kind, form, rest) {
            self.loader.faults.push(fault);
        }
    }

    fn add_definition(
        &mut self,
        kind: DefinitionKind,
        form: Form,
        rest: List,
    ) -> Result<(), Fault> {
        let Some((name_form, rest)) = rest.split_first() else {
            return Err(self
                .loader
                .written()
                .fault(form, "this definition has no name")
                .help("write a symbol after its first word"));
        };
        let name = match self.loader.forms.symbol(name_form) {
            Some(name)
                if kind == DefinitionKind::Group && self.loader.written().is_group_name(name) =>
            {
                Ok(name)
            }
            _ if kind == DefinitionKind::Group => Err(self
                .loader
                .written()
                .fault(name_form, "a group's name is a keyword")
                .help("write one, such as `:frame`")),
            _ => self.loader.written().plain_name(name_form, "a definition"),
        };
        let name = name.map_err(|fault| match kind {
            DefinitionKind::Struct if self.loader.forms.list(name_form).is_some() => {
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
            prelude: self.prelude,
            replaced: false,
        };
        let id = self.loader.definitions.all.push(definition);
        let namespace = self.prelude.map_or(kind.namespace(), Namespace::Prelude);
        if let Err(fault) = self.claim(namespace, name, name_form, (id, Facet::Itself)) {
            self.loader.definitions.all[id].replaced = true;
            return Err(fault.within(self.loader.written().name(name)));
        }
        if kind == DefinitionKind::Struct {
            self.claim_struct_functions(id);
        }
        if kind == DefinitionKind::Group {
            for (member, index) in self.loader.written().group_parts(rest).2.iter().zip(0..) {
                let Some(own) = self.loader.written().leading_name(member) else { continue };
                if let Err(fault) =
                    self.claim(Namespace::Variable, own, member, (id, Facet::Slot(index)))
                {
                    self.loader.faults.push(fault.within(self.loader.written().name(name)));
                }
            }
        }
        Ok(())
    }

    fn claim_struct_functions(&mut self, id: Id<Definition>) {
        let Definition { name, name_form, rest, .. } = self.loader.definitions.all[id];
        let name = self.loader.written().name(name).to_owned();
        // As in Lisp, a struct's functions are in the package where its definition stands.
        let package =
            self.loader.definitions.regions.package_at(self.loader.forms.span(name_form).start);
        for (function, form, facet) in self.loader.written().struct_functions(name_form, rest) {
            let word = self.loader.names.intern(&function);
            let function =
                self.loader.definitions.packages.intern(self.loader.names, package, word);
            // A slot that is written twice is reported when the struct is checked.
            let repeated = matches!(self.loader.definitions.find_facet(Namespace::Function, function), Some((owner, Facet::Slot(_))) if owner == id);
            if !repeated
                && let Err(fault) = self.claim(Namespace::Function, function, form, (id, facet))
            {
                self.loader.faults.push(fault.within(&name));
            }
        }
    }

    /// The help for two definitions of `name`, which are written at `forms`.
    #[cold]
    fn advice_for_twins(&self, name: Symbol, forms: [Form; 2]) -> String {
        let Loader { names, definitions, sources, .. } = &*self.loader;
        let spans = forms.map(|form| self.loader.forms.span(form));
        let packages = spans.map(|span| definitions.regions.package_at(span.start));
        let heir = packages
            .into_iter()
            .find(|package| Some(*package) != names.package(name) && *package != known::CLSL_USER);
        match heir {
            _ if names.is_keyword(name) => "rename one of the two".to_owned(),
            Some(heir) => format!(
                "rename one of the two, or add `(:shadow #:{})` to the package `{}`",
                names.name(name),
                names.name(heir)
            ),
            None if names.package(name).is_none()
                && sources.index(spans[0]) != sources.index(spans[1]) =>
            {
                "rename one of the two, or give each file a package of its own with `defpackage`"
                    .to_owned()
            }
            None => "rename one of the two".to_owned(),
        }
    }

    fn claim(
        &mut self,
        namespace: Namespace,
        name: Symbol,
        form: Form,
        (id, facet): (Id<Definition>, Facet),
    ) -> Result<(), Fault> {
        let takes_built_in = self.loader.written().takes_built_in(namespace, name, form)?;
        if let Some((earlier, earlier_facet)) = self.loader.definitions.find_facet(namespace, name)
        {
            // A later source replaces a whole definition, and never one function of a struct.
            if earlier.index() >= self.first || earlier_facet != Facet::Itself {
                let first = self.loader.definitions.all[earlier].name_form;
                let note = if earlier_facet == Facet::Itself || namespace == Namespace::Variable {
                    "it is first defined here"
                } else {
                    "this struct has a function of that name"
                };
                return Err(self
                    .loader
                    .written()
                    .fault(
                        form,
                        format!("`{}` is defined twice", self.loader.names.full_name(name)),
                    )
                    .help(self.advice_for_twins(name, [first, form]))
                    .note(self.loader.forms.span(first), note));
            }
            self.loader.definitions.replace(earlier);
            self.replaces = true;
        }
        // Code from an earlier load may have used the built-in that this definition shadows, or
        // declared a uniform in the group that it fixes.
        self.replaces |= self.first > 0 && (takes_built_in || namespace == Namespace::Group);
        // The interpreter knows the built-ins of macro code, and asks only about their names.
        if self.loader.names.package(name).is_some() {
            self.loader.definitions.shadow_in_package();
        } else if takes_built_in || namespace == Namespace::LispFunction {
            self.loader.definitions.shadow(namespace, name, self.loader.forms.node(form));
        }
        self.loader.definitions.bind(namespace, name, id, facet);
        Ok(())
    }
}
