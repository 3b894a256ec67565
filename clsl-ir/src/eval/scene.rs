//! The triangles and the boxes that rays are traced through, and where a ray meets them.

type Point = [f32; 3];

/// What an `:acceleration-structure` holds in a run: instances of triangles and boxes.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Scene {
    /// The instances. A hit's `ray-hit-instance` is an index into this list.
    pub instances: Vec<Instance>,
}

/// Some geometry, placed in a [`Scene`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct Instance {
    /// The geometries, which must be all triangles or all boxes. A hit's `ray-hit-geometry` is an index into this list.
    pub geometries: Vec<Geometry>,
    /// The columns of the matrix from object space to world space. The last column is the translation.
    pub object_to_world: [[f32; 3]; 4],
    /// The visibility mask. A ray can hit the instance only if the ray's `:mask` shares a bit with this one.
    pub mask: u8,
    /// The `ray-hit-custom-index` of hits on this instance. It has 24 bits.
    pub custom_index: u32,
    /// In a ray program, the first hit group that hits on this instance may run.
    pub hit_group: u32,
}

/// A list of triangles or of boxes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct Geometry {
    /// The primitives. A hit's `ray-hit-primitive` is an index into them.
    pub primitives: Primitives,
    /// Whether the geometry is opaque, so that a ray program skips the any-hit shader for it.
    pub is_opaque: bool,
}

/// What a [`Geometry`] is made of.
#[derive(Clone, Debug, PartialEq)]
pub enum Primitives {
    /// The three corners of each triangle. A triangle's front is the side that `cross(b - a, c - a)` points to.
    Triangles(Vec<[Point; 3]>),
    /// The minimum and the maximum corner of each box.
    Boxes(Vec<[Point; 2]>),
}

impl Scene {
    /// A scene of these instances.
    pub fn new(instances: impl IntoIterator<Item = Instance>) -> Self {
        Self { instances: instances.into_iter().collect() }
    }

    /// Checks that a device could build this scene. The error is worded to follow the resource's name.
    #[doc(hidden)]
    pub fn check(&self) -> Result<(), String> {
        let fault =
            |(at, one): (usize, &Instance)| Some(format!("has an instance {at} {}", one.fault()?));
        self.instances.iter().enumerate().find_map(fault).map_or(Ok(()), Err)
    }
}

impl Instance {
    /// An instance at the world's origin, with every bit of its mask set.
    pub fn new(geometries: impl IntoIterator<Item = Geometry>) -> Self {
        Self {
            geometries: geometries.into_iter().collect(),
            object_to_world: [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [0.0; 3]],
            mask: u8::MAX,
            custom_index: 0,
            hit_group: 0,
        }
    }

    /// Sets the columns of the instance's object-to-world matrix.
    pub fn with_transform(self, object_to_world: [[f32; 3]; 4]) -> Self {
        Self { object_to_world, ..self }
    }

    /// Sets the bits that a ray's `:mask` is tested against.
    pub fn with_mask(self, mask: u8) -> Self {
        Self { mask, ..self }
    }

    /// Sets the `ray-hit-custom-index` of its hits.
    pub fn with_custom_index(self, custom_index: u32) -> Self {
        Self { custom_index, ..self }
    }

    /// Sets the first hit group that its hits may run.
    pub fn with_hit_group(self, hit_group: u32) -> Self {
        Self { hit_group, ..self }
    }

    /// The instance's matrix row by row, as a device takes it.
    #[doc(hidden)]
    pub fn transform_rows(&self) -> [f32; 12] {
        std::array::from_fn(|at| self.object_to_world[at % 4][at / 4])
    }

    fn fault(&self) -> Option<&'static str> {
        let all = || self.geometries.iter().map(|geometry| &geometry.primitives);
        let is_boxes = |primitives: &Primitives| matches!(primitives, Primitives::Boxes(_));
        let is_inside_out = |primitives: &Primitives| {
            let is_wrong = |[least, most]: &[Point; 2]| (0..3).any(|axis| least[axis] > most[axis]);
            matches!(primitives, Primitives::Boxes(boxes) if boxes.iter().any(is_wrong))
        };
        let mut numbers =
            all().flat_map(Primitives::corners).chain(&self.object_to_world).flatten();
        let [x, y, z, _] = self.object_to_world.map(widened);
        [
            (self.geometries.is_empty(), "with no geometry"),
            (all().any(is_boxes) && !all().all(is_boxes), "that has both triangles and boxes"),
            (!numbers.all(|number| number.is_finite()), "with a number that is not finite"),
            (all().any(is_inside_out), "with a box whose least corner is above its greatest"),
            (dot(x, cross(y, z)) == 0.0, "whose transform cannot be inverted"),
            (
                self.custom_index.max(self.hit_group) >= 1 << 24,
                "whose custom index or hit group has more than 24 bits",
            ),
        ]
        .into_iter()
        .find_map(|(is_wrong, fault)| is_wrong.then_some(fault))
    }

    /// Transforms a ray from world space to the instance's object space.
    pub(super) fn localize(&self, ray: Line) -> Line {
        let [x, y, z, place] = self.object_to_world.map(widened);
        let rows = [cross(y, z), cross(z, x), cross(x, y)];
        let inverted = |vector| rows.map(|row| dot(row, vector) / dot(x, rows[0]));
        Line { origin: inverted(minus(ray.origin, place)), direction: inverted(ray.direction) }
    }
}

impl Geometry {
    /// Opaque triangles.
    pub fn triangles(corners: impl IntoIterator<Item = [Point; 3]>) -> Self {
        Self { primitives: Primitives::Triangles(corners.into_iter().collect()), is_opaque: true }
    }

    /// Opaque boxes, each given by its minimum and its maximum corner.
    pub fn boxes(corners: impl IntoIterator<Item = [Point; 2]>) -> Self {
        Self { primitives: Primitives::Boxes(corners.into_iter().collect()), is_opaque: true }
    }

    /// Makes the geometry non-opaque, so that a ray program's any-hit shader sees hits on it.
    pub fn not_opaque(self) -> Self {
        Self { is_opaque: false, ..self }
    }
}

impl Primitives {
    /// The corners of all the primitives, one after another.
    pub fn corners(&self) -> &[Point] {
        match self {
            Self::Triangles(all) => all.as_flattened(),
            Self::Boxes(all) => all.as_flattened(),
        }
    }

    /// How many triangles or boxes there are.
    pub fn count(&self) -> usize {
        match self {
            Self::Triangles(all) => all.len(),
            Self::Boxes(all) => all.len(),
        }
    }
}

/// The points `origin + distance * direction`.
#[derive(Clone, Copy)]
pub(super) struct Line {
    pub origin: [f64; 3],
    pub direction: [f64; 3],
}

/// Where a line goes through a triangle.
#[derive(Clone, Copy)]
pub(super) struct Crossing {
    pub distance: f64,
    /// The weights of the second and the third corner.
    pub barycentrics: [f64; 2],
    pub is_front: bool,
}

impl Line {
    pub fn through_triangle(self, corners: [Point; 3]) -> Option<Crossing> {
        let [a, b, c] = corners.map(|corner| minus(widened(corner), self.origin));
        // Two triangles compute the same weight for an edge that they share, so no line slips between them.
        let weights =
            [cross(b, c), cross(c, a), cross(a, b)].map(|normal| dot(normal, self.direction));
        let total = weights[0] + weights[1] + weights[2];
        let is_inside = total != 0.0 && weights.iter().all(|weight| weight * total >= 0.0);
        is_inside.then(|| Crossing {
            distance: dot(a, cross(b, c)) / total,
            barycentrics: [weights[1] / total, weights[2] / total],
            is_front: total < 0.0,
        })
    }

    /// The smallest distance within `near..=far` at which the line is inside a box.
    pub fn through_box(self, corners: [Point; 2], [mut near, mut far]: [f64; 2]) -> Option<f64> {
        let [least, most] = corners.map(|corner| minus(widened(corner), self.origin));
        for (axis, step) in self.direction.into_iter().enumerate() {
            if step != 0.0 {
                let (one, other) = (least[axis] / step, most[axis] / step);
                (near, far) = (near.max(one.min(other)), far.min(one.max(other)));
            } else if least[axis] > 0.0 || most[axis] < 0.0 {
                return None;
            }
        }
        (near <= far).then_some(near)
    }
}

fn widened([x, y, z]: Point) -> [f64; 3] {
    [x.into(), y.into(), z.into()]
}

fn minus(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn cross(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}
