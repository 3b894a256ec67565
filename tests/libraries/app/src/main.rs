//! `app LEVEL` checks that the shaders were built with that `+level+`. `app LEVEL FILE` then edits the
//! level in FILE, and checks what hot reload makes of it.
#![forbid(unsafe_code)]
#![deny(warnings)]

use std::time::Duration;
use std::{env, fs};

use clsl::{Program, Stage, Target};
use clsl_runtime::{Files, Library, Reloader};

clsl::include_clsl!(#![programs = PROGRAMS] #![define(+alpha+ 0.375)] "shaders/scene.clsl");

// A second invocation gives the modules `noise` and `random` too.
clsl::clsl! {
    (import "noise.clsl" :crate noise_lib)
    (define-shader inline :fragment (&uniform (layer noise:octave))
      (vec4 (* random:+level+ (noise:octave-gain layer))))
}

// The option changes the layout of `pool`, so only that struct is not the library's.
mod wide {
    clsl::clsl! {
        #![define(random:+streams+ 3)]
        (import "noise.clsl" :crate noise_lib)
        (define-shader pooled :fragment (&uniform (pool random:pool :storage :read))
          (uvec4 (random:seed-state (aref (random:pool-seeds pool) 2))))
    }
}

fn holds(program: &Program, level: f32) -> bool {
    program.spirv(Stage::Fragment).unwrap().contains(&level.to_bits())
}

/// The blocks have the libraries' own types, and the library that two import has one.
fn types() {
    let seed = noise_lib::noise::random::SeedStd140::default();
    let octave = noise_lib::noise::OctaveStd140Fields { gain: 1.0, seed }.padded();
    let lamp = shading::brdf::LightStd140 { flicker: seed, ..Default::default() };
    let warp = noise_lib::domain_warp::WarpStd140 { octaves: [octave; 2], ..Default::default() };
    let own = LightStd140Fields { lamp, warp }.padded();
    let _ = painted::MaterialFields { own, detail: octave, count: 1 }.padded();
    let _ = inline::MaterialFields { layer: octave }.padded();
    let _: painted::Frame = shading::brdf::Frame { sun: lamp, ..Default::default() };
    let _: (brdf::Frame, brdf::Light) = (Frame::default(), shading::brdf::Light::default());
    let _: (noise::Octave, random::Seed) = <(noise_lib::noise::Octave, shading::brdf::random::Seed)>::default();
    let seeds = [noise_lib::noise::random::Seed::default(); 3];
    let _ = wide::random::PoolFields { method: shading::brdf::random::Method::BLUE, seeds };
    assert_eq!((noise_lib::domain_warp::SPAN, warp::SPAN), (4, 2));
    let _: flat::Vertex = painted::Vertex { corner: noise::AXIS[..2].try_into().unwrap() };
}

/// The run-time compiler finds the libraries with no file, and gives the macro's words.
fn at_run_time() {
    let mut library = Library::new();
    let files = Files::new().with_crate("noise-lib", noise_lib::SOURCE);
    library.set_resolver(files.with_crate("shading", shading::SOURCE));
    library.load("scene.clsl", include_str!("../shaders/scene.clsl")).unwrap();
    for library in [library, Library::from_source(painted::SOURCE).unwrap()] {
        let program = library.compile("painted", Target::Vulkan).unwrap();
        assert_eq!(program.spirv(Stage::Fragment), Some(painted::FRAGMENT));
    }
}

fn reload(file: &str, level: f32) {
    const PATIENCE: Duration = Duration::from_secs(60);
    let mut reloader = Reloader::all(&[PROGRAMS, &[&inline::PROGRAM]].concat()).unwrap();
    let text = fs::read_to_string(file).unwrap();
    let save = |value: &str| fs::write(file, text.replace(&level.to_string(), value)).unwrap();

    save("(oops)");
    let error = reloader.wait(PATIENCE).unwrap().unwrap_err().to_string();
    assert_eq!(error.matches("no function is named `oops`").count(), 1, "{error}");
    assert!(error.contains("random@0.1.0/shaders/random.clsl:7:23"), "{error}");

    save("7.75");
    let mut names = Vec::new();
    for _ in 0..6 {
        let program = reloader.wait(PATIENCE).unwrap().unwrap();
        assert!(holds(program, 7.75));
        names.push(program.name().to_owned());
    }
    assert_eq!(names, ["painted", "flat", "flat", "flat", "flat", "inline"]);
    for variant in flat::Variant::ALL {
        let (old, new) = (flat::program(variant), reloader.current(flat::program(variant)));
        assert!(new.variant().eq(old.variant()) && holds(new, 7.75) && holds(new, 0.375));
        assert_eq!(holds(new, 0.5), variant.dim);
    }
    println!("reloaded");
}

fn main() {
    let arguments: Vec<_> = env::args().collect();
    let level = arguments[1].parse().unwrap();
    assert!([&painted::PROGRAM, &flat::PROGRAM, &inline::PROGRAM].iter().all(|one| holds(one, level)));
    assert_eq!(random::LEVEL, level);
    types();
    at_run_time();
    if let Some(file) = arguments.get(2) {
        reload(file, level);
    }
}
