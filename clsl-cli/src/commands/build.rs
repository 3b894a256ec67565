//! `clsl build`.

use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clsl_core::{Options, Safety};
use clsl_types::{Program, Stage, Target};

use crate::messages::{Failure, Messages};
use crate::sources::{Sources, compile};
use crate::{output, reflection};

/// Write each program's code and reflection
///
/// A stage goes to PROGRAM.STAGE.spv, where STAGE is vert, tesc, tese, geom, frag or comp, and the
/// reflection to PROGRAM.json. A build that fails leaves earlier output as it was.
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
}

fn target_parser() -> impl TypedValueParser<Value = Target> {
    PossibleValuesParser::new(Target::ALL.iter().map(|target| target.name()))
        .try_map(|name| Target::from_name(&name).ok_or("there is no such target"))
}

impl Build {
    pub fn run(self, messages: Messages) -> Result<(), Failure> {
        let safety = if self.safety == 0 { Safety::Unguarded } else { Safety::Guarded };
        let mut library = self.sources.load(safety)?;
        let names = self.program.map_or_else(|| library.programs(), |name| vec![name]);
        if names.is_empty() {
            let message = "there is no program to build: define one, or a shader that stands alone";
            return Err(Failure::Other(message.into()));
        }
        let options = Options::new(self.target).safety(safety).strip(self.strip);
        let programs = compile(&mut library, &names, options, messages)?;
        output::write_all(&self.out, &programs.iter().flat_map(files).collect::<Vec<_>>())
    }
}

/// The name and the bytes of each of a program's files.
fn files(program: &Program) -> Vec<(String, Vec<u8>)> {
    let stem = output::file_stem(program.name());
    let code_file = |stage| format!("{stem}.{}.spv", extension(stage));
    let code = program.stages().iter().map(|stage| {
        let words = program.spirv(stage).unwrap_or_default();
        (code_file(stage), words.iter().flat_map(|word| word.to_le_bytes()).collect())
    });
    let json = format!("{:#}\n", reflection::describe(program, code_file));
    code.chain([(format!("{stem}.json"), json.into_bytes())]).collect()
}

fn extension(stage: Stage) -> &'static str {
    match stage {
        Stage::Vertex => "vert",
        Stage::TessellationControl => "tesc",
        Stage::TessellationEvaluation => "tese",
        Stage::Geometry => "geom",
        Stage::Fragment => "frag",
        Stage::Compute => "comp",
    }
}
