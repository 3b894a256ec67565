//! Reads through a sampler: filters, levels of detail, offsets, comparisons and gathers.

use clsl::ImageFormat;
use clsl_runtime::vulkan::{Filter, Wrap};
use clsl_tests::Random;

use super::picture::{CUBE, Picture, Role, SHAPES};
use super::probes::{Arguments, OFFSET, Probes, first, offset_option};

/// The least precision that Vulkan grants a position in a texel, and a level of detail.
const TEXEL_STEP: f64 = 1.0 / 256.0;
const LEVEL_STEP: f64 = 1.0 / 16.0;
/// The most that two texels of floats differ by.
const CONTRAST: f64 = 2.0;

/// Every type that has a sampler, with each filter that it takes.
fn pictures() -> Vec<Picture> {
    let mut pictures = Vec::new();
    for shape in SHAPES.into_iter().filter(|shape| shape.has_levels()) {
        for (role, format, filter, wrap) in [
            (Role::Texture, ImageFormat::Rgba32Float, Filter::Nearest, Wrap::Clamp),
            (Role::Texture, ImageFormat::Rgba16Float, Filter::Linear, Wrap::Repeat),
            (Role::Texture, ImageFormat::Rgba32Sint, Filter::Nearest, Wrap::Repeat),
            (Role::Texture, ImageFormat::Rgba32Uint, Filter::Nearest, Wrap::Mirror),
            (Role::Shadow, ImageFormat::R32Float, Filter::Nearest, Wrap::Repeat),
            (Role::Shadow, ImageFormat::R32Float, Filter::Linear, Wrap::Clamp),
        ] {
            if role == Role::Texture || shape.has_shadows() {
                let (plain, passes_if_less) =
                    (Picture::new(shape, role, format), filter == Filter::Nearest);
                pictures.push(Picture { filter, wrap, passes_if_less, ..plain });
            }
        }
    }
    pictures
}

/// The direction of a point on a face of a cube, whose `s` and `t` run from -1 to 1.
fn direction(face: u32, s: f64, t: f64) -> [f64; 3] {
    let faces =
        [[1.0, -t, -s], [-1.0, -t, s], [s, 1.0, t], [s, -1.0, -t], [s, -t, 1.0], [-s, -t, -1.0]];
    faces[face as usize]
}

/// A place in a picture, and how it is read.
#[derive(Clone, Copy)]
struct Spot<'a> {
    picture: &'a Picture,
    /// From 0 to 1 across a layer or a face.
    position: [f64; 3],
    face: u32,
    /// It may be one that the picture lacks.
    layer: i32,
    depth: f32,
    has_offset: bool,
}

/// Places that lie a quarter of a texel from any at which a filter changes its texels.
fn spots(picture: &Picture) -> Vec<Spot<'_>> {
    let (mut spots, mut random, shape) = (Vec::new(), Random::new(4), picture.shape);
    for number in 0..12u32 {
        let position = picture.size.map(|length| {
            // No level's filter leaves a cube's face; other shapes are read past their edges too.
            let reach = if shape.is_cube() { length.div_ceil(2) } else { length * 2 };
            let halves = f64::from(random.uint(0..reach * 2)) - f64::from(reach);
            0.5 + (halves / 2.0 + 0.25) / f64::from(length)
        });
        spots.push(Spot {
            picture,
            position,
            face: number % shape.faces(),
            layer: if shape.is_array { (number % 5) as i32 - 1 } else { 0 },
            depth: random.float(0.125..0.75),
            has_offset: number % 2 == 1 && !shape.is_cube(),
        });
    }
    spots
}

impl Spot<'_> {
    /// The coordinates that a derivative has: all but the layer.
    fn slope_count(&self) -> usize {
        self.picture.shape.axes + usize::from(self.picture.shape.is_cube())
    }

    fn form(&self, function: &str, options: &str) -> String {
        let shape = self.picture.shape;
        let at = first(self.slope_count() + usize::from(shape.is_array), "at");
        let compare = if self.picture.role == Role::Shadow { ":compare depth" } else { "" };
        let offset = if self.has_offset { offset_option(shape.axes) } else { String::new() };
        format!("({function} it {at} {options} {compare} {offset})")
    }

    fn arguments(&self) -> Arguments {
        let (shape, mut at) = (self.picture.shape, [0f32; 4]);
        let [s, t, _] = self.position.map(|share| 2.0 * share - 1.0);
        // A direction need not have the length 1, and a layer is rounded.
        let point = if shape.is_cube() {
            direction(self.face, s, t).map(|length| 2.0 * length)
        } else {
            self.position
        };
        at[..3].copy_from_slice(&point.map(|coordinate| coordinate as f32));
        if shape.is_array {
            at[self.slope_count()] = self.layer as f32 - 0.25;
        }
        Arguments { at, depth: self.depth, ..Arguments::default() }
    }

    /// With derivatives that ask for the level `detail`. Each lies along one axis, since a device
    /// may estimate the length of any other; `turn` chooses the axes, and which is the longer.
    fn with_slopes(&self, detail: i32, turn: usize) -> Arguments {
        let mut arguments = self.arguments();
        let slope = |axis: usize, detail: i32| {
            let (axis, mut moved) = (axis % self.picture.shape.axes, *self);
            // Towards the middle, so that a quad stays on one face of a cube.
            let sign = (0.5 - self.position[axis]).signum();
            moved.position[axis] += sign * 2f64.powi(detail) / f64::from(self.picture.size[axis]);
            let (from, to) = (self.arguments().at, moved.arguments().at);
            [0usize, 1, 2, 3].map(|component| to[component] - from[component])
        };
        let (long, short) = (slope(turn / 2, detail), slope(turn / 2 + 1, detail - 2));
        (arguments.across, arguments.down) =
            if turn.is_multiple_of(3) { (long, short) } else { (short, long) };
        arguments
    }

    /// The position along an axis of a level, in texels.
    fn in_texels(&self, level: u32, axis: usize) -> f64 {
        let offset = if self.has_offset { OFFSET[axis] } else { 0 };
        self.position[axis] * f64::from(self.picture.level_size(level)[axis]) + f64::from(offset)
    }

    /// A texel that may lie past an edge, after any comparison.
    fn texel(&self, level: u32, mut texel: [i32; 4]) -> [f64; 4] {
        let (picture, shape) = (self.picture, self.picture.shape);
        for (at, length) in texel.iter_mut().zip(picture.extent(level)).take(shape.axes) {
            let (copy, within) = (at.div_euclid(length), at.rem_euclid(length));
            *at = match picture.wrap {
                Wrap::Clamp => (*at).clamp(0, length - 1),
                Wrap::Mirror if copy % 2 != 0 => length - 1 - within,
                _ => within,
            };
        }
        let layer = self.layer.clamp(0, (picture.layers / shape.faces()) as i32 - 1);
        texel[shape.axes] = layer * shape.faces() as i32 + self.face as i32;
        let value = picture.value(texel, level as i32);
        if picture.role != Role::Shadow {
            return value;
        }
        let depth = f64::from(self.depth);
        let passes = if picture.passes_if_less { depth < value[0] } else { depth > value[0] };
        [if passes { 1.0 } else { 0.0 }; 4]
    }

    /// The texels that the filter reads in a level, each with its weight.
    fn footprint(&self, level: u32) -> Vec<([i32; 4], f64)> {
        let mut footprint: Vec<([i32; 4], f64)> = vec![([0; 4], 1.0)];
        for axis in 0..self.picture.shape.axes {
            let mut wider = Vec::new();
            for (at, share) in neighbours(self.picture.filter, self.in_texels(level, axis) - 0.5) {
                for (mut texel, weight) in footprint.iter().copied() {
                    texel[axis] = at;
                    wider.push((texel, weight * share));
                }
            }
            footprint = wider;
        }
        footprint
    }

    /// Adds a `sample` that should read at the level `detail`.
    fn add_sample(&self, probes: &mut Probes, options: &str, arguments: Arguments, detail: f64) {
        let picture = self.picture;
        let mut sum = vec![0f64; if picture.role == Role::Shadow { 1 } else { 4 }];
        let clamped = detail.clamp(0.0, f64::from(picture.levels - 1));
        for (level, share) in neighbours(picture.filter, clamped) {
            for (texel, weight) in self.footprint(level as u32) {
                for (total, value) in sum.iter_mut().zip(self.texel(level as u32, texel)) {
                    *total += share * weight * value;
                }
            }
        }
        let mut tolerance = 0.0;
        if picture.filter == Filter::Linear {
            let is_exact = options == AT_LEVEL && clamped.fract() == 0.0;
            let between_levels = if is_exact { 0.0 } else { LEVEL_STEP };
            tolerance = CONTRAST * (TEXEL_STEP * picture.shape.axes as f64 + between_levels);
        }
        probes.add(&self.form("sample", options), arguments, &sum, tolerance);
    }

    fn add_gathers(&self, probes: &mut Probes) {
        let [left, top] = [0usize, 1].map(|axis| (self.in_texels(0, axis) - 0.5).floor() as i32);
        let four = [(left, top + 1), (left + 1, top + 1), (left + 1, top), (left, top)]
            .map(|(column, row)| self.texel(0, [column, row, 0, 0]));
        let mut ways = vec![(String::new(), 0usize)];
        if self.picture.role == Role::Texture {
            ways.extend(
                (1..4usize).map(|component| (format!(":component {component}"), component)),
            );
        }
        for (option, component) in ways {
            let expected = four.map(|texel| texel[component]);
            probes.add(&self.form("gather", &option), self.arguments(), &expected, 0.0);
        }
    }
}

const AT_LEVEL: &str = ":level level";

/// The integers that a filter takes for a number, each with its weight.
fn neighbours(filter: Filter, number: f64) -> Vec<(i32, f64)> {
    let (below, fraction) = (number.floor() as i32, number - number.floor());
    if filter == Filter::Linear && fraction > 0.0 {
        vec![(below, 1.0 - fraction), (below + 1, fraction)]
    } else {
        vec![(number.round() as i32, 1.0)]
    }
}

#[test]
fn every_texture_is_sampled_at_levels_and_by_gradients_and_gathered() {
    for picture in pictures() {
        let mut probes = Probes::default();
        for (turn, spot) in spots(&picture).into_iter().enumerate() {
            for level in [-1f32, 0.0, 0.75, 1.0, 1.25, 2.0, 7.0] {
                let arguments = Arguments { level, ..spot.arguments() };
                spot.add_sample(&mut probes, AT_LEVEL, arguments, f64::from(level));
            }
            let count = spot.slope_count();
            let gradients =
                format!(":ddx {} :ddy {}", first(count, "across"), first(count, "down"));
            for detail in -1..=3i32 {
                let arguments = spot.with_slopes(detail, turn);
                spot.add_sample(&mut probes, &gradients, arguments, f64::from(detail));
            }
            if picture.shape.axes == 2 {
                spot.add_gathers(&mut probes);
            }
        }
        probes.compute(&picture);
    }
}

#[test]
fn a_fragment_shader_reads_the_level_that_its_derivatives_pick() {
    for picture in pictures() {
        let mut probes = Probes::default();
        // A longer step would leave the face of a cube.
        let most: i32 = if picture.shape.is_cube() { 2 } else { 3 };
        for (turn, spot) in spots(&picture).into_iter().enumerate() {
            let query = format!("(texture-query-lod it {})", first(spot.slope_count(), "at"));
            for detail in -1..=most {
                let (arguments, detail) = (spot.with_slopes(detail, turn), f64::from(detail));
                spot.add_sample(&mut probes, "", arguments, detail);
                for level in [-1f32, 1.25] {
                    let biased = Arguments { level, ..arguments };
                    spot.add_sample(&mut probes, ":bias level", biased, detail + f64::from(level));
                }
                let level = detail.clamp(0.0, f64::from(picture.levels - 1));
                probes.add(&query, arguments, &[level, detail], LEVEL_STEP);
            }
        }
        probes.shade(&picture);
    }
}

#[test]
fn a_linear_filter_crosses_the_edges_of_a_cube() {
    let mut picture = Picture::new(CUBE, Role::Texture, ImageFormat::Rgba16Float);
    picture.filter = Filter::Linear;
    // Each face of the last level, of two texels by two, gets one colour.
    let start = picture.texels.len() - 6 * 4;
    let mut colors: Vec<[f64; 4]> = Vec::new();
    for face in picture.texels[start..].chunks_mut(4) {
        let texel = face[0].clone();
        colors.push(texel.value);
        face.fill(texel);
    }
    let mut probes = Probes::default();
    for face in 0..6usize {
        for other in (0..6usize).filter(|other| other / 2 != face / 2) {
            // A quarter of a texel from the edge, so the other face has a quarter of the weight.
            let mut at = [0f32; 4];
            at[face / 2] = [1.0, -1.0][face % 2];
            at[other / 2] = [0.75, -0.75][other % 2];
            let expected = [0usize, 1, 2, 3]
                .map(|channel| 0.75 * colors[face][channel] + 0.25 * colors[other][channel]);
            let arguments = Arguments { at, ..Arguments::default() };
            let form = "(sample it (swizzle at :xyz) :level 2)";
            probes.add(form, arguments, &expected, CONTRAST * TEXEL_STEP);
        }
    }
    probes.compute(&picture);
}
