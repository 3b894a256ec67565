//! The options that `build` and `check` share.

use clsl_runtime::Options;
use clsl_types::{ClipSpace, Target, VulkanVersion};
use serde_json::{Value, json};

use super::{Folder, SPRITE, fragment_bytes};

fn storing(uniform: &str, form: &str) -> String {
    format!(
        "(define-shader main (:compute :workgroup-size (4)) (&uniform (data :float :storage :read-write) {uniform})
           (setf data {form}))"
    )
}

#[test]
fn a_version_and_a_clip_space_reach_the_code_and_the_reflection() {
    let nan = storing("", "(if (float-nan-p data) 1.0 2.0)");
    let folder = Folder::with(&[("a.clsl", SPRITE.as_bytes()), ("nan.clsl", nan.as_bytes())]);
    assert_eq!(
        folder.run("build a.clsl nan.clsl --out out --vulkan 1.1 --clip-space y-up"),
        (0, String::new())
    );
    let files = folder.output();
    let options =
        Options::new(Target::Vulkan).vulkan(VulkanVersion::V1_1).clip_space(ClipSpace::YUp);
    assert_eq!(files["sprite.frag.spv"], fragment_bytes(options));
    let reflection: Value = serde_json::from_slice(&files["main.json"]).unwrap();
    assert_eq!([&reflection["vulkan"], &reflection["clip_space"]], ["1.1", "y-up"]);
    assert_eq!(reflection["extensions"], json!(["VK_KHR_shader_float_controls"]));
    for (wrong, listed) in [
        ("--vulkan 1.0", "1.1, 1.2, 1.3"),
        ("--clip-space up", "y-down, y-up"),
        ("--browser", "--target webgpu"),
    ] {
        let (code, text) = folder.run(&format!("check a.clsl {wrong}"));
        assert!(code == 2 && text.contains(listed), "{text}");
    }
}

#[test]
fn check_refuses_what_build_does_and_writes_nothing() {
    let source = storing("(wide :double)", "(float wide 1.0)");
    let folder = Folder::with(&[("a.clsl", source.as_bytes())]);
    let rest =
        "a.clsl --out out --program main --vulkan 1.2 --clip-space y-up --safety 0 --strip --debug";
    assert_eq!(folder.run(&format!("check {rest}")), (0, String::new()));
    let refused = folder.run(&format!("check {rest} --target webgpu"));
    assert!(refused.0 == 1 && refused.1.contains("WGSL has no doubles"), "{}", refused.1);
    assert_eq!(folder.run(&format!("build {rest} --target webgpu")), refused);
    assert!(!folder.0.path().join("out").exists());
}

#[test]
fn wgsl_for_browsers_enables_subgroups() {
    let source = storing("", "(float (subgroup-size))");
    let folder = Folder::with(&[("a.clsl", source.as_bytes())]);
    let text = |option: &str| {
        assert_eq!(folder.run(&format!("build a.clsl --out out --target webgpu {option}")).0, 0);
        String::from_utf8(folder.output()["main.wgsl"].clone()).unwrap()
    };
    assert_eq!(text("--browser"), format!("enable subgroups;\n{}", text("")));
}

const MESHES: &str = "(define-shader pick (:task :workgroup-size (1)) () (launch-meshes 1))
  (define-shader dot-at (:mesh :workgroup-size (1) :output :points :max-vertices 1 :max-primitives 1) ()
    (set-mesh-size 1 1) (set-mesh-vertex 0 (vec4 0)) (set-mesh-primitive 0 0))
  (define-program main :task pick :mesh dot-at)";

#[test]
fn task_and_mesh_shaders_have_endings_of_their_own() {
    let folder = Folder::with(&[("a.clsl", MESHES.as_bytes())]);
    assert_eq!(folder.run("build a.clsl --out out"), (0, String::new()));
    assert!(folder.output().keys().eq(["main.json", "main.mesh.spv", "main.task.spv"]));
}

#[test]
fn browsers_are_refused_what_only_wgpu_has() {
    let stores = "(define-shader main :vertex (&uniform (n :uint :storage :read-write)) (setf n 1) (vec4 0))";
    let atomic = "(progn (atomic-incf (image-texel counts (ivec2 0))) 1.0)";
    for (source, expected) in [
        (stores.into(), "writes storage in a vertex shader"),
        (MESHES.into(), "has a mesh shader"),
        ("(define-shader main :fragment () (vec4 (float (view-index))))".into(), "`view-index`"),
        ("(define-shader main (:fragment :early-tests t) () (vec4 0))".into(), "`:early-tests`"),
        (storing("(flag :float :storage :read-write :coherent t)", "flag"), "`:coherent` buffer"),
        (storing("(counts :uimage2d :format :r32-uint)", atomic), "an atomic on a texel"),
        (storing("(maps (:array :texture2d 2))", "(x (fetch (aref maps 1) (ivec2 0)))"), "`maps`"),
    ] {
        let folder = Folder::with(&[("a.clsl", source.as_bytes())]);
        assert_eq!(folder.run("check a.clsl --target webgpu"), (0, String::new()));
        let (code, text) = folder.run("build a.clsl --out out --target webgpu --browser");
        assert!(code == 1 && text.contains(expected) && text.contains("browsers"), "{text}");
        assert!(!folder.0.path().join("out").exists());
    }
}
