//! Finds the structs that need a Rust type for the scalar layout. Most programs have none.

use clsl_base::FastMap;
use clsl_core::Named;
use clsl_types::{Layout, Program, Type, TypeKind};

use super::structs::Finder;

/// Where a struct's Rust type for the scalar layout is declared.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ScalarForm {
    /// In this invocation.
    Own,
    /// In the module that has the struct's other items, because something in that module already needs the type.
    AtHome,
}

/// Finds each struct that `programs` use in the scalar layout, and where to declare its type. `home` returns the module
/// that already has a definition's items.
pub fn scalar_forms<'a>(
    programs: &[&'a Program],
    home: Finder<'_, '_>,
) -> FastMap<&'a str, ScalarForm> {
    let mut pending: Vec<(Type<'a>, Named<'a>)> = Vec::new();
    let mut add = |mut ty: Type<'a>, mut layout: Layout, user: Named<'a>| loop {
        // The target of a pointer or a slice has its own layout.
        (ty, layout) = match ty.kind() {
            TypeKind::Array(element, _) | TypeKind::RuntimeArray(element) => (element, layout),
            TypeKind::Pointer(target, layout) | TypeKind::Slice(target, layout) => (target, layout),
            _ => return pending.extend((layout == Layout::Scalar).then_some((ty, user))),
        };
    };
    for program in programs {
        for group in program.groups() {
            let user = if group.is_fixed() {
                Named::Group(group.name())
            } else {
                Named::Program(program.name())
            };
            if let Some(block) = group.block() {
                block.uniforms().for_each(|uniform| add(uniform.ty(), block.layout(), user));
            }
            for resource in group.resources() {
                add(resource.ty(), resource.layout(), user);
                resource.aliases().for_each(|view| add(view.ty(), view.layout(), user));
            }
        }
        for definition in program.structs() {
            let user = Named::Struct(definition.name());
            definition.slots().for_each(|slot| add(slot.ty(), Layout::Std430, user));
        }
    }
    let (mut forms, path) = (FastMap::default(), |what| home(what).map(ToString::to_string));
    while let Some((ty, user)) = pending.pop() {
        match ty.kind() {
            TypeKind::Array(element, _) | TypeKind::RuntimeArray(element) => {
                pending.push((element, user))
            }
            TypeKind::Struct(definition) => {
                let own = path(Named::Struct(definition.name()));
                let form = if own.is_some() && own == path(user) {
                    ScalarForm::AtHome
                } else {
                    ScalarForm::Own
                };
                if forms.get(definition.name()) < Some(&form) {
                    forms.insert(definition.name(), form);
                    pending.extend(definition.slots().map(|slot| (slot.ty(), user)));
                }
            }
            _ => {}
        }
    }
    forms
}
