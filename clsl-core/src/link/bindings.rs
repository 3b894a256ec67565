//! Assigns each uniform of a program its position: an offset in its group's block, a binding, or
//! the id of a specialization.

use clsl_base::{DiagnosticKind, FastMap, Fault, Id, Symbol, sort_by_rank};
use clsl_ir::ir::Module;
use clsl_ir::types as ir;
use clsl_types::{Program, Stage, Stages};

use super::{shader_name, visibility};
use crate::check::{
    BufferCount, Catalog, Database, Shader, Uniform, UniformKind, Variant, place_uniforms,
};
use crate::definitions::Namespace;
use crate::types::TypeKind;

/// The size of push constants, in bytes, that every device supports.
const PUSH_SIZE: u64 = 128;

/// A uniform, which several stages may declare.
#[derive(Clone)]
pub(super) struct Entry {
    /// Its first declaration.
    pub uniform: Id<Uniform>,
    pub stages: Stages,
    /// Its position in the block, its binding, or its id.
    pub number: u32,
    /// The offset in bytes, within the block or within the specializations.
    pub offset: u32,
    /// The padding members that come before this one in the block.
    pub filler: Vec<Filler>,
}

/// A padding member of a block.
#[derive(Clone, Copy)]
pub(super) enum Filler {
    Word,
    /// An 8-bit or 16-bit number, of the same type as those in the member that follows.
    Small(ir::Scalar),
    /// This many rows of 16 bytes.
    Rows(u32),
}

#[derive(Clone, Default)]
pub(super) struct Bindings {
    /// In the order that the stages declare them.
    pub entries: Vec<Entry>,
    by_name: FastMap<Symbol, usize>,
    /// For each shader, the names of the uniforms that a variant has because of it.
    present: FastMap<Id<Shader>, Vec<Symbol>>,
}

impl Bindings {
    pub fn find(&self, name: Symbol) -> Option<&Entry> {
        Some(&self.entries[*self.by_name.get(&name)?])
    }

    /// The names of the uniforms that the variant with these shaders lacks. With no shaders, they are
    /// the members that a group's `:when`s leave out.
    pub fn absent(&self, catalog: &Catalog, shaders: &[Id<Shader>]) -> Vec<Symbol> {
        let mut is_present = vec![false; self.entries.len()];
        for name in shaders.iter().flat_map(|shader| &self.present[shader]) {
            is_present[self.by_name[name]] = true;
        }
        let mut absent = Vec::new();
        for (entry, is_present) in self.entries.iter().zip(is_present) {
            let uniform = &catalog.uniforms[entry.uniform];
            let is_absent = if shaders.is_empty() { uniform.is_absent } else { !is_present };
            if is_absent && uniform.kind != UniformKind::Specialization && uniform.alias.is_none() {
                absent.push(uniform.name);
            }
        }
        absent
    }

    /// The bindings of `members`, which make up a whole group.
    pub fn of_group(catalog: &Catalog, module: &Module, members: &[Id<Uniform>]) -> Self {
        let mut bindings = Self::default();
        members.iter().for_each(|member| _ = bindings.add(catalog, *member, Stages::NONE));
        // The faults of a group were reported when it was checked.
        bindings.place(catalog, module, &mut Vec::new());
        bindings
    }

    /// Adds a declaration of a uniform, and returns the first declaration that has the same name.
    fn add(&mut self, catalog: &Catalog, id: Id<Uniform>, stages: Stages) -> Id<Uniform> {
        let uniform = &catalog.uniforms[id];
        let index = *self.by_name.get_or_insert(uniform.name, self.entries.len());
        if index == self.entries.len() {
            self.entries.push(Entry {
                uniform: id,
                stages: Stages::NONE,
                number: 0,
                offset: 0,
                filler: Vec::new(),
            });
        }
        // Programs with different stages share a fixed group's set, so its visibility cannot depend on the program.
        let stages = match uniform.fixed {
            Some(_) => uniform.stages.unwrap_or_else(|| Stage::ALL.iter().copied().collect()),
            None => stages,
        };
        self.entries[index].stages = self.entries[index].stages.union(stages);
        self.entries[index].uniform
    }

    fn place(&mut self, catalog: &Catalog, module: &Module, faults: &mut Vec<Fault>) {
        let uniforms: Vec<_> = self.entries.iter().map(|entry| entry.uniform).collect();
        let positions = place_uniforms(catalog, module, &uniforms, faults);
        for (entry, position) in self.entries.iter_mut().zip(positions) {
            entry.number = position.number;
            entry.offset = position.offset;
        }
    }

    /// The warning for the first push constant that ends beyond the size which every device
    /// supports, if there is one.
    pub fn push_warning(&self, database: &Database) -> Option<Fault> {
        let pushed = self.entries.iter().filter_map(|entry| {
            let uniform = &database.catalog.uniforms[entry.uniform];
            let end =
                u64::from(entry.offset) + database.types().size(uniform.ty, uniform.group.rule());
            (uniform.kind == UniformKind::Member && uniform.group.set.is_none())
                .then_some((uniform, end))
        });
        let (uniform, end) = pushed.into_iter().find(|(_, end)| *end > PUSH_SIZE)?;
        let message = format!(
            "with this the push constants take {end} bytes, and many devices take only {PUSH_SIZE}"
        );
        Some(
            Fault::new(uniform.span, message)
                .kind(DiagnosticKind::PushSize)
                .help("move the largest to `:group :draw`"),
        )
    }

    /// The name of a uniform in the reflection. It has a package prefix only if another uniform has the same name.
    pub fn name_of<'a>(&self, database: &'a Database, uniform: Symbol) -> &'a str {
        database
            .definitions
            .name_among(&database.module.names, uniform, &|other| self.by_name.contains_key(&other))
    }

    pub fn pin(&mut self, database: &Database, layout: &Program) {
        let uniform = |entry: &Entry| &database.catalog.uniforms[entry.uniform];
        let names: Vec<_> =
            self.entries.iter().map(|entry| self.name_of(database, uniform(entry).name)).collect();
        for (entry, name) in self.entries.iter_mut().zip(names) {
            entry.offset = layout.uniform(name).map_or(0, |member| member.offset());
            let binding = layout.resource(name).map(|resource| resource.binding().number());
            entry.number = binding.or(layout.specialization(name).map(|one| one.id())).unwrap_or(0);
        }
        sort_by_rank(&mut self.entries, |entry| entry.offset as usize);
        // For each group, how many members and bytes its block has so far.
        let mut blocks: FastMap<Symbol, (u32, u32)> = FastMap::default();
        for (index, entry) in self.entries.iter_mut().enumerate() {
            let uniform = uniform(entry);
            self.by_name.insert(uniform.name, index);
            if uniform.kind == UniformKind::Member {
                let (members, bytes) = blocks.get_or_default(uniform.group.name);
                let scalars = database.module.types.scalars(uniform.ty.ir());
                let widest = ir::Scalar::ALL
                    .into_iter()
                    .filter(|one| scalars.contains(*one))
                    .max_by_key(|one| one.width());
                entry.filler = filler(*bytes, entry.offset, widest.unwrap_or(ir::Scalar::Uint));
                entry.number = *members + entry.filler.len() as u32;
                *members = entry.number + 1;
                *bytes = entry
                    .offset
                    .saturating_add(database.types().size(uniform.ty, uniform.group.rule()) as u32);
            }
        }
    }
}

/// The padding members for the bytes from `start` to `end`. `widest` is the widest scalar of the member at `end`. Any
/// gap too small for a padding member is skipped by alignment.
fn filler(mut start: u32, end: u32, widest: ir::Scalar) -> Vec<Filler> {
    let mut members = Vec::new();
    while start.next_multiple_of(4) + 4 <= end {
        start = start.next_multiple_of(4);
        let rows = if start.is_multiple_of(16) { (end - start) / 16 } else { 0 };
        members.push(if rows == 0 { Filler::Word } else { Filler::Rows(rows) });
        start += (16 * rows).max(4);
    }
    if widest.is_small() {
        let count = end.saturating_sub(start) / widest.size();
        members.resize(members.len() + count as usize, Filler::Small(widest));
    }
    members
}

/// The uniforms of the stage at `position` across all the variants, each with its shader. Those
/// that the shaders declare come first, and then the globals that they read. The uniforms of any
/// one variant keep their relative order.
fn uniforms_of_stage(
    catalog: &Catalog,
    variants: &[Variant],
    position: usize,
    bindings: &mut Bindings,
) -> Vec<(Id<Uniform>, Id<Shader>)> {
    let (mut declared, mut read, mut count) = (Vec::new(), Vec::new(), 0);
    for variant in variants {
        let id = variant.shaders[position].0;
        if bindings.present.insert(id, Vec::new()).is_none() {
            let shader = &catalog.shaders[id];
            declared.extend(shader.uniforms.iter().map(|uniform| (*uniform, id)));
            read.extend(shader.uses.all_uniforms(catalog).into_iter().map(|uniform| (uniform, id)));
            count += 1;
        }
    }
    if count > 1 {
        sort_by_rank(&mut read, |(uniform, _)| catalog.uniforms[*uniform].rank.1 as usize);
        sort_by_rank(&mut read, |(uniform, _)| catalog.uniforms[*uniform].rank.0 as usize);
    }
    declared.append(&mut read);
    let mut all = Vec::with_capacity(declared.len());
    for (id, shader) in declared {
        // An alias also brings in the buffer that it is a view of.
        let view = &catalog.uniforms[id];
        all.extend(view.alias.filter(|_| !view.is_absent).map(|buffer| (buffer, shader)));
        all.push((id, shader));
    }
    all
}

/// Assigns a position to every uniform that any of a program's `variants` has.
pub(super) fn assign(
    database: &Database,
    variants: &[Variant],
    faults: &mut Vec<Fault>,
) -> Bindings {
    let (mut bindings, catalog, mut whole) =
        (Bindings::default(), &database.catalog, FastMap::default());
    let shaders = &variants[0].shaders;
    let declared = shaders.iter().map(|(shader, _)| catalog.shaders[*shader].uniforms.len()).sum();
    bindings.by_name.reserve(declared);
    bindings.entries.reserve(declared);
    for position in 0..shaders.len() {
        for (read, shader_id) in uniforms_of_stage(catalog, variants, position, &mut bindings) {
            let (shader, used) = (&catalog.shaders[shader_id], &catalog.uniforms[read]);
            let stage = shader.execution.stage();
            if used.stages.is_some_and(|stages| !stages.contains(stage)) {
                faults.push(visibility::hidden_member(database, shader, used));
            }
            let members = match used.fixed {
                Some(fixed) if whole.insert((fixed, shader_id), ()).is_some() => continue,
                Some(fixed) => &catalog.groups[fixed].members[..],
                None => &[read],
            };
            for &id in members {
                let first = bindings.add(catalog, id, stage.into());
                let uniform = &catalog.uniforms[id];
                if first != id
                    && let Some(fault) = unlike(database, &catalog.uniforms[first], uniform)
                {
                    faults.push(fault.within(shader_name(database, shader)));
                }
                if let (false, Some(present)) =
                    (uniform.is_absent, bindings.present.get_mut(&shader_id))
                {
                    present.push(uniform.name);
                }
            }
        }
    }
    let mut misplaced = Vec::new();
    bindings.place(catalog, &database.module, &mut misplaced);
    if let Some((last, _)) = shaders.last() {
        faults.extend(
            misplaced
                .into_iter()
                .map(|fault| fault.within(shader_name(database, &catalog.shaders[*last]))),
        );
    }
    bindings
}

/// The fault of two declarations of one name, if they differ.
fn unlike(database: &Database, first: &Uniform, second: &Uniform) -> Option<Fault> {
    let declaration = |one: &Uniform| {
        let view = (one.is_scalar, one.alias.map(|buffer| database.catalog.uniforms[buffer].name));
        let descriptors = (one.buffers, database.module.globals[one.global].attachment);
        (one.ty, one.group, one.kind, one.pinned, one.dynamic, one.is_filterable, view, descriptors)
    };
    let is_alike = declaration(first) == declaration(second);
    match first.span == second.span {
        true if !is_alike || (first.default, first.fixed) != (second.default, second.fixed) => {
            Some(unlike_in_variants(database, first, second))
        }
        false if !is_alike => Some(unlike_in_stages(database, first, second)),
        _ => None,
    }
}

#[cold]
fn unlike_in_variants(database: &Database, first: &Uniform, second: &Uniform) -> Fault {
    let names = &database.module.names;
    let group = database.definitions.find(Namespace::Group, first.group.name);
    if let Some(group) = group.filter(|_| first.fixed != second.fixed) {
        let message = format!(
            "programs share the layout of `{}`, so it cannot depend on an option of `:variants`",
            names.name(first.group.name)
        );
        return Fault::new(database.forms.span(database.definitions.all[group].name_form), message)
            .help("remove `:when`, since a member that a variant does not read costs it nothing; or move the member to `&uniform`");
    }
    let message = format!(
        "the variants share their Rust types, so the type, the place and the `:value` of `{}` cannot depend on their options",
        names.name(first.name)
    );
    Fault::new(first.span, message)
        .help("give it the largest type, or write a uniform of its own for each case, with `:when`")
}

#[cold]
fn unlike_in_stages(database: &Database, first: &Uniform, second: &Uniform) -> Fault {
    let describe = |uniform: &Uniform| {
        let mut options = match (uniform.kind, database.types().element(uniform.ty).kind()) {
            (UniformKind::Specialization, _) => return "a specialization".to_owned(),
            (UniformKind::Storage(access), _) => format!(" :storage :{}", access.name()),
            (UniformKind::Handle(access), TypeKind::Image(image)) => {
                format!(
                    " :format :{} :access :{}",
                    image.format.map_or("any", |format| format.name()),
                    access.name()
                )
            }
            (UniformKind::Buffer, _) => " :storage :uniform".to_owned(),
            _ if !uniform.is_filterable => " :filterable nil".to_owned(),
            _ => String::new(),
        };
        match uniform.buffers {
            Some(BufferCount::Fixed(count)) => options += &format!(" :count {count}"),
            Some(BufferCount::Specialized(count)) => {
                options += &format!(
                    " :count {}",
                    database.module.names.name(database.catalog.uniforms[count].name)
                )
            }
            None => {}
        }
        if let Some(index) = database.module.globals[uniform.global].attachment {
            options += &format!(" :attachment {index}");
        }
        if let Some(buffer) = uniform.alias {
            options += " :alias ";
            options += database.module.names.name(database.catalog.uniforms[buffer].name);
        }
        options += if uniform.is_scalar { " :layout :scalar" } else { "" };
        let pinned = uniform.pinned.map(|number| format!(" :binding {number}")).unwrap_or_default();
        let (group, dynamic) = (
            database.module.names.name(uniform.group.name),
            if uniform.dynamic { " :dynamic t" } else { "" },
        );
        format!("`{} :group {group}{options}{pinned}{dynamic}`", database.types().spell(uniform.ty))
    };
    let name = database.module.names.name(second.name);
    Fault::new(
        second.span,
        format!(
            "`{name}` is {} here, and {} in an earlier stage",
            describe(second),
            describe(first)
        ),
    )
    .help("uniforms of one name are one uniform: declare them alike, or rename one")
    .note(first.span, "it is first declared here")
}
