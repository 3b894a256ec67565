//! Gives uniforms their positions: a member of a group's block, a binding, or a specialization's id.
//!
//! Checking places the members of each `define-group`, to find their faults. Linking places all
//! the uniforms of a program.

use clsl_base::{DiagnosticKind, Each, FastMap, Fault, Id, limits, sort_by_rank};
use clsl_ir::ir::Module;
use clsl_ir::types::Layout;

use super::{Catalog, Group, Uniform, UniformKind};

/// There are only 256 sets and `:push`, so any more groups than this must include two with the same set.
const GROUPS: usize = 257;

pub(crate) struct Position {
    /// The uniform's index in its block, its binding, or its id.
    pub number: u32,
    /// Its offset in bytes, in its block or among the specializations.
    pub offset: u32,
}

/// How much of a group has been allocated so far.
struct Taken {
    group: Group,
    /// The first uniform that is in the group.
    first: Id<Uniform>,
    members: u32,
    bytes: u64,
    resources: u32,
}

fn taken_of<'a>(all: &'a mut Vec<Taken>, uniform: &Uniform, first: Id<Uniform>) -> &'a mut Taken {
    let group = uniform.group;
    let index = all.iter().position(|taken| taken.group.name == group.name).unwrap_or_else(|| {
        all.push(Taken { group, first, members: 0, bytes: 0, resources: 0 });
        all.len() - 1
    });
    &mut all[index]
}

/// The position of each uniform, in order. After a fault there may be fewer.
pub(crate) fn place_uniforms(
    catalog: &Catalog,
    module: &Module,
    ids: &[Id<Uniform>],
    faults: &mut Vec<Fault>,
) -> Vec<Position> {
    let (types, mut groups, mut pins) = (&module.types, Vec::new(), FastMap::default());
    let uniforms = || ids.iter().map(|id| &catalog.uniforms[*id]);
    for uniform in uniforms().filter(|one| one.kind != UniformKind::Specialization) {
        let Some(number) = uniform.pinned else { continue };
        let is_in_block =
            |other: &&Uniform| other.kind == UniformKind::Member && other.group == uniform.group;
        let block = if number == 0 { uniforms().find(is_in_block) } else { None };
        if let Some(other) = pins.insert((uniform.group.name, number), uniform).or(block) {
            faults.push(same_binding(module, uniform, other, number));
        }
    }
    let mut specializations = place_specializations(catalog, module, ids, faults).into_iter();
    let mut positions = Vec::with_capacity(ids.len());
    for &id in ids {
        if groups.len() > GROUPS {
            break;
        }
        let uniform = &catalog.uniforms[id];
        let rule = uniform.group.rule();
        let append = |count: &mut u32, bytes: &mut u64| {
            let offset = bytes.next_multiple_of(types.alignment(uniform.ty.ir(), rule).into());
            (*count, *bytes) = (*count + 1, offset + types.size(uniform.ty.ir(), rule));
            (*count - 1, offset)
        };
        let (number, offset) = match uniform.kind {
            UniformKind::Specialization => specializations.next().unwrap_or_default(),
            // An alias shares its buffer's binding.
            UniformKind::Storage(_) if uniform.alias.is_some() => (0, 0),
            UniformKind::Member => {
                let taken = taken_of(&mut groups, uniform, id);
                let (number, offset) = append(&mut taken.members, &mut taken.bytes);
                if taken.bytes > limits::TYPE_SIZE && offset <= limits::TYPE_SIZE {
                    faults.push(too_large(uniform));
                }
                (number, offset)
            }
            UniformKind::Storage(_) | UniformKind::Buffer | UniformKind::Handle(_) => {
                let taken = taken_of(&mut groups, uniform, id);
                // Automatic bindings start at 1, even in a group with no block. Only `:binding 0` can take 0.
                let is_free = |number: &u32| !pins.contains_key(&(uniform.group.name, *number));
                if uniform.pinned.is_none() {
                    taken.resources = (taken.resources + 1..).find(is_free).unwrap_or_default();
                }
                (uniform.pinned.unwrap_or(taken.resources), 0)
            }
        };
        positions.push(Position { number, offset: offset as u32 });
    }
    for (index, taken) in groups.iter().enumerate() {
        if let Some(other) = groups[..index].iter().find(|other| other.group.set == taken.group.set)
        {
            faults.push(same_set(
                module,
                &catalog.uniforms[taken.first],
                &catalog.uniforms[other.first],
            ));
        }
    }
    positions
}

/// The id and the offset of each specialization among `ids`, in order. One with no `:id` gets the lowest free id, and
/// the values are laid out in the order of their ids.
fn place_specializations(
    catalog: &Catalog,
    module: &Module,
    ids: &[Id<Uniform>],
    faults: &mut Vec<Fault>,
) -> Vec<(u32, u64)> {
    let (mut all, mut pins) = (Vec::new(), FastMap::default());
    for uniform in ids.iter().map(|id| &catalog.uniforms[*id]) {
        if uniform.kind == UniformKind::Specialization {
            all.push(uniform);
            if let Some(other) = uniform.pinned.and_then(|id| pins.insert(id, uniform)) {
                faults.push(same_id(module, uniform, other));
            }
        }
    }
    let mut free = (0..).filter(|id| !pins.contains_key(id));
    let mut places = Vec::with_capacity(all.len());
    for uniform in &all {
        places.push((uniform.pinned.or_else(|| free.next()).unwrap_or_default(), 0));
    }
    let (mut order, mut end) = (Vec::from_iter(0..all.len()), 0u64);
    sort_by_rank(&mut order, |index| places[*index].0 as usize);
    for index in order {
        let size = module.types.size(all[index].ty.ir(), Layout::Std430);
        places[index].1 = end.next_multiple_of(size);
        end = places[index].1 + size;
    }
    places
}

#[cold]
fn same_id(module: &Module, uniform: &Uniform, other: &Uniform) -> Fault {
    let [name, other_name] = [uniform, other].each(|one| module.names.name(one.name));
    let id = uniform.pinned.unwrap_or_default();
    Fault::new(
        uniform.span,
        format!("this program reads `{name}` and `{other_name}`, and both have the id {id}"),
    )
    .help("give it another `:id`, or none")
    .note(other.span, "the other is here")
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
fn same_binding(module: &Module, uniform: &Uniform, other: &Uniform, number: u32) -> Fault {
    let [name, other_name, group] =
        [uniform.name, other.name, uniform.group.name].each(|name| module.names.name(name));
    let holder = if other.kind == UniformKind::Member { "the block that holds " } else { "" };
    Fault::new(
        uniform.span,
        format!("`{name}` and {holder}`{other_name}` are both at binding {number} of `{group}`"),
    )
    .help("give it another `:binding`, or none")
    .note(other.span, "the other is here")
}

#[cold]
fn same_set(module: &Module, uniform: &Uniform, other: &Uniform) -> Fault {
    let [group, other_group] = [uniform, other].each(|one| module.names.name(one.group.name));
    let set = uniform.group.set.unwrap_or_default();
    Fault::new(
        uniform.span,
        format!("this program has `{group}` and `{other_group}`, and both are set {set}"),
    )
    .help("give one of them another `:set`")
    .note(other.span, format!("this is in `{other_group}`"))
}
