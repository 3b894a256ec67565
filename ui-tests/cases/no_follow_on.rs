// However code is broken, and wherever it stands, Rust that uses its items has no errors.
macro_rules! use_everything {
    () => {
        use sprite::*;
        let light = Light { reach: 1.0, ..Default::default() };
        let block: Material = MaterialFields { glow: [0.0; 3], lamp: light.into() }.into();
        let bytes: &[u8] = clsl::bytemuck::bytes_of(&block);
        let Vertex { corner } = sprite::Vertex::default();
        let _: [LightStd140; TILE as usize];
        let _ = (PROGRAM.spirv(clsl::Stage::Vertex), VERTEX.len(), Vertex::LAYOUT, Frame::GROUP);
        let _ = (bindings::ATLAS.number(), blur::workgroups([1, 1, 1]), bytes, corner[0]);
        let _: Result<Box<blur::buffers::HitsElement>, ()> = Err(());
    };
}

macro_rules! shaders {
    ([$($option:tt)*] ($($reach:tt)*) $body:tt $($more:tt)*) => {
        clsl::clsl! {
            $($option)*
            (defconstant +tile+ 8)
            (define-struct light (reach $($reach)*))
            (define-struct box (size :vec3))
            (define-shader place :vertex ((corner :vec4) &uniform (view :mat4 :group :frame))
              (* view corner))
            (define-shader paint :fragment (&uniform (glow :vec3) (lamp light) (atlas :sampler2d))
              $body)
            (define-program sprite :vertex place :fragment paint)
            (define-shader blur (:compute :workgroup-size (8))
                (&uniform (hits (:array :uint) :storage :read-write)))
            $($more)*
        }
    };
}

fn sound() {
    shaders! { [] (:float) (vec4 1) }
    use_everything!();
}

fn bad_body() {
    shaders! { [] (:float) (vec4 glo 1) }
    use_everything!();
}

fn bad_struct() {
    shaders! { [] (:flaot) (vec4 1) }
    use_everything!();
}

fn bad_option() {
    shaders! { [#![fast]] (:float) (vec4 1) }
    use_everything!();
}

fn unreadable() {
    shaders! { [] (:float) (. 1) }
    use_everything!();
}

fn names_meet() {
    shaders! { [] (:float) (vec4 1) (defconstant tile 4) }
    use_everything!();
}

mod shaders {
    shaders! { [] (:float) (vec3) }
}

mod user {
    use crate::shaders::{Light, LightStd140, TILE, blur, sprite};

    impl Light {
        const REACH: f32 = 1.0;
    }

    fn in_another_module() {
        use_everything!();
    }
}

fn made_by_a_macro() {
    clsl::clsl! {
        (define-macro flat (name) ~(define-shader ,name :fragment () (vec4 shade)))
        (flat grey)
    }
    let _ = grey::FRAGMENT;
}

fn never_closed() {
    clsl::clsl! {"(define-shader dark :fragment () (vec4 0) (defconstant +steps+ 4)"}
    let _ = (dark::FRAGMENT, STEPS);
}

fn main() {
    // A mistake of Rust's own is still found.
    let _: u32 = "eight";
}
