//! Ray queries, and the operations of ray pipelines, with the variables that those work through.

use clsl_spirv::Id;
use clsl_spirv::spirv::{BuiltIn, Capability, Decoration, MemoryAccess, Op as Spirv, StorageClass};
use clsl_types::Stage;

use super::{NO_ID, Writer};
use crate::ir::rays::HitField;
use crate::ir::{Op, Value};
use crate::types::{Keywords, Type};

/// The hit kind of a front-facing triangle.
const FRONT: u32 = 0xFE;

/// The key of a variable that the back end adds, and that has no global in the module.
#[derive(Clone, Copy, PartialEq)]
enum Key {
    Holding(StorageClass, Type),
    Input(BuiltIn, Type),
}

#[derive(Default)]
pub(super) struct Rays {
    /// The variable of each query of the function being written, by the query's number.
    queries: clsl_base::FastMap<Value, Id>,
    variables: Vec<(Key, Id)>,
}

impl Rays {
    /// The variables that the entry point must list.
    pub fn variables(&self) -> impl Iterator<Item = Id> {
        self.variables.iter().map(|(_, id)| *id)
    }
}

impl Writer<'_> {
    fn stage(&self) -> Option<Stage> {
        self.module.entry.map(|entry| entry.execution.stage())
    }

    fn new_variable(&mut self, class: StorageClass, pointee: Id) -> Id {
        let (pointer, id) = (self.builder.pointer_type(class, pointee), self.builder.new_id());
        self.builder.write(Spirv::Variable, &[pointer, id, class as u32]);
        id
    }

    fn ray_variable(&mut self, key: Key) -> Id {
        if let Some((_, id)) = self.rays.variables.iter().find(|(known, _)| *known == key) {
            return *id;
        }
        let (class, ty) = match key {
            Key::Holding(class, ty) => (class, ty),
            Key::Input(_, ty) => (StorageClass::Input, ty),
        };
        let pointee = self.ty(ty);
        let id = self.new_variable(class, pointee);
        if let Key::Input(built_in, _) = key {
            self.decorate(id, Decoration::BuiltIn, &[built_in as u32]);
            if self.is_volatile(built_in) && !self.has_vulkan_model() {
                self.decorate(id, Decoration::Volatile, &[]);
            }
        }
        self.rays.variables.push((key, id));
        id
    }

    /// Whether a built-in is volatile. The nearest distance changes with each hit that an intersection shader reports.
    fn is_volatile(&self, built_in: BuiltIn) -> bool {
        built_in == BuiltIn::RayTmaxKHR && self.stage() == Some(Stage::Intersection)
    }

    fn load_from(&mut self, variable: Id, ty: Type) -> Id {
        self.stack.push(variable);
        self.emit(Spirv::Load, ty, &[])
    }

    /// Stores `value` in a variable of the storage class `class`, and returns that variable.
    fn store_as(&mut self, class: StorageClass, value: Value) -> Id {
        let variable = self.ray_variable(Key::Holding(class, self.type_of(value)));
        self.stack.push(variable);
        self.emit_statement(Spirv::Store, &[value]);
        variable
    }

    fn incoming(&self) -> StorageClass {
        match self.stage() == Some(Stage::Callable) {
            true => StorageClass::IncomingCallableDataKHR,
            false => StorageClass::IncomingRayPayloadKHR,
        }
    }

    /// Compares the `:uint` `number` with `constant`, using the comparison `op`.
    fn compare(&mut self, op: Spirv, number: Id, constant: u32) -> Id {
        let constant = self.uint(constant);
        self.stack.extend([number, constant]);
        self.emit(op, Type::BOOL, &[])
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
    pub(super) fn ray_query(&mut self, op: Op, ty: Type, operands: &[Value]) -> Id {
        if op == Op::RayQueryStart {
            self.require(Capability::RayQueryKHR);
            let ty = self.builder.intern_type(Spirv::TypeRayQueryKHR, &[]);
            let variable = self.new_variable(StorageClass::Function, ty);
            self.rays.queries.insert(operands[0], variable);
        }
        let (query, rest) =
            (self.rays.queries.get(&operands[0]).copied().unwrap_or(NO_ID), &operands[1..]);
        if matches!(op, Op::RayQueryCandidate | Op::RayQueryNearest) {
            return self.query_field(
                query,
                op == Op::RayQueryNearest,
                HitField::ALL[rest[0].index()],
            );
        }
        self.stack.push(query);
        match op {
            Op::RayQueryStart => self.emit_statement(Spirv::RayQueryInitializeKHR, rest),
            Op::RayQueryConfirm => self.emit_statement(Spirv::RayQueryConfirmIntersectionKHR, rest),
            Op::RayQueryGenerate => {
                self.emit_statement(Spirv::RayQueryGenerateIntersectionKHR, rest)
            }
            _ => self.emit(Spirv::RayQueryProceedKHR, ty, rest),
        }
    }

    fn query_field(&mut self, query: Id, is_nearest: bool, field: HitField) -> Id {
        let op = match field {
            HitField::Found | HitField::Triangle => Spirv::RayQueryGetIntersectionTypeKHR,
            HitField::Distance => Spirv::RayQueryGetIntersectionTKHR,
            HitField::Barycentrics => Spirv::RayQueryGetIntersectionBarycentricsKHR,
            HitField::Primitive => Spirv::RayQueryGetIntersectionPrimitiveIndexKHR,
            HitField::Geometry => Spirv::RayQueryGetIntersectionGeometryIndexKHR,
            HitField::Instance => Spirv::RayQueryGetIntersectionInstanceIdKHR,
            HitField::CustomIndex => Spirv::RayQueryGetIntersectionInstanceCustomIndexKHR,
            HitField::FrontFacing => Spirv::RayQueryGetIntersectionFrontFaceKHR,
            HitField::ObjectToWorld => Spirv::RayQueryGetIntersectionObjectToWorldKHR,
        };
        let which = self.uint(is_nearest.into());
        self.stack.extend([query, which]);
        if op != Spirv::RayQueryGetIntersectionTypeKHR {
            return self.emit(op, field.ty(), &[]);
        }
        // A candidate's kind is 0 for a triangle. A nearest hit's is 0 for none, and 1 for a triangle.
        let kind = self.emit(op, Type::UINT, &[]);
        match field == HitField::Found {
            true => self.compare(Spirv::INotEqual, kind, 0),
            false => self.compare(Spirv::IEqual, kind, is_nearest.into()),
        }
    }

    /// Writes an operation of a ray pipeline, other than `IgnoreHit`.
    pub(super) fn in_ray_pipeline(&mut self, op: Op, ty: Type, operands: &[Value]) -> Id {
        match (op, operands) {
            (
                Op::TraceRay,
                &[scene, flags, mask, origin, near, direction, far, offset, stride, miss, payload],
            ) => {
                let variable = self.store_as(StorageClass::RayPayloadKHR, payload);
                self.push(&[
                    scene, flags, mask, offset, stride, miss, origin, near, direction, far,
                ]);
                self.stack.push(variable);
                self.emit_statement(Spirv::TraceRayKHR, &[]);
                self.load_from(variable, ty)
            }
            (Op::CallShader, &[number, payload]) => {
                let variable = self.store_as(StorageClass::CallableDataKHR, payload);
                self.push(&[number]);
                self.stack.push(variable);
                self.emit_statement(Spirv::ExecuteCallableKHR, &[]);
                self.load_from(variable, ty)
            }
            (Op::StorePayload, &[payload]) => {
                self.store_as(self.incoming(), payload);
                NO_ID
            }
            (Op::ReportHit, &[distance, attributes]) => {
                self.store_as(StorageClass::HitAttributeKHR, attributes);
                let kind = self.uint(0);
                self.push(&[distance]);
                self.stack.push(kind);
                self.emit(Spirv::ReportIntersectionKHR, ty, &[])
            }
            (Op::CurrentHit, [field]) => self.current_hit(HitField::ALL[field.index()]),
            _ => {
                let variable = self.ray_variable(Key::Holding(self.incoming(), ty));
                self.load_from(variable, ty)
            }
        }
    }

    fn current_hit(&mut self, field: HitField) -> Id {
        let (ty, is_undecided) = (field.ty(), self.stage() == Some(Stage::Intersection));
        let built_in = match field {
            HitField::Distance => BuiltIn::RayTmaxKHR,
            HitField::Primitive => BuiltIn::PrimitiveId,
            HitField::Geometry => BuiltIn::RayGeometryIndexKHR,
            HitField::Instance => BuiltIn::InstanceId,
            HitField::CustomIndex => BuiltIn::InstanceCustomIndexKHR,
            HitField::ObjectToWorld => BuiltIn::ObjectToWorldKHR,
            HitField::Barycentrics if !is_undecided => {
                let variable = self.ray_variable(Key::Holding(StorageClass::HitAttributeKHR, ty));
                return self.load_from(variable, ty);
            }
            HitField::FrontFacing if !is_undecided => {
                let variable = self.ray_variable(Key::Input(BuiltIn::HitKindKHR, Type::UINT));
                let kind = self.load_from(variable, Type::UINT);
                return self.compare(Spirv::IEqual, kind, FRONT);
            }
            HitField::Found
            | HitField::Triangle
            | HitField::Barycentrics
            | HitField::FrontFacing => {
                let ty = self.ty(ty);
                let zero = self.builder.null_constant(ty);
                return self.builder.value(Spirv::CopyObject, ty, &[zero]);
            }
        };
        let variable = self.ray_variable(Key::Input(built_in, ty));
        self.stack.push(variable);
        if self.is_volatile(built_in) && self.has_vulkan_model() {
            self.stack.push(MemoryAccess::VOLATILE.bits());
        }
        self.emit(Spirv::Load, ty, &[])
    }
}
