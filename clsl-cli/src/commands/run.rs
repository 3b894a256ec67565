//! `clsl run`.

use std::path::PathBuf;

use clap::Args;
use clsl_runtime::__private::cells_of_bytes;
use clsl_runtime::{Library, Resources, Safety};
use clsl_types::{BindingKind, Layout, Program, Stage, Type, TypeKind};

use crate::data::Data;
use crate::device::Choice;
use crate::groups::Groups;
use crate::inputs::{self, Named};
use crate::messages::{Failure, Messages};
use crate::samplers::Samplers;
use crate::{output, pictures};

/// Dispatch a compute program
#[derive(Args)]
pub struct Run {
    /// A file of shader code
    file: PathBuf,
    #[command(flatten)]
    choice: Choice,
    #[command(flatten)]
    groups: Groups,
    /// Give a uniform, a buffer, or what a pointer or a slice reaches, the value of a form
    #[arg(long, value_name = "NAME=FORM")]
    set: Vec<Named<String>>,
    /// Give a buffer or a slice so many elements, all zero
    #[arg(long, value_name = "NAME=COUNT")]
    zero: Vec<Named<u32>>,
    /// Give a buffer the bytes of a file, laid out as the buffer is
    #[arg(long, value_name = "NAME=FILE")]
    buffer: Vec<Named<PathBuf>>,
    /// Give a storage image or a texture a picture, or zeros of a size
    #[arg(long, value_name = "NAME=X.png|WxH")]
    image: Vec<Named<PathBuf>>,
    #[command(flatten)]
    samplers: Samplers,
    /// Print a buffer, or what a pointer or a slice reaches, afterwards, an element on each line
    #[arg(long, value_name = "NAME")]
    print: Vec<String>,
    /// Save a buffer's bytes afterwards, or an image: as a PNG, or as bytes if FILE ends in .bin
    #[arg(long, value_name = "NAME=FILE")]
    save: Vec<Named<PathBuf>>,
}

impl Run {
    pub fn run(mut self, messages: Messages) -> Result<(), Failure> {
        let (sources, files) = (self.choice.sources(&self.file), crate::sources::files());
        let mut library = sources.load_from(&files, Safety::Guarded)?;
        messages.warnings(library.warnings());
        let program = &self.choice.program(&mut library, Stage::Compute)?;
        self.reflect_names(&library, program)?;
        let mut resources = self.resources(&mut library, program)?;
        // Check the outputs first, so that a mistake in them is not reported only after a long run.
        let printed = self.print.iter().map(|name| Data::find(program, &name.to_lowercase()));
        let printed: Vec<_> = printed.collect::<Result<_, _>>()?;
        self.check_saves(program, &files.paths())?;

        let groups = self.groups.count(program, &resources, messages)?;
        match self.choice.open(messages)? {
            Some(device) => device.dispatch(program, &mut resources, groups)?,
            None => self.choice.for_cpu(&library, program)?.dispatch(&mut resources, groups)?,
        }

        self.save(&resources, program)?;
        for data in printed {
            let bytes = data.read(&resources, program)?;
            output::print(&match data.element() {
                Some(element) => elements(&mut library, element, data.layout, &bytes, None)?,
                None => lines(&mut library, data.ty, data.layout, &bytes)?,
            })?;
        }
        Ok(())
    }

    /// Gives each argument the name that the program's reflection has for it.
    fn reflect_names(&mut self, library: &Library, program: &Program) -> Result<(), Failure> {
        self.set = inputs::reflected(library, program, &self.set)?;
        self.zero = inputs::reflected(library, program, &self.zero)?;
        for files in [&mut self.buffer, &mut self.image, &mut self.save] {
            *files = inputs::reflected(library, program, files)?;
        }
        for name in &mut self.print {
            *name = library.reflected_name(program, name)?;
        }
        Ok(())
    }

    fn resources(&self, library: &mut Library, program: &Program) -> Result<Resources, Failure> {
        let names = (inputs::names(&self.set).chain(inputs::names(&self.zero)))
            .chain(inputs::names(&self.buffer).chain(inputs::names(&self.image)));
        inputs::check_once(names, "a value")?;
        let mut resources = Resources::new();
        for given in &self.set {
            resources = inputs::set(resources, library, program, given)?;
        }
        for given in &self.zero {
            resources = inputs::zero(resources, program, given)?;
        }
        for Named { name, value } in &self.buffer {
            resources = inputs::buffer(resources, program, name, value)?;
        }
        for Named { name, value } in &self.image {
            resources = inputs::picture(resources, program, name, value)?;
        }
        self.samplers.give(resources, library, program)
    }

    fn check_saves(&self, program: &Program, sources: &[PathBuf]) -> Result<(), Failure> {
        for (index, Named { name, value: path }) in self.save.iter().enumerate() {
            let has_contents = |kind: BindingKind| kind.is_buffer() || inputs::has_texels(kind);
            if Data::find(program, name).is_err() {
                inputs::find(program, name, "buffer or image", has_contents)?;
            }
            output::check(path, sources)?;
            if self.save[..index].iter().any(|earlier| output::collide(&earlier.value, path)) {
                let path = path.display();
                return Err(Failure::Other(format!("`--save` names the file `{path}` twice")));
            }
        }
        Ok(())
    }

    /// Saves the requested files. None is written unless the contents of all of them can be produced.
    fn save(&self, resources: &Resources, program: &Program) -> Result<(), Failure> {
        let contents = |Named { name, value: path }: &Named<PathBuf>| {
            let is_raw = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("bin"));
            match resources.image(name) {
                Some(image) if !is_raw => pictures::encode(name, image),
                _ => match Data::find(program, name) {
                    Ok(data) => data.read(resources, program),
                    Err(_) => Ok(resources.read(name)?),
                },
            }
        };
        let all: Vec<_> = self.save.iter().map(contents).collect::<Result<_, _>>()?;
        self.save.iter().zip(all).try_for_each(|(save, bytes)| output::write(&save.value, bytes))
    }
}

/// Formats a buffer, with a line for each element of an array. A struct that ends in a runtime array is formatted field
/// by field, and any other value takes one line.
fn lines(
    library: &mut Library,
    ty: Type<'_>,
    layout: Layout,
    bytes: &[u8],
) -> Result<String, Failure> {
    let (element, count) = match ty.kind() {
        TypeKind::Array(element, length) => (element, Some(length as usize)),
        TypeKind::RuntimeArray(element) => (element, None),
        TypeKind::Struct(own) if inputs::open_end(ty, layout).is_some() => {
            let slots = own.slots().map(|slot| {
                lines(library, slot.ty(), layout, &bytes[slot.offset(layout) as usize..])
            });
            return slots.collect();
        }
        _ => (ty, Some(1)),
    };
    elements(library, element, layout, bytes, count)
}

/// Formats `count` elements, one per line. With no count, it formats as many as `bytes` holds.
fn elements(
    library: &mut Library,
    element: Type<'_>,
    layout: Layout,
    bytes: &[u8],
    count: Option<usize>,
) -> Result<String, Failure> {
    let (stride, print) = (element.element_size(layout), library.printer(&element.to_string())?);
    // The last element of a fixed-length array may lack its padding.
    let least = count.map_or(stride, |_| element.size(layout)) as usize;
    let whole = bytes.chunks(stride.max(1) as usize).filter(|one| one.len() >= least);
    let elements = whole.take(count.unwrap_or(usize::MAX));
    Ok(elements.map(|bytes| print(&cells_of_bytes(element, layout, bytes)) + "\n").collect())
}
