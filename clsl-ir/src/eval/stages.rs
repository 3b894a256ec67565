//! Runs the invocations of a function or of a stage, in lock step where they work together.

use clsl_base::{Fault, Id, Span};
use clsl_types::Stage;

use super::invocation::{Invocation, Stop, World};
use super::prepare::Cells;
use super::resources::Attached;
use super::{Evaluated, Executable, Resources};
use crate::ir::{BuiltIn, Execution, Function, Global, Interface, Role, Slot};
use crate::types::{Keywords, Scalar};

/// A stage's inputs or outputs, each as a list of scalars. A matrix is listed by columns, and true is 1.
///
/// A per-vertex input or output of a patch or a primitive lists the values of the vertices one after another.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Varyings(Vec<(Slot, Vec<f64>)>);

impl Varyings {
    /// Adds a value for `slot`, replacing any value that the slot already has.
    pub fn with(mut self, slot: Slot, scalars: &[f64]) -> Self {
        self.0.retain(|(known, _)| *known != slot);
        self.0.push((slot, scalars.to_vec()));
        self
    }

    /// The value at a slot.
    pub fn get(&self, slot: Slot) -> Option<&[f64]> {
        self.iter().find(|(known, _)| *known == slot).map(|(_, scalars)| scalars)
    }

    /// Every value.
    pub fn iter(&self) -> impl Iterator<Item = (Slot, &[f64])> {
        self.0.iter().map(|(slot, scalars)| (*slot, &scalars[..]))
    }
}

/// One pixel of a quad.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fragment {
    /// Its inputs, at the pixel's centre.
    pub inputs: Varyings,
    /// Whether the pixel is outside the primitive, and runs only for its neighbours' derivatives.
    pub is_helper: bool,
}

pub(super) fn mistake(message: String) -> Fault {
    Fault::new(Span::default(), message)
}

impl Invocation {
    /// Sets an input of unsigned integers or of a boolean, if the module has it.
    pub fn set_built_in(&mut self, executable: &Executable, built_in: BuiltIn, words: &[u32]) {
        let mut inputs = executable.interface(true);
        if let Some((_, place, _)) = inputs.find(|(slot, ..)| *slot == Slot::BuiltIn(built_in)) {
            self.fill(place, words.iter().map(|word| u64::from(*word)));
        }
    }

    pub fn fill(&mut self, place: Cells, cells: impl Iterator<Item = u64>) {
        place.range().zip(cells).for_each(|(at, cell)| self.cells[at] = cell);
        self.defined[place.range()].fill(true);
    }

    /// Sets every input that has no value yet.
    fn take_inputs(&mut self, executable: &Executable, inputs: &Varyings) -> Evaluated<()> {
        for (slot, place, scalar) in executable.interface(true) {
            match inputs.get(slot) {
                _ if self.defined[place.at] => {}
                Some(given) if given.len() == place.size => {
                    self.fill(place, given.iter().map(|number| scalar.round(*number)));
                }
                given => {
                    let name = match slot {
                        Slot::Location(location) => format!("at location {location}"),
                        Slot::BuiltIn(built_in) => format!("`{}`", built_in.name()),
                    };
                    let (size, given) = (place.size, given.map_or(0, <[f64]>::len));
                    return Err(mistake(format!(
                        "the input {name} needs {size} scalars, and has {given}"
                    )));
                }
            }
        }
        Ok(())
    }

    /// The outputs that have been written in full.
    fn outputs(&self, executable: &Executable) -> Varyings {
        let is_written = |place: &Cells| !self.defined[place.range()].contains(&false);
        let written = executable.interface(false).filter(|(_, place, _)| is_written(place));
        let numbers = |place: Cells, scalar: Scalar| {
            self.cells[place.range()].iter().map(move |cell| scalar.float(*cell))
        };
        Varyings(
            written.map(|(slot, place, scalar)| (slot, numbers(place, scalar).collect())).collect(),
        )
    }
}

impl Executable {
    /// The inputs or the outputs, each with the kind of its scalars.
    pub(super) fn interface(&self, inputs: bool) -> impl Iterator<Item = (Slot, Cells, Scalar)> {
        let part = move |((_, global), place): ((_, &Global), &Cells)| match (global.role, inputs) {
            (Role::Input(Interface { slot, .. }), true)
            | (Role::Output(Interface { slot, .. }), false) => {
                let mut parts =
                    std::iter::successors(Some(global.ty), |ty| self.module.types.part(*ty, 0));
                Some((slot, *place, parts.find_map(|ty| ty.scalar())?))
            }
            _ => None,
        };
        self.module.globals.iter().zip(&self.globals).filter_map(part)
    }

    pub(super) fn world<'a, 'b>(
        &'a self,
        resources: &'a mut Resources<'b>,
    ) -> Evaluated<World<'a, 'b>> {
        let (fuel, shared) = (resources.fuel, vec![0; self.shared_cells]);
        let (resources, shared_defined) = (Attached::new(self, resources)?, self.zeroed_cells());
        Ok(World { executable: self, resources, shared, shared_defined, fuel })
    }

    /// Which of the shared cells hold a value when a workgroup starts.
    pub(super) fn zeroed_cells(&self) -> Vec<bool> {
        let mut zeroed = vec![true; self.shared_cells];
        for ((_, global), place) in self.module.globals.iter().zip(&self.globals) {
            if global.role == (Role::Workgroup { zeroed: false })
                || self.shares_outputs && matches!(global.role, Role::Output(_))
            {
                zeroed[place.range()].fill(false);
            }
        }
        zeroed
    }

    /// The entry point's function, and what `accept` takes from its stage.
    pub(super) fn entry<T>(
        &self,
        stage: &str,
        accept: fn(Execution) -> Option<T>,
    ) -> Evaluated<(Id<Function>, T)> {
        let entry =
            self.module.entry.and_then(|entry| Some((entry.function, accept(entry.execution)?)));
        entry.ok_or_else(|| mistake(format!("this is not a {stage} shader")))
    }

    /// Calls a function whose parameters are values, given as one run of cells.
    pub fn call(
        &self,
        function: Id<Function>,
        arguments: &[u64],
        resources: &mut Resources,
    ) -> Evaluated<Vec<u64>> {
        self.call_with(function, arguments, &[], resources)
    }

    /// Like `call`, with different initial values for some private globals.
    pub(super) fn call_with(
        &self,
        function: Id<Function>,
        arguments: &[u64],
        globals: &[(Id<Global>, &[u64])],
        resources: &mut Resources,
    ) -> Evaluated<Vec<u64>> {
        let (routine, mut lane) = (&self.routines[function.index()], Invocation::new(self));
        let places: Vec<usize> =
            routine.parameters.iter().flat_map(|place| place.range()).collect();
        let takes_pointer = routine.parameters.iter().any(|place| place.ty.space().is_some());
        if places.len() != arguments.len() || takes_pointer {
            return Err(mistake("these arguments do not fit the function's parameters".into()));
        }
        lane.start(self, function);
        places.into_iter().zip(arguments).for_each(|(at, cell)| lane.cells[at] = *cell);
        for (global, cells) in globals {
            lane.fill(self.globals[global.index()], cells.iter().copied());
        }
        self.run_alone(&mut lane, &mut self.world(resources)?)?;
        Ok(lane.cells[routine.result.range()].to_vec())
    }

    fn run_alone(&self, lane: &mut Invocation, world: &mut World) -> Evaluated<()> {
        let at = match lane.run(world)? {
            Stop::Finished => return Ok(()),
            Stop::Derivative { .. } => lane.next,
            Stop::Barrier | Stop::Subgroup | Stop::EmitVertex | Stop::EndPrimitive | Stop::Mesh => {
                lane.next - 1
            }
        };
        Err(self.fault_at(at, "this runs only as part of its stage".into()))
    }

    /// Runs each invocation until it stops. All of them must stop at the same step.
    pub(super) fn run_together(
        &self,
        lanes: &mut [Invocation],
        world: &mut World,
        group: &str,
    ) -> Evaluated<Stop> {
        let mut stops =
            lanes.iter_mut().map(|lane| lane.run(world)).collect::<Evaluated<Vec<_>>>()?;
        if self.has_subgroups {
            self.run_subgroups(lanes, &mut stops, world)?;
        }
        let Some((waiting, stop)) =
            lanes.iter().zip(stops).find(|(_, stop)| *stop != Stop::Finished)
        else {
            return Ok(Stop::Finished);
        };
        if lanes.iter().all(|lane| lane.next == waiting.next && lane.calls == waiting.calls) {
            return Ok(stop);
        }
        let message = format!("only part of the {group} comes here, so the result is undefined");
        Err(self.fault_at(
            waiting.next
                - usize::from(stop == Stop::Mesh || stop == Stop::Barrier && !waiting.has_waited),
            message,
        ))
    }

    /// Runs a vertex or a tessellation evaluation shader once, or a control shader for one patch.
    pub fn invoke(&self, inputs: &Varyings, resources: &mut Resources) -> Evaluated<Varyings> {
        let (function, count) = self.entry("vertex or tessellation", |execution| {
            let stage = execution.stage();
            let gives_vertices = stage.facts().has_results && stage != Stage::Fragment;
            gives_vertices.then(|| execution.output_vertices().unwrap_or(1))
        })?;
        let (mut world, mut lane) = (self.world(resources)?, Invocation::new(self));
        for id in 0..count {
            let before = lane.clone();
            lane.start(self, function);
            // A patch's invocations share their outputs.
            for (_, place, _) in self.interface(false) {
                lane.cells[place.range()].copy_from_slice(&before.cells[place.range()]);
                lane.defined[place.range()].copy_from_slice(&before.defined[place.range()]);
            }
            lane.set_built_in(self, BuiltIn::InvocationId, &[id]);
            lane.take_inputs(self, inputs)?;
            self.run_alone(&mut lane, &mut world)?;
        }
        Ok(lane.outputs(self))
    }

    /// Runs a geometry shader's invocations for one primitive, and gives the strips of vertices.
    pub fn emit(
        &self,
        inputs: &Varyings,
        resources: &mut Resources,
    ) -> Evaluated<Vec<Vec<Varyings>>> {
        let (function, (count, most)) = self.entry("geometry", |execution| {
            execution.invocations().zip(execution.output_vertices())
        })?;
        let (mut world, mut lane) = (self.world(resources)?, Invocation::new(self));
        let (mut strips, mut strip) = (Vec::new(), Vec::new());
        for id in 0..count {
            lane.start(self, function);
            lane.set_built_in(self, BuiltIn::InvocationId, &[id]);
            lane.take_inputs(self, inputs)?;
            let (mut emitted, mut stop) = (0, Stop::EndPrimitive);
            while stop != Stop::Finished {
                stop = lane.run(&mut world)?;
                if stop != Stop::EmitVertex {
                    strips
                        .extend(Some(std::mem::take(&mut strip)).filter(|strip| !strip.is_empty()));
                    continue;
                } else if emitted == most {
                    let message =
                        format!("this emits more than {most} vertices, so the result is undefined");
                    return Err(self.fault_at(lane.next - 1, message));
                }
                emitted += 1;
                strip.push(lane.outputs(self));
                self.interface(false)
                    .for_each(|(_, place, _)| lane.defined[place.range()].fill(false));
            }
        }
        Ok(strips)
    }

    /// Shades a quad of 2x2 pixels. A pixel that is a helper, or is discarded, has no outputs.
    pub fn shade(
        &self,
        quad: &[Fragment; 4],
        resources: &mut Resources,
    ) -> Evaluated<[Option<Varyings>; 4]> {
        let (function, ()) =
            self.entry("fragment", |stage| (stage == Execution::FRAGMENT).then_some(()))?;
        let (mut world, mut lanes) =
            (self.world(resources)?, [(); 4].map(|()| Invocation::new(self)));
        for (index, (lane, fragment)) in lanes.iter_mut().zip(quad).enumerate() {
            lane.start(self, function);
            lane.join_subgroup(self, index, 4);
            lane.is_helper = fragment.is_helper;
            lane.set_built_in(self, BuiltIn::HelperInvocation, &[fragment.is_helper.into()]);
            lane.take_inputs(self, &fragment.inputs)?;
        }
        self.run_quad(&mut lanes, &mut world)?;
        Ok(lanes.map(|lane| (!lane.is_helper).then(|| lane.outputs(self))))
    }

    /// Runs the four invocations of a quad, whose inputs have been set.
    pub(super) fn run_quad(&self, lanes: &mut [Invocation; 4], world: &mut World) -> Evaluated<()> {
        for pixel in (0..4).filter(|_| self.interpolates) {
            lanes[pixel].input_slopes =
                (0..self.global_cells).map(|at| slope(lanes, pixel, at)).collect();
        }
        while let Stop::Derivative { operand, is_coarse } =
            self.run_together(lanes, world, "quad")?
        {
            let place = self.steps[lanes[0].next].operands[operand];
            for pixel in 0..4 {
                let mut slopes = [[0.0; 4]; 2];
                for (component, at) in place.range().enumerate() {
                    let from = if is_coarse { 0 } else { pixel };
                    [slopes[0][component], slopes[1][component]] = slope(lanes, from, at);
                }
                lanes[pixel].slopes = Some(slopes);
            }
        }
        Ok(())
    }
}

/// How the float in a cell changes along a pixel's row of the quad, and along its column.
fn slope(lanes: &[Invocation; 4], pixel: usize, at: usize) -> [f64; 2] {
    let float = |pixel: usize| f32::from_bits(lanes[pixel].cells[at] as u32);
    [1, 2].map(|bit| (float(pixel | bit) - float(pixel & !bit)).into())
}
