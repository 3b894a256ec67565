//! The files that a command refuses to write, and how it replaces the others.

use std::fs;

use super::Folder;

const MAIN: &[u8] = b"(import \"fill.json\")
  (define-shader paint :fragment () (vec4 (level)))
  (define-shader fill (:compute :workgroup-size (1)) (&uniform (a :float :storage :read-write))
    (setf a (level)))";
/// A source that is imported under the file name of the reflection of `fill`.
const IMPORTED: &[u8] = b"(define-function level () 1.0)";
const SAVE: &str = "run main.clsl --device cpu --zero a=1 --save a=";

fn folder() -> Folder {
    Folder::with(&[("main.clsl", MAIN), ("fill.json", IMPORTED), ("old", b"old")])
}

#[test]
fn no_output_overwrites_a_source() {
    let (folder, mut outputs) = (folder(), vec!["main.clsl", "./fill.json", "hard"]);
    let path = |name| folder.0.path().join(name);
    fs::hard_link(path("main.clsl"), path("hard")).unwrap();
    #[cfg(unix)]
    std::os::unix::fs::symlink(path("fill.json"), path("soft")).unwrap();
    outputs.extend(cfg!(unix).then_some("soft"));
    let commands = outputs.iter().flat_map(|output| {
        [format!("{SAVE}{output}"), format!("render main.clsl --device cpu --out {output}")]
    });
    for command in commands.chain(["build main.clsl --out .".to_owned()]) {
        let (code, messages) = folder.run(&command);
        assert!(code == 1 && messages.contains("it is the source"), "{command}: {messages}");
        assert_eq!([folder.read("main.clsl"), folder.read("fill.json")], [MAIN, IMPORTED]);
    }
}

#[test]
fn one_file_is_not_saved_twice() {
    let mut spellings = vec!["new --save a=./new", "old --save a=old"];
    if cfg!(windows) {
        spellings.extend(["new --save a=NEW", "new --save a=.\\new.", "in/new --save a=IN\\new"]);
    }
    for saves in spellings {
        let (code, messages) = folder().run(&format!("{SAVE}{saves}"));
        assert!(code == 1 && messages.contains("twice"), "{messages}");
    }
}

#[test]
fn a_read_only_file_is_refused() {
    let folder = folder();
    let path = folder.0.path().join("old");
    let mut permissions = path.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(path, permissions).unwrap();
    let (code, messages) = folder.run(&format!("{SAVE}old"));
    assert!(code == 1 && messages.contains("cannot write `old`: it is read-only"), "{messages}");
    assert_eq!(folder.read("old"), b"old");
}

#[test]
fn the_null_device_takes_an_output() {
    let device = if cfg!(windows) { "nul" } else { "/dev/null" };
    let (code, messages) = folder().run(&format!("{SAVE}{device}"));
    assert_eq!(code, 0, "{messages}");
}

/// C's `fopen` lets other programs write to a file, but not rename another over it.
#[cfg(windows)]
#[test]
fn a_file_that_a_viewer_holds_open_is_replaced() {
    use std::os::windows::fs::OpenOptionsExt;
    const SHARE_READ_AND_WRITE: u32 = 3;

    let folder = folder();
    let mut options = fs::File::options();
    options.read(true).share_mode(SHARE_READ_AND_WRITE);
    let _viewer = options.open(folder.0.path().join("old")).unwrap();
    let (code, messages) = folder.run(&format!("{SAVE}old"));
    assert_eq!(code, 0, "{messages}");
    assert_eq!(folder.read("old"), 1f32.to_ne_bytes());
    assert_eq!(fs::read_dir(folder.0.path()).unwrap().count(), 3, "a draft is left");
}

#[cfg(unix)]
#[test]
fn a_replaced_file_keeps_its_mode() {
    use std::os::unix::fs::PermissionsExt;

    let folder = folder();
    let path = folder.0.path().join("old");
    fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
    assert_eq!(folder.run(&format!("{SAVE}old")).0, 0);
    assert_eq!(folder.read("old"), 1f32.to_ne_bytes());
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn each_shader_of_a_ray_program_has_a_file() {
    let source = b"(define-shader camera :ray-generation ()) (define-shader day :miss ()) (define-shader night :miss ())
                   (define-ray-program tracer :generate camera :miss (day night))";
    let folder = Folder::with(&[("main.clsl", source)]);
    let (code, messages) = folder.run("build main.clsl --out built");
    assert_eq!(code, 0, "{messages}");
    let reflection = String::from_utf8(folder.read("built/tracer.json")).unwrap();
    for file in ["tracer.camera.rgen.spv", "tracer.day.rmiss.spv", "tracer.night.rmiss.spv"] {
        assert!(reflection.contains(file), "{reflection}");
        assert_eq!(folder.read(&format!("built/{file}"))[..4], 0x0723_0203u32.to_le_bytes());
    }
    assert_eq!(folder.run("build main.clsl --target webgpu --out built").0, 0);
    assert!(
        String::from_utf8(folder.read("built/tracer.wgsl")).unwrap().contains("@ray_generation")
    );
}
