//! The description of a draw call, and its results.

use ash::vk;
use bytemuck::Pod;
use clsl_types::{
    BindingKind, Feature, ImageFormat, Program, SampleKind, Stage, Step, VertexLayout,
};

use super::attachments::Attachment;
use super::device::{Device, check_features};
use super::error::{Error, Result, require};
use super::image::{Image, Purpose};
use super::job::Job;
use super::pass::Pass;
use super::samples;
use crate::Resources;
use crate::{Compare, Texture};

/// The number of views that every device can draw in one pass.
const MOST_VIEWS: u32 = 6;

/// How vertices make primitives. A program with tessellation always draws patches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Topology {
    /// A point for each vertex.
    Points,
    /// A line for every two vertices.
    Lines,
    /// A line from each vertex to the next.
    LineStrip,
    /// A line with its adjacent vertices for every four vertices, for a geometry shader.
    LinesAdjacency,
    /// A triangle for every three vertices.
    #[default]
    Triangles,
    /// A triangle for each vertex and the two before it.
    TriangleStrip,
    /// A triangle with its adjacent vertices for every six vertices, for a geometry shader.
    TrianglesAdjacency,
}

/// Which triangles are culled. The front is the side from which the corners run counter-clockwise in the picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cull {
    /// No triangles are culled.
    #[default]
    Nothing,
    /// Triangles that face the viewer are culled.
    Front,
    /// Triangles that face away from the viewer are culled.
    Back,
}

/// One draw call, and the render targets that it draws into.
#[derive(Clone, Debug)]
#[must_use]
pub struct Draw {
    pub(super) size: [u32; 2],
    targets: Vec<ImageFormat>,
    clear: [f32; 4],
    pub(super) samples: u32,
    keep_samples: bool,
    pub(super) depth_test: Option<Compare>,
    pub(super) topology: Topology,
    pub(super) cull: Cull,
    pub(super) vertices: std::ops::Range<u32>,
    pub(super) instances: std::ops::Range<u32>,
    pub(super) indices: Option<Vec<u32>>,
    pub(super) workgroups: [u32; 3],
    pub(super) views: u32,
    pub(super) viewports: u32,
    buffers: Vec<(Feed, Vec<u8>)>,
}

/// Which inputs a vertex buffer feeds.
#[derive(Clone, Debug)]
enum Feed {
    Step(Step),
    Layout(VertexLayout),
}

impl Draw {
    /// Describes a draw of one triangle into one `Rgba8Unorm` picture of this size, which is cleared to zero.
    ///
    /// A program with no vertex or mesh shader is drawn over the whole picture. If its first input is a `:vec2`, that
    /// input runs from 0 at the top left to 1 at the bottom right.
    pub fn new(width: u32, height: u32) -> Self {
        Self {
            size: [width, height],
            targets: vec![ImageFormat::Rgba8Unorm],
            clear: [0.0; 4],
            samples: 1,
            keep_samples: false,
            depth_test: None,
            topology: Topology::default(),
            cull: Cull::default(),
            vertices: 0..3,
            instances: 0..1,
            indices: None,
            workgroups: [1; 3],
            views: 1,
            viewports: 1,
            buffers: Vec::new(),
        }
    }

    /// Sets the formats of the render targets, one for each output of the fragment shader. With `:dual-source t` there
    /// is one target, which is set to the first output plus the second output times its previous contents.
    pub fn targets(self, formats: &[ImageFormat]) -> Self {
        Self { targets: formats.to_vec(), ..self }
    }

    /// Sets the colour that every render target is cleared to.
    pub fn clear(self, color: [f32; 4]) -> Self {
        Self { clear: color, ..self }
    }

    /// Draws `count` samples for each pixel, and resolves them. Floats resolve to their mean, and integers and depths
    /// to the first sample.
    pub fn samples(self, count: u32) -> Self {
        Self { samples: count, ..self }
    }

    /// Leaves the colours unresolved, as multisampled textures.
    pub fn keep_samples(self) -> Self {
        Self { keep_samples: true, ..self }
    }

    /// Enables depth testing and writing. The depth buffer is cleared to the farthest value for `compare`.
    pub fn depth_test(self, compare: Compare) -> Self {
        Self { depth_test: Some(compare), ..self }
    }

    /// Sets how vertices make primitives.
    pub fn topology(self, topology: Topology) -> Self {
        Self { topology, ..self }
    }

    /// Sets which triangles are culled.
    pub fn cull(self, cull: Cull) -> Self {
        Self { cull, ..self }
    }

    /// Sets which vertices are drawn.
    pub fn vertices(self, vertices: std::ops::Range<u32>) -> Self {
        Self { vertices, ..self }
    }

    /// Draws the vertices that `indices` lists, in place of a range.
    pub fn indices(self, indices: &[u32]) -> Self {
        Self { indices: Some(indices.to_vec()), ..self }
    }

    /// Sets which instances are drawn.
    pub fn instances(self, instances: std::ops::Range<u32>) -> Self {
        Self { instances, ..self }
    }

    /// Sets how many workgroups run along each axis: of the task shader, or of the mesh shader if there is no task
    /// shader. The default is one. A program with a mesh shader ignores vertices, instances and the topology.
    pub fn workgroups(self, workgroups: [u32; 3]) -> Self {
        Self { workgroups, ..self }
    }

    /// Draws from 1 to 6 views in one pass, each into a layer of every picture. Several views need
    /// [`Feature::Multiview`], one sample for each pixel, and a program with no mesh shader or subpass input.
    pub fn views(self, views: u32) -> Self {
        Self { views, ..self }
    }

    /// Divides the picture into `viewports` viewports, side by side. More than one needs
    /// [`Feature::MultipleViewports`].
    pub fn viewports(self, viewports: u32) -> Self {
        Self { viewports, ..self }
    }

    /// Checks the numbers of render targets, views and viewports against the device and the program.
    fn check_counts(&self, device: &Device, program: &Program) -> Result<()> {
        let most = device.limits().max_viewports;
        require!((1..=most).contains(&self.viewports), "the device has from 1 to {most} viewports");
        require!((1..=MOST_VIEWS).contains(&self.views), "a draw has from 1 to {MOST_VIEWS} views");
        let has_inputs =
            program.resources().any(|one| matches!(one.kind(), BindingKind::SubpassInput { .. }));
        require!(
            self.views == 1 || self.samples == 1 && program.mesh_shape().is_none() && !has_inputs,
            "the runner draws several views only with one sample, and with no mesh shader or subpass input"
        );
        require!(
            self.targets.len() == 1 || !program.features().contains(&Feature::DualSourceBlending),
            "`{}` has `:dual-source t`, so it draws into one target",
            program.name()
        );
        let in_views = |stage| self.views > 1 && program.stages().contains(stage);
        let needs = [
            (self.viewports > 1, Feature::MultipleViewports),
            (self.views > 1, Feature::Multiview),
            (in_views(Stage::Geometry), Feature::GeometryMultiview),
            (in_views(Stage::TessellationControl), Feature::TessellationMultiview),
        ];
        let needed: Vec<_> =
            needs.into_iter().filter_map(|(is_needed, one)| is_needed.then_some(one)).collect();
        check_features(&needed, device.features())
    }

    /// Supplies the program's per-vertex inputs, and draws one vertex for each element.
    pub fn vertex_buffer<T: Pod>(self, vertices: &[T]) -> Self {
        self.feed(Feed::Step(Step::Vertex), vertices).vertices(0..vertices.len() as u32)
    }

    /// Supplies the program's per-instance inputs, and draws one instance for each element.
    pub fn instance_buffer<T: Pod>(self, instances: &[T]) -> Self {
        self.feed(Feed::Step(Step::Instance), instances).instances(0..instances.len() as u32)
    }

    /// Supplies a vertex buffer whose attributes `layout` describes.
    pub fn buffer<T: Pod>(self, layout: VertexLayout, contents: &[T]) -> Self {
        self.feed(Feed::Layout(layout), contents)
    }

    fn feed<T: Pod>(mut self, feed: Feed, contents: &[T]) -> Self {
        self.buffers.push((feed, bytemuck::cast_slice(contents).to_vec()));
        self
    }

    /// Returns the vertex buffers, after checking that they supply every input for every vertex.
    fn vertex_buffers(&self, program: &Program) -> Result<Vec<(VertexLayout, &[u8])>> {
        let name = program.name();
        let mut buffers = Vec::new();
        for (feed, bytes) in &self.buffers {
            let layout = match feed {
                Feed::Layout(layout) => layout.clone(),
                Feed::Step(step) => (program.vertex_layouts().find(|own| own.step() == *step))
                    .ok_or_else(|| Error::Input(format!("`{name}` has no inputs by {step}")))?,
            };
            let count = match (layout.step(), &self.indices) {
                (Step::Instance, _) => u64::from(self.instances.end),
                (Step::Vertex, None) => u64::from(self.vertices.end),
                (Step::Vertex, Some(all)) => {
                    all.iter().max().map_or(0, |last| u64::from(*last) + 1)
                }
            };
            let (step, needed, given) =
                (layout.step(), count * u64::from(layout.stride()), bytes.len());
            require!(
                given as u64 >= needed,
                "the {step} buffer needs {needed} bytes, and has {given}"
            );
            buffers.push((layout, bytes.as_slice()));
        }
        for input in program.vertex_inputs() {
            let all = buffers.iter().flat_map(|(layout, _)| layout.attributes());
            let feeding = all.filter(|attribute| attribute.location == input.location()).count();
            let input = input.name();
            require!(feeding == 1, "one buffer must feed `{input}` of `{name}`, and {feeding} do");
        }
        Ok(buffers)
    }

    /// Makes a picture to draw into, and the image that holds the result. Depths are left unresolved.
    fn picture(
        &self,
        job: &Job<'_>,
        format: ImageFormat,
        mut purpose: Purpose<'_>,
        clear: vk::ClearValue,
    ) -> Result<(Attachment, Image)> {
        let texture = Texture::new(format, [self.size[0], self.size[1], 1]).with_layers(self.views);
        let kept = self.keep_samples && !purpose.depth;
        if kept {
            purpose.usage |= samples::USAGE;
        }
        if purpose.depth && self.samples > 1 {
            purpose.usage |= vk::ImageUsageFlags::SAMPLED;
        }
        let image = job.image(&texture.clone().with_samples(self.samples), purpose)?;
        let mut attachment = Attachment::new(job, &image, 0)?.cleared(clear);
        if self.views > 1 {
            attachment = attachment.of_views(job, &image)?;
        }
        if self.samples == 1 || kept || purpose.depth {
            return Ok((attachment, image));
        }
        let resolved = job.image(&texture, purpose)?;
        Ok((attachment.resolved_into(job.layer_view(&resolved, 0)?), resolved))
    }

    fn color_picture(&self, job: &Job<'_>, format: ImageFormat) -> Result<(Attachment, Image)> {
        let color = match format.kind() {
            SampleKind::Float => vk::ClearColorValue { float32: self.clear },
            SampleKind::Int => vk::ClearColorValue { int32: self.clear.map(|c| c as i32) },
            SampleKind::Uint => vk::ClearColorValue { uint32: self.clear.map(|c| c as u32) },
        };
        self.picture(job, format, Purpose::target("a target"), vk::ClearValue { color })
    }

    fn depth_picture(&self, job: &Job<'_>, compare: Compare) -> Result<(Attachment, Image)> {
        let reversed = matches!(compare, Compare::Greater | Compare::GreaterOrEqual);
        let depth_stencil =
            vk::ClearDepthStencilValue { depth: if reversed { 0.0 } else { 1.0 }, stencil: 0 };
        let usage = vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT;
        let purpose = Purpose { depth: true, usage, ..Purpose::target("the depth buffer") };
        self.picture(job, ImageFormat::R32Float, purpose, vk::ClearValue { depth_stencil })
    }
}

/// A [`Draw`], for the runners of other APIs.
#[allow(missing_docs)]
pub struct DrawParts<'a> {
    pub size: [u32; 2],
    pub targets: &'a [ImageFormat],
    pub clear: [f32; 4],
    pub samples: u32,
    pub depth_test: Option<Compare>,
    pub topology: Topology,
    pub cull: Cull,
    pub vertices: std::ops::Range<u32>,
    pub instances: std::ops::Range<u32>,
    pub indices: Option<&'a [u32]>,
    pub workgroups: [u32; 3],
    pub views: u32,
    pub viewports: u32,
    pub buffers: Vec<(VertexLayout, &'a [u8])>,
}

/// Exposes the fields of `draw`. Fails if the vertex buffers do not fit the program.
pub fn draw_parts<'a>(draw: &'a Draw, program: &Program) -> Result<DrawParts<'a>> {
    let &Draw {
        size,
        clear,
        samples,
        depth_test,
        topology,
        cull,
        workgroups,
        views,
        viewports,
        ..
    } = draw;
    let (vertices, instances) = (draw.vertices.clone(), draw.instances.clone());
    let (targets, indices) = (&draw.targets[..], draw.indices.as_deref());
    let buffers = draw.vertex_buffers(program)?;
    Ok(DrawParts {
        size,
        targets,
        clear,
        samples,
        depth_test,
        topology,
        cull,
        vertices,
        instances,
        indices,
        workgroups,
        views,
        viewports,
        buffers,
    })
}

/// The results of a draw.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Frame {
    /// A picture for each target, its top row first.
    pub targets: Vec<Texture>,
    /// The depth buffer as `R32Float`, if depth testing was enabled.
    pub depth: Option<Texture>,
}

impl Device {
    /// Draws with a program, and leaves what it stored in `resources`.
    ///
    /// # Errors
    ///
    /// If a resource or a vertex buffer is missing or does not fit, the device cannot run the program, or the
    /// validation layer reports a problem.
    pub fn draw(&self, program: &Program, resources: &mut Resources, draw: &Draw) -> Result<Frame> {
        let name = program.name();
        require!(!program.stages().contains(Stage::Compute), "`{name}` computes: dispatch it");
        let (limits, [width, height]) = (self.limits(), draw.size);
        require!(
            (1..=limits.max_framebuffer_width).contains(&width)
                && (1..=limits.max_framebuffer_height).contains(&height)
                && draw.targets.len() <= limits.max_color_attachments as usize,
            "the device cannot draw {} targets of {width} by {height}",
            draw.targets.len()
        );
        let buffers = draw.vertex_buffers(program)?;
        resources.check_subpass_inputs(program, draw.size)?;
        self.with_job(program, |job| {
            draw.check_counts(self, program)?;
            if let Some(mesh) = program.mesh_shape() {
                let first = resources.workgroup_size(program)?;
                super::meshes::check(self, program, mesh, first, draw.workgroups)?;
            }
            let uploaded = job.upload(program, resources)?;
            let colors = draw.targets.iter().map(|format| draw.color_picture(job, *format));
            let (colors, mut images): (Vec<_>, Vec<_>) = colors.collect::<Result<_>>()?;
            let depth = draw.depth_test.map(|test| draw.depth_picture(job, test)).transpose()?;
            let (depth, depth_image) = depth.unzip();
            job.record(&Pass {
                program,
                bindings: &uploaded.bindings,
                draw,
                buffers: &buffers,
                colors: &colors,
                depth,
                sample_mask: u64::MAX,
            })?;
            images.extend(depth_image.map(|image| job.first_sample(image)).transpose()?);
            let downloads: Vec<_> =
                images.iter().map(|image| job.download(image)).collect::<Result<_>>()?;
            job.finish(&uploaded, resources)?;
            let mut targets: Vec<_> = (images.into_iter().zip(downloads))
                .map(|(image, buffer)| Texture {
                    bytes: Some(job.read(buffer)),
                    ..image.description
                })
                .collect();
            let depth = depth.and_then(|_| targets.pop());
            Ok(Frame { targets, depth })
        })
    }
}
