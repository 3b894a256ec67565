//! The parts of a pipeline that a program decides: its options, its vertex buffers and its overrides.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::borrow::Borrow;

use clsl_types::{F16, MeshOutput, Program, Scalar, Step, VertexLayout};

use super::{VERSION, since_30, vertex_format, wgpu};

/// The `compilation_options` of a stage, with the [`constants`](Overrides::constants) given.
///
/// clsl's WGSL clears its shared variables itself, so these options tell wgpu not to do it again.
pub fn compilation_options<'a>(
    constants: &'a [(&'a str, f64)],
) -> wgpu::PipelineCompilationOptions<'a> {
    wgpu::PipelineCompilationOptions { constants, zero_initialize_workgroup_memory: false }
}

/// The `topology` that the pipeline of a program with a mesh shader must have. Any other program has `None`.
pub fn mesh_topology(program: &Program) -> Option<wgpu::PrimitiveTopology> {
    Some(match program.mesh_shape()?.output {
        MeshOutput::Points => wgpu::PrimitiveTopology::PointList,
        MeshOutput::Lines => wgpu::PrimitiveTopology::LineList,
        MeshOutput::Triangles => wgpu::PrimitiveTopology::TriangleList,
    })
}

since_30! {
    { type Slot<'a> = Option<wgpu::VertexBufferLayout<'a>>; }
    else { type Slot<'a> = wgpu::VertexBufferLayout<'a>; }
}

/// The vertex buffers of a pipeline, and their attributes.
#[derive(Clone, Debug)]
pub struct VertexBuffers {
    /// The stride, the step and the attributes of each slot that has a buffer.
    buffers: Vec<Option<(u32, Step, Vec<wgpu::VertexAttribute>)>>,
}

impl VertexBuffers {
    /// The buffers of [`Program::vertex_layouts`], each in its own [slot](VertexLayout::buffer).
    ///
    /// # Panics
    ///
    /// In wgpu 29, if the program skips a slot. That version would read the later buffers from the wrong slots.
    #[track_caller]
    pub fn new(program: &Program) -> Self {
        let mut buffers = Vec::new();
        for layout in program.vertex_layouts() {
            buffers.resize(layout.buffer() as usize, None);
            buffers.append(&mut Self::from_layouts([layout]).buffers);
        }
        assert!(
            VERSION >= 30 || buffers.iter().all(Option::is_some),
            "`{}` skips a slot of the vertex buffers, which wgpu {VERSION} cannot: \
             number them from 0, or use `VertexBuffers::from_layouts`",
            program.name()
        );
        Self { buffers }
    }

    /// A buffer for each of `layouts`, in slots from 0 in that order.
    pub fn from_layouts(layouts: impl IntoIterator<Item: Borrow<VertexLayout>>) -> Self {
        let buffers = layouts.into_iter().map(|layout| {
            let layout: &VertexLayout = layout.borrow();
            let attributes = layout.attributes().iter().map(|attribute| wgpu::VertexAttribute {
                format: vertex_format(attribute.format),
                offset: attribute.offset.into(),
                shader_location: attribute.location,
            });
            Some((layout.stride(), layout.step(), attributes.collect()))
        });
        Self { buffers: buffers.collect() }
    }

    /// The `buffers` of a `VertexState`.
    pub fn layouts(&self) -> Vec<Slot<'_>> {
        let layouts = self.buffers.iter().map(|buffer| {
            let (stride, step, attributes) = buffer.as_ref()?;
            let step_mode = match step {
                Step::Vertex => wgpu::VertexStepMode::Vertex,
                Step::Instance => wgpu::VertexStepMode::Instance,
            };
            Some(wgpu::VertexBufferLayout { array_stride: (*stride).into(), step_mode, attributes })
        });
        since_30! { { layouts.collect() } else { layouts.flatten().collect() } }
    }
}

/// The values of a program's specializations, which are WGSL's overrides.
#[derive(Clone, Debug)]
pub struct Overrides {
    values: Vec<(String, f64)>,
}

impl Overrides {
    /// Reads the values from the bytes of the program's generated `Specialization`.
    ///
    /// # Panics
    ///
    /// If `values` does not have the size of that struct.
    #[track_caller]
    pub fn new(program: &Program, values: &[u8]) -> Self {
        let size = program.specialization_size() as usize;
        assert_eq!(
            values.len(),
            size,
            "these are not the bytes of this program's `Specialization`"
        );
        let values = program.specializations().map(|one| {
            let bits = one.bits_in(values).unwrap_or(0);
            let value = match one.scalar() {
                Scalar::Half => F16::from_bits(bits as u16).into(),
                Scalar::Float => f32::from_bits(bits as u32).into(),
                scalar => scalar.integer(bits).unwrap_or(bits.into()) as f64,
            };
            (one.id().to_string(), value)
        });
        Self { values: values.collect() }
    }

    /// The `constants` of each stage's `PipelineCompilationOptions`.
    pub fn constants(&self) -> Vec<(&str, f64)> {
        self.values.iter().map(|(id, value)| (id.as_str(), *value)).collect()
    }
}
