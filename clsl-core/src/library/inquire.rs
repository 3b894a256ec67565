//! Queries about a library's definitions, other than compiling them.

use clsl_base::{FastMap, Faults, Id, Location, Span};
use clsl_ir::types::Layout;
use clsl_types::{OwnedType, Program, Target};

use super::Library;
use crate::check::{Database, Resolved, Shader};
use crate::definitions::{Definition, DefinitionKind, Namespace};
use crate::link;
use crate::lower::{Single, fits, natural_type};
use crate::syntax::Form;
use crate::types::{Scalar, Type};

/// Something that has a name in the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Named<'a> {
    /// A program, or a shader that is a program by itself.
    Program(&'a str),
    /// A struct, an enum or flags.
    Struct(&'a str),
    /// A struct's slot: the name of the struct, and then the name of the slot.
    Slot(&'a str, &'a str),
    /// A program's uniform or resource: the name of the program, and then the name of the uniform.
    Uniform(&'a str, &'a str),
    /// A program's vertex input: the name of the program, and then the name of the input.
    Input(&'a str, &'a str),
    /// A group of `define-group`, by its keyword without the colon.
    Group(&'a str),
    /// A constant of `defconstant`, `define-option` or `define-specialization`.
    Constant(&'a str),
}

impl<'a> Named<'a> {
    /// The name of the definition, or of the one that this is a part of.
    #[doc(hidden)]
    pub fn name(self) -> &'a str {
        match self {
            Self::Program(name) | Self::Struct(name) | Self::Group(name) | Self::Constant(name) => {
                name
            }
            Self::Slot(name, _) | Self::Uniform(name, _) | Self::Input(name, _) => name,
        }
    }
}

/// A number that `defconstant` or `define-option` names.
#[derive(Clone, Debug, PartialEq)]
pub struct Constant {
    name: String,
    documentation: Option<String>,
    value: ConstantValue,
}

/// The value of a [`Constant`], in its default type.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ConstantValue {
    /// An `:int`.
    Int(i32),
    /// A `:uint`.
    Uint(u32),
    /// A `:float`.
    Float(f32),
    /// A `:double`.
    Double(f64),
    /// An `:int64`.
    Int64(i64),
    /// A `:uint64`.
    Uint64(u64),
}

impl Constant {
    /// Its name, in lower case.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its documentation string.
    pub fn documentation(&self) -> Option<&str> {
        self.documentation.as_deref()
    }

    /// Its value.
    pub fn value(&self) -> ConstantValue {
        self.value
    }
}

/// A boolean, a vector, a matrix or an array that `defconstant` names.
pub struct Composite {
    /// Its name, as [`Constant::name`] would give it.
    pub name: String,
    /// Its documentation string.
    pub documentation: Option<String>,
    /// Its type.
    pub ty: OwnedType,
    /// Its numbers, as [`clsl_types::Uniform::default_value`] would list them.
    pub numbers: Vec<f64>,
}

/// The constants that [`Library::constants`] leaves out, except those larger than `most` bytes.
pub fn composites(library: &Library, most: u64) -> Vec<Composite> {
    let (database, mut found) = (&library.database, Vec::new());
    for (definition, single, about) in library.fixed_constants() {
        let Single::Value(typed) = single else { continue };
        let Some(constant) = typed.value.as_constant() else { continue };
        if library.constant_value(single).is_none()
            && !database.types().has_address(typed.ty)
            && database.types().size(typed.ty, Layout::Std430) <= most
        {
            found.push(Composite {
                name: library.public_name(definition).to_owned(),
                documentation: link::documentation(database, about),
                ty: link::describe_types(database, &[typed.ty]),
                numbers: link::constant_numbers(database, typed.ty, constant),
            });
        }
    }
    found
}

/// The syntax errors in `text`. Its forms are only read, and not checked.
#[cfg(feature = "runtime")]
pub fn read_faults(name: &str, text: &str) -> Vec<clsl_base::Diagnostic> {
    let (mut database, mut faults) = (Database::default(), Faults::default());
    database.loader(&mut faults).read_words(name, text);
    faults.finish(&database.sources).unwrap_or_else(|error| error.diagnostics().to_vec())
}

/// The text of each top-level form of `sources`, and of each definition that those expand to. The
/// sources may have errors.
pub fn outline(sources: &[(&str, &str)]) -> Vec<String> {
    let (mut database, mut faults) = (Database::default(), Faults::default());
    let mut loader = database.loader(&mut faults);
    let read = loader.read_leniently(sources);
    loader.collect(&read);
    let defined = database.definitions.current().map(|(_, definition)| definition.form);
    let mut texts = Vec::new();
    for form in read.iter().flat_map(|forms| forms.iter()).chain(defined) {
        // A macro's forms may share parts, so their text can be huge and is cut short. The stubs recognize a definer
        // only without its package prefix.
        texts.push(
            database.forms.print_start(form, &database.module.names, 1 << 16).replace("clsl:", ""),
        );
    }
    texts
}

/// Programs with no stages, which describe whatever gets Rust items even if no program uses it. There is one for each
/// `define-group`, and one with every enum. With `every_struct`, one more has every struct that a buffer could hold.
pub fn declarations(library: &Library, every_struct: bool) -> Vec<Program> {
    let database = &library.database;
    let group = |(_, resolved)| {
        let Resolved::Group(id) = resolved else { return None };
        let plan = link::Plan::of_group(database, &database.catalog.groups[id].members);
        Some(link::describe_variant(
            database,
            &plan,
            link::reflect(database, &plan, ("", None), Target::Vulkan),
        ))
    };
    let mut programs: Vec<_> = library.of_kind(DefinitionKind::Group).filter_map(group).collect();
    let mut enums = Vec::new();
    for (_, resolved) in [DefinitionKind::Enum, DefinitionKind::Flags]
        .into_iter()
        .flat_map(|kind| library.of_kind(kind))
    {
        if let Resolved::Type(ty) = resolved {
            enums.push(ty);
        }
    }
    programs.extend((!enums.is_empty()).then(|| link::describe_structs(database, &enums)));
    if every_struct {
        let structs =
            library.of_kind(DefinitionKind::Struct).filter_map(|(_, resolved)| match resolved {
                Resolved::Type(ty) if !database.types().scalars(ty).contains(Scalar::Bool) => {
                    Some(ty)
                }
                _ => None,
            });
        programs.push(link::describe_structs(database, &structs.collect::<Vec<_>>()));
    }
    programs
}

impl Library {
    fn of_kind(&self, kind: DefinitionKind) -> impl Iterator<Item = (&Definition, Resolved)> {
        let current = self
            .database
            .definitions
            .current()
            .filter(move |(_, definition)| definition.kind == kind);
        current
            .filter_map(|(id, definition)| Some((definition, self.database.catalog.resolved(id)?)))
    }

    fn shaders_of(&self, resolved: Resolved) -> Vec<Id<Shader>> {
        match resolved {
            Resolved::Program(id) => self.database.catalog.programs[id].variants[0]
                .shaders
                .iter()
                .map(|(shader, _)| *shader)
                .collect(),
            Resolved::Shader(id) => vec![id],
            _ => Vec::new(),
        }
    }

    /// The names of the programs, followed by those of the vertex, fragment and compute shaders that no program
    /// names. Each such shader is a program of its own.
    pub fn programs(&self) -> Vec<String> {
        let programs = || self.of_kind(DefinitionKind::Program);
        let named: FastMap<_, _> = programs()
            .flat_map(|(_, program)| self.shaders_of(program))
            .map(|shader| (self.database.catalog.shaders[shader].definition, ()))
            .collect();
        let stands_alone = |(definition, resolved): &(&Definition, Resolved)| {
            matches!(resolved, Resolved::Shader(id) if !named.contains_key(&self.database.catalog.shaders[*id].definition)
                && self.database.catalog.shaders[*id].can_run_alone())
                && self.database.definitions.find(Namespace::Program, definition.name).is_none()
        };
        let all = programs().chain(self.of_kind(DefinitionKind::Shader).filter(stands_alone));
        all.map(|(definition, _)| self.public_name(definition).to_owned()).collect()
    }

    /// The constants and the options that are integers or floats, in the order of their definitions.
    /// One that differs between the variants of a program is left out.
    pub fn constants(&self) -> Vec<Constant> {
        let mut all = Vec::new();
        for (definition, single, about) in self.fixed_constants() {
            all.extend(self.constant_value(single).map(|value| Constant {
                name: self.public_name(definition).to_owned(),
                documentation: link::documentation(&self.database, about),
                value,
            }));
        }
        all
    }

    /// Each constant and each numeric option that has the same value throughout the library, with
    /// its value and its documentation.
    fn fixed_constants(&self) -> Vec<(&Definition, Single, Option<Form>)> {
        let (catalog, mut all) = (&self.database.catalog, Vec::new());
        let mut is_varied = vec![false; catalog.options.len()];
        for option in catalog.programs.iter().flat_map(|(_, program)| &program.options) {
            is_varied[option.index()] = !catalog.options[*option].is_set;
        }
        for (id, definition) in self.database.definitions.current() {
            if !matches!(definition.kind, DefinitionKind::Constant | DefinitionKind::Option) {
                continue;
            }
            match catalog.resolved(id) {
                _ if catalog
                    .options_read(id)
                    .iter()
                    .any(|(option, _)| is_varied[option.index()]) => {}
                Some(Resolved::Constant(single)) => {
                    all.push((definition, single, definition.rest.get(1)))
                }
                Some(Resolved::Option(option)) => {
                    let option = &catalog.options[option];
                    if let single @ Single::Literal(_) = option.choices[0].value {
                        all.push((definition, single, option.documentation));
                    }
                }
                _ => {}
            }
        }
        all
    }

    fn constant_value(&self, single: Single) -> Option<ConstantValue> {
        let forms = &self.database.forms;
        Some(match single {
            Single::Literal(literal) => {
                let (ty, real) = (
                    natural_type(forms, [literal].into_iter()),
                    forms.number(literal).real().ok()?,
                );
                match ty {
                    _ if !fits(forms, literal, ty) => return None,
                    Type::INT => ConstantValue::Int(real.as_integer()? as i32),
                    Type::UINT => ConstantValue::Uint(real.as_integer()? as u32),
                    Type::INT64 => ConstantValue::Int64(real.as_integer()? as i64),
                    Type::UINT64 => ConstantValue::Uint64(real.as_integer()? as u64),
                    Type::FLOAT => ConstantValue::Float(real.to_f32()),
                    _ => ConstantValue::Double(real.to_f64()),
                }
            }
            Single::Value(typed) => {
                match (typed.ty, self.database.module.constants.bits(typed.value.as_constant()?)?) {
                    (Type::INT, bits) => ConstantValue::Int(bits as i32),
                    (Type::UINT, bits) => ConstantValue::Uint(bits as u32),
                    (Type::INT64, bits) => ConstantValue::Int64(bits as i64),
                    (Type::UINT64, bits) => ConstantValue::Uint64(bits),
                    (Type::FLOAT, bits) => ConstantValue::Float(f32::from_bits(bits as u32)),
                    (Type::DOUBLE, bits) => ConstantValue::Double(f64::from_bits(bits)),
                    _ => return None,
                }
            }
        })
    }

    /// The place in the source where the name of `named` is defined.
    pub fn locate(&self, named: Named<'_>) -> Option<Location> {
        self.database.sources.locate(self.span_of(named)?)
    }

    pub(super) fn span_of(&self, named: Named<'_>) -> Option<Span> {
        let database = &self.database;
        let program = |name| self.find_program(name);
        let shaders = |name| {
            Some(
                self.shaders_of(database.catalog.resolved(program(name)?)?)
                    .into_iter()
                    .map(|id| &database.catalog.shaders[id]),
            )
        };
        let definition = match named {
            Named::Program(name) => program(name)?,
            Named::Struct(name) => self.find(Namespace::Type, name)?,
            Named::Group(name) => self.find(Namespace::Group, &format!(":{name}"))?,
            Named::Constant(name) => self.find(Namespace::Variable, name)?,
            Named::Slot(name, slot) => {
                let slots = database.definitions.all[self.find(Namespace::Type, name)?].rest;
                let meant = self.symbols(slot);
                let mut names = slots.iter().filter_map(|form| database.forms.list(form)?.get(0));
                return names
                    .find(|name| {
                        database.forms.symbol(*name).is_some_and(|name| meant.contains(&name))
                    })
                    .map(|name| database.forms.span(name));
            }
            Named::Input(name, input) => {
                let meant = self.symbols(input);
                return shaders(name)?
                    .flat_map(|shader| &shader.inputs)
                    .find(|found| meant.contains(&found.name))
                    .map(|found| found.span);
            }
            Named::Uniform(name, uniform) => {
                let meant = self.symbols(uniform);
                let declared =
                    shaders(name).into_iter().flatten().flat_map(|shader| &shader.uniforms);
                let members = database.catalog.groups.iter().flat_map(|(_, group)| &group.members);
                let mut all = declared.chain(members).map(|id| &database.catalog.uniforms[*id]);
                match all.find(|found| meant.contains(&found.name)) {
                    Some(found) => return Some(found.span),
                    None => self.find(Namespace::Variable, uniform)?,
                }
            }
        };
        Some(database.forms.span(database.definitions.all[definition].name_form))
    }
}
