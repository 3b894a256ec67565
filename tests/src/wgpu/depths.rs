//! Fills a 32-bit depth texture. wgpu allows only a draw to write such a texture.

use wgpu::TextureUsages;

use super::Gpu;

const COPY: &str = "
    @group(0) @binding(0) var source: texture_2d<f32>;
    @vertex fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
        return vec4f(vec2f(vec2u(index & 1, index >> 1)) * 4 - 1, 0, 1);
    }
    @fragment fn copy(@builtin(position) at: vec4f) -> @builtin(frag_depth) f32 {
        return textureLoad(source, vec2u(at.xy), 0).x;
    }";

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

impl Gpu {
    /// Creates a depth texture with the shape of `wanted`. Its depths are the texels of `floats`, which has the same
    /// shape.
    pub(super) fn depths(
        &self,
        wanted: &wgpu::TextureDescriptor,
        floats: &wgpu::Texture,
    ) -> wgpu::Texture {
        let usage = wanted.usage | TextureUsages::RENDER_ATTACHMENT;
        let made = self.device.create_texture(&wgpu::TextureDescriptor {
            format: FORMAT,
            usage,
            ..*wanted
        });
        let (pipeline, mut encoder) =
            (self.copying_pipeline(), self.device.create_command_encoder(&Default::default()));
        for level in 0..wanted.mip_level_count {
            for layer in 0..wanted.size.depth_or_array_layers {
                let [source, target] = [floats, &made].map(|texture| {
                    texture.create_view(&wgpu::TextureViewDescriptor {
                        dimension: Some(wgpu::TextureViewDimension::D2),
                        base_mip_level: level,
                        mip_level_count: Some(1),
                        base_array_layer: layer,
                        array_layer_count: Some(1),
                        ..Default::default()
                    })
                });
                let resource = wgpu::BindingResource::TextureView(&source);
                let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
                    label: None,
                    layout: &pipeline.get_bind_group_layout(0),
                    entries: &[wgpu::BindGroupEntry { binding: 0, resource }],
                });
                let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                    depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                        view: &target,
                        depth_ops: Some(Default::default()),
                        stencil_ops: None,
                    }),
                    ..Default::default()
                });
                pass.set_pipeline(&pipeline);
                pass.set_bind_group(0, &group, &[]);
                pass.draw(0..3, 0..1);
            }
        }
        self.queue.submit([encoder.finish()]);
        made
    }

    fn copying_pipeline(&self) -> wgpu::RenderPipeline {
        let source = wgpu::ShaderSource::Wgsl(COPY.into());
        let module =
            self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState {
                module: &module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            primitive: Default::default(),
            depth_stencil: Some(wgpu::DepthStencilState {
                format: FORMAT,
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::Always),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module: &module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[],
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}
