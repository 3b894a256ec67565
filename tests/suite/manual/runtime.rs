//! The examples of the pages about `clsl-runtime`: live shaders, the CPU, packing and the runner.

use clsl::Program;
use clsl_runtime::{Compiled, Registry};

use super::Outcome;

fn make_pipeline(program: &Program) -> String {
    program.name().to_owned()
}

fn draw(pipeline: &str) {}

fn rebuild(name: &str, program: &Program) {}

fn reload_one_program() -> Outcome {
    clsl::include_clsl!("shaders/sky.clsl");

    let mut reloader = clsl_runtime::Reloader::new(&sky::PROGRAM)?;
    let mut pipeline = make_pipeline(&sky::PROGRAM);
    loop {
        match reloader.poll() {
            Some(Ok(program)) => pipeline = make_pipeline(program),
            Some(Err(error)) => eprintln!("{error}"),
            None => {}
        }
        draw(&pipeline);
    }
}

fn reload_many_programs() -> Outcome {
    clsl::include_clsl!(#![programs = PROGRAMS] "shaders/sky.clsl");

    let mut reloader = clsl_runtime::Reloader::all(PROGRAMS)?;
    while let Some(outcome) = reloader.poll() {
        match outcome {
            Ok(program) => rebuild(program.name(), program),
            Err(error) => eprintln!("{error}"),
        }
    }
    let newest = reloader.current(&sky::PROGRAM);
    Ok(())
}

fn refresh(registry: &Registry, mut seen: u64, mut program: Compiled) -> Outcome<(u64, Compiled)> {
    // `generation` costs one atomic load, so you can call it in every frame.
    if registry.generation() != seen {
        seen = registry.generation();
        if registry.is_stale(&program) {
            program = registry.recompile(&program)?;
        }
    }
    Ok((seen, program))
}

#[test]
fn a_library_compiles_text() -> Outcome {
    use clsl_runtime::{Library, Target};

    let mut library = Library::new();
    library.load("fill.clsl", "(define-shader fill :fragment () (vec4 1))")?;
    let program = library.compile("fill", Target::Vulkan)?;
    let words = program.spirv(clsl::Stage::Fragment);
    assert!(words.is_some());
    Ok(())
}

#[test]
fn the_cpu_calls_a_function_and_runs_a_program() -> Outcome {
    use clsl_runtime::{Library, Resources, cpu};

    clsl::clsl! {
        (define-function square ((n :float)) (* n n))

        (define-shader squares (:compute :workgroup-size (3))
            (&uniform (numbers (:array :float) :storage :read-write))
          (let ((i (x (global-invocation-id))))
            (setf (aref numbers i) (square (aref numbers i)))))
    }

    let library = Library::from_source(squares::SOURCE)?;

    let square = cpu::Function::new(&library, "square")?;
    assert_eq!(square.call::<f32>(&[&1.5])?, 2.25);

    let program = cpu::Program::new(&library, "squares")?;
    let mut resources = Resources::new().buffer("numbers", &[1.0f32, 2.0, 3.0]);
    program.dispatch(&mut resources, [1, 1, 1])?;
    assert_eq!(resources.read::<f32>("numbers")?, [1.0, 4.0, 9.0]);
    Ok(())
}

#[test]
fn a_block_is_packed_from_named_values() -> Outcome {
    use clsl_runtime::pack::{self, Layout, Slots};
    use clsl_runtime::{Library, Target};

    let source = "
        (define-struct lamp (color :vec3) (power :float))
        (define-shader lit :fragment (&uniform (key lamp) (gain :float))
          (vec4 (* (lamp-color key) (lamp-power key) gain) 1))";
    let mut library = Library::new();
    library.load("lit.clsl", source)?;
    let program = library.compile("lit", Target::Vulkan)?;

    let mut bytes = [0; 64];
    let key = Slots(&[("color", &[1.0, 0.5, 0.0]), ("power", &40)]);
    let size = pack::block(&program, "material", &[("key", &key), ("gain", &2.0)], &mut bytes)?;
    assert_eq!(size, 32);

    let lamps = library.type_of("(:array lamp 4)")?;
    assert_eq!(lamps.as_type().stride(Layout::Std140), Some(16));
    Ok(())
}

#[test]
fn the_runner_dispatches_and_draws() -> Outcome {
    // NVIDIA's driver takes OpenGL down with the last Vulkan instance, so the shared one stays open.
    clsl_tests::device();

    use clsl_runtime::vulkan::{Device, DeviceOptions, Draw, Resources};

    clsl::clsl! {
        (define-shader scale (:compute :workgroup-size (3))
            (&uniform (factor :float) (numbers (:array :float) :storage :read-write))
          (let ((i (x (global-invocation-id))))
            (setf (aref numbers i) (* factor (aref numbers i)))))

        (define-shader gradient :fragment ((uv :vec2))
          (vec4 uv 0 1))
    }

    let device = Device::new(&DeviceOptions::new().features(scale::PROGRAM.features()))?;
    let mut resources =
        Resources::new().uniform("factor", &2.0f32).buffer("numbers", &[1.0f32, 2.0, 3.0]);
    device.dispatch(&scale::PROGRAM, &mut resources, [1, 1, 1])?;
    assert_eq!(resources.read::<f32>("numbers")?, [2.0, 4.0, 6.0]);

    let frame = device.draw(&gradient::PROGRAM, &mut Resources::new(), &Draw::new(64, 32))?;
    let pixels: Vec<[u8; 4]> = frame.targets[0].texels();
    assert_eq!(pixels.len(), 64 * 32);
    Ok(())
}
