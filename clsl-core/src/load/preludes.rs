//! Loads the built-ins that are written in clsl, when code first needs them.

use clsl_base::{DiagnosticKind, Fault, Id, Symbol, words};

use super::Loader;
use crate::builtins::Prelude;
use crate::builtins::glam::{self, Missing};
use crate::definitions::{Definition, Namespace};
use crate::syntax::Form;
use crate::types::Type;

impl Loader<'_> {
    /// A function of a prelude, which is read now if it has not been.
    pub fn prelude_function(&mut self, prelude: Prelude, name: &str) -> Option<Id<Definition>> {
        let name = self.names.intern(name);
        if self.definitions.find(Namespace::Prelude(prelude), name).is_none() {
            let (file, text) = prelude.source();
            let forms = self.read_words(file, text)?;
            self.collect_for(&[forms], Some(prelude));
        }
        self.definitions.find(Namespace::Prelude(prelude), name)
    }

    /// The type that a name such as `glam:quat` stands for.
    pub fn glam_type(&self, name: Symbol, form: Form) -> Option<Result<Type, Fault>> {
        let ty = Type::from_keyword(glam::type_keyword(self.written().name(name))?)?;
        Some(self.check_imported(name, form).map(|()| ty))
    }

    fn check_imported(&self, name: Symbol, form: Form) -> Result<(), Fault> {
        if self.definitions.has_glam {
            return Ok(());
        }
        Err(self
            .written()
            .fault(form, format!("`{}` has not been imported", self.written().name(name)))
            .help("write `(import :glam)` at top level"))
    }

    /// Finds the function of a name that starts with `glam:`, and reads its definition if necessary. `is_users` says
    /// that the user wrote the name. Users cannot call the helpers, whose names contain a `%`.
    pub fn glam_function(
        &mut self,
        name: Symbol,
        form: Form,
        is_users: bool,
    ) -> Result<Id<Definition>, Fault> {
        self.check_imported(name, form)?;
        let namespace = Namespace::Prelude(Prelude::Glam);
        if is_users && self.written().name(name).contains('%') {
            return Err(self.not_in_glam(name, form, Missing::Unknown));
        }
        if self.definitions.find(namespace, name).is_none() {
            let text = glam::definition(self.written().name(name))
                .map_err(|why| self.not_in_glam(name, form, why))?;
            let forms = self.read_words(Prelude::Glam.source().0, &text).unwrap_or_default();
            self.collect_for(&[forms], Some(Prelude::Glam));
        }
        self.definitions
            .find(namespace, name)
            .ok_or_else(|| self.not_in_glam(name, form, Missing::Unknown))
    }

    #[cold]
    fn not_in_glam(&self, name: Symbol, form: Form, why: Missing) -> Fault {
        let name = self.written().name(name);
        match glam::twin_of(name).filter(|_| why == Missing::Trigonometry) {
            Some(single) => self
                .written()
                .fault(
                    form,
                    format!(
                        "`{name}` needs trigonometry, which a GPU has for `:float` values only"
                    ),
                )
                .help(format!("write `{single}`, of arguments converted with `(float x 1.0)`")),
            None => self
                .written()
                .fault(form, format!("no function is named `{name}`"))
                .kind(DiagnosticKind::UndefinedFunction)
                .help(
                    words::suggest(name, glam::names())
                        .unwrap_or_else(|| "`clsl doc :glam` lists what there is".to_owned()),
                ),
        }
    }
}
