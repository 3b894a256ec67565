//! Draws in a window, and follows edits to the shaders.

use std::sync::Arc;
use std::time::Instant;

use clsl_runtime::Reloader;
use demo_lighting::film::Tonemap;
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::NamedKey;
use winit::window::{Window, WindowId};

use crate::gpu::{self, Gpu};
use crate::renderer::{Pipelines, Renderer};
use crate::scene::Moment;
use crate::shaders::PROGRAMS;
use crate::{HEIGHT, Result, WIDTH};

struct View {
    reloader: Reloader,
    started: Instant,
    curve: Tonemap,
    renderer: Renderer,
    configuration: wgpu::SurfaceConfiguration,
    surface: wgpu::Surface<'static>,
    gpu: Gpu,
    window: Arc<Window>,
}

impl View {
    fn new(events: &ActiveEventLoop) -> Result<Self> {
        let wanted = Window::default_attributes().with_inner_size(PhysicalSize::new(WIDTH, HEIGHT));
        let window =
            Arc::new(events.create_window(wanted.with_resizable(false).with_title("A meadow"))?);
        let instance = gpu::instance();
        let surface = instance.create_surface(window.clone())?;
        let gpu = Gpu::new(&instance, Some(&surface))?;
        let configuration = surface
            .get_default_config(&gpu.adapter, WIDTH, HEIGHT)
            .ok_or("the adapter cannot show a window")?;
        surface.configure(&gpu.device, &configuration);
        let renderer =
            Renderer::new(&gpu, Pipelines::new(&gpu, configuration.format, |program| program));
        let (reloader, started) = (Reloader::all(PROGRAMS)?, Instant::now());
        Ok(Self {
            reloader,
            started,
            curve: Tonemap::ACES,
            renderer,
            configuration,
            surface,
            gpu,
            window,
        })
    }

    fn reload(&mut self) {
        let mut has_changed = false;
        while let Some(outcome) = self.reloader.poll() {
            has_changed |= outcome.inspect_err(|error| eprintln!("{error}")).is_ok();
        }
        if has_changed {
            let pipelines = Pipelines::new(&self.gpu, self.configuration.format, |program| {
                self.reloader.current(program)
            });
            self.renderer.set_pipelines(&self.gpu, pipelines);
        }
    }

    fn draw(&mut self) {
        self.reload();
        self.window.request_redraw();
        let picture = match self.surface.get_current_texture() {
            wgpu::CurrentSurfaceTexture::Success(one)
            | wgpu::CurrentSurfaceTexture::Suboptimal(one) => one,
            _ => return self.surface.configure(&self.gpu.device, &self.configuration),
        };
        let moment = Moment::at(self.started.elapsed().as_secs_f32(), self.curve);
        self.renderer.draw(&self.gpu, &moment, &picture.texture.create_view(&Default::default()));
        self.gpu.queue.present(picture);
    }

    fn choose_next_curve(&mut self) {
        self.curve = Tonemap::ALL[(self.curve.0 as usize + 1) % Tonemap::ALL.len()];
        println!("{:?}", self.curve);
    }
}

/// The view, or what went wrong, once there has been a window to open.
struct Application(Option<Result<View>>);

impl ApplicationHandler for Application {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.0.get_or_insert_with(|| View::new(events)).is_err() {
            events.exit();
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(Ok(view)) = &mut self.0 else { return };
        match event {
            WindowEvent::RedrawRequested => view.draw(),
            WindowEvent::KeyboardInput { event, .. }
                if event.state.is_pressed() && event.logical_key == NamedKey::Space =>
            {
                view.choose_next_curve();
            }
            WindowEvent::CloseRequested => {
                self.0 = None;
                events.exit();
            }
            _ => {}
        }
    }
}

pub fn run() -> Result<()> {
    let mut application = Application(None);
    EventLoop::new()?.run_app(&mut application)?;
    application.0.transpose().map(drop)
}
