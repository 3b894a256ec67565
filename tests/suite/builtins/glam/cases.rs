//! The call of glam that each function must agree with, in both precisions.

/// A module of cases, in which the types of `:float` values name those of its precision.
macro_rules! precision {
    ($module:ident $real:ident $($import:tt)*) => { pub mod $module {
        use glam::EulerRot;
        use glam::$($import)*;

        use super::super::{Case, Draw, case};

        type Real = $real;

        fn raw<const N: usize>(draw: &mut Draw) -> [Real; N] {
            std::array::from_fn(|_| draw.number() as Real)
        }
        fn turn(draw: &mut Draw) -> Quat {
            Quat::from_array(raw(draw)).normalize()
        }
        /// Mostly a vector as it is, and at times zero.
        fn rarely(draw: &mut Draw) -> Real {
            if draw.random.u8(..4) == 0 { 0.0 } else { 1.0 }
        }

        kinds! { draw;
            s: Real = raw::<1>(draw)[0],
            low: Real = raw::<1>(draw)[0].abs(),
            high: Real = raw::<1>(draw)[0].abs() + 2.0,
            v2: Vec2 = Vec2::from_array(raw(draw)),
            v3: Vec3 = Vec3::from_array(raw(draw)),
            v4: Vec4 = Vec4::from_array(raw(draw)),
            u2: Vec2 = Vec2::from_array(raw(draw)).normalize(),
            u3: Vec3 = Vec3::from_array(raw(draw)).normalize(),
            u4: Vec4 = Vec4::from_array(raw(draw)).normalize(),
            z2: Vec2 = Vec2::from_array(raw(draw)) * rarely(draw),
            z3: Vec3 = Vec3::from_array(raw(draw)) * rarely(draw),
            z4: Vec4 = Vec4::from_array(raw(draw)) * rarely(draw),
            // These are often parallel or opposite to each other.
            a2: Vec2 = [Vec2::X, Vec2::NEG_X, Vec2::from_array(raw(draw)).normalize()][draw.random.usize(..3)],
            a3: Vec3 = [Vec3::Y, Vec3::NEG_Y, turn(draw) * Vec3::X][draw.random.usize(..3)],
            front: Vec3 = Vec3::NEG_Z,
            top: Vec3 = Vec3::X,
            q: Quat = turn(draw),
            p: Quat = [Quat::IDENTITY, Quat::from_array(raw(draw))][draw.random.usize(..2)],
            m2: Mat2 = Mat2::from_cols_array(&raw(draw)) + Mat2::IDENTITY * 4.0,
            m3: Mat3 = Mat3::from_cols_array(&raw(draw)) + Mat3::IDENTITY * 6.0,
            m4: Mat4 = Mat4::from_cols_array(&raw(draw)) + Mat4::IDENTITY * 8.0,
            r3: Mat3 = Mat3::from_quat(turn(draw)),
            r4: Mat4 = Mat4::from_quat(turn(draw)),
            t3: Mat3 = Mat3::from_scale_angle_translation(raw(draw).into(), raw::<1>(draw)[0], raw(draw).into()),
            t4: Mat4 = Mat4::from_scale_rotation_translation(raw(draw).into(), turn(draw), raw(draw).into()),
        }

        pub fn all() -> Vec<Case> {
            let mut all = Vec::new();
            vectors!(all Vec2 v2 u2 z2);
            vectors!(all Vec3 v3 u3 z3);
            vectors!(all Vec4 v4 u4 z4);
            methods!(all Vec2: v2 { perp() perp_dot(v2) to_angle() angle_to(v2) rotate(v2) rotate_angle(s) rotate_towards(v2 s) });
            functions!(all "vec2", Vec2 { from_angle(s) });
            methods!(all Vec3: v3 { cross(v3) to_homogeneous() angle_between(v3) angle_to(v3 u3) any_orthogonal_vector() });
            methods!(all Vec3: v3 { rotate_x(s) rotate_y(s) rotate_z(s) rotate_axis(u3 s) slerp(v3 s) });
            methods!(all Vec3: a3 { rotate_towards(a3 s) });
            methods!(all Vec3: u3 { any_orthonormal_vector() any_orthonormal_pair() });
            functions!(all "vec3", Vec3 { from_homogeneous(v4) });
            methods!(all Vec4: v4 { project() });

            functions!(all "quat", Quat {
                from_xyzw(s s s s) from_axis_angle(u3 s) from_scaled_axis(z3) from_rotation_x(s)
                from_rotation_y(s) from_rotation_z(s) from_rotation_arc(a3 a3)
                from_rotation_arc_colinear(a3 a3) from_rotation_arc_2d(a2 a2)
            });
            methods!(all Quat: p { conjugate() dot(q) length() length_squared() length_recip() normalize() is_normalized() to_axis_angle() });
            methods!(all Quat: q {
                to_scaled_axis() inverse() is_near_identity() mul_quat(q) mul_vec3(v3) angle_between(q)
                lerp(q s) slerp(q s) slerp_long(q s) rotate_towards(q s)
            });
            all.push(case("quat-identity", |_| Quat::IDENTITY));
            all.push(case("quat-from-mat3", |draw| Quat::from_mat3(&r3(draw))));
            all.push(case("quat-from-mat4", |draw| Quat::from_mat4(&r4(draw))));
            all.push(case("quat-from-rotation-axes", |draw| {
                let m = Mat3::from_quat(turn(draw));
                Quat::from_rotation_axes(draw.keep(m.x_axis), draw.keep(m.y_axis), draw.keep(m.z_axis))
            }));

            matrices!(all Mat2 m2 v2 mul_vec2 transpose_mul_vec2 mul_mat2);
            matrices!(all Mat3 m3 v3 mul_vec3 transpose_mul_vec3 mul_mat3);
            matrices!(all Mat4 m4 v4 mul_vec4 transpose_mul_vec4 mul_mat4);
            functions!(all "mat2", Mat2 { from_angle(s) from_scale_angle(v2 s) from_mat3(m3) });
            functions!(all "mat3", Mat3 {
                from_mat2(m2) from_mat4(m4) from_quat(q) from_axis_angle(u3 s) from_rotation_x(s)
                from_rotation_y(s) from_rotation_z(s) from_translation(v2) from_angle(s) from_scale(v2)
                from_scale_angle_translation(v2 s v2)
            });
            methods!(all Mat3: t3 { transform_point2(v2) transform_vector2(v2) });
            functions!(all "mat4", Mat4 {
                from_mat3(m3) from_mat3_translation(m3 v3) from_translation(v3) from_scale(v3) from_quat(q)
                from_axis_angle(u3 s) from_rotation_x(s) from_rotation_y(s) from_rotation_z(s)
                from_rotation_translation(q v3) from_scale_rotation_translation(v3 q v3)
            });
            methods!(all Mat4: t4 { to_scale_rotation_translation() transform_point3(v3) transform_vector3(v3) });
            methods!(all Mat4: m4 { project_point3(v3) });
            for order in [EulerRot::XYZ, EulerRot::YZX, EulerRot::ZXY, EulerRot::XZY, EulerRot::YXZ, EulerRot::ZYX] {
                euler!(all order Quat q Mat3 r3 Mat4 r4);
            }

            cameras!(all rh lh);
            use camera::model;
            functions!(all "camera-model", model {
                look_to_mat3(u3 u3 front top) look_to_quat(u3 u3 front top) look_to_mat4(v3 u3 u3 front top)
                look_at_mat3(v3 v3 u3 front top) look_at_quat(v3 v3 u3 front top) look_at_mat4(v3 v3 u3 front top)
            });
            all
        }
    }};
}

macro_rules! kinds {
    ($draw:ident; $($name:ident: $ty:ty = $value:expr,)*) => {$(
        fn $name($draw: &mut Draw) -> $ty {
            let value = $value;
            $draw.keep(value)
        }
    )*};
}

macro_rules! vectors {
    ($all:ident $ty:ident $v:ident $unit:ident $zero:ident) => {
        methods!($all $ty: $v {
            dot($v) length() length_squared() length_recip() distance($v) distance_squared($v)
            normalize() abs_diff_eq($v high) project_onto($v) reject_from($v) reflect($unit)
            project_onto_normalized($unit) reject_from_normalized($unit) lerp($v s) midpoint($v)
            move_towards($v high) clamp_length(low high) clamp_length_max(low) clamp_length_min(high)
        });
        methods!($all $ty: $zero { try_normalize() normalize_or($v) normalize_or_zero() normalize_and_length() });
        methods!($all $ty: $unit { is_normalized() refract($unit low) });
    };
}

macro_rules! matrices {
    ($all:ident $ty:ident $m:ident $v:ident $by_vector:ident $transposed:ident $by_matrix:ident) => {
        methods!($all $ty: $m {
            diagonal() transpose() determinant() inverse() try_inverse() inverse_or_zero()
            $by_vector($v) $transposed($v) mul_diagonal_scale($v)
        });
        functions!($all stringify!($ty), $ty { from_diagonal($v) });
        $all.push(case(stringify!($ty::identity), |_| $ty::IDENTITY));
        $all.push(case(stringify!($ty::$by_matrix), |draw| $m(draw).$by_matrix(&$m(draw))));
    };
}

macro_rules! euler {
    ($all:ident $order:ident $($ty:ident $rotation:ident)*) => {$(
        let name = |way| format!("{}-{way}-euler-{:?}", stringify!($ty), $order);
        $all.push(case(&name("from"), move |draw| $ty::from_euler($order, s(draw), s(draw), s(draw))));
        $all.push(case(&name("to"), move |draw| $rotation(draw).to_euler($order)));
    )*};
}

macro_rules! cameras {
    ($all:ident $($hand:ident)*) => {$({
        use camera::$hand::proj::{directx, opengl, vulkan};
        use camera::$hand::view;
        functions!($all stringify!(camera::$hand::view), view {
            look_to_mat3(u3 u3) look_to_quat(u3 u3) look_to_mat4(v3 u3 u3)
            look_at_mat3(v3 v3 u3) look_at_quat(v3 v3 u3) look_at_mat4(v3 v3 u3)
        });
        projections!($all $hand [opengl vulkan directx] {
            perspective(low low low high) frustum(s high s high low high) orthographic(s high s high low high)
        });
        projections!($all $hand [vulkan directx] {
            perspective_infinite(low low low) perspective_infinite_reverse(low low low)
        });
    })*};
}

macro_rules! projections {
    ($all:ident $hand:ident [$($api:ident)*] $functions:tt) => {$(
        functions!($all stringify!(camera::$hand::proj::$api), $api $functions);
    )*};
}

precision!(single f32 {Mat2, Mat3, Mat4, Quat, Vec2, Vec3, Vec4, camera});
precision!(double f64 {
    DMat2 as Mat2, DMat3 as Mat3, DMat4 as Mat4, DQuat as Quat,
    DVec2 as Vec2, DVec3 as Vec3, DVec4 as Vec4, dcamera as camera,
});
