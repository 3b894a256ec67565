//! Gives each uniform of a program its place: a member of its group's block, or a binding.

use clsl_types::{Program, Stages};

use super::shader_name;
use crate::base::{DiagnosticKind, FastMap, Fault, Id, Symbol, limits};
use crate::check::{Image, Shader, Uniform, UniformKind};
use crate::types::{Keywords, Rule, TypeKind};

/// A uniform, which several stages may declare.
#[derive(Clone)]
pub(super) struct Entry {
    /// Its first declaration.
    pub uniform: Id<Uniform>,
    pub stages: Stages,
    /// Its position in the block, or its binding.
    pub number: u32,
    /// In the block.
    pub offset: u32,
    /// The members that stand for the bytes before it which belong to no uniform.
    pub filler: Vec<Filler>,
}

/// A member of a block that only takes room.
#[derive(Clone, Copy)]
pub(super) enum Filler {
    Word,
    /// So many times 16 bytes.
    Rows(u32),
}

#[derive(Clone, Default)]
pub(super) struct Bindings {
    /// In the order that the stages declare them.
    pub entries: Vec<Entry>,
    by_name: FastMap<Symbol, usize>,
}

impl Bindings {
    pub fn find(&self, name: Symbol) -> Option<&Entry> {
        Some(&self.entries[*self.by_name.get(&name)?])
    }

    pub fn pin(&mut self, image: &Image, layout: &Program) {
        let uniform = |entry: &Entry| &image.catalog.uniforms[entry.uniform];
        for entry in &mut self.entries {
            let name = image.module.names.name(uniform(entry).name);
            entry.offset = layout.uniform(name).map_or(0, |member| member.offset());
            entry.number = layout.resource(name).map_or(0, |resource| resource.binding().number());
        }
        self.entries.sort_by_key(|entry| entry.offset);
        let mut groups = [Taken::default(); 3];
        for (index, entry) in self.entries.iter_mut().enumerate() {
            let uniform = uniform(entry);
            self.by_name.insert(uniform.name, index);
            if uniform.kind == UniformKind::Member {
                let taken = &mut groups[uniform.group as usize];
                entry.filler = filler(taken.bytes as u32, entry.offset);
                entry.number = taken.members + entry.filler.len() as u32;
                taken.members = entry.number + 1;
                taken.bytes =
                    u64::from(entry.offset) + image.module.types.size(uniform.ty, Rule::Std140);
            }
        }
    }
}

/// Members that cover the bytes from `start` to `end`.
fn filler(mut start: u32, end: u32) -> Vec<Filler> {
    let mut members = Vec::new();
    while start < end {
        let rows = if start.is_multiple_of(16) { (end - start) / 16 } else { 0 };
        members.push(if rows == 0 { Filler::Word } else { Filler::Rows(rows) });
        start += (16 * rows).max(4);
    }
    members
}

/// How much of a group is taken.
#[derive(Clone, Copy, Default)]
struct Taken {
    members: u32,
    bytes: u64,
    resources: u32,
}

pub(super) fn assign(image: &Image, shaders: &[Id<Shader>], faults: &mut Vec<Fault>) -> Bindings {
    let (mut bindings, mut groups) = (Bindings::default(), [Taken::default(); 3]);
    let (catalog, types) = (&image.catalog, &image.module.types);
    let declared = shaders.iter().map(|&shader| catalog.shaders[shader].uniforms.len()).sum();
    bindings.by_name.reserve(declared);
    bindings.entries.reserve(declared);
    for shader in shaders.iter().map(|&shader| &catalog.shaders[shader]) {
        for id in shader.uniforms.iter().copied().chain(shader.uses.all_uniforms(catalog)) {
            let uniform = &catalog.uniforms[id];
            let index = *bindings.by_name.entry(uniform.name).or_insert(bindings.entries.len());
            if index == bindings.entries.len() {
                let taken = &mut groups[uniform.group as usize];
                let (number, offset) = if uniform.kind == UniformKind::Member {
                    let offset = taken
                        .bytes
                        .next_multiple_of(types.alignment(uniform.ty, Rule::Std140).into());
                    (taken.members, taken.bytes) =
                        (taken.members + 1, offset + types.size(uniform.ty, Rule::Std140));
                    if taken.bytes > limits::TYPE_SIZE && offset <= limits::TYPE_SIZE {
                        faults.push(too_large(uniform).within(shader_name(image, shader)));
                    }
                    (taken.members - 1, offset as u32)
                } else {
                    // Binding 0 is the block's, even where there is none.
                    taken.resources += 1;
                    (taken.resources, 0)
                };
                bindings.entries.push(Entry {
                    uniform: id,
                    stages: Stages::NONE,
                    number,
                    offset,
                    filler: Vec::new(),
                });
            }
            let entry = &mut bindings.entries[index];
            entry.stages = entry.stages.with(shader.execution.stage());
            let first = &catalog.uniforms[entry.uniform];
            if (first.ty, first.group, first.kind) != (uniform.ty, uniform.group, uniform.kind) {
                faults.push(unlike(image, first, uniform).within(shader_name(image, shader)));
            }
        }
    }
    bindings
}

#[cold]
fn too_large(uniform: &Uniform) -> Fault {
    Fault::new(
        uniform.span,
        "with this, its group's uniform block is too large: the limit is 2 GiB",
    )
    .kind(DiagnosticKind::Limit)
    .help("make it a storage buffer, with `:storage :read`")
}

#[cold]
fn unlike(image: &Image, first: &Uniform, second: &Uniform) -> Fault {
    let describe = |uniform: &Uniform| {
        let options = match (uniform.kind, uniform.ty.kind()) {
            (UniformKind::Storage(access), _) => format!(" :storage :{}", access.name()),
            (UniformKind::Handle(access), TypeKind::Image(image)) => {
                format!(
                    " :format :{} :access :{}",
                    image.format.map_or("", |format| format.name()),
                    access.name()
                )
            }
            _ => String::new(),
        };
        format!("`{} :group :{}{options}`", image.module.spell(uniform.ty), uniform.group.name())
    };
    let name = image.module.names.name(second.name);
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
