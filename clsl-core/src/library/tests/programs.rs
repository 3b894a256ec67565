//! Programs of each stage, with their resources.

use clsl_ir::eval::{Bound, CpuProgram, Filter, Fragment, Sampler, Texels, Varyings};
use clsl_ir::ir::{BuiltIn, Slot};
use clsl_ir::types::ImageFormat;
use clsl_types::Stage;

use crate::Library;

const POSITION: Slot = Slot::BuiltIn(BuiltIn::Position);
const FIRST: Slot = Slot::Location(0);

/// The program `main` of a source.
fn program(source: &str) -> CpuProgram {
    let mut library = Library::new();
    library.load_all(&[("test.clsl", source)]).unwrap();
    library.cpu_program("main").unwrap()
}

fn bytes(floats: &[f32]) -> Vec<u8> {
    floats.iter().flat_map(|float| float.to_le_bytes()).collect()
}

#[test]
fn buffers_follow_their_layouts() {
    let program = program(
        "(define-struct pose (weights (:array :float 2)) (warp :mat2) (at :vec3) (tail :float))
         (define-shader main (:compute :workgroup-size (1))
             (&uniform (source pose) (targets (:array pose) :storage :read-write))
           (setf (aref targets 0) source)
           (setf (pose-tail (aref targets 0)) (+ (y (aref (pose-warp source) 1)) (float (length targets)))))",
    );
    let block = bytes(&std::array::from_fn::<_, 20, _>(|index| index as f32));
    let mut targets = vec![0; 100];
    let mut bindings = program.bindings();
    bindings.block("material", &block).unwrap();
    bindings.resource("targets", Bound::BytesMut(&mut targets)).unwrap();
    program.dispatch([1; 3], &mut bindings).unwrap();
    assert_eq!(targets[..48], bytes(&[0., 4., 8., 9., 12., 13., 0., 0., 16., 17., 18., 15.]));
}

#[test]
fn each_workgroup_has_its_own_shared_variables() {
    let program = program(
        "(define-shader main (:compute :workgroup-size (2))
             (&uniform (numbers (:array :float) :storage :read-write)
              &shared (staged (:array :float 2)) (count :uint))
           (let ((i (local-invocation-index)) (at (x (global-invocation-id))))
             (setf (aref staged i) (aref numbers at))
             (atomic-incf count)
             (barrier)
             (setf (aref numbers at) (* (float count) (aref staged (- 1 i))))))",
    );
    let mut numbers = bytes(&[1., 2., 3., 4.]);
    let mut bindings = program.bindings();
    let unbound = program.dispatch([2, 1, 1], &mut bindings).unwrap_err();
    assert_eq!(unbound.diagnostics()[0].message(), "`numbers` is not bound");
    let misspelt = bindings.resource("nubmers", Bound::Bytes(&[])).err().unwrap();
    assert_eq!(misspelt.diagnostics()[0].help(), Some("did you mean `numbers`?"));
    bindings.resource("numbers", Bound::BytesMut(&mut numbers)).unwrap();
    program.dispatch([2, 1, 1], &mut bindings).unwrap();
    assert_eq!(numbers, bytes(&[4., 2., 8., 6.]));
}

#[test]
fn textures_and_images_of_each_shape_are_read_and_written() {
    let program = program(
        "(define-shader main (:compute :workgroup-size (1))
             (&uniform (flat :sampler2d) (depths :sampler2d-shadow) (rows :sampler1d-array)
                       (samples :sampler2d-ms) (row :sampler-buffer)
                       (target :image1d :format :rgba32-float :access :write))
           (image-store target 0 (vec4 (x (fetch flat (ivec2 0 0) :offset (ivec2 1 1)))
                                       (x (fetch flat (ivec2 0 0) :level 1))
                                       (x (fetch flat (ivec2 2 0)))
                                       (x (sample flat (vec2 0.25) :ddx (vec2 1 0) :ddy (vec2 0)))))
           (image-store target 1 (gather depths (vec2 0.5) :compare 6.0))
           (image-store target 2 (vec4 (x (fetch rows (ivec2 0 2)))
                                       (x (fetch samples (ivec2 1 0) :sample 1))
                                       (x (fetch row 1))
                                       (sample depths (vec2 0.5) :compare 2.0 :level 0)))
           (image-store target 3 (float (ivec4 (texture-size rows) (texture-levels flat) (texture-samples samples)))))",
    );
    let flat = floats([2, 2, 1], 1, &[&[1., 4., 8., 12.], &[100.]]);
    let (rows, row) = (floats([1; 3], 3, &[&[1., 2., 3.]]), floats([2, 1, 1], 1, &[&[5., 6.]]));
    let samples = Texels { samples: 2, ..floats([2, 1, 1], 1, &[&[20., 21., 22., 23.]]) };
    let mut target = Texels::new(ImageFormat::Rgba32Float, [4, 1, 1]);
    let mut bindings = program.bindings();
    for (name, texels) in
        [("flat", &flat), ("depths", &flat), ("rows", &rows), ("samples", &samples), ("row", &row)]
    {
        bindings.resource(name, Bound::Texture(texels, linear())).unwrap();
    }
    bindings.resource("target", Bound::Image(&mut target)).unwrap();
    program.dispatch([1; 3], &mut bindings).unwrap();
    let expected = [[12., 100., 0., 100.], [1., 1., 0., 0.], [3., 23., 6., 0.75], [1., 3., 2., 2.]];
    assert_eq!(target.levels[0], bytes(&expected.concat()));
}

#[test]
fn a_discarded_pixel_still_helps_its_quad() {
    let program = program(
        "(define-shader main :fragment
             ((uv :vec2) &uniform (picture :sampler2d) (count :uint :storage :read-write))
           (when (> (+ (x uv) (y uv)) 1.5) (discard))
           (atomic-incf count)
           (let ((product (* (x uv) (y uv))))
             (vec4 (dfdx-fine product) (dfdx-coarse product) (x (sample picture uv))
                   (y (interpolate-at-offset uv (vec2 0 0.25))))))",
    );
    let picture = floats([2, 2, 1], 1, &[&[0.; 4], &[100.]]);
    let mut quad = [[0., 0.], [1., 0.], [0., 1.], [1., 1.]]
        .map(|uv| Fragment { inputs: Varyings::default().with(FIRST, &uv), is_helper: false });
    quad[1].is_helper = true;
    let (mut count, mut bindings) = ([0; 4], program.bindings());
    bindings.resource("picture", Bound::Texture(&picture, linear())).unwrap();
    bindings.resource("count", Bound::BytesMut(&mut count)).unwrap();
    let color = |color: [f64; 4]| Some(Varyings::default().with(FIRST, &color));
    let expected = [color([0., 0., 100., 0.25]), None, color([1., 0., 100., 1.25]), None];
    assert_eq!(program.shade(&quad, &mut bindings).unwrap(), expected);
    assert_eq!(count, [2, 0, 0, 0]);
}

#[test]
fn each_stage_takes_what_the_one_before_gives() {
    let program = program(
        "(define-shader place :vertex ((at :vec2)) (values (vec4 at 0 1) (float (vertex-index))))
         (define-shader divide (:tessellation-control :patch-size 2 :vertices 2) ((tag (:array :float 2)))
           (set-tessellation-levels (vec4 1 2 3 4) (vec2 5 6))
           (values (input-position (- 1 (invocation-id))) (* 2 (aref tag (invocation-id)))))
         (define-shader blend (:tessellation-evaluation :patch-size 2 :domain :isolines) ((tag (:array :float 2)))
           (values (mix (input-position 0) (input-position 1) (x (tessellation-coord))) (aref tag 1)))
         (define-shader split (:geometry :input :lines :output :line-strip :max-vertices 3) ((tag (:array :float 2)))
           (dotimes (i 5)
             (emit-vertex (input-position (mod i 2)) (aref tag (mod i 2)))
             (when (= i 1) (end-primitive))))
         (define-shader paint :fragment ((tag :float)) (vec4 tag))
         (define-program main :vertex place :tessellation-control divide
           :tessellation-evaluation blend :geometry split :fragment paint)",
    );
    let mut bindings = program.bindings();
    let mut invoke = |stage, inputs: &Varyings| program.invoke(stage, inputs, &mut bindings);
    let inputs = Varyings::default().with(FIRST, &[3., 4.]);
    let missing = invoke(Stage::Vertex, &inputs).unwrap_err();
    assert!(missing.diagnostics()[0].message().starts_with("the input `vertex-index` needs"));
    let vertex =
        invoke(Stage::Vertex, &inputs.with(Slot::BuiltIn(BuiltIn::VertexIndex), &[7.])).unwrap();
    assert_eq!(
        (vertex.get(POSITION), vertex.get(FIRST)),
        (Some(&[3., 4., 0., 1.][..]), Some(&[7.][..]))
    );

    let ends =
        Varyings::default().with(POSITION, &[[0.; 4], [4.; 4]].concat()).with(FIRST, &[1., 2.]);
    let patch = invoke(Stage::TessellationControl, &ends).unwrap();
    assert_eq!(patch.get(Slot::BuiltIn(BuiltIn::TessellationLevelInner)).unwrap(), [5., 6.]);
    let patch = patch.with(Slot::BuiltIn(BuiltIn::TessellationCoord), &[0.25, 0., 0.]);
    let point = invoke(Stage::TessellationEvaluation, &patch).unwrap();
    assert_eq!((point.get(POSITION), point.get(FIRST)), (Some(&[3.; 4][..]), Some(&[4.][..])));

    let strips = program.emit(&ends, &mut bindings).unwrap();
    let tags = |strip: &Vec<Varyings>| {
        Vec::from_iter(strip.iter().map(|vertex| vertex.get(FIRST).unwrap()[0]))
    };
    assert_eq!(strips.iter().map(tags).collect::<Vec<_>>(), [vec![1., 2.], vec![1.]]);
}

fn floats(size: [u32; 3], layers: u32, levels: &[&[f32]]) -> Texels {
    let bytes = |level: &&[f32]| level.iter().flat_map(|float| float.to_le_bytes()).collect();
    let levels = levels.iter().map(bytes).collect();
    Texels { format: ImageFormat::R32Float, size, layers, samples: 1, levels }
}

fn linear() -> Sampler {
    let filter = Filter::Linear;
    Sampler { magnify: filter, minify: filter, levels: filter, ..Sampler::default() }
}
