//! Shows a picture in a window, one frame at a time.

use ash::khr::{surface, swapchain};
use ash::vk;
use clsl::Feature;
use winit::raw_window_handle::{HasDisplayHandle, HasWindowHandle};
use winit::window::Window;

use crate::gpu::{Gpu, Image, Result, Target};

pub struct Screen {
    surfaces: surface::Instance,
    swapchains: swapchain::Device,
    surface: vk::SurfaceKHR,
    /// With its images and their size, unless it is out of date.
    swapchain: Option<(vk::SwapchainKHR, Vec<vk::Image>, vk::Extent2D)>,
    acquired: vk::Fence,
}

impl Screen {
    pub fn open(window: &Window, features: &[Feature]) -> Result<(Gpu, Self)> {
        let (display, handle) =
            (window.display_handle()?.as_raw(), window.window_handle()?.as_raw());
        let extensions = ash_window::enumerate_required_extensions(display)?;
        let gpu = Gpu::with_extensions(features, extensions, &[swapchain::NAME.as_ptr()])?;
        let (entry, instance) = gpu.instance();
        let fence = unsafe { gpu.device.create_fence(&Default::default(), None) };
        let screen = Self {
            surfaces: surface::Instance::new(entry, instance),
            swapchains: swapchain::Device::new(instance, &gpu.device),
            surface: unsafe { ash_window::create_surface(entry, instance, display, handle, None) }?,
            swapchain: None,
            acquired: gpu.own(fence, ash::Device::destroy_fence)?,
        };
        Ok((gpu, screen))
    }

    fn create_swapchain(&mut self, gpu: &Gpu, window: &Window) -> Result<()> {
        let Self { surfaces, surface, .. } = self;
        let limits =
            unsafe { surfaces.get_physical_device_surface_capabilities(gpu.physical, *surface) }?;
        let formats =
            unsafe { surfaces.get_physical_device_surface_formats(gpu.physical, *surface) }?;
        let format = formats
            .iter()
            .find(|one| one.format == vk::Format::B8G8R8A8_SRGB)
            .unwrap_or(&formats[0]);
        let size = window.inner_size();
        let extent = match limits.current_extent.width {
            u32::MAX => vk::Extent2D { width: size.width, height: size.height },
            _ => limits.current_extent,
        };
        // A minimised window has no size.
        if extent.width == 0 || extent.height == 0 {
            return Ok(());
        }
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(*surface)
            .min_image_count(limits.min_image_count)
            .image_format(format.format)
            .image_color_space(format.color_space)
            .image_extent(extent)
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::TRANSFER_DST)
            .pre_transform(limits.current_transform)
            .composite_alpha(vk::CompositeAlphaFlagsKHR::OPAQUE)
            .present_mode(vk::PresentModeKHR::FIFO);
        let swapchain = unsafe { self.swapchains.create_swapchain(&info, None) }?;
        self.swapchain =
            Some((swapchain, unsafe { self.swapchains.get_swapchain_images(swapchain) }?, extent));
        Ok(())
    }

    fn destroy_swapchain(&mut self) {
        if let Some((swapchain, ..)) = self.swapchain.take() {
            unsafe { self.swapchains.destroy_swapchain(swapchain, None) };
        }
    }

    /// Draws into `target`, and copies that to the window.
    pub fn show(
        &mut self,
        gpu: &Gpu,
        window: &Window,
        target: &Target,
        record: impl FnOnce(vk::CommandBuffer),
    ) -> Result<()> {
        if self.swapchain.is_none() {
            self.create_swapchain(gpu, window)?;
        }
        match self.present(gpu, target, record) {
            Err(error) if error.downcast_ref() == Some(&vk::Result::ERROR_OUT_OF_DATE_KHR) => {
                self.destroy_swapchain();
                Ok(())
            }
            result => result,
        }
    }

    fn present(
        &self,
        gpu: &Gpu,
        target: &Target,
        record: impl FnOnce(vk::CommandBuffer),
    ) -> Result<()> {
        use vk::ImageLayout as Layout;
        let Some((swapchain, images, extent)) = &self.swapchain else { return Ok(()) };
        let (device, none) = (&gpu.device, vk::Semaphore::null());
        let (index, _) = unsafe {
            self.swapchains.acquire_next_image(*swapchain, u64::MAX, none, self.acquired)
        }?;
        unsafe { device.wait_for_fences(&[self.acquired], true, u64::MAX) }?;
        unsafe { device.reset_fences(&[self.acquired]) }?;

        let shown = Image { handle: images[index as usize], extent: *extent, ..target.color };
        let corners = |image: &Image| {
            let vk::Extent2D { width, height } = image.extent;
            [vk::Offset3D::default(), vk::Offset3D { x: width as i32, y: height as i32, z: 1 }]
        };
        let layers = shown.whole().image_subresource;
        let whole = [vk::ImageBlit {
            src_subresource: layers,
            src_offsets: corners(&target.color),
            dst_subresource: layers,
            dst_offsets: corners(&shown),
        }];
        gpu.run(|commands| unsafe {
            let (from, to) = (Layout::TRANSFER_SRC_OPTIMAL, Layout::TRANSFER_DST_OPTIMAL);
            target.render(gpu, commands, [0.0; 4], record);
            gpu.transition(commands, &shown, Layout::UNDEFINED, to);
            let source = target.color.handle;
            device.cmd_blit_image(
                commands,
                source,
                from,
                shown.handle,
                to,
                &whole,
                vk::Filter::LINEAR,
            );
            gpu.transition(commands, &shown, to, Layout::PRESENT_SRC_KHR);
        })?;
        let (swapchains, indices) = ([*swapchain], [index]);
        let info = vk::PresentInfoKHR::default().swapchains(&swapchains).image_indices(&indices);
        unsafe { self.swapchains.queue_present(gpu.queue, &info) }?;
        Ok(unsafe { device.queue_wait_idle(gpu.queue) }?)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        self.destroy_swapchain();
        unsafe { self.surfaces.destroy_surface(self.surface, None) };
    }
}
