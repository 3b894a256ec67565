//! What arrays and structs hold, in the language's types.

use clsl_base::{Arena, FastMap, Id, Span, Symbol, words};
use clsl_ir::ir::{Global, Module, Role};
use clsl_ir::types::{self as ir, Interpolation, Layout, Sampling};
use clsl_types::VertexFormat;

use super::address::Referents;
use super::enumeration::Enumerations;
use super::{EnumKind, Enumeration, Scalars, Type};

/// The options that the source gives an input or a slot, for passing it into a stage.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Qualifiers {
    pub interpolation: Option<Interpolation>,
    pub sampling: Option<Sampling>,
    /// How a vertex buffer holds a slot.
    pub format: Option<VertexFormat>,
    /// The span of a slot's `:when` test, if that test is false.
    pub absence: Option<Span>,
}

/// A slot of a struct, or one of several values.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Member {
    pub name: Option<Symbol>,
    pub ty: Type,
    pub qualifiers: Qualifiers,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Array {
    pub element: Type,
    /// The length, or `None` if it depends on the storage buffer or the descriptors that are bound.
    pub length: Option<u32>,
}

#[derive(Clone, Debug)]
struct Record {
    members: Vec<Member>,
    /// The scalars that are anywhere inside.
    scalars: Scalars,
}

/// The language's types for each struct and each global of a library's module. All of those are created through this.
#[derive(Clone, Debug, Default)]
pub(crate) struct Records {
    /// One record for each struct, in the order of the module's structs.
    all: Vec<Record>,
    tuples: FastMap<Vec<Type>, Type>,
    /// The type of what each global holds.
    globals: Vec<Type>,
    pub enumerations: Enumerations,
    pub(super) referents: Referents,
}

impl Records {
    /// Adds a struct, which is a type of its own.
    pub fn add_struct(
        &mut self,
        module: &mut Module,
        name: Option<Symbol>,
        members: Vec<Member>,
    ) -> Type {
        let mut scalars = Scalars::NONE;
        let mut lowered = Vec::with_capacity(members.len());
        for member in &members {
            scalars = scalars.or(Types::new(module, self).scalars(member.ty));
            lowered.push(ir::Member::new(member.name, member.ty.ir()));
        }
        self.all.push(Record { members, scalars });
        Type::plain(module.types.add_struct(name, lowered))
    }

    pub fn add_global(
        &mut self,
        module: &mut Module,
        name: Symbol,
        ty: Type,
        role: Role,
    ) -> Id<Global> {
        if self.globals.is_empty() {
            self.globals.reserve(16);
            module.globals = Arena::with_capacity(16);
        }
        self.globals.push(ty);
        module.globals.push(Global::new(name, ty.ir(), role))
    }

    /// The struct with no name that carries several values of these types.
    pub fn tuple(&mut self, module: &mut Module, types: &[Type]) -> Type {
        if let Some(&known) = self.tuples.get(types) {
            return known;
        }
        let mut members = Vec::with_capacity(types.len());
        for &ty in types {
            members.push(Member { name: None, ty, qualifiers: Qualifiers::default() });
        }
        let tuple = self.add_struct(module, None, members);
        self.tuples.insert(types.to_vec(), tuple);
        tuple
    }
}

impl Type {
    /// The type of an array, which is added to the IR's table if it is new.
    pub fn array(table: &mut ir::Types, element: Self, length: Option<u32>) -> Self {
        Self { shape: table.array(element.ir(), length), view: element.view }
    }

    pub fn specialized_array(table: &mut ir::Types, element: Self, length: ir::Formula) -> Self {
        Self { shape: table.specialized_array(element.ir(), length), view: element.view }
    }
}

/// Answers questions about the arrays and structs of a library.
#[derive(Clone, Copy)]
pub(crate) struct Types<'a> {
    pub(super) module: &'a Module,
    pub(super) records: &'a Records,
}

impl<'a> Types<'a> {
    #[inline(always)]
    pub fn new(module: &'a Module, records: &'a Records) -> Self {
        Self { module, records }
    }

    #[inline]
    pub fn as_array(self, ty: Type) -> Option<Array> {
        let array = self.module.types.as_array(ty.shape)?;
        Some(Array { element: Type::viewing(array.element, ty.view), length: array.length })
    }

    /// The element type of an array. Any other type is unchanged, so for a resource this is the
    /// type of one descriptor.
    #[inline]
    pub fn element(self, ty: Type) -> Type {
        match self.as_array(ty) {
            Some(array) => array.element,
            None => ty,
        }
    }

    /// The element of the innermost of some nested arrays. Any other type is unchanged.
    pub fn innermost(self, mut ty: Type) -> Type {
        while let Some(array) = self.as_array(ty) {
            ty = array.element;
        }
        ty
    }

    fn record(self, ty: Type) -> Option<&'a Record> {
        let ir::TypeKind::Struct(id) = ty.shape.kind() else { return None };
        Some(&self.records.all[id.index()])
    }

    /// The members of a type whose values are keywords.
    pub fn enumeration(self, ty: Type) -> Option<&'a Enumeration> {
        self.records.enumerations.get(ty)
    }

    /// False for the position of a slot that its `:when` leaves out.
    pub fn has_part(self, ty: Type, index: usize) -> bool {
        self.members(ty).get(index).is_none_or(|slot| slot.qualifiers.absence.is_none())
    }

    /// The type of what a global holds.
    pub fn of_global(self, global: Id<Global>) -> Type {
        self.records.globals[global.index()]
    }

    /// The name of a struct. A tuple has none.
    pub fn name(self, ty: Type) -> Option<Symbol> {
        self.module.types.as_struct(ty.shape)?.name
    }

    /// The members of a struct. Any other type has none.
    pub fn members(self, ty: Type) -> &'a [Member] {
        self.record(ty).map_or(&[], |record| &record.members)
    }

    /// How many components, columns, elements or members a composite has, if that is fixed.
    #[inline(always)]
    pub fn part_count(self, ty: Type) -> Option<u32> {
        self.module.types.part_count(ty.shape)
    }

    /// As [`Self::part_count`], where each specialization has its default.
    pub fn default_count(self, ty: Type) -> Option<u32> {
        self.module.types.default_count(ty.shape)
    }

    /// Whether it is an array whose length depends on specializations, or has one inside.
    #[inline]
    pub fn is_specialized(self, ty: Type) -> bool {
        self.module.types.is_specialized(ty.shape)
    }

    /// The type of a composite's part. The index is used, and checked, only for a struct.
    #[inline]
    pub fn part(self, ty: Type, index: u32) -> Option<Type> {
        match ty.columns() {
            0 if ty.is_array() => Some(self.element(ty)),
            0 => Some(self.members(ty).get(index as usize)?.ty),
            1 if ty.is_scalar() => None,
            1 => Some(ty.component()),
            _ => Some(ty.column()),
        }
    }

    /// The type of each part of a composite whose size is fixed.
    pub fn parts(self, ty: Type) -> Vec<Type> {
        let mut parts = Vec::new();
        for index in 0..self.part_count(ty).unwrap_or(0) {
            parts.extend(self.part(ty, index));
        }
        parts
    }

    /// The scalars that are anywhere inside a type.
    pub fn scalars(self, ty: Type) -> Scalars {
        let ty = self.innermost(ty);
        match ty.scalar() {
            Some(scalar) => Scalars::of(scalar),
            None => self.record(ty).map_or(Scalars::NONE, |record| record.scalars),
        }
    }

    /// False for an array with no length, and for a struct that ends in one.
    #[inline(always)]
    pub fn is_sized(self, ty: Type) -> bool {
        self.module.types.is_sized(ty.shape)
    }

    /// How deeply arrays and structs nest in the type.
    pub fn depth(self, ty: Type) -> u32 {
        self.module.types.depth(ty.shape)
    }

    /// The bytes that a value takes in a buffer. An array with no length takes none.
    pub fn size(self, ty: Type, layout: Layout) -> u64 {
        self.module.types.size(ty.ir(), layout)
    }

    /// The type as source spells it.
    pub fn spell(self, ty: Type) -> String {
        if let Some(Array { element, .. }) = self.as_array(ty) {
            let module = self.module;
            let length = module.types.spell_length(ty.shape, &|id, _| {
                let name = module.specialization(id).map(|global| module.globals[global].name);
                name.map_or("", |name| module.names.full_name(name)).to_owned()
            });
            return format!("(:array {}{length})", self.spell(element));
        }
        if let Some(spelled) = self.spell_address(ty) {
            return spelled;
        }
        match self.enumeration(ty).map(|one| (one.kind, &one.members)) {
            Some((EnumKind::Enum(name) | EnumKind::Flags(name), _)) => {
                return self.module.names.full_name(name).to_owned();
            }
            Some((EnumKind::Keywords, members)) => {
                let mut text = "(member".to_owned();
                for member in members.iter().take(20) {
                    text = text + " " + self.module.names.name(*member);
                }
                return text + if members.len() > 20 { " ...)" } else { ")" };
            }
            None => {}
        }
        match self.name(ty) {
            Some(name) => self.module.names.full_name(name).to_owned(),
            None if ty.is_struct() => {
                let mut text = "(values".to_owned();
                for member in self.members(ty) {
                    text = text + " " + &self.spell(member.ty);
                }
                text + ")"
            }
            None => format!("{ty:?}"),
        }
    }

    /// Some types for a message, or "nothing".
    pub fn spell_all(self, types: &[Type]) -> String {
        let spelled = words::join(types.iter().map(|ty| format!("`{}`", self.spell(*ty))), "and");
        if spelled.is_empty() { "nothing".to_owned() } else { spelled }
    }
}
