//! Stores a program's reflection through serde, in one versioned format.

mod address;
mod document;
mod padded;
mod read;
mod scalars;
mod type_names;
mod write;

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Program, Stage, Target};
use document::Document;

/// A program's reflection, with the names of the files that hold its code: what `clsl build` writes
/// to `PROGRAM.json`.
///
/// A [`Program`] has the same format, with its code inside. Both need a format that names its keys,
/// such as JSON.
#[derive(Clone, Debug, PartialEq)]
pub struct Reflection {
    program: Program,
    /// The name of the code file of each shader.
    files: Vec<Option<String>>,
    variants: Vec<document::Variant>,
}

impl Reflection {
    /// The reflection of `program`, where `file` names the file of each stage.
    pub fn new(program: &Program, mut file: impl FnMut(Stage) -> String) -> Self {
        Self::by_shader(program, |shader| file(shader.stage()))
    }

    /// Like [`Self::new`], but `file` is called for each shader. This suits any program, including a ray program with
    /// several shaders of one stage.
    pub fn by_shader(program: &Program, file: impl FnMut(crate::Shader<'_>) -> String) -> Self {
        let files = program.shaders().map(file).map(Some).collect();
        let mut program = program.clone();
        program
            .parts
            .shaders
            .to_mut()
            .iter_mut()
            .for_each(|shader| (shader.spirv, shader.source) = Default::default());
        Self { program, files, variants: Vec::new() }
    }

    /// Adds the next variant of the program to the list. `file` names the file that holds the variant's own reflection.
    pub fn add_variant(&mut self, variant: &Program, file: String) {
        let number = self.variants.len() as u32;
        let options = write::settings(variant);
        self.variants.push(document::Variant { number, options, reflection: file });
    }

    /// The listed variants, each as the name of its reflection file and its [options](Program::variant).
    pub fn variants(&self) -> impl Iterator<Item = (&str, Vec<(&str, &str)>)> {
        self.variants.iter().map(|variant| {
            let options = variant.options.iter().map(|one| (&*one.name, &*one.value));
            (&*variant.reflection, options.collect())
        })
    }

    /// The program, without the code that is in files.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// The name of the file that holds the code of `stage`.
    pub fn file(&self, stage: Stage) -> Option<&str> {
        self.files
            .get(self.program.shaders().position(|shader| shader.stage() == stage)?)?
            .as_deref()
    }

    /// Loads the program with its code. `read` returns the bytes of the file with a given name. The names are only as
    /// trustworthy as the source of the reflection, and the code is not checked against the reflection.
    ///
    /// # Errors
    ///
    /// Returns the first error from `read`.
    pub fn load<E>(&self, mut read: impl FnMut(&str) -> Result<Vec<u8>, E>) -> Result<Program, E> {
        let mut program = self.program.clone();
        let count = if program.target() == Target::WebGpu { 1 } else { usize::MAX };
        for (shader, file) in program.parts.shaders.to_mut().iter_mut().zip(&self.files).take(count)
        {
            let Some(bytes) = file.as_deref().map(&mut read).transpose()? else { continue };
            if self.program.target() == Target::Vulkan {
                shader.spirv =
                    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
            } else {
                shader.source = Cow::Owned(String::from_utf8_lossy(&bytes).into_owned());
            }
        }
        Ok(program)
    }
}

impl Serialize for Reflection {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let variants = self.variants.clone();
        Document { variants, ..write::document(&self.program, &self.files) }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Reflection {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        read::reflection(&Document::deserialize(source)?).map_err(D::Error::custom)
    }
}

impl Serialize for Program {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        write::document(self, &[]).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Program {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let Reflection { program, files, .. } = Reflection::deserialize(source)?;
        let lacks_code = |stage| program.spirv(stage).is_none() && program.source(stage).is_none();
        let stages = program.shaders().map(crate::Shader::stage);
        let mut named =
            stages.zip(&files).filter_map(|(stage, file)| Some((stage, file.as_ref()?)));
        let absent = named.find(|(stage, _)| lacks_code(*stage));
        drop(named);
        match absent {
            None => Ok(program),
            Some((stage, file)) => Err(D::Error::custom(format_args!(
                "the {stage} shader's code is in `{file}`: read this as a `Reflection`, and `load` it"
            ))),
        }
    }
}
