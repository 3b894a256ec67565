//! Pictures that are read, sampled, drawn and saved.

use png::{BitDepth, ColorType};

use super::Folder;

/// A PNG of one row.
fn png(color: ColorType, depth: BitDepth, palette: &[u8], row: &[u8]) -> Vec<u8> {
    let (mut file, width) = (Vec::new(), row.len() * 8 / depth as usize / color.samples());
    let mut encoder = png::Encoder::new(&mut file, width as u32, 1);
    encoder.set_color(color);
    encoder.set_depth(depth);
    if !palette.is_empty() {
        encoder.set_palette(palette);
    }
    encoder.write_header().unwrap().write_image_data(row).unwrap();
    file
}

fn compute(uniforms: &str, body: &str) -> Vec<u8> {
    format!("(define-shader a (:compute :workgroup-size (1)) (&uniform {uniforms}) {body})").into()
}

#[test]
fn an_integer_is_saved_whole_or_refused() {
    let store = "(image-store out (ivec2 1 0) (ivec4 value))";
    let source = compute("(value :int) (out :iimage2d :format :r32-sint)", store);
    let folder = Folder::with(&[("a.clsl", &source)]);
    let save = |value: i32, file: &str| {
        folder.run(&format!(
            "run a.clsl --device cpu --image out=2x1 --set value={value} --save out={file}"
        ))
    };
    assert_eq!([save(200, "8.png").0, save(1000, "16.png").0, save(-1, "raw.bin").0], [0; 3]);
    assert_eq!(folder.pixels("8.png")[4..], [200, 0, 0, 1]);
    assert_eq!(folder.pixels("16.png")[8..], [1000, 0, 0, 1].map(u16::to_be_bytes).concat());
    assert_eq!(folder.read("raw.bin"), [0, -1].map(i32::to_ne_bytes).concat());
    for value in [-1, 65536] {
        let (code, messages) = save(value, "none.png");
        let named = messages.contains(&format!("the texel of `out` at (1, 0) has {value}"));
        assert!(code == 1 && named && messages.contains("--save out=FILE.bin"), "{messages}");
        assert!(!folder.0.path().join("none.png").exists());
    }
}

#[test]
fn a_png_of_16_bits_is_read_whole() {
    let deep = png(ColorType::Grayscale, BitDepth::Sixteen, &[], &1000u16.to_be_bytes());
    let folder = Folder::with(&[("deep.png", &deep)]);
    let run = |ty: &str, form: &str, device: &str| {
        let uniforms = format!("(in {ty}) (out :int :storage :read-write)");
        folder.write("a.clsl", &compute(&uniforms, &format!("(setf out {form})")));
        let options = "--image in=deep.png --zero out=1 --print out --save in=copy.png";
        folder.feed(&format!("run a.clsl --device {device} {options}"), "")
    };
    for (ty, form) in [
        (":usampler2d", "(int (x (fetch in (ivec2 0))))"),
        (":isampler2d", "(x (fetch in (ivec2 0)))"),
        (":sampler2d", "(round (* 65535 (x (fetch in (ivec2 0)))))"),
        (":uimage2d :format :r32-uint", "(int (x (image-load in (ivec2 0))))"),
    ] {
        for device in ["cpu", "vulkan"] {
            let (_, lines, messages) = run(ty, form, device);
            assert_eq!(lines, "1000\n", "{ty}: {messages}");
            assert_eq!(folder.pixels("copy.png")[..2], 1000u16.to_be_bytes());
        }
    }
    let (code, _, messages) =
        run(":uimage2d :format :rgba8-uint", "(int (x (image-load in (ivec2 0))))", "cpu");
    assert!(code == 1 && messages.contains("(0, 0) has 1000, which :rgba8-uint"), "{messages}");
}

#[test]
fn a_damaged_palette_is_an_error_that_names_the_file() {
    let source =
        b"(define-shader a :fragment ((uv :vec2) &uniform (map :sampler2d)) (sample map uv))";
    for (length, expected) in [(3, 0), (4, 1), (5, 1), (771, 1)] {
        let map = png(ColorType::Indexed, BitDepth::Eight, &vec![9; length], &[0]);
        let folder = Folder::with(&[("a.clsl", source), ("map.png", &map)]);
        let (code, messages) =
            folder.run("render a.clsl --device cpu --size 1x1 --out a.png --texture map=map.png");
        assert_eq!(code, expected, "{messages}");
        assert_eq!(messages.contains("cannot read `map.png`"), expected == 1, "{messages}");
    }
}

#[test]
fn a_sampler_is_linear_and_clamped_unless_it_is_given() {
    let apart = b"(define-shader a :fragment ((uv :vec2) &uniform (map :texture2d) (how :sampler))
      (sample map uv :sampler how))";
    let joined =
        b"(define-shader a :fragment ((uv :vec2) &uniform (map :sampler2d)) (sample map uv))";
    let map = png(ColorType::Grayscale, BitDepth::Eight, &[], &[0, 200]);
    let folder = Folder::with(&[("how.clsl", apart), ("map.clsl", joined), ("map.png", &map)]);
    let render = |name: &str, options: &str| {
        folder.run(&format!(
            "render {name}.clsl --size 4x1 --out a.png --texture map=map.png {options}"
        ))
    };
    for (name, device) in [("how", "cpu"), ("how", "vulkan"), ("map", "cpu"), ("map", "vulkan")] {
        for (sampler, expected) in [
            (None, [0, 50, 150, 200]),
            (Some("nearest"), [0, 0, 200, 200]),
            (Some("linear,repeat"), [50, 50, 150, 150]),
        ] {
            let option = sampler.map(|text| format!("--sampler {name}={text}")).unwrap_or_default();
            let (code, messages) = render(name, &format!("--device {device} {option}"));
            assert_eq!(code, 0, "{messages}");
            let reds: Vec<_> = folder.pixels("a.png").into_iter().step_by(4).collect();
            assert_eq!(reds, expected, "{name}, {device}, {sampler:?}");
        }
    }
    assert_eq!(render("how", "--sampler how=cubic").0, 2);
    assert!(render("how", "--device cpu --sampler map=linear").1.contains("has no sampler `map`"));
}

#[test]
fn a_pixel_whose_sample_is_masked_out_is_not_drawn() {
    let source = b"(define-shader a :fragment ()
      (setf (sample-mask) (uint (floor (x (fragment-coord)))))
      (vec4 1))";
    let folder = Folder::with(&[("a.clsl", source)]);
    for device in ["cpu", "vulkan"] {
        let (code, messages) =
            folder.run(&format!("render a.clsl --size 4x1 --out a.png --device {device}"));
        assert_eq!(code, 0, "{messages}");
        assert_eq!(folder.pixels("a.png"), [[0; 4], [255; 4], [0; 4], [255; 4]].concat());
    }
}
