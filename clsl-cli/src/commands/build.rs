//! `clsl build`.

use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clsl_runtime::{Files, Options, Safety};
use clsl_types::{Program, Reflection, Stage, Target};

use crate::messages::{Failure, Messages};
use crate::output;
use crate::sources::{Sources, compile};

/// Write each program's code and reflection
///
/// A stage goes to PROGRAM.STAGE.spv or PROGRAM.STAGE.glsl, where STAGE is vert, tesc, tese, geom,
/// frag or comp; or all of them to PROGRAM.wgsl. The reflection goes to PROGRAM.json.
/// A build that fails leaves earlier output as it was.
#[derive(Args)]
pub struct Build {
    #[command(flatten)]
    sources: Sources,
    /// The folder to write to
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Build only this program
    #[arg(long, value_name = "NAME")]
    program: Option<String>,
    /// The API to compile for
    #[arg(long, default_value_t = Target::Vulkan, value_parser = target_parser())]
    target: Target,
    /// 0 leaves out the guards that give every operation a defined result
    #[arg(long, value_name = "LEVEL", default_value_t = 1)]
    #[arg(value_parser = clap::value_parser!(u8).range(..=3))]
    safety: u8,
    /// Leave names out of the code
    #[arg(long)]
    strip: bool,
    /// Keep `debug-format`, and mark the code with the lines of its source
    #[arg(long)]
    debug: bool,
}

fn target_parser() -> impl TypedValueParser<Value = Target> {
    PossibleValuesParser::new(Target::ALL.iter().map(|target| target.name()))
        .try_map(|name| Target::from_name(&name).ok_or("there is no such target"))
}

impl Build {
    pub fn run(self, messages: Messages) -> Result<(), Failure> {
        let safety = if self.safety == 0 { Safety::Unguarded } else { Safety::Guarded };
        let read = Files::new();
        let mut library = self.sources.load_from(&read, safety)?;
        let names = self.program.map_or_else(|| library.programs(), |name| vec![name]);
        if names.is_empty() {
            let message = "there is no program to build: define one, or a shader that stands alone";
            return Err(Failure::Other(message.into()));
        }
        let options = Options::new(self.target).safety(safety).strip(self.strip).debug(self.debug);
        let programs = compile(&mut library, &names, options, messages)?;
        let files: Vec<_> = programs.iter().map(files).collect::<Result<_, _>>()?;
        let (files, sources) = (files.concat(), read.paths());
        files.iter().try_for_each(|(name, _)| output::check(&self.out.join(name), &sources))?;
        output::write_all(&self.out, &files)
    }
}

/// The name and the bytes of each of a program's files.
fn files(program: &Program) -> Result<Vec<(String, Vec<u8>)>, Failure> {
    let stem = output::file_stem(program.name());
    let code_file = |stage: Stage| match program.target() {
        Target::OpenGl => format!("{stem}.{}.glsl", stage.facts().extension),
        Target::WebGpu => format!("{stem}.wgsl"),
        _ => format!("{stem}.{}.spv", stage.facts().extension),
    };
    let count = if program.target() == Target::WebGpu { 1 } else { usize::MAX };
    let code = program.stages().iter().take(count).map(|stage| {
        let words =
            program.spirv(stage).unwrap_or_default().iter().flat_map(|word| word.to_le_bytes());
        (code_file(stage), words.chain(program.source(stage).unwrap_or_default().bytes()).collect())
    });
    let json = serde_json::to_string_pretty(&Reflection::new(program, code_file))
        .map_err(|error| Failure::Other(format!("cannot write the reflection: {error}")))?;
    Ok(code.chain([(format!("{stem}.json"), (json + "\n").into_bytes())]).collect())
}
