//! Creates wgpu textures and samplers from a test's resources, and reads textures back.

use clsl::wgpu_31::{texture_format, view_dimension};
use clsl::{Dimension, TextureShape};
use clsl_runtime::__private::host;
use clsl_runtime::{Compare, Filter, Sampler, Texture, Wrap};
use wgpu::TextureUsages;
use wgpu::util::{DeviceExt, TextureDataOrder};

use super::Gpu;

pub fn comparison(compare: Compare) -> wgpu::CompareFunction {
    match compare {
        Compare::Less => wgpu::CompareFunction::Less,
        Compare::LessOrEqual => wgpu::CompareFunction::LessEqual,
        Compare::Greater => wgpu::CompareFunction::Greater,
        Compare::GreaterOrEqual => wgpu::CompareFunction::GreaterEqual,
        _ => wgpu::CompareFunction::Always,
    }
}

fn descriptor(
    format: wgpu::TextureFormat,
    [width, height, depth]: [u32; 3],
    usage: TextureUsages,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: depth },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | TextureUsages::COPY_SRC,
        view_formats: &[],
        texture_binding_view_dimension: None,
    }
}

impl Gpu {
    /// A texture to draw to.
    pub fn target(
        &self,
        format: wgpu::TextureFormat,
        [width, height]: [u32; 2],
        sample_count: u32,
    ) -> wgpu::TextureView {
        self.layers(format, [width, height, 1], sample_count)
    }

    /// Like [`Self::target`], with a layer for each view.
    pub(super) fn layers(
        &self,
        format: wgpu::TextureFormat,
        size: [u32; 3],
        sample_count: u32,
    ) -> wgpu::TextureView {
        let wanted = descriptor(format, size, TextureUsages::RENDER_ATTACHMENT);
        self.device
            .create_texture(&wgpu::TextureDescriptor { sample_count, ..wanted })
            .create_view(&Default::default())
    }

    /// Uploads a copy of `texture`, and returns a view of it with this shape.
    pub fn texture(
        &self,
        shape: TextureShape,
        texture: &Texture,
        usage: TextureUsages,
    ) -> wgpu::TextureView {
        assert!(!shape.multisampled, "only a draw can fill a multisampled texture");
        let (texels, [width, height, depth]) = (host::texels(texture), texture.size());
        let format = texture_format(texture.format());
        let dimension = match shape.dimension {
            Dimension::One => wgpu::TextureDimension::D1,
            Dimension::Three => wgpu::TextureDimension::D3,
            _ => wgpu::TextureDimension::D2,
        };
        let plain = descriptor(format, [width, height, depth * texels.layers], usage);
        let wanted = wgpu::TextureDescriptor {
            dimension,
            mip_level_count: texels.levels.len() as u32,
            ..plain
        };
        let made = self.device.create_texture_with_data(
            &self.queue,
            &wanted,
            TextureDataOrder::MipMajor,
            &texels.bytes,
        );
        let made = if shape.shadow { self.depths(&wanted, &made) } else { made };
        made.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(view_dimension(shape)),
            ..Default::default()
        })
    }

    pub(super) fn sampler(&self, sampler: Sampler, compares: bool) -> wgpu::Sampler {
        let (filter, level_filter, wrap, compare) = host::settings(sampler);
        let filter = if filter == Filter::Linear {
            wgpu::FilterMode::Linear
        } else {
            wgpu::FilterMode::Nearest
        };
        let wrap = match wrap {
            Wrap::Repeat => wgpu::AddressMode::Repeat,
            Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
            _ => wgpu::AddressMode::ClampToEdge,
        };
        self.device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: wrap,
            address_mode_v: wrap,
            address_mode_w: wrap,
            mag_filter: filter,
            min_filter: filter,
            mipmap_filter: if level_filter == Filter::Linear {
                wgpu::MipmapFilterMode::Linear
            } else {
                wgpu::MipmapFilterMode::Nearest
            },
            compare: compares.then(|| comparison(compare)),
            ..Default::default()
        })
    }

    /// Reads a texture's first mip level, with no padding between rows.
    pub fn read_texture(&self, texture: &wgpu::Texture) -> Vec<u8> {
        let (size, texel) =
            (texture.size(), texture.format().block_copy_size(None).expect("it has one aspect"));
        let (row, rows) = (size.width * texel, size.height * size.depth_or_array_layers);
        let stride = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(stride),
            rows_per_image: Some(size.height),
        };
        let padded = self.download((stride * rows).into(), |encoder, buffer| {
            encoder.copy_texture_to_buffer(
                texture.as_image_copy(),
                wgpu::TexelCopyBufferInfo { buffer, layout },
                size,
            );
        });
        padded.chunks(stride as usize).flat_map(|bytes| &bytes[..row as usize]).copied().collect()
    }
}
