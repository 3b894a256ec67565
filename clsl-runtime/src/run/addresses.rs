//! Finds every pointer and slice that a program could follow, and checks that each points into allocated memory.
//!
//! Shader code cannot turn a number into an address. So all the memory that it can reach is found by following the
//! addresses in its uniforms and buffers, guided by the types in the reflection.

use std::collections::HashMap;
use std::rc::Rc;

use clsl_types::{Block, Layout, Resource, Slice, Type, TypeKind};

use super::error::{Result, RunError, require};
use super::memory::Memory;

/// A pointer or a slice inside a value.
#[derive(Clone, Copy)]
struct Site {
    offset: usize,
    /// An index into [`Addresses::targets`].
    target: usize,
    is_slice: bool,
}

/// A type that pointers or slices point to.
struct Target<'p> {
    ty: Type<'p>,
    layout: Layout,
    /// Maps the offset of each visited value to a later offset, up to which all values have been visited.
    met: HashMap<usize, usize>,
    /// The pointers and slices inside one value of this type. They are found when the first value is visited.
    sites: Option<Rc<[Site]>>,
}

/// The state of the search for one run.
pub(crate) struct Addresses<'a, 'p> {
    memory: &'a Memory,
    targets: Vec<Target<'p>>,
    target_indexes: HashMap<(String, Layout), usize>,
    struct_sites: HashMap<(&'p str, Layout), Rc<[Site]>>,
    /// The offset in memory of each address that has been found there. One may be listed twice.
    pub in_memory: Vec<usize>,
}

impl<'a, 'p> Addresses<'a, 'p> {
    pub fn new(memory: &'a Memory) -> Self {
        Self {
            memory,
            targets: Vec::new(),
            target_indexes: HashMap::new(),
            struct_sites: HashMap::new(),
            in_memory: Vec::new(),
        }
    }

    /// Checks everything that is reachable from a block's `bytes`, and returns the offsets of the addresses in `bytes`.
    pub fn in_block(&mut self, block: Block<'p>, bytes: &[u8]) -> Result<Vec<usize>> {
        let mut offsets = Vec::new();
        for uniform in block.uniforms().filter(|uniform| uniform.is_present()) {
            let start = uniform.offset() as usize;
            let own =
                self.in_value(uniform.name(), uniform.ty(), block.layout(), &bytes[start..])?;
            offsets.extend(own.into_iter().map(|offset| start + offset));
        }
        Ok(offsets)
    }

    /// As [`Self::in_block`], for a buffer in all its views. An address may be listed twice.
    pub fn in_buffer(&mut self, buffer: Resource<'p>, bytes: &[u8]) -> Result<Vec<usize>> {
        let mut offsets = self.in_value(buffer.name(), buffer.ty(), buffer.layout(), bytes)?;
        for view in buffer.aliases() {
            offsets.extend(self.in_value(view.name(), view.ty(), view.layout(), bytes)?);
        }
        Ok(offsets)
    }

    fn in_value(
        &mut self,
        name: &str,
        ty: Type<'p>,
        layout: Layout,
        bytes: &[u8],
    ) -> Result<Vec<usize>> {
        let mut sites = Vec::new();
        self.add_sites(ty, layout, 0, bytes.len(), &mut sites);
        let mut pending: Vec<_> =
            sites.iter().map(|site| (site.target, read(*site, bytes))).collect();
        while let Some((target, slice)) = pending.pop() {
            self.follow(name, target, slice, &mut pending)?;
        }
        Ok(sites.iter().map(|site| site.offset).collect())
    }

    /// Checks one address that is reachable from `name`, and queues the addresses in any values not yet visited.
    fn follow(
        &mut self,
        name: &str,
        target: usize,
        slice: Slice<()>,
        pending: &mut Vec<(usize, Slice<()>)>,
    ) -> Result<()> {
        let (Target { ty, layout, .. }, address) = (&self.targets[target], slice.address());
        let (ty, layout) = (*ty, *layout);
        let Some(others) = slice.len().checked_sub(1) else { return Ok(()) };
        let (stride, alignment) = (ty.element_size(layout), ty.alignment(layout));
        let size = u64::from(others) * u64::from(stride) + u64::from(ty.size(layout));
        let range = self.memory.range(address, size).ok_or_else(|| {
            RunError::Input(format!(
                "`{name}` leads to {size} bytes of {ty} at the address {address:#x}, which are not in one allocation of the run"
            ))
        })?;
        require!(
            address.is_multiple_of(alignment.into()),
            "`{name}` leads to a {ty} at the address {address:#x}, which is not a multiple of {alignment}"
        );
        let sites = self.targets[target].sites.clone().unwrap_or_else(|| {
            let mut sites = Vec::new();
            self.add_sites(ty, layout, 0, 0, &mut sites);
            self.targets[target].sites.insert(sites.into()).clone()
        });
        // Slices may overlap, so a range of visited values is skipped in one step.
        let (met, mut at, mut passed) = (&mut self.targets[target].met, range.start, Vec::new());
        while at < range.end && !sites.is_empty() {
            passed.push(at);
            if let Some(later) = met.get(&at) {
                at = *later;
                continue;
            }
            for site in sites.iter() {
                self.in_memory.push(at + site.offset);
                pending.push((site.target, read(*site, &self.memory.bytes[at..])));
            }
            at += stride as usize;
        }
        met.extend(passed.into_iter().map(|start| (start, at)));
        Ok(())
    }

    /// Adds the addresses inside a value at `offset`. A runtime array extends to the end of `room`.
    fn add_sites(
        &mut self,
        ty: Type<'p>,
        layout: Layout,
        offset: usize,
        room: usize,
        sites: &mut Vec<Site>,
    ) {
        let moved = |site: &Site, by: usize| Site { offset: site.offset + by, ..*site };
        match ty.kind() {
            TypeKind::Pointer(target, layout) | TypeKind::Slice(target, layout) => {
                let (next, is_slice) =
                    (self.targets.len(), matches!(ty.kind(), TypeKind::Slice(..)));
                let index =
                    *self.target_indexes.entry((target.to_string(), layout)).or_insert(next);
                if index == next {
                    self.targets.push(Target {
                        ty: target,
                        layout,
                        met: HashMap::new(),
                        sites: None,
                    });
                }
                sites.push(Site { offset, target: index, is_slice });
            }
            TypeKind::Array(element, _) | TypeKind::RuntimeArray(element) => {
                let (stride, mut inner) = (element.element_size(layout) as usize, Vec::new());
                let length = match ty.kind() {
                    TypeKind::Array(_, length) => length as usize,
                    _ => room.saturating_sub(offset) / stride,
                };
                if length > 0 {
                    self.add_sites(element, layout, offset, 0, &mut inner);
                }
                for site in &inner {
                    sites.extend((0..length).map(|index| moved(site, index * stride)));
                }
            }
            // A struct may contain another struct twice, so each struct's addresses are cached.
            TypeKind::Struct(definition) if room == 0 => {
                let key = (definition.name(), layout);
                let inner = self.struct_sites.get(&key).cloned().unwrap_or_else(|| {
                    let mut inner = Vec::new();
                    for slot in definition.slots() {
                        self.add_sites(
                            slot.ty(),
                            layout,
                            slot.offset(layout) as usize,
                            0,
                            &mut inner,
                        );
                    }
                    self.struct_sites.entry(key).or_insert(inner.into()).clone()
                });
                sites.extend(inner.iter().map(|site| moved(site, offset)));
            }
            TypeKind::Struct(definition) => {
                for slot in definition.slots() {
                    let room = if matches!(slot.ty().kind(), TypeKind::RuntimeArray(_)) {
                        room
                    } else {
                        0
                    };
                    self.add_sites(
                        slot.ty(),
                        layout,
                        offset + slot.offset(layout) as usize,
                        room,
                        sites,
                    );
                }
            }
            _ => {}
        }
    }
}

/// Reads the slice at `site` in `bytes`. A pointer is read as a slice of the one value that it points to.
fn read(site: Site, bytes: &[u8]) -> Slice<()> {
    let bytes = &bytes[site.offset..];
    match site.is_slice {
        true => bytemuck::pod_read_unaligned(&bytes[..16]),
        false => bytemuck::pod_read_unaligned::<clsl_types::Pointer<()>>(&bytes[..8]).into(),
    }
}
