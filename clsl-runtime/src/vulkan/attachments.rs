//! The attachments of one draw, as a render pass and a framebuffer, which every version of Vulkan supports.

use ash::vk;

use super::error::Result;
use super::image::Image;
use super::job::Job;
use super::pass::Pass;

/// An image that a pass draws into or reads: one layer, or one for each view.
#[derive(Clone, Copy)]
pub(super) struct Attachment {
    pub view: vk::ImageView,
    format: vk::Format,
    samples: u32,
    /// The clear value. With `None`, the image keeps its texels.
    clear: Option<vk::ClearValue>,
    /// Where the samples of a colour are resolved to.
    resolved: Option<vk::ImageView>,
}

impl Attachment {
    pub fn new(job: &Job<'_>, image: &Image, layer: u32) -> Result<Self> {
        let (view, samples) = (job.layer_view(image, layer)?, image.description.samples);
        Ok(Self { view, format: image.format, samples, clear: None, resolved: None })
    }

    /// Makes the attachment cover one layer for each view, instead of a single layer.
    pub fn of_views(self, job: &Job<'_>, image: &Image) -> Result<Self> {
        let layers = 0..image.description.layers;
        Ok(Self { view: job.view(image, vk::ImageViewType::TYPE_2D_ARRAY, layers)?, ..self })
    }

    pub fn cleared(self, value: vk::ClearValue) -> Self {
        Self { clear: Some(value), ..self }
    }

    pub fn resolved_into(self, view: vk::ImageView) -> Self {
        Self { resolved: Some(view), ..self }
    }

    fn description(&self) -> vk::AttachmentDescription {
        use vk::AttachmentLoadOp as Load;
        vk::AttachmentDescription::default()
            .format(self.format)
            .samples(vk::SampleCountFlags::from_raw(self.samples))
            .load_op(if self.clear.is_some() { Load::CLEAR } else { Load::LOAD })
            .store_op(vk::AttachmentStoreOp::STORE)
            .initial_layout(vk::ImageLayout::GENERAL)
            .final_layout(vk::ImageLayout::GENERAL)
    }
}

/// A render pass with one subpass, and the data needed to begin it.
pub(super) struct Target {
    pub render_pass: vk::RenderPass,
    framebuffer: vk::Framebuffer,
    area: vk::Rect2D,
    clear_values: Vec<vk::ClearValue>,
}

impl Target {
    pub fn begin_info(&self) -> vk::RenderPassBeginInfo<'_> {
        vk::RenderPassBeginInfo::default()
            .render_pass(self.render_pass)
            .framebuffer(self.framebuffer)
            .render_area(self.area)
            .clear_values(&self.clear_values)
    }
}

impl Job<'_> {
    pub fn target(&self, pass: &Pass<'_>) -> Result<Target> {
        let (&Pass { colors, depth, .. }, area, inputs) =
            (pass, pass.area(), &pass.bindings.inputs);
        let mut all = Vec::new();
        let mut refer = |attachment: Option<Attachment>| {
            let index = attachment.map_or(vk::ATTACHMENT_UNUSED, |_| all.len() as u32);
            all.extend(attachment);
            vk::AttachmentReference { attachment: index, layout: vk::ImageLayout::GENERAL }
        };
        let resolved = |color: &Attachment| {
            color.resolved.map(|view| Attachment { view, samples: 1, clear: None, ..*color })
        };
        let drawn: Vec<_> = colors.iter().map(|color| refer(Some(*color))).collect();
        let resolves: Vec<_> = colors.iter().map(|color| refer(resolved(color))).collect();
        let depth = refer(depth);
        let count = inputs.keys().last().map_or(0, |last| last + 1);
        let inputs: Vec<_> = (0..count).map(|index| refer(inputs.get(&index).copied())).collect();
        let subpasses = [vk::SubpassDescription::default()
            .pipeline_bind_point(vk::PipelineBindPoint::GRAPHICS)
            .input_attachments(&inputs)
            .color_attachments(&drawn)
            .resolve_attachments(&resolves)
            .depth_stencil_attachment(&depth)];
        let descriptions: Vec<_> = all.iter().map(Attachment::description).collect();
        let mut info =
            vk::RenderPassCreateInfo::default().attachments(&descriptions).subpasses(&subpasses);
        let masks = [u32::MAX >> (32 - pass.draw.views)];
        let mut views = vk::RenderPassMultiviewCreateInfo::default().view_masks(&masks);
        if pass.draw.views > 1 {
            info = info.push_next(&mut views);
        }
        let render_pass = unsafe { self.raw.create_render_pass(&info, None) };
        let render_pass = self.own(render_pass, ash::Device::destroy_render_pass)?;

        let views: Vec<_> = all.iter().map(|attachment| attachment.view).collect();
        let info = vk::FramebufferCreateInfo::default()
            .render_pass(render_pass)
            .attachments(&views)
            .width(area.extent.width)
            .height(area.extent.height)
            .layers(1);
        let framebuffer = unsafe { self.raw.create_framebuffer(&info, None) };
        let framebuffer = self.own(framebuffer, ash::Device::destroy_framebuffer)?;
        let clear_values =
            all.iter().map(|attachment| attachment.clear.unwrap_or_default()).collect();
        Ok(Target { render_pass, framebuffer, area, clear_values })
    }
}
