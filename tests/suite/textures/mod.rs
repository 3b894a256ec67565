//! Every texture and storage image is read in every way that it takes, on the device and on the
//! evaluator, and both give what the tests work out from the texels by Vulkan's rules.

mod channels;
mod descriptors;
mod fetching;
mod images;
mod picture;
mod probes;
mod sampling;
