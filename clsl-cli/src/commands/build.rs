//! `clsl build`.

use std::path::PathBuf;

use clap::Args;
use clsl_types::{Program, Reflection, Shader, Target};

use crate::messages::{Failure, Messages};
use crate::output;
use crate::settings::{Built, Settings};

/// Write each program's code and reflection
///
/// A stage goes to PROGRAM.STAGE.spv or PROGRAM.STAGE.glsl, where STAGE is vert, tesc, tese, geom, task,
/// mesh, frag or comp; or all of them to PROGRAM.wgsl. A shader of a ray program goes to
/// PROGRAM.SHADER.STAGE.spv. The reflection goes to PROGRAM.json.
/// A program with variants has such files for each, as PROGRAM.N.STAGE.spv and PROGRAM.N.json, and
/// PROGRAM.json says which options each N has.
/// A build that fails leaves earlier output as it was.
#[derive(Args)]
pub struct Build {
    /// The folder to write to
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    settings: Settings,
}

impl Build {
    pub fn run(self, messages: Messages) -> Result<(), Failure> {
        let read = crate::sources::files();
        let programs = self.settings.compile(&read, messages)?;
        if programs.is_empty() {
            let message = "there is no program to build: define one, or a shader that stands alone";
            return Err(Failure::Other(message.into()));
        }
        let files = programs.iter().map(|program| files(program, self.settings.browser));
        let files: Vec<_> = files.collect::<Result<_, _>>()?;
        let (files, sources) = (files.concat(), read.paths());
        files.iter().try_for_each(|(name, _)| output::check(&self.out.join(name), &sources))?;
        output::write_all(&self.out, &files)
    }
}

/// The name and the bytes of a file.
type File = (String, Vec<u8>);

/// All the files of a program.
fn files(Built { variants, default }: &Built, is_for_browsers: bool) -> Result<Vec<File>, Failure> {
    let stem = output::file_stem(variants[0].name());
    let Some(default) = *default else {
        return variant_files(&variants[0], &stem, is_for_browsers);
    };
    let first = &variants[default];
    let mut index = Reflection::by_shader(first, |shader| {
        code_file(first, &format!("{stem}.{default}"), shader)
    });
    let mut files = Vec::new();
    for (number, variant) in variants.iter().enumerate() {
        files.extend(variant_files(variant, &format!("{stem}.{number}"), is_for_browsers)?);
        index.add_variant(variant, format!("{stem}.{number}.json"));
    }
    files.push(reflection_file(&index, &stem)?);
    Ok(files)
}

fn variant_files(
    program: &Program,
    stem: &str,
    is_for_browsers: bool,
) -> Result<Vec<File>, Failure> {
    let count = if program.target() == Target::WebGpu { 1 } else { usize::MAX };
    let code = program.shaders().take(count).map(|shader| {
        let words = shader.spirv().unwrap_or_default().iter().flat_map(|word| word.to_le_bytes());
        let text = match is_for_browsers {
            true => program.browser_source(),
            false => program.source(shader.stage()).map(Into::into),
        };
        (code_file(program, stem, shader), words.chain(text.unwrap_or_default().bytes()).collect())
    });
    let reflection = Reflection::by_shader(program, |shader| code_file(program, stem, shader));
    Ok(code.chain([reflection_file(&reflection, stem)?]).collect())
}

fn code_file(program: &Program, stem: &str, shader: Shader<'_>) -> String {
    let stage = shader.stage();
    match program.target() {
        Target::OpenGl => format!("{stem}.{}.glsl", stage.facts().extension),
        Target::WebGpu => format!("{stem}.wgsl"),
        _ if stage.facts().is_of_rays => {
            format!("{stem}.{}.{}.spv", output::file_stem(shader.name()), stage.facts().extension)
        }
        _ => format!("{stem}.{}.spv", stage.facts().extension),
    }
}

fn reflection_file(reflection: &Reflection, stem: &str) -> Result<File, Failure> {
    let json = serde_json::to_string_pretty(reflection)
        .map_err(|error| Failure::Other(format!("cannot write the reflection: {error}")))?;
    Ok((format!("{stem}.json"), (json + "\n").into_bytes()))
}
