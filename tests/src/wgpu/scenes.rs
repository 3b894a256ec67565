//! Builds a scene's acceleration structures in wgpu.

use clsl::bytemuck::cast_slice;
use clsl_runtime::{Geometry, Instance, Primitives, Scene};
use wgpu::{
    AccelerationStructureFlags as Flags, AccelerationStructureGeometryFlags as GeometryFlags,
};
use wgpu::{BlasGeometries, BlasGeometrySizeDescriptors as Sizes};

use super::Gpu;

const MODE: wgpu::AccelerationStructureUpdateMode = wgpu::AccelerationStructureUpdateMode::Build;

impl Gpu {
    /// Builds the top-level acceleration structure.
    pub fn scene(&self, scene: &Scene) -> wgpu::Tlas {
        let mut top = self.device.create_tlas(&wgpu::CreateTlasDescriptor {
            label: None,
            max_instances: scene.instances.len().max(1) as u32,
            flags: Flags::empty(),
            update_mode: MODE,
        });
        let mut encoder = self.device.create_command_encoder(&Default::default());
        for (at, instance) in scene.instances.iter().enumerate() {
            let bottom = self.geometries(instance, &mut encoder);
            let mut placed =
                wgpu::TlasInstance::from_blas_transformed(&bottom, instance.transform_rows());
            (placed.custom_data, placed.mask) = (instance.custom_index, instance.mask);
            if self.device.features().contains(wgpu::Features::EXPERIMENTAL_RAY_TRACING_PIPELINES) {
                placed.intersection_index = instance.hit_group;
            }
            top[at] = Some(placed);
        }
        encoder.build_acceleration_structures([], [&top]);
        self.queue.submit([encoder.finish()]);
        top
    }

    fn geometries(&self, instance: &Instance, encoder: &mut wgpu::CommandEncoder) -> wgpu::Blas {
        let all = || instance.geometries.iter();
        let flags = |one: &Geometry| {
            if one.is_opaque { GeometryFlags::OPAQUE } else { GeometryFlags::empty() }
        };
        let upload = |one: &Geometry| {
            self.buffer(cast_slice(one.primitives.corners()), wgpu::BufferUsages::BLAS_INPUT)
        };
        let buffers: Vec<_> = all().map(upload).collect();
        let (of_triangles, of_boxes): (Vec<_>, Vec<_>);
        let (sizes, geometry) = if let Primitives::Triangles(_) = instance.geometries[0].primitives
        {
            let size = |one: &Geometry| wgpu::BlasTriangleGeometrySizeDescriptor {
                vertex_format: wgpu::VertexFormat::Float32x3,
                vertex_count: one.primitives.corners().len() as u32,
                index_format: None,
                index_count: None,
                flags: flags(one),
            };
            of_triangles = all().map(size).collect();
            let inputs = of_triangles.iter().zip(&buffers).map(|(size, vertex_buffer)| {
                wgpu::BlasTriangleGeometry {
                    size,
                    vertex_buffer,
                    first_vertex: 0,
                    vertex_stride: 12,
                    index_buffer: None,
                    first_index: None,
                    transform_buffer: None,
                    transform_buffer_offset: None,
                }
            });
            (
                Sizes::Triangles { descriptors: of_triangles.clone() },
                BlasGeometries::TriangleGeometries(inputs.collect()),
            )
        } else {
            let size = |one: &Geometry| wgpu::BlasAABBGeometrySizeDescriptor {
                primitive_count: one.primitives.count() as u32,
                flags: flags(one),
            };
            of_boxes = all().map(size).collect();
            let inputs = (of_boxes.iter().zip(&buffers)).map(|(size, aabb_buffer)| {
                wgpu::BlasAabbGeometry { size, stride: 24, aabb_buffer, primitive_offset: 0 }
            });
            (
                Sizes::AABBs { descriptors: of_boxes.clone() },
                BlasGeometries::AabbGeometries(inputs.collect()),
            )
        };
        let wanted =
            wgpu::CreateBlasDescriptor { label: None, flags: Flags::empty(), update_mode: MODE };
        let blas = self.device.create_blas(&wanted, sizes);
        encoder
            .build_acceleration_structures([&wgpu::BlasBuildEntry { blas: &blas, geometry }], []);
        blas
    }
}
