//! The documentation of any name.

use std::fmt::Write;

use clsl_base::{DiagnosticKind, Error, Fault, Id, Span, Symbol, known, words};

use super::Library;
use crate::check::Resolved;
use crate::definitions::{Definition, DefinitionKind, Facet, Namespace};
use crate::syntax::{Form, List};
use crate::{link, manual};

impl Library {
    /// What `name` is, in Markdown: each definition of it, a struct's function, a built-in or a type.
    /// It also describes the functions of macro bodies. The name `shader-type` gives the table of types,
    /// and `macro-functions` gives the list of those functions.
    ///
    /// # Errors
    ///
    /// If nothing has the name.
    pub fn documentation(&self, name: &str) -> Result<String, Error> {
        let own = self.symbols(name).into_iter().flat_map(|symbol| {
            Namespace::OF_USERS.map(|space| self.database.definitions.find_facet(space, symbol))
        });
        let mut entries: Vec<_> = own.flatten().map(|(id, facet)| self.entry(id, facet)).collect();
        if let Some(about) = self.package_documentation(name) {
            entries.push(format!("`(defpackage :{name})`\n\n{about}\n"));
        }
        let in_macros = manual::describe_in_macros(name);
        match manual::describe(name) {
            Ok(entry) => entries.push(entry),
            Err(hint) if entries.is_empty() && in_macros.is_none() => {
                let fault = Fault::new(Span::default(), format!("nothing is named `{name}`"))
                    .kind(DiagnosticKind::UndefinedName)
                    .maybe_help(
                        words::suggest(
                            name,
                            self.own_symbols()
                                .map(|symbol| self.database.module.names.name(symbol)),
                        )
                        .or(hint),
                    );
                return Err(self.error([fault]));
            }
            Err(_) => {}
        }
        entries.extend(in_macros);
        Ok(entries.join("\n"))
    }

    /// Every name that [`Self::documentation`] knows, in alphabetical order. One from another package
    /// has the prefix that a form to evaluate would need.
    pub fn names(&self) -> Vec<String> {
        let (interner, packages) =
            (&self.database.module.names, &self.database.definitions.packages);
        let current = packages.current.unwrap_or(known::CLSL_USER);
        let spell = |symbol| packages.prefix(interner, current, symbol) + interner.name(symbol);
        let mut names: Vec<_> = self.own_symbols().map(spell).chain(manual::names()).collect();
        names.extend(manual::macro_names());
        names.sort_unstable();
        names.dedup();
        names
    }

    fn own_symbols(&self) -> impl Iterator<Item = Symbol> {
        Namespace::OF_USERS.into_iter().flat_map(|space| self.database.definitions.names(space))
    }

    pub(super) fn entry(&self, id: Id<Definition>, facet: Facet) -> String {
        let database = &self.database;
        let definition = &database.definitions.all[id];
        let name = database.module.names.name(definition.name);
        let print = |form: Form| database.forms.print(form, &database.module.names);
        let is_string = |form: &Form| database.forms.string(*form).is_some();
        let slots = || definition.rest.iter().filter_map(|slot| database.forms.list(slot));
        let part = |slot: List, index| slot.get(index).map(print).unwrap_or_default();
        match facet {
            _ if definition.kind == DefinitionKind::Group => {}
            Facet::Itself => {}
            Facet::Constructor => {
                let keys: String =
                    slots().map(|slot| format!(" :{0} {0}", part(slot, 0))).collect();
                return format!("`(make-{name}{keys})`\n\nMakes a `{name}` of its slots.\n");
            }
            Facet::Copier => return format!("`(copy-{name} {name})`\n\nCopies a `{name}`.\n"),
            Facet::Slot(index) => {
                let slot = slots().nth(index as usize).unwrap_or_default();
                let (slot, ty) = (part(slot, 0), part(slot, 1));
                return format!(
                    "`({name}-{slot} {name})`\n\nThe slot `{slot}` of a `{name}`, of type `{ty}`. It is a place.\n"
                );
            }
        }
        // Show only the forms before the body, which say how to use the definition.
        let (head, about) = match definition.kind {
            DefinitionKind::Shader => (definition.rest.take(2), definition.rest.get(2)),
            DefinitionKind::Function | DefinitionKind::Macro | DefinitionKind::LispFunction => {
                (definition.rest.take(1), definition.rest.get(1))
            }
            DefinitionKind::LispVariable => (definition.rest.take(1), definition.rest.get(1)),
            _ => (definition.rest, definition.rest.iter().find(is_string)),
        };
        let about = about.filter(is_string);
        let shown = head.iter().filter(|form| Some(*form) != about).map(print);
        let shown = shown.map(|word| if word == "nil" { "()".into() } else { word });
        let shown: String =
            shown.filter(|word| word != ":documentation").map(|word| format!(" {word}")).collect();
        let mut text = format!(
            "`({} {}{shown})`\n",
            definition.kind.definer(),
            database.module.names.full_name(definition.name)
        );
        if let Some(about) = link::documentation(database, about) {
            _ = writeln!(text, "\n{about}");
        }
        if let Some(Resolved::Function(routine)) = database.catalog.resolved(id) {
            let types = database.catalog.routines[routine].built.results.types(database.types());
            _ = writeln!(text, "\nIt gives {}.", database.types().spell_all(&types));
        }
        if let Some(place) = database.sources.locate(database.forms.span(definition.name_form)) {
            _ = writeln!(text, "\nIt is defined at {place}.");
        }
        text
    }
}
