//! Finds the resources after `&uniform` that are read only in branches which options have ruled out.

use clsl_base::{FastMap, Id, Symbol};
use clsl_ir::ir::ValueKind;

use crate::check::{Checker, Uniform, UniformKind};
use crate::definitions::{DefinitionKind, Namespace};
use crate::syntax::Datum;

impl Checker<'_> {
    /// Marks as absent each of a shader's `uniforms` that is such a resource. The shader's code is in
    /// the functions from the index `first` on.
    pub(super) fn unbind_skipped(&mut self, uniforms: &[Id<Uniform>], first: usize) {
        let mut is_used = vec![false; self.lower.module.globals.len()];
        for index in first..self.lower.module.functions.len() {
            for operand in &self.lower.module.functions[Id::new(index)].pool {
                if let ValueKind::Global(global) = operand.kind() {
                    is_used[global.index()] = true;
                }
            }
        }
        let all = &self.catalog.uniforms;
        for &id in uniforms {
            if let Some(buffer) = all[id].alias {
                is_used[all[buffer].global.index()] |= is_used[all[id].global.index()];
            }
        }
        let mut unused = FastMap::default();
        for &view in uniforms {
            // An alias counts as its buffer, unless that buffer is a global that other shaders may also read.
            let id = all[view].alias.filter(|buffer| uniforms.contains(buffer)).unwrap_or(view);
            let uniform = &all[id];
            if uniform.kind != UniformKind::Member
                && !uniform.is_absent
                && !is_used[uniform.global.index()]
            {
                unused.insert(all[view].name, id);
            }
        }
        if !unused.is_empty() {
            for name in self.skipped_names().keys() {
                if let Some(&id) = unused.get(name) {
                    self.catalog.uniforms[id].is_absent = true;
                }
            }
        }
    }

    /// The symbols in the forms that were ruled out, and in the macros that those name.
    fn skipped_names(&self) -> FastMap<Symbol, ()> {
        let (mut pending, mut names) = (self.context.skipped.clone(), FastMap::default());
        // A macro's forms may share parts.
        let mut seen = FastMap::default();
        while let Some(forms) = pending.pop() {
            if seen.insert((forms.get(0), forms.len()), ()).is_some() {
                continue;
            }
            for form in forms.iter() {
                match self.forms().datum(form) {
                    Datum::List(items) | Datum::Dotted(items) | Datum::Vector(items) => {
                        pending.push(items)
                    }
                    Datum::Symbol(name) if names.insert(name, ()).is_none() => {
                        let named = self.definitions.find(Namespace::Function, name);
                        let named = named.map(|id| &self.definitions.all[id]);
                        pending.extend(
                            named
                                .filter(|one| one.kind == DefinitionKind::Macro)
                                .map(|one| one.rest),
                        );
                    }
                    _ => {}
                }
            }
        }
        names
    }
}
