//! `clsl run`.

use std::path::PathBuf;

use clap::Args;
use clsl_runtime::__private::cells_of_bytes;
use clsl_runtime::{Library, Resources, Safety};
use clsl_types::{Layout, Stage, Type, TypeKind};

use crate::device::Choice;
use crate::inputs::{self, Named};
use crate::messages::{Failure, Messages};
use crate::sources::Sources;
use crate::{output, pictures};

/// Dispatch a compute program
#[derive(Args)]
pub struct Run {
    /// A file of shader code
    file: PathBuf,
    #[command(flatten)]
    choice: Choice,
    /// How many workgroups to dispatch; a count that is left out is 1
    #[arg(long, value_name = "X,Y,Z", default_value = "1,1,1", value_parser = groups)]
    groups: [u32; 3],
    /// Give a uniform, or a buffer, the value of a form
    #[arg(long, value_name = "NAME=FORM")]
    set: Vec<Named<String>>,
    /// Give a buffer so many elements, all zero
    #[arg(long, value_name = "NAME=COUNT")]
    zero: Vec<Named<u32>>,
    /// Give a buffer the bytes of a file, laid out by std430
    #[arg(long, value_name = "NAME=FILE")]
    buffer: Vec<Named<PathBuf>>,
    /// Give a storage image or a texture a picture, or zeros of a size
    #[arg(long, value_name = "NAME=X.png|WxH")]
    image: Vec<Named<PathBuf>>,
    /// Print a buffer afterwards, an element on each line
    #[arg(long, value_name = "NAME")]
    print: Vec<String>,
    /// Save a buffer's bytes afterwards, or an image as a PNG
    #[arg(long, value_name = "NAME=FILE")]
    save: Vec<Named<PathBuf>>,
}

fn groups(text: &str) -> Result<[u32; 3], &'static str> {
    let counts: Result<Vec<u32>, _> = text.split(',').map(|count| count.trim().parse()).collect();
    let counts = counts.ok().filter(|counts| counts.len() <= 3);
    let counts = counts.ok_or("write up to three counts, as in 8,8,1")?;
    Ok([0, 1, 2].map(|axis| counts.get(axis).copied().unwrap_or(1)))
}

impl Run {
    pub fn run(self, messages: Messages) -> Result<(), Failure> {
        let mut library = Sources { files: vec![self.file] }.load(Safety::Guarded)?;
        messages.warnings(library.warnings());
        let on_cpu = self.choice.program(&library, Stage::Compute)?;
        let (program, mut resources) = (on_cpu.compiled(), Resources::new());
        for given in &self.set {
            resources = inputs::set(resources, &mut library, program, given)?;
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
        // A wrong name should not wait for the end of a long run.
        let printed =
            self.print.iter().map(|name| inputs::find_buffer(program, &name.to_lowercase()));
        let printed: Vec<_> = printed.collect::<Result<_, _>>()?;
        for Named { name, .. } in &self.save {
            inputs::find(program, name, "buffer or image", |_| true)?;
        }

        match self.choice.open(messages)? {
            Some(device) => device.dispatch(program, &mut resources, self.groups)?,
            None => on_cpu.dispatch(&mut resources, self.groups)?,
        }

        for Named { name, value: path } in &self.save {
            let image = resources.image(name).map(pictures::encode);
            output::write(path, image.unwrap_or_else(|| Ok(resources.read(name)?))?)?;
        }
        for buffer in printed {
            output::print(&lines(&mut library, buffer.ty(), &resources.read(buffer.name())?)?)?;
        }
        Ok(())
    }
}

/// A line for each element of an array, or each slot before one with no length, or else the value.
fn lines(library: &mut Library, ty: Type<'_>, bytes: &[u8]) -> Result<String, Failure> {
    const LAYOUT: Layout = Layout::Std430;
    let (element, count) = match ty.kind() {
        TypeKind::Array(element, length) => (element, length as usize),
        TypeKind::RuntimeArray(element) => (element, usize::MAX),
        TypeKind::Struct(own) if inputs::open_end(ty).is_some() => {
            let slots = own
                .slots()
                .map(|slot| lines(library, slot.ty(), &bytes[slot.offset(LAYOUT) as usize..]));
            return slots.collect();
        }
        _ => (ty, 1),
    };
    let stride = ty.stride(LAYOUT).filter(|_| count > 1).unwrap_or(ty.size(LAYOUT));
    let print = library.printer(&element.to_string())?;
    let elements = bytes.chunks_exact(stride.max(1) as usize).take(count);
    Ok(elements.map(|bytes| print(&cells_of_bytes(element, LAYOUT, bytes)) + "\n").collect())
}
