//! The data that the command line can fill and print: a buffer, or the target of a uniform pointer or slice.

use clsl_runtime::__private::host;
use clsl_runtime::Resources;
use clsl_types::{BindingKind, Layout, Pointer, Program, Resource, Slice, Type, TypeKind, Uniform};

use crate::inputs;
use crate::messages::Failure;

/// A named piece of a run's data.
#[derive(Clone, Copy)]
pub struct Data<'a> {
    pub name: &'a str,
    /// The type of the data, or for a slice, the type of each element.
    pub ty: Type<'a>,
    pub layout: Layout,
    /// The uniform that holds the data's address. It is `None` for a buffer.
    holder: Option<Uniform<'a>>,
}

impl<'a> Data<'a> {
    pub fn find(program: &'a Program, name: &str) -> Result<Self, Failure> {
        match program.uniform(name).and_then(Self::reached_by) {
            Some(reached) => Ok(reached),
            None => {
                inputs::find(program, name, "buffer", BindingKind::is_buffer).map(Self::of_buffer)
            }
        }
    }

    fn of_buffer(buffer: Resource<'a>) -> Self {
        Self { name: buffer.name(), ty: buffer.ty(), layout: buffer.layout(), holder: None }
    }

    /// The target of a uniform, if the uniform is a pointer or a slice.
    pub fn reached_by(uniform: Uniform<'a>) -> Option<Self> {
        let (TypeKind::Pointer(ty, layout) | TypeKind::Slice(ty, layout)) = uniform.ty().kind()
        else {
            return None;
        };
        Some(Self { name: uniform.name(), ty, layout, holder: Some(uniform) })
    }

    fn is_slice(self) -> bool {
        self.holder.is_some_and(|uniform| matches!(uniform.ty().kind(), TypeKind::Slice(..)))
    }

    /// The element type, if the data is a slice or a runtime array.
    pub fn element(self) -> Option<Type<'a>> {
        match self.ty.kind() {
            TypeKind::RuntimeArray(element) => Some(element),
            _ => self.is_slice().then_some(self.ty),
        }
    }

    /// The offset, element type and stride of the trailing elements, if the host chooses how many there are.
    pub fn open_end(self) -> Option<(usize, Type<'a>, usize)> {
        match self.is_slice() {
            true => Some((0, self.ty, self.ty.element_size(self.layout) as usize)),
            false => inputs::open_end(self.ty, self.layout),
        }
    }

    /// Sets the data to `bytes`. A pointer that is given no bytes is null.
    pub fn give(self, mut resources: Resources, bytes: &[u8]) -> Result<Resources, Failure> {
        if self.holder.is_none() {
            return Ok(resources.buffer(self.name, bytes));
        }
        if bytes.len() as u64 > inputs::LARGEST {
            return Err(Failure::Other(format!("`{}` is past the limit of 2 GiB", self.name)));
        }
        let address = if bytes.is_empty() { 0 } else { resources.allocate(bytes).address() };
        Ok(match self.open_end() {
            Some((.., stride)) => resources
                .uniform(self.name, &Slice::<u8>::new(address, (bytes.len() / stride) as u32)),
            None => resources.uniform(self.name, &Pointer::<u8>::new(address)),
        })
    }

    /// The bytes that a run of `program` has left in the data.
    pub fn read(self, resources: &Resources, program: &Program) -> Result<Vec<u8>, Failure> {
        let Some((uniform, block)) = self.holder.and_then(|one| Some((one, one.group().block()?)))
        else {
            return Ok(resources.read(self.name)?);
        };
        let bytes = host::block(resources, program, block)?;
        let (ty, layout, held) =
            (uniform.ty(), block.layout(), &bytes[uniform.offset() as usize..]);
        let read = || match self.open_end() {
            Some((.., stride)) => {
                let slice: Slice<u8> = clsl_runtime::pack::read(ty, layout, held)?;
                Ok(Slice::new(slice.address(), slice.len() * stride as u32))
            }
            None => {
                let pointer: Pointer<u8> = clsl_runtime::pack::read(ty, layout, held)?;
                Ok(Slice::<u8>::new(pointer.address(), self.ty.size(self.layout)))
            }
        };
        Ok(read().and_then(|slice| resources.read_at(slice))?)
    }
}
