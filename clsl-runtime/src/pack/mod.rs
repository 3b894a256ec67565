//! Lays values out as buffers hold them, for types that are known only at run time.
//!
//! A type comes from a program's reflection, or from [`Library::type_of`](crate::Library::type_of). It knows its own
//! size, alignment, stride and offsets.
//!
//! ```
//! use clsl_runtime::pack::{self, Layout, Slots};
//! use clsl_runtime::{Library, Target};
//!
//! let mut library = Library::new();
//! library.load("lit.clsl", "
//!     (define-struct lamp (color :vec3) (power :float))
//!     (define-uniform *gain* :float :value 2.0)
//!     (define-shader lit :fragment (&uniform (key lamp))
//!       (vec4 (* (lamp-color key) (lamp-power key) *gain*) 1))")?;
//! let program = library.compile("lit", Target::Vulkan)?;
//!
//! let mut bytes = [0; 32];
//! let key = Slots(&[("color", &[1.0, 0.5, 0.0]), ("power", &40)]);
//! pack::block(&program, "material", &[("key", &key)], &mut bytes)?;
//!
//! let gain = program.uniform("*gain*").unwrap();
//! let packed = &bytes[gain.offset() as usize..];
//! assert_eq!(pack::read::<f32>(gain.ty(), Layout::Std140, packed)?, 2.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod addresses;
mod converted;
mod error;
mod part;
mod read;
mod write;

pub use clsl_types::Layout;
use clsl_types::{Program, Type};

pub use error::{Error, ErrorKind};
pub(crate) use part::Part;
pub use read::{Unpack, Value};
pub use write::{Pack, Slots};

/// A value whose bytes already have the GPU's layout, such as a generated struct. Only its size is checked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Raw<T>(pub T);

/// Writes the uniform block of `group`, such as `"material"`, at the start of `bytes`, and returns its size. A uniform
/// that `values` leaves out gets its default `:value`, or zero if the program's variant lacks it. This function
/// allocates only for an error or a converted value.
///
/// # Errors
///
/// If a name is unknown, repeated or missing, a value does not fit its type, or `bytes` is too
/// short. The block may then be partly written.
pub fn block(
    program: &Program,
    group: &str,
    values: &[(&str, &dyn Pack)],
    bytes: &mut [u8],
) -> Result<usize, Error> {
    let Some(block) = program.block(group) else {
        let groups = program.blocks().map(|block| block.group().name());
        return Err(Error::unknown(&format!("`{}` has no block", program.name()), group, groups));
    };
    let (size, given) = (block.size() as usize, bytes.len());
    let bytes = bytes.get_mut(..size).ok_or_else(|| {
        Error::length(format!("the block of :{group} takes {size} bytes, and has {given}"))
    })?;
    let names = || block.uniforms().map(|uniform| uniform.name());
    write::check_names(values.iter().map(|(name, _)| *name), names, || {
        format!("the block of :{group} has no uniform")
    })?;
    bytes.fill(0);
    for uniform in block.uniforms() {
        let name = uniform.name();
        let part = Part::new(uniform.ty(), block.layout()).moved(uniform.offset() as usize);
        match (values.iter().find(|(given, _)| *given == name), uniform.default_value()) {
            (Some((_, value)), _) => value.write(part, bytes),
            (None, Some(numbers)) => {
                part.fill(&mut numbers.iter().copied(), bytes);
                Ok(())
            }
            (None, None) if !uniform.is_present() => Ok(()),
            (None, None) => Err(Error::missing(part)),
        }
        .map_err(|error| error.in_slot(name))?;
    }
    Ok(size)
}

/// Writes a value at the start of `bytes`, with zeros for its padding, and returns its size. A runtime array has as
/// many elements as `bytes` has room for. This function allocates only for an error or a converted value.
///
/// # Errors
///
/// If the value does not fit the type, or `bytes` is too short. `bytes` may then be partly written.
pub fn write(
    ty: Type<'_>,
    layout: Layout,
    value: &dyn Pack,
    bytes: &mut [u8],
) -> Result<usize, Error> {
    let part = Part::new(ty, layout);
    let size = part.checked_size(bytes.len())?;
    bytes[..size].fill(0);
    value.write(part, bytes).map(|()| size)
}

/// Reads the value at the start of `bytes`. A [`Value`] can hold a value of any type.
///
/// # Errors
///
/// If `T` cannot hold a value of the type, or `bytes` is too short.
pub fn read<T: Unpack>(ty: Type<'_>, layout: Layout, bytes: &[u8]) -> Result<T, Error> {
    let part = Part::new(ty, layout);
    part.checked_size(bytes.len())?;
    T::read(part, bytes)
}
