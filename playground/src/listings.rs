//! The text of each tab: what every program of the source compiles to.

use clsl_runtime::{Library, Target};
use clsl_spirv::read::{Ids, Module};
use serde::Deserialize;

use crate::{Result, items};

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Listing {
    Wgsl,
    Glsl,
    Spirv,
    Ir,
    Rust,
}

impl Listing {
    pub fn text(self, library: &Library) -> Result<String> {
        match self {
            Self::Wgsl => of_each_program(library, "//", wgsl),
            Self::Glsl => of_each_program(library, "//", glsl),
            Self::Spirv => of_each_program(library, ";", spirv),
            Self::Ir => of_each_program(library, ";;", ir),
            Self::Rust => items::text(library),
        }
    }
}

/// The pieces of a program's code, each as a title and a text.
type Sections = Vec<(String, String)>;

/// Joins the sections of all the programs. `comment` is the prefix that comments out titles and a target's error
/// messages.
fn of_each_program(
    library: &Library,
    comment: &str,
    sections: fn(&Library, &str) -> Result<Sections>,
) -> Result<String> {
    let commented =
        |text: &str| -> String { text.lines().map(|line| format!("{comment} {line}\n")).collect() };
    let mut all = Vec::new();
    for name in library.programs() {
        match sections(library, &name) {
            Ok(own) => all.extend(own.iter().map(|(title, code)| commented(title) + code)),
            Err(refusal) => all.push(commented(&format!("{name}\n{refusal}"))),
        }
    }
    if all.is_empty() {
        return Ok(commented("The source defines no shader."));
    }
    Ok(all.join("\n"))
}

fn wgsl(library: &Library, name: &str) -> Result<Sections> {
    let program = library.compile(name, Target::WebGpu)?;
    // One module holds every stage.
    let text = program.stages().iter().find_map(|stage| program.source(stage));
    Ok(vec![(name.to_owned(), text.unwrap_or_default().to_owned())])
}

fn glsl(library: &Library, name: &str) -> Result<Sections> {
    let program = library.compile(name, Target::OpenGl)?;
    let section = |stage| Some((format!("{name}: {stage}"), program.source(stage)?.to_owned()));
    Ok(program.stages().iter().filter_map(section).collect())
}

fn spirv(library: &Library, name: &str) -> Result<Sections> {
    let mut sections = Vec::new();
    for shader in library.compile(name, Target::Vulkan)?.shaders() {
        let module = Module::from_words(shader.spirv().unwrap_or_default())?;
        sections.push((format!("{name}: {}", shader.stage()), module.disassemble(Ids::Named)));
    }
    Ok(sections)
}

fn ir(library: &Library, name: &str) -> Result<Sections> {
    let modules = library.ir(name)?.into_iter();
    Ok(modules.map(|one| (format!("{name}: {}", one.stage()), one.to_string())).collect())
}
