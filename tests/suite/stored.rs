//! Reflection goes through serde and comes back whole, and stored files open for ever.

use std::convert::Infallible;
use std::fs;
use std::path::Path;

use clsl::bytemuck::cast_slice;
use clsl::{ClipSpace, Layout, Program, Reflection, Stage, Target, VulkanVersion};
use clsl_core::Library;
use serde_json::{Value, from_str, from_value, json, to_string, to_value};

const SCENE: &str = include_str!("../stored/reflection-1-scene.json");
const SWEEP: &str = include_str!("../stored/reflection-1-sweep.json");
/// A program for each target, in the order of `Target::ALL`.
const CARDS: [&str; 3] = [
    include_str!("../stored/reflection-1-vulkan.json"),
    include_str!("../stored/reflection-1-opengl.json"),
    include_str!("../stored/reflection-1-webgpu.json"),
];

clsl::include_clsl!("stored/reflection-1.clsl");

/// The JSON pointer of every value inside `value`.
fn pointers(value: &Value, prefix: &str) -> Vec<String> {
    let parts: Vec<_> = match value {
        Value::Array(items) => {
            items.iter().zip(0..).map(|(item, i)| (i.to_string(), item)).collect()
        }
        Value::Object(keys) => keys.iter().map(|(key, item)| (key.clone(), item)).collect(),
        _ => Vec::new(),
    };
    let below = |(key, item)| {
        let pointer = format!("{prefix}/{key}");
        pointers(item, &pointer).into_iter().chain([pointer])
    };
    parts.into_iter().flat_map(below).collect()
}

fn changed(pointer: &str, value: Value) -> serde_json::Result<Reflection> {
    let mut document: Value = from_str(SCENE).unwrap();
    *document.pointer_mut(pointer).unwrap() = value;
    from_value(document)
}

#[test]
fn files_of_version_1_open_whole() {
    for text in [SCENE, SWEEP].into_iter().chain(CARDS) {
        let stored: Value = from_str(text).unwrap();
        let again = to_value(from_str::<Reflection>(text).unwrap()).unwrap();
        for pointer in pointers(&stored, "") {
            let (old, new) = (stored.pointer(&pointer).unwrap(), again.pointer(&pointer));
            assert!(old.is_object() || old.is_array() || Some(old) == new, "{pointer}: {new:?}");
        }
    }
    let reflection: Reflection = from_str(SCENE).unwrap();
    let program = reflection.program();
    assert_eq!(reflection.file(Stage::Vertex), Some("scene.vert.spv"));
    assert_eq!(program.spirv(Stage::Vertex), None);
    assert_eq!(program.uniform("tint").unwrap().default_value(), Some(&[1.0, 0.5, 0.25][..]));
    assert_eq!(program.resource("grid").unwrap().ty().stride(Layout::Std430), Some(32));
}

#[test]
fn a_file_that_names_no_version_of_vulkan_is_for_1_3_with_y_down() {
    for (text, target) in CARDS.into_iter().zip(Target::ALL) {
        let reflection: Reflection = from_str(text).unwrap();
        let program = reflection.program();
        assert_eq!((program.target(), program.clip_space()), (*target, ClipSpace::YDown));
        assert_eq!(
            program.vulkan_version(),
            (*target == Target::Vulkan).then_some(VulkanVersion::V1_3)
        );
        assert!(program.vulkan_extensions().is_empty());
    }
    let older = CARDS[0].replacen("\"target\":", "\"vulkan\": \"1.1\", \"target\":", 1);
    let error = from_str::<Reflection>(&older).unwrap_err().to_string();
    assert!(error.contains("`extensions` do not agree"), "{error}");
}

#[test]
fn a_reflection_and_its_files_make_the_program() {
    let reflection = Reflection::new(&scene::PROGRAM, |stage| stage.name().into());
    let text = to_string(&reflection).unwrap();
    let opened: Reflection = from_str(&text).unwrap();
    assert_ne!(opened.program(), &scene::PROGRAM);
    let words = |file: &str| if file == "vertex" { scene::VERTEX } else { scene::FRAGMENT };
    assert_eq!(
        opened.load(|file| Ok::<_, Infallible>(cast_slice(words(file)).to_vec())).unwrap(),
        scene::PROGRAM
    );
    assert_eq!(opened.load(|file| Err(file.to_owned())), Err("vertex".into()));
    let error = from_str::<Program>(&text).unwrap_err().to_string();
    assert!(error.contains("read this as a `Reflection`"), "{error}");
}

#[test]
fn compiled_programs_come_back_equal() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../benches/workloads");
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let workloads = files.filter(|path| path.extension() == Some("clsl".as_ref()));
    let odd = "(define-struct |two words 3| (a (:array :dmat3x2 2)) (b :dcomplex))
        (define-uniform far :double :value 0.1d0)
        (define-shader odd :fragment (&uniform (some (:array |two words 3|) :storage :read)
                                               (few (:array |two words 3| 2) :group :frame))
          (vec4 (float far 1.0)))";
    let mut count = 0;
    for source in workloads.map(|path| fs::read_to_string(path).unwrap()).chain([odd.into()]) {
        let mut library = Library::new();
        library.load("stored.clsl", &source).unwrap();
        for name in library.programs() {
            let program = library.compile(&name, Target::Vulkan).unwrap();
            assert_eq!(from_str::<Program>(&to_string(&program).unwrap()).unwrap(), program);
            count += 1;
        }
    }
    assert!(count >= 7);
}

#[test]
fn the_stored_form_says_where_each_api_binds_things() {
    let source = "(define-shader main :fragment
        (&uniform (a :vec4 :group :frame) (b :vec4) (c :vec4 :group :push) (d :vec4 :storage :read)
                  (e :sampler2d) (f :sampler2d))
      (+ a b c d (sample e (vec2 0)) (sample f (vec2 0))))";
    let mut library = Library::new();
    library.load("main.clsl", source).unwrap();
    for (target, list, key, expected) in [
        (Target::OpenGl, "blocks", "point", json!([0, 1, 1])),
        (Target::OpenGl, "resources", "point", json!([0, 0, 1])),
        (Target::WebGpu, "resources", "sampler_binding", json!([null, 4, 5])),
        (Target::Vulkan, "resources", "point", json!([null, null, null])),
    ] {
        let program = library.compile("main", target).unwrap();
        let stored = to_value(&program).unwrap();
        let found: Value =
            stored[list].as_array().unwrap().iter().map(|one| one[key].clone()).collect();
        assert_eq!(found, expected, "{target} {list}");
        assert_eq!(from_value::<Program>(stored).unwrap(), program);
    }
}

#[test]
fn numbers_that_json_lacks_are_words() {
    let (pointer, words) =
        ("/blocks/1/uniforms/2/default", json!(["infinity", "-infinity", "nan"]));
    let reflection = changed(pointer, words.clone()).unwrap();
    let numbers = reflection.program().uniform("tint").unwrap().default_value().unwrap();
    assert!(numbers[..2] == [f64::INFINITY, f64::NEG_INFINITY] && numbers[2].is_nan());
    assert_eq!(to_value(reflection).unwrap().pointer(pointer), Some(&words));
}

#[test]
fn a_later_version_is_refused_and_a_later_key_is_not() {
    let error =
        from_str::<Reflection>(r#"{"format_version": 2, "shaders": "changed"}"#).unwrap_err();
    assert!(error.to_string().starts_with("this reflection has format version 2"), "{error}");
    let later = SCENE.replace("\"name\":", "\"later\": [1], \"name\":");
    assert_eq!(from_str::<Reflection>(&later).unwrap(), from_str(SCENE).unwrap());
}

#[test]
fn a_damaged_file_is_an_error_that_says_where() {
    let deep = format!("{}:float{}", "(:array ".repeat(100_000), " 1)".repeat(100_000));
    for (pointer, value, expected) in [
        ("/structs/0/slots/1/offset/std140", json!(12), "`structs` do not agree"),
        ("/vertex_buffers/0/stride", json!(64), "`vertex_buffers` do not agree"),
        ("/resources/0/binding", json!(5), "`layouts` do not agree"),
        ("/resources/0/set", json!(u32::MAX), "`layouts` does not have"),
        ("/structs/0/slots/0/type", json!("lamp"), "there is no type `lamp`"),
        ("/structs/0/slots/0/type", json!(deep), "too deep"),
        ("/vertex_inputs/0/type", json!(":vec5"), "there is no type `:vec5`"),
        ("/vertex_inputs/0/type", json!("(:array :float 500000000)"), "does not fit its locations"),
        ("/blocks/0/uniforms/0/type", json!("tally"), "has no size"),
        ("/blocks/0/uniforms/0/offset", json!(u32::MAX), "past 2 GiB"),
        ("/target", json!("metal"), "unknown variant `metal`"),
    ] {
        let error = changed(pointer, value).unwrap_err().to_string();
        assert!(error.contains(expected), "{pointer}: {error:.200}");
    }
}

#[test]
fn whatever_opens_after_one_change_is_stored_again_alike() {
    for pointer in pointers(&from_str(SCENE).unwrap(), "") {
        for value in [json!(null), json!(0), json!(u32::MAX), json!([]), json!("(:array lamp)")] {
            if let Ok(opened) = changed(&pointer, value) {
                let again: Reflection = from_value(to_value(&opened).unwrap()).unwrap();
                assert_eq!(again, opened, "{pointer}");
            }
        }
    }
}
