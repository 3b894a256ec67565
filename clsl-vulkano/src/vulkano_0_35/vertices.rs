//! The vertex buffers of a pipeline, and their attributes.

use std::borrow::Borrow;

use clsl_ash::ash_0_38::VertexInputState as Plain;
use clsl_ash::ash_0_38::ash::vk;
use clsl_types::{Program, VertexLayout};
use vulkano::pipeline::graphics::vertex_input::{
    VertexInputAttributeDescription, VertexInputBindingDescription, VertexInputRate,
    VertexInputState,
};

/// The buffers of [`Program::vertex_layouts`], each bound at its own [slot](VertexLayout::buffer).
pub fn vertex_input_state(program: &Program) -> VertexInputState {
    translate(&Plain::new(program))
}

/// A buffer for each of `layouts`, bound from 0 in that order.
pub fn vertex_input_state_of(
    layouts: impl IntoIterator<Item: Borrow<VertexLayout>>,
) -> VertexInputState {
    translate(&Plain::from_layouts(layouts))
}

fn translate(plain: &Plain) -> VertexInputState {
    let bindings = plain.bindings().iter().map(|one| {
        let input_rate = match one.input_rate {
            vk::VertexInputRate::INSTANCE => VertexInputRate::Instance { divisor: 1 },
            _ => VertexInputRate::Vertex,
        };
        (
            one.binding,
            VertexInputBindingDescription { stride: one.stride, input_rate, ..Default::default() },
        )
    });
    let attributes = plain.attributes().iter().map(|one| {
        let attribute = VertexInputAttributeDescription {
            binding: one.binding,
            format: one.format.try_into().expect("vulkano has every format of Vulkan 1.0"),
            offset: one.offset,
            ..Default::default()
        };
        (one.location, attribute)
    });
    VertexInputState::new().bindings(bindings).attributes(attributes)
}
