//! A device with only the features and the limits that a program reports.

use std::pin::pin;
use std::task::{Context, Poll, Waker};

use clsl::Program;
use wgpu::util::DeviceExt;

use super::super::{helpers, texture_descriptor, wgpu};

/// wgpu's futures are ready at once, except on the web.
fn ready<T>(future: impl Future<Output = T>) -> T {
    match pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(value) => value,
        Poll::Pending => panic!("wgpu should have answered"),
    }
}

/// wgpu panics at whatever it finds invalid.
pub struct Gpu {
    pub device: wgpu::Device,
    queue: wgpu::Queue,
}

impl Gpu {
    pub fn new(program: &Program) -> Self {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            flags: wgpu::InstanceFlags::empty(),
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let adapter =
            ready(instance.request_adapter(&Default::default())).expect("use `cargo xtask test`");
        let wanted = wgpu::DeviceDescriptor {
            required_features: helpers::required_features(program),
            required_limits: helpers::required_limits(program),
            ..Default::default()
        };
        let (device, queue) = ready(adapter.request_device(&wanted)).unwrap();
        Self { device, queue }
    }

    pub fn buffer(&self, contents: &[u8], usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents,
            usage: usage | wgpu::BufferUsages::COPY_SRC,
        })
    }

    /// A texture one texel wide, which can be sampled, drawn to and read back.
    pub fn column(&self, texels: &[[u8; 4]]) -> wgpu::TextureView {
        use wgpu::TextureUsages as Usages;
        let descriptor = texture_descriptor(
            wgpu::Extent3d { height: texels.len() as u32, ..Default::default() },
            Usages::TEXTURE_BINDING | Usages::RENDER_ATTACHMENT | Usages::COPY_SRC,
        );
        let (order, bytes) = (Default::default(), texels.as_flattened());
        let texture = self.device.create_texture_with_data(&self.queue, &descriptor, order, bytes);
        texture.create_view(&Default::default())
    }

    /// Runs what `record` records, and gives the `size` bytes that it copies to the buffer that it is given.
    pub fn run(
        &self,
        size: u64,
        record: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Vec<u8> {
        let staging = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder, &staging);
        self.queue.submit([encoder.finish()]);
        staging.map_async(wgpu::MapMode::Read, .., Result::unwrap);
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        staging.get_mapped_range(..).bytes()
    }
}

/// What `get_mapped_range` gives: a view in wgpu 29, and since then a `Result` of one.
trait Mapped {
    fn bytes(self) -> Vec<u8>;
}

impl Mapped for wgpu::BufferView {
    fn bytes(self) -> Vec<u8> {
        self.to_vec()
    }
}

impl<E: std::fmt::Debug> Mapped for Result<wgpu::BufferView, E> {
    fn bytes(self) -> Vec<u8> {
        self.unwrap().bytes()
    }
}
