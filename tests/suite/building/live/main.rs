//! Edits its own shaders, and checks what is reloaded. Its argument is its manifest's path.

mod shaders;

use std::path::PathBuf;
use std::time::Duration;
use std::{env, fs};

use clsl::Stage;
use clsl_runtime::{ReloadError, Reloader};

fn main() {
    let folder = PathBuf::from(env::args_os().nth(1).unwrap()).with_file_name("");
    let programs = [
        (&shaders::first::glow::PROGRAM, 1.25f32),
        (&shaders::second::glow::PROGRAM, 2.25),
        (&shaders::text::glow::PROGRAM, 3.25),
        (shaders::in_a_function(), 4.25),
        (&shaders::filed::glow::PROGRAM, 5.25),
        (&shaders::first::other::PROGRAM, 6.25),
        (shaders::in_another(), 7.25),
    ];
    let mut reloaders = programs.map(|(program, _)| Reloader::new(program).unwrap());

    for (index, (program, level)) in programs.into_iter().enumerate() {
        let file = folder.join(if level == 5.25 { "shaders/level.clsl" } else { "src/shaders.rs" });
        let edited = fs::read_to_string(&file).unwrap().replace(&level.to_string(), &(level + 0.5).to_string());
        fs::write(folder.join("saved"), "\n".repeat(5) + &edited).unwrap();
        fs::rename(folder.join("saved"), file).unwrap();

        // The first thing that it reports is its own edit, and nothing else of the words has changed.
        let reloaded = reloaders[index].wait(Duration::from_secs(60)).unwrap().unwrap();
        let edit = |word: &u32| if *word == level.to_bits() { (level + 0.5).to_bits() } else { *word };
        let expected: Vec<_> = program.spirv(Stage::Fragment).unwrap().iter().map(edit).collect();
        assert_eq!(reloaded.spirv(Stage::Fragment).unwrap(), expected, "{level}");
    }

    let error = Reloader::new(&shaders::made::PROGRAM).unwrap_err();
    assert!(matches!(&error, ReloadError::MadeByMacro { name, .. } if name == "flat"), "{error}");
    println!("reloaded");
}
