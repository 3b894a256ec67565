//! The subjects that run: the parts of `clsl-runtime` that use threads, locks or files where there are any.

use std::error::Error;

use clsl::Stage;
use clsl_runtime::{Files, Library, Registry, Resources, Target, cpu, ir};

use crate::Subject;

clsl::clsl! {
    (define-shader rings :fragment ((uv :vec2))
      (vec4 (sin (* 20 (norm uv))) (exp (- (x uv))) (* 8 (dfdx (y uv))) 1))

    (define-shader mix-up (:compute :workgroup-size (4))
        (&uniform (numbers (:array :uint) :storage :read-write) &shared (total :uint))
      (let ((i (x (global-invocation-id))))
        (atomic-incf total (aref numbers i))
        (barrier)
        (setf (aref numbers i) (+ (* total 2654435761) (aref numbers (* i #x40000001))))))
}

type Report = Result<String, Box<dyn Error>>;

pub fn subjects() -> [Subject; 5] {
    let subject = |name: &'static str, report: fn() -> Report| {
        Subject::new(name, move || report().expect(name))
    };
    [
        subject("a picture on the CPU", picture),
        subject("a dispatch on the CPU", dispatch),
        subject("the IR as text", text_of_ir),
        subject("the registry", registry),
        subject("a file that is not there", absent_file),
    ]
}

fn picture() -> Report {
    let program = cpu::Program::new(&Library::from_source(rings::SOURCE)?, "rings")?;
    let picture = program.shade(&mut Resources::new(), &cpu::Picture::new(32, 32))?;
    Ok(format!("{:?}", picture.texels::<u8>()))
}

fn dispatch() -> Report {
    let program = cpu::Program::new(&Library::from_source(rings::SOURCE)?, "mix-up")?;
    let mut resources = Resources::new().buffer("numbers", &[3, 5, u32::MAX, 11]);
    program.dispatch(&mut resources, [1, 1, 1])?;
    Ok(format!("{:?}", resources.read::<u32>("numbers")?))
}

fn text_of_ir() -> Report {
    let text = Library::from_source(rings::SOURCE)?.ir("mix-up")?[0].to_string();
    let code = ir::Module::read("printed", &text)?.translate(Target::Vulkan)?;
    assert_eq!(code.spirv(), Some(mix_up::COMPUTE));
    Ok(text)
}

fn registry() -> Report {
    let registry = Registry::from(Library::from_source(rings::SOURCE)?);
    let first = registry.compile("rings", Target::Vulkan)?;
    assert_eq!(first.spirv(Stage::Fragment), Some(rings::FRAGMENT));
    registry.define("edit", "(define-shader rings :fragment () (vec4 0.5))")?;
    assert!(registry.is_stale(&first));
    Ok(serde_json::to_string(&*registry.recompile(&first)?)?)
}

/// A browser has no files. The words of the error are the system's, so only its kind and place are reported.
fn absent_file() -> Report {
    assert!(Files::new().read("absent.clsl").is_err());
    let error =
        Registry::global().define("a", "(import \"absent.clsl\")").err().ok_or("it loads")?;
    let first = &error.diagnostics()[0];
    Ok(format!("{:?} {:?}", first.kind(), first.location().map(ToString::to_string)))
}
