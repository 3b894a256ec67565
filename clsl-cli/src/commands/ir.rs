//! `clsl ir`.

use clap::Args;
use clsl_runtime::Safety;

use crate::messages::Failure;
use crate::sources::Sources;

/// Print the intermediate representation of each stage of each program
#[derive(Args)]
pub struct Ir {
    #[command(flatten)]
    sources: Sources,
    /// Print only this program
    #[arg(long, value_name = "NAME")]
    program: Option<String>,
}

impl Ir {
    pub fn run(self) -> Result<(), Failure> {
        let library = self.sources.load(Safety::Guarded)?;
        let mut text = String::new();
        for name in self.program.map_or_else(|| library.programs(), |name| vec![name]) {
            for module in library.ir(&name)? {
                text += &format!(";; {}: {}\n{module}", name.escape_debug(), module.stage());
            }
        }
        crate::output::print(&text)
    }
}
