//! Where the IR's values lie in buffers. The rules themselves are those of `clsl-types`.

use clsl_types::__private::Extent;
use clsl_types::Layout;

use super::{Type, Types};

/// The extent of a type that is neither an array nor a struct. A handle or a pointer has an empty extent.
#[inline]
pub(super) fn numeric(ty: Type, layout: Layout) -> Extent {
    ty.scalar().map_or(if ty.is_address() { Extent::ADDRESS } else { Extent::EMPTY }, |scalar| {
        Extent::numeric(scalar.size(), ty.columns(), ty.rows(), layout)
    })
}

impl Types {
    #[inline]
    fn extent(&self, ty: Type, layout: Layout) -> Extent {
        if ty.scalar().is_some() {
            numeric(ty, layout)
        } else {
            self.facts(ty).extents[layout as usize]
        }
    }

    /// The size of `ty` in bytes. A runtime array has size 0.
    pub fn size(&self, ty: Type, layout: Layout) -> u64 {
        self.extent(ty, layout).size
    }

    pub fn alignment(&self, ty: Type, layout: Layout) -> u32 {
        self.extent(ty, layout).alignment
    }

    /// The bytes from one `element` of an array to the next, or from one column to the next.
    pub fn stride(&self, element: Type, layout: Layout) -> u32 {
        self.extent(element, layout).as_element(layout).size as u32
    }

    /// Whether `layout` spaces such elements or columns as the scalar layout does.
    pub(super) fn has_scalar_stride(&self, element: Type, layout: Layout) -> bool {
        self.stride(element, layout) == self.stride(element, Layout::Scalar)
    }

    /// Whether `layout` puts every number of `ty` where the scalar layout does.
    pub fn is_like_scalar(&self, ty: Type, layout: Layout) -> bool {
        self.facts(ty).is_like_scalar[layout as usize]
    }

    /// The offset of each of a struct's members.
    pub fn offsets(&self, ty: Type, layout: Layout) -> impl Iterator<Item = u32> {
        let mut so_far = Extent::EMPTY;
        self.members(ty)
            .iter()
            .map(move |member| so_far.append(self.extent(member.ty, layout)) as u32)
    }
}
