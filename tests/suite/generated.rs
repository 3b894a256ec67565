//! The names, constants, defaults and traits of generated items, under the strictest lints.
#![deny(warnings, missing_docs, clippy::pedantic)]
#![allow(clippy::float_cmp)]
#![forbid(unsafe_code)]

use std::collections::HashSet;
use std::mem::offset_of;

use clsl::{Access, BindingKind, Stage, Stages};

mod shaders {
    #![no_implicit_prelude]

    ::clsl::clsl! {
        (defconstant +tile+ 16 "The side of a tile.")
        (defconstant +mask+ #xFFFF0000)
        (defconstant +slope+ -0.25)
        (defconstant +tiny+ 1d-300)

        (define-struct token (type :uint) (ref :uint) (gen :uint) (self :uint) (2d-size :vec2) (lit? :uint))
        (define-struct padded (a :float) (_pad4 :float) (b :vec4))
        (define-struct option (value :float))
        (define-struct option-std140 (value :vec4))
        (define-struct material (shine :float))

        (define-uniform *sun* :vec3 :value (vec3 0 1 0.5) :group :frame)
        (define-uniform *basis* :mat3 :value (mat3 2) :group :frame)
        (define-uniform *unset* :float :group :frame)

        (define-shader named (:compute :workgroup-size (+tile+ 4))
            (&uniform (token token) (padded padded) (option option) (other option-std140)
                      (material material)
                      (out-put (:array :vec3) :storage :read-write :group :draw))
          "Its docstring stays text: [link] <b>

               assert!(false)"
          (setf (aref out-put 0) (* *basis* *sun* *unset*)))
    }
}

#[test]
fn lisp_names_become_rust_names() {
    let token = shaders::Token::from(shaders::TokenFields {
        r#type: 1,
        r#ref: 2,
        r#gen: 3,
        self_: 4,
        _2d_size: [5.0; 2],
        lit_p: 6,
    });
    assert_eq!(
        format!("{token:?}"),
        "Token { type: 1, ref: 2, gen: 3, self_: 4, _2d_size: [5.0, 5.0], lit_p: 6 }"
    );
}

#[test]
fn made_up_names_yield_to_the_users() {
    assert_eq!([offset_of!(shaders::Padded, _pad4), offset_of!(shaders::Padded, b)], [4, 16]);
    let block = shaders::named::Material {
        option: shaders::OptionStd140_::from(shaders::Option { value: 1.0 }),
        other: shaders::OptionStd140 { value: [2.0; 4] },
        material: shaders::Material { shine: 3.0 }.into(),
        ..Default::default()
    };
    assert_eq!((block.option.value, block.other.value[0], block.material.shine), (1.0, 2.0, 3.0));
}

#[test]
fn padding_takes_no_part_in_equality() {
    let mut frame = shaders::named::Frame::default();
    // The byte after the `:vec3`.
    clsl::bytemuck::bytes_of_mut(&mut frame)[12] = 0xFF;
    assert_eq!(frame, shaders::named::Frame::default());
}

#[test]
fn a_block_defaults_to_its_uniforms_values() {
    let frame = shaders::named::Frame::default();
    assert_eq!((frame.sun, frame.unset), ([0.0, 1.0, 0.5], 0.0));
    assert_eq!(frame.basis, [[2.0, 0.0, 0.0], [0.0, 2.0, 0.0], [0.0, 0.0, 2.0]].into());
}

#[test]
fn numbers_become_constants_of_their_types() {
    let constants: (i32, u32, f32, f64) =
        (shaders::TILE, shaders::MASK, shaders::SLOPE, shaders::TINY);
    assert_eq!(constants, (16, 0xFFFF_0000, -0.25, 1e-300));
    assert_eq!(shaders::named::WORKGROUP_SIZE, [16, 4, 1]);
    assert_eq!(shaders::named::workgroups([33, 4, 2]), [3, 1, 2]);
}

#[test]
fn blocks_and_resources_know_their_places() {
    use shaders::named::{Frame, Material, bindings};
    assert_eq!([Frame::GROUP, Frame::BINDING, Material::GROUP, Material::BINDING], [0, 0, 1, 0]);
    let binding = bindings::OUT_PUT;
    assert_eq!((binding.group(), binding.number()), (2, 1));
    assert_eq!(binding.kind(), BindingKind::StorageBuffer(Access::ReadWrite));
    assert_eq!(binding.stages(), Stages::from(Stage::Compute));
}

#[test]
fn more_traits_are_derived_on_request() {
    clsl::clsl! {
        #![derive(Eq, Hash, Debug)]
        (define-shader count :fragment (&uniform (counts :uvec3)) (uvec4 counts 0))
    }
    let mut blocks =
        [1, 2, 1].map(|count| count::Material { counts: [count; 3], ..Default::default() });
    clsl::bytemuck::bytes_of_mut(&mut blocks[0])[12] = 0xFF;
    assert_eq!(HashSet::from(blocks).len(), 2);
}

#[test]
fn serde_sees_no_padding() {
    clsl::clsl! {
        #![derive(serde::Serialize, serde::Deserialize)]
        (define-shader saved :fragment
            (&uniform (a :float) (list (:array :float 2)) (far :dfloat) (pairs :dfvec2))
          (vec4 a))
    }
    let text = r#"{"a":1.0,"list":[2.0,3.0],"far":0.5,"pairs":[4.0,5.0]}"#;
    let block: saved::Material = serde_json::from_str(text).unwrap();
    assert_eq!((block.list[1], serde_json::to_string(&block).unwrap().as_str()), (3.0, text));
}

mod additions {
    #![no_implicit_prelude]

    ::clsl::clsl! {
        (defconstant +lit+ t)
        (defconstant +up+ (vec3 0 1 -0.5))
        (defconstant +mask+ (bvec2 t nil))
        (defconstant +turn+ (mat3 2))
        (defconstant +taps+ (vector (ivec2 -1 0) (ivec2 1 2)))
        (defconstant +pair+ (vector (make-pose :turn (mat3 3) :weight 0.5)))
        (defconstant *size* 4)
        (defconstant +size+ (uvec2 4 8))

        (define-struct pose (turn :mat3) (weight :float))
        (define-struct tight (a :vec4))
        (define-struct tight-fields (b :vec4))

        (define-shader place :vertex ((at :vec3) (shift :vec3 :step :instance)) (vec4 (+ at shift) 1))
        (define-shader alike :vertex ((at :vec3)) (vec4 at 1))
        (define-shader red :fragment (&uniform (a tight) (b tight-fields) (pose pose))
          (* (pose-weight pose) (tight-a a) (tight-fields-b b)))
        (define-program one :vertex place :fragment red)
        (define-program two :vertex place)
        (define-program three :vertex alike)
    }

    // Programs with different vertex shaders have types of their own.
    pub trait Mesh {}
    impl Mesh for one::Vertex {}
    impl Mesh for three::Vertex {}
}

#[test]
fn constants_of_every_shape_are_plain_arrays() {
    use additions::{LIT, MASK, PAIR, SIZE, SIZE_, TAPS, TURN, UP};
    assert_eq!(
        (LIT, UP, MASK, TAPS),
        (true, [0.0f32, 1.0, -0.5], [true, false], [[-1i32, 0], [1, 2]])
    );
    assert_eq!(TURN, [[2.0f32, 0.0, 0.0], [0.0, 2.0, 0.0], [0.0, 0.0, 2.0]]);
    assert_eq!((PAIR[0].turn[1], PAIR[0].weight), ([0.0, 3.0, 0.0], 0.5));
    assert_eq!((SIZE, SIZE_), (4, [4u32, 8]));
}

#[test]
fn every_struct_has_a_twin_that_pads_it_in_a_constant() {
    use additions::{PAIR, Pose, PoseStd140Fields, Tight, TightFields, TightFields_, one};
    const POSE: Pose = PoseStd140Fields { turn: PAIR[0].turn, weight: 2.0 }.padded();
    const TIGHT: Tight = TightFields_ { a: [1.0; 4] }.padded();
    let block = one::Material::from(one::MaterialFields {
        a: TIGHT,
        b: TightFields { b: [3.0; 4] },
        pose: POSE,
    });
    assert_eq!(clsl::bytemuck::cast_slice::<_, f32>(&[block])[20..], [2.0, 0.0, 0.0, 0.0]);
}

#[test]
fn programs_that_share_a_vertex_shader_share_its_structs() {
    fn stride(_: impl additions::Mesh, _: additions::one::Instance) -> u32 {
        additions::one::Vertex::LAYOUT.stride()
    }
    assert_eq!(stride(additions::two::Vertex::default(), additions::two::Instance::default()), 12);
}
