//! Runs many reads of one picture as one program, on the device and on the evaluator.
//!
//! Their arguments come from a buffer, so that no compiler can fold them or their guards.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use clsl::bytemuck::{cast_slice, cast_slice_mut};
use clsl::{BindingKind, Feature, ImageFormat, Program, SampleKind};
use clsl_core::__private::eval::{Bound, BuiltIn, CpuProgram, Fragment, Slot, Texels, Varyings};
use clsl_runtime::vulkan::{Device, Draw, Resources};
use clsl_runtime::{Library, Texture};
use clsl_tests::{Api, compile, device_for};

use super::picture::{Family, Picture, Role};

/// The variables that a form sees, besides the picture, `it`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Arguments {
    pub at: [f32; 4],
    pub across: [f32; 4],
    pub down: [f32; 4],
    pub texel: [i32; 4],
    /// The bits of a vector of the picture's kind.
    pub value: [u32; 4],
    pub index: i32,
    pub level: f32,
    pub depth: f32,
}

struct Probe {
    /// Which form it runs.
    way: usize,
    arguments: Arguments,
    expected: Vec<f64>,
    tolerance: f64,
}

/// Forms, the arguments to run each with, and what must come of them.
#[derive(Default)]
pub struct Probes {
    /// Each with the count of its components.
    forms: Vec<(String, usize)>,
    probes: Vec<Probe>,
}

/// The first `count` components of a variable of four.
pub fn first(count: usize, variable: &str) -> String {
    match count {
        1 => format!("(x {variable})"),
        _ => format!("(swizzle {variable} :{})", &"xyzw"[..count]),
    }
}

/// The `:offset` of every read that has one, which reaches both ends of its range.
pub const OFFSET: [i32; 3] = [7, -1, -8];

pub fn offset_option(axes: usize) -> String {
    let [x, y, z] = OFFSET;
    match axes {
        1 => format!(":offset {x}"),
        2 => format!(":offset (ivec2 {x} {y})"),
        _ => format!(":offset (ivec3 {x} {y} {z})"),
    }
}

/// A device with only the features that `program` reports. Opening one is slow, so each is kept.
fn least_device(program: &Program) -> Arc<Device> {
    static DEVICES: Mutex<BTreeMap<Vec<Feature>, Arc<Device>>> = Mutex::new(BTreeMap::new());
    let mut devices = DEVICES.lock().unwrap_or_else(PoisonError::into_inner);
    let entry = devices.entry(program.features().to_vec());
    Arc::clone(entry.or_insert_with(|| Arc::new(device_for(program))))
}

fn both_programs(source: &str) -> (Program, CpuProgram) {
    let mut library = Library::new();
    library.load("test.clsl", source).expect(source);
    (compile(source), library.cpu_program("main").expect(source))
}

/// Its runner cannot fill a multisampled texture.
fn for_opengl(source: &str) -> Option<Program> {
    let is_multisampled = |one: clsl::Resource<'_>| match one.kind() {
        BindingKind::Texture(shape) | BindingKind::Image(shape, ..) => shape.multisampled,
        _ => false,
    };
    Api::OpenGl
        .compile_source(source, "main")
        .filter(|program| !program.resources().any(is_multisampled))
}

/// Whether WGSL's specification has the picture's type, and a built-in for this form of it.
fn is_in_wgsl(picture: &Picture, form: &str) -> bool {
    let (shape, has) = (picture.shape, |word| form.contains(word));
    let has_type = match (shape.family, picture.role) {
        (Family::Buffer, _) | (Family::Cube | Family::Multisampled, Role::Image) => false,
        (Family::Multisampled, _) => !shape.is_array,
        (_, role) => shape.axes > 1 || !shape.is_array && role != Role::Shadow,
    };
    let can_sample = match picture.role {
        Role::Shadow => ![":level", ":bias", ":ddx"].into_iter().any(has),
        _ if picture.format.kind() != SampleKind::Float => false,
        _ => shape.axes > 1 || ![":offset", ":bias", ":ddx"].into_iter().any(has),
    };
    has_type && !has("query-lod") && (can_sample || !has("(sample "))
}

const SLOTS: &str = "(at across down texel value index level depth way)";

fn structure(picture: &Picture) -> String {
    format!(
        "(define-struct probe (at :vec4) (across :vec4) (down :vec4) (texel :ivec4)
           (value :{}vec4) (index :int) (level :float) (depth :float) (way :int))",
        picture.prefix()
    )
}

impl Probes {
    /// Adds a run of `form`, which gives as many components as `expected` has.
    pub fn add(&mut self, form: &str, arguments: Arguments, expected: &[f64], tolerance: f64) {
        let known = self.forms.iter().position(|(known, _)| known.as_str() == form);
        let way = known.unwrap_or(self.forms.len());
        if known.is_none() {
            self.forms.push((form.to_owned(), expected.len()));
        }
        self.probes.push(Probe { way, arguments, expected: expected.to_vec(), tolerance });
    }

    /// The probes, as the shader's array of structs.
    fn words(&self) -> Vec<u32> {
        let mut words: Vec<u32> = Vec::new();
        for probe in &self.probes {
            let Arguments { at, across, down, texel, value, index, level, depth } = probe.arguments;
            words.extend([at, across, down].into_iter().flatten().map(f32::to_bits));
            words.extend(texel.map(|coordinate| coordinate as u32));
            words.extend(value);
            words.extend([index as u32, level.to_bits(), depth.to_bits(), probe.way as u32]);
        }
        words
    }

    /// Each form as a `:vec4`, in `template` with its number.
    fn each_form(&self, template: impl Fn(usize, String) -> String) -> String {
        let mut lines = String::new();
        for (way, (form, count)) in self.forms.iter().enumerate() {
            lines += &template(way, format!("(vec4 (float {form}){})", " 0".repeat(4 - count)));
            lines.push('\n');
        }
        lines
    }

    fn verify(&self, picture: &Picture, place: &str, results: &[f32]) {
        assert!(!self.probes.is_empty(), "there should be something to read");
        assert_eq!(results.len(), 4 * self.probes.len());
        let mut wrong = Vec::new();
        for (probe, actual) in self.probes.iter().zip(results.chunks(4)) {
            let Probe { way, arguments, expected, tolerance } = probe;
            // Mesa's OpenGL answers two levels too low here, and samples the right one.
            let is_cube = picture.declaration().contains("cube");
            if place == "OpenGL" && is_cube && self.forms[*way].0.contains("query-lod") {
                continue;
            }
            let mut pairs = actual.iter().zip(expected);
            if !pairs.all(|(actual, expected)| (f64::from(*actual) - expected).abs() <= *tolerance)
            {
                let form = &self.forms[*way].0;
                wrong.push(format!("{form} gives {actual:?}, not {expected:?}, of {arguments:?}"));
            }
        }
        assert!(
            wrong.is_empty(),
            "on the {place}, {} of {} reads of {} ({:?}, {:?}) are wrong:\n{}",
            wrong.len(),
            self.probes.len(),
            picture.declaration(),
            picture.filter,
            picture.wrap,
            wrong[..wrong.len().min(8)].join("\n")
        );
    }

    /// The probes that WGSL has, with their program, if wgpu can be given the picture.
    fn for_wgpu(
        &self,
        picture: &Picture,
        source: fn(&Self, &Picture) -> String,
    ) -> Option<(Self, Program)> {
        let mut own = Self::default();
        for Probe { way, arguments, expected, tolerance } in &self.probes {
            if is_in_wgsl(picture, &self.forms[*way].0) {
                own.add(&self.forms[*way].0, *arguments, expected, *tolerance);
            }
        }
        own.probes.first()?;
        let program =
            Api::WebGpu.compile_source(&source(&own, picture), "main").expect("WGSL has these");
        // Only a draw can fill a multisampled texture, and a 1D one has no levels.
        (picture.samples == 1 && (picture.shape.axes > 1 || picture.levels == 1))
            .then_some((own, program))
    }

    fn resources(&self, picture: &Picture) -> Resources {
        Resources::new().texture("it", picture.for_device()).buffer("probes", &self.words())
    }

    fn compute_source(&self, picture: &Picture) -> String {
        format!(
            "{}
             (define-shader main (:compute :workgroup-size (1))
                 (&uniform (it {}) (probes (:array probe) :storage :read)
                           (results (:array :vec4) :storage :read-write))
               (let ((number (x (global-invocation-id))))
                 (with-slots {SLOTS} (aref probes number)
                   (setf (aref results number) (case way {} (t (vec4 -99)))))))",
            structure(picture),
            picture.declaration(),
            self.each_form(|way, form| format!("({way} {form})"))
        )
    }

    /// Checks each probe in an invocation of a compute shader, and gives the picture as the device
    /// and the evaluator left it.
    pub fn compute(&self, picture: &Picture) -> (Vec<u8>, Texels) {
        let source = self.compute_source(picture);
        let (program, evaluator) = both_programs(&source);
        let (words, groups) = (self.words(), [self.probes.len() as u32, 1, 1]);
        let mut results = vec![f32::NAN; 4 * self.probes.len()];
        let mut resources = self.resources(picture).buffer("results", results.as_slice());

        let mut texels = picture.for_evaluator();
        {
            let bound = match picture.role {
                Role::Image => Bound::Image(&mut texels),
                Role::Texture | Role::Shadow => {
                    Bound::Texture(&texels, picture.evaluator_sampler())
                }
            };
            let output = cast_slice_mut::<f32, u8>(&mut results);
            let mut bindings = evaluator.bindings();
            bindings.resource("it", bound).unwrap();
            bindings.resource("probes", Bound::Bytes(cast_slice::<u32, u8>(&words))).unwrap();
            bindings.resource("results", Bound::BytesMut(output)).unwrap();
            evaluator.dispatch(groups, &mut bindings).expect(&source);
        }
        self.verify(picture, "evaluator", &results);

        if let Some(program) = for_opengl(&source) {
            let after = Api::OpenGl.dispatch(&program, resources.clone(), groups);
            self.verify(picture, "OpenGL", &after.read::<f32>("results").unwrap());
        }
        least_device(&program).dispatch(&program, &mut resources, groups).expect(&source);
        self.verify(picture, "device", &resources.read::<f32>("results").unwrap());
        let left = resources.read::<u8>("it").unwrap();
        if let Some((own, program)) = self.for_wgpu(picture, Self::compute_source) {
            let given =
                own.resources(picture).buffer("results", &vec![[f32::NAN; 4]; own.probes.len()]);
            let after = Api::WebGpu.dispatch(&program, given, [own.probes.len() as u32, 1, 1]);
            own.verify(picture, "wgpu device", &after.read::<f32>("results").unwrap());
            assert_eq!(after.read::<u8>("it").unwrap(), left, "{} in wgpu", picture.declaration());
        }
        (left, texels)
    }

    fn fragment_source(&self, picture: &Picture) -> String {
        // Every quad runs every form, since derivatives need uniform control flow.
        format!(
            "{}
             (define-shader main :fragment (&uniform (it {}) (probes (:array probe) :storage :read))
               (let ((pixel (truncate (swizzle (fragment-coord) :xy))))
                 (with-slots {SLOTS} (aref probes (ash (x pixel) -1))
                   (let* ((at (+ at (* across (float (logand (x pixel) 1))) (* down (float (y pixel)))))
                          {})
                     (case way {} (t (vec4 -99)))))))",
            structure(picture),
            picture.declaration(),
            self.each_form(|way, form| format!("(result-{way} {form})")),
            self.each_form(|way, _| format!("({way} result-{way})"))
        )
    }

    /// A quad for each probe.
    fn quads(&self) -> Draw {
        Draw::new(2 * self.probes.len() as u32, 2).targets(&[ImageFormat::Rgba32Float])
    }

    fn verify_quads(&self, picture: &Picture, place: &str, targets: &[Texture]) {
        let corners =
            targets[0].texels::<[f32; 4]>().into_iter().step_by(2).take(self.probes.len());
        self.verify(picture, place, &corners.flatten().collect::<Vec<f32>>());
    }

    /// Checks each probe in the first pixel of a quad, where `at` grows by `across` from column to
    /// column and by `down` from row to row.
    pub fn shade(&self, picture: &Picture) {
        let source = self.fragment_source(picture);
        let (program, evaluator) = both_programs(&source);
        let (words, texels) = (self.words(), picture.for_evaluator());

        let mut bindings = evaluator.bindings();
        bindings.resource("it", Bound::Texture(&texels, picture.evaluator_sampler())).unwrap();
        bindings.resource("probes", Bound::Bytes(cast_slice::<u32, u8>(&words))).unwrap();
        let mut results: Vec<f32> = Vec::new();
        for number in 0..self.probes.len() {
            let quad =
                [(0.5, 0.5), (1.5, 0.5), (0.5, 1.5), (1.5, 1.5)].map(|(x, y): (f64, f64)| {
                    let position = [2.0 * number as f64 + x, y, 0.0, 1.0];
                    let slot = Slot::BuiltIn(BuiltIn::FragmentCoord);
                    Fragment { inputs: Varyings::default().with(slot, &position), is_helper: false }
                });
            let outputs = evaluator.shade(&quad, &mut bindings).expect(&source);
            let color = outputs[0].as_ref().unwrap().get(Slot::Location(0)).unwrap();
            results.extend(color.iter().map(|component| *component as f32));
        }
        self.verify(picture, "evaluator", &results);

        let (mut resources, draw) = (self.resources(picture), self.quads());
        if let Some(program) = for_opengl(&source) {
            self.verify_quads(
                picture,
                "OpenGL",
                &Api::OpenGl.draw(&program, resources.clone(), &draw),
            );
        }
        if let Some((own, program)) = self.for_wgpu(picture, Self::fragment_source) {
            let targets = Api::WebGpu.draw(&program, own.resources(picture), &own.quads());
            own.verify_quads(picture, "wgpu device", &targets);
        }
        let frame = least_device(&program).draw(&program, &mut resources, &draw).expect(&source);
        self.verify_quads(picture, "device", &frame.targets);
    }
}
