//! `clsl dis`.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use clsl_spirv::read::{Ids, Module};

use crate::messages::Failure;
use crate::output;

/// Print any SPIR-V module as spirv-dis does
#[derive(Args)]
pub struct Dis {
    /// A module, in either byte order
    #[arg(value_name = "FILE.spv")]
    file: PathBuf,
    /// Print ids as numbers, not names
    #[arg(long)]
    raw_ids: bool,
}

impl Dis {
    pub fn run(self) -> Result<(), Failure> {
        let bytes = fs::read(&self.file).map_err(Failure::of_file("read", &self.file))?;
        let module = Module::from_bytes(&bytes)
            .map_err(io::Error::other)
            .map_err(Failure::of_file("disassemble", &self.file))?;
        let ids = if self.raw_ids { Ids::Raw } else { Ids::Named };
        let mut out = BufWriter::new(io::stdout().lock());
        output::unless_cut_off(module.write_assembly(ids, &mut out).and_then(|()| out.flush()))
            .map_err(Failure::of_file("write", Path::new("standard output")))
    }
}
