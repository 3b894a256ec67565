//! The examples of `docs/large-shaders.md`, each with the shaders that the page shows for it.

mod variants {
    use std::collections::HashMap;

    clsl::clsl! {
        #![target(vulkan, webgpu)]
        (define-option +skinned+ nil)
        (define-option +tinted+ nil)
        (define-option +quality+ :low (:low :high))

        (define-struct surface (uv :vec2) (tint :vec4 :when +tinted+))

        (define-shader place :vertex ((at :vec3) (uv :vec2) (tint :vec4 :when +tinted+)
                                      (joints :uvec4 :when +skinned+ :buffer 1)
                                      &uniform (bones (:array :mat4) :storage :read :when +skinned+))
          (values (if +skinned+ (* (aref bones (x joints)) (vec4 at 1)) (vec4 at 1))
                  (make-surface :uv uv :tint tint)))

        (define-shader paint :fragment ((at surface) &uniform (face :sampler2d))
          (let ((color (sample face (surface-uv at) :bias (if (eql +quality+ :low) 1.0 0.0))))
            (if +tinted+ (* color (surface-tint at)) color)))

        (define-program lit :vertex place :fragment paint
          :variants (+skinned+ +tinted+ +quality+)
          :only (or (eql +quality+ :high) (not +tinted+)))
    }

    fn choose(make_pipeline: fn(&clsl::Program) -> u32) {
        let variant =
            lit::Variant { skinned: true, quality: lit::Quality::High, ..Default::default() };
        let program: &'static clsl::Program = lit::webgpu::program(variant);

        let pipelines: HashMap<_, _> =
            lit::Variant::ALL.map(|one| (one, make_pipeline(lit::program(one)))).into();
    }
}

mod enums {
    clsl::clsl! {
        (define-enum tonemap :none :reinhard)
        (define-flags traits :lit :two-sided)

        (define-shader finish :fragment ((light :vec3) &uniform (curve tonemap :value :reinhard) (traits traits))
          (let ((color (if (flag-p traits :lit) light (vec3 1))))
            (vec4 (ecase curve
                    (:none color)
                    (:reinhard (/ color (+ 1 color))))
                  1)))
    }

    fn fill() {
        let block = finish::MaterialFields {
            curve: Tonemap::REINHARD,
            traits: Traits::LIT | Traits::TWO_SIDED,
        }
        .padded();
    }
}

mod groups {
    use clsl::wgpu_31::{SampledTexture, StorageBuffer, UniformBuffer};

    clsl::clsl! {
        #![target(vulkan, webgpu)]
        (define-struct camera (view :mat4) (eye :vec3))

        (define-group :frame
          (time :float)
          (camera camera :storage :uniform)
          (depths :sampler2d :filterable nil)
          (counts (:array :uint) :storage :read-write :stages (:compute)))

        (define-shader place :vertex ((at :vec4)) (* (camera-view camera) at))
    }

    fn bind(
        device: wgpu::Device,
        pass: &mut wgpu::RenderPass<'_>,
        block: UniformBuffer<'_, Frame>,
        camera: UniformBuffer<'_, CameraStd140>,
        depths: SampledTexture<'_>,
        counts: StorageBuffer<'_, [u32]>,
    ) {
        let group = frame::wgpu_31::Resources { block, camera, depths, counts }.bind_group(&device);
        pass.set_bind_group(frame::GROUP, &group, &[]);
    }
}
