//! Finds definitions by the names that the host passes. A name needs a package prefix only if it is ambiguous.

use clsl_base::{DiagnosticKind, Error, Fault, Id, Span, Symbol, known, words};

use super::{Library, Named};
use crate::definitions::{Definition, Namespace};
use crate::link;

/// The namespaces to search for a program. A shader counts as a program of its own.
pub(super) const PROGRAMS: [Namespace; 2] = [Namespace::Program, Namespace::Shader];

impl Library {
    /// Every symbol that the host may mean by `name`.
    pub(super) fn symbols(&self, name: &str) -> Vec<Symbol> {
        self.database.definitions.symbols_named(&self.database.module.names, name)
    }

    pub(super) fn find(&self, namespace: Namespace, name: &str) -> Option<Id<Definition>> {
        self.database.definitions.find_named(&self.database.module.names, &[namespace], name)
    }

    pub(super) fn find_program(&self, name: &str) -> Option<Id<Definition>> {
        self.database.definitions.find_named(&self.database.module.names, &PROGRAMS, name)
    }

    pub(super) fn public_name(&self, definition: &Definition) -> &str {
        let names = &self.database.module.names;
        self.database.definitions.public_name(names, definition.kind.namespace(), definition.name)
    }

    /// Fails if several packages define `name` in one of `namespaces`.
    pub(super) fn check_unambiguous(
        &self,
        namespaces: &[Namespace],
        name: &str,
    ) -> Result<(), Error> {
        let names = &self.database.module.names;
        let found = self.database.definitions.candidates(names, namespaces, name);
        if found.len() < 2 {
            return Ok(());
        }
        let choices = found.iter().map(|symbol| format!("`{}`", names.full_name(*symbol)));
        Err(self.error([Fault::new(Span::default(), format!("several packages define `{name}`"))
            .kind(DiagnosticKind::UndefinedName)
            .help(format!("write {}", words::join(choices, "or")))]))
    }

    /// The name under which `program`'s reflection lists the uniform, the resource or the specialization `name`,
    /// which may have a package prefix. If the program has no such item, the result is `name` itself.
    ///
    /// # Errors
    ///
    /// If the program has several items of that name, from different packages.
    #[cfg(feature = "runtime")]
    #[doc(hidden)]
    pub fn reflected_name(
        &self,
        program: &clsl_types::Program,
        name: &str,
    ) -> Result<String, Error> {
        if self.database.definitions.packages.is_empty() {
            return Ok(name.to_owned());
        }
        let mut shaders = Vec::new();
        for stage in program.stages().iter() {
            shaders.extend(program.shader_name(stage).map(|shader| (stage, shader)));
        }
        let request = self.request(program.name()).or_else(|_| self.request_stages(&shaders))?;
        let plan = self.plan(&request)?;
        let mut found = Vec::new();
        for symbol in self.symbols(name) {
            if plan.uniforms().any(|id| self.database.catalog.uniforms[id].name == symbol) {
                found.push(plan.uniform_name(&self.database, symbol));
            }
        }
        match found[..] {
            [only] => Ok(only.to_owned()),
            _ if found.is_empty() || found.contains(&name) => Ok(name.to_owned()),
            _ => {
                let choices = words::join(found.iter().map(|name| format!("`{name}`")), "or");
                let message =
                    format!("`{}` has a `{name}` from each of several packages", program.name());
                let fault =
                    Fault::new(Span::default(), message).kind(DiagnosticKind::UndefinedName);
                Err(self.error([fault.help(format!("write {choices}"))]))
            }
        }
    }

    /// The package of a definition: that of its name, or else that of the text where it stands.
    #[doc(hidden)]
    pub fn package_of(&self, named: Named<'_>) -> &str {
        let (database, names) = (&self.database, &self.database.module.names);
        if database.definitions.packages.is_empty() {
            return names.name(known::CLSL_USER);
        }
        let own = self
            .definition_of(named)
            .and_then(|id| names.package(database.definitions.all[id].name));
        let position = self.span_of(named).unwrap_or_default().start;
        names.name(own.unwrap_or_else(|| database.definitions.regions.package_at(position)))
    }

    /// `clsl-user`, and the packages that the sources define.
    #[doc(hidden)]
    pub fn packages(&self) -> Vec<&str> {
        let mut packages = vec![known::name(known::CLSL_USER)];
        for &package in self.database.definitions.packages.names() {
            if package != known::CLSL_USER {
                packages.push(self.database.module.names.name(package));
            }
        }
        packages
    }

    /// The packages that the `in-package`s of a source name, or `clsl-user` if it has none.
    #[doc(hidden)]
    pub fn packages_in(&self, source: &str) -> Vec<&str> {
        let definitions = &self.database.definitions;
        let positions = definitions.files.positions_of(source).unwrap_or_default();
        let mut packages = definitions.regions.packages_in(positions);
        if packages.is_empty() {
            packages.push(known::CLSL_USER);
        }
        packages.into_iter().map(|package| self.database.module.names.name(package)).collect()
    }

    /// The `:documentation` of a package.
    #[doc(hidden)]
    pub fn package_documentation(&self, package: &str) -> Option<String> {
        let packages = &self.database.definitions.packages;
        let package = packages.get(packages.find(&self.database.module.names, package)?)?;
        link::documentation(&self.database, package.documentation)
    }

    /// The definition that `named` is, unless it is only a part of one.
    fn definition_of(&self, named: Named<'_>) -> Option<Id<Definition>> {
        match named {
            Named::Program(name) => self.find_program(name),
            Named::Struct(name) => self.find(Namespace::Type, name),
            Named::Constant(name) => self.find(Namespace::Variable, name),
            _ => None,
        }
    }
}
