//! Sets a program's uniforms and resources from the command line.

use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::str::FromStr;

use clsl_runtime::__private::{bytes_of_cells, suggest};
use clsl_runtime::{Library, Resources, Texture};
use clsl_types::{BindingKind, ImageFormat, Layout, Program, Resource, Scalar, Type, TypeKind};
use png::BitDepth;

use crate::data::Data;
use crate::messages::Failure;
use crate::pictures;

/// An argument of the form `NAME=VALUE`.
#[derive(Clone)]
pub struct Named<T> {
    pub name: String,
    pub value: T,
}

impl<T: FromStr<Err: std::fmt::Display>> FromStr for Named<T> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, value) = text.split_once('=').ok_or("write a name, then `=`, then its value")?;
        Ok(Self {
            name: name.to_lowercase(),
            value: value.parse().map_err(|error| format!("{error}"))?,
        })
    }
}

/// The names of a list of arguments.
pub fn names<T>(arguments: &[Named<T>]) -> impl Iterator<Item = &str> {
    arguments.iter().map(|argument| &*argument.name)
}

/// Renames each argument to the name that `program`'s reflection uses. An argument may include a package in its name,
/// but the reflection does so only where two uniforms share a name.
pub fn reflected<T: Clone>(
    library: &Library,
    program: &Program,
    arguments: &[Named<T>],
) -> Result<Vec<Named<T>>, Failure> {
    let mut all = arguments.to_vec();
    for argument in &mut all {
        argument.name = library.reflected_name(program, &argument.name)?;
    }
    Ok(all)
}

/// Refuses a name that is given `what` twice, since one of the two would be lost.
pub fn check_once<'a>(names: impl IntoIterator<Item = &'a str>, what: &str) -> Result<(), Failure> {
    let mut seen = HashSet::new();
    names.into_iter().find(|name| !seen.insert(*name)).map_or(Ok(()), |name| {
        Err(Failure::Other(format!("`{name}` is given {what} twice: remove one of the two")))
    })
}

/// The maximum size in bytes of a buffer that `--zero` makes.
pub const LARGEST: u64 = 1 << 31;

/// The offset, element type and stride of the runtime array that ends a buffer, if there is one.
pub fn open_end(ty: Type<'_>, layout: Layout) -> Option<(usize, Type<'_>, usize)> {
    match ty.kind() {
        TypeKind::RuntimeArray(element) => Some((0, element, ty.stride(layout)? as usize)),
        TypeKind::Struct(own) => {
            let last = own.slots().next_back()?;
            let (_, element, stride) = open_end(last.ty(), layout)?;
            Some((last.offset(layout) as usize, element, stride))
        }
        _ => None,
    }
}

/// The resource `name`, if it is of the kind that `what` names and `fits` accepts.
pub fn find<'a>(
    program: &'a Program,
    name: &str,
    what: &str,
    fits: fn(BindingKind) -> bool,
) -> Result<Resource<'a>, Failure> {
    let all = || program.resources().filter(|resource| fits(resource.kind()));
    let found = all().find(|resource| resource.name() == name);
    found.ok_or_else(|| unknown(program, what, name, all().map(Resource::name).collect()))
}

pub fn has_texels(kind: BindingKind) -> bool {
    kind.shape().is_some()
}

fn unknown(program: &Program, what: &str, name: &str, known: Vec<&str>) -> Failure {
    let listed = || {
        if known.is_empty() {
            "it has none".into()
        } else {
            format!("it has `{}`", known.join("`, `"))
        }
    };
    let help = suggest(name, &known).unwrap_or_else(listed);
    Failure::Other(format!("`{}` has no {what} `{name}`: {help}", program.name()))
}

/// Applies `--set` to a uniform, a buffer, or the target of a uniform pointer or slice.
pub fn set(
    resources: Resources,
    library: &mut Library,
    program: &Program,
    Named { name, value: form }: &Named<String>,
) -> Result<Resources, Failure> {
    let source = format!("<--set {name}>");
    let pack = |library: &mut Library, ty: Type<'_>, layout| {
        let cells = library.eval_cells(&source, form, &ty.to_string())?;
        Ok::<_, Failure>(bytes_of_cells(ty, layout, &cells))
    };
    for block in program.blocks() {
        if let Some(uniform) = block
            .uniforms()
            .find(|uniform| uniform.name() == name && Data::reached_by(*uniform).is_none())
        {
            return Ok(resources.uniform_bytes(name, &pack(library, uniform.ty(), block.layout())?));
        }
    }
    if let Some(one) = program.specialization(name) {
        let is_bool = one.scalar() == Scalar::Bool;
        let cells = library.eval_cells(&source, form, &format!(":{}", one.scalar()))?;
        let ty =
            library.type_of(&format!(":{}", if is_bool { Scalar::Uint } else { one.scalar() }))?;
        return Ok(
            resources.uniform_bytes(name, &bytes_of_cells(ty.as_type(), Layout::Std430, &cells))
        );
    }
    let specializations = || program.specializations().map(|one| one.name());
    let uniforms =
        || program.uniforms().map(|uniform| uniform.name()).chain(specializations()).collect();
    let buffer =
        Data::find(program, name).map_err(|_| unknown(program, "uniform", name, uniforms()))?;
    let bytes = match buffer.element() {
        _ if program.uniform(name).is_some() && form.trim().eq_ignore_ascii_case("nil") => {
            Vec::new()
        }
        Some(element) => {
            let length = library.eval_named(&source, &format!("(clsl:length {form}\n)"))?;
            let sized = library.type_of(&format!("(:array {element} {length})"))?;
            let (sized, layout) = (sized.as_type(), buffer.layout);
            let mut bytes = pack(library, sized, layout)?;
            // Pad the last element, since it counts towards the length only if its padding is there.
            bytes.resize(bytes.len().next_multiple_of(sized.alignment(layout) as usize), 0);
            bytes
        }
        None => pack(library, buffer.ty, buffer.layout)?,
    };
    buffer.give(resources, &bytes)
}

/// `--zero`.
pub fn zero(
    resources: Resources,
    program: &Program,
    Named { name, value: count }: &Named<u32>,
) -> Result<Resources, Failure> {
    let buffer = Data::find(program, name)?;
    let ty = buffer.ty;
    let fixed = if let TypeKind::Array(_, length) = ty.kind() { length } else { 1 };
    let size = match buffer.open_end() {
        Some((offset, _, stride)) => offset as u64 + u64::from(*count) * stride as u64,
        None if *count == fixed => ty.size(buffer.layout).into(),
        None => {
            return Err(Failure::Other(format!(
                "`{name}` is a {ty}: write `--zero {name}={fixed}`"
            )));
        }
    };
    if size > LARGEST {
        return Err(Failure::Other(format!(
            "`{name}` would take {size} bytes, past the limit of 2 GiB"
        )));
    }
    buffer.give(resources, &vec![0; size as usize])
}

/// `--buffer`.
pub fn buffer(
    resources: Resources,
    program: &Program,
    name: &str,
    path: &Path,
) -> Result<Resources, Failure> {
    let buffer = Data::find(program, name)?;
    let bytes = fs::read(path).map_err(Failure::of_file("read", path))?;
    let spare = |(offset, _, stride): &(usize, Type<'_>, usize)| {
        bytes.len().saturating_sub(*offset) % stride != 0
    };
    if let Some((_, element, stride)) = buffer.open_end().filter(spare) {
        let (path, length) = (path.display(), bytes.len());
        return Err(Failure::Other(format!(
            "the {length} bytes of `{path}` end in the middle of an element of `{name}`: a {element} takes {stride}"
        )));
    }
    buffer.give(resources, &bytes)
}

/// `--image` and `--texture`. `source` is a PNG file, or the size of a picture of zeros.
pub fn picture(
    resources: Resources,
    program: &Program,
    name: &str,
    source: &Path,
) -> Result<Resources, Failure> {
    let (kind, format) = match find(program, name, "texture or image", has_texels)?.kind() {
        BindingKind::Image(shape, format, _) => (shape.kind, Some(format)),
        BindingKind::UnformattedImage(shape, _) | BindingKind::SubpassInput { shape, .. } => {
            (shape.kind, None)
        }
        BindingKind::Texture(shape) | BindingKind::SeparateTexture(shape) => {
            (shape.kind, shape.shadow.then_some(ImageFormat::R32Float))
        }
        _ => return Ok(resources),
    };
    let texture = match source.to_str().and_then(|text| pictures::size(text).ok()) {
        Some([width, height]) => Texture::new(
            format.unwrap_or(pictures::format_for(kind, BitDepth::Eight)),
            [width, height, 1],
        ),
        None => pictures::read(source, kind, format)?,
    };
    Ok(resources.texture(name, texture))
}
