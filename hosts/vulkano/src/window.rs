//! Turns the triangle in a window.

use std::sync::Arc;
use std::time::Instant;

use vulkano::format::NumericFormat;
use vulkano::image::{Image, ImageUsage};
use vulkano::swapchain::{self, Surface, Swapchain, SwapchainCreateInfo, SwapchainPresentInfo};
use vulkano::sync::GpuFuture;
use vulkano::{Validated, VulkanError};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

use crate::Result;
use crate::gpu::{self, Gpu};
use crate::triangle::Triangle;

pub fn run() -> Result<()> {
    let mut app = App { screen: None, outcome: Ok(()) };
    EventLoop::new()?.run_app(&mut app)?;
    app.outcome
}

struct App {
    screen: Option<Screen>,
    outcome: Result<()>,
}

impl App {
    fn stop_at_error(&mut self, events: &ActiveEventLoop, outcome: Result<()>) {
        if outcome.is_err() {
            self.outcome = outcome;
            events.exit();
        }
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let outcome = Screen::new(events).map(|screen| self.screen = Some(screen));
        self.stop_at_error(events, outcome);
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (event, &mut self.screen) {
            (WindowEvent::CloseRequested, _) => events.exit(),
            (WindowEvent::RedrawRequested, Some(screen)) => {
                let outcome = screen.draw();
                self.stop_at_error(events, outcome);
            }
            _ => {}
        }
    }
}

struct Screen {
    window: Arc<Window>,
    gpu: Gpu,
    swapchain: Arc<Swapchain>,
    images: Vec<Arc<Image>>,
    /// Whether the swapchain must be made again before the next frame.
    is_stale: bool,
    triangle: Triangle,
    start: Instant,
}

impl Screen {
    fn new(events: &ActiveEventLoop) -> Result<Self> {
        let window = Arc::new(
            events.create_window(Window::default_attributes().with_title("clsl in vulkano"))?,
        );
        let instance = gpu::instance(Surface::required_extensions(events)?)?;
        let surface = Surface::from_window(instance.clone(), window.clone())?;
        let gpu = Gpu::new(&instance, Some(&surface))?;
        let physical = gpu.device.physical_device();
        let formats = physical.surface_formats(&surface, Default::default())?;
        let srgb = formats
            .iter()
            .find(|(format, _)| format.numeric_format_color() == Some(NumericFormat::SRGB));
        let (image_format, image_color_space) = *srgb.ok_or("the window takes no sRGB format")?;
        let info = SwapchainCreateInfo {
            min_image_count: physical
                .surface_capabilities(&surface, Default::default())?
                .min_image_count,
            image_format,
            image_color_space,
            image_extent: window.inner_size().into(),
            image_usage: ImageUsage::COLOR_ATTACHMENT,
            ..Default::default()
        };
        let (swapchain, images) = Swapchain::new(gpu.device.clone(), surface, info)?;
        let triangle = Triangle::new(&gpu, image_format)?;
        Ok(Self {
            window,
            gpu,
            swapchain,
            images,
            is_stale: false,
            triangle,
            start: Instant::now(),
        })
    }

    fn draw(&mut self) -> Result<()> {
        let image_extent: [u32; 2] = self.window.inner_size().into();
        // A minimized window has no pixels, and is asked to draw again when it is restored.
        if image_extent.contains(&0) {
            return Ok(());
        }
        self.window.request_redraw();
        if self.is_stale || image_extent != self.swapchain.image_extent() {
            let info = SwapchainCreateInfo { image_extent, ..self.swapchain.create_info() };
            (self.swapchain, self.images) = self.swapchain.recreate(info)?;
            self.is_stale = false;
        }
        let acquired = swapchain::acquire_next_image(self.swapchain.clone(), None);
        let Some((index, is_suboptimal, acquired)) = self.unless_stale(acquired)? else {
            return Ok(());
        };
        self.is_stale = is_suboptimal;
        let mut commands = self.gpu.record()?;
        self.triangle.draw(
            &mut commands,
            &self.images[index as usize],
            self.start.elapsed().as_secs_f32(),
        )?;
        let (queue, image) = (
            &self.gpu.queue,
            SwapchainPresentInfo::swapchain_image_index(self.swapchain.clone(), index),
        );
        let frame = acquired
            .then_execute(queue.clone(), commands.build()?)?
            .then_swapchain_present(queue.clone(), image);
        self.unless_stale(frame.then_signal_fence_and_flush().and_then(|fence| fence.wait(None)))?;
        Ok(())
    }

    /// Gives `None` if `result` says that the swapchain no longer fits the window.
    fn unless_stale<T>(
        &mut self,
        result: std::result::Result<T, Validated<VulkanError>>,
    ) -> Result<Option<T>> {
        if let Err(Validated::Error(VulkanError::OutOfDate)) = result {
            self.is_stale = true;
            return Ok(None);
        }
        Ok(Some(result?))
    }
}
