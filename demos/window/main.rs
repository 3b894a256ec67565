//! A window that redraws when the shader below is saved. Run it, and edit the colours.
#![allow(unsafe_code)]

#[allow(dead_code)]
#[path = "../../examples/gpu/mod.rs"]
mod gpu;
mod screen;

use std::time::Instant;

use ash::vk;
use clsl::ash_0_38::UniformBuffer;
use clsl_runtime::Reloader;
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

use gpu::{Gpu, Layout, Result, Target};
use ripples::ash_0_38::frame::Resources;
use screen::Screen;

clsl::clsl! {
    (define-shader cover :vertex ()
      (let ((at (vec2 (if (= (vertex-index) 2) 3.0 -1) (if (= (vertex-index) 1) 3.0 -1))))
        (values (vec4 at 0 1) at)))

    (define-shader paint :fragment ((at :vec2) &uniform (time :float :group :frame))
      (let* ((radius (norm at))
             (wave (+ 0.5 (* 0.5 (sin (- (* 18 radius) (* 3 time)))))))
        (vec4 (* (mix (vec3 0.01 0.04 0.2) (vec3 0.2 0.8 1.0) wave) (max 0 (- 1.2 radius))) 1)))

    (define-program ripples :vertex cover :fragment paint)
}

const SIZE: [u32; 2] = [640, 640];

struct Scene {
    reloader: Reloader,
    started: Instant,
    pipeline: vk::Pipeline,
    layout: Layout,
    block: gpu::Buffer,
    target: Target,
    screen: Screen,
    // These two are dropped last, and in this order.
    gpu: Gpu,
    window: Window,
}

impl Scene {
    fn new(events: &ActiveEventLoop) -> Result<Self> {
        let size = PhysicalSize::<u32>::from(SIZE);
        let wanted = Window::default_attributes().with_inner_size(size).with_resizable(false);
        let window = events.create_window(wanted.with_title("clsl"))?;
        let (gpu, screen) = Screen::open(&window, ripples::PROGRAM.features())?;
        let (target, layout) = (Target::new(&gpu, SIZE)?, Layout::new(&gpu, &ripples::PROGRAM)?);
        let pipeline = layout.pipeline(&gpu, &target, &ripples::PROGRAM)?;

        let usage = vk::BufferUsageFlags::UNIFORM_BUFFER;
        let block = gpu.buffer(&[ripples::Frame::default()], usage)?;
        let frame = Resources { block: UniformBuffer::new(block.handle, 0) };
        let writes = frame.writes(layout.sets[Resources::GROUP as usize]);
        unsafe { gpu.device.update_descriptor_sets(&writes, &[]) };

        let (reloader, started) = (Reloader::new(&ripples::PROGRAM)?, Instant::now());
        println!("edit {} and save it", file!());
        Ok(Self { reloader, started, pipeline, layout, block, target, screen, gpu, window })
    }

    fn draw(&mut self) -> Result<()> {
        let Self { gpu, layout, target, .. } = self;
        // A new program has the old one's layout, so only the pipeline is made again.
        match self.reloader.poll() {
            Some(Ok(program)) => self.pipeline = layout.pipeline(gpu, target, program)?,
            Some(Err(error)) => eprintln!("{error}"),
            None => {}
        }
        let frame = ripples::FrameFields { time: self.started.elapsed().as_secs_f32() };
        unsafe { self.block.mapped.cast::<ripples::Frame>().write(frame.into()) };
        self.screen.show(gpu, &self.window, target, |commands| unsafe {
            let (device, point) = (&gpu.device, vk::PipelineBindPoint::GRAPHICS);
            device.cmd_bind_pipeline(commands, point, self.pipeline);
            device.cmd_bind_descriptor_sets(commands, point, layout.handle, 0, &layout.sets, &[]);
            device.cmd_draw(commands, 3, 1, 0, 0);
        })?;
        self.window.request_redraw();
        Ok(())
    }
}

/// The scene, once there is a window; or what went wrong.
struct Application(Result<Option<Scene>>);

impl ApplicationHandler for Application {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if let Ok(None) = self.0 {
            self.0 = Scene::new(events).map(Some);
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (event, &mut self.0) {
            (WindowEvent::CloseRequested, _) => events.exit(),
            (WindowEvent::RedrawRequested, Ok(Some(scene))) => {
                if let Err(error) = scene.draw() {
                    self.0 = Err(error);
                }
            }
            _ => {}
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if self.0.is_err() {
            events.exit();
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        if let Ok(scene) = &mut self.0 {
            *scene = None;
        }
    }
}

fn main() -> Result<()> {
    let mut application = Application(Ok(None));
    EventLoop::new()?.run_app(&mut application)?;
    application.0.map(drop)
}
